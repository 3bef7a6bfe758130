//! Painting egui's triangles into an image, on the CPU.

mod drawing;
mod triangle;

use std::collections::HashMap;

use anim_raster::Image;
use egui::epaint::{ImageData, Primitive, Vertex};
use egui::{ClippedPrimitive, Color32, Pos2, Rect, TextureId, TexturesDelta};

use drawing::Layer;
pub(crate) use drawing::{Drawing, Trace};

#[derive(Default)]
pub(crate) struct Painter {
    textures: HashMap<TextureId, Texture>,
    backdrop: Layer,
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
                self.textures.entry(id).or_default().update(patch.size, &patch.pixels, delta.pos);
            }
        }
        let whole =
            Rect::from_min_max(Pos2::ZERO, Pos2::new(image.size().width() as f32, image.size().height() as f32));
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let clip = (*clip_rect * pixels_per_point).intersect(whole);
            let mesh = match primitive {
                Primitive::Mesh(mesh) => mesh,
                Primitive::Callback(own) => {
                    if let Some(drawing) = own.callback.downcast_ref::<Drawing>() {
                        let area = (own.rect * pixels_per_point).intersect(clip);
                        drawing.paint(image, area, pixels_per_point, &mut self.backdrop);
                    }
                    continue;
                }
            };
            let Some(texture) = self.textures.get(&mesh.texture_id) else { continue };
            for indices in mesh.indices.as_chunks::<3>().0 {
                let corners = indices
                    .map(|index| mesh.vertices[index as usize])
                    .map(|v| Vertex { pos: v.pos * pixels_per_point, ..v });
                triangle::fill(image, clip, corners, texture);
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
    #[inline]
    fn at(&self, u: f32, v: f32) -> Color32 {
        let [x, y] = [(u, self.size[0]), (v, self.size[1])]
            .map(|(share, side)| ((share * side as u32 as f32) as u32 as usize).min(side.saturating_sub(1)));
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

#[cfg(test)]
mod tests;
