//! Where the viewport looks from, other than by hand.

use std::f32::consts::PI;

use anim_document::split_path;
use anim_math::{Bounds, Rotation, Vec3};
use anim_raster::Camera;
use anim_scene::Subject;

use super::orbit::face;
use crate::outline::objects_under;
use crate::session::Session;
use crate::tool::Side;

/// Looks along an axis at the same point, with parallel rays.
pub(super) fn look_from(mut camera: Camera, side: Side) -> Camera {
    let target = camera.target();
    camera.rotation = match side {
        Side::Front => Rotation::IDENTITY,
        Side::Right => Rotation::looking(Vec3::NEG_X, Vec3::Y),
        Side::Top => Rotation::looking(Vec3::NEG_Y, Vec3::NEG_Z),
        Side::Opposite if (camera.rotation * Vec3::Z).y.abs() > 0.999 => {
            Rotation::from_axis_angle(Vec3::X, PI) * camera.rotation
        }
        Side::Opposite => Rotation::from_axis_angle(Vec3::Y, PI) * camera.rotation,
    };
    camera.is_orthographic |= side != Side::Opposite;
    face(&mut camera, target);
    camera
}

/// Moves so that the selection fills a view that is `aspect` times as wide as it is high; with none, all but floors.
pub(super) fn frame(mut camera: Camera, session: &Session, aspect: f32) -> Option<Camera> {
    let scene = session.scene();
    let hierarchy = scene.hierarchy();
    let state = scene.keyed_at(session.time()).ok()?;
    let selected = objects_under(scene, session.selection());
    let is_wanted = |id, bounds: Bounds| {
        if session.selection().is_empty() {
            bounds.size().min_element() > 0.0
        } else {
            selected.binary_search(&Subject::of_node(id)).is_ok()
        }
    };
    let shapes = state.shapes().map(|(id, own)| (id, own.mesh.bounds().transformed(&own.affine)));
    let shapes = shapes.filter(|&(id, bounds)| is_wanted(id, bounds)).flat_map(|own| [own.1.min, own.1.max]);
    let joints = hierarchy.characters.iter().flat_map(|figure| figure.bones());
    let joints =
        joints.filter(|&id| session.selection().is_empty() || selected.binary_search(&Subject::of_node(id)).is_ok());
    let frames = joints.chain(session.frames()).map(|id| state.world(id).position());
    let points =
        session.selection().iter().flat_map(|table| session.editor.points(&state, table)).map(|point| point.position);
    let bounds = Some(Bounds::around(shapes.chain(frames).chain(points))).filter(|bounds| !bounds.is_empty())?;
    // A joint is put in the middle, with enough of its figure round it to pose it by.
    let joint = hierarchy.frame_of(&split_path(session.active())).filter(|_| session.selection().len() == 1);
    let (center, radius) = match joint.and_then(|joint| Some((joint, hierarchy.character_of(joint)?))) {
        Some((joint, figure)) => {
            let whole = Bounds::around(figure.bones().into_iter().map(|id| state.world(id).position()));
            (state.world(joint).position(), 0.3 * whole.size().length())
        }
        None => (bounds.center(), 0.5 * bounds.size().length()),
    };
    // A single point is brought to the middle, and no nearer.
    if radius > 1e-6 {
        camera.focus = 0.95 * radius / (camera.half_height() * aspect.min(1.0));
    }
    face(&mut camera, center);
    Some(camera)
}
