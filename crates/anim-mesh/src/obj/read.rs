//! From an OBJ file's statements to a mesh.

use std::collections::{BTreeMap, BTreeSet};

use anim_math::{Vec2, Vec3};

use super::mtl::{Library, PLAIN};
use super::words::name_of;
use super::{ObjError, ObjFault};
use crate::mesh::Polygons;
use crate::normals::{Normals, Smoothing, grouped_normals};
use crate::triangulate::{MOST_CORNERS, triangulate};
use crate::{Material, Mesh, Paint, linear_from_srgb};

struct Face {
    line: usize,
    /// Where its corners end.
    end: usize,
    /// Its material's place among the names that are used, from 1; 0 is none.
    material: u32,
    smoothing: Smoothing,
}

/// A corner's texture coordinates and its normal, by index.
#[derive(Clone, Copy, Default)]
struct Attributes {
    coordinates: Option<u32>,
    normal: Option<u32>,
}

#[derive(Default)]
pub(super) struct Reader {
    positions: Vec<Vec3>,
    tints: Vec<Vec3>,
    coordinates: Vec<Vec2>,
    normals: Vec<Option<Vec3>>,
    corners: Vec<u32>,
    /// The attributes of each corner.
    attributes: Vec<Attributes>,
    faces: Vec<Face>,
    /// The words of each `mtllib`, and its line.
    pub(super) libraries: BTreeMap<Vec<String>, usize>,
    /// What the file has that a mesh cannot hold.
    pub(super) unread: BTreeSet<String>,
    /// The line of each material's first `usemtl`.
    pub(super) first_uses: BTreeMap<String, usize>,
    names: BTreeMap<String, u32>,
    groups: BTreeMap<String, u32>,
    material: u32,
    smoothing: Smoothing,
    has_object: bool,
}

impl Reader {
    pub(super) fn statement(&mut self, words: &[&str], line: usize) -> Result<(), ObjFault> {
        match words {
            ["v", x, y, z, rest @ ..] => {
                if let [red, green, blue, ..] = rest {
                    let tint = Vec3::new(coordinate(red)?, coordinate(green)?, coordinate(blue)?);
                    let tint = if tint.max_element() > 1.0 { tint / 255.0 } else { tint };
                    self.tints.resize(self.positions.len(), Vec3::ONE);
                    self.tints.push(tint.clamp(Vec3::ZERO, Vec3::ONE).map(linear_from_srgb));
                }
                self.positions.push(Vec3::new(coordinate(x)?, coordinate(y)?, coordinate(z)?));
            }
            ["v", ..] => return Err(ObjFault::ShortVertex),
            ["vt", numbers @ ..] => {
                let [across, up] = numbers_or_zero(numbers);
                self.coordinates.push(Vec2::new(across, 1.0 - up));
            }
            ["vn", numbers @ ..] => self.normals.push(Vec3::from(numbers_or_zero(numbers)).try_normalize()),
            ["f", corners @ ..] if (3..=MOST_CORNERS).contains(&corners.len()) => {
                corners.iter().try_for_each(|word| self.corner(word))?;
                let (material, smoothing) = (self.material, self.smoothing);
                self.faces.push(Face { line, end: self.corners.len(), material, smoothing });
            }
            ["f", corners @ ..] => return Err(ObjFault::CornerCount { corners: corners.len() }),
            ["s", "off" | "0", ..] => self.smoothing = Smoothing::Flat,
            ["s", group, ..] => self.smoothing = Smoothing::Group(number_of(&mut self.groups, (*group).to_owned())),
            ["mtllib", names @ ..] => {
                let names = names.iter().take_while(|&&name| name != "#");
                self.libraries.insert(names.map(|&name| name.to_owned()).collect(), line);
            }
            ["usemtl", name @ ..] => {
                self.first_uses.entry(name_of(name)).or_insert(line);
                self.material = number_of(&mut self.names, name_of(name));
            }
            ["o" | "g", ..] if self.has_object && !self.faces.is_empty() => self.skip("its division into objects"),
            ["o" | "g", ..] => self.has_object = true,
            ["l" | "p", ..] => self.skip("its lines and points"),
            ["curv" | "curv2" | "surf", ..] => self.skip("its free-form curves and surfaces"),
            _ => {}
        }
        Ok(())
    }

    fn skip(&mut self, what: &str) {
        self.unread.insert(what.to_owned());
    }

    fn corner(&mut self, word: &str) -> Result<(), ObjFault> {
        let mut parts = word.split('/');
        let word = parts.next().unwrap_or(word);
        let count = self.positions.len();
        self.corners.push(index(word, count).ok_or_else(|| ObjFault::NoSuchVertex { word: word.to_owned(), count })?);
        let mut next = |count: usize| parts.next().and_then(|word| index(word, count));
        self.attributes
            .push(Attributes { coordinates: next(self.coordinates.len()), normal: next(self.normals.len()) });
        Ok(())
    }

    pub(super) fn finish(self, library: &Library) -> Result<Mesh, ObjError> {
        let count = self.positions.len();
        let mut paint = Paint { tints: self.tints, ..Paint::default() };
        let mut triangles = Vec::new();
        let mut smoothing = Vec::new();
        let mut given = Vec::new();
        // What each vertex has in the face that is being cut.
        let mut attributes = vec![Attributes::default(); count];
        let mut start = 0;
        for face in &self.faces {
            let range = std::mem::replace(&mut start, face.end)..face.end;
            let before = triangles.len();
            for (&vertex, &own) in self.corners[range.clone()].iter().zip(&self.attributes[range.clone()]) {
                let fault = || ObjFault::NoSuchVertex { word: (vertex + 1).to_string(), count };
                *attributes.get_mut(vertex as usize).ok_or_else(|| ObjError { line: face.line, fault: fault() })? = own;
            }
            triangulate(&self.positions, &self.corners[range], &mut triangles);
            paint.choices.resize(triangles.len(), face.material);
            smoothing.resize(triangles.len(), face.smoothing);
            for triangle in &triangles[before..] {
                let corners = triangle.map(|vertex| attributes[vertex as usize]);
                if !self.coordinates.is_empty() {
                    let place = |own: Attributes| self.coordinates.get(own.coordinates? as usize).copied();
                    paint.coordinates.push(corners.map(|own| place(own).unwrap_or_default()));
                }
                if !self.normals.is_empty() {
                    given.push(corners.map(|own| *self.normals.get(own.normal? as usize)?));
                }
            }
        }
        if triangles.is_empty() {
            return Err(ObjError { line: 1, fault: ObjFault::NoFaces });
        }
        let mut normals = grouped_normals(&self.positions, &triangles, |triangle| smoothing[triangle]);
        for (normal, given) in normals.as_flattened_mut().iter_mut().zip(given.as_flattened()) {
            *normal = given.unwrap_or(*normal);
        }
        let ends = self.faces.iter().map(|face| face.end as u32).collect();
        let mesh = Mesh::from_parts(self.positions, triangles.into(), Normals::Own(normals))
            .cut_from(Polygons { corners: self.corners, ends });
        if self.names.keys().any(|name| library.get(name).is_some()) {
            paint.materials = vec![Material::new(PLAIN); self.names.len() + 1];
            for (name, &number) in &self.names {
                let undefined = || Material { name: name.clone(), ..Material::new(PLAIN) };
                paint.materials[number as usize] = library.get(name).cloned().unwrap_or_else(undefined);
            }
        }
        Ok(if paint.has_colors() || !paint.coordinates.is_empty() { mesh.with_paint(paint) } else { mesh })
    }
}

/// A name's number, from 1, in the order in which names first come.
fn number_of(names: &mut BTreeMap<String, u32>, name: String) -> u32 {
    let next = names.len() as u32 + 1;
    *names.entry(name).or_insert(next)
}

/// An index counted from 0. A negative number counts back from the `count` so far.
fn index(word: &str, count: usize) -> Option<u32> {
    let number = i64::from(word.parse::<i32>().ok()?);
    u32::try_from(if number < 0 { count as i64 + number } else { number - 1 }).ok()
}

fn coordinate(word: &str) -> Result<f32, ObjFault> {
    anim_text::parse_finite_f32(word).ok_or_else(|| ObjFault::NotANumber { word: word.to_owned() })
}

/// Exporters write `nan` for the normals and coordinates of faces with no area.
fn numbers_or_zero<const N: usize>(words: &[&str]) -> [f32; N] {
    std::array::from_fn(|axis| words.get(axis).and_then(|word| coordinate(word).ok()).unwrap_or(0.0))
}
