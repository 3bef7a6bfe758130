//! At most 255 colours that stand for a picture's.
//!
//! The box of colours with the most error is split again and again (after Wu 1991). A colour counts by the square root
//! of its pixels, so that a few bright sparks are not lost to a wide, dull floor. Pixels are then dithered between the
//! two nearest entries by a fixed pattern, which does not crawl from frame to frame as diffused error would.

use anim_math::Vec3;

/// One of a GIF's 256 is kept for transparency.
const MOST_COLORS: usize = 255;

/// How much an error in red, green and blue is noticed.
const WEIGHTS: Vec3 = Vec3::new(0.85, 1.0, 0.65);

/// Bayer's (1973) order of the pixels of a square.
const PATTERN: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

const CACHE_BITS: u32 = 16;

pub(super) struct Palette {
    colors: Vec<[u8; 3]>,
    places: Vec<Vec3>,
    /// What has been found for colours, by their hash.
    cache: Vec<Option<([u8; 3], Mixture)>>,
}

#[derive(Clone, Copy)]
struct Mixture {
    entries: [u8; 2],
    /// The share of the second colour.
    sixteenths: u8,
}

/// A colour of the picture, and how many pixels have it.
#[derive(Clone, Copy)]
struct Tally {
    color: [u8; 3],
    pixels: u32,
}

/// Some colours, with their mean and their squared error along each axis.
struct Cell<'a> {
    tallies: &'a mut [Tally],
    mean: Vec3,
    errors: Vec3,
}

impl Palette {
    /// It is exact if there are few enough colours.
    pub(super) fn of(pixels: impl Iterator<Item = [u8; 3]>) -> Self {
        let mut tallies = tally(pixels);
        let mut cells: Vec<Cell<'_>> = if tallies.is_empty() { Vec::new() } else { vec![Cell::new(&mut tallies)] };
        while cells.len() < MOST_COLORS {
            let divisible = cells.iter().enumerate().filter(|(_, cell)| cell.tallies.len() > 1);
            let Some((worst, _)) =
                divisible.max_by(|a, b| a.1.errors.element_sum().total_cmp(&b.1.errors.element_sum()))
            else {
                break;
            };
            let halves = cells.swap_remove(worst).split();
            cells.extend(halves);
        }
        let colors: Vec<[u8; 3]> = cells.iter().map(Cell::color).collect();
        Self { places: colors.iter().map(|&color| place(color)).collect(), colors, cache: vec![None; 1 << CACHE_BITS] }
    }

    pub(super) fn colors(&self) -> &[[u8; 3]] {
        &self.colors
    }

    /// The entry for the pixel at `x` and `y`, whose `color` is one of those that it was made of.
    pub(super) fn index(&mut self, color: [u8; 3], [x, y]: [usize; 2]) -> u8 {
        let slot = (key(color).wrapping_mul(0x9e37_79b1) >> (32 - CACHE_BITS)) as usize;
        let mixture = match self.cache[slot] {
            Some((known, mixture)) if known == color => mixture,
            _ => self.mixture(place(color)),
        };
        self.cache[slot] = Some((color, mixture));
        mixture.entries[usize::from(PATTERN[y % 4][x % 4] < mixture.sixteenths)]
    }

    fn mixture(&self, wanted: Vec3) -> Mixture {
        let nearest = |wanted: Vec3| {
            // A distance's bits sort as it does, and its lowest ones make room for the entry.
            let keys = self
                .places
                .iter()
                .zip(0..)
                .map(|(place, entry)| place.distance_squared(wanted).to_bits() & !0xff | entry);
            keys.min().unwrap_or(0) as u8
        };
        let first = nearest(wanted);
        let miss = wanted - self.places[usize::from(first)];
        let second = nearest(wanted + miss * 2.0);
        let way = self.places[usize::from(second)] - self.places[usize::from(first)];
        Mixture {
            entries: [first, second],
            sixteenths: (16.0 * miss.dot(way) / way.length_squared().max(0.1) + 0.5) as u8,
        }
    }
}

impl<'a> Cell<'a> {
    fn new(tallies: &'a mut [Tally]) -> Self {
        let weight = |tally: &Tally| (tally.pixels as f32).sqrt();
        let mean = mean(tallies, weight);
        let errors =
            tallies.iter().map(|tally| (place(tally.color) - mean) * (place(tally.color) - mean) * weight(tally)).sum();
        Self { tallies, mean, errors }
    }

    /// Splits it at its mean, across the axis with the most error.
    fn split(self) -> [Self; 2] {
        let axis = self.errors.max_position();
        let mut lower = 0;
        for index in 0..self.tallies.len() {
            if place(self.tallies[index].color)[axis] < self.mean[axis] {
                self.tallies.swap(index, lower);
                lower += 1;
            }
        }
        let (lower, upper) = self.tallies.split_at_mut(lower.clamp(1, self.tallies.len() - 1));
        [Self::new(lower), Self::new(upper)]
    }

    /// The mean colour, weighted by pixels, so that a flat area keeps its colour.
    fn color(&self) -> [u8; 3] {
        (mean(self.tallies, |tally| tally.pixels as f32) / WEIGHTS + 0.5).to_array().map(|part| part as u8)
    }
}

fn mean(tallies: &[Tally], weight: impl Fn(&Tally) -> f32) -> Vec3 {
    let sum: anim_math::DVec3 = tallies.iter().map(|tally| (place(tally.color) * weight(tally)).as_dvec3()).sum();
    (sum / tallies.iter().map(|tally| f64::from(weight(tally))).sum::<f64>()).as_vec3()
}

fn place(color: [u8; 3]) -> Vec3 {
    Vec3::from(color.map(f32::from)) * WEIGHTS
}

fn key([r, g, b]: [u8; 3]) -> u32 {
    u32::from_be_bytes([0, r, g, b])
}

fn tally(pixels: impl Iterator<Item = [u8; 3]>) -> Vec<Tally> {
    let mut runs: Vec<Tally> = Vec::new();
    for color in pixels {
        match runs.last_mut() {
            Some(run) if run.color == color => run.pixels += 1,
            _ => runs.push(Tally { color, pixels: 1 }),
        }
    }
    runs.sort_unstable_by_key(|run| key(run.color));
    let alike = runs.chunk_by(|a, b| a.color == b.color);
    alike.map(|runs| Tally { color: runs[0].color, pixels: runs.iter().map(|run| run.pixels).sum() }).collect()
}
