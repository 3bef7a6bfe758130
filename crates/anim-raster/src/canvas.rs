//! The light at a tile's pixels.

use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes};
use anim_math::{Block, Vec3};
use fearless_simd::prelude::*;

use crate::ObjectId;
use crate::lanes::black;
use crate::tile::BLOCKS;

/// A pixel remembers this many of its layers, for what is drawn among them afterwards. The last stands for all the rest.
const MOST_PANES: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Pixels<S: Simd> {
    /// Linear light that is already multiplied by its alpha.
    pub(crate) color: Vec3Lanes<S>,
    pub(crate) alpha: Lanes<S>,
    /// The share of each that is background or unlit, and so is not tone mapped.
    pub(crate) exact: Lanes<S>,
}

/// One of the layers at a block's pixels, taken together with those in front of it.
#[derive(Clone, Copy)]
pub(crate) struct Pane<S: Simd> {
    pub(crate) reversed_depth: Lanes<S>,
    /// The light that they add.
    pub(crate) light: Vec3Lanes<S>,
    /// The share of what is behind that they let through.
    pub(crate) through: Vec3Lanes<S>,
}

#[derive(Clone, Debug)]
pub(crate) struct Canvas {
    /// Red, green, blue, alpha and the exact share.
    pub(crate) blocks: Box<[[Block; 5]; BLOCKS]>,
    /// That of what each pixel mostly shows, for the lens.
    pub(crate) reversed_depth: Box<[Block; BLOCKS]>,
    /// Each block's, from the front.
    panes: Vec<Vec<[Block; 7]>>,
    /// Where they are asked for.
    pub(crate) objects: Option<Vec<[Option<ObjectId>; LANES]>>,
}

impl<S: Simd> Pixels<S> {
    #[inline(always)]
    pub(crate) fn from_planes([x, y, z, alpha, exact]: [Lanes<S>; 5]) -> Self {
        Self { color: Vec3Lanes { x, y, z }, alpha, exact }
    }
}

impl Canvas {
    pub(crate) fn new(has_objects: bool) -> Self {
        Self {
            blocks: Box::new([[Block::default(); 5]; BLOCKS]),
            reversed_depth: Box::new([Block::default(); BLOCKS]),
            panes: vec![Vec::new(); BLOCKS],
            objects: has_objects.then(|| vec![[None; LANES]; BLOCKS]),
        }
    }

    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, block: usize) -> Pixels<S> {
        let [red, green, blue, alpha, exact] = &self.blocks[block];
        Pixels { color: Vec3Lanes::load(simd, [red, green, blue]), alpha: alpha.load(simd), exact: exact.load(simd) }
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, block: usize, pixels: Pixels<S>) {
        let [red, green, blue, alpha, exact] = &mut self.blocks[block];
        pixels.color.store([red, green, blue]);
        alpha.store(pixels.alpha);
        exact.store(pixels.exact);
    }

    pub(crate) fn clear_panes(&mut self) {
        self.panes.iter_mut().for_each(Vec::clear);
    }

    /// Notes a pane at `lanes` of a block, behind those that it has.
    #[inline(always)]
    pub(crate) fn add_pane<S: Simd>(&mut self, block: usize, lanes: Mask<S>, pane: Pane<S>) {
        let panes = &mut self.panes[block];
        if panes.len() < MOST_PANES {
            panes.push([Block([f32::MIN; LANES]); 7]);
        }
        let Pane { reversed_depth, light, through } = pane;
        let values = [reversed_depth, light.x, light.y, light.z, through.x, through.y, through.z];
        for (place, value) in panes.last_mut().into_iter().flatten().zip(values) {
            place.store(lanes.select(value, place.load(lanes.token())));
        }
    }

    /// The panes that are in front of a `reversed_depth`, taken together. None if the block has none at all.
    #[inline(always)]
    pub(crate) fn panes_before<S: Simd>(&self, block: usize, reversed_depth: Lanes<S>) -> Option<Pane<S>> {
        let simd = reversed_depth.simd;
        let mut all = Pane { reversed_depth, light: black(simd), through: Vec3Lanes::splat(simd, Vec3::ONE) };
        for [own, r, g, b, x, y, z] in &self.panes[block] {
            let is_before = own.load(simd).simd_gt(reversed_depth);
            all.light = Vec3Lanes::select(is_before, Vec3Lanes::load(simd, [r, g, b]), all.light);
            all.through = Vec3Lanes::select(is_before, Vec3Lanes::load(simd, [x, y, z]), all.through);
        }
        (!self.panes[block].is_empty()).then_some(all)
    }
}
