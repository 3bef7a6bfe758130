use anim_math::Random;
use anim_raster::Size;
use egui::{Align2, FontId, Shape, pos2, vec2};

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

#[test]
fn a_frame_that_is_painted_over_the_last_is_the_same_as_one_painted_afresh() {
    let size = Size::clamped(150, 100);
    let mut random = Random::new(2);
    let context = Context::default();
    let letters = |ui: &mut egui::Ui| {
        _ = ui.painter().text(Pos2::ZERO, Align2::LEFT_TOP, "Wj", FontId::default(), Color32::WHITE)
    };
    let fonts = context.run_ui(egui::RawInput::default(), letters).textures_delta;
    let mut picture = Image::new(Size::clamped(50, 40));
    picture.pixels_mut().fill([9, 99, 200, 255]);
    let pictures = [None, Some(Arc::new(picture))];
    let mut mark = || {
        let clip_rect =
            Rect::from_min_size(pos2(random.between(-9.0, 40.0), random.between(-9.0, 30.0)), vec2(120.0, 80.0));
        let corner = pos2(random.between(-20.0, 150.0), random.between(-20.0, 100.0));
        let rect = Rect::from_min_size(corner, vec2(random.between(0.0, 60.0), random.between(0.0, 50.0)));
        let color = Color32::from_rgba_unmultiplied(200, (255.0 * random.unit()) as u8, 0, 150);
        let shape = match (5.0 * random.unit()) as usize {
            0 => Drawing::Picture(pictures[usize::from(random.unit() < 0.5)].clone()).in_rect(rect),
            1 => Shape::circle_stroke(rect.min, rect.width(), (3.0, color)),
            2 => Shape::line(vec![rect.min, rect.max, rect.center_top()], (4.0, color)),
            3 => context
                .fonts_mut(|fonts| Shape::text(fonts, rect.min, Align2::LEFT_TOP, "Wj", FontId::default(), color)),
            _ => Shape::Vec(vec![Shape::rect_filled(rect, 3.0, color)]),
        };
        ClippedShape { clip_rect, shape }
    };
    let mut shapes: Vec<_> = (0..12).map(|_| mark()).collect();
    let mut kept = Painter::default();
    kept.paint(&context, size, Vec::new(), fonts, 1.0);
    for round in 0..200 {
        if round % 3 == 0 {
            shapes.swap(round % 12, round % 5)
        } else {
            shapes[round % 12] = mark()
        }
        let again = kept.paint(&context, size, shapes.clone(), TexturesDelta::default(), 1.0);
        let last = kept.last.take();
        let afresh = kept.paint(&context, size, shapes.clone(), TexturesDelta::default(), 1.0);
        let wrong = again.pixels().iter().zip(afresh.pixels()).position(|(again, afresh)| again != afresh);
        assert_eq!(wrong, None, "{round}: {:?}", shapes[round % 12]);
        assert!(afresh.pixels().iter().any(|pixel| pixel[3] > 0));
        kept.last = last;
    }
}

#[test]
fn a_sliver_that_just_misses_a_row_of_centres_stays_between_its_corners() {
    let texture = Texture { size: [1, 1], texels: vec![Color32::WHITE] };
    let mut image = black();
    let corners = [pos2(20.0, 10.501), pos2(25.0, 10.501_01), pos2(22.0, 11.0)];
    triangle::fill(
        &mut image,
        WHOLE,
        corners.map(|pos| Vertex { pos, uv: Pos2::ZERO, color: Color32::WHITE }),
        &texture,
    );
    assert!((0..20).chain(25..SIDE).all(|x| image.pixel(x, 10) == [0, 0, 0, 255]));
}
