//! Figures, and the edits to their motion.

use anim_document::{Data, FileName, Item, Name};
use anim_math::{DVec3, Vec3};
use anim_raster::Color;
use anim_skeleton::{PositionChannels, Skinning};

use super::body::Ragdoll;
use super::cage::Smoothing;
use super::material::SurfaceMaterial;
use super::node::Place;
use crate::Result;
use crate::property::{
    Keyed, Quantity, choice, color, declare, file, flag, name, number, optional, raw, read_numbers, required, table,
};

/// The words for an up axis.
pub const AXES: &[(&str, Vec3)] =
    &[("y", Vec3::Y), ("z", Vec3::Z), ("x", Vec3::X), ("-y", Vec3::NEG_Y), ("-z", Vec3::NEG_Z), ("-x", Vec3::NEG_X)];

declare! {
    /// A jointed figure. Its joints are nodes named `FIGURE/JOINT`, and `[node."FIGURE/JOINT"]` adds to one.
    struct Figure {
        /// A BVH or glTF file.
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
        /// How a glTF file's skins are blended.
        skinning: Skinning = choice(&[("linear", Skinning::Linear), ("dual-quaternion", Skinning::DualQuaternion)]),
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
        /// A BVH or glTF file, retargeted if its skeleton differs; the figure's own if left out.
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
        /// Which clip of a glTF file, by its name or its index from 0; the first if left out.
        clip: Option<Name> = optional(raw("a name or a number", read_clip)),
        /// Whether a BVH file's position channels replace joints' offsets or add to them; detected if left out.
        positions: Option<PositionChannels> = optional(choice(&[("replace", PositionChannels::Replace), ("add", PositionChannels::Add)])),
        /// Seconds from one frame to the next, in place of the file's.
        frame_time: Option<f64> = optional(required().within(1e-6, 1e3)),
        /// The part of the motion that is used, in seconds.
        trim: Option<[f64; 2]> = optional(raw("`[from, to]`", read_trim)),
        /// For retargeting, the joint of the motion that drives each joint of the figure; `""` for none.
        map: Option<Vec<(Name, Name)>> = optional(raw("a table of `JOINT = \"JOINT\"`", read_map)),
    }
}

fn read_clip(item: &Item, key: &str) -> Result<Name> {
    let text = if let Data::Text(text) = &item.data { text.to_string() } else { item.count(key)?.to_string() };
    Ok(Name { text, origin: item.origin.clone() })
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
