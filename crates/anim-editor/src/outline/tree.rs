//! The tables of a scene.

use anim_document::{join_path, split_path};
use anim_model::hierarchy::Role;
use anim_raster::ObjectId;
use anim_scene::edit::Editor;
use anim_scene::{Scene, Subject};

/// The groups of named tables, other than nodes and figures, in the order in which they are listed.
const GROUPS: [&str; 23] = [
    "cameras",
    "light",
    "goal",
    "layer",
    "warp",
    "particles",
    "strand",
    "cloth",
    "soft",
    "liquid",
    "gas",
    "heater",
    "joint",
    "trajectory",
    "jumper",
    "adjust",
    "aim",
    "emitter",
    "force",
    "collider",
    "constraint",
    "control",
    "line",
];

/// A table of the scene.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct OutlineItem {
    /// Its path. That of the top level is empty.
    pub(crate) table: String,
    /// Its group, such as `node`; empty if it has no name.
    pub(crate) group: &'static str,
    /// What it is called.
    pub(crate) name: String,
    /// How many nodes and figures it hangs from.
    pub(crate) depth: usize,
}

/// Every table but the curves. A node comes after what it hangs from.
pub(crate) fn outline(editor: &Editor) -> Vec<OutlineItem> {
    let hierarchy = editor.scene().hierarchy();
    let root = &editor.document().root;
    let singles = [("", "scene"), ("render", "render"), ("camera", "camera"), ("sound", "sound")];
    let mut things = singles
        .map(|(table, name)| OutlineItem { table: table.to_owned(), group: "", name: name.to_owned(), depth: 0 })
        .to_vec();
    let named = |group: &'static str, name: &str, depth: usize| OutlineItem {
        table: join_path(group, name),
        group,
        name: name.to_owned(),
        depth,
    };

    let joints = hierarchy.skeleton.joints();
    let mut waiting = Vec::new();
    let mut children = vec![Vec::new(); joints.len()];
    // Copies have no tables of their own, and come after all that do.
    let own = hierarchy.skeleton.ids().take_while(|&id| hierarchy.original(id) == id).count();
    for (index, joint) in joints[..own].iter().enumerate().rev() {
        joint.parent.map_or(&mut waiting, |parent| &mut children[parent.index()]).push(index);
    }
    let mut depths = vec![0; joints.len()];
    while let Some(index) = waiting.pop() {
        depths[index] = joints[index].parent.map_or(0, |parent| depths[parent.index()] + 1);
        things.push(named(
            if matches!(hierarchy.roles[index], Role::Stand { .. }) { "figure" } else { "node" },
            &joints[index].name,
            depths[index],
        ));
        waiting.append(&mut children[index]);
    }
    for group in GROUPS {
        things.extend(
            root.get(group).into_iter().flat_map(|tables| &tables.entries).map(|entry| named(group, &entry.key, 0)),
        );
    }
    things
}

/// The ids of a node or a figure and of all that hangs from it, lowest first; or that of some matter's surface.
pub(crate) fn objects_under(scene: &Scene, table: &str) -> Vec<ObjectId> {
    let skeleton = &scene.hierarchy().skeleton;
    let top = scene.hierarchy().frame_of(&split_path(table));
    let mut are_under = vec![false; skeleton.joints().len()];
    for (id, joint) in skeleton.ids().zip(skeleton.joints()) {
        are_under[id.index()] = Some(id) == top || joint.parent.is_some_and(|parent| are_under[parent.index()]);
    }
    let surfaces = scene.effects().all().filter(|(_, system)| system.appearance().is_none()).map(|(id, _)| id);
    let own = surfaces.filter(|&id| Subject::Particles(id).table(scene) == table).map(Subject::of_system);
    skeleton.ids().filter(|id| are_under[id.index()]).map(Subject::of_node).chain(own).collect()
}

/// The paths of the position, the aim and the roll of the camera that is in use at `time`.
pub(crate) fn camera_paths(scene: &Scene, time: f64) -> Vec<String> {
    scene.picture().cameras.at(time).pose_numbers().map(|id| scene[id].path().to_owned()).into()
}
