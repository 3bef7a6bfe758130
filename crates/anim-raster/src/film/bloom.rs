//! The glare around what is brighter than white: the mean of ever blurrier copies of the excess (Jimenez 2014).

use anim_math::Vec3;
use rayon::prelude::*;

use super::Frame;

/// The finest copy has about this many rows, so that a picture has the same glare at any size. Each next has half.
const ROWS: usize = 360;
const COPIES: usize = 5;

/// No pixel counts as brighter than this, so that a glint which comes and goes does not flash.
const BRIGHTEST: f32 = 24.0;

pub(super) struct Glare {
    light: Level,
    /// Pixels along the side of one of its texels.
    side: usize,
}

struct Level {
    width: usize,
    texels: Vec<Vec3>,
}

impl Glare {
    /// That of a frame's light times `scale`. None if nothing spills.
    pub(super) fn of(frame: &Frame, scale: f32, strength: f32) -> Option<Self> {
        let [red, green, blue, ..] = &frame.planes;
        let is_bright = |row: &[f32]| row.iter().fold(false, |any, light| any | (light * scale > 1.001));
        if !(strength > 0.0 && [red, green, blue].iter().any(|plane| plane.par_chunks(1 << 16).any(is_bright))) {
            return None;
        }
        let height = frame.size().height() as usize;
        let side = (height + ROWS / 2).max(ROWS) / ROWS;
        let mut finest = Level::from_rows(frame.width.div_ceil(side), height.div_ceil(side), |row, texels| {
            for y in row * side..((row + 1) * side).min(height) {
                let start = y * frame.width;
                for x in 0..frame.width {
                    let light = Vec3::new(red[start + x], green[start + x], blue[start + x]) * scale;
                    let peak = light.max_element();
                    if peak > 1.0 {
                        texels[x / side] += light * ((peak.min(BRIGHTEST) - 1.0) / peak);
                    }
                }
            }
        });
        finest.spread(COPIES - 1);
        let share = strength / (COPIES * side * side) as f32;
        finest.texels.iter_mut().for_each(|texel| *texel *= share);
        Some(Self { light: finest, side })
    }

    /// Its red, green and blue along one row of the picture.
    pub(super) fn row(&self, y: usize, width: usize) -> [Vec<f32>; 3] {
        let mut planes = [(); 3].map(|()| Vec::with_capacity(width));
        for light in self.light.enlarged(self.side, y, width) {
            planes.iter_mut().zip(light.to_array()).for_each(|(plane, part)| plane.push(part));
        }
        planes
    }
}

impl Level {
    fn from_rows(width: usize, height: usize, fill: impl Fn(usize, &mut [Vec3]) + Sync) -> Self {
        let mut texels = vec![Vec3::ZERO; width * height];
        texels.par_chunks_mut(width).enumerate().with_min_len(16).for_each(|(row, texels)| fill(row, texels));
        Self { width, texels }
    }

    fn height(&self) -> usize {
        self.texels.len() / self.width
    }

    fn row(&self, y: usize) -> &[Vec3] {
        &self.texels[y.min(self.height() - 1) * self.width..][..self.width]
    }

    /// Makes it the sum of a blurred copy of itself, and of `copies` more that are each twice as blurred.
    fn spread(&mut self, copies: usize) {
        // A binomial filter over six texels, which is smooth enough that a moving glint does not pulse.
        const TAPS: [f32; 6] = [1.0 / 32.0, 5.0 / 32.0, 10.0 / 32.0, 10.0 / 32.0, 5.0 / 32.0, 1.0 / 32.0];
        let mut half = Self::from_rows(self.width.div_ceil(2), self.height().div_ceil(2), |y, texels| {
            let mut line = vec![Vec3::ZERO; self.width];
            for (tap, weight) in TAPS.into_iter().enumerate() {
                line.iter_mut()
                    .zip(self.row((2 * y + tap).saturating_sub(2)))
                    .for_each(|(sum, own)| *sum += own * weight);
            }
            for (x, texel) in texels.iter_mut().enumerate() {
                let tapped =
                    |(tap, weight): (usize, f32)| line[(2 * x + tap).saturating_sub(2).min(self.width - 1)] * weight;
                *texel = TAPS.into_iter().enumerate().map(tapped).sum();
            }
        });
        let blurred = Self { width: half.width, texels: half.texels.clone() };
        if copies > 0 {
            half.spread(copies - 1);
            half.texels.iter_mut().zip(&blurred.texels).for_each(|(sum, own)| *sum += own);
        }
        *self = Self::from_rows(self.width, self.height(), |y, texels| {
            let width = texels.len();
            texels.iter_mut().zip(half.enlarged(2, y, width)).for_each(|(texel, light)| *texel = light);
        });
    }

    /// Row `y` of a copy that is `times` as large, and `width` wide.
    fn enlarged(&self, times: usize, y: usize, width: usize) -> impl Iterator<Item = Vec3> {
        let place = move |pixel: usize| {
            let place = ((pixel as f32 + 0.5) / times as f32 - 0.5).max(0.0);
            (place as usize, place - place as usize as f32)
        };
        let (row, down) = place(y);
        let line: Vec<Vec3> = self.row(row).iter().zip(self.row(row + 1)).map(|(a, b)| a + (b - a) * down).collect();
        (0..width).map(place).map(move |(column, across)| {
            let [left, right] = [column, column + 1].map(|column| line[column.min(line.len() - 1)]);
            left + (right - left) * across
        })
    }
}
