//! The storage of one system's particles.

use std::sync::Mutex;

use anim_math::{Block, Columns, Vec3};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::checkpoint::{Reader, Writer};
use crate::snapshot::Departure;

/// The most particles that one system may hold.
pub const MOST_PARTICLES: usize = 200_000_000;

/// Where each quantity's columns start. A solver's own columns follow these, and then the user's.
pub(crate) mod column {
    pub(crate) const POSITION: usize = 0;
    pub(crate) const VELOCITY: usize = 3;
    pub(crate) const MASS: usize = 6;
    pub(crate) const RADIUS: usize = 7;
    pub(crate) const LIFETIME: usize = 8;
    pub(crate) const COUNT: usize = 9;
}

/// Names a particle for its whole life. A system numbers its particles from 0 in order of birth, and never reuses one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ParticleId(pub u64);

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
    /// From birth to death; may be infinite.
    pub lifetime: f32,
}

impl Particle {
    /// A particle of 1 kg and 2 cm radius that lives for ever.
    pub const fn new(position: Vec3, velocity: Vec3) -> Self {
        Self { position, velocity, mass: 1.0, radius: 0.02, lifetime: f32::INFINITY }
    }

    /// The same with another mass.
    pub const fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// The same with another radius.
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// The same with another lifetime.
    pub const fn with_lifetime(self, lifetime: f32) -> Self {
        Self { lifetime, ..self }
    }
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
    /// Whether rows have come or gone since a solver last cleared this.
    pub(crate) rows_changed: bool,
}

impl Particles {
    pub(crate) fn new(columns: usize) -> Self {
        let table = Columns::new(columns);
        Self {
            table,
            ids: Vec::new(),
            births: Vec::new(),
            next_id: 0,
            departures: Vec::new(),
            first_death: f64::INFINITY,
            rows_changed: true,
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
        Particle { position: Vec3::new(x, y, z), velocity: Vec3::new(vx, vy, vz), mass, radius, lifetime }
    }

    /// Adds particles, each with its time of birth.
    pub(crate) fn extend(&mut self, newborn: impl ExactSizeIterator<Item = (f64, Particle)>) {
        let first = self.add_rows(newborn.len());
        let mut columns = self.table.blocks_mut::<{ column::COUNT }>().map(bytemuck::cast_slice_mut::<Block, f32>);
        for (row, (birth, Particle { position: x, velocity: v, mass, radius, lifetime })) in (first..).zip(newborn) {
            for (column, value) in columns.iter_mut().zip([x.x, x.y, x.z, v.x, v.y, v.z, mass, radius, lifetime]) {
                column[row] = value;
            }
            self.ids.push(ParticleId(self.next_id));
            self.births.push(birth);
            self.next_id += 1;
            self.first_death = self.first_death.min(birth + f64::from(lifetime));
        }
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
        (self.next_id, self.first_death) = (0, f64::INFINITY);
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
        self.rows_changed |= count > 0;
        first
    }

    fn remove(&mut self, row: usize) {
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

    /// Removes those whose life is over by the end of the last step, showing each to `on_death`.
    pub(crate) fn remove_dead(&mut self, [since, time]: [f64; 2], mut on_death: impl FnMut(ParticleId, Particle)) {
        if self.first_death > time {
            return;
        }
        let (mut first_death, mut end) = (f64::INFINITY, self.len());
        loop {
            let deaths =
                self.births[..end].iter().zip(&self.lifetimes()[..end]).map(|(birth, &life)| birth + f64::from(life));
            let is_dead = |death: f64| {
                if death > time && death < first_death {
                    first_death = death;
                }
                death <= time
            };
            let Some(row) = { deaths }.rposition(is_dead) else { break };
            let (id, particle @ Particle { position, velocity, lifetime, .. }) = (self.ids[row], self.at(row));
            let is_recent = lifetime == f32::NEG_INFINITY || self.births[row] + f64::from(lifetime) > since;
            if is_recent && (position + velocity).is_finite() {
                self.departures.push(Departure { id, position, velocity });
            }
            on_death(id, particle);
            self.remove(row);
            end = row;
        }
        self.first_death = first_death;
    }

    /// Moves row `order[i]` to row `i`, in the columns that are `needed`. Each of `spares` has room for the ids, and
    /// lets one more column be moved at the same time.
    pub(crate) fn reorder<const N: usize>(
        &mut self,
        order: &[u32],
        needed: impl Fn(usize) -> bool + Sync,
        mut spares: [&mut [Block]; N],
    ) {
        fn gather<T: Pod>(values: &mut [T], order: &[u32], spare: &mut [Block]) {
            let copy = &mut bytemuck::cast_slice_mut(spare)[..values.len()];
            copy.copy_from_slice(values);
            values.iter_mut().zip(order).for_each(|(value, &row)| *value = copy[row as usize]);
        }
        enum Column<'a> {
            Narrow(&'a mut [f32]),
            Wide(&'a mut [u64]),
        }
        let narrow = self.table.columns_mut().enumerate().filter(|(column, _)| needed(*column));
        let wide = [bytemuck::cast_slice_mut(&mut self.ids), bytemuck::cast_slice_mut(&mut self.births)];
        let columns =
            Mutex::new(wide.into_iter().map(Column::Wide).chain(narrow.map(|(_, values)| Column::Narrow(values))));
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
        writer.value([self.next_id, self.rows_changed.into(), self.table.width() as u64]);
        (0..self.table.width()).for_each(|column| writer.list(self.table.column(column)));
    }

    /// Reads what [`Particles::save`] wrote for a system with the same columns.
    pub(crate) fn restored(&self, reader: &mut Reader<'_>) -> Option<Self> {
        let (ids, births): (Vec<ParticleId>, Vec<f64>) = (reader.list()?, reader.list()?);
        let departures = reader.list()?;
        let [next_id, rows_changed, width] = reader.value::<[u64; 3]>()?;
        let mut table = Columns::new(self.table.width());
        table.resize(ids.len());
        for column in 0..table.width() {
            table.column_mut(column).copy_from_slice(&reader.list().filter(|values| values.len() == ids.len())?);
        }
        let is_sound = width == table.width() as u64 && births.len() == ids.len();
        is_sound.then_some(Self {
            table,
            ids,
            births,
            next_id,
            departures,
            first_death: f64::NEG_INFINITY,
            rows_changed: rows_changed != 0,
        })
    }
}
