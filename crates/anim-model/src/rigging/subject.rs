//! What a constraint moves: a frame, or the keys of a camera, a light or a goal.

use std::collections::BTreeMap;

use anim_document::Name;
use anim_math::{EulerOrder, Placement, Rotation, Transform, Vec3};
use anim_skeleton::JointId;

use crate::frames::LocalPose;
use crate::goals::Goals;
use crate::hierarchy::Hierarchy;
use crate::property::{Angles, Keyed, Values};
use crate::tables::constraint::Moved;
use crate::tables::light::LightKind;
use crate::{Picture, PropertyId, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    Frame(JointId),
    Keys {
        /// The node that they are relative to.
        frame: Option<JointId>,
        position: Option<Keyed<Vec3>>,
        facing: Facing,
    },
}

/// The keys that say where a table's +Z points.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Facing {
    /// It has none, or follows a `target` of its own.
    Fixed,
    LookAt(Keyed<Vec3>),
    Direction(Keyed<Vec3>),
    Angles(Keyed<Angles>),
}

/// The upright rotation that points +Z along `way`.
pub(super) fn pointing(way: Vec3) -> Rotation {
    Rotation::looking(-way, Vec3::Y)
}

fn find<'a, T: Copy>(name: &Name, kind: &str, all: impl Iterator<Item = (&'a str, T)>) -> Result<T> {
    name.find(kind, &all.map(|(name, own)| (name.to_owned(), own)).collect::<BTreeMap<_, _>>())
}

impl Subject {
    /// That of the constraint called `name`.
    pub(super) fn of(
        moved: &Moved,
        name: &Name,
        hierarchy: &Hierarchy,
        goals: &Goals,
        picture: &Picture,
    ) -> Result<Self> {
        match (moved.node, &moved.figure, &moved.camera, &moved.light, &moved.goal) {
            (Some(node), None, None, None, None) => Ok(Self::Frame(node)),
            (None, Some(figure), None, None, None) => find(
                figure,
                "figure",
                hierarchy.characters.iter().filter_map(|own| Some((own.name.text.as_str(), own.stand?))),
            )
            .map(Self::Frame),
            (None, None, Some(camera), None, None) => {
                let camera = find(camera, "camera", picture.cameras.all())?;
                let facing = if camera.target.is_some() { Facing::Fixed } else { Facing::LookAt(camera.look_at) };
                Ok(Self::Keys { frame: camera.node, position: Some(camera.position), facing })
            }
            (None, None, None, Some(light), None) => {
                let (frame, position, facing) =
                    match &find(light, "light", picture.lights.iter().map(|(name, own)| (name.text.as_str(), own)))?
                        .kind
                    {
                        LightKind::Sun(sun) => (None, None, Facing::Direction(sun.direction)),
                        LightKind::Point(point) => (point.node, Some(point.position), Facing::Fixed),
                        LightKind::Spot(spot) if spot.target.is_some() => {
                            (spot.node, Some(spot.position), Facing::Fixed)
                        }
                        LightKind::Spot(spot) => (spot.node, Some(spot.position), Facing::Direction(spot.direction)),
                        _ => {
                            return Err(light
                                .origin
                                .error(format!("`{}` comes from every side, so it cannot be moved", light.text)));
                        }
                    };
                Ok(Self::Keys { frame, position, facing })
            }
            (None, None, None, None, Some(goal)) => {
                let goal = find(goal, "goal", goals.goals.iter().map(|own| (own.name.text.as_str(), &own.table)))?;
                Ok(Self::Keys {
                    frame: goal.parent,
                    position: Some(goal.position),
                    facing: goal.rotation.map_or(Facing::Fixed, Facing::Angles),
                })
            }
            _ => Err(name
                .origin
                .error("this constraint needs one of `node`, `figure`, `camera`, `light` and `goal`, and no more")),
        }
    }

    /// What it is placed in.
    pub(crate) fn frame(&self, hierarchy: &Hierarchy) -> Option<JointId> {
        match *self {
            Self::Frame(id) => hierarchy.skeleton.joints()[id.index()].parent,
            Self::Keys { frame, .. } => frame,
        }
    }

    /// The numbers that place it, unless it is a frame.
    pub(super) fn numbers(&self) -> Vec<PropertyId> {
        let Self::Keys { position, facing, .. } = *self else { return Vec::new() };
        let facing = match facing {
            Facing::Fixed => None,
            Facing::LookAt(keys) | Facing::Direction(keys) => Some(keys.ids()),
            Facing::Angles(keys) => Some(keys.ids()),
        };
        position.map(Keyed::ids).into_iter().chain(facing).flatten().collect()
    }

    /// Tells it from any other.
    pub(super) fn identity(&self) -> (Option<JointId>, Option<PropertyId>) {
        (if let Self::Frame(id) = self { Some(*id) } else { None }, self.numbers().first().copied())
    }

    /// Where it is in its frame.
    pub(crate) fn local(&self, pose: &LocalPose<'_>, values: &Values<'_>) -> Transform {
        let (position, facing) = match *self {
            Self::Frame(id) => return pose[id],
            Self::Keys { position, facing, .. } => (position.map_or(Vec3::ZERO, |own| values.get(own)), facing),
        };
        let rotation = match facing {
            Facing::Fixed => Rotation::IDENTITY,
            Facing::LookAt(point) => pointing(values.get(point) - position),
            Facing::Direction(way) => pointing(values.get(way)),
            Facing::Angles(angles) => values.rotation(angles),
        };
        Transform { translation: position, rotation, scale: Vec3::ONE }
    }

    /// Puts it somewhere in its frame. It keeps its scale.
    pub(super) fn put(
        &self,
        local: Transform,
        hierarchy: &Hierarchy,
        pose: &mut LocalPose<'_>,
        values: &mut Values<'_>,
    ) {
        let old = self.local(pose, values);
        match *self {
            Self::Frame(id) => {
                hierarchy.slide(id, local.translation, pose, values);
                hierarchy.turn(id, local.rotation, pose, values);
            }
            Self::Keys { position, facing, .. } => {
                position.inspect(|&own| values.set_vector(own, local.translation));
                let way = local.rotation * Vec3::Z;
                match facing {
                    Facing::Fixed => {}
                    Facing::LookAt(point) => {
                        values.set_vector(point, local.translation + way * values.get(point).distance(old.translation))
                    }
                    Facing::Direction(keys) => values.set_vector(keys, way),
                    Facing::Angles(angles) => {
                        values.set_angles(angles, local.rotation.to_euler(EulerOrder::Xyz).map(f64::to_degrees))
                    }
                }
            }
        }
    }

    /// Moves a camera's `look_at` along its line of sight, a `share` of the way to some `distance`. Its focus and its shadows
    /// go by that.
    pub(super) fn focus(&self, distance: f32, share: f32, values: &mut Values<'_>) {
        if let Self::Keys { position: Some(position), facing: Facing::LookAt(point), .. } = *self {
            let way = values.get(point) - values.get(position);
            values.set_vector(point, values.get(position) + way.lerp(way.normalize_or_zero() * distance, share));
        }
    }
}

/// A `local` place in a `frame`, in the world and with no scale.
pub(super) fn to_world(frame: &Placement, local: &Transform) -> Transform {
    Transform {
        translation: frame.affine.transform_point3(local.translation),
        rotation: frame.rotation * local.rotation,
        scale: Vec3::ONE,
    }
}

/// The reverse. In a frame with no size, all is at the origin.
pub(super) fn to_local(frame: &Placement, world: &Transform) -> Transform {
    let translation = Some(frame.affine.inverse().transform_point3(world.translation)).filter(|own| own.is_finite());
    Transform {
        translation: translation.unwrap_or_default(),
        rotation: (frame.rotation.inverse() * world.rotation).normalized(),
        scale: Vec3::ONE,
    }
}
