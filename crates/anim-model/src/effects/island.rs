//! Sets of systems that affect each other. Each is simulated and baked apart.

use std::collections::BTreeMap;

use anim_particles::{Affects, ParticleId, Simulation, SimulationError, System, SystemId, Tie, Ties};
use anim_skeleton::JointId;

use super::company::Class;
use super::{Effects, Kind, MatterKind};
use crate::bodies::Bodies;
use crate::property::Affected;
use crate::tables::collider::ColliderKind;
use crate::tables::force::{Force, ForceKind};
use crate::{Cause, Diagnostic, ParticleSystemId};

/// Tables of one group that act on an island: each one's index in the scene, and which of the island's systems it
/// acts on.
pub(crate) type Influences = Vec<(usize, Affects)>;

/// Systems that can affect each other, and no others.
#[derive(Debug, Default)]
pub struct Island {
    /// Each system's id in the scene and in the simulation.
    pub members: Vec<(ParticleSystemId, SystemId)>,
    /// The indices of its emitters among the scene's, in order.
    pub emitters: Vec<usize>,
    /// Whether it is quicker to simulate a frame than to read one.
    pub is_cheap: bool,
    /// The nodes that its matter is fixed to, in order.
    pub(crate) anchors: Vec<JointId>,
    pub(crate) forces: Influences,
    pub(crate) colliders: Influences,
    pub(crate) constraints: Influences,
    /// Empty if it has no gas.
    pub(crate) heaters: Influences,
    /// Whether it pushes the rigid bodies, and is simulated with them.
    pub has_bodies: bool,
    /// How its systems meet a body that none of them lists, and each one that is listed.
    meeting: Meeting,
    listed: BTreeMap<JointId, Meeting>,
}

/// Which of an island's systems meet something solid, and how, if it is free to move.
#[derive(Clone, Debug, Default)]
pub(crate) struct Meeting {
    /// Each is none where it would be of no systems.
    pub(crate) all: Option<Affects>,
    /// Those that push it.
    pub(crate) pushing: Option<Affects>,
    /// Those to which it is a collider. A gas is in both.
    pub(crate) bouncing: Option<Affects>,
}

anim_math::content!(struct Meeting { all, pushing, bouncing });

impl Island {
    pub(crate) fn meeting(&self, body: JointId) -> &Meeting {
        self.listed.get(&body).unwrap_or(&self.meeting)
    }
}

impl Effects {
    /// How the systems of `island` that are chosen meet something solid.
    pub(crate) fn meeting(&self, island: &Island, is_chosen: impl Fn(&super::System, SystemId) -> bool) -> Meeting {
        let those = |is_wanted: &dyn Fn(Class) -> bool| {
            let members = island.members.iter().map(|&(id, own_id)| (&self.systems[id.0], own_id));
            let ids: Vec<SystemId> =
                members.filter(|own| is_wanted(own.0.class()) && is_chosen(own.0, own.1)).map(|own| own.1).collect();
            (!ids.is_empty())
                .then(|| if ids.len() == island.members.len() { Affects::All } else { Affects::Only(ids.into()) })
        };
        Meeting {
            all: those(&|_| true),
            pushing: those(&|class| island.has_bodies && class != Class::Effect),
            bouncing: those(&|class| !island.has_bodies || matches!(class, Class::Effect | Class::Gas)),
        }
    }

    /// Which of its island's systems a member meets.
    pub(crate) fn company_of(&self, member: ParticleSystemId) -> Affects {
        let island = self.places[member.0].0;
        self.systems[member.0].affects.as_ref().map_or(Affects::All, |listed| {
            Affects::Only(
                listed.iter().map(|id| self.places[id.0]).filter(|own| own.0 == island).map(|own| own.1).collect(),
            )
        })
    }

    pub(super) fn find_islands(&mut self, bodies: &Bodies) {
        let pushing = self.pushing(bodies);
        let roots = self.roots(pushing.clone());
        let mut numberings: Vec<Simulation> = Vec::new();
        for (index, system) in self.systems.iter().enumerate() {
            if roots[index] == index {
                self.islands.push(Island::default());
                numberings.push(Simulation::new(1));
            }
            let island = if roots[index] == index { self.islands.len() - 1 } else { self.places[roots[index]].0 };
            let own_id = numberings[island].add_system(System::default());
            self.places.push((island, own_id));
            self.islands[island].members.push((ParticleSystemId(index), own_id));
            if let Kind::Matter(matter) = &system.kind {
                self.islands[island].anchors.extend(matter.anchors());
            }
        }
        for (index, source) in self.emitters.iter().enumerate() {
            self.islands[self.places[source.table.particles.0].0].emitters.push(index);
        }
        for index in 0..self.forces.len() {
            self.forces[index].ties = self.ties_of(&self.forces[index].table);
        }

        let mut islands = std::mem::take(&mut self.islands);
        self.share_out(self.forces.iter().map(|own| &own.table.affects), &mut islands, |island| &mut island.forces);
        self.share_out(self.colliders.iter().map(|own| &own.table.affects), &mut islands, |own| &mut own.colliders);
        self.share_out(self.constraints.iter().map(|own| &own.affects), &mut islands, |own| &mut own.constraints);
        self.share_out(self.heaters.iter().map(|own| &own.affects), &mut islands, |island| &mut island.heaters);
        self.world = pushing.first().map(|id| self.places[id.0].0);
        self.world.into_iter().for_each(|world| islands[world].has_bodies = true);
        for island in &mut islands {
            island.meeting = self.meeting(island, |system, _| system.affects.is_none());
            let lists = island.members.iter().filter_map(|member| self.systems[member.0.0].affects.as_ref());
            let listed = lists
                .flat_map(|own| &own.nodes)
                .map(|&node| (node, self.meeting(island, |own, _| own.meets_body(node))));
            island.listed = listed.collect();
            let mut kinds = island.members.iter().map(|member| &self.systems[member.0.0].kind);
            if !kinds.any(|kind| matches!(kind, Kind::Matter(MatterKind::Gas(..)))) {
                island.heaters.clear();
            }
            island.anchors.sort_unstable();
            island.anchors.dedup();
            island.is_cheap = self.is_cheap(island) && !island.has_bodies;
        }
        self.anchors = islands.iter().flat_map(|island| &island.anchors).copied().collect();
        self.anchors.sort_unstable();
        self.anchors.dedup();
        self.islands = islands;
    }

    /// For each system, the first that it is tied to by touch, mutual forces or triggers, or as one of those that are
    /// `pushing` the rigid bodies. It is a union-find.
    fn roots(&self, pushing: Vec<ParticleSystemId>) -> Vec<usize> {
        let all = || (0..self.systems.len()).map(ParticleSystemId);
        let mut ties: Vec<Vec<ParticleSystemId>> = vec![all().filter(|id| self.systems[id.0].collides()).collect()];
        ties.extend(self.touching().into_iter().chain([pushing]));
        let mutual = self.forces.iter().map(|force| &force.table).filter(|force| force.is_mutual());
        ties.extend(mutual.map(|force| force.affects.as_deref().map_or_else(|| all().collect(), <[_]>::to_vec)));
        let tables = self.emitters.iter().map(|source| &source.table);
        ties.extend(tables.filter_map(|table| Some(vec![table.trigger.as_ref()?.particles, table.particles])));

        let mut parents: Vec<usize> = (0..self.systems.len()).collect();
        for pair in ties.iter().flat_map(|tie| tie.windows(2)) {
            let [a, b] = [pair[0].0, pair[1].0].map(|mut index| {
                while parents[index] != index {
                    parents[index] = parents[parents[index]];
                    index = parents[index];
                }
                index
            });
            parents[a.max(b)] = a.min(b);
        }
        // A parent comes before its children, so one pass reaches the roots.
        (0..parents.len()).for_each(|index| parents[index] = parents[parents[index]]);
        parents
    }

    /// Adds each table to the `list` of every island that it acts on.
    fn share_out<'a>(
        &self,
        tables: impl Iterator<Item = &'a Option<Affected>>,
        islands: &mut [Island],
        list: impl Fn(&mut Island) -> &mut Influences,
    ) {
        for (index, affected) in tables.enumerate() {
            let Some(affected) = affected else {
                islands.iter_mut().for_each(|island| list(island).push((index, Affects::All)));
                continue;
            };
            let mut chosen = BTreeMap::<usize, Vec<SystemId>>::new();
            for (island, own_id) in affected.iter().map(|system| self.places[system.0]) {
                chosen.entry(island).or_default().push(own_id);
            }
            for (island, mut ids) in chosen {
                ids.sort_unstable();
                ids.dedup();
                let island = &mut islands[island];
                let affects = if ids.len() == island.members.len() { Affects::All } else { Affects::Only(ids.into()) };
                list(island).push((index, affects));
            }
        }
    }

    fn is_cheap(&self, island: &Island) -> bool {
        let is_flat = |kind: &ColliderKind| {
            matches!(kind, ColliderKind::Plane(_)) || matches!(kind, ColliderKind::Box(cuboid) if cuboid.inside)
        };
        matches!(island.members[..], [(only, _)] if self.systems[only.0].particles().is_some_and(|own| !own.collide))
            && island.forces.iter().all(|(force, _)| self.forces[*force].table.is_cheap())
            && island.colliders.iter().all(|(collider, _)| is_flat(&self.colliders[*collider].table.kind))
            && island.constraints.is_empty()
    }

    fn ties_of(&self, force: &Force) -> Option<Ties> {
        let ForceKind::Spring(spring) = &force.kind else { return None };
        let [first, second] =
            [spring.particles, spring.other.unwrap_or(spring.particles)].map(|id| self.places[id.0].1);
        let tie = |&(from, to, length): &(u32, Option<u32>, Option<f32>)| {
            Tie::new((first, ParticleId(from.into())), to.map(|to| (second, ParticleId(to.into()))), length)
        };
        Some(Ties::new(&spring.pairs.iter().map(tie).collect::<Vec<_>>()))
    }

    /// What else is simulated in an island, beside the `culprit` or else a body, as the end of a sentence.
    pub fn company_in_words(&self, island: &Island, culprit: Option<SystemId>) -> String {
        const MOST_NAMES: usize = 8;
        let others = island.members.iter().filter(|member| Some(member.1) != culprit);
        let mut names: Vec<String> = others.map(|member| format!("`{}`", self.systems[member.0.0].name.text)).collect();
        if names.len() > MOST_NAMES {
            let more = names.drain(MOST_NAMES..).len();
            names.push(format!("{more} more"));
        }
        names.extend((island.has_bodies && culprit.is_some()).then(|| "the rigid bodies".to_owned()));
        if names.is_empty() { String::new() } else { format!(", while simulated with {}", names.join(", ")) }
    }

    /// The failure of an island's simulation, at `rate` steps a second, in the words and at the line of the scene.
    pub fn explain(&self, island: &Island, rate: u32, error: &SimulationError) -> Diagnostic {
        let name_of = |system: &SystemId| &self.systems[island.members[system.index()].0.0].name;
        let diagnostic = match error {
            SimulationError::BlowUp { system, time } => {
                let name = name_of(system);
                let company = self.company_in_words(island, Some(*system));
                let message =
                    format!("the particles of `{}` reached NaN or infinity at {time:.4} s{company}", name.text);
                let error = name.origin.error(message);
                error.with_help(format!("a force is too stiff for the step; raise `steps_per_second`, which is {rate}"))
            }
            SimulationError::OutOfMemory { system, count } => {
                let name = name_of(system);
                name.origin.error(format!("there is not enough memory for the {count} particles of `{}`", name.text))
            }
            SimulationError::TooManyParticles { system } | SimulationError::TooMuchLiquid { system } => {
                name_of(system).origin.error(error)
            }
            _ => Diagnostic::new(Cause::Simulation, error),
        };
        diagnostic.caused_by(Cause::Simulation)
    }
}
