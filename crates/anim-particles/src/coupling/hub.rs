//! All the contacts of one body, solved at once, so that it may be any amount lighter than what presses on it.
//!
//! Given the change `δ` in the body's velocity, each contact's impulse follows from its own particles alone:
//!
//! ```text
//! P[i] = D[i] (e[i] + J[i] δ)
//! (M + sum(J[i]ᵀ D[i] J[i])) δ = -sum(J[i]ᵀ D[i] e[i])
//! ```
//!
//! `M` is the body's mass and inertia, `J δ` the velocity at a contact, and `e` what that asks for. `D` is the particles'
//! effective mass along the normal while the contact presses, and across it as much of that as keeps friction in its cone.
//! Those are found by iteration (iteratively reweighted least squares). Where contacts share a particle, each gets a part of
//! its mass (Tonge and others 2012).

use anim_math::glam::{DMat3, DVec3};
use anim_math::{Mat3, Vec3};

use super::contact::{Contact, Demand, End, Law, Movement, PARTING_SPEED, viscous_share};
use super::node::{Clock, Node};
use super::rolling::Progress;
use crate::{Correction, Screw, Support, Trial};

/// What nothing can move counts as this many times as heavy as the body and all else that touches it.
const IMMOVABLE: f32 = 1e4;

/// The share of a supported body's load that stays with its own solver from one step to the next.
const HANDED_ON: f32 = 0.9;

/// The share of an overlap that a body is moved out of in a substep.
const PARTING_SHARE: f32 = 0.3;

const MOST_ITERATIONS: usize = 12;

/// After this many iterations a contact may let go but not take hold, so that they end.
const FREE_ITERATIONS: usize = 6;

/// The iterations end when `δ` changes by less than this share.
const TOLERANCE: f32 = 0.02;

/// A body's trial, as it is played back.
#[derive(Clone, Debug)]
pub(super) struct Proxy {
    /// Its place in the surroundings.
    pub(super) body: usize,
    trial: Trial,
    inverse_inertia: Mat3,
    pub(super) movement: Movement,
    /// Its velocity on trial, as far as that has been played.
    played: Screw,
    /// What it has been given beyond its trial.
    shift: Screw,
    /// What its load adds to its velocity in a second.
    loading: Screw,
    /// The last substep's `δ`.
    change: Option<Screw>,
    /// The sum of all its impulses, and the part from contacts that is likely to come again.
    impulse: Screw,
    lasting_impulse: Screw,
    is_supported: bool,
}

/// One contact in the solve. The impulse is that on its particles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    arm: Vec3,
    normal: Vec3,
    wanted: Vec3,
    /// The effective masses along the normal and across it.
    masses: [f32; 2],
    friction: Friction,
    /// How hard it can pull, as an impulse.
    preload: f32,
    /// The entries of `D`.
    weights: [f32; 2],
    demand: Option<Demand>,
}

#[derive(Clone, Copy, Debug)]
enum Friction {
    Coulomb(f32),
    /// This share of sliding is stopped.
    Share(f32),
}

impl Proxy {
    pub(super) fn new(body: usize, trial: &Trial) -> Self {
        let inverse_inertia = trial.inertia.as_dmat3().inverse();
        let angular = (inverse_inertia * trial.load.angular.as_dvec3()).as_vec3();
        Self {
            body,
            inverse_inertia: inverse_inertia.as_mat3(),
            movement: Movement { velocity: trial.velocities[0], shift: Screw::default() },
            played: trial.velocities[0],
            shift: Screw::default(),
            loading: Screw { linear: trial.load.linear / trial.mass, angular },
            change: None,
            impulse: Screw::default(),
            lasting_impulse: Screw::default(),
            is_supported: false,
            trial: trial.clone(),
        }
    }

    pub(super) fn sinks_in(&self, density: f32) -> bool {
        self.trial.is_convex && self.trial.mass > density * self.trial.volume
    }

    pub(super) fn progress(&self) -> Progress {
        Progress {
            movement: self.movement,
            center: self.trial.center + self.movement.shift.linear,
            straying: self.shift,
        }
    }

    /// Plays a substep of its trial back, without the load.
    pub(super) fn play(&mut self, clock: Clock) {
        let share = clock.substep / clock.step;
        let gain = (self.trial.velocities[1] - self.trial.velocities[0]) * share;
        self.played += gain;
        self.movement.velocity += gain - self.loading * clock.substep;
        self.shift += (self.movement.velocity - self.played) * clock.substep;
        self.movement.shift = self.trial.travel * (clock.elapsed / clock.step) + self.shift;
    }

    /// Solves its `contacts` and its supports. `rows` is working memory.
    pub(super) fn solve(&mut self, contacts: &mut [Contact], nodes: &mut [Node], clock: Clock, rows: &mut Vec<Row>) {
        let guess = self.change.unwrap_or(self.loading * clock.substep);
        let heavy = list_rows(contacts, nodes, &self.movement, self.trial.mass, guess, clock, rows);
        rows.extend(self.trial.supports.iter().map(|support| self.row_of(support, heavy, clock)));
        let change = solve_rows(self.trial.mass, self.trial.inertia, guess, rows);
        self.lasting_impulse += apply_rows(contacts, nodes, rows, clock);
        self.is_supported |= rows[contacts.len()..].iter().any(|row| row.weights[0] > 0.0);
        self.change = Some(change);
        self.accelerate(change, clock);
        self.finish(contacts, nodes, clock);
        let clearances = contacts.iter().filter_map(|own| own.clearance(&self.movement, clock));
        if let Some(deepest) = clearances.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) {
            let shift = deepest.clamp_length_max(PARTING_SPEED * clock.substep) * PARTING_SHARE;
            self.movement.shift.linear += shift;
            self.shift.linear += shift;
        }
    }

    fn accelerate(&mut self, change: Screw, clock: Clock) {
        self.impulse += Screw { linear: change.linear * self.trial.mass, angular: self.trial.inertia * change.angular };
        self.movement.velocity += change;
        self.movement.shift += change * clock.substep;
        self.shift += change * clock.substep;
    }

    /// Contacts that share a particle of woven matter each stop only their part of it, so a pass in turn stops the rest.
    /// Left to be moved out, it would keep that speed for as long as it bears the load.
    fn finish(&mut self, contacts: &mut [Contact], nodes: &mut [Node], clock: Clock) {
        let turning = self.inverse_inertia;
        let most_turning = turning.x_axis.x + turning.y_axis.y + turning.z_axis.z;
        for contact in contacts {
            let first = &nodes[contact.ends[0].node as usize];
            if first.trial.is_some() || !matches!(contact.law, Law::Dry(_)) {
                continue;
            }
            let yielding = 1.0 / self.trial.mass + most_turning * contact.arm.length_squared();
            if let Some((impulse, is_lasting)) = contact.solve_against(nodes, &self.movement, yielding, clock) {
                let own = Screw::of(-impulse, contact.arm);
                self.lasting_impulse += if is_lasting { own } else { Screw::default() };
                self.accelerate(Screw { linear: own.linear / self.trial.mass, angular: turning * own.angular }, clock);
            }
        }
    }

    /// A support holds back only what is added to the trial, and has the friction of that force.
    fn row_of(&self, support: &Support, mass: f32, clock: Clock) -> Row {
        let closing = -(self.movement.velocity - self.played).at(support.arm).dot(support.normal);
        let gap = support.gap.max(0.0) + self.shift.at(support.arm).dot(support.normal);
        let wanted = if support.force.is_finite() { closing.min(-gap / clock.substep) } else { closing };
        let sliding =
            (self.movement.velocity.at(support.arm) - support.velocity).reject_from_normalized(support.normal);
        Row {
            arm: support.arm,
            normal: -support.normal,
            wanted: sliding - support.normal * wanted,
            masses: [mass; 2],
            friction: Friction::Coulomb(support.friction),
            preload: support.force * clock.substep,
            weights: [0.0; 2],
            demand: None,
        }
    }

    pub(super) fn correction(&self, seconds: f32) -> Correction {
        let kick = self.movement.velocity - self.played;
        // The body's own solver has contacts that are soft in proportion to its mass, so what supports bear is kept from it.
        let impulse = if self.is_supported { self.impulse * HANDED_ON } else { self.lasting_impulse };
        Correction { shift: self.shift, kick, load: impulse * (1.0 / seconds), lift: Vec3::ZERO }
    }
}

/// The same for a grain, which is the node `hub`.
pub(super) fn solve_grain(hub: usize, contacts: &mut [Contact], nodes: &mut [Node], clock: Clock, rows: &mut Vec<Row>) {
    let grain = nodes[hub];
    let mass = 1.0 / grain.inverse_mass;
    let guess = Screw { linear: grain.trial.map_or(Vec3::ZERO, |own| own.load * clock.substep), angular: Vec3::ZERO };
    list_rows(contacts, nodes, &movement_of(&grain), mass, guess, clock, rows);
    let change = solve_rows(mass, Mat3::IDENTITY, guess, rows);
    let lasting = apply_rows(contacts, nodes, rows, clock);
    if change != Screw::default() {
        nodes[hub].push(change.linear * mass, clock.substep);
        nodes[hub].impulse += change.linear * mass;
        nodes[hub].lasting_impulse += lasting.linear;
    }
}

pub(super) fn movement_of(node: &Node) -> Movement {
    let straight = |linear| Screw { linear, angular: Vec3::ZERO };
    Movement { velocity: straight(node.motion.velocity), shift: straight(node.motion.shift) }
}

/// Makes a row of each contact, and returns the mass of what nothing can move.
fn list_rows(
    contacts: &[Contact],
    nodes: &mut [Node],
    hub: &Movement,
    mass: f32,
    guess: Screw,
    clock: Clock,
    rows: &mut Vec<Row>,
) -> f32 {
    rows.clear();
    contacts.iter().flat_map(Contact::ends).for_each(|end| nodes[end.node as usize].claims = 0.0);
    for contact in contacts {
        let demand = contact.demand(nodes, hub, clock);
        let (wanted, friction, preload) = match contact.law {
            Law::Tie(_) => (demand.in_all(contact.normal), Friction::Share(1.0), f32::INFINITY),
            Law::Dry(own) => (demand.tangent + contact.normal * demand.normal, Friction::Coulomb(own.friction), 0.0),
            Law::Wet { rate, .. } => (
                demand.tangent + contact.normal * demand.normal,
                Friction::Share(viscous_share(rate, &demand, clock)),
                0.0,
            ),
        };
        let Contact { arm, normal, .. } = *contact;
        let row =
            Row { arm, normal, wanted, masses: [0.0; 2], friction, preload, weights: [0.0; 2], demand: Some(demand) };
        if row.is_likely(guess) {
            contact.movable_ends().for_each(|end| nodes[end.node as usize].claims += end.weight.abs());
        }
        rows.push(row);
    }
    let mut total = mass;
    for (contact, row) in contacts.iter().zip(&mut *rows) {
        let is_counted = row.is_likely(guess);
        let part = |end: &End| {
            let node = &nodes[end.node as usize];
            end.weight.abs() * (node.claims + if is_counted { 0.0 } else { end.weight.abs() }) * node.inverse_mass
        };
        let give: f32 = contact.movable_ends().map(part).sum();
        // An empty sum is minus zero.
        row.masses = [1.0 / give.abs(), 1.0 / (give + contact.mobility(nodes)).abs()];
        total += if give > 0.0 { row.masses[0] } else { 0.0 };
    }
    let heavy = IMMOVABLE * total;
    rows.iter_mut().for_each(|row| row.masses = row.masses.map(|own| own.min(heavy)));
    heavy
}

/// Returns `δ`, and leaves each row with the weights that gave it.
fn solve_rows(mass: f32, inertia: Mat3, guess: Screw, rows: &mut [Row]) -> Screw {
    let mut change = Exact { linear: guess.linear.as_dvec3(), angular: guess.angular.as_dvec3() };
    let gyration = f64::from((inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z) / mass);
    let size = |linear: DVec3, angular: DVec3| linear.length_squared() + angular.length_squared() * gyration;
    for iteration in 0..MOST_ITERATIONS {
        let mut equations = Equations::new();
        let mut has_changed = iteration == 0;
        for row in &mut *rows {
            has_changed |= row.reweigh(&change, iteration < FREE_ITERATIONS);
            equations.add(row);
        }
        let before = std::mem::replace(&mut change, equations.solve(mass, inertia));
        let step = size(change.linear - before.linear, change.angular - before.angular);
        if !has_changed && step <= f64::from(TOLERANCE * TOLERANCE) * size(change.linear, change.angular) {
            break;
        }
    }
    // An immovable row would magnify the rounding of `δ`, so each row's velocity is settled while that is exact.
    rows.iter_mut().for_each(|row| row.wanted = row.wanted_after(&change));
    Screw { linear: change.linear.as_vec3(), angular: change.angular.as_vec3() }
}

/// Gives the particles their impulses, and returns the part of those on the hub that is likely to come again.
fn apply_rows(contacts: &mut [Contact], nodes: &mut [Node], rows: &[Row], clock: Clock) -> Screw {
    debug_assert!(contacts.len() <= rows.len());
    let mut lasting = Screw::default();
    for (contact, row) in contacts.iter_mut().zip(rows).filter(|(_, row)| row.weights != [0.0; 2]) {
        let along = row.normal * row.wanted.dot(row.normal);
        let impulse = along * row.weights[0] + (row.wanted - along) * row.weights[1];
        if row.demand.is_some_and(|demand| contact.apply(nodes, &demand, impulse, clock)) {
            lasting += Screw::of(-impulse, row.arm);
        }
    }
    lasting
}

/// A [`Screw`] in double precision.
struct Exact {
    linear: DVec3,
    angular: DVec3,
}

impl Row {
    /// Whether it presses or nearly does, if the hub's velocity changes by `guess`.
    #[inline]
    fn is_likely(&self, guess: Screw) -> bool {
        self.preload > 0.0 || (self.wanted + guess.at(self.arm)).dot(self.normal) > -0.01
    }

    #[inline]
    fn wanted_after(&self, change: &Exact) -> Vec3 {
        (self.wanted.as_dvec3() + change.linear + change.angular.cross(self.arm.as_dvec3())).as_vec3()
    }

    /// Sets its weights for a `change` of the hub's velocity, and returns whether it has let go or taken hold.
    #[inline]
    fn reweigh(&mut self, change: &Exact, may_take_hold: bool) -> bool {
        let wanted = self.wanted_after(change);
        let along = wanted.dot(self.normal);
        let was_pressing = self.weights[0] > 0.0;
        let presses = along * self.masses[0] > -self.preload && (may_take_hold || was_pressing);
        self.weights[0] = if presses { self.masses[0] } else { 0.0 };
        self.weights[1] = match self.friction {
            Friction::Share(share) => share * self.masses[1],
            Friction::Coulomb(_) if !presses => 0.0,
            Friction::Coulomb(friction) => {
                let sliding = (wanted - self.normal * along).length().max(1e-20);
                (friction * along.max(0.0) * self.masses[0] / sliding).min(self.masses[1])
            }
        };
        presses != was_pressing
    }
}

/// Six equations, as sums over the rows. With `j` a row's normal and its moment, `w` its weight across that normal and `r` its
/// arm, the matrix is the hub's mass, and the sum of `(D[0] - w) j jᵀ`, and the inertia of a mass `w` at each `r`.
struct Equations {
    /// Only the entries on and above the diagonal.
    matrix: [[f64; 6]; 6],
    /// The sums of `w [r 1] [r 1]ᵀ`, likewise.
    moments: [[f64; 4]; 4],
    right: Exact,
}

impl Equations {
    fn new() -> Self {
        let right = Exact { linear: DVec3::ZERO, angular: DVec3::ZERO };
        Self { matrix: Default::default(), moments: Default::default(), right }
    }

    #[inline]
    fn add(&mut self, row: &Row) {
        if row.weights == [0.0; 2] && row.preload == 0.0 {
            return;
        }
        let normal = row.normal.as_dvec3();
        let arm = row.arm.as_dvec3();
        let wanted = row.wanted.as_dvec3();
        let [along, across] = [f64::from(row.weights[0]), f64::from(row.weights[1])];
        let moment = arm.cross(normal);
        let extra = along - across;
        add_outer(&mut self.matrix, [normal.x, normal.y, normal.z, moment.x, moment.y, moment.z], extra);
        add_outer(&mut self.moments, [arm.x, arm.y, arm.z, 1.0], across);
        let mut impulse = wanted * across + normal * (extra * wanted.dot(normal));
        if along == 0.0 {
            impulse -= normal * f64::from(row.preload);
        }
        self.right.linear -= impulse;
        self.right.angular -= arm.cross(impulse);
    }

    /// In blocks of three they are `[a b; bᵀ c] δ = right`, which is solved by the Schur complement of `a`.
    fn solve(&self, mass: f32, inertia: Mat3) -> Exact {
        let second = block(&self.moments, 0, 0);
        let [x, y, z, total] = self.moments.map(|row| row[3]);
        let first = DVec3::new(x, y, z);
        let trace = second.x_axis.x + second.y_axis.y + second.z_axis.z;
        let a = block(&self.matrix, 0, 0) + DMat3::IDENTITY * (f64::from(mass) + total);
        let b = block(&self.matrix, 0, 3)
            + DMat3::from_cols(DVec3::X.cross(first), DVec3::Y.cross(first), DVec3::Z.cross(first));
        let c = block(&self.matrix, 3, 3) + inertia.as_dmat3() + DMat3::IDENTITY * trace - second;
        let inverse = a.inverse();
        let coupling = b.transpose() * inverse;
        let angular = (c - coupling * b).inverse() * (self.right.angular - coupling * self.right.linear);
        Exact { linear: inverse * (self.right.linear - b * angular), angular }
    }
}

/// Adds `weight v vᵀ` to the entries on and above the diagonal. Some below it are written too, so that rows go in pairs of lanes.
#[inline(always)]
fn add_outer<const N: usize>(matrix: &mut [[f64; N]; N], v: [f64; N], weight: f64) {
    for (index, row) in matrix.iter_mut().enumerate() {
        let factor = weight * v[index];
        (index & !1..N).for_each(|column| row[column] += factor * v[column]);
    }
}

/// Three by three entries of a symmetric matrix, from the `top` and the `left`.
#[inline(always)]
fn block<const N: usize>(matrix: &[[f64; N]; N], top: usize, left: usize) -> DMat3 {
    let entry = |row: usize, column: usize| matrix[row.min(column)][row.max(column)];
    let column = |column: usize| DVec3::new(entry(top, column), entry(top + 1, column), entry(top + 2, column));
    DMat3::from_cols(column(left), column(left + 1), column(left + 2))
}
