//! The storage of one system's particles.

use std::sync::Mutex;

use anim_math::{Block, Columns, Vec3};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::System;
use crate::checkpoint::{Reader, Writer};

/// The most particles that one system may hold.
pub const MOST_PARTICLES: usize = 200_000_000;

/// The most particles of a strand, a cloth, a soft body or a liquid.
pub const MOST_MATTER_PARTICLES: usize = 5_000_000;

/// Where each quantity's columns start. The user's follow these.
pub(crate) mod column {
    pub(crate) const POSITION: usize = 0;
    pub(crate) const VELOCITY: usize = 3;
    pub(crate) const MASS: usize = 6;
    pub(crate) const RADIUS: usize = 7;
    pub(crate) const LIFETIME: usize = 8;
    /// The solver's own: whether a free particle sleeps, or which slot a colliding one has. It is zero for a particle
    /// that is new or has been changed.
    pub(crate) const SOLVER: usize = 9;
    pub(crate) const COUNT: usize = 10;
    /// Only in a system that spins: the angular velocity, and a quaternion's x, y, z and w.
    pub(crate) const SPIN: usize = COUNT;
    pub(crate) const ORIENTATION: usize = SPIN + 3;
    pub(crate) const SPINNING_COUNT: usize = ORIENTATION + 4;
}

/// Names a particle for its whole life. A system numbers its particles from 0 in order of birth, and never reuses one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ParticleId(pub u64);

anim_math::content!(newtype ParticleId);

/// Names a column that [`Particles::add_column`] made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColumnId(usize);

/// One particle's state, in metres, seconds and kilograms.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// Its centre.
    pub position: Vec3,
    /// Its velocity.
    pub velocity: Vec3,
    /// Above zero.
    pub mass: f32,
    /// How far from its centre it touches things.
    pub radius: f32,
    /// The seconds from birth to death; may be infinite.
    pub lifetime: f32,
    /// Its angular velocity, in radians a second. It is zero unless its system spins.
    pub spin: Vec3,
}

impl Particle {
    /// The volume of a sphere of unit radius.
    pub(crate) const UNIT_VOLUME: f32 = 4.0 / 3.0 * std::f32::consts::PI;

    /// A density gives at least this mass, so that a point has some.
    pub(crate) const LEAST_MASS: f32 = 1e-12;

    /// A particle of 1 kg and 2 cm radius that lives for ever.
    pub const fn new(position: Vec3, velocity: Vec3) -> Self {
        Self { position, velocity, mass: 1.0, radius: 0.02, lifetime: f32::INFINITY, spin: Vec3::ZERO }
    }

    /// The same with another mass.
    pub const fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// The same with the mass of a solid sphere of its radius, and of this density in kg/m³.
    pub fn with_density(self, density: f32) -> Self {
        self.with_mass((self.radius * self.radius * self.radius * (density * Self::UNIT_VOLUME)).max(Self::LEAST_MASS))
    }

    /// The same with another radius.
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// The same with another lifetime.
    pub const fn with_lifetime(self, lifetime: f32) -> Self {
        Self { lifetime, ..self }
    }

    /// The same with another angular velocity.
    pub const fn with_spin(self, spin: Vec3) -> Self {
        Self { spin, ..self }
    }
}

/// What another solver adds to a particle's motion.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Nudge {
    pub(crate) shift: Vec3,
    pub(crate) kick: Vec3,
    /// Added to its angular velocity.
    pub(crate) twirl: Vec3,
}

/// The living particles of a system, column by column.
///
/// All columns are in one order, which changes as particles die and as the solver sorts them. A row is good until
/// the next step or removal; a [`ParticleId`] is good for ever.
#[derive(Clone, Debug)]
pub struct Particles {
    pub(crate) table: Columns,
    ids: Vec<ParticleId>,
    births: Vec<f64>,
    next_id: u64,
    /// Those that died in the last step.
    pub(crate) departures: Vec<Departure>,
    /// No particle dies before this time.
    first_death: f64,
    has_slots: bool,
    spins: bool,
    /// The contact solver's slots that have lost their rows since it last emptied this.
    pub(crate) vacated: Vec<u32>,
    /// Whether rows have come or gone since a solver last cleared this.
    pub(crate) rows_changed: bool,
    /// The same for rows that the caller has changed.
    pub(crate) rows_edited: bool,
}

impl Particles {
    pub(crate) fn new(system: System) -> Self {
        let spins = system.collides && system.spins;
        Self {
            table: Columns::new(if spins { column::SPINNING_COUNT } else { column::COUNT }),
            ids: Vec::new(),
            births: Vec::new(),
            next_id: 0,
            departures: Vec::new(),
            first_death: f64::INFINITY,
            has_slots: system.collides,
            spins,
            vacated: Vec::new(),
            rows_changed: true,
            rows_edited: false,
        }
    }

    /// How many are alive.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether none are.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Each row's id.
    pub fn ids(&self) -> &[ParticleId] {
        &self.ids
    }

    /// Each row's time of birth.
    pub fn births(&self) -> &[f64] {
        &self.births
    }

    /// The x, y and z columns of position.
    pub fn positions(&self) -> [&[f32]; 3] {
        self.vectors(column::POSITION)
    }

    /// The x, y and z columns of velocity.
    pub fn velocities(&self) -> [&[f32]; 3] {
        self.vectors(column::VELOCITY)
    }

    /// Each row's mass.
    pub fn masses(&self) -> &[f32] {
        self.table.column(column::MASS)
    }

    /// Each row's radius.
    pub fn radii(&self) -> &[f32] {
        self.table.column(column::RADIUS)
    }

    /// Each row's lifetime.
    pub fn lifetimes(&self) -> &[f32] {
        self.table.column(column::LIFETIME)
    }

    /// The x, y and z columns of angular velocity, if the system spins.
    pub fn spins(&self) -> Option<[&[f32]; 3]> {
        self.spins.then(|| self.vectors(column::SPIN))
    }

    /// The x, y, z and w columns of the quaternion by which each has turned since its birth, if the system spins.
    pub fn orientations(&self) -> Option<[&[f32]; 4]> {
        self.spins.then(|| [0, 1, 2, 3].map(|part| self.table.column(column::ORIENTATION + part)))
    }

    /// Attaches a column of the caller's own. It is zero at birth, and follows its particle from row to row.
    pub fn add_column(&mut self) -> ColumnId {
        ColumnId(self.table.add_column())
    }

    /// An attached column. Panics if it is another system's and this one has no such column.
    pub fn column(&self, column: ColumnId) -> &[f32] {
        self.table.column(column.0)
    }

    /// An attached column, to change; see [`Particles::column`].
    pub fn column_mut(&mut self, column: ColumnId) -> &mut [f32] {
        self.table.column_mut(column.0)
    }

    /// The row of a particle, if it is alive. This is a scan of the ids, newest first.
    pub fn row(&self, id: ParticleId) -> Option<usize> {
        self.ids.iter().rposition(|&other| other == id)
    }

    /// A particle's state, if it is alive.
    pub fn get(&self, id: ParticleId) -> Option<Particle> {
        self.row(id).map(|row| self.at(row))
    }

    /// Every particle, row by row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ParticleId, Particle)> {
        self.ids.iter().enumerate().map(|(row, &id)| (id, self.at(row)))
    }

    /// Puts a particle somewhere else, with no path between, and says whether it is alive.
    pub fn set_position(&mut self, id: ParticleId, position: Vec3) -> bool {
        self.row(id).map(|row| self.set(row, Particle { position, ..self.at(row) })).is_some()
    }

    /// Gives a particle another velocity, and says whether it is alive.
    pub fn set_velocity(&mut self, id: ParticleId, velocity: Vec3) -> bool {
        self.row(id).map(|row| self.set(row, Particle { velocity, ..self.at(row) })).is_some()
    }

    /// Lets `change` alter any of the particles, in one pass. Those that it leaves alone go on sleeping.
    pub fn edit(&mut self, mut change: impl FnMut(ParticleId, &mut Particle)) {
        for row in 0..self.len() {
            let before = self.at(row);
            let mut particle = before;
            change(self.ids[row], &mut particle);
            if particle != before {
                self.set(row, particle);
            }
        }
    }

    /// To its solver, a particle that has been changed is a new one.
    fn set(&mut self, row: usize, particle: Particle) {
        self.vacate(row);
        self.rows_edited = true;
        let Particle { position: x, velocity: v, mass, radius, lifetime, spin } = particle;
        let values = [x.x, x.y, x.z, v.x, v.y, v.z, mass, radius, lifetime, 0.0, spin.x, spin.y, spin.z];
        let count = if self.spins { values.len() } else { column::COUNT };
        // Adding zero mends a negative zero, which the solvers would keep or not by the way that they took.
        self.table.columns_mut().zip(&values[..count]).for_each(|(column, &value)| column[row] = value + 0.0);
        self.first_death = self.first_death.min(self.births[row] + f64::from(lifetime));
    }

    /// A colliding particle keeps its slot, and a free one wakes.
    pub(crate) fn nudge(&mut self, row: usize, Nudge { shift, kick, twirl }: Nudge) {
        let changes = [(column::POSITION, shift), (column::VELOCITY, kick), (column::SPIN, twirl)];
        for (first, change) in changes.into_iter().take(2 + usize::from(self.spins)) {
            (0..3).for_each(|axis| self.table.column_mut(first + axis)[row] += change[axis]);
        }
        if !self.has_slots {
            self.table.column_mut(column::SOLVER)[row] = 0.0;
        }
    }

    fn vacate(&mut self, row: usize) {
        if self.has_slots {
            self.vacated.extend(self.table.column(column::SOLVER)[row].to_bits().checked_sub(1));
        }
    }

    /// Removes a particle, and says whether it was alive. To remove many, [`Particles::retain`] is quicker.
    pub fn kill(&mut self, id: ParticleId) -> bool {
        self.row(id).map(|row| self.remove(row)).is_some()
    }

    /// Removes every particle for which `keep` is false, in one pass.
    pub fn retain(&mut self, mut keep: impl FnMut(ParticleId, Particle) -> bool) {
        for row in (0..self.len()).rev() {
            if !keep(self.ids[row], self.at(row)) {
                self.remove(row);
            }
        }
    }

    /// The id of the next to be born.
    pub(crate) fn next_id(&self) -> ParticleId {
        ParticleId(self.next_id)
    }

    /// Gives each row another of the ids.
    pub(crate) fn rename(&mut self, id_of: impl Fn(usize) -> ParticleId) {
        self.ids.iter_mut().enumerate().for_each(|(row, id)| *id = id_of(row));
    }

    pub(crate) fn table_and_births(&mut self) -> (&mut Columns, &[f64]) {
        (&mut self.table, &self.births)
    }

    pub(crate) fn table_and_ids(&mut self) -> (&mut Columns, &[ParticleId]) {
        (&mut self.table, &self.ids)
    }

    pub(crate) fn vectors(&self, first: usize) -> [&[f32]; 3] {
        [0, 1, 2].map(|axis| self.table.column(first + axis))
    }

    #[inline]
    pub(crate) fn at(&self, row: usize) -> Particle {
        let [x, y, z, vx, vy, vz, mass, radius, lifetime] =
            std::array::from_fn(|column| self.table.column(column)[row]);
        let spin = self.spins().map_or(Vec3::ZERO, |columns| columns.map(|column| column[row]).into());
        Particle { position: Vec3::new(x, y, z), velocity: Vec3::new(vx, vy, vz), mass, radius, lifetime, spin }
    }

    /// Adds particles, each with its time of birth.
    pub(crate) fn extend(&mut self, newborn: impl ExactSizeIterator<Item = (f64, Particle)>) {
        let first = self.add_rows(newborn.len());
        for (row, (birth, particle)) in (first..).zip(newborn) {
            self.ids.push(ParticleId(self.next_id));
            self.births.push(birth);
            self.next_id += 1;
            self.set(row, particle);
        }
    }

    /// Adds a particle for each of `births`. `values` has a block for each column before the solver's.
    #[inline(always)]
    pub(crate) fn push_block(&mut self, births: &[f64], values: &[Block; column::SOLVER]) {
        let first = self.add_rows(births.len());
        for (column, values) in self.table.columns_mut().zip(values) {
            column[first..].copy_from_slice(&values.0[..births.len()]);
        }
        self.ids.extend((self.next_id..).take(births.len()).map(ParticleId));
        self.births.extend(births);
        self.next_id += births.len() as u64;
        self.first_death = self.first_death.min(earliest_death(births, &values[column::LIFETIME].0));
    }

    /// Gives each of `newborn` an id, and takes in those that are still alive at the end of `last_step`.
    pub(crate) fn adopt(
        &mut self,
        newborn: &mut Self,
        last_step: [f64; 2],
        mut on_death: impl FnMut(ParticleId, Particle),
    ) {
        let born = newborn.len() as u64;
        let own_id = |id: ParticleId| ParticleId(self.next_id + id.0);
        newborn.remove_dead(last_step, |id, particle| on_death(own_id(id), particle));
        self.departures.extend(newborn.departures.iter().map(|&gone| Departure { id: own_id(gone.id), ..gone }));
        let first = self.add_rows(newborn.len());
        self.ids.extend(newborn.ids.iter().map(|id| ParticleId(self.next_id + id.0)));
        self.births.extend(&newborn.births);
        for column in 0..column::COUNT {
            self.table.column_mut(column)[first..].copy_from_slice(newborn.table.column(column));
        }
        self.next_id += born;
        self.first_death = self.first_death.min(newborn.first_death);
    }

    pub(crate) fn clear(&mut self) {
        self.table.resize(0);
        self.ids.clear();
        self.births.clear();
        self.departures.clear();
        self.next_id = 0;
        self.first_death = f64::INFINITY;
    }

    /// Adds rows to the table, makes room for their ids and births, and returns the first new row.
    fn add_rows(&mut self, count: usize) -> usize {
        let first = self.len();
        if self.ids.capacity() < first + count {
            // Doubling would waste up to a quarter of all memory.
            self.ids.reserve_exact(count.max(first / 8));
            self.births.reserve_exact(count.max(first / 8));
        }
        self.table.resize(first + count);
        if self.spins {
            self.table.column_mut(column::ORIENTATION + 3)[first..].fill(1.0);
        }
        self.rows_changed |= count > 0;
        first
    }

    fn remove(&mut self, row: usize) {
        self.vacate(row);
        self.table.swap_remove(row);
        self.ids.swap_remove(row);
        self.births.swap_remove(row);
        self.rows_changed = true;
    }

    /// Ends a particle's life at `position`, to be removed with the others that have died.
    pub(crate) fn expire(&mut self, row: usize, position: Vec3) {
        (0..3).for_each(|axis| self.table.column_mut(column::POSITION + axis)[row] = position[axis]);
        self.table.column_mut(column::LIFETIME)[row] = f32::NEG_INFINITY;
        self.first_death = f64::NEG_INFINITY;
    }

    /// Moves a particle's birth to a later `time`, and leaves its death where it is.
    pub(crate) fn delay_birth(&mut self, row: usize, time: f64) {
        let lifetime = &mut self.table.column_mut(column::LIFETIME)[row];
        *lifetime -= (time - std::mem::replace(&mut self.births[row], time)) as f32;
        self.first_death = self.first_death.min(time + f64::from(*lifetime));
    }

    pub(crate) fn may_die_by(&self, time: f64) -> bool {
        self.first_death <= time
    }

    /// Removes those whose life is over by the end of the last step, showing each to `on_death`.
    pub(crate) fn remove_dead(&mut self, [since, time]: [f64; 2], mut on_death: impl FnMut(ParticleId, Particle)) {
        if !self.may_die_by(time) {
            return;
        }
        /// Rows that are tested at once.
        const RUN: usize = 64;
        self.first_death = f64::INFINITY;
        for start in (0..self.len()).step_by(RUN).rev() {
            let rows = start..self.len().min(start + RUN);
            let earliest = earliest_death(&self.births[rows.clone()], &self.lifetimes()[rows.clone()]);
            if earliest > time {
                self.first_death = self.first_death.min(earliest);
                continue;
            }
            for row in rows.rev() {
                let lifetime = self.lifetimes()[row];
                let death = self.births[row] + f64::from(lifetime);
                if death > time || death.is_nan() {
                    self.first_death = self.first_death.min(death);
                    continue;
                }
                let id = self.ids[row];
                let particle @ Particle { position, velocity, .. } = self.at(row);
                if (lifetime == f32::NEG_INFINITY || death > since) && (position + velocity).is_finite() {
                    self.departures.push(Departure { id, position, velocity });
                }
                on_death(id, particle);
                self.remove(row);
            }
        }
    }

    /// Moves row `order[i]` to row `i`. Each of `spares` has room for the ids, and
    /// lets one more column be moved at the same time.
    pub(crate) fn reorder<const N: usize>(&mut self, order: &[u32], mut spares: [&mut [Block]; N]) {
        fn gather<T: Pod>(values: &mut [T], order: &[u32], spare: &mut [Block]) {
            let copy = &mut bytemuck::cast_slice_mut(spare)[..values.len()];
            copy.copy_from_slice(values);
            values.iter_mut().zip(order).for_each(|(value, &row)| *value = copy[row as usize]);
        }
        enum Column<'a> {
            Narrow(&'a mut [f32]),
            Wide(&'a mut [u64]),
        }
        let narrow = self.table.columns_mut();
        let wide = [bytemuck::cast_slice_mut(&mut self.ids), bytemuck::cast_slice_mut(&mut self.births)];
        let columns = Mutex::new(wide.into_iter().map(Column::Wide).chain(narrow.map(Column::Narrow)));
        let next = || columns.lock().ok()?.next();
        spares.par_iter_mut().with_min_len(if order.len() < 2048 { N } else { 1 }).for_each(|spare| {
            while let Some(column) = next() {
                match column {
                    Column::Narrow(values) => gather(values, order, spare),
                    Column::Wide(values) => gather(values, order, spare),
                }
            }
        });
    }

    pub(crate) fn save(&self, writer: &mut Writer) {
        writer.list(&self.ids);
        writer.list(&self.births);
        writer.list(&self.departures);
        writer.value([
            self.next_id,
            self.rows_changed.into(),
            self.rows_edited.into(),
            self.has_slots.into(),
            self.table.width() as u64,
        ]);
        writer.list(&self.vacated);
        (0..self.table.width()).for_each(|column| writer.list(self.table.column(column)));
    }

    /// Reads what [`Particles::save`] wrote for a system with the same columns.
    pub(crate) fn restored(&self, reader: &mut Reader<'_>) -> Option<Self> {
        let (ids, births): (Vec<ParticleId>, Vec<f64>) = (reader.list()?, reader.list()?);
        let departures = reader.list()?;
        let [next_id, rows_changed, rows_edited, has_slots, width] = reader.value::<[u64; 5]>()?;
        let vacated = reader.list()?;
        let mut table = Columns::new(self.table.width());
        table.resize(ids.len());
        for column in 0..table.width() {
            table.column_mut(column).copy_from_slice(&reader.list().filter(|values| values.len() == ids.len())?);
        }
        let is_sound =
            has_slots == u64::from(self.has_slots) && width == table.width() as u64 && births.len() == ids.len();
        is_sound.then_some(Self {
            table,
            ids,
            births,
            next_id,
            departures,
            first_death: f64::NEG_INFINITY,
            has_slots: self.has_slots,
            spins: self.spins,
            vacated,
            rows_changed: rows_changed != 0,
            rows_edited: rows_edited != 0,
        })
    }
}

/// Several minima are kept side by side, so that none waits for another.
#[inline(always)]
fn earliest_death(births: &[f64], lifetimes: &[f32]) -> f64 {
    let earlier = |a: f64, b: f64| if b < a { b } else { a };
    let mut earliest = [f64::INFINITY; 8];
    let ((births, last_births), (lifetimes, last_lifetimes)) =
        (births.as_chunks::<8>(), lifetimes[..births.len()].as_chunks::<8>());
    for (births, lifetimes) in births.iter().zip(lifetimes) {
        (0..8).for_each(|lane| earliest[lane] = earlier(earliest[lane], births[lane] + f64::from(lifetimes[lane])));
    }
    let rest = last_births.iter().zip(last_lifetimes).map(|(birth, &lifetime)| birth + f64::from(lifetime));
    rest.chain(earliest).fold(f64::INFINITY, earlier)
}

/// Where a particle's last step ended.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Departure {
    pub(crate) id: ParticleId,
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
}
