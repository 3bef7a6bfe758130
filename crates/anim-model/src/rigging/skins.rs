//! Nodes' shapes that bend with a figure or with other nodes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anim_document::{Item, Origin};
use anim_math::{Affine3, Vec3};
use anim_skeleton::{Bone, JointId, Part, Segment, Skin};

use crate::hierarchy::Hierarchy;
use crate::property::Reader;
use crate::{Placed, Result};

const MOST_BONES: usize = 1000;

/// A shape with few triangles has its edges cut to this share of its usual bone, so that it can bend.
const EDGE: f32 = 0.2;
const FEW_TRIANGLES: usize = 10_000;

#[derive(Debug, Default)]
pub(crate) struct Skins {
    /// By the node whose shape is bent.
    pub(crate) bindings: BTreeMap<JointId, Binding>,
    /// Every frame that a change to would change a binding.
    pub(crate) frames: BTreeSet<JointId>,
}

#[derive(Debug)]
pub(crate) struct Binding {
    node: JointId,
    pub(crate) time: Option<f64>,
    bones: Vec<JointId>,
    /// The index of the figure that those are of.
    character: Option<usize>,
    origin: Origin,
}

impl Skins {
    pub(crate) fn read(root: &Item, hierarchy: &Hierarchy, reader: &Reader) -> Result<Self> {
        let figures: BTreeMap<String, usize> =
            hierarchy.characters.iter().map(|own| own.name.text.clone()).zip(0..).collect();
        let mut skins = Self::default();
        for id in hierarchy.skeleton.ids() {
            let Some((node, table)) = hierarchy.node(id).and_then(|node| Some((node, node.skin.as_ref()?))) else {
                continue;
            };
            let item =
                root.get("node").and_then(|nodes| nodes.get(hierarchy.name_of(hierarchy.original(id)))?.get("skin"));
            let origin = item.map(|item| item.origin.clone()).unwrap_or_default();
            let character = table.figure.as_ref().map(|name| name.find("figure", &figures)).transpose()?;
            let bones: Vec<JointId> = match (character, &table.nodes) {
                _ if node.shape.is_none() => return Err(origin.error("a node needs a `shape` to have a `skin`")),
                _ if hierarchy.original(id) != id => {
                    return Err(origin.error("a node with a `skin` cannot have copies"));
                }
                (Some(character), None) => hierarchy.characters[character].nodes.clone(),
                (None, Some(names)) if !names.is_empty() => {
                    names.iter().map(|name| name.find("node", &reader.nodes)).collect::<Result<_>>()?
                }
                _ => return Err(origin.error("a `skin` needs either a `figure` or some `nodes`")),
            };
            if bones.len() > MOST_BONES {
                return Err(origin.error(format!("a `skin` has a limit of {MOST_BONES} bones")));
            }
            skins.frames.extend(bones.iter().chain([&id]).flat_map(|&frame| hierarchy.skeleton.ancestry(frame)));
            skins.bindings.insert(id, Binding { node: id, time: table.time, bones, character, origin });
        }
        Ok(skins)
    }
}

impl Binding {
    /// Its shape as it is in the world in the pose that it is bound in, with its weights.
    pub(crate) fn bind(&self, hierarchy: &Hierarchy, pose: &Placed<'_>) -> Result<Option<Part>> {
        let Some((node, shape)) = hierarchy.node(self.node).and_then(|node| Some((node, node.shape.as_ref()?))) else {
            return Ok(None);
        };
        let (mesh, scale) = shape.mesh(&pose.values);
        let mut mesh = node.textured(mesh).transformed(pose.world(self.node).affine * Affine3::from_scale(scale));
        let segments = self.segments(hierarchy, pose);
        let mut lengths: Vec<f32> =
            segments.iter().map(|own| own.ends[0].distance(own.ends[1])).filter(|&own| own > 0.0).collect();
        lengths.sort_by(f32::total_cmp);
        if let Some(usual) = lengths.get(lengths.len() / 2).filter(|_| mesh.triangles().len() < FEW_TRIANGLES) {
            let edge = (EDGE * usual).max((mesh.area() / FEW_TRIANGLES as f32).sqrt());
            let is_long = |index: usize| {
                (0..3).any(|corner| {
                    mesh.triangle(index).0[corner].distance(mesh.triangle(index).0[(corner + 1) % 3]) > edge
                })
            };
            if (0..mesh.triangles().len()).any(is_long) {
                mesh = mesh.with_short_edges(edge);
            }
        }
        let mut part = Part::new(self.node, Arc::new(mesh));
        let bones = self.bones.iter().map(|&bone| Bone::new(bone, pose.world(bone).affine.inverse())).collect();
        part.skin = Some(Skin::automatic(&part.mesh, bones, &segments).map_err(|error| self.origin.error(error))?);
        Ok(Some(part))
    }

    fn segments(&self, hierarchy: &Hierarchy, pose: &Placed<'_>) -> Vec<Segment> {
        let index: BTreeMap<JointId, u16> = self.bones.iter().copied().zip(0..).collect();
        if let Some(character) = self.character.map(|own| &hierarchy.characters[own]) {
            let capsules = character.limbs.iter().map(|limb| hierarchy.capsule(character, limb, pose));
            return capsules
                .map(|(node, ends, _)| Segment {
                    bone: index[&node],
                    ends: ends.map(|end| pose.world(node).affine.transform_point3(end)),
                })
                .collect();
        }
        let at = |node: JointId| pose.world(node).position();
        let above = |node: JointId| hierarchy.skeleton.ancestry(node).skip(1).find(|own| index.contains_key(own));
        let mut segments: Vec<Segment> = index
            .keys()
            .filter_map(|&node| {
                above(node).map(|parent| Segment { bone: index[&parent], ends: [at(parent), at(node)] })
            })
            .collect();
        // A last bone goes on as the one before it does.
        let inner: BTreeSet<u16> = segments.iter().map(|own| own.bone).collect();
        let last = |(&node, &bone): (&JointId, &u16)| Segment {
            bone,
            ends: [at(node), at(node) + above(node).map_or(Vec3::ZERO, |parent| at(node) - at(parent))],
        };
        segments.extend(index.iter().filter(|(_, bone)| !inner.contains(bone)).map(last));
        segments
    }
}
