//! What is done to a whole pose, or to the selected joints of one.
//!
//! On the clipboard a pose is a table `[pose]`, with each joint under its own name, so that it fits any figure with those.

use std::collections::BTreeSet;

use anim_document::{Document, Item, edits, join_path};
use anim_math::{Rotation, Transform, Vec3};
use anim_model::hierarchy::{Character, Hierarchy, Role};
use anim_raster::Camera;
use anim_scene::edit::{Command, Keying, Posture, Template};
use anim_skeleton::{JointId, Mirror};

use crate::session::Session;

pub(crate) const HEADER: &str = "[pose]";

fn figure_of(hierarchy: &Hierarchy, id: JointId) -> Option<&Character> {
    if let Role::Stand { character } = hierarchy.roles[id.index()] {
        Some(&hierarchy.characters[character])
    } else {
        hierarchy.character_of(id)
    }
}

/// The bones of the figure that a frame belongs to; for a plain node, all the nodes that are joined to it.
fn rig_of(hierarchy: &Hierarchy, id: JointId) -> Vec<JointId> {
    if let Some(figure) = figure_of(hierarchy, id) {
        return figure.bones();
    }
    let is_plain =
        |id: &JointId| matches!(hierarchy.roles[id.index()], Role::Node(_)) && hierarchy.original(*id) == *id;
    let top = hierarchy.skeleton.ancestry(id).take_while(is_plain).last().unwrap_or(id);
    hierarchy
        .skeleton
        .ids()
        .filter(|own| is_plain(own) && hierarchy.skeleton.ancestry(*own).any(|above| above == top))
        .collect()
}

/// With nothing selected, that of the only figure.
fn whole(session: &mut Session) -> Vec<JointId> {
    let hierarchy = session.scene().hierarchy();
    let mut joints: BTreeSet<JointId> = session.frames().flat_map(|id| rig_of(hierarchy, id)).collect();
    if let ([figure], true) = (&hierarchy.characters[..], joints.is_empty()) {
        joints.extend(figure.bones());
    }
    session.message = joints.is_empty().then(|| "Select a figure, or one of its joints.".to_owned());
    joints.into_iter().collect()
}

/// The selected joints, where only joints are selected.
pub(crate) fn selected_joints(session: &Session) -> Option<Vec<JointId>> {
    let joints: Vec<JointId> =
        session.frames().filter(|&id| session.scene().hierarchy().character_of(id).is_some()).collect();
    (!joints.is_empty() && joints.len() == session.selection().len()).then_some(joints)
}

fn selected_or_whole(session: &mut Session) -> Vec<JointId> {
    selected_joints(session).unwrap_or_else(|| whole(session))
}

/// The paths of the morph weights of the figures that `joints` are of.
fn morphs(session: &Session, joints: &[JointId]) -> Vec<String> {
    let scene = session.scene();
    let figures =
        scene.hierarchy().characters.iter().filter(|figure| figure.nodes.iter().any(|id| joints.contains(id)));
    let weights = figures.flat_map(|figure| figure.file.model.parts.iter().flat_map(|part| figure.weights_of(part)));
    weights.map(|weight| scene[weight.id(0)].path().to_owned()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn has_curve(session: &Session, path: &str) -> bool {
    let scene = session.scene();
    scene.components(path).is_ok_and(|ids| ids.into_iter().any(|id| scene.curve_of(id).is_some()))
}

/// Every rotation and morph is keyed. A position or a scale is if it has keys already, since a later first key on one
/// keeps it as it was at its joint's other keys.
pub(crate) fn key(session: &mut Session) {
    let joints = whole(session);
    let hierarchy = session.scene().hierarchy();
    let paths = joints.iter().flat_map(|&id| {
        ["rotation", "position", "scale"].map(|key| (id, key, format!("{}.{key}", hierarchy.table_of(id))))
    });
    let is_root = |id: JointId| hierarchy.character_of(id).is_none() && Some(&id) == joints.first();
    let paths = paths.filter(|(id, key, path)| {
        *key == "rotation" || has_curve(session, path) || (*key == "position" && is_root(*id))
    });
    let paths: Vec<String> = paths.map(|own| own.2).chain(morphs(session, &joints)).collect();
    if !paths.is_empty() {
        session.key(paths);
    }
}

pub(crate) fn reset(session: &mut Session) {
    let mut joints = selected_or_whole(session);
    let hierarchy = session.scene().hierarchy();
    if selected_joints(session).is_none() {
        // Morphs are on the joints that carry meshes, which need not be bones.
        let figures = hierarchy.characters.iter().filter(|figure| figure.nodes.iter().any(|id| joints.contains(id)));
        joints.extend(figures.flat_map(|figure| figure.nodes.clone()).collect::<Vec<_>>());
    }
    let tables: Vec<String> = joints.into_iter().map(|id| hierarchy.table_of(id)).collect();
    if !tables.is_empty() {
        session.apply(&Command::ResetPose { tables, time: session.time() });
    }
}

/// A joint's name in its figure.
fn own_name(hierarchy: &Hierarchy, id: JointId) -> &str {
    let name = hierarchy.name_of(id);
    hierarchy.character_of(id).and_then(|figure| name.get(figure.name.text.len() + 1..)).unwrap_or(name)
}

/// The pose of `joints`, or else the whole with its morphs. Positions are in the units of the joints' file.
pub(crate) fn copy(session: &mut Session, joints: Option<Vec<JointId>>) -> Option<String> {
    let is_whole = joints.is_none();
    let joints = joints.unwrap_or_else(|| whole(session));
    let scene = session.scene();
    let now = scene.animated_at(session.time()).ok().filter(|_| !joints.is_empty())?;
    let list =
        |numbers: &[f32]| format!("[{}]", numbers.iter().map(|own| format!("{own:?}")).collect::<Vec<_>>().join(", "));
    let mut text = format!("{HEADER}\n");
    for &id in &joints {
        let Transform { translation, rotation, scale } = now.local(id);
        let position = translation / scene.hierarchy().unit(id, &now.values);
        let [position, rotation, scale] = [&position.to_array()[..], &rotation.to_xyzw(), &scale.to_array()].map(list);
        let name = join_path("", own_name(scene.hierarchy(), id));
        text += &format!("{name} = {{ position = {position}, rotation = {rotation}, scale = {scale} }}\n");
    }
    let weights = morphs(session, &joints).into_iter().filter_map(|path| Some(now.number(scene.property(&path).ok()?)));
    Some(if is_whole { format!("{text}[face]\nweights = {}\n", edits::list_of(weights)) } else { text })
}

fn numbers(item: Option<&Item>) -> Option<Vec<f32>> {
    item?.list("", "").ok()?.iter().map(|own| own.number("").ok().map(|own| own as f32)).collect()
}

fn transform(item: &Item) -> Option<Transform> {
    let vector = |key: &str| Some(Vec3::from_array(numbers(item.get(key))?.try_into().ok()?));
    let rotation = Rotation::from_xyzw_or_identity(numbers(item.get("rotation"))?.try_into().ok()?);
    Some(Transform { translation: vector("position")?, rotation, scale: vector("scale")? })
}

/// Keys a copied pose on the selected figure.
pub(crate) fn paste(session: &mut Session, text: &str, is_mirrored: bool) {
    let joints = whole(session);
    let scene = session.scene().clone();
    let hierarchy = scene.hierarchy();
    let root = Document::parse("", text).map(|document| document.root).unwrap_or_default();
    let Ok(now) = scene.animated_at(session.time()) else { return };
    let copied = |id: JointId| transform(root.at(&["pose", own_name(hierarchy, id)])?);
    let mut postures = Vec::new();
    let mut mirror = None::<(&Character, Mirror<'_>)>;
    for &id in &joints {
        let figure = hierarchy.character_of(id).filter(|_| is_mirrored);
        let local = figure.map_or_else(
            || copied(id),
            |figure| {
                mirror.take_if(|known| !std::ptr::eq(known.0, figure));
                let (_, mirror) = mirror.get_or_insert_with(|| (figure, Mirror::new(figure.skeleton())));
                let own = figure.skeleton().ids().zip(&figure.nodes).find(|own| *own.1 == id)?.0;
                let mut image = mirror.image(own, copied(figure.nodes[mirror.twin(own).index()])?);
                // A figure that its clip has taken somewhere is mirrored there.
                if figure.moves[own.index()][0] && mirror.twin(own) == own {
                    image.translation = copied(id)?.translation;
                }
                Some(image)
            },
        );
        let Some(local) = local else { continue };
        let table = hierarchy.table_of(id);
        let position = local.translation * hierarchy.unit(id, &now.values);
        let differs = |key: &str, new: Vec3, old: Vec3| {
            has_curve(session, &format!("{table}.{key}")) || !new.abs_diff_eq(old, 1e-5 * old.length().max(0.1))
        };
        postures.push(Posture {
            position: Some(position).filter(|&new| differs("position", new, now.local(id).translation)),
            rotation: Some(local.rotation),
            scale: Some(local.scale).filter(|&new| differs("scale", new, now.local(id).scale)),
            table,
        });
    }
    if postures.is_empty() {
        return session.message = Some("Select a figure that has the joints of the copied pose.".to_owned());
    }
    let paths = morphs(session, &joints);
    let weights =
        numbers(root.at(&["face", "weights"])).filter(|weights| weights.len() == paths.len()).unwrap_or_default();
    let numbers = paths.into_iter().zip(weights.into_iter().map(f64::from)).collect();
    let time = session.time();
    let keying = Keying::Auto;
    session.apply(&Command::All(vec![
        Command::Pose { postures, time, keying },
        Command::SetNumbers { numbers, time, keying },
    ]));
}

pub(crate) fn mirror(session: &mut Session) {
    let joints = selected_joints(session);
    copy(session, joints).inspect(|text| paste(session, text, true));
}

/// Pins the selected hands or feet, or frees them if the last is pinned.
pub(crate) fn pin(session: &mut Session) {
    let time = session.time();
    let scene = session.scene();
    let is_held = |id: JointId| {
        scene.keyed_at(time).is_ok_and(|state| scene.goals().of(id).any(|(_, goal)| state.get(goal.influence) > 0.0))
    };
    let Some(is_pinned) = session.frames().next_back().map(|id| !is_held(id)) else {
        return session.message = Some("Select a hand or a foot.".to_owned());
    };
    let frames = session.frames().filter(|&id| is_held(id) != is_pinned);
    let pins = frames.map(|id| Command::Pin { table: scene.hierarchy().table_of(id), is_pinned, time }).collect();
    session.apply(&Command::All(pins));
}

pub(crate) fn pick_up(session: &mut Session, view: Camera) {
    let selected = session.selection().to_vec();
    let Some(template) = Template::find("constraint", "parent") else { return };
    if session.apply(&Command::Add { template, selected: selected.clone(), view, time: session.time() }) {
        session.choose_all(selected.into_iter().take(1));
    }
}

pub(crate) fn let_go(session: &mut Session, is_thrown: bool) {
    match session.selection().first().cloned() {
        Some(table) => _ = session.apply(&Command::LetGo { table, is_thrown, time: session.time() }),
        None => session.message = Some("Select the thing that is held.".to_owned()),
    }
}
