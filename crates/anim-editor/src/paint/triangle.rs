//! Filling one of egui's triangles.

use anim_raster::Image;
use egui::epaint::Vertex;
use egui::{Pos2, Rangef, Rect};

use super::{Texture, blend};

/// The last bits of a sum with this count 256ths. `ceil` would be a call on plain x86-64, and a cast has checks.
const OFFSET: f32 = 32_768.0;

/// Numbers that change linearly across a triangle.
struct Ramp<const N: usize> {
    corner: Pos2,
    at_corner: [f32; N],
    across: [f32; N],
    down: [f32; N],
}

impl<const N: usize> Ramp<N> {
    fn new([a, b, c]: [Vertex; 3], of: impl Fn(Vertex) -> [f32; N]) -> Self {
        let to_b = b.pos - a.pos;
        let to_c = c.pos - a.pos;
        let [at_a, at_b, at_c] = [of(a), of(b), of(c)];
        let per_area = 1.0 / (to_b.x * to_c.y - to_b.y * to_c.x);
        let slope = |of_b: f32, of_c: f32| {
            std::array::from_fn(|part| ((at_b[part] - at_a[part]) * of_b + (at_c[part] - at_a[part]) * of_c) * per_area)
        };
        Self { corner: a.pos, at_corner: at_a, across: slope(to_c.y, -to_b.y), down: slope(-to_c.x, to_b.x) }
    }

    #[inline]
    fn at(&self, x: i32, y: i32) -> [f32; N] {
        let way = Pos2::new(x as f32 + 0.5, y as f32 + 0.5) - self.corner;
        std::array::from_fn(|part| self.at_corner[part] + self.down[part] * way.y + self.across[part] * way.x)
    }
}

/// `clip` is within the image.
pub(super) fn fill(image: &mut Image, clip: Rect, corners: [Vertex; 3], texture: &Texture) {
    let [a, b, c] = corners;
    let is_flat = a.color == b.color && a.color == c.color;
    let texel = (a.uv == b.uv && a.uv == c.uv).then(|| texture.at(a.uv.x, a.uv.y));
    let places = corners.map(|corner| corner.pos);
    if let Some(texel) = texel.filter(|_| is_flat) {
        return match (a.color * texel).to_array() {
            color @ [.., 255] => each_row(image, clip, places, |row, _, _| row.fill(color)),
            color => each_row(image, clip, places, |row, _, _| row.iter_mut().for_each(|pixel| blend(pixel, color))),
        };
    }
    let colors = Ramp::new(corners, |corner| corner.color.to_array().map(|part| f32::from(part) / 255.0));
    let tinted = |texel: [u8; 4], x: i32, y: i32| {
        let color = colors.at(x, y);
        std::array::from_fn(|part| (color[part] * f32::from(texel[part]) + 0.5) as u8)
    };
    match texel.map(|texel| texel.to_array()) {
        // The soft edge of a level line.
        Some(texel) if colors.across == [0.0; 4] => each_row(image, clip, places, |row, left, y| {
            let color = tinted(texel, left, y);
            if color != [0; 4] {
                row.iter_mut().for_each(|pixel| blend(pixel, color));
            }
        }),
        Some(texel) => each_row(image, clip, places, |row, left, y| {
            row.iter_mut().zip(left..).for_each(|(pixel, x)| blend(pixel, tinted(texel, x, y)));
        }),
        None => {
            let in_texture = Ramp::new(corners, |corner| [corner.uv.x, corner.uv.y]);
            each_row(image, clip, places, |row, left, y| {
                for (pixel, x) in row.iter_mut().zip(left..) {
                    let [u, v] = in_texture.at(x, y);
                    let texel = texture.at(u, v).to_array();
                    if texel != [0; 4] {
                        blend(pixel, tinted(texel, x, y));
                    }
                }
            });
        }
    }
}

/// Hands `paint` the pixels of each row, and the place of the first. A pixel on an edge belongs to just one of the two
/// triangles there, or it would be blended twice.
#[inline]
fn each_row(image: &mut Image, clip: Rect, mut places: [Pos2; 3], paint: impl Fn(&mut [[u8; 4]], i32, i32)) {
    // Rounded as its rows will be, or a nearly level edge would be followed far past its end.
    places.iter_mut().for_each(|place| place.y = (place.y + OFFSET) - OFFSET);
    for (upper, lower) in [(0, 1), (1, 2), (0, 1)] {
        if places[upper].y > places[lower].y {
            places.swap(upper, lower);
        }
    }
    let [a, b, c] = places;
    let width = image.size().width() as usize;
    let pixels = image.pixels_mut();
    let slope = |from: Pos2, to: Pos2| (from, (to.x - from.x) / (to.y - from.y));
    let (long, upper, lower) = (slope(a, c), slope(a, b), slope(b, c));
    for y in first_center(a.y, clip.y_range())..first_center(c.y, clip.y_range()) {
        let middle = y as f32 + 0.5;
        let x_on = |(from, slope): (Pos2, f32)| from.x + slope * (middle - from.y);
        let one = x_on(long);
        let other = x_on(if middle < b.y { upper } else { lower });
        let [left, right] =
            if one < other { [one, other] } else { [other, one] }.map(|x| first_center(x, clip.x_range()));
        let start = y as usize * width;
        if left < right
            && let Some(row) = pixels.get_mut(start + left as usize..start + right as usize)
        {
            paint(row, left, y);
        }
    }
}

/// The first pixel whose centre is at `edge` or past it, to a 256th of a pixel, within a `range` of the image.
#[inline]
fn first_center(edge: f32, range: Rangef) -> i32 {
    let edge = if edge > range.min { edge } else { range.min };
    let edge = if edge < range.max { edge } else { range.max };
    ((edge + OFFSET).to_bits() as i32 - OFFSET.to_bits() as i32 + 127) >> 8
}
