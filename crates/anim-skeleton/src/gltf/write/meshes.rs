//! Meshes and skins.

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_math::{Vec2, Vec3};
use anim_mesh::{Mesh, Paint};
use gltf::json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{self, Accessor, Index};

use super::accessors::VERTICES;
use super::{Writer, given, node_of};
use crate::{Bone, Morph, Part, Skin};

type Attributes = BTreeMap<Checked<Semantic>, Index<Accessor>>;

/// Some of a mesh's triangles, as glTF's vertices. One of ours is split where its corners differ in their normals or
/// their texture coordinates.
struct Vertices {
    /// For each vertex, a corner that has it: three times its triangle, and its place in that.
    corners: Vec<usize>,
    /// The mesh's vertex that each comes from.
    sources: Vec<usize>,
    indices: Vec<u32>,
}

impl Vertices {
    fn new(mesh: &Mesh, triangles: &[usize]) -> Self {
        let source = |corner: usize| mesh.triangles()[corner / 3][corner % 3];
        let traits = |corner: usize| {
            let normal = if mesh.is_flat() { Vec3::ZERO } else { mesh.normals(corner / 3)[corner % 3] };
            let sets = mesh.paint().into_iter().flat_map(Paint::coordinate_sets);
            let places = sets.flat_map(move |set| coordinates(set, corner).to_array());
            normal.to_array().into_iter().chain(places).map(f32::to_bits)
        };
        let compare = |a: usize, b: usize| source(a).cmp(&source(b)).then_with(|| traits(a).cmp(traits(b)));
        let corner = |place: usize| 3 * triangles[place / 3] + place % 3;
        let mut places: Vec<usize> = (0..3 * triangles.len()).collect();
        places.sort_by(|&a, &b| compare(corner(a), corner(b)));
        let mut vertices = Self { corners: Vec::new(), sources: Vec::new(), indices: vec![0; places.len()] };
        for alike in places.chunk_by(|&a, &b| compare(corner(a), corner(b)).is_eq()) {
            alike.iter().for_each(|&place| vertices.indices[place] = vertices.corners.len() as u32);
            vertices.corners.push(corner(alike[0]));
            vertices.sources.push(source(corner(alike[0])) as usize);
        }
        vertices
    }

    /// Each one's item of a `list` that goes by the mesh's vertices.
    fn gather<'a, T: Copy>(&'a self, list: &'a [T], missing: T) -> impl Iterator<Item = T> + 'a {
        self.sources.iter().map(move |&vertex| list.get(vertex).copied().unwrap_or(missing))
    }
}

fn coordinates(set: &[[Vec2; 3]], corner: usize) -> Vec2 {
    set.get(corner / 3).map_or(Vec2::ZERO, |triangle| triangle[corner % 3])
}

impl<'a> Writer<'a> {
    /// A primitive for each material of each part. Nodes with like parts share it.
    pub(super) fn mesh(&mut self, parts: &'a [Part]) -> Index<json::Mesh> {
        let first = &parts[0];
        let address = Arc::as_ptr(&parts[0].mesh).addr();
        let is_alike = |(a, b): (&&Part, &Part)| {
            Arc::ptr_eq(&a.mesh, &b.mesh)
                && (&a.name, &a.morphs, &a.skin, &a.tangents) == (&b.name, &b.morphs, &b.skin, &b.tangents)
        };
        let mut known = self.meshes.get(&address).into_iter().flatten();
        if let Some((_, index)) = known.find(|(own, _)| own.len() == parts.len() && own.iter().zip(parts).all(is_alike))
        {
            return *index;
        }
        let mut primitives = Vec::new();
        for part in parts {
            let mut groups = BTreeMap::<u32, Vec<usize>>::new();
            for triangle in 0..part.mesh.triangles().len() {
                let choice = part.mesh.paint().and_then(|paint| paint.choices.get(triangle).copied());
                groups.entry(choice.unwrap_or(0)).or_default().push(triangle);
            }
            primitives.extend(groups.values().map(|triangles| self.primitive(part, triangles)));
        }
        let (names, weights): (Vec<&str>, Vec<f32>) =
            first.morphs.iter().map(|morph| (&*morph.name, morph.weight)).unzip();
        let names = names.iter().any(|name| !name.is_empty()).then(|| serde_json::json!({ "targetNames": names }));
        let index = self.root.push(json::Mesh {
            name: given(&first.name),
            primitives,
            weights: (!weights.is_empty()).then_some(weights),
            extensions: None,
            extras: names.and_then(|names| serde_json::value::to_raw_value(&names).ok()),
        });
        self.meshes.entry(address).or_default().push((parts.iter().collect(), index));
        index
    }

    fn primitive(&mut self, part: &Part, triangles: &[usize]) -> Primitive {
        let mesh = &*part.mesh;
        let vertices = &Vertices::new(&part.mesh, triangles);
        let mut attributes = Attributes::from([(Valid(Semantic::Positions), self.vectors(vertices, mesh.positions()))]);
        let indices = Some(self.indices(&vertices.indices));
        // A reader shades a mesh with no normals flat, however it is bent.
        let has_normals = !mesh.is_flat();
        let has_tangents = !mesh.is_flat() && !part.tangents.is_empty();
        if has_normals {
            let normals = vertices.corners.iter().map(|corner| mesh.normals(corner / 3)[corner % 3].to_array());
            attributes.insert(Valid(Semantic::Normals), self.floats(normals, VERTICES));
        }
        if has_tangents {
            let unit = |(along, side): (Vec3, f32)| along.normalize_or(Vec3::X).extend(1f32.copysign(side)).to_array();
            let tangents = vertices.gather(&part.tangents, (Vec3::X, 1.0)).map(unit);
            attributes.insert(Valid(Semantic::Tangents), self.floats(tangents, VERTICES));
        }
        let material = mesh.paint().and_then(|paint| self.paint(paint, triangles[0], vertices, &mut attributes));
        part.skin.iter().for_each(|skin| self.influences(skin, vertices, &mut attributes));
        let any = |list: fn(&Morph) -> &Vec<Vec3>| part.morphs.iter().any(|morph| !list(morph).is_empty());
        let bends_normals = any(|morph| &morph.normal_offsets);
        let bends_tangents = any(|morph| &morph.tangent_offsets);
        let target = |morph: &Morph| MorphTarget {
            positions: Some(self.vectors(vertices, &morph.offsets)),
            normals: (has_normals && bends_normals).then(|| self.vectors(vertices, &morph.normal_offsets)),
            tangents: (has_tangents && bends_tangents).then(|| self.vectors(vertices, &morph.tangent_offsets)),
        };
        let targets = (!part.morphs.is_empty()).then(|| part.morphs.iter().map(target).collect());
        Primitive {
            attributes,
            indices,
            material,
            mode: Valid(Mode::Triangles),
            targets,
            extensions: None,
            extras: None,
        }
    }

    fn vectors(&mut self, vertices: &Vertices, list: &[Vec3]) -> Index<Accessor> {
        self.floats(vertices.gather(list, Vec3::ZERO).map(|vector| vector.to_array()), VERTICES)
    }

    /// Adds the vertices' colours and texture coordinates to `attributes`, and returns the material of `triangle`.
    fn paint(
        &mut self,
        paint: &Paint,
        triangle: usize,
        vertices: &Vertices,
        attributes: &mut Attributes,
    ) -> Option<Index<json::Material>> {
        let tints = vertices.gather(&paint.tints, Vec3::ONE).map(|tint| tint.clamp(Vec3::ZERO, Vec3::ONE));
        if !paint.opacities.is_empty() {
            let colors = tints.zip(vertices.gather(&paint.opacities, 1.0));
            let colors = colors.map(|(tint, opacity)| tint.extend(opacity.clamp(0.0, 1.0)).to_array());
            attributes.insert(Valid(Semantic::Colors(0)), self.floats(colors, VERTICES));
        } else if !paint.tints.is_empty() {
            attributes.insert(Valid(Semantic::Colors(0)), self.floats(tints.map(|tint| tint.to_array()), VERTICES));
        }
        let sets: Vec<_> = paint.coordinate_sets().take_while(|set| !set.is_empty()).collect();
        for (number, set) in (0..).zip(&sets) {
            let places = vertices.corners.iter().map(|&corner| coordinates(set, corner).to_array());
            attributes.insert(Valid(Semantic::TexCoords(number)), self.floats(places, VERTICES));
        }
        paint.material(triangle).map(|material| self.material(material, sets.len()))
    }

    fn influences(&mut self, skin: &Skin, vertices: &Vertices, attributes: &mut Attributes) {
        for set in 0..skin.width.div_ceil(4) {
            let four = |&vertex: &usize| -> ([u16; 4], [f32; 4]) {
                let own = skin.influences.chunks(skin.width).nth(vertex).unwrap_or(&[(0, 1.0)]);
                let four = [0, 1, 2, 3].map(|slot| own.get(4 * set + slot).copied().unwrap_or_default());
                (four.map(|influence| influence.0), four.map(|influence| influence.1))
            };
            let (joints, weights): (Vec<_>, Vec<_>) = vertices.sources.iter().map(four).unzip();
            attributes.insert(Valid(Semantic::Joints(set as u32)), self.joints(&joints));
            attributes.insert(Valid(Semantic::Weights(set as u32)), self.floats(weights, VERTICES));
        }
    }

    pub(super) fn skin(&mut self, bones: &'a [Bone]) -> Index<json::Skin> {
        if let Some(index) = self.skins.iter().position(|known| *known == bones) {
            return Index::new(index as u32);
        }
        self.skins.push(bones);
        let matrix = |bone: &Bone| -> [f32; 16] {
            let columns = bone.inverse_bind.to_cols_array_2d();
            std::array::from_fn(|at| columns[at / 4].get(at % 4).copied().unwrap_or(f32::from(at == 15)))
        };
        let inverse_bind_matrices = Some(self.floats(bones.iter().map(matrix), None));
        let joints = bones.iter().map(|bone| node_of(bone.joint)).collect();
        self.root.push(json::Skin {
            joints,
            inverse_bind_matrices,
            skeleton: None,
            name: None,
            extensions: None,
            extras: None,
        })
    }
}
