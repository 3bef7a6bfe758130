//! Text over a picture.

use ab_glyph::{Font, FontArc, Glyph, ScaleFont, point};
use anim_document::Name;
use anim_raster::Image;

use super::mix;
use crate::Diagnostic;
use anim_model::assets::missing_letter;
use anim_model::tables::film::Shot;

/// The height of a line of the title and of the subtitle, as a share of the picture's.
const HEIGHTS: [f32; 2] = [0.13, 0.055];

/// Text is made smaller to fit within this share of the picture.
const MOST_OF_PICTURE: f32 = 0.88;

/// The seconds over which text that leaves before its shot's end fades.
const FADE: f64 = 0.5;

#[derive(Debug)]
pub(super) struct Title {
    font: FontArc,
    lines: Vec<Line>,
    place: f32,
    until: Option<f64>,
}

#[derive(Debug)]
struct Line {
    text: String,
    /// As a share of the picture's.
    height: f32,
    color: [u8; 3],
}

impl Line {
    fn new(text: &str, height: f32, color: [u8; 3]) -> Self {
        Self { text: text.trim().replace(char::is_whitespace, " "), height, color }
    }
}

impl Title {
    /// Small lines at the top, each in its colour.
    pub(super) fn of_labels<'a>(labels: impl IntoIterator<Item = (&'a String, [u8; 3])>, font: &FontArc) -> Self {
        let lines = labels.into_iter().map(|(text, color)| Line::new(text, HEIGHTS[1], color)).collect();
        Self { font: font.clone(), lines, place: -0.04, until: None }
    }

    /// None if the shot has no text.
    pub(super) fn of(shot: &Shot, font: &FontArc, warnings: &mut Vec<Diagnostic>) -> Option<Self> {
        let mut lines = Vec::new();
        for (text, height) in [&shot.title, &shot.subtitle].into_iter().zip(HEIGHTS) {
            let Some(name @ Name { text, .. }) = text else { continue };
            warnings.extend(
                missing_letter(font, name).map(|own| own.with_help("name another with `font`, at the top of the film")),
            );
            lines.extend(
                text.lines().map(|line| Line::new(line, height * shot.title_scale as f32, shot.color.to_srgb8())),
            );
        }
        let place = shot.title_place as f32;
        let until = shot.title_until;
        (!lines.is_empty()).then(|| Self { font: font.clone(), lines, place, until })
    }

    /// Draws the title as it is at the shot's own `time`.
    pub(super) fn draw(&self, image: &mut Image, time: f64) {
        let opacity = self.until.map_or(1.0, |until| ((until - time) / FADE.min(until)).clamp(0.0, 1.0) as f32);
        let [width, height] = [image.size().width(), image.size().height()].map(|side| side as f32);
        let widest = self.lines.iter().map(|line| self.lay_out(&line.text, line.height * height).1).fold(0.0, f32::max);
        let tall = self.lines.iter().map(|line| 1.2 * line.height * height).sum::<f32>();
        let shrink = (MOST_OF_PICTURE * (width / widest).min(height / tall)).min(1.0);
        let margin = 0.5 * (1.0 - MOST_OF_PICTURE) * height;
        let mut top = margin + self.place * (height - 2.0 * margin - tall * shrink);
        for &Line { ref text, height: share, color: [r, g, b] } in &self.lines {
            let pixels = share * height * shrink;
            let (glyphs, length) = self.lay_out(text, pixels);
            let ascent = self.font.as_scaled(pixels).ascent();
            for mut glyph in glyphs {
                glyph.position += point(0.5 * (width - length), (top + 0.1 * pixels + ascent).round());
                // A damaged font may claim a glyph of any size.
                let outline = self.font.outline_glyph(glyph).filter(|outline| {
                    outline.px_bounds().width().max(outline.px_bounds().height()) <= 8.0 * pixels + 4.0
                });
                let Some(outline) = outline else { continue };
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, cover| {
                    let x = corner.x + x as f32;
                    let y = corner.y + y as f32;
                    if (0.0..width).contains(&x) && (0.0..height).contains(&y) {
                        mix(
                            &mut image.pixels_mut()[y as usize * width as usize + x as usize],
                            [r, g, b, 255],
                            cover.min(1.0) * opacity,
                        );
                    }
                });
            }
            top += 1.2 * pixels;
        }
    }

    /// A line's glyphs from x = 0, and its length.
    fn lay_out(&self, text: &str, pixels: f32) -> (Vec<Glyph>, f32) {
        let font = self.font.as_scaled(pixels);
        let mut glyphs = Vec::<Glyph>::new();
        let mut x = 0.0;
        for id in text.chars().map(|letter| font.glyph_id(letter)) {
            x += glyphs.last().map_or(0.0, |last| font.kern(last.id, id));
            glyphs.push(id.with_scale_and_position(pixels, point(x, 0.0)));
            x += font.h_advance(id);
        }
        (glyphs, x)
    }
}
