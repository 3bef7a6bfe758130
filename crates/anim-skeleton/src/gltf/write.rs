//! Writing `.glb`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use anim_math::{Transform, Vec3};
use anim_mesh::{Material, Texture, Wrapping};
use serde_json::{Value, json};

use super::container;
use crate::clip::{Interpolation, Keys};
use crate::{Clip, Model, Part, Skin};

const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;

/// The lists of a document, and its one buffer.
#[derive(Default)]
struct Writer {
    lists: BTreeMap<&'static str, Vec<Value>>,
    binary: Vec<u8>,
    images: Vec<Arc<Texture>>,
}

impl Model {
    /// Writes a binary glTF file. Each joint is a node, and a part that cannot be on its joint's is one more.
    pub fn write_glb(&self, out: &mut impl Write) -> io::Result<()> {
        let mut writer = Writer::default();
        let mut roots = Vec::new();
        for joint in self.skeleton.joints() {
            let rest = joint.rest;
            let node = json!({
                "name": joint.name,
                "translation": rest.translation.to_array(),
                "rotation": rest.rotation.normalized().to_xyzw(),
                "scale": rest.scale.to_array(),
            });
            writer.add_node(node, joint.parent.map(|parent| parent.index()), &mut roots);
        }
        // The joints of a skin must have one root.
        let root_of = |bone: &crate::Bone| self.skeleton.ancestry(bone.joint).last();
        let mut skins = self.parts.iter().filter_map(|part| part.skin.as_ref());
        let is_gathered = skins.any(|skin| skin.bones.windows(2).any(|pair| root_of(&pair[0]) != root_of(&pair[1])));
        if is_gathered {
            roots = vec![writer.push("nodes", json!({ "children": roots }))];
        }
        let mut part_nodes = Vec::new();
        for part in &self.parts {
            let (own, joint) = (part.joint.index(), &self.skeleton.joints()[part.joint.index()]);
            // A skinned mesh ignores its node's transform, so validators want that to be nothing.
            let is_still = |clip: &Clip| clip.tracks.get(own).is_none_or(|track| *track == Default::default());
            let is_plain =
                joint.parent.is_none() && joint.rest == Transform::IDENTITY && self.clips.iter().all(is_still);
            let node = if !part_nodes.contains(&own) && (part.skin.is_none() || (is_plain && !is_gathered)) {
                own
            } else {
                writer.add_node(json!({}), part.skin.is_none().then_some(own), &mut roots)
            };
            let (mesh, skin) = (writer.mesh(part), part.skin.as_ref().map(|skin| writer.skin(skin)));
            let entry = &mut writer.lists.entry("nodes").or_default()[node];
            entry["mesh"] = mesh.into();
            skin.inspect(|&skin| entry["skin"] = skin.into());
            part_nodes.push(node);
        }
        self.clips.iter().for_each(|clip| writer.animation(clip, self.parts.iter().zip(part_nodes.iter().copied())));

        let mut root = json!({ "asset": { "version": "2.0", "generator": "Animator" } });
        if !roots.is_empty() {
            (root["scene"], root["scenes"]) = (json!(0), json!([{ "nodes": roots }]));
        }
        if !writer.binary.is_empty() {
            root["buffers"] = json!([{ "byteLength": writer.binary.len() }]);
        }
        writer.lists.into_iter().for_each(|(name, list)| root[name] = list.into());
        container::write(out, serde_json::to_vec(&root)?, writer.binary)
    }
}

impl Writer {
    fn push(&mut self, list: &'static str, item: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(item);
        list.len() - 1
    }

    fn add_node(&mut self, node: Value, parent: Option<usize>, roots: &mut Vec<usize>) -> usize {
        let index = self.push("nodes", node);
        match parent
            .and_then(|parent| self.lists.get_mut("nodes")?.get_mut(parent))
            .map(|parent| &mut parent["children"])
        {
            Some(Value::Array(children)) => children.push(index.into()),
            Some(none) => *none = json!([index]),
            None => roots.push(index),
        }
        index
    }

    fn view(&mut self, bytes: impl IntoIterator<Item = u8>, is_of_vertices: bool) -> usize {
        let start = self.binary.len().next_multiple_of(4);
        self.binary.resize(start, 0);
        self.binary.extend(bytes);
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.binary.len() - start });
        if is_of_vertices {
            view["target"] = ARRAY_BUFFER.into();
        }
        self.push("bufferViews", view)
    }

    fn floats<const N: usize>(&mut self, elements: impl IntoIterator<Item = [f32; N]>, is_of_vertices: bool) -> usize {
        let elements: Vec<[f32; N]> = elements.into_iter().collect();
        let extreme = |pick: fn(f32, f32) -> f32| {
            (0..N).map(|part| elements.iter().map(|element| element[part]).reduce(pick)).collect::<Vec<_>>()
        };
        let view = self.view(elements.as_flattened().iter().flat_map(|number| number.to_le_bytes()), is_of_vertices);
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).unwrap_or(&"MAT4");
        let (count, min, max) = (elements.len(), extreme(f32::min), extreme(f32::max));
        self.push("accessors", json!({ "bufferView": view, "componentType": FLOAT, "type": shape, "count": count, "min": min, "max": max }))
    }

    /// A primitive for each material, with a vertex for each corner, since normals and coordinates are by corner.
    fn mesh(&mut self, part: &Part) -> usize {
        let (mesh, paint, mut groups) = (&part.mesh, part.mesh.paint(), BTreeMap::<u32, Vec<usize>>::new());
        for triangle in 0..mesh.triangles().len() {
            groups
                .entry(paint.and_then(|paint| paint.choices.get(triangle).copied()).unwrap_or(0))
                .or_default()
                .push(triangle);
        }
        let primitives: Vec<Value> = groups.values().map(|triangles| self.primitive(part, triangles)).collect();
        let mut mesh = json!({ "primitives": primitives });
        if !part.morphs.is_empty() {
            mesh["weights"] = part.morphs.iter().map(|morph| morph.weight).collect();
        }
        self.push("meshes", mesh)
    }

    fn primitive(&mut self, part: &Part, triangles: &[usize]) -> Value {
        let (mesh, paint) = (&part.mesh, part.mesh.paint());
        let vertices =
            || triangles.iter().flat_map(|&triangle| mesh.triangles()[triangle]).map(|vertex| vertex as usize);
        let vectors = |list: &[Vec3], missing: Vec3| {
            vertices().map(|vertex| list.get(vertex).unwrap_or(&missing).to_array()).collect::<Vec<_>>()
        };
        let normals = triangles.iter().flat_map(|&triangle| mesh.normals(triangle).map(|normal| normal.to_array()));
        let mut attributes = json!({ "POSITION": self.floats(vectors(mesh.positions(), Vec3::ZERO), true), "NORMAL": self.floats(normals, true) });
        let material = paint.and_then(|paint| paint.material(triangles[0]));
        if let Some(paint) = paint {
            if !paint.tints.is_empty() {
                attributes["COLOR_0"] = self.floats(vectors(&paint.tints, Vec3::ONE), true).into();
            }
            if material.is_some_and(|material| material.texture.is_some()) {
                let places =
                    triangles.iter().flat_map(|&triangle| paint.coordinates.get(triangle).copied().unwrap_or_default());
                attributes["TEXCOORD_0"] = self.floats(places.map(|place| place.to_array()), true).into();
            }
        }
        for (skin, set) in part.skin.iter().flat_map(|skin| (0..skin.width.div_ceil(4)).map(move |set| (skin, set))) {
            let four = |vertex: usize| -> [(u16, f32); 4] {
                let own = skin.influences.chunks(skin.width).nth(vertex).unwrap_or(&[(0, 1.0)]);
                std::array::from_fn(|slot| own.get(4 * set + slot).copied().unwrap_or_default())
            };
            let view = self.view(vertices().flat_map(four).flat_map(|(bone, _)| bone.to_le_bytes()), true);
            let joints = json!({ "bufferView": view, "componentType": UNSIGNED_SHORT, "type": "VEC4", "count": 3 * triangles.len() });
            attributes[format!("JOINTS_{set}")] = self.push("accessors", joints).into();
            attributes[format!("WEIGHTS_{set}")] =
                self.floats(vertices().map(|vertex| four(vertex).map(|(_, weight)| weight)), true).into();
        }
        let mut primitive = json!({ "attributes": attributes });
        material.inspect(|material| primitive["material"] = self.material(material).into());
        if !part.morphs.is_empty() {
            let target =
                |morph: &crate::Morph| json!({ "POSITION": self.floats(vectors(&morph.offsets, Vec3::ZERO), true) });
            primitive["targets"] = part.morphs.iter().map(target).collect();
        }
        primitive
    }

    fn material(&mut self, material: &Material) -> usize {
        let mut base =
            json!({ "baseColorFactor": material.color.min(Vec3::ONE).extend(1.0).to_array(), "metallicFactor": 0 });
        if let Some(texture) = &material.texture {
            let source = self.images.iter().position(|known| Arc::ptr_eq(known, texture)).unwrap_or_else(|| {
                let (view, kind) = (self.view(texture.file().0.iter().copied(), false), texture.file().1);
                self.images.push(texture.clone());
                self.push("images", json!({ "bufferView": view, "mimeType": kind }))
            });
            let [across, down] = material.wrapping.map(|wrapping| match wrapping {
                Wrapping::Mirror => 33648,
                Wrapping::Clamp => 33071,
                // Repeating, which is also the default of glTF.
                _ => 10497,
            });
            let sampler = self.push("samplers", json!({ "wrapS": across, "wrapT": down }));
            base["baseColorTexture"] =
                json!({ "index": self.push("textures", json!({ "source": source, "sampler": sampler })) });
        }
        material.roughness.inspect(|&roughness| base["roughnessFactor"] = roughness.into());
        let emission = material.emission.min(Vec3::ONE).to_array();
        self.push("materials", json!({ "pbrMetallicRoughness": base, "emissiveFactor": emission, "doubleSided": true }))
    }

    fn skin(&mut self, skin: &Skin) -> usize {
        let matrix = |bone: &crate::Bone| -> [f32; 16] {
            let columns = bone.inverse_bind.to_cols_array_2d();
            std::array::from_fn(|at| columns[at / 4].get(at % 4).copied().unwrap_or(f32::from(at == 15)))
        };
        let joints: Vec<usize> = skin.bones.iter().map(|bone| bone.joint.index()).collect();
        let matrices = self.floats(skin.bones.iter().map(matrix), false);
        self.push("skins", json!({ "joints": joints, "inverseBindMatrices": matrices }))
    }

    /// Every channel is written at the clip's frames, unless it has keys of its own.
    fn animation<'a>(&mut self, clip: &Clip, parts: impl Iterator<Item = (&'a Part, usize)>) {
        let times = || (0..clip.frames()).map(|frame| frame as f64 * clip.frame_time());
        let (mut samplers, mut channels, mut frames) = (Vec::new(), Vec::new(), None);
        let mut add = |writer: &mut Self, (node, path): (usize, &str), (own, kind): Timing<'_>, output: usize| {
            let input = match own {
                Some(own) => writer.floats(own.iter().map(|&time| [time]), false),
                None => *frames.get_or_insert_with(|| writer.floats(times().map(|time| [time as f32]), false)),
            };
            channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
            samplers.push(json!({ "input": input, "output": output, "interpolation": kind }));
        };
        for (node, track) in clip.tracks.iter().enumerate() {
            for (path, keys) in [("translation", &track.translations), ("scale", &track.scales)]
                .into_iter()
                .filter(|(_, keys)| !keys.values.is_empty())
            {
                let output = self.floats(keys.values.iter().map(|value| value.to_array()), false);
                add(self, (node, path), timing(keys), output);
            }
            if !track.rotations.values.is_empty() {
                let output = self.floats(without_sign_flips(&track.rotations), false);
                add(self, (node, "rotation"), timing(&track.rotations), output);
            }
        }
        for (part, node) in
            parts.filter(|(part, _)| !part.morphs.is_empty() && clip.weight(part.joint, 0, clip.locate(0.0)).is_some())
        {
            let at = |time: f64| {
                let weight = move |(target, morph): (usize, &crate::Morph)| {
                    [clip.weight(part.joint, target, clip.locate(time)).unwrap_or(morph.weight)]
                };
                part.morphs.iter().enumerate().map(weight)
            };
            let output = self.floats(times().flat_map(at), false);
            add(self, (node, "weights"), (None, "LINEAR"), output);
        }
        if !channels.is_empty() {
            let name = Some(clip.name()).filter(|name| !name.is_empty()).unwrap_or("motion");
            self.push("animations", json!({ "name": name, "samplers": samplers, "channels": channels }));
        }
    }
}

/// A channel's own times if it has any, and its interpolation.
type Timing<'a> = (Option<&'a [f32]>, &'static str);

fn timing<T>(keys: &Keys<T>) -> Timing<'_> {
    let kind = match keys.interpolation {
        Interpolation::Step => "STEP",
        Interpolation::Linear => "LINEAR",
        Interpolation::Cubic => "CUBICSPLINE",
    };
    (keys.times.as_deref(), kind)
}

/// Some players take the long way between a quaternion and one near its negative.
fn without_sign_flips(keys: &Keys<[f32; 4]>) -> impl Iterator<Item = [f32; 4]> {
    keys.values.iter().scan([0.0; 4], |before, &own| {
        let is_flipped = before.iter().zip(own).map(|(a, b)| a * b).sum::<f32>() < 0.0;
        *before = if is_flipped && keys.interpolation != Interpolation::Cubic { own.map(|part| -part) } else { own };
        Some(*before)
    })
}
