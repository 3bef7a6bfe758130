//! The bones of skinned meshes, drawn over them.

use std::collections::BTreeSet;

use anim_scene::State;
use anim_skeleton::JointId;
use egui::{Color32, Painter, Pos2, Shape, Stroke};

use super::Screen;
use crate::session::Session;
use crate::widgets::{GOLD, distance_to_segment};

/// With more bones than this in the scene, only those of the selected figures are drawn.
const MOST_BONES: usize = 200;

/// How near the pointer must be, in points.
const NEAR: f32 = 6.0;

const BONE: Color32 = Color32::from_rgb(170, 200, 235);

/// A joint where it is seen, and the joints that hang from it.
pub(super) struct Bone {
    id: JointId,
    head: Pos2,
    tails: Vec<Pos2>,
}

/// A figure with no meshes is drawn as its limbs already.
pub(super) fn bones(session: &Session, state: &State<'_>, screen: Screen) -> Vec<Bone> {
    let hierarchy = state.model.hierarchy();
    let figures = hierarchy.characters.iter().filter(|own| own.file.model.parts.iter().any(|part| part.skin.is_some()));
    let mut rigs: Vec<Vec<JointId>> = figures.map(|figure| figure.bones()).collect();
    let skins = state.model.skins().unwrap_or_default();
    rigs.extend(
        skins.values().filter_map(|part| Some(part.skin.as_ref()?.bones().iter().map(|bone| bone.joint).collect())),
    );
    if rigs.iter().map(Vec::len).sum::<usize>() > MOST_BONES {
        let is_near =
            |id: JointId| session.frames().any(|own| hierarchy.skeleton.ancestry(id).any(|above| above == own));
        rigs.retain(|rig| rig.iter().any(|&id| is_near(id)));
    }
    let all: BTreeSet<JointId> = rigs.into_iter().flatten().filter(|&id| state.is_visible(id)).collect();
    let seen = |id: &JointId| Some(screen.of(state.world(*id).position())?.0);
    let bone = |id: &JointId| {
        let tails = hierarchy.skeleton.children(*id).iter().filter(|child| all.contains(child)).filter_map(seen);
        Some(Bone { id: *id, head: seen(id)?, tails: tails.collect() })
    };
    all.iter().filter_map(bone).collect()
}

/// A joint under the pointer comes before a bone that passes there.
pub(super) fn bone_at(bones: &[Bone], pointer: Pos2) -> Option<JointId> {
    let rank = |bone: &Bone| {
        let to_head = pointer.distance(bone.head);
        let to_body =
            bone.tails.iter().map(|&tail| distance_to_segment(pointer, bone.head, tail)).fold(f32::MAX, f32::min);
        [(to_head, 0.0), (to_body, NEAR)].into_iter().find(|own| own.0 <= NEAR).map(|own| (own.0 + own.1, bone.id))
    };
    bones.iter().filter_map(rank).min_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1))).map(|found| found.1)
}

pub(super) fn paint(painter: &Painter, bones: &[Bone], session: &Session, lit: Option<JointId>) {
    let selected: Vec<JointId> = session.frames().collect();
    let (chosen, others): (Vec<&Bone>, _) = bones.iter().partition(|bone| selected.contains(&bone.id));
    for Bone { id, head, tails } in others.into_iter().chain(chosen) {
        let color = if selected.contains(id) {
            GOLD
        } else if lit == Some(*id) {
            Color32::WHITE
        } else {
            BONE
        };
        let outline = Stroke::new(1.0, Color32::from_black_alpha(170));
        for &tail in tails.iter().filter(|tail| tail.distance(*head) > 3.0) {
            let across = (tail - *head).normalized().rot90() * (0.1 * tail.distance(*head)).clamp(1.5, 4.0);
            let waist = head.lerp(tail, 0.2);
            painter.add(Shape::convex_polygon(
                vec![*head, waist + across, tail, waist - across],
                color.gamma_multiply(0.75),
                outline,
            ));
        }
        painter.circle(*head, 3.0, color, outline);
    }
}
