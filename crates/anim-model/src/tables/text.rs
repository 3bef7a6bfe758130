//! Text as a solid shape.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ab_glyph::{Font, FontArc, GlyphId, OutlineCurve};
use anim_document::{FileName, Item, Name};
use anim_math::{Vec2, Vec3};
use anim_mesh::Mesh;
use lyon_tessellation::geometry_builder::{BuffersBuilder, Positions};
use lyon_tessellation::math::{Point, point};
use lyon_tessellation::path::Path;
use lyon_tessellation::{FillOptions, FillTessellator, VertexBuffers};

use crate::Result;
use crate::assets::{missing_letter, read_font};
use crate::property::{Declared, Keyed, Reader, Section, Values, choice, declare, file, name, number, optional};

const MOST_LETTERS: usize = 10_000;
const MOST_TRIANGLES: usize = 10_000_000;

/// The straight pieces that each curve of a letter becomes.
const PIECES: u8 = 6;

/// From one line's baseline to the next, in ems.
const LEADING: f32 = 1.2;

declare! {
    struct TextKeys {
        /// The words, which may have several lines. They face +Z, and the last line's baseline runs through the node.
        text: Name = name(),
        /// A TrueType or OpenType file; by default, Ubuntu Light.
        font: Option<FileName> = optional(file()),
        /// The font's size. A capital is about 0.7 of it.
        size: Keyed<f32> = number(1.0).at_least(0.0),
        /// Along Z; by default, a tenth of `size`.
        depth: Option<Keyed<f32>> = optional(number(0.1).at_least(0.0)),
        /// Which part of each line is at the node.
        align: f32 = choice(&[("center", 0.5), ("left", 0.0), ("right", 1.0)]),
    }
}

/// A shape of the kind `"text"`.
#[derive(Clone, Debug)]
pub struct Text {
    keys: TextKeys,
    /// At a size and a depth of 1.
    mesh: Arc<Mesh>,
}

impl Declared for Text {
    fn keys(table: &Item, keys: &mut Vec<&'static str>) -> Result<()> {
        TextKeys::keys(table, keys)
    }

    fn read(table: &Item, path: &str, reader: &mut Reader) -> Result<Self> {
        let keys = TextKeys::read(table, path, reader)?;
        let Name { text, origin } = &keys.text;
        if text.chars().count() > MOST_LETTERS {
            return Err(origin.error(format!("`text` has a limit of {MOST_LETTERS} letters")));
        }
        let font = read_font(keys.font.as_ref())?;
        reader.warnings.extend(missing_letter(&font, &keys.text).map(|own| own.with_help("name another with `font`")));
        let mesh = lettering(&font, text, keys.align).map_err(|fault| match &keys.font {
            Some(file) => file.unreadable(&fault),
            None => origin.error(fault),
        });
        Ok(Self { mesh: Arc::new(mesh?), keys })
    }

    fn describe(section: &mut Section) {
        TextKeys::describe(section);
    }
}

impl Text {
    /// A mesh, and the scale that makes it this shape.
    pub(super) fn mesh(&self, values: &Values<'_>) -> (Arc<Mesh>, Vec3) {
        let size = values.get(self.keys.size);
        (self.mesh.clone(), Vec3::new(size, size, self.keys.depth.map_or(0.1 * size, |depth| values.get(depth))))
    }
}

/// Why a font's letters make no solid.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("the outline of `{0}` is damaged")]
    Outline(char),
    #[error("the text is past the limit of {MOST_TRIANGLES} triangles")]
    TooLarge,
}

/// One letter as a closed solid, in ems.
#[derive(Default)]
struct Solid {
    vertices: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
}

fn lettering(font: &FontArc, text: &str, align: f32) -> std::result::Result<Mesh, Fault> {
    let em = font.units_per_em().unwrap_or(1000.0);
    let mut solids = BTreeMap::new();
    let mut all = Solid::default();
    for (row, line) in text.lines().rev().enumerate() {
        let first = all.vertices.len();
        let mut x = 0.0;
        let mut last = None;
        for letter in line.chars().map(|letter| if letter.is_whitespace() { ' ' } else { letter }) {
            let id = font.glyph_id(letter);
            x += last.replace(id).map_or(0.0, |last| font.kern_unscaled(last, id) / em);
            let solid =
                solids.entry(id).or_insert_with(|| extruded(font, id, em)).as_ref().ok_or(Fault::Outline(letter))?;
            let start = all.vertices.len() as u32;
            all.faces.extend(solid.faces.iter().map(|face| face.map(|vertex| vertex + start)));
            all.vertices.extend(solid.vertices.iter().map(|vertex| vertex + Vec3::new(x, row as f32 * LEADING, 0.0)));
            x += font.h_advance_unscaled(id) / em;
            if all.faces.len() > MOST_TRIANGLES {
                return Err(Fault::TooLarge);
            }
        }
        all.vertices[first..].iter_mut().for_each(|vertex| vertex.x -= align * x);
    }
    Mesh::from_polygons(all.vertices, all.faces).map_err(|_| Fault::Outline(text.chars().next().unwrap_or(' ')))
}

/// The walls follow the edge of the filled face, so contours that overlap still make one solid.
fn extruded(font: &FontArc, id: GlyphId, em: f32) -> Option<Solid> {
    let mut filled = VertexBuffers::<Point, u32>::new();
    let outline = outline(font, id)?;
    FillTessellator::new()
        .tessellate_path(&outline, &FillOptions::non_zero(), &mut BuffersBuilder::new(&mut filled, Positions))
        .ok()?;
    let corners: Vec<Vec2> = filled.vertices.iter().map(|corner| Vec2::new(corner.x, corner.y) / em).collect();
    let count = corners.len() as u32;
    // The tessellator's Y points down, so its triangles are clockwise here.
    let fronts: Vec<[u32; 3]> = filled.indices.as_chunks().0.iter().map(|&[a, b, c]| [a, c, b]).collect();
    let edges: BTreeSet<[u32; 2]> = fronts.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    let rim = edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from]));
    let walls = rim.flat_map(|&[from, to]| [[to, from, from + count], [to, from + count, to + count]]);
    let backs = fronts.iter().map(|&[a, b, c]| [a + count, c + count, b + count]);
    Some(Solid {
        vertices: [0.5, -0.5].iter().flat_map(|&z| corners.iter().map(move |corner| corner.extend(z))).collect(),
        faces: fronts.iter().copied().chain(backs).chain(walls).collect(),
    })
}

/// A letter's contours in straight pieces. None if a point of them is out of all bounds, or there are too many.
fn outline(font: &FontArc, id: GlyphId) -> Option<Path> {
    const MOST_CURVES: usize = 4096;
    let curves = font.outline(id).map(|outline| outline.curves).unwrap_or_default();
    let mut path = Path::builder();
    let mut pen = None;
    for curve in (curves.len() <= MOST_CURVES).then_some(curves)? {
        let controls = match curve {
            OutlineCurve::Line(a, b) => vec![a, b],
            OutlineCurve::Quad(a, b, c) => vec![a, b, c],
            OutlineCurve::Cubic(a, b, c, d) => vec![a, b, c, d],
        };
        let controls: Vec<Vec2> = controls.iter().map(|control| Vec2::new(control.x, control.y)).collect();
        if !controls.iter().all(|control| control.abs().max_element() < 1e6 && control.is_finite()) {
            return None;
        }
        if pen != Some(controls[0]) {
            pen.inspect(|_| path.end(true));
            path.begin(point(controls[0].x, controls[0].y));
        }
        let pieces = if controls.len() == 2 { 1 } else { PIECES };
        for piece in 1..=pieces {
            let place = de_casteljau(&controls, f32::from(piece) / f32::from(pieces));
            path.line_to(point(place.x, place.y));
        }
        pen = controls.last().copied();
    }
    pen.inspect(|_| path.end(true));
    Some(path.build())
}

fn de_casteljau(controls: &[Vec2], share: f32) -> Vec2 {
    match controls {
        [only] => *only,
        _ => de_casteljau(
            &Vec::from_iter(controls.windows(2).map(|pair| pair[0] * (1.0 - share) + pair[1] * share)),
            share,
        ),
    }
}
