//! Telling how motion was moved from one skeleton to another.

use std::fmt::Write;

use anim_scene::Scene;
use anim_skeleton::{JointId, Skeleton};

fn name(skeleton: &Skeleton, joint: JointId) -> &str {
    &skeleton.joints()[joint.index()].name
}

/// Lines for each figure whose motion is retargeted: how well its bones follow, and its map if that is wanted.
pub(super) fn report(scene: &Scene, has_map: bool) -> String {
    let mut lines = String::new();
    for character in &scene.hierarchy().characters {
        let Some(retargeting) = &character.performance.retargeting else { continue };
        let (own, source, fit) = (character.skeleton(), &retargeting.source.model.skeleton, &retargeting.fit);
        let motion = character
            .table
            .motion
            .as_ref()
            .unwrap_or(&character.table.file)
            .path
            .file_name()
            .unwrap_or_default()
            .display();
        let _ = write!(lines, "retargeted {motion}: {} of {} joints follow it", fit.matches.len(), own.joints().len());
        let _ = match fit.worst {
            Some((joint, worst)) => writeln!(
                lines,
                ", and bones point {:.1} degrees from its own in the mean, and {:.1} at worst, at `{}`",
                fit.mean.to_degrees(),
                worst.to_degrees(),
                name(own, joint)
            ),
            None => writeln!(lines, ", joint for joint"),
        };
        if has_map && fit.worst.is_some() {
            let pairs: Vec<String> = fit
                .matches
                .iter()
                .map(|&(joint, followed)| format!("{}={}", name(own, joint), name(source, followed)))
                .collect();
            let _ = writeln!(lines, "  map: {}", pairs.join(" "));
        }
    }
    lines
}
