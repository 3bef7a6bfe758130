//! One picture of several moments, the earlier ones fainter.

use std::collections::BTreeSet;

use anim_math::Rotation;
use anim_raster::{Background, DrawList, Image, Instance, Quality, Renderer, Size};

use crate::draw::move_all;
use crate::{Cause, Diagnostic, Player, Result};

const MOST_POSES: usize = 200;

/// The opacity of the first pose. The last is solid.
const FAINTEST: f32 = 0.25;

impl Player {
    /// A picture of the last of `times`, with what has moved since each of the others. A bare capture is staged so that all
    /// are seen, in a row.
    pub fn strobe(&mut self, renderer: &mut Renderer, times: &[f64], size: Size, quality: Quality) -> Result<Image> {
        let Some(&end) = times.last().filter(|_| times.len() <= MOST_POSES) else {
            return Err(Diagnostic::new(
                Cause::Input,
                format!("a strobe needs at least 1 pose, and has a limit of {MOST_POSES}"),
            ));
        };
        let scene = self.scene().clone();
        let camera = scene.picture().cameras.at(end);
        let moments = times.iter().map(|&time| scene.unstaged(camera, time, size, &self.simulated(time)?));
        let (mut lists, states): (Vec<DrawList>, Vec<_>) = moments.collect::<Result<_>>()?;
        let staging = scene.staging().map(|own| own.clone().for_strobe(&states));
        for (list, &shift) in lists.iter_mut().zip(staging.iter().flat_map(|own| &own.1)) {
            move_all(list, Rotation::IDENTITY, 1.0, shift);
        }
        let mut whole = lists.remove(times.len() - 1);
        // What stands still is drawn once.
        let identity =
            |instance: &Instance| (instance.mesh.digest(), instance.affine.to_cols_array().map(f32::to_bits));
        let mut drawn: BTreeSet<_> = whole.meshes.iter().map(identity).collect();
        for (place, mut list) in lists.into_iter().enumerate().rev() {
            let share = place as f32 / (times.len() - 1) as f32;
            let opacity = FAINTEST + (1.0 - FAINTEST) * share * share;
            list.meshes.retain(|instance| drawn.insert(identity(instance)));
            list.meshes.iter_mut().for_each(|instance| instance.material.opacity *= opacity);
            list.swarms
                .iter_mut()
                .flat_map(|swarm| &mut swarm.particles)
                .for_each(|particle| particle.opacity *= opacity);
            whole.meshes.append(&mut list.meshes);
            whole.swarms.append(&mut list.swarms);
        }
        staging.inspect(|own| own.0.dress(&mut whole, &states[times.len() - 1], camera, size));
        if scene.picture().render.transparent {
            whole.background = Background::Transparent;
        }
        Ok(renderer.render(&whole, size, quality))
    }
}
