//! Writing `.glb`.

mod accessors;
mod clips;
mod materials;
mod meshes;
mod stage;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use anim_math::{Placement, Rotation, Transform};
use gltf::json::extensions::root::KhrLightsPunctual;
use gltf::json::extensions::scene::khr_lights_punctual::Light;
use gltf::json::scene::UnitQuaternion;
use gltf::json::{self, Index, Node, Root};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{INSTANCING, container};
use crate::{Clip, JointId, Model, Part};

/// A document, and its one buffer.
#[derive(Default)]
struct Writer<'a> {
    root: Root,
    binary: Vec<u8>,
    /// The nodes of its one scene.
    tops: Vec<Index<Node>>,
    extensions: BTreeSet<&'static str>,
    lights: Vec<Light>,
    /// Materials are laid out by the table of paths that reads them too, and are given their type at the end.
    materials: Vec<Value>,
    /// The places of those, by their text.
    known_materials: BTreeMap<String, Index<json::Material>>,
    /// Textures, by their images' digests and their samplers.
    textures: BTreeMap<(u64, usize), Index<json::Texture>>,
    samplers: Vec<anim_mesh::Sampler>,
    /// Images, by their digests.
    images: BTreeMap<u64, Index<json::Image>>,
    /// Meshes, by the address of their first part's.
    meshes: BTreeMap<usize, Vec<SharedMesh<'a>>>,
    skins: Vec<&'a [crate::Bone]>,
}

/// The parts that a mesh was made from, and its place.
type SharedMesh<'a> = (Vec<&'a Part>, Index<json::Mesh>);

impl Model {
    /// Writes a binary glTF file. Each joint is a node, and what cannot be on its joint's node is on one more.
    pub fn write_glb(&self, out: &mut impl Write) -> io::Result<()> {
        let mut writer = Writer::default();
        for joint in self.skeleton.joints() {
            writer.add_node(Node { name: Some(joint.name.clone()), ..placed(joint.rest) }, joint.parent.map(node_of));
        }
        let morphed = writer.add_parts(self);
        self.cameras.iter().for_each(|camera| writer.add_camera(camera));
        self.lights.iter().for_each(|light| writer.add_light(light));
        self.clips.iter().for_each(|clip| writer.add_animation(clip, &morphed));

        let Writer { mut root, binary, tops, extensions, lights, materials, .. } = writer;
        root.asset.generator = Some(given(&self.generator).unwrap_or_else(|| "Animator".to_owned()));
        root.asset.copyright = given(&self.copyright);
        root.extensions_used = extensions.into_iter().map(str::to_owned).collect();
        root.materials = materials.into_iter().map(serde_json::from_value).collect::<Result<_, _>>()?;
        if !tops.is_empty() {
            root.scene = Some(root.push(json::Scene { nodes: tops, name: None, extensions: None, extras: None }));
        }
        if !binary.is_empty() {
            let byte_length = binary.len().into();
            root.push(json::Buffer { byte_length, uri: None, name: None, extensions: None, extras: None });
        }
        if !lights.is_empty() {
            root.extensions.get_or_insert_default().khr_lights_punctual = Some(KhrLightsPunctual { lights });
        }
        container::write(out, asset_first(&root)?, binary)
    }

    /// What of its materials a glTF file cannot hold, each with the name of a material that has it.
    pub fn lost_in_glb(&self) -> impl Iterator<Item = (String, &str)> {
        let materials = self.parts.iter().filter_map(|part| part.mesh.paint()).flat_map(|paint| &paint.materials);
        materials.flat_map(|material| materials::losses(material).into_iter().map(|loss| (loss, &*material.name)))
    }
}

impl<'a> Writer<'a> {
    fn node(&mut self, index: Index<Node>) -> &mut Node {
        &mut self.root.nodes[index.value()]
    }

    fn add_node(&mut self, node: Node, parent: Option<Index<Node>>) -> Index<Node> {
        let index = self.root.push(node);
        match parent {
            Some(parent) => self.node(parent).children.get_or_insert_default().push(index),
            None => self.tops.push(index),
        }
        index
    }

    /// Returns the nodes that have morph targets, each with one of its parts.
    fn add_parts(&mut self, model: &'a Model) -> Vec<(Index<Node>, &'a Part)> {
        // The joints of a skin must have one root.
        let root_of = |bone: &crate::Bone| model.skeleton.ancestry(bone.joint).last();
        let mut skins = model.parts.iter().filter_map(|part| part.skin.as_ref());
        let is_gathered = skins.any(|skin| skin.bones.windows(2).any(|pair| root_of(&pair[0]) != root_of(&pair[1])));
        if is_gathered {
            let children = Some(std::mem::take(&mut self.tops));
            self.add_node(Node { children, ..Node::default() }, None);
        }
        let mut morphed = Vec::new();
        for parts in model.parts.chunk_by(are_one_mesh) {
            let part = &parts[0];
            let own = node_of(part.joint);
            let joint = &model.skeleton.joints()[own.value()];
            // A skinned mesh ignores its node's transform, so validators want that to be nothing.
            let is_still = |clip: &Clip| clip.tracks.get(own.value()).is_none_or(|track| !track.moves());
            let is_plain =
                joint.parent.is_none() && joint.rest == Transform::IDENTITY && model.clips.iter().all(is_still);
            let is_free = self.node(own).mesh.is_none();
            let node = if is_free && (part.skin.is_none() || (is_plain && !is_gathered)) {
                own
            } else {
                let holder = Node { name: Some(format!("{} mesh", joint.name)), ..Node::default() };
                self.add_node(holder, part.skin.is_none().then_some(own))
            };
            self.node(node).mesh = Some(self.mesh(parts));
            self.node(node).skin = part.skin.as_ref().map(|skin| self.skin(&skin.bones));
            if !part.instances.is_empty() {
                let instances = self.instances(part);
                self.node(node).extensions.get_or_insert_default().others.insert(INSTANCING.to_owned(), instances);
            }
            morphed.extend((!part.morphs.is_empty()).then_some((node, part)));
        }
        morphed
    }

    /// The `gltf` crate has no type for this extension.
    fn instances(&mut self, part: &Part) -> Value {
        self.extensions.insert(INSTANCING);
        let split = |&affine| Placement { affine, rotation: Rotation::IDENTITY }.without_shear();
        let places: Vec<Transform> = part.instances.iter().map(split).collect();
        serde_json::json!({ "attributes": {
            "TRANSLATION": self.floats(places.iter().map(|place| place.translation.to_array()), None),
            "ROTATION": self.floats(places.iter().map(|place| place.rotation.normalized().to_xyzw()), None),
            "SCALE": self.floats(places.iter().map(|place| place.scale.to_array()), None),
        } })
    }
}

/// The JSON of `root`, led by `asset`, so that the first bytes of a file say what made it.
fn asset_first(root: &Root) -> serde_json::Result<Vec<u8>> {
    let text = root.to_string()?;
    let mut members = Vec::from_iter(serde_json::from_str::<BTreeMap<&str, &RawValue>>(&text)?);
    members.sort_by_key(|&(name, _)| name != "asset");
    let members: Vec<String> = members.iter().map(|(name, value)| format!(r#""{name}":{value}"#)).collect();
    Ok(format!("{{{}}}", members.join(",")).into_bytes())
}

/// Whether two parts can be primitives of one mesh on one node.
fn are_one_mesh(a: &Part, b: &Part) -> bool {
    let weights = |part: &Part| part.morphs.iter().map(|morph| morph.weight).collect::<Vec<_>>();
    (a.joint, &a.name, &a.instances, weights(a)) == (b.joint, &b.name, &b.instances, weights(b))
        && a.skin.as_ref().map(|skin| &skin.bones) == b.skin.as_ref().map(|skin| &skin.bones)
}

fn node_of(joint: JointId) -> Index<Node> {
    Index::new(joint.index() as u32)
}

fn placed(Transform { translation, rotation, scale }: Transform) -> Node {
    let usual = Transform::IDENTITY;
    Node {
        translation: (translation != usual.translation).then(|| translation.to_array()),
        rotation: (rotation != usual.rotation).then(|| UnitQuaternion(rotation.normalized().to_xyzw())),
        scale: (scale != usual.scale).then(|| scale.to_array()),
        ..Node::default()
    }
}

fn given(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}
