//! From a scene at a time to a draw list.

mod figures;
mod glow;
mod lines;
mod liquids;
mod staging;
mod subject;
mod systems;

use std::sync::Arc;

use anim_model::tables::camera::Camera;
use anim_model::{BodyTracks, Result, State};
use anim_particles::Snapshot;
use anim_raster::{Background, DrawList, Instance, Size};

pub(crate) use lines::latest_shown;
pub(crate) use staging::{Staging, move_all, upright};
pub use subject::Subject;
pub(crate) use systems::surface_of;

/// A round shape that is more pixels across than this would show its sides.
const CLOSE_UP: f32 = 130.0;

/// What has been simulated of a scene at one time. The default is nothing: no particles, and rigid bodies as they are
/// keyed.
#[derive(Clone, Debug, Default)]
pub struct Simulated {
    /// The particles of each system.
    pub(crate) particles: Arc<[Snapshot]>,
    pub(crate) bodies: BodyTracks,
}

impl Simulated {
    /// The same with rigid bodies as they are keyed.
    pub fn without_bodies(&self) -> Self {
        Self { particles: self.particles.clone(), bodies: BodyTracks::default() }
    }
}

/// All that `camera` sees. Lines and points are scaled for a picture of `size`.
pub(crate) fn list(state: &State<'_>, camera: &Camera, size: Size, particles: &[Snapshot]) -> Result<DrawList> {
    let picture = state.model.picture();
    let zoom = size.height() as f32 / state.model.size().height() as f32;

    let mut list = DrawList::new(camera.at(state));
    let shows_sky = picture.lights.iter().any(|(_, light)| light.environment().is_some_and(|sky| sky.visible));
    list.background = if shows_sky { Background::Sky } else { picture.render.background(&state.values) };
    list.grade = picture.render.grade(&state.values);
    list.sky = state.sky(&list.camera);
    list.fog = picture.render.fog(&state.values);
    list.lights = state.lights();
    for (node, mut instance) in state.shapes() {
        instance.object = Some(Subject::of_node(node));
        if pixels_across(&instance, &list.camera, size) > CLOSE_UP {
            instance.mesh = state.finer_mesh(node).unwrap_or(instance.mesh);
        }
        list.meshes.push(instance);
    }
    figures::draw_limbs(state, &mut list);
    list.swarms.extend(systems::haloes(state));
    let none = Snapshot::default();
    let sheets = liquids::sheets(state, particles);
    for (id, system) in state.model.effects().all() {
        let snapshot = particles.get(id.index()).unwrap_or(&none);
        systems::draw_system(state, system, snapshot, &sheets, Subject::of_system(id), zoom, &mut list)?;
    }
    for (_, table) in &picture.lines {
        list.lines.extend(lines::lines(state, table, zoom)?);
    }
    Ok(list)
}

/// About how wide a shape that stands along its own Y is in a picture.
fn pixels_across(instance: &Instance, camera: &anim_raster::Camera, size: Size) -> f32 {
    let stretch = instance.affine.matrix3.x_axis.length().max(instance.affine.matrix3.z_axis.length());
    let distance =
        if camera.is_orthographic { camera.focus } else { instance.affine.translation.distance(camera.position) };
    instance.mesh.bounds().size().x * stretch * size.height() as f32 / (2.0 * camera.half_height() * distance)
}
