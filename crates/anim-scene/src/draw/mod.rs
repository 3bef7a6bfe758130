//! From a scene at a time to a draw list.

mod figures;
mod lines;
mod staging;
mod subject;
mod systems;

use std::sync::Arc;

use anim_model::tables::camera::Camera;
use anim_model::{BodyTracks, Result, State};
use anim_particles::Snapshot;
use anim_raster::{DrawList, Size};

pub(crate) use lines::latest_shown;
pub(crate) use staging::Staging;
pub use subject::Subject;
pub(crate) use systems::surface_of;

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
    list.background = picture.render.background(&state.values);
    list.fog = picture.render.fog(&state.values);
    list.lights = state.lights();
    for (node, mut instance) in state.shapes() {
        instance.object = Some(Subject::of_node(node));
        list.meshes.push(instance);
    }
    figures::draw_limbs(state, &mut list);
    list.swarms.extend(systems::haloes(state));
    let none = Snapshot::default();
    let sheets = systems::sheets(state, particles);
    for (id, system) in state.model.effects().all() {
        let snapshot = particles.get(id.index()).unwrap_or(&none);
        systems::draw_system(state, system, snapshot, &sheets, Subject::of_system(id), zoom, &mut list)?;
    }
    for (_, table) in &picture.lines {
        list.lines.extend(lines::lines(state, table, zoom)?);
    }
    Ok(list)
}
