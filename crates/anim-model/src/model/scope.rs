//! How much of a model is posed.

use std::collections::BTreeMap;

use anim_document::split_path;
use anim_skeleton::JointId;

use super::Parts;
use crate::animator::{Animator, Selection};
use crate::frames::Subtree;
use crate::hierarchy::Role;
use crate::order::dependency_order;
use crate::property::{Mentions, Registry, Slots};
use crate::rigging::Work;
use crate::tables::curve::{Driver, Input, Probe};
use crate::{PropertyId, Result};

/// The most things that formulas read in the world or at other times, and the most in a chain that each read the next.
const MOST_PROBES: usize = 2000;
const LONGEST_CHAIN: usize = 100;

/// Some numbers and frames, with all that they hang on. Posing a scope costs nothing for the rest of the scene, and
/// gives the same bits as posing all of it.
#[derive(Debug)]
pub(super) struct Scope {
    pub(super) subtree: Subtree,
    pub(super) slots: Slots,
    pub(super) animated: Selection,
    /// Indices among [`Tasks::motions`](crate::tasks::Tasks::motions).
    pub(super) tasks: Vec<usize>,
    /// Indices among the rigging's steps.
    pub(super) steps: Vec<usize>,
    /// What its formulas probe, each with a number whose formula does.
    pub(super) probes: BTreeMap<Probe, PropertyId>,
}

/// The scopes of one model.
#[derive(Debug)]
pub(super) struct Scopes {
    pub(super) whole: Scope,
    /// What forces, colliders, emitters, matter and rigid bodies hang on.
    pub(super) simulated: Scope,
    /// What parent constraints hang on, and whether any of that is solved or simulated.
    pub(super) held: Scope,
    pub(super) holds_results: bool,
    /// What the goals that have limbs hang on.
    pub(super) limbs: Scope,
    pub(super) probes: BTreeMap<Probe, Scope>,
}

/// What is in a scope. The lists are by the ids' indices.
struct Members {
    numbers: Vec<bool>,
    frames: Vec<bool>,
    motions: Vec<bool>,
    tasks: Vec<bool>,
    steps: Vec<bool>,
}

#[derive(Clone, Copy)]
enum Need {
    Number(PropertyId),
    Frame(JointId),
    /// That of a figure.
    Motion(usize),
    Task(usize),
    Step(usize),
}

/// Which of a frame's numbers are wanted.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Place,
    Table,
}

/// Finds what things hang on.
struct Dependencies<'a> {
    parts: &'a Parts,
    animator: &'a Animator,
    registry: &'a Registry,
    /// What moves each frame after its curves, and what sets numbers before them.
    movers: Vec<Vec<Need>>,
    outputs: BTreeMap<PropertyId, Need>,
}

impl Scopes {
    /// `simulated` is what the simulated tables mention.
    pub(super) fn new(parts: &Parts, animator: &Animator, registry: &Registry, simulated: &Mentions) -> Result<Self> {
        let dependencies = Dependencies::new(parts, animator, registry);
        let whole = dependencies.scope(&dependencies.members(true));
        let probes = dependencies.probes(&whole)?;
        let steps = |is_wanted: &dyn Fn(Work) -> bool| {
            let wanted = parts.rigging.steps.iter().enumerate().filter(|(_, step)| is_wanted(step.work));
            dependencies.reaching(wanted.map(|(index, _)| Need::Step(index)).collect(), Detail::Place)
        };
        let held =
            steps(&|work| matches!(work, Work::Constraint(index) if parts.rigging.constraints[index].span().is_some()));
        let has_limbs =
            |group: usize| parts.goals.groups[group].members.iter().any(|&goal| parts.goals.goals[goal].limb.is_some());
        // A body that is itself held counts only if it is let go before some constraint takes hold or ends.
        let spans = parts.rigging.constraints.iter().filter_map(|own| own.span()).flatten();
        let last = spans.filter(|time| time.is_finite()).fold(0.0, f64::max) * parts.settings.clock().rate;
        let is_loose = |member: &crate::bodies::Member| {
            held.subtree.has(member.node) && member.release.is_some_and(|step| (step as f64) < last - 0.5)
        };
        Ok(Self {
            holds_results: !held.tasks.is_empty()
                || !held.probes.is_empty()
                || parts.bodies.members.iter().any(is_loose),
            limbs: steps(&|work| matches!(work, Work::Goals(group) if has_limbs(group))),
            simulated: dependencies.simulated(simulated),
            whole,
            held,
            probes,
        })
    }
}

impl<'a> Dependencies<'a> {
    fn new(parts: &'a Parts, animator: &'a Animator, registry: &'a Registry) -> Self {
        let mut movers: Vec<Vec<Need>> = vec![Vec::new(); parts.hierarchy.roles.len()];
        for (index, step) in parts.rigging.steps.iter().enumerate() {
            step.writes.iter().for_each(|frame| movers[frame.index()].push(Need::Step(index)));
        }
        let mut outputs = BTreeMap::new();
        for (index, task) in parts.tasks.motions.iter().enumerate() {
            task.nodes().iter().for_each(|node| movers[node.index()].push(Need::Task(index)));
            outputs.extend(task.outputs().into_iter().map(|id| (id, Need::Task(index))));
        }
        Self { parts, animator, registry, movers, outputs }
    }

    fn simulated(&self, mentions: &Mentions) -> Scope {
        let Parts { bodies, effects, hierarchy, .. } = self.parts;
        let figures = effects.colliders.iter().filter_map(|obstacle| obstacle.character);
        let ragdolls = bodies.members.iter().filter_map(|member| member.figure);
        let figures: std::collections::BTreeSet<usize> = figures.chain(ragdolls).collect();
        let joints = figures.into_iter().flat_map(|index| hierarchy.characters[index].nodes.iter().copied());
        let frames = mentions
            .nodes
            .iter()
            .copied()
            .chain(bodies.members.iter().map(|member| member.node))
            .chain(bodies.shapes())
            .chain(joints);
        self.reaching(
            mentions.numbers.clone().map(PropertyId).map(Need::Number).chain(frames.map(Need::Frame)).collect(),
            Detail::Table,
        )
    }

    /// The scope of each probe of the `whole`. None may hang on itself.
    fn probes(&self, whole: &Scope) -> Result<BTreeMap<Probe, Scope>> {
        let readers: Vec<(Probe, PropertyId)> = whole.probes.iter().map(|(&probe, &id)| (probe, id)).collect();
        let origin = |index: usize| self.animator.origin_of(readers[index].1);
        if readers.len() > MOST_PROBES {
            return Err(origin(MOST_PROBES).error(format!(
                "expressions have a limit of {MOST_PROBES} things that they read in the world or at other times"
            )));
        }
        let need = |probe: Probe| match probe {
            Probe::Number(id) => Need::Number(id),
            Probe::Position(frame) => Need::Frame(frame),
        };
        let scopes: Vec<Scope> = readers.iter().map(|own| self.reaching(vec![need(own.0)], Detail::Place)).collect();
        let places = |scope: &Scope| {
            scope.probes.keys().filter_map(|probe| readers.binary_search_by_key(probe, |own| own.0).ok()).collect()
        };
        let needs: Vec<Vec<usize>> = scopes.iter().map(places).collect();
        let order = dependency_order(readers.len(), |index| &needs[index]).map_err(|cycle| {
            let name = |&index: &usize| match readers[index].0 {
                Probe::Number(id) => self.registry.properties[id.0].path().to_owned(),
                Probe::Position(frame) => format!("{}.world", self.parts.hierarchy.table_of(frame)),
            };
            let names: Vec<String> = cycle.iter().chain(&cycle[..1]).map(name).collect();
            origin(cycle[0]).error(format!("these expressions read each other in a cycle: `{}`", names.join("` → `")))
        })?;
        let mut depths = vec![0; readers.len()];
        for index in order {
            depths[index] = 1 + needs[index].iter().map(|&other| depths[other]).max().unwrap_or(0);
            if depths[index] > LONGEST_CHAIN {
                return Err(origin(index).error(format!("expressions that read each other at other times, or in the world, have a limit of {LONGEST_CHAIN} in a chain")));
            }
        }
        Ok(readers.into_iter().map(|own| own.0).zip(scopes).collect())
    }

    fn members(&self, flag: bool) -> Members {
        let Parts { hierarchy, tasks, rigging, .. } = self.parts;
        Members {
            numbers: vec![flag; self.registry.properties.len()],
            frames: vec![flag; hierarchy.roles.len()],
            motions: vec![flag; hierarchy.characters.len()],
            tasks: vec![flag; tasks.motions.len()],
            steps: vec![flag; rigging.steps.len()],
        }
    }

    /// The scope of what is `waiting`.
    fn reaching(&self, mut waiting: Vec<Need>, detail: Detail) -> Scope {
        let Parts { hierarchy, tasks, rigging, .. } = self.parts;
        let mut members = self.members(false);
        while let Some(need) = waiting.pop() {
            match need {
                _ if std::mem::replace(members.flag(need), true) => {}
                Need::Number(id) => {
                    if let Some(Driver::Formula(_, inputs)) = self.animator.driver(id) {
                        waiting.extend(inputs.iter().filter_map(|&input| {
                            if let Input::Number(id) = input { Some(Need::Number(id)) } else { None }
                        }));
                    }
                    let path = split_path(self.registry.properties[id.0].path());
                    let role = path
                        .get(..2)
                        .and_then(|table| hierarchy.frame_of(table))
                        .map(|frame| &hierarchy.roles[frame.index()]);
                    if let Some(&Role::Joint { character, .. }) = role {
                        waiting.push(Need::Motion(character));
                    }
                    waiting.extend(self.outputs.get(&id));
                }
                Need::Frame(id) => {
                    let role = &hierarchy.roles[id.index()];
                    let place = hierarchy.place_of(role);
                    waiting.extend(hierarchy.skeleton.joints()[id.index()].parent.map(Need::Frame));
                    waiting.extend(&self.movers[id.index()]);
                    let vectors = [place.position.ids(), place.rotation.ids()]
                        .into_iter()
                        .chain(role.node().map(|node| node.scale.ids()));
                    waiting.extend(vectors.flatten().map(Need::Number));
                    if detail == Detail::Table {
                        waiting.extend(self.registry.under(&format!("{}.", hierarchy.table_of(id))).map(Need::Number));
                    }
                    if let Role::Joint { character, .. } = role {
                        let character = &hierarchy.characters[*character];
                        waiting.extend(
                            character
                                .stand
                                .map(Need::Frame)
                                .into_iter()
                                .chain([Need::Number(character.table.scale.id(0))]),
                        );
                    }
                }
                Need::Motion(index) => {
                    waiting.extend(hierarchy.characters[index].performance.weights().map(Need::Number))
                }
                Need::Task(index) => {
                    waiting.extend(tasks.motions[index].nodes().into_iter().map(Need::Frame));
                    waiting.extend(tasks.motions[index].outputs().into_iter().map(Need::Number));
                }
                Need::Step(index) => {
                    let step = &rigging.steps[index];
                    waiting.extend(step.frames().map(Need::Frame).chain(step.after.iter().copied().map(Need::Step)));
                    let numbers = step.prefixes.iter().flat_map(|prefix| self.registry.under(prefix));
                    waiting.extend(numbers.chain(step.numbers.iter().copied()).map(Need::Number));
                }
            }
        }
        self.scope(&members)
    }

    fn scope(&self, members: &Members) -> Scope {
        let Self { parts, animator, registry, .. } = *self;
        let hierarchy = &parts.hierarchy;
        let indices = |flags: &[bool]| (0..flags.len()).filter(|&index| flags[index]).collect::<Vec<usize>>();
        let tasks = indices(&members.tasks);
        let steps = indices(&members.steps);
        let subtree = Subtree::new(&hierarchy.skeleton, &members.frames);

        let is_animated = |index: usize| members.numbers[index] && animator.source(PropertyId(index)).is_some();
        let mut may_move: Vec<bool> = (0..registry.properties.len()).map(is_animated).collect();
        let places = subtree.members.iter().map(|id| hierarchy.place_of(&hierarchy.roles[id.index()]));
        let vectors = places.flat_map(|place| [place.position.id(0).0, place.rotation.id(0).0]);
        // A quaternion sets all three of its angles at once.
        let angles = registry
            .rotations
            .iter()
            .map(|angles| angles.first)
            .filter(|&first| members.numbers[first..][..3].contains(&true));
        for first in vectors.chain(angles).chain(parts.tasks.aims.iter().map(|aim| aim.velocity.id(0).0)) {
            may_move[first..][..3].fill(true);
        }
        let outputs = tasks.iter().flat_map(|&index| parts.tasks.motions[index].outputs());
        outputs
            .chain(steps.iter().flat_map(|&index| parts.rigging.steps[index].numbers.iter().copied()))
            .for_each(|id| may_move[id.0] = true);

        let driven = animator.driven_numbers().filter(|id| members.numbers[id.0]);
        Scope {
            slots: Slots::new(&may_move),
            animated: animator.select(indices(&members.motions), |id| members.numbers[id.0]),
            probes: driven.flat_map(|id| animator.probes_of(id).map(move |probe| (probe, id))).collect(),
            subtree,
            tasks,
            steps,
        }
    }
}

impl Members {
    fn flag(&mut self, need: Need) -> &mut bool {
        match need {
            Need::Number(id) => &mut self.numbers[id.0],
            Need::Frame(id) => &mut self.frames[id.index()],
            Need::Motion(index) => &mut self.motions[index],
            Need::Task(index) => &mut self.tasks[index],
            Need::Step(index) => &mut self.steps[index],
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use anim_math::Content;

    use crate::inputs::{body_steps, particle_steps};
    use crate::{Document, Model, Results};

    /// Each simulated table hangs on the rest in another way.
    const TANGLE: &str = r#"
        format = 1
        duration = 2
        control.gain = { value = 2 }
        curve."control.gain" = { kind = "linear", keys = [[0, 1], [2, 2]] }
        node.idle = {}
        curve."node.idle.position.x" = { kind = "velocity", velocity = 1 }
        node.dial = {}
        curve."node.dial.rotation" = { kind = "slerp", keys = [[0, 0, 0, 0, 1], [2, 0, 0.6, 0, 0.8]] }
        curve."emitter.e.rate" = { kind = "expression", value = "gain * (50 + node.dial.rotation.y)" }
        node.target = {}
        curve."node.target.position.y" = { kind = "expression", value = "0.5 * sin(t)" }
        node.upper = {}
        node.lower = { parent = "upper", position = [1, 0, 0.1] }
        node.hand = { parent = "lower", position = [1, 0, 0] }
        goal.reach = { node = "hand", parent = "target", position = [1.5, 0, 0], chain = 2 }
        node.cuff = { parent = "upper", position = [0, 0.2, 0] }
        particles.p = {}
        emitter.e = { particles = "p", node = "cuff" }
        node.peg = {}
        curve."node.peg.position.z" = { kind = "velocity", velocity = 1 }
        cloth.flag = { resolution = [3, 3], pins = [{ at = [0, 0], node = "peg" }] }
    "#;

    fn hash_of_inputs(model: &Model) -> u128 {
        let keyed = Results::default();
        let islands = &model.effects().islands;
        let steps = particle_steps(model, &keyed, 100..104).map(Result::unwrap);
        let surroundings: Vec<Vec<_>> =
            steps.map(|step| islands.iter().map(|island| step.surroundings(model, island)).collect()).collect();
        (surroundings, body_steps(model, &keyed, 100..104).unwrap()).content_hash()
    }

    #[test]
    fn the_simulated_scope_gives_the_same_bits_as_the_whole_scene() {
        let examples = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")).unwrap();
        let paths = examples.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("toml".as_ref()));
        let documents = paths.map(|path| Document::open(path).unwrap()).filter(|document| !document.is_film());
        for document in documents.chain([Document::parse("tangle.toml", TANGLE).unwrap()]) {
            let model = Model::compile(&document).unwrap();
            let mut whole = Model::compile(&document).unwrap();
            let scopes = std::sync::Arc::get_mut(&mut whole.scopes).unwrap();
            std::mem::swap(&mut scopes.simulated, &mut scopes.whole);
            assert_eq!(hash_of_inputs(&model), hash_of_inputs(&whole), "{}", document.path.display());
        }
    }

    #[test]
    fn the_simulated_scope_leaves_out_what_nothing_hangs_on() {
        let model = Model::compile(&Document::parse("tangle.toml", TANGLE).unwrap()).unwrap();
        let mut names: Vec<&str> =
            model.scopes.simulated.subtree.members.iter().map(|&id| model.hierarchy().name_of(id)).collect();
        names.sort_unstable();
        assert_eq!(names, ["cuff", "hand", "lower", "peg", "target", "upper"]);
    }
}
