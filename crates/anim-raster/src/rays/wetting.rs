//! Where a liquid lies against something else, light crosses from one to the other with no air between. So rays that see do
//! not meet its faces there, which are most of those of a drink in a glass.

use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes};
use anim_math::{Affine3, Bounds};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::shape::Face;
use super::tree::{LEAF, Tree};
use super::{Hits, Member, Purpose, Rays, World};
use crate::surface::Placed;

impl World<'_> {
    /// Gives each liquid the tree of its free surface.
    pub(super) fn wet(&mut self) {
        let trees: Vec<_> = self.layers.meshes.things.iter().map(|member| self.free_surface(member)).collect();
        self.layers.meshes.things.iter_mut().zip(trees).for_each(|(member, tree)| member.free_surface = tree);
    }

    fn free_surface(&self, member: &Member) -> Option<Box<Tree<Face>>> {
        let placed = &self.view.meshes[member.thing as usize];
        let reach = placed.given.wetting?;
        let free = |faces: &[Face]| {
            let wet = dispatch!(self.view.level.token(), simd => self.touch(simd, faces, placed, reach).to_bitmask());
            Vec::from_iter(faces.iter().enumerate().filter(|(lane, _)| wet >> lane & 1 == 0).map(|own| *own.1))
        };
        let faces: Vec<Face> = member.shape.tree.things.par_chunks(LANES).flat_map_iter(free).collect();
        let around =
            |face: &Face| Bounds::around([face.corner, face.corner + face.sides[0], face.corner + face.sides[1]]);
        Some(Box::new(Tree::new(faces.iter().map(around), LEAF, |index| faces[index])))
    }

    /// Which of `faces` have something that is no liquid within `reach` of them.
    #[simd]
    fn touch<S: Simd>(&self, simd: S, faces: &[Face], placed: &Placed<'_>, reach: f32) -> Mask<S> {
        let face = |lane: usize| &faces[lane.min(faces.len() - 1)];
        let middle =
            Vec3Lanes::from_fn(simd, |lane| face(lane).corner + (face(lane).sides[0] + face(lane).sides[1]) / 3.0);
        let to_eye = Affine3 { translation: placed.affine.translation - self.view.projection.eye, ..placed.affine };
        let middle = middle.transformed(&to_eye);
        let direction = Vec3Lanes::from_fn(simd, |lane| face(lane).normal).turned(&placed.normal_matrix).normalized();
        let margin = direction * self.margin(middle);
        let mut hits = Hits::within(Lanes::splat(simd, reach), Mask::splat(simd, true));
        self.cast(simd, &self.solids, &Rays { origin: middle - margin, direction }, Purpose::Feeling, &mut hits);
        self.cast(simd, &self.layers, &Rays { origin: middle + margin, direction }, Purpose::Feeling, &mut hits);
        hits.lanes() & self.media(hits.thing, hits.lanes()).wetting.simd_eq(0.0)
    }
}
