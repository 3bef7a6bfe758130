//! Painting egui's triangles into an image, on the CPU.

use std::collections::HashMap;

use anim_raster::Image;
use egui::epaint::{ImageData, Primitive, Vertex};
use egui::{ClippedPrimitive, Color32, Pos2, Rect, TextureId, TexturesDelta};

#[derive(Default)]
pub(super) struct Painter {
    textures: HashMap<TextureId, Texture>,
}

#[derive(Default)]
struct Texture {
    size: [usize; 2],
    texels: Vec<Color32>,
}

impl Painter {
    pub(super) fn paint(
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
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some(texture) = self.textures.get(&mesh.texture_id) else { continue };
            for indices in mesh.indices.as_chunks::<3>().0 {
                let corners = indices
                    .map(|index| mesh.vertices[index as usize])
                    .map(|v| Vertex { pos: v.pos * pixels_per_point, ..v });
                fill(image, (*clip_rect * pixels_per_point).intersect(whole), corners, texture);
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

/// Colours are premultiplied sRGB, and are blended as they are, which is what egui's style is tuned for.
fn fill(image: &mut Image, clip: Rect, [a, b, c]: [Vertex; 3], texture: &Texture) {
    let cross = |from: Pos2, to: Pos2, point: Pos2| {
        (from.x - point.x) * (to.y - point.y) - (from.y - point.y) * (to.x - point.x)
    };
    let area = cross(a.pos, b.pos, c.pos);
    let corners = if area > 0.0 { [a, b, c] } else { [a, c, b] };
    let edges = [1, 2, 0].map(|corner| (corners[corner].pos, corners[(corner + 1) % 3].pos));
    let (bounds, width) = (Rect::from_points(&[a.pos, b.pos, c.pos]).intersect(clip), image.size().width() as usize);
    let is_plain = [b, c].iter().all(|other| (other.color, other.uv) == (a.color, a.uv));
    let plain = is_plain.then(|| (a.color * texture.at(a.uv.x, a.uv.y)).to_array());

    for y in bounds.min.y as usize..bounds.max.y.ceil() as usize {
        for x in bounds.min.x as usize..bounds.max.x.ceil() as usize {
            let weights = edges.map(|(from, to)| cross(from, to, Pos2::new(x as f32 + 0.5, y as f32 + 0.5)));
            // A pixel on an edge belongs to just one of the two triangles there, or it would be blended twice.
            let is_inside = |edge: usize| {
                weights[edge] > 0.0
                    || (weights[edge] == 0.0 && (edges[edge].0.y, edges[edge].0.x) < (edges[edge].1.y, edges[edge].1.x))
            };
            if !(0..3).all(is_inside) {
                continue;
            }
            let color = plain.unwrap_or_else(|| {
                let blend = |part: &dyn Fn(&Vertex) -> f32| {
                    (0..3).map(|corner| part(&corners[corner]) * weights[corner]).sum::<f32>() / area.abs()
                };
                let texel = texture.at(blend(&|vertex| vertex.uv.x), blend(&|vertex| vertex.uv.y));
                [0, 1, 2, 3].map(|channel| {
                    (blend(&|vertex| vertex.color[channel].into()) * f32::from(texel[channel]) / 255.0 + 0.5) as u8
                })
            });
            let pixel = &mut image.pixels_mut()[y * width + x];
            *pixel = [0, 1, 2, 3].map(|channel| {
                color[channel].saturating_add((u16::from(pixel[channel]) * u16::from(255 - color[3]) / 255) as u8)
            });
        }
    }
}
