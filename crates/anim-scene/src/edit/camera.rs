//! Keying the camera from a view.

use anim_math::{Rotation, Vec3};
use anim_raster::Camera;

use super::draft::Draft;
use super::{Keying, refusal};
use crate::Result;

impl Draft<'_> {
    pub(super) fn key_camera(&mut self, table: &str, view: &Camera, time: f64) -> Result<()> {
        let table =
            self.scene.picture().cameras.of_table(table).ok_or_else(|| refusal(format!("`{table}` is no camera")))?;
        let state = self.scene.keyed_at(time)?;
        let local = |node, point: Vec3| state.frame(node).affine.inverse().transform_point3(point);
        // To a tenth of a millimetre, which drops the noise of orbiting.
        let places = [local(table.node, view.position), local(table.target.or(table.node), view.target())]
            .map(|place| (place.as_dvec3() * 1e4).round() / 1e4);
        let up =
            Rotation::looking(view.target() - view.position, table.up(&state)).inverse() * (view.rotation * Vec3::Y);
        let roll = (f64::from(libm::atan2f(up.x, up.y)).to_degrees() * 100.0).round() / 100.0;

        let ids = table.pose_numbers();
        let values = places.into_iter().flat_map(|place| place.to_array());
        self.set_numbers(&ids.into_iter().zip(values).collect::<Vec<_>>(), time, Keying::Always)?;
        let is_rolled = self.scene.is_animated(ids[6]) || (roll - state.number(ids[6])).abs() > 0.05;
        if is_rolled { self.set_numbers(&[(ids[6], roll)], time, Keying::Auto) } else { Ok(()) }
    }
}
