//! Keying the camera from a view.

use anim_math::{Rotation, Vec3};
use anim_raster::Camera;

use super::Keying;
use super::draft::Draft;
use crate::tables::camera;
use crate::{PropertyId, Result, Scene};

impl Scene {
    /// The paths of the position, the aim and the roll of the camera that is in use at `time`.
    #[doc(hidden)]
    pub fn camera_paths(&self, time: f64) -> Vec<String> {
        numbers_of(self.parts.picture.cameras.at(time)).map(|id| self[id].path().to_owned()).into()
    }
}

fn numbers_of(camera::Camera { position, look_at, roll, .. }: &camera::Camera) -> [PropertyId; 7] {
    [position.id(0), position.id(1), position.id(2), look_at.id(0), look_at.id(1), look_at.id(2), roll.id(0)]
}

impl Draft<'_> {
    pub(super) fn key_camera(&mut self, view: &Camera, time: f64) -> Result<()> {
        let (table, state) = (self.scene.parts.picture.cameras.at(time), self.scene.keyed_at(time)?);
        let local = |node, point: Vec3| state.frame(node).affine.inverse().transform_point3(point);
        // To a tenth of a millimetre, which drops the noise of orbiting.
        let places = [local(table.node, view.position), local(table.target.or(table.node), view.target())]
            .map(|place| (place.as_dvec3() * 1e4).round() / 1e4);
        let up =
            Rotation::looking(view.target() - view.position, table.up(&state)).inverse() * (view.rotation * Vec3::Y);
        let roll = (f64::from(libm::atan2f(up.x, up.y)).to_degrees() * 100.0).round() / 100.0;

        let (ids, values) = (numbers_of(table), places.into_iter().flat_map(|place| place.to_array()));
        self.set_numbers(&ids.into_iter().zip(values).collect::<Vec<_>>(), time, Keying::Always)?;
        let is_rolled = self.scene.is_animated(ids[6]) || (roll - state.number(ids[6])).abs() > 0.05;
        if is_rolled { self.set_numbers(&[(ids[6], roll)], time, Keying::Auto) } else { Ok(()) }
    }
}
