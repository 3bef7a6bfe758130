//! Subdividing a part before it is posed, for programs that cannot do so after.

use std::sync::Arc;

use anim_math::Vec3;
use anim_mesh::Subdivision;

use crate::{Morph, Part, Skin};

/// Bones that hold a refined vertex, which is as many as every player takes.
const WIDTH: usize = 4;

impl Part {
    /// The same with its mesh refined by `surface`, and its morph targets and its skin's weights spread by the same
    /// stencils. Where bones share a vertex, that is near to refining it after it is bent, but not the same.
    pub fn subdivided(&self, surface: &Subdivision) -> Self {
        let count = self.mesh.positions().len();
        let morph = |morph: &Morph| {
            let offsets: Vec<Vec3> =
                (0..count).map(|vertex| morph.offsets.get(vertex).copied().unwrap_or_default()).collect();
            Morph { name: morph.name.clone(), weight: morph.weight, ..Morph::new(surface.points(&offsets)) }
        };
        let mesh = Arc::new(surface.mesh(self.mesh.positions()));
        Self {
            name: self.name.clone(),
            instances: self.instances.clone(),
            skin: self.skin.as_ref().and_then(|skin| spread(skin, surface, count, mesh.positions().len())),
            morphs: self.morphs.iter().map(morph).collect(),
            ..Self::new(self.joint, mesh)
        }
    }
}

/// Stencils are linear, so three bones' weights go through them as one vector.
fn spread(skin: &Skin, surface: &Subdivision, coarse: usize, fine: usize) -> Option<Skin> {
    let mut strongest = vec![[(0u16, 0f32); WIDTH]; fine];
    for first in (0..skin.bones.len()).step_by(3) {
        let mut weights = vec![Vec3::ZERO; coarse];
        for (weights, influences) in weights.iter_mut().zip(skin.influences.chunks(skin.width)) {
            for &(bone, weight) in influences.iter().filter(|own| (first..first + 3).contains(&usize::from(own.0))) {
                weights[usize::from(bone) - first] += weight;
            }
        }
        for (kept, weights) in strongest.iter_mut().zip(surface.points(&weights)) {
            for (bone, weight) in (first..).zip(weights.to_array()) {
                if weight > kept[WIDTH - 1].1 {
                    kept[WIDTH - 1] = (bone as u16, weight);
                    kept.sort_by(|a, b| b.1.total_cmp(&a.1));
                }
            }
        }
    }
    Skin::new(skin.bones.clone(), WIDTH, strongest.into_flattened()).ok()
}
