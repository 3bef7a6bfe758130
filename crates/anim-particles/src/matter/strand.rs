//! A chain of damped springs (Witkin and Baraff 2001), by symplectic Euler in as many substeps as its stiffness needs.
//!
//! ```text
//! stretch:  f[i] = -f[i-1] = -(k (|d[i]| - L) + c (v[i] - v[i-1])·n) n
//! bending:  E = b |d[i] - d[i-1]|² / 2,  whose forces are minus its gradient
//! ```
//!
//! `d[i]` is the link from particle `i - 1` to `i`, `n` its direction and `L` its rest length; `d[0]` is the anchor's
//! link at rest. `k`, `c` and `b` are the fibre's stiffness, damping and bend. The substep is set by the fastest vibration,
//! `ω² = (4 k + 16 b) / m`, or by the damping's rate, `4 c / m`, if that is higher.

use anim_math::{Columns, Transform, Vec3};

use super::skin::{Hull, Skin, Tie};
use super::step::{Moves, Step, note_starts};
use super::{AnchorId, MatterError, positive, within_limit};
use crate::colliders::Obstacles;
use crate::vectors::{Vectors, VectorsMut};
use crate::{Fibre, Substance};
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
    /// The fixed end, in the anchor's frame.
    root: Vec3,
    direction: Vec3,
    spacing: f32,
    segments: usize,
    mass: f32,
    /// Whether its root pulls on the body that carries its anchor.
    is_root_tied: bool,
    /// What its last particle is tied to, and where that is at the start.
    end: Option<(AnchorId, Transform)>,
    /// How far from its particles it touches things.
    pub radius: f32,
}

anim_math::content!(struct Strand { anchor, frame, root, direction, spacing, segments, mass, is_root_tied, end, radius });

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
            is_root_tied: false,
            end: None,
            radius: 0.01,
        })
    }

    /// The same with its root and direction in the frame of `anchor`, which starts at `frame`.
    pub fn on(self, anchor: AnchorId, frame: Transform) -> Self {
        Self { anchor: Some(anchor), frame, ..self }
    }

    /// The same for an anchor that a [`RigidBody`](crate::RigidBody) carries, on which the strand then pulls.
    pub fn tied_to(self, anchor: AnchorId, frame: Transform) -> Self {
        Self { is_root_tied: true, ..self.on(anchor, frame) }
    }

    /// The same with its last particle tied, where it starts, to an `anchor` that starts at `frame`. If a rigid body
    /// carries that, the body hangs from the strand, and the two do not collide.
    pub fn holding(self, anchor: AnchorId, frame: Transform) -> Self {
        Self { end: Some((anchor, frame)), ..self }
    }

    pub(super) fn len(&self) -> usize {
        self.segments + 1
    }

    /// The root, and the step from one particle to the next at rest.
    fn held_by(&self, frame: &Transform) -> [Vec3; 2] {
        [frame.transform_point(self.root), frame.rotation * (self.direction * frame.scale.signum()) * self.spacing]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Solver {
    strand: Strand,
    pub(super) skin: Skin,
    accelerations: Columns,
    starts: Columns,
    /// Inverse masses; zero at a root that is fixed.
    pub(super) weights: Columns,
    obstacles: Obstacles,
    springs: Springs,
}

/// The fibre in one step, over a particle's mass.
#[derive(Clone, Copy, Debug, Default)]
struct Springs {
    stiffness: f32,
    damping: f32,
    bend: f32,
    /// The fewest in the step.
    substeps: u32,
}

impl Solver {
    pub(super) fn new(strand: &Strand, particles: &mut Particles, time: f64) -> Self {
        let [root, along] = strand.held_by(&strand.frame);
        let usual = Particle::new(root, Vec3::ZERO).with_mass(strand.mass).with_radius(strand.radius);
        let place = |index: usize| root + along * index as f32;
        particles.extend((0..strand.len()).map(|index| (time, Particle { position: place(index), ..usual })));
        particles.rows_changed = false;
        let mut weights = Columns::new(1);
        weights.resize(particles.len());
        weights.column_mut(0)[usize::from(!strand.is_root_tied)..].fill(1.0 / strand.mass);

        let last = strand.segments as u32;
        let root_tie = strand.anchor.filter(|_| strand.is_root_tied);
        let root_tie = root_tie.map(|anchor| Tie { row: 0, anchor, point: strand.root, is_embedded: false });
        let end_tie = strand.end.map(|(anchor, frame)| {
            let point = frame.to_affine().inverse().transform_point3(place(strand.segments));
            Tie { row: last, anchor, point, is_embedded: true }
        });
        let segments: Vec<[u32; 3]> = (0..last).map(|row| [row, row + 1, row + 1]).collect();
        let ties = root_tie.into_iter().chain(end_tie).collect();
        Self {
            strand: strand.clone(),
            skin: Skin::new(Hull::Strand { root: strand.anchor }, &segments, ties, particles),
            accelerations: Columns::new(3),
            starts: Columns::new(3),
            weights,
            obstacles: Obstacles::default(),
            springs: Springs::default(),
        }
    }

    /// Returns into how many runs of substeps the step should be cut.
    pub(super) fn begin(&mut self, step: &Step<'_>, particles: &mut Particles) -> u32 {
        let strand = &self.strand;
        let seconds = step.plan.seconds;
        let fibre = if let Some(Substance::Fibre(fibre)) = step.substance() { fibre } else { Fibre::default() };
        let [stiffness, damping, bend] =
            [fibre.stiffness, fibre.damping, fibre.bend].map(|own| own.max(0.0) / strand.mass);
        // A force that is worked out once a step would feed any vibration that is quicker than that.
        let damping = if !step.mutual.is_empty() { damping.max(0.25 * seconds * stiffness) } else { damping };
        let rate = ((4.0 * stiffness + 16.0 * bend).sqrt() / TURN).max(4.0 * damping / TURN);
        let substeps = (rate.min(FASTEST_RATE) * seconds).ceil().max(1.0) as u32;
        let span = seconds / substeps as f32;
        let most = TURN * TURN / (span * span);
        self.springs = Springs {
            stiffness: stiffness.min(most / 4.0),
            bend: bend.min(most / 16.0),
            damping: damping.min(TURN / 4.0 / span),
            substeps,
        };

        if !strand.is_root_tied {
            // A jump of the anchor carries the whole strand.
            let mut positions = VectorsMut::of(&mut particles.table, 0);
            let jump = strand.held_by(&step.anchor(strand.anchor).0[0])[0] - positions.at(0);
            (0..=strand.segments).for_each(|row| positions.add(row, jump));
        }
        step.accelerate(particles, &mut self.accelerations);
        // Things push between runs. The runs are short, or stiff springs would ring with the pushes.
        if step.plan.obstacles.is_empty() && self.skin.ties.is_empty() { 1 } else { substeps.min(16) }
    }

    /// Takes one of `runs` runs of substeps.
    pub(super) fn run(&mut self, step: &Step<'_>, particles: &mut Particles, run: u32, runs: u32) {
        let strand = &self.strand;
        let Springs { stiffness, damping, bend, substeps } = self.springs;
        let substeps = substeps.div_ceil(runs) * runs;
        let span = step.plan.seconds / substeps as f32;
        let motion = step.anchor(strand.anchor);
        // Drag that was held through a step would feed any vibration that is quicker than that.
        let air = step.air();
        let outside = Vectors::of(&self.accelerations, 0);
        let free = usize::from(!strand.is_root_tied)..=strand.segments;
        note_starts(particles, &mut self.starts);
        let [mut positions, mut velocities] = VectorsMut::motion(particles);
        for substep in run * (substeps / runs)..(run + 1) * (substeps / runs) {
            let [root, along] = strand.held_by(&motion.at((substep + 1) as f32 / substeps as f32));
            let root_velocity = if strand.is_root_tied { velocities.at(0) } else { (root - positions.at(0)) / span };
            let mut before = along;
            let mut speed_before = root_velocity;
            for row in 1..=strand.segments {
                let link = positions.at(row) - positions.at(row - 1);
                let (way, length) = link.normalize_and_length();
                let stretch_rate =
                    (velocities.at(row) - std::mem::replace(&mut speed_before, velocities.at(row))).dot(way);
                let pull = way * (stiffness * (length - strand.spacing) + damping * stretch_rate) * span;
                let kink = (link - std::mem::replace(&mut before, link)) * (bend * span);
                velocities.add(row, outside.at(row) * span - pull - kink);
                velocities.add(row - 1, pull + kink * 2.0);
                velocities.add(row.saturating_sub(2), -kink);
            }
            if let Some(air) = &air {
                for row in free.clone() {
                    velocities.add(row, air.pull(velocities.at(row), 1.0, strand.mass, span) * span);
                }
            }
            if strand.is_root_tied {
                velocities.add(0, outside.at(0) * span);
            } else {
                velocities.set(0, root_velocity);
                positions.set(0, root);
            }
            free.clone().for_each(|row| positions.add(row, velocities.at(row) * span));
        }
        step.prepare(&mut self.obstacles, run, runs);
        let weights = Some(self.weights.blocks(0));
        let seconds = step.plan.seconds / runs as f32;
        step.collide(
            &Moves { obstacles: &self.obstacles, starts: &self.starts, seconds, reach: 1.0, weights },
            particles,
        );
    }
}
