//! A figure in a scene: its file, its motion and its nodes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anim_document::{Data, Item, Name, join_path};
use anim_math::{Rotation, Vec3};
use anim_skeleton::{Clip, JointId, Part, Skeleton};

use super::limbs::{Limb, limbs};
use super::performance::{Edits, Performance};
use crate::assets::FigureFile;
use crate::property::{Keyed, Reader, number};
use crate::tables::figure::Figure;
use crate::{PropertyId, Result};

/// A `[figure]`, with its file read and its motion edited.
#[derive(Debug)]
pub struct Character {
    /// Its name, and where that is written.
    pub name: Name,
    /// Its keys.
    pub table: Figure,
    /// What its file holds.
    pub file: Arc<FigureFile>,
    /// What it does.
    pub performance: Performance,
    /// For each joint, whether the performance moves its translation, its rotation and its scale.
    pub moves: Vec<[bool; 3]>,
    /// The frame that it stands in, once the hierarchy is sorted.
    pub(crate) stand: Option<JointId>,
    /// The scene's node for each joint.
    pub nodes: Vec<JointId>,
    /// The capsules that it is drawn and collided with.
    pub limbs: Vec<Limb>,
    /// The weights of the morph targets of each joint that has any, by its id in the file.
    morphs: BTreeMap<JointId, Vec<Keyed<f32>>>,
    /// Each part's subdivision surface, if it has one.
    pub surfaces: Vec<Option<anim_mesh::Subdivision>>,
}

impl Character {
    pub(super) fn new(name: Name, table: Figure, edits: Edits, duration: f64, reader: &mut Reader) -> Result<Self> {
        let performance = Performance::new(&name, &table, edits, duration, reader)?;
        let file = reader.assets.figure(&table.file, table.own_skeleton())?;
        let limbs = limbs(&file.model.skeleton, &performance.clip);
        let moves = file.model.skeleton.ids().map(|id| performance.moves(id)).collect();
        let written = anim_document::Item { origin: name.origin.clone(), ..Default::default() };
        let surfaces = file
            .model
            .parts
            .iter()
            .map(|part| table.smoothing.of_deformed(&part.mesh, true, &written))
            .collect::<Result<_>>()?;
        Ok(Self {
            surfaces,
            name,
            table,
            file,
            performance,
            moves,
            limbs,
            morphs: BTreeMap::new(),
            stand: None,
            nodes: Vec::new(),
        })
    }

    /// Its file's skeleton, whose ids are not the scene's.
    pub fn skeleton(&self) -> &Skeleton {
        &self.file.model.skeleton
    }

    /// The scene's nodes for the joints that are posed: those of its skins, or all where it has none.
    pub fn bones(&self) -> Vec<JointId> {
        let skins = self.file.model.parts.iter().filter_map(|part| part.skin.as_ref());
        let bound: BTreeSet<JointId> = skins.flat_map(|skin| skin.bones()).map(|bone| bone.joint).collect();
        let bones = self.skeleton().ids().filter(|id| bound.is_empty() || bound.contains(id));
        bones.map(|id| self.nodes[id.index()]).collect()
    }

    /// The file's up axis.
    pub fn up(&self) -> Vec3 {
        self.table.up.unwrap_or_else(|| self.file.up(&self.performance.clip))
    }

    /// What the figure is turned by for its `up`.
    pub fn upright(&self) -> Rotation {
        self.table.up.map_or(Rotation::IDENTITY, |up| Rotation::between(up, Vec3::Y))
    }

    /// The place among its file's clips of the one that it plays, if it plays one of those.
    pub fn own_clip(&self) -> Option<usize> {
        let model = &self.file.model;
        let chosen = self.table.take.clip_of(model)?;
        let is_own = self.table.motion.as_ref().is_none_or(|motion| motion.path == self.table.file.path);
        model.clips.iter().position(|clip| std::ptr::eq(clip, chosen)).filter(|_| is_own)
    }

    /// The clips of its file that it does not play, each with its name, or else `#INDEX`.
    pub fn other_clips(&self) -> impl Iterator<Item = (String, &Clip)> {
        let own = self.own_clip();
        let others = self.file.model.clips.iter().enumerate().filter(move |(index, _)| Some(*index) != own);
        others.map(|(index, clip)| {
            (if clip.name().is_empty() { format!("#{index}") } else { clip.name().to_owned() }, clip)
        })
    }

    /// The weight of each of a part's morph targets.
    pub fn weights_of(&self, part: &Part) -> &[Keyed<f32>] {
        self.morphs.get(&part.joint).map_or(&[], Vec::as_slice)
    }

    /// Those that its motion sets, at a time of the scene.
    pub(crate) fn performed_weights(&self, time: f64) -> impl Iterator<Item = (PropertyId, f32)> {
        let clip = &self.performance.clip;
        let time = clip.locate(self.performance.clip_time(time));
        self.morphs.iter().flat_map(move |(&joint, weights)| {
            weights
                .iter()
                .enumerate()
                .filter_map(move |(target, weight)| Some((weight.id(0), clip.weight(joint, target, time)?)))
        })
    }

    /// The joints of a ragdoll that are too small to be bodies stay as they were when it was let go.
    pub(crate) fn acting_time(&self, time: f64) -> f64 {
        self.table.ragdoll.as_ref().map_or(time, |ragdoll| time.min(ragdoll.release))
    }

    /// Makes a number of each morph target of `part`, whose joint's `table` may have `given` weights.
    pub(super) fn read_morphs(
        &mut self,
        part: &Part,
        given: Option<&Item>,
        table: &str,
        reader: &mut Reader,
    ) -> Result<()> {
        let path = join_path(table, "morph");
        let names = || part.morphs.iter().map(|morph| morph.name.as_str()).filter(|name| !name.is_empty());
        let mut items: Vec<Option<&Item>> = vec![None; part.morphs.len()];
        if let Some(given) = given {
            let listed =
                if given.is_table() { &[] } else { given.list("morph", "a list of numbers, or a table of them")? };
            if let (Data::List(_), true) = (&given.data, listed.len() != items.len()) {
                return Err(given.must_be("morph", &format!("a list of {} numbers", items.len())));
            }
            items.iter_mut().zip(listed).for_each(|(item, own)| *item = Some(own));
            for entry in &given.entries {
                let target = entry.key.parse().ok().or(part.morphs.iter().position(|morph| morph.name == entry.key));
                let missing =
                    format!("there is no morph target `{}`: the mesh has {}, numbered from 0", entry.key, items.len());
                let item = target.and_then(|target| items.get_mut(target));
                *item.ok_or_else(|| entry.origin.error(missing).suggesting(&entry.key, names()))? = Some(&entry.item);
            }
        }
        let mut weights = Vec::new();
        for (target, (morph, item)) in part.morphs.iter().zip(items).enumerate() {
            let weight = number(morph.weight.into()).keyed(
                item,
                &format!("{path}.{target}"),
                "The weight of a morph target.",
                reader,
            )?;
            if !morph.name.is_empty() && morph.name.parse::<usize>().is_err() {
                reader.registry.add_alias(join_path(&path, &morph.name), weight.id(0));
            }
            weights.push(weight);
        }
        self.morphs.insert(part.joint, weights);
        Ok(())
    }

    /// A name that an earlier joint has gets `#` and the joint's index. A glTF node is called `#INDEX` instead, by its
    /// place in the file, where `is_numbered` says that the scene calls it so.
    pub(super) fn unique_names(&self, is_numbered: impl Fn(usize) -> bool) -> impl Iterator<Item = String> {
        let mut names: Vec<String> = self.skeleton().joints().iter().map(|joint| joint.name.clone()).collect();
        let listed = self.file.model.listed.iter().enumerate().filter(|_| self.file.bvh.is_none());
        for (place, joint) in
            listed.filter(|&(place, _)| is_numbered(place) && self.skeleton().find(&format!("#{place}")).is_none())
        {
            names[joint.index()] = format!("#{place}");
        }
        let mut taken = BTreeSet::new();
        names.into_iter().enumerate().map(move |(index, mut name)| {
            while name.is_empty() || !taken.insert(name.clone()) {
                name = format!("{name}#{index}");
            }
            name
        })
    }
}
