//! The light of a whole picture, and what a camera does to it: the blur of the lens and of motion, bloom, and tone mapping.

mod bloom;
mod lens;
mod motion;
mod tone;

use anim_math::simd::{LANES, Lanes, SimdLevel};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

pub(crate) use lens::defocus;
pub(crate) use motion::smear;
pub(crate) use tone::encode_tile;

use crate::canvas::{Canvas, Pixels};
use crate::lanes::{at_least, at_most};
use crate::tile::{BLOCKS, Tile, write_block};
use crate::{Grade, Image, Size};

/// The numbers of [`Pixels`].
const PLANES: usize = 5;

/// No light is greater than this, so that sums of it stay finite.
const BRIGHTEST: f32 = 1e6;

/// Each of the numbers of [`Pixels`], row by row from the top left.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    width: usize,
    planes: [Vec<f32>; PLANES],
    /// Empty unless there is a lens.
    reversed_depth: Vec<f32>,
}

/// One tile's rows of each plane, and then of the reversed depth if there is any.
pub(crate) struct Window<'a>(Vec<Vec<&'a mut [f32]>>);

impl Frame {
    /// Makes it of `size`, with any values.
    pub(crate) fn fit(&mut self, size: Size, has_depth: bool) {
        self.width = size.width() as usize;
        let lengths = [size.area(); PLANES].into_iter().chain([size.area() * usize::from(has_depth)]);
        for (plane, length) in self.planes.iter_mut().chain([&mut self.reversed_depth]).zip(lengths) {
            if plane.len() != length {
                *plane = vec![0.0; length];
            }
        }
    }

    pub(crate) fn size(&self) -> Size {
        Size::clamped(self.width as u32, (self.planes[0].len() / self.width.max(1)) as u32)
    }

    /// One for each tile, in their order.
    pub(crate) fn windows(&mut self) -> Vec<Window<'_>> {
        let size = self.size();
        let mut windows: Vec<_> = Tile::origins(size).map(|_| Window(Vec::new())).collect();
        for plane in self.planes.iter_mut().chain([&mut self.reversed_depth]).filter(|plane| !plane.is_empty()) {
            windows.iter_mut().zip(Tile::split(plane, size)).for_each(|(window, rows)| window.0.push(rows));
        }
        windows
    }

    #[inline(always)]
    fn pixel(&self, index: usize) -> [f32; PLANES] {
        let [a, b, c, d, e] = &self.planes;
        [a[index], b[index], c[index], d[index], e[index]]
    }

    /// Each band of `rows` rows, as its part of each plane.
    fn bands(&mut self, rows: usize) -> Vec<[&mut [f32]; PLANES]> {
        let mut planes = self.planes.each_mut().map(|plane| plane.chunks_mut(rows * self.width));
        let next = || match planes.each_mut().map(Iterator::next) {
            [Some(a), Some(b), Some(c), Some(d), Some(e)] => Some([a, b, c, d, e]),
            _ => None,
        };
        std::iter::from_fn(next).collect()
    }

    /// Adds another's light.
    pub(crate) fn add(&mut self, other: &Self) {
        self.planes.par_iter_mut().zip(&other.planes).for_each(|(sums, parts)| {
            sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
        });
    }

    /// Its light times `scale`, as sRGB with straight alpha.
    pub(crate) fn develop(&self, level: SimdLevel, scale: f32, grade: &Grade) -> Image {
        let glare = bloom::Glare::of(self, scale, grade.bloom);
        let mut image = Image::new(self.size());
        image.pixels_mut().par_chunks_mut(self.width).enumerate().with_min_len(8).for_each(|(y, row)| {
            let glare = glare.as_ref().map(|glare| glare.row(y, self.width));
            dispatch!(level.token(), simd => self.develop_row(simd, y, scale, glare.as_ref(), grade, row));
        });
        image
    }

    #[simd]
    fn develop_row<S: Simd>(
        &self,
        simd: S,
        y: usize,
        scale: f32,
        glare: Option<&[Vec<f32>; 3]>,
        grade: &Grade,
        row: &mut [[u8; 4]],
    ) {
        for (x, pixels) in (0..).step_by(LANES).zip(row.chunks_mut(LANES)) {
            let mut planes = [Lanes::splat(simd, 0.0); PLANES];
            for (lanes, plane) in planes.iter_mut().zip(&self.planes) {
                *lanes = load(simd, &plane[y * self.width + x..]) * scale;
            }
            for (lanes, glare) in planes.iter_mut().zip(glare.into_iter().flatten()) {
                *lanes += load(simd, &glare[x..]);
            }
            pixels.copy_from_slice(&tone::encode(Pixels::from_planes(planes), grade.tone_map)[..pixels.len()]);
        }
    }
}

/// The first of `values`, with zeros past their end.
#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32]) -> Lanes<S> {
    match values.first_chunk() {
        Some(whole) => Lanes::load_array_ref(simd, whole),
        None => Lanes::from_fn(simd, |lane| values.get(lane).copied().unwrap_or(0.0)),
    }
}

impl Window<'_> {
    /// Takes a tile's canvas. NaN and light below zero become none.
    #[simd]
    pub(crate) fn fill<S: Simd>(&mut self, simd: S, canvas: &Canvas) {
        let (planes, depths) = self.0.split_at_mut(PLANES);
        for block in 0..BLOCKS {
            for (rows, values) in planes.iter_mut().zip(&canvas.blocks[block]) {
                write_block(rows, block, &at_most(at_least(values.load(simd), 0.0), BRIGHTEST).to_array());
            }
            depths.iter_mut().for_each(|rows| write_block(rows, block, &canvas.reversed_depth[block].0));
        }
    }
}
