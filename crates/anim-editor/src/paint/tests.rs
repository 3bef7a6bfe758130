use anim_math::Random;
use anim_raster::Size;
use egui::{pos2, vec2};

use super::*;

const SIDE: u32 = 40;
const WHOLE: Rect = Rect::from_min_max(Pos2::ZERO, pos2(SIDE as f32, SIDE as f32));

fn black() -> Image {
    let mut image = Image::new(Size::clamped(SIDE, SIDE));
    image.pixels_mut().fill([0, 0, 0, 255]);
    image
}

#[test]
fn triangles_cover_each_pixel_once_with_the_colour_at_its_centre() {
    let texture = Texture { size: [1, 1], texels: vec![Color32::WHITE] };
    let mut random = Random::new(1);
    // With no alpha, colours add, so a pixel that is painted twice shows.
    let vertex = |pos: Pos2| Vertex {
        pos,
        uv: Pos2::ZERO,
        color: Color32::from_rgba_premultiplied((2.0 * pos.x + 20.0) as u8, (2.0 * pos.y + 20.0) as u8, 7, 0),
    };
    let outline = [pos2(-5.0, -5.0), pos2(45.0, -5.0), pos2(45.0, 45.0), pos2(-5.0, 45.0)];
    for _ in 0..50 {
        let mut half_pixels = || (random.unit() * 80.0).round() / 2.0;
        let middle = pos2(half_pixels(), half_pixels());
        let mut image = black();
        for side in 0..4 {
            triangle::fill(&mut image, WHOLE, [outline[side], outline[(side + 1) % 4], middle].map(vertex), &texture);
        }
        for (x, y) in (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| (x, y))) {
            assert_eq!(image.pixel(x, y), [2 * x as u8 + 21, 2 * y as u8 + 21, 7, 255], "{x}, {y} about {middle}");
        }
    }
}

#[test]
fn a_backdrop_follows_its_traces_its_area_and_its_scale() {
    let trace = |height: f32| Trace {
        line: [pos2(0.0, height), pos2(30.0, height + 7.0)].into(),
        keys: [pos2(9.0, height)].into(),
        color: Color32::RED,
        width: 1.0,
    };
    let first = trace(5.0);
    let moved = trace(11.0);
    let mut layer = Layer::default();
    let tinted = Trace { color: Color32::GREEN, ..moved.clone() };
    let inner = WHOLE.shrink2(vec2(3.0, 2.0));
    for (trace, area, scale) in [
        (&first, WHOLE, 1.0),
        (&first, WHOLE, 1.0),
        (&moved, WHOLE, 1.0),
        (&tinted, WHOLE, 1.0),
        (&tinted, inner, 1.0),
        (&tinted, inner, 2.0),
    ] {
        let (mut kept, mut direct) = (black(), black());
        Drawing::Backdrop(vec![trace.clone()]).paint(&mut kept, area, scale, &mut layer);
        Drawing::Traces(vec![trace.clone()]).paint(&mut direct, area, scale, &mut layer);
        assert!(kept.pixels() == direct.pixels() && kept.pixels() != black().pixels());
    }
}
