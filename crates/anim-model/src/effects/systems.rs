//! A scene's systems of every kind: how each is read, and what its particles are born with.

use std::sync::Arc;

use anim_document::{Item, Name, Origin};
use anim_particles::{InitialState, Particle, Vec3};

use super::matter::MatterKind;
use crate::property::{Affected, Declared, Reader, Values};
use crate::tables::appearance::Appearance;
use crate::tables::particles::Particles;
use crate::{ParticleSystemId, Result};

/// The groups of tables that are systems, in the order of their ids.
pub const SYSTEM_GROUPS: [&str; 6] = ["particles", "strand", "cloth", "soft", "liquid", "gas"];

/// One system of particles or other matter.
#[derive(Debug)]
pub struct System {
    /// Its name, and where that is written.
    pub name: Name,
    /// The group of its table, such as `cloth`.
    pub group: &'static str,
    /// Its keys, and what they make.
    pub kind: Kind,
    /// Where its `fill` is written, if it has one.
    pub(crate) fill_origin: Origin,
    /// Whether it is of particles whose mass is stated nowhere.
    pub(crate) is_effect: bool,
    /// The other systems and the bodies that it meets, if not all.
    pub(crate) affects: Option<Affected>,
}

/// What a system is of.
#[derive(Debug)]
pub enum Kind {
    /// Plain particles, and the rows of their `initial` file.
    Particles(Particles, Arc<InitialState>),
    /// Anything else.
    Matter(MatterKind),
}

impl System {
    /// Reads them all, and gives the `reader` their names.
    pub(crate) fn read_all(root: &Item, reader: &mut Reader) -> Result<Vec<Self>> {
        let mut systems = Vec::new();
        let [particles, strand, cloth, soft, liquid, gas] = SYSTEM_GROUPS;
        read_group(root, particles, reader, &mut systems, |table: Particles, item, reader| {
            table.check(item)?;
            let initial = table.read_initial(&mut reader.warnings)?;
            Ok(Kind::Particles(table, initial))
        })?;
        read_group(root, strand, reader, &mut systems, |table, item, _| {
            MatterKind::strand(table, item).map(Kind::Matter)
        })?;
        read_group(root, cloth, reader, &mut systems, |table, item, reader| {
            MatterKind::cloth(table, item, reader).map(Kind::Matter)
        })?;
        read_group(root, soft, reader, &mut systems, |table, item, reader| {
            MatterKind::soft(table, item, reader).map(Kind::Matter)
        })?;
        read_group(root, liquid, reader, &mut systems, |table, item, _| {
            MatterKind::liquid(table, item).map(Kind::Matter)
        })?;
        read_group(root, gas, reader, &mut systems, |table, item, _| MatterKind::gas(table, item).map(Kind::Matter))?;
        Ok(systems)
    }

    /// Its table, if it is of plain particles.
    pub fn particles(&self) -> Option<&Particles> {
        if let Kind::Particles(table, _) = &self.kind { Some(table) } else { None }
    }

    /// Whether it is of particles that collide with each other.
    pub fn collides(&self) -> bool {
        self.particles().is_some_and(|table| table.collide)
    }

    /// How many particles it starts with.
    pub fn initial_count(&self) -> usize {
        match &self.kind {
            Kind::Particles(_, initial) => initial.len(),
            Kind::Matter(matter) => matter.matter().initial_count(),
        }
    }

    /// None where it is drawn as a surface.
    pub fn appearance(&self) -> Option<&Appearance> {
        match &self.kind {
            Kind::Particles(table, _) => Some(&table.appearance),
            Kind::Matter(MatterKind::Gas(table, _)) => Some(&table.appearance),
            Kind::Matter(_) => None,
        }
    }

    /// What an emitter that says nothing else gives it; none if it can take no more particles.
    pub fn newborn(&self, values: &Values<'_>) -> Option<Particle> {
        match &self.kind {
            Kind::Particles(table, _) => Some(table.usual_particle(values)),
            Kind::Matter(MatterKind::Liquid(table, liquid)) => {
                Some(liquid.particle().with_lifetime(values.get(table.lifetime)))
            }
            Kind::Matter(MatterKind::Gas(table, _)) => Some(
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
            reader.registry.freeze(&format!("{}.shape.", anim_document::join_path(group, &name.text)));
        }
        let fill_origin = entry.item.get("fill").map(|fill| fill.origin.clone()).unwrap_or_default();
        systems.push(System {
            kind: prepare(table, &entry.item, reader)?,
            name,
            group,
            fill_origin,
            is_effect: false,
            affects: None,
        });
    }
    Ok(())
}
