//! Cloth: XPBD constraints for stretch, shear and bending (see `xpbd`), with tethers to its pins (Kim and others 2012).
//!
//! Air acts on each vertex through its normal `n`:
//!
//! ```text
//! a = a_t + n ((a_n - a_t)·n)
//! ```
//!
//! `a_n` is the drag on a square metre that faces the wind, over the density, and `a_t` the same with the coefficients
//! times [`SKIN_FRICTION`]. Bending vibrates at about `ω = sqrt(bend / density) / spacing²`, and shortens the
//! substep where it needs more than stretch does.

use std::ops::Range;
use std::sync::Arc;

use anim_math::{Affine3, Transform, Vec3};
use anim_mesh::Mesh;

use super::skin::{Hull, Skin, Tie};
use super::step::{LIGHT_PASS, Step, dot};
use super::xpbd::{Pin, SelfContact, Stiffness, Tethers, Topology, Xpbd};
use super::{AnchorId, MatterError, positive, within_limit};
use crate::Surface;
use crate::acting::acting_on;
use crate::chunks::{Rows, in_shares};
use crate::particles::column::VELOCITY;
use crate::vectors::{Vectors, VectorsMut};
use crate::{Fabric, Substance};
use crate::{Particle, Particles};

/// The drag along a face, as a share of that across it.
const SKIN_FRICTION: f32 = 0.08;

/// The substeps that bending needs for each radian of its quickest vibration, and the most in a second that it gets.
const BENDING: f32 = 8.0;
const FASTEST_BENDING: f32 = 24_000.0;

/// A sheet with a particle at each vertex, whose id is the vertex's number.
///
/// Drag and wind act on its faces, and their coefficients are for each square metre.
#[derive(Clone, Debug)]
pub struct Cloth {
    mesh: Arc<Mesh>,
    grid: Option<[u32; 2]>,
    area: f32,
    pins: Vec<Pin>,
    /// Pins on anchors that rigid bodies carry.
    ties: Vec<Pin>,
    /// Its mass for each area, in kg/m².
    pub density: f32,
    /// How far from its particles it touches things.
    pub radius: f32,
    /// Whether its particles keep each other about a thread's length apart, as they do by default.
    pub collides_with_itself: bool,
    /// The substeps in each step. More make it stretch less. By default, as many as suit its resolution and its
    /// bending.
    pub substeps: Option<u32>,
}

anim_math::content!(struct Cloth { mesh, grid, area, pins, ties, density, radius, collides_with_itself, substeps });

impl Cloth {
    /// A woven grid with `counts` particles along its two `sides`. Vertex `j * counts[0] + i` is the `i`-th along the
    /// first.
    pub fn grid(corner: Vec3, sides: [Vec3; 2], counts: [u32; 2]) -> Result<Self, MatterError> {
        within_limit(f64::from(counts[0]) * f64::from(counts[1]))?;
        if counts[0].min(counts[1]) < 2 {
            return Err(MatterError::GridTooSmall);
        }
        Ok(Self { grid: Some(counts), ..Self::from_mesh(Arc::new(Mesh::grid(corner, sides, counts)))? })
    }

    /// Any triangles, at rest as they are. They resist shear as they do stretch. Vertices at one place are one point.
    pub fn from_mesh(mesh: Arc<Mesh>) -> Result<Self, MatterError> {
        within_limit(mesh.positions().len() as f64)?;
        let area = positive(mesh.area(), "area")?;
        Ok(Self {
            mesh,
            grid: None,
            area,
            pins: Vec::new(),
            ties: Vec::new(),
            density: 0.2,
            radius: 0.005,
            collides_with_itself: true,
            substeps: None,
        })
    }

    /// Its shape at rest.
    pub fn mesh(&self) -> &Arc<Mesh> {
        &self.mesh
    }

    /// Moves its shape at rest, and takes out any pins.
    pub fn place(&mut self, affine: &Affine3) -> Result<(), MatterError> {
        let mesh = self
            .mesh
            .smoothly_moved(self.mesh.positions().iter().map(|&point| affine.transform_point3(point)).collect());
        self.area = positive(mesh.area(), "area")?;
        self.mesh = mesh.into();
        self.pins.clear();
        self.ties.clear();
        Ok(())
    }

    /// Fixes a vertex where it is: to the world, or to an anchor that starts at the given frame.
    pub fn pin(&mut self, vertex: u32, anchor: Option<(AnchorId, Transform)>) -> Result<(), MatterError> {
        let positions = self.mesh.positions();
        let &point =
            positions.get(vertex as usize).ok_or(MatterError::NoSuchVertex { vertex, count: positions.len() })?;
        let point = anchor.map_or(point, |(_, frame)| frame.to_affine().inverse().transform_point3(point));
        self.pins.push(Pin { vertex, anchor: anchor.map(|own| own.0), point });
        Ok(())
    }

    /// The same for an anchor that a [`RigidBody`](crate::RigidBody) carries, on which the cloth then pulls.
    pub fn tie(&mut self, vertex: u32, anchor: AnchorId, frame: Transform) -> Result<(), MatterError> {
        self.pin(vertex, Some((anchor, frame)))?;
        self.ties.extend(self.pins.pop());
        Ok(())
    }
}

/// The most moves by which a point is lifted out of a collider, and the substeps in which the rest then follows.
const MOST_LIFTS: usize = 256;
const EASING: usize = 150;

#[derive(Clone, Debug)]
pub(crate) struct Solver {
    pub(super) xpbd: Xpbd,
    pub(super) skin: Skin,
    tethers: Tethers,
    contact: Option<SelfContact>,
    density: f32,
    mass: f32,
    substeps: Option<u32>,
    /// The substeps in a second that it needs, bending aside.
    rate: f32,
    spacing: f32,
    normals: Vec<Vec3>,
    /// When it was made.
    start: f64,
    /// In this step.
    stiffness: Stiffness,
    /// How far a tether reaches in this step, as a share of its length at rest.
    reach: f32,
}

impl Solver {
    pub(super) fn new(cloth: &Cloth, particles: &mut Particles, time: f64) -> Self {
        let topology =
            cloth.grid.map_or_else(|| Topology::of_mesh(&cloth.mesh), |counts| Topology::of_grid(&cloth.mesh, counts));
        let usual =
            Particle::new(Vec3::ZERO, Vec3::ZERO).with_mass(cloth.density * cloth.area).with_radius(cloth.radius);
        let welded = |pin: &Pin| Pin { vertex: topology.welds[pin.vertex as usize], ..*pin };
        let pins: Vec<Pin> = cloth.pins.iter().map(welded).collect();
        let xpbd = Xpbd::new(&topology, usual, &pins, particles, time);
        let tethers = Tethers::new(&topology, &pins);
        let tie = |pin: &Pin| {
            Some(Tie { row: topology.row(pin.vertex), anchor: pin.anchor?, point: pin.point, is_embedded: false })
        };
        let skin = Skin::new(Hull::Sheet, &xpbd.triangles, cloth.ties.iter().filter_map(tie).collect(), particles);
        // One pass lets a hanging thread of n links stretch by about n g h² a link. Tethers take most of that load.
        let rate = tethers.size.sqrt() / topology.spacing() * if cloth.pins.is_empty() { 24.0 } else { 7.5 };
        Self {
            contact: cloth.collides_with_itself.then(|| SelfContact::new(&topology, &xpbd, particles)),
            rate: rate.clamp(900.0, 10_000.0),
            spacing: topology.spacing(),
            xpbd,
            skin,
            tethers,
            density: cloth.density,
            mass: particles.masses().iter().map(|&own| f64::from(own)).sum::<f64>() as f32,
            substeps: cloth.substeps,
            normals: Vec::new(),
            start: time,
            stiffness: Stiffness::default(),
            reach: 1.0,
        }
    }

    /// Returns how many substeps it needs. `burden` is the force that other things put on it, in newtons.
    pub(super) fn begin(&mut self, step: &Step<'_>, particles: &mut Particles, burden: f32) -> u32 {
        let Fabric { stretch, shear, bend, damping } =
            if let Some(Substance::Fabric(fabric)) = step.substance() { fabric } else { Fabric::default() };
        let bending = BENDING * (bend.max(0.0) / self.density).sqrt() / (self.spacing * self.spacing);
        let rate = self.rate.max(bending.min(FASTEST_BENDING));
        let count = self.substeps.unwrap_or((rate * step.plan.seconds).ceil() as u32).max(1);
        self.stiffness = Stiffness { stretch, shear, bend };
        // Tethers leave room for several times the stretch that the cloth's weight would give it, and for its burden's.
        let tension = 50.0 * self.density * self.tethers.size + 2.0 * burden / self.tethers.size;
        self.reach = 1.0 + (tension / stretch.max(0.0)).min(1e6);

        self.tethers.follow_jump(step, particles);
        damp(particles, self.mass, damping.max(0.0) * step.plan.seconds);
        self.xpbd.accelerations.find(step, particles);
        self.blow(step, particles);
        if step.plan.end < self.start + 1.5 * f64::from(step.plan.seconds) && self.lift_out(step, particles) {
            self.ease(step, particles, count);
        }
        self.contact.iter_mut().for_each(|own| own.begin(step.level, &self.xpbd, particles, step.plan.seconds));
        count
    }

    pub(super) fn substep(&mut self, step: &Step<'_>, particles: &mut Particles, substep: u32, count: u32) {
        let share = (substep + 1) as f32 / count as f32;
        self.xpbd.tune(self.stiffness, step.plan.seconds / count as f32);
        self.xpbd.relax(step, particles, |positions| self.tethers.hold(step, positions, share, self.reach));
        self.contact.iter_mut().for_each(|contact| contact.part(step.level, &self.xpbd, particles));
        self.xpbd.settle(step, particles, substep, count);
    }

    /// Moves what starts inside a collider out of it, all one way. Returns whether there was any.
    fn lift_out(&self, step: &Step<'_>, particles: &mut Particles) -> bool {
        let weights = self.xpbd.weights.column(0);
        let mut positions = VectorsMut::of(&mut particles.table, 0);
        let mut has_moved = false;
        for solid in
            acting_on(&step.surroundings.colliders, step.system).map(Surface::of).filter(|own| !own.is_endless())
        {
            let inside = |point: Vec3| solid.nearest(point, self.skin.radius).filter(|own| own.0 < 0.0);
            let rows = (0..weights.len()).filter(|&row| weights[row] > 0.0);
            let buried: Vec<_> = rows.filter_map(|row| Some((row, inside(positions.at(row))?))).collect();
            let sum: Vec3 = buried.iter().map(|(_, (distance, normal))| -distance * normal).sum();
            let (way, agreement) = sum.normalize_and_length();
            // What stands through the cloth, as a pole does, has no one way out.
            let is_agreed = agreement > -0.3 * buried.iter().map(|own| own.1.0).sum::<f32>();
            for &(row, _) in buried.iter().take_while(|_| is_agreed) {
                for _ in 0..MOST_LIFTS {
                    let Some((distance, _)) = inside(positions.at(row)) else { break };
                    positions.add(row, way * (0.25 * self.spacing - distance));
                }
            }
            has_moved |= !buried.is_empty();
        }
        has_moved
    }

    /// Lets the threads draw it into shape, and gives it no speed by that.
    fn ease(&mut self, step: &Step<'_>, particles: &mut Particles, count: u32) {
        let velocities = particles.velocities().map(<[f32]>::to_vec);
        for _ in 0..EASING {
            // What is kept of the motion speeds the settling.
            VectorsMut::motion(particles)[1].0.iter_mut().flat_map(|own| own.iter_mut()).for_each(|own| *own *= 0.9);
            self.substep(step, particles, 0, count);
        }
        let [_, now] = VectorsMut::motion(particles);
        now.0.into_iter().zip(velocities).for_each(|(now, before)| now.copy_from_slice(&before));
    }

    fn blow(&mut self, step: &Step<'_>, particles: &Particles) {
        let Some(air) = step.air() else { return };
        self.xpbd.area_normals(Vectors(particles.positions()), &mut self.normals);
        let velocities = Vectors(particles.velocities());
        let mut sums = VectorsMut::of(&mut self.xpbd.accelerations.columns, 0);
        for (row, normal) in self.normals.iter().map(|normal| normal.normalize_or_zero()).enumerate() {
            let [across, along] =
                [1.0, SKIN_FRICTION].map(|share| air.pull(velocities.at(row), share, self.density, step.plan.seconds));
            sums.add(row, along + normal * (across - along).dot(normal));
        }
    }
}

/// Damps velocities towards the mean velocity, so that a fall is not slowed. `mass` is that of all the particles.
fn damp(particles: &mut Particles, mass: f32, amount: f32) {
    let momentum = |rows: Range<usize>| {
        let masses = &particles.masses()[rows.clone()];
        Vec3::from(particles.velocities().map(|velocities| dot(&velocities[rows.clone()], masses)))
    };
    let mean = in_shares(0..particles.len(), LIGHT_PASS, &momentum, &|a, b| a + b) / mass;
    let share = 1.0 - 1.0 / (1.0 + amount);
    let task = |mut motion: Rows<'_, 6>| {
        for (velocities, mean) in motion.values().into_iter().skip(VELOCITY).zip(mean.to_array()) {
            velocities.iter_mut().for_each(|velocity| *velocity += (mean - *velocity) * share);
        }
    };
    in_shares(Rows::of(&mut particles.table), LIGHT_PASS, &task, &|(), ()| ());
}
