//! The tables of particles and other matter, and of all that acts on them, with their files read and their meshes
//! prepared.

mod company;
mod island;
mod matter;
mod population;
mod start;
mod systems;
mod warnings;

use std::sync::{Arc, OnceLock};

use anim_document::{Item, Name};
use anim_math::{Random, Vec3, hash_bytes};
use anim_mesh::{Mesh, TriangleTree};
use anim_particles::{Event, MeshSurface, SystemId, Ties};
use anim_skeleton::JointId;

pub use island::Island;
pub(crate) use island::{Influences, Meeting};
pub use matter::{MatterKind, Sheet};
pub use systems::{Kind, SYSTEM_GROUPS, System};

use crate::animator::Animator;
use crate::bodies::Bodies;
use crate::hierarchy::Hierarchy;
use crate::property::{Affected, Reader, Registry, Values};
use crate::tables::collider::{Collider, ColliderKind};
use crate::tables::constraint::{Constraint, ConstraintKind, OnSphere};
use crate::tables::emitter::{Emitter, Region};
use crate::tables::force::{Force, ForceKind, Spring};
use crate::tables::matter::Heater;
use crate::tables::settings::Settings;
use crate::tables::shape::{MaybeMesh, Shape};
use crate::{ParticleSystemId, Placed, Result};

/// A scene's systems, and all that acts on them.
#[derive(Debug, Default)]
pub struct Effects {
    /// The systems, by [`ParticleSystemId::index`].
    pub systems: Vec<System>,
    /// The emitters, in the order of the file.
    pub emitters: Vec<Source>,
    pub(crate) forces: Vec<PreparedForce>,
    pub(crate) colliders: Vec<Obstacle>,
    pub(crate) constraints: Vec<OnSphere>,
    pub(crate) heaters: Vec<Heater>,
    /// The triangle trees of rigid bodies' meshes, by [`JointId::index`].
    pub(crate) trees: Vec<OnceLock<Arc<TriangleTree>>>,
    /// The sets of systems that affect each other.
    pub islands: Vec<Island>,
    world: Option<usize>,
    /// For each system, its island and its id there.
    places: Vec<(usize, SystemId)>,
    /// The nodes that any matter is fixed to, in order.
    pub(crate) anchors: Vec<JointId>,
}

#[derive(Debug)]
pub(crate) struct PreparedForce {
    pub(crate) table: Force,
    /// A seed made from its name.
    pub(crate) seed: u64,
    /// Its springs, between the systems of one island.
    pub(crate) ties: Option<Ties>,
}

/// An emitter, with its mesh prepared.
#[derive(Debug)]
pub struct Source {
    pub(crate) name: Name,
    /// Its keys.
    pub table: Emitter,
    /// A seed made from its name, so that adding an emitter does not change the others.
    pub(crate) seed: u64,
    pub(crate) surface: Option<Prepared<MeshSurface>>,
}

#[derive(Debug)]
pub(crate) struct Obstacle {
    pub(crate) name: String,
    pub(crate) table: Collider,
    pub(crate) tree: Option<Prepared<TriangleTree>>,
    pub(crate) character: Option<usize>,
    /// For each of its colliders, the simulated body that it rides on. A figure has one for each limb.
    pub(crate) carriers: Vec<Option<usize>>,
}

/// Something built on a table's own mesh, or on its node's shape.
#[derive(Debug)]
pub(crate) struct Prepared<T> {
    pub(crate) built: Arc<T>,
    shape: Option<Shape>,
}

impl<T> Prepared<T> {
    fn new(
        given: &MaybeMesh,
        node: Option<JointId>,
        name: &Name,
        hierarchy: &Hierarchy,
        reader: &Reader,
        build: fn(Arc<Mesh>) -> T,
    ) -> Result<Self> {
        let shape = node.and_then(|node| hierarchy.node(node)?.shape.clone()).filter(|_| given.0.is_none());
        let mesh = given.0.clone().or_else(|| Some(shape.as_ref()?.mesh(&Values::unanimated(&reader.registry)).0));
        let mesh = mesh.ok_or_else(|| {
            name.origin.error("a mesh needs a `file`, or `vertices` and `faces`, or a `node` with a shape")
        })?;
        Ok(Self { built: Arc::new(build(mesh)), shape })
    }

    pub(crate) fn scale(&self, state: &Placed<'_>) -> Vec3 {
        self.shape.as_ref().map_or(Vec3::ONE, |shape| shape.scale(&state.values))
    }
}

impl Effects {
    pub(crate) fn read(
        root: &Item,
        settings: &Settings,
        hierarchy: &Hierarchy,
        bodies: &Bodies,
        reader: &mut Reader,
    ) -> Result<Self> {
        let seed_of = |name: &Name| Random::new(settings.seed).fork(hash_bytes(name.text.as_bytes())).bits();
        let trees = vec![OnceLock::new(); if bodies.members.is_empty() { 0 } else { hierarchy.roles.len() }];
        // Subdividing is parallel work, which must not wait until the bodies are being simulated.
        for node in bodies.shapes() {
            if let Some(shape) =
                hierarchy.node(node).and_then(|node| node.shape.as_ref()).filter(|own| own.cage.is_some())
            {
                trees[node.index()]
                    .get_or_init(|| Arc::new(TriangleTree::new(shape.mesh(&Values::unanimated(&reader.registry)).0)));
            }
        }
        let mut effects = Self { systems: System::read_all(root, reader)?, trees, ..Self::default() };
        for (name, table) in reader.group::<Emitter>(root, "emitter")? {
            effects.check_emitter(&name, &table, &Values::unanimated(&reader.registry))?;
            let surface = match &table.shape {
                Some(Region::Mesh(skin)) => {
                    Some(Prepared::new(&skin.mesh, table.node, &name, hierarchy, reader, MeshSurface::new)?)
                }
                _ => None,
            };
            effects.emitters.push(Source { seed: seed_of(&name), name, table, surface });
        }
        for (name, mut force) in reader.group::<Force>(root, "force")? {
            if let ForceKind::Spring(spring) = &force.kind {
                effects.check_springs(&name, spring)?;
                let systems = [spring.particles].into_iter().chain(spring.other).collect();
                force.affects = Some(Affected { systems, ..Affected::default() });
            }
            effects.forces.push(PreparedForce { table: force, seed: seed_of(&name), ties: None });
        }
        for (name, heater) in reader.group(root, "heater")? {
            if root.get("gas").is_none() {
                reader.warnings.push(name.origin.warning(format!("there is no gas for `{}` to heat", name.text)));
            }
            effects.heaters.push(heater);
        }
        for (name, table) in reader.group::<Collider>(root, "collider")? {
            effects.colliders.push(Obstacle::new(&name, table, hierarchy, bodies, reader)?);
        }
        for (_, Constraint { kind }) in reader.some_of_group(root, "constraint", Constraint::holds_particles)? {
            effects.constraints.extend(if let ConstraintKind::Sphere(table) = kind { Some(table) } else { None });
        }
        effects.find_company(root, hierarchy, bodies, reader)?;
        effects.find_islands(bodies);
        let is_crowded = bodies.members.iter().any(|member| member.table.stops_particles);
        effects.islands.iter_mut().for_each(|island| island.is_cheap &= !is_crowded);
        reader.warnings.extend(effects.warnings(settings, &Values::unanimated(&reader.registry)));
        Ok(effects)
    }

    /// The index of the island that pushes the rigid bodies, if any does.
    pub fn world(&self) -> Option<usize> {
        self.world
    }

    /// The index of a system's island, and its id there; none if it is of another scene.
    pub fn place_of(&self, system: ParticleSystemId) -> Option<(usize, SystemId)> {
        self.places.get(system.0).copied()
    }

    /// Each system with its id.
    pub fn all(&self) -> impl Iterator<Item = (ParticleSystemId, &System)> {
        (0..).map(ParticleSystemId).zip(&self.systems)
    }

    /// Refuses a `density` beside a curve on `mass`.
    pub(crate) fn check_masses(&self, animator: &Animator, registry: &Registry) -> Result<()> {
        for table in self.systems.iter().filter_map(|system| system.particles()) {
            if let Some(density) = table.density.filter(|_| animator.source(table.mass.id(0)).is_some()) {
                let origin = &registry.properties[density.id(0).0].origin;
                return Err(origin.error("give `density` or a curve on `mass`, not both"));
            }
        }
        Ok(())
    }

    fn check_emitter(&self, name: &Name, table: &Emitter, values: &Values<'_>) -> Result<()> {
        let system = &self.systems[table.particles.0];
        let watched = table
            .trigger
            .as_ref()
            .filter(|trigger| trigger.on == Event::Hit)
            .map(|trigger| &self.systems[trigger.particles.0]);
        match watched.filter(|watched| watched.particles().is_none()) {
            _ if system.newborn(values).is_none() => Err(name
                .origin
                .error(format!("`{}` is a `{}`, which cannot be emitted", system.name.text, system.group))),
            Some(watched) => Err(name
                .origin
                .error(format!("`{}` is a `{}`, and only `particles` report hits", watched.name.text, watched.group))),
            None => Ok(()),
        }
    }

    /// An id is refused only where no emitter or fill could ever give it.
    fn check_springs(&self, name: &Name, spring: &Spring) -> Result<()> {
        let ends = spring.pairs.iter().flat_map(|&(from, to, _)| {
            [(spring.particles, Some(from)), (spring.other.unwrap_or(spring.particles), to)]
        });
        for (id, end) in ends {
            let system = &self.systems[id.0];
            let is_fed = || self.emitters.iter().any(|source| source.table.particles == id);
            let is_fed = || is_fed() || system.particles().is_some_and(|table| table.fill.is_some());
            if let Some(end) = end.filter(|&end| end as usize >= system.initial_count() && !is_fed()) {
                let own = &system.name.text;
                let count = system.initial_count();
                return Err(name
                    .origin
                    .error(format!("`{own}` has no particle {end} for a spring: it has {count}, numbered from 0")));
            }
        }
        Ok(())
    }
}

impl Obstacle {
    fn new(name: &Name, table: Collider, hierarchy: &Hierarchy, bodies: &Bodies, reader: &Reader) -> Result<Self> {
        let mut tree = None;
        let mut character = None;
        let own =
            |vector: crate::property::Keyed<Vec3>| [0, 1, 2].map(|axis| &reader.registry.properties[vector.id(axis).0]);
        match &table.kind {
            ColliderKind::Mesh(given) => {
                tree = Some(Prepared::new(&given.mesh, table.node, name, hierarchy, reader, TriangleTree::new)?)
            }
            ColliderKind::Figure(bones) => {
                let figures =
                    hierarchy.characters.iter().map(|character| character.name.text.clone()).zip(0..).collect();
                character = Some(bones.figure.find("figure", &figures)?);
            }
            ColliderKind::Plane(plane) if own(plane.normal).iter().all(|part| part.value == 0.0) => {
                return Err(own(plane.normal)[1].origin.error("a plane's `normal` cannot be zero"));
            }
            ColliderKind::Cylinder(cylinder)
                if own(cylinder.from).iter().zip(own(cylinder.to)).all(|(from, to)| from.value == to.value) =>
            {
                return Err(own(cylinder.to)[0].origin.error("a cylinder's `from` and `to` cannot be the same"));
            }
            ColliderKind::Box(cuboid)
                if own(cuboid.min).iter().zip(own(cuboid.max)).any(|(min, max)| min.value > max.value) =>
            {
                return Err(name
                    .origin
                    .error(format!("in `{}`, `min` must not be above `max` along any axis", name.text)));
            }
            _ => {}
        }
        let carriers = match character.map(|character: usize| &hierarchy.characters[character]) {
            Some(own) => own.limbs.iter().map(|limb| bodies.carrier(Some(own.nodes[limb.joint()]))).collect(),
            None => vec![bodies.carrier(table.node)],
        };
        Ok(Self { name: name.text.clone(), table, tree, character, carriers })
    }
}
