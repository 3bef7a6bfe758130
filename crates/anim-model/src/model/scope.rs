//! How much of a model is posed.

use anim_document::split_path;
use anim_skeleton::JointId;

use super::Parts;
use crate::PropertyId;
use crate::animator::{Animator, Selection};
use crate::frames::Subtree;
use crate::hierarchy::Role;
use crate::property::{Mentions, Registry, Slots};
use crate::tables::curve::Driver;

/// Some numbers and frames, with all that they hang on. Posing a scope costs nothing for the rest of the scene, and
/// gives the same bits as posing all of it.
#[derive(Debug)]
pub(super) struct Scope {
    pub(super) subtree: Subtree,
    pub(super) slots: Slots,
    pub(super) animated: Selection,
    /// Indices among [`Tasks::motions`](crate::tasks::Tasks::motions).
    pub(super) tasks: Vec<usize>,
    /// Goals are solved together, so it has all or none.
    pub(super) has_goals: bool,
}

/// What is in a scope. The lists are by the ids' indices.
struct Members {
    numbers: Vec<bool>,
    frames: Vec<bool>,
    tasks: Vec<bool>,
    has_goals: bool,
}

#[derive(Clone, Copy)]
enum Need {
    Number(PropertyId),
    Frame(JointId),
    Task(usize),
    Goals,
}

impl Scope {
    pub(super) fn whole(parts: &Parts, animator: &Animator, registry: &Registry) -> Self {
        Self::of(&Members::filled(true, parts, registry), parts, animator, registry)
    }

    /// The scope of the `simulated` tables. `goals` are what those of the goals mention.
    pub(super) fn simulated(
        parts: &Parts,
        animator: &Animator,
        registry: &Registry,
        [simulated, goals]: [&Mentions; 2],
    ) -> Self {
        let hierarchy = &parts.hierarchy;
        let mut waiting: Vec<Need> = needs_of(simulated).collect();
        waiting.extend(parts.bodies.members.iter().map(|member| Need::Frame(member.node)));
        waiting.extend(parts.bodies.shapes().map(Need::Frame));
        let figures = parts.effects.colliders.iter().filter_map(|obstacle| obstacle.character);
        waiting.extend(figures.filter_map(|index| hierarchy.characters[index].stand).map(Need::Frame));

        let mut movers: Vec<Vec<Need>> = vec![Vec::new(); hierarchy.roles.len()];
        parts.goals.free.iter().for_each(|joint| movers[joint.index()].push(Need::Goals));
        let mut outputs = std::collections::BTreeMap::new();
        for (index, task) in parts.tasks.motions.iter().enumerate() {
            task.nodes().iter().for_each(|node| movers[node.index()].push(Need::Task(index)));
            outputs.extend(task.outputs().into_iter().map(|id| (id, Need::Task(index))));
        }

        let mut members = Members::filled(false, parts, registry);
        while let Some(need) = waiting.pop() {
            match need {
                _ if std::mem::replace(members.flag(need), true) => {}
                Need::Number(id) => {
                    if let Some(Driver::Formula(_, inputs)) = animator.driver(id) {
                        waiting.extend(inputs.iter().copied().map(Need::Number));
                    }
                    // A clip or a quaternion moves several of a frame's numbers at once.
                    let path = split_path(registry.properties[id.0].path());
                    waiting.extend(path.get(..2).and_then(|table| hierarchy.frame_of(table)).map(Need::Frame));
                    waiting.extend(outputs.get(&id));
                }
                Need::Frame(id) => {
                    waiting.extend(hierarchy.skeleton.joints()[id.index()].parent.map(Need::Frame));
                    waiting.extend(registry.under(&format!("{}.", hierarchy.table_of(id))).map(Need::Number));
                    waiting.extend(&movers[id.index()]);
                    match hierarchy.roles[id.index()] {
                        Role::Node(_) => {}
                        Role::Joint { character, .. } => {
                            waiting.extend(hierarchy.characters[character].stand.map(Need::Frame));
                        }
                        Role::Stand { character } => {
                            let character = &hierarchy.characters[character];
                            waiting.extend(character.nodes.iter().copied().map(Need::Frame));
                            waiting.extend(character.performance.weights().map(Need::Number));
                        }
                    }
                }
                Need::Task(index) => {
                    waiting.extend(parts.tasks.motions[index].nodes().into_iter().map(Need::Frame));
                    waiting.extend(parts.tasks.motions[index].outputs().into_iter().map(Need::Number));
                }
                Need::Goals => waiting.extend(needs_of(goals)),
            }
        }
        Self::of(&members, parts, animator, registry)
    }

    fn of(members: &Members, parts: &Parts, animator: &Animator, registry: &Registry) -> Self {
        let hierarchy = &parts.hierarchy;
        let tasks: Vec<usize> = (0..members.tasks.len()).filter(|&index| members.tasks[index]).collect();
        let subtree = Subtree::new(&hierarchy.skeleton, &members.frames);

        let is_animated = |index: usize| members.numbers[index] && animator.source(PropertyId(index)).is_some();
        let mut may_move: Vec<bool> = (0..registry.properties.len()).map(is_animated).collect();
        let places = subtree.members.iter().map(|id| hierarchy.place_of(&hierarchy.roles[id.index()]));
        let vectors = places.flat_map(|place| [place.position.id(0), place.rotation.id(0)]);
        for first in vectors.chain(parts.tasks.aims.iter().map(|aim| aim.velocity.id(0))) {
            may_move[first.0..][..3].fill(true);
        }
        tasks.iter().flat_map(|&index| parts.tasks.motions[index].outputs()).for_each(|id| may_move[id.0] = true);

        Self {
            slots: Slots::new(&may_move),
            animated: animator.select(hierarchy, |id| members.numbers[id.0]),
            has_goals: members.has_goals,
            subtree,
            tasks,
        }
    }
}

impl Members {
    fn filled(flag: bool, parts: &Parts, registry: &Registry) -> Self {
        Self {
            numbers: vec![flag; registry.properties.len()],
            frames: vec![flag; parts.hierarchy.roles.len()],
            tasks: vec![flag; parts.tasks.motions.len()],
            has_goals: flag,
        }
    }

    fn flag(&mut self, need: Need) -> &mut bool {
        match need {
            Need::Number(id) => &mut self.numbers[id.0],
            Need::Frame(id) => &mut self.frames[id.index()],
            Need::Task(index) => &mut self.tasks[index],
            Need::Goals => &mut self.has_goals,
        }
    }
}

fn needs_of(mentions: &Mentions) -> impl Iterator<Item = Need> {
    let numbers = mentions.numbers.clone().map(PropertyId).map(Need::Number);
    numbers.chain(mentions.nodes.iter().copied().map(Need::Frame))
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
            let whole = Model { simulated: model.whole.clone(), ..model.clone() };
            assert_eq!(hash_of_inputs(&model), hash_of_inputs(&whole), "{}", document.path.display());
        }
    }

    #[test]
    fn the_simulated_scope_leaves_out_what_nothing_hangs_on() {
        let model = Model::compile(&Document::parse("tangle.toml", TANGLE).unwrap()).unwrap();
        let mut names: Vec<&str> =
            model.simulated.subtree.members.iter().map(|&id| model.hierarchy().name_of(id)).collect();
        names.sort_unstable();
        assert_eq!(names, ["cuff", "dial", "hand", "lower", "peg", "target", "upper"]);
    }
}
