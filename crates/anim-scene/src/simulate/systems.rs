//! A scene's systems of every kind: how each is read, and what its particles are born with.

use std::sync::Arc;

use anim_particles::{InitialState, Particle, Vec3};

use super::matter::Stuff;
use crate::document::Item;
use crate::property::{Declared, Name, Reader, Values};
use crate::tables::appearance::Appearance;
use crate::tables::particles::Particles;
use crate::{ParticleSystemId, Result};

/// The groups of tables that are systems, in the order of their ids.
pub(crate) const SYSTEM_GROUPS: [&str; 6] = ["particles", "strand", "cloth", "soft", "liquid", "gas"];

#[derive(Debug)]
pub(crate) struct System {
    pub(crate) name: Name,
    pub(crate) group: &'static str,
    pub(crate) kind: Kind,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Particles(Particles, Arc<InitialState>),
    Matter(Stuff),
}

impl System {
    /// Reads them all, and gives the `reader` their names.
    pub(super) fn read_all(root: &Item, reader: &mut Reader) -> Result<Vec<Self>> {
        let mut systems = Vec::new();
        let [particles, strand, cloth, soft, liquid, gas] = SYSTEM_GROUPS;
        read_group(root, particles, reader, &mut systems, |table: Particles, item, reader| {
            table.appearance.check(item)?;
            let initial = table.read_initial(&mut reader.warnings)?;
            Ok(Kind::Particles(table, initial))
        })?;
        read_group(root, strand, reader, &mut systems, |table, item, _| Stuff::strand(table, item).map(Kind::Matter))?;
        read_group(root, cloth, reader, &mut systems, |table, item, reader| {
            Stuff::cloth(table, item, reader).map(Kind::Matter)
        })?;
        read_group(root, soft, reader, &mut systems, |table, item, reader| {
            Stuff::soft(table, item, reader).map(Kind::Matter)
        })?;
        read_group(root, liquid, reader, &mut systems, |table, item, _| Stuff::liquid(table, item).map(Kind::Matter))?;
        read_group(root, gas, reader, &mut systems, |table, item, _| Stuff::gas(table, item).map(Kind::Matter))?;
        Ok(systems)
    }

    /// Its table, if it is of plain particles.
    pub(crate) fn particles(&self) -> Option<&Particles> {
        if let Kind::Particles(table, _) = &self.kind { Some(table) } else { None }
    }

    pub(crate) fn collides(&self) -> bool {
        self.particles().is_some_and(|table| table.collide)
    }

    /// How many particles it starts with.
    pub(crate) fn initial_count(&self) -> usize {
        match &self.kind {
            Kind::Particles(_, initial) => initial.len(),
            Kind::Matter(stuff) => stuff.matter().initial_count(),
        }
    }

    /// None where it is drawn as a surface.
    pub(crate) fn appearance(&self) -> Option<&Appearance> {
        match &self.kind {
            Kind::Particles(table, _) => Some(&table.appearance),
            Kind::Matter(Stuff::Gas(table, _)) => Some(&table.appearance),
            Kind::Matter(_) => None,
        }
    }

    /// What an emitter that says nothing else gives it; none if it can take no more particles.
    pub(crate) fn newborn(&self, values: &Values<'_>) -> Option<Particle> {
        match &self.kind {
            Kind::Particles(table, _) => Some(table.usual_particle(values)),
            Kind::Matter(Stuff::Liquid(table, liquid)) => {
                Some(liquid.particle().with_lifetime(values.get(table.lifetime)))
            }
            Kind::Matter(Stuff::Gas(table, _)) => Some(
                Particle::new(Vec3::ZERO, Vec3::ZERO)
                    .with_radius(values.get(table.radius))
                    .with_lifetime(values.get(table.lifetime)),
            ),
            Kind::Matter(_) => None,
        }
    }
}

fn read_group<T: Declared>(
    root: &Item,
    group: &'static str,
    reader: &mut Reader,
    systems: &mut Vec<System>,
    prepare: impl Fn(T, &Item, &mut Reader) -> Result<Kind>,
) -> Result<()> {
    for ((name, table), entry) in reader.group::<T>(root, group)?.into_iter().zip(Reader::members(root, group)?) {
        if let Some(other) = reader.systems.insert(name.text.clone(), ParticleSystemId(systems.len())) {
            let error =
                name.origin.error(format!("`{}` is already the name of a `{}`", name.text, systems[other.0].group));
            return Err(error.with_help("systems of all kinds share one set of names"));
        }
        // The shape of matter at rest is built once.
        if group != SYSTEM_GROUPS[0] && group != SYSTEM_GROUPS[5] {
            reader.registry.freeze(&format!("{}.shape.", crate::document::join_path(group, &name.text)));
        }
        systems.push(System { kind: prepare(table, &entry.item, reader)?, name, group });
    }
    Ok(())
}
