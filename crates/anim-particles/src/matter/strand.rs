//! A chain of real springs, by symplectic Euler in as many substeps as their stiffness needs.

use anim_math::{Columns, Transform, Vec3};

use super::step::{Moves, Step, Vectors, VectorsMut, note_starts};
use super::{AnchorId, MatterError, Substance, positive, within_limit};
use crate::colliders::Obstacles;
use crate::{Particle, Particles};

/// The angle through which the fastest vibration may turn in a substep; 2 is the edge of stability.
const TURN: f32 = 0.7;

/// Springs that would need more substeps in a second are softened until they do not.
const FASTEST_RATE: f32 = 100_000.0;

/// A chain of particles, of which the first is fixed to an anchor.
#[derive(Clone, Debug)]
pub struct Strand {
    anchor: Option<AnchorId>,
    /// Where the anchor is at the start.
    frame: Transform,
    /// In the anchor's frame.
    root: Vec3,
    direction: Vec3,
    spacing: f32,
    segments: usize,
    mass: f32,
    /// How far from its particles it touches things.
    pub radius: f32,
}

impl Strand {
    /// A straight strand of `length` from `root`, whose particles each have `mass`. It is fixed to the world.
    pub fn new(root: Vec3, direction: Vec3, length: f32, segments: u32, mass: f32) -> Result<Self, MatterError> {
        within_limit(f64::from(segments) + 1.0)?;
        Ok(Self {
            anchor: None,
            frame: Transform::IDENTITY,
            root,
            direction: direction / positive(direction.length(), "direction's length")?,
            spacing: positive(length, "length")? / positive(segments as f32, "number of segments")?,
            segments: segments as usize,
            mass: positive(mass, "mass")?,
            radius: 0.01,
        })
    }

    /// The same with its root and direction in the frame of `anchor`, which starts at `frame`.
    pub fn on(self, anchor: AnchorId, frame: Transform) -> Self {
        Self { anchor: Some(anchor), frame, ..self }
    }

    pub(super) fn len(&self) -> usize {
        self.segments + 1
    }

    /// The root, and the step from one particle to the next at rest.
    fn held_by(&self, frame: &Transform) -> [Vec3; 2] {
        [frame.transform_point(self.root), frame.rotation * (self.direction * frame.scale.signum()) * self.spacing]
    }
}

/// What a [`Strand`] is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fibre {
    /// Of each segment, in N/m.
    pub stiffness: f32,
    /// Of each segment, along it, in N s/m.
    pub damping: f32,
    /// The force that straightens it, in N for each metre that a particle is off the line of the two before it.
    pub bend: f32,
}

impl Default for Fibre {
    fn default() -> Self {
        Self { stiffness: 1000.0, damping: 0.0, bend: 0.0 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Solver {
    strand: Strand,
    accelerations: Columns,
    starts: Columns,
    weights: Columns,
    obstacles: Obstacles,
}

impl Solver {
    pub(super) fn new(strand: &Strand, particles: &mut Particles, time: f64) -> Self {
        let [root, along] = strand.held_by(&strand.frame);
        let particle = |index: usize| {
            (
                time,
                Particle::new(root + along * index as f32, Vec3::ZERO)
                    .with_mass(strand.mass)
                    .with_radius(strand.radius),
            )
        };
        particles.extend((0..strand.len()).map(particle));
        particles.rows_changed = false;
        let mut weights = Columns::new(1);
        weights.resize(particles.len());
        weights.column_mut(0)[1..].fill(1.0);
        let (accelerations, starts) = (Columns::new(3), Columns::new(3));
        Self { strand: strand.clone(), accelerations, starts, weights, obstacles: Obstacles::default() }
    }

    pub(super) fn step(&mut self, step: &Step<'_>, particles: &mut Particles) -> u32 {
        let (strand, seconds, motion) = (&self.strand, step.plan.seconds, step.anchor(self.strand.anchor));
        let fibre = if let Some(Substance::Fibre(fibre)) = step.substance() { fibre } else { Fibre::default() };
        let [stiffness, damping, bend] =
            [fibre.stiffness, fibre.damping, fibre.bend].map(|own| own.max(0.0) / strand.mass);
        // A force that is worked out once a step would feed any vibration that is quicker than that.
        let damping = if step.mutual.is_some() { damping.max(0.25 * seconds * stiffness) } else { damping };
        let rate = ((4.0 * stiffness + 16.0 * bend).sqrt() / TURN).max(4.0 * damping / TURN);
        let substeps = (rate.min(FASTEST_RATE) * seconds).ceil().max(1.0) as u32;
        let span = seconds / substeps as f32;
        let most = TURN * TURN / (span * span);
        let (stiffness, bend, damping) =
            (stiffness.min(most / 4.0), bend.min(most / 16.0), damping.min(TURN / 4.0 / span));

        // A jump of the anchor carries the whole strand.
        let mut positions = VectorsMut::of(&mut particles.table, 0);
        let jump = strand.held_by(&motion.0[0])[0] - positions.at(0);
        (0..=strand.segments).for_each(|row| positions.add(row, jump));

        step.accelerate(particles, &mut self.accelerations);
        step.blow(particles, strand.mass, &mut self.accelerations);
        // Colliders push between runs of substeps. The runs are short, or stiff springs would ring with the pushes.
        let runs = if step.plan.obstacles.is_empty() { 1 } else { substeps.min(16) };
        let substeps = substeps.div_ceil(runs) * runs;
        let (span, outside) = (seconds / substeps as f32, Vectors::of(&self.accelerations, 0));
        for run in 0..runs {
            note_starts(particles, &mut self.starts);
            let [mut positions, mut velocities] = VectorsMut::motion(particles);
            for substep in run * substeps / runs..(run + 1) * substeps / runs {
                let [root, along] = strand.held_by(&motion.at((substep + 1) as f32 / substeps as f32));
                let root_velocity = (root - positions.at(0)) / span;
                let (mut before, mut speed_before) = (along, root_velocity);
                for row in 1..=strand.segments {
                    let link = positions.at(row) - positions.at(row - 1);
                    let (way, length) = link.normalize_and_length();
                    let parting =
                        (velocities.at(row) - std::mem::replace(&mut speed_before, velocities.at(row))).dot(way);
                    let pull = way * (stiffness * (length - strand.spacing) + damping * parting) * span;
                    let kink = (link - std::mem::replace(&mut before, link)) * (bend * span);
                    velocities.add(row, outside.at(row) * span - pull - kink);
                    velocities.add(row - 1, pull + kink * 2.0);
                    velocities.add(row.saturating_sub(2), -kink);
                }
                velocities.set(0, root_velocity);
                (1..=strand.segments).for_each(|row| positions.add(row, velocities.at(row) * span));
                positions.set(0, root);
            }
            step.prepare(&mut self.obstacles, run, runs);
            let (weights, seconds) = (Some(self.weights.blocks(0)), seconds / runs as f32);
            step.collide(
                &Moves { obstacles: &self.obstacles, starts: &self.starts, seconds, reach: 1.0, weights },
                particles,
            );
        }
        substeps
    }
}
