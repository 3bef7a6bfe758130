//! The joints of a body model of the SMPL family, from the user's own copy of it.

use anim_math::{DVec3, Vec3};
use anim_media::array::Archive;
use anim_skeleton::Layout;

use super::numbers::{Checked, Numbers};

/// The joints that all models of the family share.
const SHARED: usize = 22;

pub(super) fn is_one(archive: &Archive<'_>) -> bool {
    archive.names().iter().any(|name| name == "J" || name == "J_regressor")
}

/// `layout` with the model's joints for a shape: `J_regressor (v_template + shapedirs betas)`, or else its `J`.
pub(super) fn shaped(layout: Layout, archive: &mut Archive<'_>, betas: &[f32]) -> Checked<Layout> {
    // A regressor that is sparse is a pickled object.
    let joints = match regressed(archive, betas) {
        Ok(Some(joints)) => joints,
        failure => match Numbers::read(archive, &["J"])? {
            Some(given) => given.vectors(&given.shape[..given.shape.len().min(1)])?,
            None => failure?.ok_or("it has no `v_template`")?,
        },
    };
    if joints.len() < SHARED {
        return Err(format!("it has {} joints, and a body has at least {SHARED}", joints.len()));
    }
    let count = if joints.len() == layout.joints().len() { joints.len() } else { SHARED };
    let offset = |(joint, place): (&anim_skeleton::Joint, &Vec3)| {
        place - joint.parent.map_or(Vec3::ZERO, |parent| joints[parent.index()])
    };
    let offsets: Vec<Vec3> = layout.joints().zip(&joints).take(count).map(offset).collect();
    Ok(layout.with_offsets(&offsets))
}

fn regressed(archive: &mut Archive<'_>, betas: &[f32]) -> Checked<Option<Vec<Vec3>>> {
    let Some((weights, template)) =
        Numbers::read(archive, &["J_regressor"])?.zip(Numbers::read(archive, &["v_template"])?)
    else {
        return Ok(None);
    };
    let [_, count @ (1..)] = weights.shape[..] else { return Err(weights.misshapen("[joints, vertices]")) };
    let mut vertices = template.vectors(&[count])?;
    let is_shaped = betas.iter().any(|&beta| beta != 0.0);
    if let Some(shapes) = is_shaped.then(|| Numbers::read(archive, &["shapedirs"])).transpose()?.flatten() {
        let width = match shapes.shape[..] {
            [own, 3, width @ (1..)] if own == count => width,
            _ => return Err(shapes.misshapen(&format!("[{count}, 3, shapes]"))),
        };
        for (part, row) in vertices.iter_mut().flat_map(|vertex| vertex.as_mut()).zip(shapes.values.chunks(width)) {
            *part += row.iter().zip(betas).map(|(shift, beta)| shift * beta).sum::<f32>();
        }
    }
    let joint = |row: &[f32]| {
        row.iter().zip(&vertices).map(|(&weight, vertex)| (weight * vertex).as_dvec3()).sum::<DVec3>().as_vec3()
    };
    Ok(Some(weights.values.chunks(count).map(joint).collect()))
}
