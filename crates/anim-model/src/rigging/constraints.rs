//! Parent, aim and path constraints.

use std::collections::BTreeMap;

use anim_document::{Item, Name};
use anim_math::{Placement, Rotation, Transform, Vec3};
use anim_skeleton::JointId;

use super::subject::{Facing, Subject, pointing, to_local, to_world};
use crate::frames::LocalPose;
use crate::goals::Goals;
use crate::hierarchy::Hierarchy;
use crate::property::{Keyed, Reader, Values};
use crate::tables::constraint::{self as tables, Aim, Axes, ConstraintKind, Parent, Track};
use crate::{Picture, Result};

#[derive(Debug)]
pub(crate) struct Constraint {
    pub(super) name: Name,
    pub(crate) subject: Subject,
    pub(crate) rule: Rule,
    influence: Keyed<f32>,
}

#[derive(Debug)]
pub(crate) enum Rule {
    Parent(Parent),
    Aim(Aim),
    Path(Track),
}

/// What a constraint takes over of a frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hold<'a> {
    /// The constraint's name.
    pub name: &'a str,
    /// The times from and to which a parent constraint acts. The others always do.
    pub span: Option<[f64; 2]>,
    /// Whether it sets the frame's position.
    pub moves: bool,
    /// Whether it sets its rotation.
    pub turns: bool,
    /// The share that it takes.
    pub influence: Keyed<f32>,
}

/// What a parent constraint has from the poses at its start and its end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grip {
    /// Where its subject is in the frame of what holds it.
    held: Transform,
    /// Where that was left in its own frame, and where its keys had it then.
    left: Option<[Transform; 2]>,
}

/// A frame with its scale left out, so that a hand in centimetres holds things in metres.
fn rigid(frame: Placement) -> Placement {
    Placement::IDENTITY * Transform { translation: frame.position(), rotation: frame.rotation, scale: Vec3::ONE }
}

impl Constraint {
    /// In the order of the file, but that the parent constraints of each subject take their turns by their starts.
    pub(super) fn read_all(
        root: &Item,
        hierarchy: &Hierarchy,
        goals: &Goals,
        picture: &Picture,
        reader: &mut Reader,
    ) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for (name, table) in reader.some_of_group::<tables::Constraint>(root, "constraint", |table| {
            !tables::Constraint::holds_particles(table)
        })? {
            let (moved, rule) = match table.kind {
                ConstraintKind::Parent(own) => (own.moved.clone(), Rule::Parent(own)),
                ConstraintKind::Aim(own) => (own.moved.clone(), Rule::Aim(own)),
                ConstraintKind::Path(own) => (own.moved.clone(), Rule::Path(own)),
                ConstraintKind::Sphere(_) => continue,
            };
            let subject = Subject::of(&moved, &name, hierarchy, goals, picture)?;
            let constraint = Self { name, subject, rule, influence: moved.influence };
            constraint.check()?;
            all.push(constraint);
        }
        let mut turns = BTreeMap::<_, Vec<usize>>::new();
        all.iter()
            .enumerate()
            .filter(|(_, own)| own.span().is_some())
            .for_each(|(index, own)| turns.entry(own.subject.identity()).or_default().push(index));
        let mut places: Vec<usize> = (0..all.len()).collect();
        for slots in turns.into_values() {
            let mut sorted = slots.clone();
            let start = |index: usize| all[index].span().map_or(0.0, |span| span[0]);
            sorted.sort_by(|&a, &b| start(a).total_cmp(&start(b)));
            sorted.into_iter().zip(slots).for_each(|(index, slot)| places[index] = slot);
        }
        let mut placed: Vec<(usize, Self)> = places.into_iter().zip(all).collect();
        placed.sort_by_key(|own| own.0);
        Ok(placed.into_iter().map(|own| own.1).collect())
    }

    fn check(&self) -> Result<()> {
        let fault = match (&self.rule, self.subject) {
            (Rule::Parent(Parent { start: Some(start), end: Some(end), .. }), _) if end < start => {
                "`end` must not be before `start`"
            }
            (Rule::Aim(Aim { axes, .. }) | Rule::Path(Track { axes, .. }), _)
                if axes.axis.try_normalize().is_none() =>
            {
                "`axis` cannot be zero"
            }
            (Rule::Aim(_), Subject::Keys { facing: Facing::Fixed, .. }) => {
                "this has nothing to aim: it is a point, or has a `target` of its own, or is a goal with no `rotation`"
            }
            _ => return Ok(()),
        };
        Err(self.name.origin.error(fault))
    }

    pub(crate) fn hold_on(&self, frame: JointId) -> Option<Hold<'_>> {
        matches!(self.subject, Subject::Frame(own) if own == frame).then(|| Hold {
            name: &self.name.text,
            span: self.span(),
            moves: !matches!(self.rule, Rule::Aim(_)),
            turns: !matches!(self.rule, Rule::Path(Track { turns: false, .. })),
            influence: self.influence,
        })
    }

    /// The node that it goes by.
    pub(super) fn leader(&self) -> Option<JointId> {
        match &self.rule {
            Rule::Parent(parent) => Some(parent.to),
            Rule::Aim(aim) => Some(aim.target),
            Rule::Path(_) => None,
        }
    }

    /// The times from and to which it holds its subject, if it is a parent constraint.
    pub(crate) fn span(&self) -> Option<[f64; 2]> {
        let Rule::Parent(Parent { start, end, .. }) = &self.rule else { return None };
        Some([start.unwrap_or(f64::NEG_INFINITY), end.unwrap_or(f64::INFINITY)])
    }

    /// Its grip, from the pose in which it takes hold.
    pub(crate) fn take_hold(&self, hierarchy: &Hierarchy, pose: &LocalPose<'_>, values: &Values<'_>) -> Grip {
        let place = to_world(&pose.frame(self.subject.frame(hierarchy)), &self.subject.local(pose, values));
        Grip { held: to_local(&rigid(pose.frame(self.leader())), &place), left: None }
    }

    /// The same once it has let go, from the pose in which it does. Its subject's own keys had it at `keyed` then.
    pub(crate) fn let_go(
        &self,
        grip: Grip,
        keyed: Transform,
        hierarchy: &Hierarchy,
        pose: &LocalPose<'_>,
        values: &Values<'_>,
    ) -> Grip {
        let frame = pose.frame(self.subject.frame(hierarchy));
        Grip { left: Some([to_local(&frame, &self.held(&grip, pose, values)), keyed]), ..grip }
    }

    /// Where it holds its subject, in the world.
    fn held(&self, grip: &Grip, pose: &LocalPose<'_>, values: &Values<'_>) -> Transform {
        let mut held = grip.held;
        if let Rule::Parent(parent) = &self.rule {
            held.translation = parent.position.map_or(held.translation, |own| values.get(own));
            held.rotation = parent.rotation.map_or(held.rotation, |own| values.rotation(own));
        }
        to_world(&rigid(pose.frame(self.leader())), &held)
    }

    /// Moves its subject, whose own keys have it at `keyed`. Without its `grip`, a parent constraint does nothing.
    pub(crate) fn apply(
        &self,
        time: f64,
        grip: Option<&Grip>,
        keyed: Transform,
        hierarchy: &Hierarchy,
        pose: &mut LocalPose<'_>,
        values: &mut Values<'_>,
    ) {
        let influence = values.get(self.influence);
        let frame = pose.frame(self.subject.frame(hierarchy));
        let own = self.subject.local(pose, values);
        let turned = |axes: &Axes, way: Vec3| frame.rotation.inverse() * pointing(way) * axes.rotation().inverse();
        let mut distance = None;
        let wanted = match (&self.rule, grip, self.span()) {
            _ if influence == 0.0 => return,
            (Rule::Parent(_), Some(Grip { left: Some([left, then]), .. }), Some([_, end])) if time > end => Transform {
                translation: left.translation + (keyed.translation - then.translation),
                rotation: (keyed.rotation * then.rotation.inverse() * left.rotation).normalized(),
                ..own
            },
            (Rule::Parent(_), Some(grip), Some([start, _])) if time >= start => {
                to_local(&frame, &self.held(grip, pose, values))
            }
            (Rule::Parent(_), ..) => return,
            (Rule::Aim(aim), ..) => {
                let way = pose.placement(aim.target).affine.transform_point3(values.get(aim.offset))
                    - to_world(&frame, &own).translation;
                let Some(direction) = way.try_normalize() else { return };
                distance = Some(way.length());
                Transform { rotation: turned(&aim.axes, direction), ..own }
            }
            (Rule::Path(track), ..) => {
                let progress = values.get(track.progress);
                let (translation, way) =
                    track.points.at(track.points.length()
                        * if track.points.is_ring() { progress } else { progress.clamp(0.0, 1.0) });
                Transform {
                    translation,
                    rotation: if track.turns { pointing(way) * track.axes.rotation().inverse() } else { own.rotation },
                    ..own
                }
            }
        };
        // A camera that only rides a path goes on looking at its own point.
        let subject = match (&self.rule, self.subject) {
            (Rule::Path(Track { turns: false, .. }), Subject::Keys { frame, position, .. }) => {
                Subject::Keys { frame, position, facing: Facing::Fixed }
            }
            _ => self.subject,
        };
        subject.put(
            if influence < 1.0 { own.interpolate(&wanted, influence) } else { wanted },
            hierarchy,
            pose,
            values,
        );
        distance.inspect(|&distance| self.subject.focus(distance, influence, values));
    }
}

impl Axes {
    /// What takes +Z to `axis`, and +Y as near as may be to `up`.
    fn rotation(&self) -> Rotation {
        let is_along = self.axis.normalize_or_zero().cross(self.up.normalize_or_zero()).length() < 1e-3;
        Rotation::looking(
            -self.axis,
            if is_along { Rotation::between(Vec3::Z, self.axis.normalize()) * Vec3::Y } else { self.up },
        )
    }
}
