//! The tables of a scene.

use anim_document::{join_path, split_path};
use anim_model::hierarchy::Role;
use anim_model::tables::named_groups;
use anim_raster::ObjectId;
use anim_scene::edit::Editor;
use anim_scene::{Scene, Subject};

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
    /// Whether it is of a figure's file.
    pub(crate) is_joint: bool,
}

impl OutlineItem {
    fn new(group: &'static str, name: &str) -> Self {
        Self { table: join_path(group, name), group, name: name.to_owned(), depth: 0, is_joint: false }
    }

    fn single(table: &str, name: &str) -> Self {
        Self { table: table.to_owned(), ..Self::new("", name) }
    }
}

/// Every table but the curves. A node comes after what it hangs from.
pub(crate) fn outline(editor: &Editor) -> Vec<OutlineItem> {
    let hierarchy = editor.scene().hierarchy();
    let root = &editor.document().root;
    if let Some(film) = editor.film() {
        let shots = (0..film.strips().len()).map(|index| OutlineItem::new("shot", &index.to_string()));
        return [OutlineItem::single("", "film"), OutlineItem::single("sound", "sound")]
            .into_iter()
            .chain(shots)
            .collect();
    }
    let singles = [("", "scene"), ("render", "render"), ("camera", "camera"), ("sound", "sound")];
    let mut things = singles.map(|(table, name)| OutlineItem::single(table, name)).to_vec();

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
        let role = &hierarchy.roles[index];
        let item =
            OutlineItem::new(if matches!(role, Role::Stand { .. }) { "figure" } else { "node" }, &joints[index].name);
        things.push(OutlineItem { depth: depths[index], is_joint: matches!(role, Role::Joint { .. }), ..item });
        waiting.append(&mut children[index]);
    }
    for group in named_groups().filter(|group| !["node", "figure", "curve"].contains(group)) {
        let tables = root.get(group).into_iter().flat_map(|tables| &tables.entries);
        things.extend(tables.map(|entry| OutlineItem::new(group, &entry.key)));
    }
    things
}

/// What a table is called where its figure is plain to see. A joint loses a prefix that all the figure's bones have, such as
/// `mixamorig:`, so that the part which tells it from them is what shows.
pub(crate) fn short_name(scene: &Scene, table: &str) -> String {
    let hierarchy = scene.hierarchy();
    let path = split_path(table);
    let Some(figure) = hierarchy.frame_of(&path).and_then(|id| hierarchy.character_of(id)) else {
        return path.last().cloned().unwrap_or_default();
    };
    let name = path[1].get(figure.name.text.len() + 1..).unwrap_or(&path[1]);
    let prefix = name.split_inclusive([':', '_', '-', '.', ' ', '|']).next().filter(|prefix| prefix.len() < name.len());
    let joints = figure.skeleton().joints();
    let is_shared =
        |prefix: &&str| 4 * joints.iter().filter(|joint| joint.name.starts_with(prefix)).count() > 3 * joints.len();
    name[prefix.filter(is_shared).map_or(0, str::len)..].to_owned()
}

/// What a number or a vector is called in a list of curves: its table, unless that is `within`, and its key.
pub(crate) fn number_name(scene: &Scene, path: &str, within: &str) -> String {
    let keys = split_path(path);
    let (table, rest) = keys.split_at(anim_document::edits::owner_length(&keys).min(keys.len()));
    let table = anim_document::edits::dotted(table);
    let rest = morph_name(scene, path).unwrap_or_else(|| rest.join("."));
    if table == within { rest } else { format!("{} {rest}", short_name(scene, &table)) }
}

/// The name of the morph target whose weight is at `path`, if it has one.
pub(crate) fn morph_name(scene: &Scene, path: &str) -> Option<String> {
    let id = scene.property(path).ok().filter(|_| path.contains(".morph."))?;
    let figures = scene.hierarchy().characters.iter();
    let mut morphs = figures.flat_map(|figure| {
        figure.file.model.parts.iter().flat_map(|part| part.morphs.iter().zip(figure.weights_of(part)))
    });
    morphs.find(|(morph, weight)| weight.id(0) == id && !morph.name.is_empty()).map(|(morph, _)| morph.name.clone())
}

/// The ids of some nodes and figures and of all that hangs from them, and those of some matter's surfaces; lowest first.
pub(crate) fn objects_under(scene: &Scene, tables: &[String]) -> Vec<ObjectId> {
    let skeleton = &scene.hierarchy().skeleton;
    let mut are_under = vec![false; skeleton.joints().len()];
    tables
        .iter()
        .filter_map(|table| scene.hierarchy().frame_of(&split_path(table)))
        .for_each(|id| are_under[id.index()] = true);
    for (id, joint) in skeleton.ids().zip(skeleton.joints()) {
        are_under[id.index()] |= joint.parent.is_some_and(|parent| are_under[parent.index()]);
    }
    let surfaces = scene.effects().all().filter(|(_, system)| system.appearance().is_none()).map(|(id, _)| id);
    let own = surfaces.filter(|&id| tables.contains(&Subject::Particles(id).table(scene))).map(Subject::of_system);
    let mut objects: Vec<_> =
        skeleton.ids().filter(|id| are_under[id.index()]).map(Subject::of_node).chain(own).collect();
    objects.sort_unstable();
    objects
}
