//! Which systems can push each other, and which push the rigid bodies.

use anim_document::{Item, join_path};
use anim_skeleton::JointId;

use super::{Effects, Kind, MatterKind, System};
use crate::bodies::Bodies;
use crate::hierarchy::Hierarchy;
use crate::property::{Affected, Reader};
use crate::tables::particles::Company;
use crate::{ParticleSystemId, Result};

/// What a system is, as far as that decides what it meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Effect,
    Grains,
    Strand,
    /// Cloth, or a soft body.
    Skin,
    Liquid,
    Gas,
}

impl Class {
    const ALL: [Self; 6] = [Self::Effect, Self::Grains, Self::Strand, Self::Skin, Self::Liquid, Self::Gas];

    /// Particles meet each other only by `collide`.
    fn meets(self, other: Self) -> bool {
        match (self, other) {
            (Self::Effect, own) | (own, Self::Effect) => own == Self::Skin,
            (Self::Grains, Self::Grains) | (Self::Gas, Self::Gas) => false,
            _ => true,
        }
    }
}

impl System {
    pub(super) fn class(&self) -> Class {
        match &self.kind {
            Kind::Particles(..) if self.is_effect => Class::Effect,
            Kind::Particles(..) => Class::Grains,
            Kind::Matter(MatterKind::Strand(..)) => Class::Strand,
            Kind::Matter(MatterKind::Cloth(..) | MatterKind::Soft(..)) => Class::Skin,
            Kind::Matter(MatterKind::Liquid(..)) => Class::Liquid,
            Kind::Matter(MatterKind::Gas(..)) => Class::Gas,
        }
    }

    fn company(&self) -> &Company {
        match &self.kind {
            Kind::Particles(table, _) => &table.company,
            Kind::Matter(MatterKind::Strand(table, _)) => &table.company,
            Kind::Matter(MatterKind::Cloth(table, _)) => &table.company,
            Kind::Matter(MatterKind::Soft(table, ..)) => &table.company,
            Kind::Matter(MatterKind::Liquid(table, _)) => &table.company,
            Kind::Matter(MatterKind::Gas(table, _)) => &table.company,
        }
    }

    /// The node that a strand hangs from. Those of one node are a head of hair, and pass through each other.
    fn root(&self) -> Option<JointId> {
        if let Kind::Matter(MatterKind::Strand(table, _)) = &self.kind { table.node } else { None }
    }

    pub(crate) fn meets_body(&self, node: JointId) -> bool {
        self.affects.as_ref().is_none_or(|listed| listed.nodes.contains(&node))
    }
}

impl Effects {
    /// Reads each system's `affects`, which may name later ones, and finds which are effects.
    pub(super) fn find_company(
        &mut self,
        root: &Item,
        hierarchy: &Hierarchy,
        bodies: &Bodies,
        reader: &Reader,
    ) -> Result<()> {
        let mut is_weighed = vec![false; self.systems.len()];
        self.emitters.iter().for_each(|own| is_weighed[own.table.particles.0] |= own.table.mass.is_some());
        for (system, is_weighed) in self.systems.iter_mut().zip(is_weighed) {
            if let Kind::Particles(table, initial) = &system.kind {
                let path = join_path(&join_path(system.group, &system.name.text), "mass");
                let is_stated = reader.registry.properties[table.mass.id(0).0].origin.is_given()
                    || root.get("curve").is_some_and(|curves| curves.get(&path).is_some());
                system.is_effect = !(is_weighed || is_stated || table.density.is_some() || initial.has_mass());
            }
            let Some(names) = system.company().affects.clone() else { continue };
            let mut affected = Affected::default();
            for name in names {
                let is_named = |figure: usize| hierarchy.characters[figure].name.text == name.text;
                let limbs = bodies.members.iter().filter(|own| own.figure.is_some_and(is_named)).map(|own| own.node);
                let nodes: Vec<JointId> = limbs.chain(reader.movers.get(&name.text).copied()).collect();
                let system = reader.systems.get(&name.text).copied();
                if nodes.is_empty() && system.is_none() {
                    let dolls = hierarchy.characters.iter().filter(|own| own.table.ragdoll.is_some());
                    let loose = bodies.members.iter().filter(|own| own.figure.is_none());
                    let known = reader.systems.keys().map(String::as_str).chain(dolls.map(|own| &*own.name.text));
                    let error = name.origin.error(format!("there is no system or body named `{}`", name.text));
                    return Err(error.suggesting(&name.text, known.chain(loose.map(|own| hierarchy.name_of(own.node)))));
                }
                affected.systems.extend(system);
                affected.nodes.extend(nodes);
            }
            system.affects = Some(affected);
        }
        Ok(())
    }

    /// Lists of systems that can touch each other, directly or through others of the list.
    pub(super) fn touching(&self) -> Vec<Vec<ParticleSystemId>> {
        let of_class = |class: Class| self.all().filter(move |own| own.1.class() == class && own.1.affects.is_none());
        let mut lists = Vec::new();
        for (place, first) in Class::ALL.into_iter().enumerate() {
            for second in Class::ALL.into_iter().skip(place).filter(|&second| first.meets(second)) {
                let (Some(one), Some(_)) = (of_class(first).next(), of_class(second).next()) else { continue };
                let is_hair = first == second
                    && one.1.root().is_some()
                    && of_class(first).all(|own| own.1.root() == one.1.root());
                lists.extend((!is_hair).then(|| of_class(first).chain(of_class(second)).map(|own| own.0).collect()));
            }
        }
        for (id, system) in self.all() {
            for &other in system.affects.iter().flat_map(|listed| listed.iter()) {
                let theirs = &self.systems[other.0];
                if system.class().meets(theirs.class()) && theirs.affects.as_ref().is_none_or(|own| own.contains(&id)) {
                    lists.push(vec![id, other]);
                }
            }
        }
        lists
    }

    /// The systems that can push a simulated body: by its own shapes, by a collider on it, or by hanging from it.
    pub(super) fn pushing(&self, bodies: &Bodies) -> Vec<ParticleSystemId> {
        let free: Vec<_> =
            bodies.members.iter().filter(|own| own.release.is_some() && own.table.stops_particles).collect();
        let riders: Vec<_> = self.colliders.iter().filter(|own| own.carriers.iter().any(Option::is_some)).collect();
        let pushes = |(id, system): &(ParticleSystemId, &System)| {
            let is_tied = matches!(&system.kind, Kind::Matter(own) if own.anchors().iter().any(|&node| bodies.follows(Some(node))));
            let is_stopped =
                riders.iter().any(|own| own.table.affects.as_ref().is_none_or(|listed| listed.contains(id)));
            !system.is_effect && (is_tied || is_stopped || free.iter().any(|member| system.meets_body(member.node)))
        };
        self.all().filter(pushes).map(|own| own.0).collect()
    }
}
