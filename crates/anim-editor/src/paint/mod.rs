//! Painting egui's triangles into an image, on the CPU. Only what has changed since the last frame is painted again.

mod damage;
mod drawing;
mod triangle;

use std::collections::HashMap;
use std::sync::Arc;

use anim_raster::{Image, Size};
use egui::epaint::{ClippedShape, ImageData, Primitive, Vertex};
use egui::{ClippedPrimitive, Color32, Context, Pos2, Rect, TextureId, TexturesDelta};

use damage::{Damage, Mark};
use drawing::Layer;
pub(crate) use drawing::{Drawing, Trace};

#[derive(Default)]
pub(crate) struct Painter {
    textures: HashMap<TextureId, Texture>,
    backdrop: Layer,
    last: Option<Painted>,
}

struct Painted {
    image: Arc<Image>,
    scale: f32,
    marks: Vec<Mark>,
}

#[derive(Default)]
struct Texture {
    size: [usize; 2],
    texels: Vec<Color32>,
}

impl Painter {
    /// `scale` is the pixels to a point.
    pub(crate) fn paint(
        &mut self,
        context: &Context,
        size: Size,
        shapes: Vec<ClippedShape>,
        mut changes: TexturesDelta,
        scale: f32,
    ) -> Arc<Image> {
        let last =
            self.last.take().filter(|last| (last.image.size(), last.scale) == (size, scale) && changes.set.is_empty());
        for (id, deltas) in changes.set.drain() {
            for delta in deltas {
                let ImageData::Color(patch) = &delta.image;
                self.textures.entry(id).or_default().update(patch.size, &patch.pixels, delta.pos);
            }
        }
        let whole = Rect::from_min_max(Pos2::ZERO, Pos2::new(size.width() as f32, size.height() as f32));
        let marks = Mark::all(shapes, whole, scale);
        let damage = Damage::between(last.as_ref().map(|last| &last.marks[..]), &marks, size);
        let mut image = last.map_or_else(|| Arc::new(Image::new(size)), |last| last.image);
        if damage.touches(whole) {
            let shapes = marks.iter().filter(|mark| damage.touches(mark.bounds)).map(|mark| mark.shape.clone());
            let image = Arc::make_mut(&mut image);
            damage.clear(image);
            for ClippedPrimitive { clip_rect, primitive } in context.tessellate(shapes.collect(), scale) {
                self.lay(image, &primitive, (clip_rect * scale).intersect(whole), scale, &damage);
            }
        }
        changes.free.drain().for_each(|id| drop(self.textures.remove(&id)));
        self.last = Some(Painted { image: image.clone(), scale, marks });
        image
    }

    /// `clip` is in pixels, and within the image.
    fn lay(&mut self, image: &mut Image, primitive: &Primitive, clip: Rect, scale: f32, damage: &Damage) {
        let mesh = match primitive {
            Primitive::Mesh(mesh) => mesh,
            Primitive::Callback(own) => {
                let area = (own.rect * scale).intersect(clip);
                return Drawing::of(own)
                    .into_iter()
                    .for_each(|drawing| drawing.paint(image, area, scale, &mut self.backdrop));
            }
        };
        let Some(texture) = self.textures.get(&mesh.texture_id) else { return };
        for indices in mesh.indices.as_chunks::<3>().0 {
            let corner =
                |index: u32| Vertex { pos: mesh.vertices[index as usize].pos * scale, ..mesh.vertices[index as usize] };
            let corners @ [a, b, c] = [corner(indices[0]), corner(indices[1]), corner(indices[2])];
            let bounds = Rect::from_min_max(a.pos.min(b.pos).min(c.pos), a.pos.max(b.pos).max(c.pos));
            damage.each_part_in(bounds.intersect(clip), |part| {
                triangle::fill(image, clip.intersect(part), corners, texture)
            });
        }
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
