//! Making the target's clip.
//!
//! Each matched joint turns in the world as its match does. The paths of the hips and the ankles are scaled by the ratio of
//! the legs, and the legs reach for the ankles by inverse kinematics, so a foot that was planted still is.

use std::collections::BTreeMap;

use anim_math::{Placement, Rotation, Transform, Vec3};

use super::bones::{Link, links, place};
use super::{Fit, Matches, RetargetError};
use crate::anatomy::{Limb, Stance};
use crate::ik::{Foothold, stand_on};
use crate::{Clip, JointId};

pub(super) struct Transfer<'a> {
    source: Stance<'a>,
    target: Stance<'a>,
    links: BTreeMap<JointId, Link>,
    /// The target's highest matched joint, and its match.
    tops: [JointId; 2],
    /// The source's legs, each with the target's.
    legs: Option<[[Limb; 2]; 2]>,
    /// From the source's world to the target's.
    turn: Rotation,
    ratio: f32,
    lift: f32,
}

impl<'a> Transfer<'a> {
    pub(super) fn new(source: Stance<'a>, target: Stance<'a>, matches: &Matches) -> Result<Self, RetargetError> {
        let (&top, &leader) = matches.first_key_value().ok_or(RetargetError::NoMatches)?;
        let legs = source.parts.zip(target.parts).map(|(from, to)| [0, 1].map(|side| [from.legs[side], to.legs[side]]));
        let size = |body: &Stance<'_>, joint: JointId| {
            body.world.iter().map(|own| own.position().distance(body.at(joint))).fold(0.0, f32::max)
        };
        let ratio = legs.map_or(size(&target, top) / size(&source, leader), |[left, right]| {
            (target.length(left[1]) + target.length(right[1])) / (source.length(left[0]) + source.length(right[0]))
        });
        let ratio = if ratio.is_normal() { ratio } else { 1.0 };
        let lift = legs.map_or(0.0, |legs| {
            let lowest = |world: Vec<Placement>| {
                legs.map(|leg| world[leg[0][2].index()].position().dot(source.up))
                    .into_iter()
                    .fold(f32::INFINITY, f32::min)
            };
            let mut lows: Vec<f32> =
                source.clip.times().map(|time| lowest(source.clip.world(source.skeleton, time))).collect();
            lows.sort_by(f32::total_cmp);
            let [left, right] = legs.map(|leg| depth(&target, &target.world, leg[1][2], target.axes() * Vec3::Y));
            left.max(right) - lows[lows.len() / 10] * ratio
        });
        let turn = target.heading() * source.heading().inverse();
        let top = target.parts.filter(|_| legs.is_some()).map_or(top, |parts| parts.hips);
        Ok(Self {
            links: links(&source, &target, matches),
            source,
            target,
            tops: [top, leader],
            legs,
            turn,
            ratio,
            lift,
        })
    }

    fn mapped(&self, point: Vec3) -> Vec3 {
        self.turn * point * self.ratio + self.target.up * self.lift
    }

    pub(super) fn clip(&self) -> (Clip, Fit) {
        let (source, target) = (&self.source, &self.target);
        let mut world = Vec::new();
        let mut fit = Fit::default();
        let mut sum = 0.0;
        let mut count = 0.0;
        let clip = Clip::record(target.skeleton, source.clip.frame_time(), source.clip.frames(), |time, pose| {
            let given = source.clip.world(source.skeleton, time);
            self.turn_joints(&given, pose, &mut world);
            match self.legs {
                Some(legs) => self.plant(legs, &given, pose, &world),
                None => {
                    let [top, leader] = self.tops;
                    target.skeleton.shift(
                        pose,
                        top,
                        self.mapped(given[leader.index()].position()) - world[top.index()].position(),
                    );
                }
            }
            target.skeleton.place(pose, &mut world);
            for (joint, angle) in self.strays(&given, &world) {
                fit.worst = fit.worst.filter(|worst| worst.1 >= angle).or(Some((joint, angle)));
                sum += f64::from(angle);
                count += 1.0;
            }
        });
        (clip, Fit { mean: (sum / f64::max(count, 1.0)) as f32, ..fit })
    }

    fn turn_joints(&self, given: &[Placement], pose: &mut [Transform], world: &mut Vec<Placement>) {
        let skeleton = self.target.skeleton;
        pose.copy_from_slice(&self.target.pose);
        world.clear();
        for (id, joint) in skeleton.ids().zip(skeleton.joints()) {
            let above = joint.parent.map_or(Placement::IDENTITY, |parent| world[parent.index()]);
            if let Some(link) = self.links.get(&id) {
                let rotation = given[link.source.index()].rotation * link.offset;
                let swing =
                    link.bone.and_then(|bone| Some(Rotation::between(rotation * bone.way, bone.wanted(given)?)));
                pose[id.index()].rotation =
                    (above.rotation.inverse() * self.turn * swing.unwrap_or_default() * rotation).normalized();
            }
            world.push(above * pose[id.index()]);
        }
    }

    /// Moves the hips, and puts each ankle at its place, or as far above it as keeps the foot out of the floor.
    fn plant(&self, legs: [[Limb; 2]; 2], given: &[Placement], pose: &mut [Transform], world: &[Placement]) {
        let (source, target) = (&self.source, &self.target);
        let up = target.up;
        // Hips are matched between the thighs, since rigs put the hip joint itself at different heights.
        let thighs =
            legs.map(|[from, to]| self.mapped(given[from[0].index()].position()) - world[to[0].index()].position());
        target.skeleton.shift(pose, self.tops[0], thighs[0].midpoint(thighs[1]));
        let width =
            |stance: &Stance<'_>, side: usize| stance.at(legs[0][side][0]).distance(stance.at(legs[1][side][0]));
        let wider = 0.5 * (width(target, 1) - self.ratio * width(source, 0));
        let foothold = |side: usize| {
            let [from, leg] = legs[side];
            let as_it_turns = |joint: JointId, way: Vec3| {
                world[joint.index()].rotation * target.world[joint.index()].rotation.inverse() * target.axes() * way
            };
            // Wider hips have their feet wider apart, by a way that turns with the foot and so is still while that is.
            let outwards = as_it_turns(leg[2], Vec3::X * [1.0, -1.0][side]).reject_from_normalized(up);
            let place = self.mapped(given[from[2].index()].position()) + outwards * wider;
            Foothold {
                leg,
                place: place + up * (depth(target, world, leg[2], up) - place.dot(up)).max(0.0),
                rotation: world[leg[2].index()].rotation,
                knee: as_it_turns(leg[0], Vec3::Z),
            }
        };
        let footholds = [0, 1].map(foothold);
        // A leg that is nearly straight bends much for a little, so the hips rise with the lower of the feet.
        let rise = |own: &Foothold| (own.place - target.skeleton.placement(pose, own.leg[2]).position()).dot(up);
        let rise = rise(&footholds[0]).min(rise(&footholds[1])).max(0.0);
        target.skeleton.shift(pose, self.tops[0], up * rise);
        stand_on(target.skeleton, pose, self.tops[0], up, &footholds);
    }

    /// The radians by which each bone points away from its source's.
    fn strays(&self, given: &[Placement], world: &[Placement]) -> impl Iterator<Item = (JointId, f32)> {
        self.links.iter().filter_map(|(&joint, link)| {
            let bone = link.bone?;
            let own = (place(world, bone.end) - world[joint.index()].position()).try_normalize()?;
            let wanted = self.turn * bone.wanted(given)?;
            Some((joint, libm::atan2f(own.cross(wanted).length(), own.dot(wanted))))
        })
    }
}

/// How far the lowest point of a foot is below its ankle.
fn depth(body: &Stance<'_>, world: &[Placement], ankle: JointId, up: Vec3) -> f32 {
    let points = body.skeleton.points_below(ankle, 4).into_iter();
    points.map(|point| (world[ankle.index()].position() - place(world, point)).dot(up)).fold(0.0, f32::max)
}
