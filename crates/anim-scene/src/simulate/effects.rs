//! The tables that are simulated, with their files read and their meshes prepared.

use std::sync::{Arc, OnceLock};

use anim_math::{Random, Vec3, hash_bytes};
use anim_mesh::{Mesh, TriangleTree};
use anim_particles::{Event, MOST_MATTER_PARTICLES, MOST_PARTICLES, MeshSurface};
use anim_skeleton::JointId;

use super::{Island, Kind, Stuff, System};
use crate::document::Item;
use crate::property::{Affected, Name, Reader, Values};
use crate::rigid::Bodies;
use crate::scene::Hierarchy;
use crate::tables::collider::{Collider, ColliderKind, Constraint};
use crate::tables::emitter::{Emitter, Region};
use crate::tables::force::{Force, ForceKind, Spring};
use crate::tables::matter::Heater;
use crate::tables::settings::Settings;
use crate::tables::shape::{MaybeMesh, Shape};
use crate::{Result, Scene, State};

#[derive(Debug, Default)]
pub(crate) struct Effects {
    pub(crate) systems: Vec<System>,
    pub(crate) emitters: Vec<Source>,
    /// Each with its seed.
    pub(super) forces: Vec<(Force, u64)>,
    pub(super) colliders: Vec<Obstacle>,
    pub(super) constraints: Vec<Constraint>,
    pub(super) heaters: Vec<Heater>,
    /// Of rigid bodies' meshes, by [`JointId::index`].
    pub(super) trees: Vec<OnceLock<Arc<TriangleTree>>>,
    pub(crate) islands: Vec<Island>,
}

#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) name: Name,
    pub(crate) table: Emitter,
    /// From its name, so that adding an emitter does not change the others.
    pub(super) seed: u64,
    pub(super) surface: Option<Prepared<MeshSurface>>,
}

#[derive(Debug)]
pub(super) struct Obstacle {
    pub(super) name: String,
    pub(super) table: Collider,
    pub(super) tree: Option<Prepared<TriangleTree>>,
    pub(super) character: Option<usize>,
}

/// Something built on a table's own mesh, or on its node's shape.
#[derive(Debug)]
pub(super) struct Prepared<T> {
    pub(super) built: Arc<T>,
    shape: Option<Shape>,
}

impl<T> Prepared<T> {
    fn new(
        given: &MaybeMesh,
        node: Option<JointId>,
        name: &Name,
        scene: (&Hierarchy, &Reader),
        build: fn(Arc<Mesh>) -> T,
    ) -> Result<Self> {
        let shape = node.and_then(|node| scene.0.node(node)?.shape.clone()).filter(|_| given.0.is_none());
        let mesh =
            given.0.clone().or_else(|| Some(shape.as_ref()?.mesh(&Values::unanimated(&scene.1.registry, 0.0)).0));
        let mesh = mesh.ok_or_else(|| {
            name.origin.error("a mesh needs a `file`, or `vertices` and `faces`, or a `node` with a shape")
        })?;
        Ok(Self { built: Arc::new(build(mesh)), shape })
    }

    pub(super) fn scale(&self, state: &State<'_>) -> Vec3 {
        self.shape.as_ref().map_or(Vec3::ONE, |shape| shape.scale(&state.values))
    }
}

impl Effects {
    pub(crate) fn read(
        root: &Item,
        settings: &Settings,
        (hierarchy, bodies): (&Hierarchy, &Bodies),
        reader: &mut Reader,
    ) -> Result<Self> {
        let seed_of = |name: &Name| Random::new(settings.seed).fork(hash_bytes(name.text.as_bytes())).bits();
        let trees = vec![OnceLock::new(); if bodies.members.is_empty() { 0 } else { hierarchy.roles.len() }];
        // Subdividing is parallel work, which must not wait until the bodies are being simulated.
        for member in &bodies.members {
            if let Some(shape) =
                hierarchy.node(member.node).and_then(|node| node.shape.as_ref()).filter(|shape| shape.cage.is_some())
            {
                trees[member.node.index()].get_or_init(|| {
                    Arc::new(TriangleTree::new(shape.mesh(&Values::unanimated(&reader.registry, 0.0)).0))
                });
            }
        }
        let mut effects = Self { systems: System::read_all(root, reader)?, trees, ..Self::default() };
        for (name, table) in reader.group::<Emitter>(root, "emitter")? {
            effects.check_emitter(&name, &table, &Values::unanimated(&reader.registry, 0.0))?;
            let surface = match &table.shape {
                Some(Region::Mesh(skin)) => {
                    Some(Prepared::new(&skin.mesh, table.node, &name, (hierarchy, reader), MeshSurface::new)?)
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
            effects.forces.push((force, seed_of(&name)));
        }
        for (name, heater) in reader.group(root, "heater")? {
            if root.get("gas").is_none() {
                reader.warnings.push(name.origin.warning(format!("there is no gas for `{}` to heat", name.text)));
            }
            effects.heaters.push(heater);
        }
        for (name, table) in reader.group::<Collider>(root, "collider")? {
            effects.colliders.push(Obstacle::new(&name, table, hierarchy, reader)?);
        }
        effects.constraints = reader.group(root, "constraint")?.into_iter().map(|(_, constraint)| constraint).collect();
        effects.islands = Island::find(&effects);
        let is_crowded = bodies.members.iter().any(|member| member.table.stops_particles);
        effects.islands.iter_mut().for_each(|island| island.is_cheap &= !is_crowded);
        reader.warnings.extend(effects.warnings(settings, &Values::unanimated(&reader.registry, 0.0)));
        Ok(effects)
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

    /// An id is refused only where no emitter could ever give it.
    fn check_springs(&self, name: &Name, spring: &Spring) -> Result<()> {
        let ends = spring.pairs.iter().flat_map(|&(from, to, _)| {
            [(spring.particles, Some(from)), (spring.other.unwrap_or(spring.particles), to)]
        });
        for (id, end) in ends {
            let (system, is_fed) =
                (&self.systems[id.0], || self.emitters.iter().any(|source| source.table.particles == id));
            if let Some(end) = end.filter(|&end| end as usize >= system.initial_count() && !is_fed()) {
                let (own, count) = (&system.name.text, system.initial_count());
                return Err(name
                    .origin
                    .error(format!("`{own}` has no particle {end} for a spring: it has {count}, numbered from 0")));
            }
        }
        Ok(())
    }

    /// Refuses at once a scene whose emitters would flood a system. Triggers are checked as they fire.
    pub(crate) fn check_population(&self, scene: &Scene) -> Result<()> {
        const SAMPLES: u32 = 64;
        let (start, length) = (-scene.parts.settings.preroll, scene.parts.settings.preroll + scene.duration());
        let mut counts: Vec<f64> = self.systems.iter().map(|system| system.initial_count() as f64).collect();
        let times = (0..SAMPLES).map(|sample| start + length * (f64::from(sample) + 0.5) / f64::from(SAMPLES));
        let states = times
            .take_while(|_| !self.emitters.is_empty())
            .map(|time| scene.keyed_at(time))
            .collect::<Result<Vec<_>>>()?;
        for Source { name, table, .. } in &self.emitters {
            let alive = |state: &State<'_>| {
                let own =
                    table.lifetime.map(|range| state.get(range)).map(|range| range.start().midpoint(*range.end()));
                let lifetime = own
                    .or(self.systems[table.particles.0].newborn(&state.values).map(|usual| usual.lifetime))
                    .unwrap_or(0.0);
                state.get(table.rate)
                    * f64::from(lifetime).max(1.0 / f64::from(scene.parts.settings.steps_per_second)).min(length)
            };
            let burst = table.bursts.iter().flatten().map(|burst| burst.1).max().unwrap_or(0);
            let count = &mut counts[table.particles.0];
            *count += states.iter().map(alive).sum::<f64>() / f64::from(SAMPLES) + f64::from(burst);
            let is_liquid = matches!(self.systems[table.particles.0].kind, Kind::Matter(Stuff::Liquid(..)));
            let most = if is_liquid { MOST_MATTER_PARTICLES } else { MOST_PARTICLES };
            if *count > most as f64 {
                let message = format!(
                    "emitter `{}` would keep {count:.2e} particles alive, which is past the limit of {most}",
                    name.text
                );
                return Err(name
                    .origin
                    .error(message)
                    .with_help("lower its `rate`, or give the particles a `lifetime`"));
            }
        }
        Ok(())
    }
}

impl Obstacle {
    fn new(name: &Name, table: Collider, hierarchy: &Hierarchy, reader: &Reader) -> Result<Self> {
        let (mut tree, mut character) = (None, None);
        let own =
            |vector: crate::property::Keyed<Vec3>| [0, 1, 2].map(|axis| &reader.registry.properties[vector.id(axis).0]);
        match &table.kind {
            ColliderKind::Mesh(given) => {
                tree = Some(Prepared::new(&given.mesh, table.node, name, (hierarchy, reader), TriangleTree::new)?)
            }
            ColliderKind::Figure(bones) => {
                let figures =
                    hierarchy.characters.iter().map(|character| character.name.text.clone()).zip(0..).collect();
                character = Some(bones.figure.find("figure", &figures)?);
            }
            ColliderKind::Plane(plane) if own(plane.normal).iter().all(|part| part.value == 0.0) => {
                return Err(own(plane.normal)[1].origin.error("a plane's `normal` cannot be zero"));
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
        Ok(Self { name: name.text.clone(), table, tree, character })
    }
}
