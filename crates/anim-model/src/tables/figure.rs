//! Figures, and the edits to their motion.

use std::sync::Arc;

use anim_document::{Data, FileName, Item, Name};
use anim_math::{DVec3, Vec3};
use anim_raster::Color;
use anim_skeleton::{Mend, Path, PositionChannels, Skinning};

use super::body::Ragdoll;
use super::cage::Smoothing;
use super::constraint::{POINTS, read_path};
use super::material::SurfaceMaterial;
use super::node::{Place, SKINNINGS};
use crate::Result;
use crate::property::{
    Field, FieldDoc, Keyed, Quantity, Reader, choice, color, declare, file, flag, name, number, optional, raw,
    read_numbers, required, table,
};

/// The words for an up axis.
pub const AXES: &[(&str, Vec3)] =
    &[("y", Vec3::Y), ("z", Vec3::Z), ("x", Vec3::X), ("-y", Vec3::NEG_Y), ("-z", Vec3::NEG_Z), ("-x", Vec3::NEG_X)];

declare! {
    /// A jointed figure. Its joints are nodes named `FIGURE/JOINT`, and `[node."FIGURE/JOINT"]` adds to one.
    struct Figure {
        /// A BVH, glTF, VRM, FBX or NumPy file; see [files](files.md).
        file: FileName = file(),
        /// Metres for each unit of the file. It converts the figure only: what hangs from a joint is in metres.
        scale: Keyed<f32> = number(1.0).positive(),
        /// The file's up axis. If it is given, the figure is turned to make that +Y.
        up: Option<Vec3> = optional(choice(AXES)),
        /// Another file whose motion is retargeted to this figure, in place of its own.
        motion: Option<FileName> = optional(file()),
        /// Whether the motion jumps back to its start when it ends, rather than holding its last frame.
        repeat: bool = flag(false),
        /// Whether it repeats with no seam instead, going on from where it has got to.
        cycle: bool = flag(false),
        /// It [walks](rigs.md#paths-and-ground) along a smooth curve through these points at its own pace, with its feet planted. They are in metres, and `position` and `rotation` move them.
        path: Option<Arc<Path>> = optional(raw(POINTS, read_path)),
        /// A node on whose shape it walks, and on those of the nodes that hang from that.
        ground: Option<Name> = optional(name()),
        /// How its skins are blended.
        skinning: Skinning = choice(SKINNINGS),
        /// The colour of its limbs, and of meshes that have none.
        color: Keyed<Color> = color(0xe08a3c),
        /// Of its limbs, as a share of the usual; 0 hides them. A figure with meshes shows them only if it is given.
        thickness: Keyed<f32> = number(1.0).at_least(0.0),
        /// Lets it fall.
        ragdoll: Option<Ragdoll> = optional(table("a [ragdoll](#ragdolls)")),
        ..smoothing: Smoothing,
        ..take: Take,
        ..place: Place,
        ..material: SurfaceMaterial,
    }

    /// More motion on a figure. Layers are applied in the order of the file, after warps.
    struct Layer {
        /// The figure that it moves.
        figure: Name = name(),
        /// Another file, retargeted if its skeleton differs; the figure's own if left out.
        file: Option<FileName> = optional(file()),
        /// How much of it shows. Key it for a cross-fade.
        weight: Keyed<f32> = number(1.0).within(0.0, 1.0),
        /// Whether its difference from its first frame is added, rather than its pose blended in.
        additive: bool = flag(false),
        /// The joints that it moves, with all that hangs from them; all if left out.
        mask: Option<Vec<Name>> = optional(name()),
        /// When it starts, in seconds.
        start: f64 = number(0.0),
        /// Whether it is moved along the ground and turned, to start from where the motion under it is then.
        follow: bool = flag(true),
        /// Whether it starts again when it ends.
        repeat: bool = flag(false),
        /// Whether it repeats with no seam instead, going on from where it has got to.
        cycle: bool = flag(false),
        /// Whether it is retimed so that its poses come when the most alike of the figure's do, and takes the figure's heading, to morph between the two.
        align: bool = flag(false),
        ..take: Take,
    }

    /// A pin that a figure's motion bends smoothly to meet. The joints that it does not name keep their pose there.
    /// Warps at one time are one pin.
    struct Warp {
        /// The figure whose motion it is.
        figure: Name = name(),
        /// When, in seconds.
        time: f64 = required().within(0.0, 1e5),
        /// The moment of the unwarped motion that is to come then.
        from: Option<f64> = optional(required().at_least(0.0)),
        /// Joints' rotations in degrees, each in its joint's own order.
        rotation: Option<Vec<(Name, DVec3)>> = optional(raw("a table of `JOINT = [x, y, z]`", read_vectors)),
        /// Joints' positions, in the file's units.
        position: Option<Vec<(Name, DVec3)>> = optional(raw("a table of `JOINT = [x, y, z]`", read_vectors)),
    }

    struct Take {
        /// Which clip of a glTF or an FBX file, by its name or its index from 0; the first if left out. With `false` there is none, and the rest pose is left for curves to move.
        clip: Option<ClipChoice> = optional(raw("a name, a number or `false`", read_clip)),
        /// Whether a BVH file's position channels replace joints' offsets or add to them; detected if left out.
        positions: Option<PositionChannels> = optional(choice(&[("replace", PositionChannels::Replace), ("add", PositionChannels::Add)])),
        /// For a motion that is an [array](files.md#arrays): a figure's file with the same joints, or a body model.
        skeleton: Option<FileName> = optional(file()),
        /// Seconds from one frame to the next, in place of the file's.
        frame_time: Option<f64> = optional(required().within(1e-6, 1e3)),
        /// The part of the motion that is used, in seconds.
        trim: Option<[f64; 2]> = optional(raw("`[from, to]`", read_trim)),
        /// For retargeting, the joint of the motion that drives each joint of the figure; `""` for none.
        map: Option<Vec<(Name, Name)>> = optional(raw("a table of `JOINT = \"JOINT\"`", read_map)),
        /// For retargeting, where the motion's skeleton stands upright on flat feet: a time in the motion, or the first frame of a file.
        reference: Option<Reference> = optional(TimeOrFile),
        /// Any of `"jitter"`, `"mirror"`, `"floor"`, `"travel"`, `"skate"`, `"center"` and `"in-place"`: see [mending](characters.md#mending-captures).
        mend: Option<Vec<Mend>> = optional(raw("a list of words", read_mends)),
    }
}

/// Which of a file's motions is played.
#[derive(Clone, Debug)]
pub enum ClipChoice {
    /// None.
    Rest,
    /// One of the file's, by its name or its index.
    Named(Name),
}

/// Where a skeleton is found standing.
#[derive(Clone, Debug)]
pub enum Reference {
    /// At these seconds of its motion.
    Time(f64),
    /// In the first frame of this.
    File(FileName),
}

struct TimeOrFile;

impl Field<Reference> for TimeOrFile {
    fn read(&self, item: Option<&Item>, place: &crate::property::Place<'_>, reader: &mut Reader) -> Result<Reference> {
        match place.require(item)? {
            Item { data: Data::Text(_), .. } => file().read(item, place, reader).map(Reference::File),
            item => Ok(Reference::Time(read_numbers(item, place.key, &[], &required().at_least(0.0))?[0])),
        }
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { value: "a number, or a file".to_owned(), ..FieldDoc::default() }
    }
}

impl Figure {
    /// The skeleton of its own file. That of the table is its `motion`'s, where it has one.
    pub(crate) fn own_skeleton(&self) -> Option<&FileName> {
        self.take.skeleton.as_ref().filter(|_| self.motion.as_ref().is_none_or(|motion| motion.path == self.file.path))
    }
}

impl Take {
    /// The clip that it chooses, if the file has that.
    pub fn clip_of<'a>(&self, model: &'a anim_skeleton::Model) -> Option<&'a anim_skeleton::Clip> {
        match &self.clip {
            None => model.clips.first(),
            Some(ClipChoice::Rest) => None,
            Some(ClipChoice::Named(name)) => model.clip(&name.text),
        }
    }
}

fn read_mends(item: &Item, key: &str) -> Result<Vec<Mend>> {
    let words = item.list(key, "a list of words")?.iter();
    let mut mends: Vec<Mend> = words.map(|word| choice(Mend::WORDS).of(word, key)).collect::<Result<_>>()?;
    mends.sort_unstable();
    mends.dedup();
    Ok(mends)
}

fn read_clip(item: &Item, key: &str) -> Result<ClipChoice> {
    let text = match &item.data {
        Data::Flag(false) => return Ok(ClipChoice::Rest),
        Data::Text(text) => text.to_string(),
        _ => item.count(key)?.to_string(),
    };
    Ok(ClipChoice::Named(Name { text, origin: item.origin.clone() }))
}

fn read_trim(item: &Item, key: &str) -> Result<[f64; 2]> {
    match read_numbers(item, key, &["0", "1"], &required().at_least(0.0))?[..] {
        [from, to] if from <= to => Ok([from, to]),
        _ => Err(item.origin.error(format!("`{key}` must not end before it starts"))),
    }
}

fn by_joint<T>(item: &Item, key: &str, read: impl Fn(&Item) -> Result<T>) -> Result<Vec<(Name, T)>> {
    if !item.is_table() {
        return Err(item.must_be(key, "a table with a key for each joint"));
    }
    item.entries
        .iter()
        .map(|entry| Ok((Name { text: entry.key.clone(), origin: entry.origin.clone() }, read(&entry.item)?)))
        .collect()
}

fn read_vectors(item: &Item, key: &str) -> Result<Vec<(Name, DVec3)>> {
    by_joint(item, key, |vector| Ok(DVec3::from_slice(&read_numbers(vector, key, Vec3::COMPONENTS, &required())?)))
}

fn read_map(item: &Item, key: &str) -> Result<Vec<(Name, Name)>> {
    by_joint(item, key, |source| Ok(Name { text: source.text(key)?.to_owned(), origin: source.origin.clone() }))
}
