//! Nodes, figures and their joints, as one skeleton with parents first.

mod copies;
mod figure;
mod limbs;
mod performance;
mod take;

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_document::{Item, Name, join_path};
use anim_math::{Rotation, Transform, Vec3};
use anim_skeleton::{Joint, JointId, Skeleton};

pub use figure::Character;
pub use limbs::Limb;
use limbs::LimbEnd;
use performance::Edits;
pub use performance::Performance;
pub use take::Retargeting;

use crate::Result;
use crate::frames::{LocalPose, Placed, Subtree};
use crate::order::dependency_order;
use crate::property::{Reader, Values};
use crate::tables::figure::{Figure, Layer, Warp};
use crate::tables::node::{Node, Place};

/// Every frame of a scene.
#[derive(Debug, Default)]
pub struct Hierarchy {
    /// The frames' names and parents.
    pub skeleton: Skeleton,
    /// Each node's role, by [`JointId::index`].
    pub roles: Vec<Role>,
    /// The figures, in the order of the file.
    pub characters: Vec<Arc<Character>>,
    /// Nodes and joints, in the order of the file.
    pub listed: Vec<JointId>,
    /// The same by their names.
    by_name: BTreeMap<String, JointId>,
    /// The node that each copy has its keys from.
    originals: BTreeMap<JointId, JointId>,
    /// What each of a node's copies is moved by, in its parent's frame.
    offsets: BTreeMap<JointId, Transform>,
}

/// What a frame is.
#[derive(Clone, Debug)]
pub enum Role {
    /// A `[node]` of its own.
    Node(Node),
    /// The frame in which a character stands. It is not a node to users.
    Stand {
        /// The index of the figure.
        character: usize,
    },
    /// A joint of a figure.
    Joint {
        /// The index of the figure.
        character: usize,
        /// The joint's keys.
        node: Node,
    },
}

impl Role {
    /// Its keys, unless it is a stand.
    pub fn node(&self) -> Option<&Node> {
        match self {
            Self::Node(node) | Self::Joint { node, .. } => Some(node),
            Self::Stand { .. } => None,
        }
    }
}

/// A frame whose parent may not have been read yet.
struct Pending {
    name: Name,
    role: Role,
    /// Where the file names none.
    own_parent: Option<usize>,
}

impl Hierarchy {
    /// The joints of a bare capture keep their own names.
    pub(crate) fn read(root: &Item, is_bare: bool, duration: f64, reader: &mut Reader) -> Result<Self> {
        let tables = Reader::members(root, "node")?;
        let mut unread: BTreeMap<&str, &Item> = tables.iter().map(|entry| (entry.key.as_str(), &entry.item)).collect();
        let mut hierarchy = Self::default();
        let mut pending = Vec::new();
        let mut stands = Vec::new();

        let numbered = numbered_joints(root);
        for (character, (name, table, edits)) in figures(root, reader)?.into_iter().enumerate() {
            let mut figure = Character::new(name.clone(), table, edits, duration, reader)?;
            let stand = pending.len();
            reader.registry.add_rotation(figure.table.place.rotation, figure.table.place.order.unwrap_or_default());
            pending.push(Pending { name: name.clone(), role: Role::Stand { character }, own_parent: None });
            let is_numbered = |place: usize| {
                numbered.get(&place).is_some_and(|figures| figures.iter().any(|text| text.ends_with(&name.text)))
            };
            let file = figure.file.clone();
            let morphing = file.model.parts.iter().filter(|part| !part.morphs.is_empty());
            let morphing: BTreeMap<usize, _> = morphing.map(|part| (part.joint.index(), part)).collect();
            let names: Vec<String> = figure.unique_names(is_numbered).collect();
            for (index, (joint, own_name)) in file.model.skeleton.joints().iter().zip(names).enumerate() {
                let text = if is_bare { own_name } else { format!("{}/{own_name}", name.text) };
                let mut node: Node = reader
                    .table(unread.remove(text.as_str()).unwrap_or(&Item::default()), &join_path("node", &text))?;
                match morphing.get(&index) {
                    Some(part) => figure.read_morphs(part, node.morph.as_ref(), &join_path("node", &text), reader)?,
                    None => refuse_morphs(&node, &text)?,
                }
                let order = *node.place.order.get_or_insert(joint.order);
                let registry = &mut reader.registry;
                registry.add_rotation(node.place.rotation, order);
                registry.change_default(node.place.position, joint.rest.translation.as_dvec3());
                registry.change_default(
                    node.place.rotation,
                    joint.rest.rotation.to_euler(order).map(f64::to_degrees) + 0.0,
                );
                registry.change_default(node.scale, joint.rest.scale.as_dvec3());
                let own_parent = Some(joint.parent.map_or(stand, |parent| stand + 1 + parent.index()));
                pending.push(Pending {
                    name: Name { text, ..name.clone() },
                    role: Role::Joint { character, node },
                    own_parent,
                });
            }
            stands.push(stand);
            hierarchy.characters.push(Arc::new(figure));
        }
        let joint_names: Vec<String> =
            pending.iter().filter(|frame| frame.role.node().is_some()).map(|frame| frame.name.text.clone()).collect();
        for entry in tables.iter().filter(|entry| unread.contains_key(entry.key.as_str())) {
            let written = tables.iter().filter(|other| Reader::is_written(other)).map(|other| &other.key);
            Reader::must_be_written(entry, "node", written.chain(&joint_names).map(String::as_str))?;
            if let Some(character) =
                hierarchy.characters.iter().find(|c| entry.key.starts_with(&format!("{}/", c.name.text)))
            {
                let error =
                    entry.origin.error(format!("figure `{}` has no joint `{}`", character.name.text, entry.key));
                return Err(error.suggesting(&entry.key, joint_names.iter().map(String::as_str)));
            }
            let node: Node = reader.table(&entry.item, &join_path("node", &entry.key))?;
            refuse_morphs(&node, &entry.key)?;
            reader.registry.add_rotation(node.place.rotation, node.place.order.unwrap_or_default());
            pending.push(Pending {
                name: Name { text: entry.key.clone(), origin: entry.origin.clone() },
                role: Role::Node(node),
                own_parent: None,
            });
        }

        let ids = hierarchy.sort(&pending)?;
        for (character, stand) in hierarchy.characters.iter_mut().filter_map(Arc::get_mut).zip(&stands) {
            character.stand = Some(ids[*stand]);
            character.nodes = ids[stand + 1..][..character.skeleton().joints().len()].to_vec();
        }
        // A glTF file may list a child before its parent.
        let mut in_order: Vec<usize> = (0..pending.len()).collect();
        for (character, stand) in hierarchy.characters.iter().zip(stands) {
            in_order[stand + 1..]
                .iter_mut()
                .zip(&character.file.model.listed)
                .for_each(|(place, joint)| *place = stand + 1 + joint.index());
        }
        let listed = in_order.into_iter().map(|index| (&pending[index], ids[index]));
        let mut listed: Vec<_> = listed.filter(|(frame, _)| frame.role.node().is_some()).collect();
        listed.sort_by_key(|(frame, _)| frame.name.origin.offset());
        hierarchy.listed = listed.iter().map(|&(_, id)| id).collect();
        reader.nodes = listed.into_iter().map(|(frame, id)| (frame.name.text.clone(), id)).collect();
        hierarchy.add_copies(root, reader)?;
        hierarchy.by_name.clone_from(&reader.nodes);
        Ok(hierarchy)
    }

    /// The frame of the table whose keys are `["node", NAME]` or `["figure", NAME]`.
    pub fn frame_of(&self, table: &[String]) -> Option<JointId> {
        match table {
            [group, name] if group == "node" => self.by_name.get(name).copied(),
            [group, name] if group == "figure" => {
                self.characters.iter().find(|character| character.name.text == *name)?.stand
            }
            _ => None,
        }
    }

    /// The figure of which a frame is a joint.
    pub fn character_of(&self, id: JointId) -> Option<&Character> {
        if let Role::Joint { character, .. } = self.roles[id.index()] {
            Some(&self.characters[character])
        } else {
            None
        }
    }

    /// What a frame is called.
    pub fn name_of(&self, id: JointId) -> &str {
        &self.skeleton.joints()[id.index()].name
    }

    /// The path of a frame's table.
    pub fn table_of(&self, id: JointId) -> String {
        join_path(if self.node(id).is_some() { "node" } else { "figure" }, self.name_of(self.original(id)))
    }

    /// The node that a copy has its keys from; for any other frame, itself.
    pub fn original(&self, id: JointId) -> JointId {
        self.originals.get(&id).copied().unwrap_or(id)
    }

    /// What a frame is moved by in its parent's, as one of several copies.
    pub fn offset(&self, id: JointId) -> Option<Transform> {
        self.offsets.get(&id).copied()
    }

    /// Whether a frame's numbers say where it alone is in its parent's.
    fn has_own_numbers(&self, id: JointId) -> bool {
        !self.originals.contains_key(&id) && !self.offsets.contains_key(&id)
    }

    /// The node that a limb hangs from, its ends in that node's frame, and its radius; all in metres.
    pub fn capsule(&self, character: &Character, limb: &Limb, state: &Placed<'_>) -> (JointId, [Vec3; 2], f32) {
        let unit = state.get(character.table.scale);
        let ends = match limb.to {
            LimbEnd::Joint(child) => [
                Vec3::ZERO,
                self.node(character.nodes[child]).map_or(Vec3::ZERO, |node| state.get(node.place.position)),
            ],
            LimbEnd::Tip(tip) => [limb.start, tip],
            LimbEnd::Ball(center) => [center; 2],
        };
        (character.nodes[limb.from], ends.map(|end| end * unit), limb.radius * unit)
    }

    /// The name of a node that is `like` the one called `name`.
    pub fn follower_of(&self, name: &str) -> Option<&str> {
        let follows =
            |role: &Role| role.node().and_then(|node| node.like.as_ref()).is_some_and(|like| like.text == name);
        self.roles.iter().position(follows).map(|index| self.skeleton.joints()[index].name.as_str())
    }

    /// Adds the frames to the skeleton, parents first, and returns their ids.
    fn sort(&mut self, pending: &[Pending]) -> Result<Vec<JointId>> {
        let nodes = pending.iter().enumerate().filter(|(_, frame)| frame.role.node().is_some());
        let by_name: BTreeMap<String, usize> = nodes.map(|(index, frame)| (frame.name.text.clone(), index)).collect();
        let named_parents: Vec<Option<Name>> =
            pending.iter().map(|frame| self.place_of(&frame.role).parent.clone()).collect();
        let parent_of = |(frame, named): (&Pending, &Option<Name>)| {
            named.as_ref().map_or(Ok(frame.own_parent), |name| name.find("node", &by_name).map(Some))
        };
        let parents = pending.iter().zip(&named_parents).map(parent_of).collect::<Result<Vec<_>>>()?;

        let order = dependency_order(pending.len(), |index| parents[index].as_slice()).map_err(|cycle| {
            let names: Vec<&str> =
                cycle.iter().chain(&cycle[..1]).map(|&index| pending[index].name.text.as_str()).collect();
            let origin = cycle.iter().find_map(|&index| named_parents[index].as_ref()).map(|name| name.origin.clone());
            origin
                .unwrap_or_default()
                .error(format!("these nodes hang from each other in a cycle: `{}`", names.join("` → `")))
        })?;
        let mut ids: Vec<Option<JointId>> = vec![None; pending.len()];
        for index in order {
            let parent = parents[index].and_then(|parent| ids[parent]);
            let mut joint = Joint::new(&pending[index].name.text, parent, Transform::IDENTITY);
            joint.order = self.place_of(&pending[index].role).order.unwrap_or_default();
            ids[index] = Some(self.skeleton.push(joint));
            self.roles.push(pending[index].role.clone());
        }
        Ok(ids.into_iter().flatten().collect())
    }

    /// The keys that put a frame in its parent's.
    pub fn place_of<'a>(&'a self, role: &'a Role) -> &'a Place {
        match role {
            Role::Node(node) | Role::Joint { node, .. } => &node.place,
            Role::Stand { character } => &self.characters[*character].table.place,
        }
    }

    /// A frame's keys, unless it is a figure's stand.
    pub fn node(&self, id: JointId) -> Option<&Node> {
        self.roles[id.index()].node()
    }

    /// The table of each of a figure's joints.
    pub(crate) fn nodes_of(&self, character: &Character) -> impl Iterator<Item = &Node> {
        character.nodes.iter().filter_map(|&id| self.node(id))
    }

    /// The metres in a unit of a frame's `position`.
    pub fn unit(&self, id: JointId, values: &Values<'_>) -> f32 {
        if let Role::Joint { character, .. } = self.roles[id.index()] {
            values.get(self.characters[character].table.scale)
        } else {
            1.0
        }
    }

    /// Puts a frame at a `position` in the world, in `pose` and in `values`, unless its parent has no size.
    pub(crate) fn move_to(&self, id: JointId, position: Vec3, pose: &mut LocalPose<'_>, values: &mut Values<'_>) {
        let parent = self.skeleton.joints()[id.index()].parent.map(|parent| pose.placement(parent));
        let local = parent.map_or(position, |parent| parent.affine.inverse().transform_point3(position));
        if local.is_finite() {
            self.slide(id, local, pose, values);
        }
    }

    /// The same for a `translation` in its parent's frame.
    pub(crate) fn slide(&self, id: JointId, translation: Vec3, pose: &mut LocalPose<'_>, values: &mut Values<'_>) {
        pose[id].translation = translation;
        if self.has_own_numbers(id) {
            values.set_vector(self.place_of(&self.roles[id.index()]).position, translation / self.unit(id, values));
        }
    }

    /// Gives a frame a `rotation` in its parent's, in `pose` and in `values`.
    pub(crate) fn turn(&self, id: JointId, rotation: Rotation, pose: &mut LocalPose<'_>, values: &mut Values<'_>) {
        pose[id].rotation = rotation;
        let role = &self.roles[id.index()];
        let own = if let Role::Stand { character } = role {
            rotation * self.characters[*character].upright().inverse()
        } else {
            rotation
        };
        if self.has_own_numbers(id) {
            values.set_angles(
                self.place_of(role).rotation,
                own.to_euler(self.skeleton.joints()[id.index()].order).map(f64::to_degrees),
            );
        }
    }

    /// The frames of `subtree` as their numbers have them.
    pub(crate) fn pose<'a>(&self, subtree: &'a Subtree, values: &Values<'_>) -> LocalPose<'a> {
        let local = |&id: &JointId| {
            let role = &self.roles[id.index()];
            let place = self.place_of(role);
            let scale = role.node().map_or(Vec3::ONE, |node| values.get(node.scale));
            let rotation = match role {
                Role::Stand { character } => values.rotation(place.rotation) * self.characters[*character].upright(),
                _ => values.rotation(place.rotation),
            };
            let own = Transform { translation: values.get(place.position) * self.unit(id, values), rotation, scale };
            self.offset(id).map_or(own, |offset| copies::moved_by(offset, own))
        };
        LocalPose { subtree, transforms: subtree.members.iter().map(local).collect(), rigid: BTreeMap::new() }
    }
}

fn refuse_morphs(node: &Node, name: &str) -> Result<()> {
    let Some(given) = &node.morph else { return Ok(()) };
    Err(given
        .origin
        .error(format!("`{name}` has no morph targets"))
        .with_help("they are on the joint that carries a figure's mesh"))
}

/// Every `FIGURE/#INDEX` in a scene's keys and strings: by each index, the texts that come before it.
fn numbered_joints(root: &Item) -> BTreeMap<usize, Vec<String>> {
    let mut found = BTreeMap::<usize, Vec<String>>::new();
    root.for_each_text(&mut |text| {
        let pieces: Vec<&str> = text.split("/#").collect();
        for pair in pieces.windows(2) {
            let digits = pair[1].split(|letter: char| !letter.is_ascii_digit()).next().unwrap_or_default();
            digits.parse().into_iter().for_each(|index| found.entry(index).or_default().push(pair[0].to_owned()));
        }
    });
    found
}

/// Each figure, with its layers and warps.
fn figures(root: &Item, reader: &mut Reader) -> Result<Vec<(Name, Figure, Edits)>> {
    let mut figures: Vec<_> = reader
        .group::<Figure>(root, "figure")?
        .into_iter()
        .map(|(name, table)| (name, table, Edits::default()))
        .collect();
    let places: BTreeMap<String, usize> = figures.iter().map(|figure| figure.0.text.clone()).zip(0..).collect();
    for (name, layer) in reader.group::<Layer>(root, "layer")? {
        figures[layer.figure.find("figure", &places)?].2.layers.push((name, layer));
    }
    for (name, warp) in reader.group::<Warp>(root, "warp")? {
        figures[warp.figure.find("figure", &places)?].2.warps.push((name, warp));
    }
    Ok(figures)
}
