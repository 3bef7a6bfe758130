//! Painting egui's triangles into an image, on the CPU.

mod drawing;

use std::collections::HashMap;

use anim_raster::Image;
use egui::epaint::{ImageData, Primitive, Vertex};
use egui::{ClippedPrimitive, Color32, Pos2, Rect, TextureId, TexturesDelta};

pub(crate) use drawing::{Drawing, Trace};

#[derive(Default)]
pub(crate) struct Painter {
    textures: HashMap<TextureId, Texture>,
}

#[derive(Default)]
struct Texture {
    size: [usize; 2],
    texels: Vec<Color32>,
}

impl Painter {
    pub(crate) fn paint(
        &mut self,
        image: &mut Image,
        primitives: &[ClippedPrimitive],
        mut changes: TexturesDelta,
        pixels_per_point: f32,
    ) {
        for (id, deltas) in changes.set.drain() {
            for delta in deltas {
                let ImageData::Color(patch) = &delta.image;
                self.textures.entry(id).or_default().update(patch.resolution(), patch.pixels(), delta.pos);
            }
        }
        let whole =
            Rect::from_min_max(Pos2::ZERO, Pos2::new(image.size().width() as f32, image.size().height() as f32));
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let clip = (*clip_rect * pixels_per_point).intersect(whole);
            let mesh = match primitive {
                Primitive::Mesh(mesh) => mesh,
                Primitive::Clear(_) => continue,
                Primitive::Callback(own) => {
                    own.callback
                        .downcast_ref::<Drawing>()
                        .inspect(|drawing| drawing.paint(image, own.rect * pixels_per_point, clip, pixels_per_point));
                    continue;
                }
            };
            let Some(texture) = self.textures.get(&mesh.texture_id) else { continue };
            for indices in mesh.indices.as_chunks::<3>().0 {
                let corners = indices
                    .map(|index| mesh.vertices[index as usize])
                    .map(|v| Vertex { pos: v.pos * pixels_per_point, ..v });
                fill(image, clip, corners, texture);
            }
        }
        changes.free.drain().for_each(|id| drop(self.textures.remove(&id)));
    }
}

impl Texture {
    /// With no `place`, the patch is the whole texture.
    fn update(&mut self, size: [usize; 2], patch: &[Color32], place: Option<[usize; 2]>) {
        let Some([left, top]) = place else { return *self = Self { size, texels: patch.to_vec() } };
        for (row, texels) in self.texels.chunks_mut(self.size[0].max(1)).skip(top).zip(patch.chunks(size[0].max(1))) {
            row.iter_mut().skip(left).zip(texels).for_each(|(old, new)| *old = *new);
        }
    }

    /// egui lines its glyphs up with pixels, so the nearest texel is the right one.
    fn at(&self, u: f32, v: f32) -> Color32 {
        let [x, y] = [(u, self.size[0]), (v, self.size[1])]
            .map(|(share, side)| ((share * side as f32) as usize).min(side.saturating_sub(1)));
        self.texels.get(y * self.size[0] + x).copied().unwrap_or(Color32::TRANSPARENT)
    }
}

/// Lays premultiplied sRGB over a pixel as it is, which is what egui's style is tuned for.
#[inline]
fn blend(pixel: &mut [u8; 4], color: [u8; 4]) {
    let kept = u16::from(255 - color[3]);
    for (own, added) in pixel.iter_mut().zip(color) {
        *own = added.saturating_add((u16::from(*own) * kept / 255) as u8);
    }
}

/// Row by row. A pixel on an edge belongs to just one of the two triangles there, or it would be blended twice.
fn fill(image: &mut Image, clip: Rect, mut corners: [Vertex; 3], texture: &Texture) {
    corners.sort_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
    let ([a, b, c], width) = (corners, image.size().width() as usize);
    let (to_b, to_c) = (b.pos - a.pos, c.pos - a.pos);
    let (area, is_flat) = (to_b.x * to_c.y - to_b.y * to_c.x, a.color == b.color && a.color == c.color);
    let texel = (a.uv == b.uv && a.uv == c.uv).then(|| texture.at(a.uv.x, a.uv.y));
    let plain = texel.filter(|_| is_flat).map(|texel| (a.color * texel).to_array());
    let first_center = |edge: f32| (edge - 0.5).ceil() as usize;

    for y in first_center(a.pos.y.max(clip.top()))..first_center(c.pos.y.min(clip.bottom())) {
        let middle = y as f32 + 0.5;
        let x_on = |from: Pos2, to: Pos2| from.x + (to.x - from.x) * ((middle - from.y) / (to.y - from.y));
        let sides = [x_on(a.pos, c.pos), if middle < b.pos.y { x_on(a.pos, b.pos) } else { x_on(b.pos, c.pos) }];
        let (left, right) = (
            first_center(sides[0].min(sides[1]).max(clip.left())),
            first_center(sides[0].max(sides[1]).min(clip.right())),
        );
        let Some(row) = image.pixels_mut().get_mut(y * width + left..y * width + right) else { continue };
        match plain {
            Some(color @ [.., 255]) => row.fill(color),
            Some(color) => row.iter_mut().for_each(|pixel| blend(pixel, color)),
            None => {
                for (x, pixel) in (left..).zip(row) {
                    let way = Pos2::new(x as f32 + 0.5, middle) - a.pos;
                    let (of_b, of_c) =
                        ((way.x * to_c.y - way.y * to_c.x) / area, (to_b.x * way.y - to_b.y * way.x) / area);
                    let between = |a: f32, b: f32, c: f32| a + (b - a) * of_b + (c - a) * of_c;
                    let texel = texel.unwrap_or_else(|| {
                        texture.at(between(a.uv.x, b.uv.x, c.uv.x), between(a.uv.y, b.uv.y, c.uv.y))
                    });
                    let part = |part: usize| {
                        (between(a.color[part].into(), b.color[part].into(), c.color[part].into())
                            * f32::from(texel[part])
                            / 255.0
                            + 0.5) as u8
                    };
                    blend(pixel, [part(0), part(1), part(2), part(3)]);
                }
            }
        }
    }
}
