//! Mending captures. This file has the mends that move the whole figure.

mod jitter;
mod mirror;
mod skate;

use anim_math::{Rotation, Transform, Vec3};

use crate::anatomy::{Feet, Humanoid, Rig, smoothed};
use crate::{Clip, JointId, Skeleton};

/// The seconds to each side over which the hips' sway is told from their travel.
const SWAY: f64 = 0.6;

/// A change to a capture. They are listed in the order in which they are best made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Mend {
    /// Smooths it a little, and then more wherever it still has [jitter](crate::FlawKind::Jitter).
    Jitter,
    /// Swaps left and right.
    Mirror,
    /// Stands it at height 0, and lifts it wherever it would go through that floor.
    Floor,
    /// Has the body travel as its planted feet say, so that a walk on the spot goes forwards.
    Travel,
    /// The same, and then holds each planted foot still by bending its leg, and lifts one that scuffs the floor in a step.
    Skate,
    /// Starts it over the origin, facing +Z, or -Y where Z is up.
    Center,
    /// Takes out its travel along the floor, and keeps its sway.
    InPlace,
}

impl Mend {
    /// Each, and the word for it in a scene and on the command line.
    pub const WORDS: &[(&str, Self)] = &[
        ("jitter", Self::Jitter),
        ("mirror", Self::Mirror),
        ("floor", Self::Floor),
        ("travel", Self::Travel),
        ("skate", Self::Skate),
        ("center", Self::Center),
        ("in-place", Self::InPlace),
    ];
}

impl Clip {
    /// The clip after a mend, on a floor that faces `up`. None if that needs legs, and the skeleton has none.
    pub fn mended(&self, skeleton: &Skeleton, mend: Mend, up: Vec3) -> Option<Self> {
        let rig = Rig::new(skeleton, self);
        match mend {
            Mend::Jitter => Some(jitter::removed(skeleton, self)),
            Mend::Mirror => Some(mirror::mirrored(&rig, up)),
            Mend::Travel => Some(travelling(&rig, &Feet::new(&rig, up)?)),
            Mend::Skate => {
                let clip = self.mended(skeleton, Mend::Travel, up)?;
                let rig = Rig::new(skeleton, &clip);
                // A knee that is nearly straight may snap as its foot is held.
                Some(jitter::as_calm_as(skeleton, &skate::removed(&rig, &Feet::new(&rig, up)?, up), self))
            }
            Mend::Floor => Some(grounded(&rig, up)),
            Mend::Center => Some(centred(&rig, up)),
            Mend::InPlace => {
                let route = smoothed(&route(&rig), self.frames_in(SWAY));
                Some(carried(&rig, |frame| {
                    Transform::from_translation((route[0] - route[frame]).reject_from_normalized(up))
                }))
            }
        }
    }

    /// Whether its body stays where it is while the ground slides by under its feet.
    pub fn is_on_the_spot(&self, skeleton: &Skeleton, up: Vec3) -> bool {
        Feet::new(&Rig::new(skeleton, self), up).is_some_and(|feet| {
            let travel = feet.route[0].distance(feet.route[feet.route.len() - 1]);
            feet.slides.iter().sum::<Vec3>().length() > (2.0 * travel).max(0.1 * feet.leg)
        })
    }

    fn frames_in(&self, seconds: f64) -> usize {
        (seconds / self.frame_time()).round() as usize
    }

    /// The same frames, each after `change`, which is given its number.
    fn changed(&self, skeleton: &Skeleton, mut change: impl FnMut(usize, &mut [Transform])) -> Self {
        self.remade(
            skeleton,
            self.frame_time(),
            self.frames(),
            |time| time,
            |time, pose| change(self.frames_in(time), pose),
        )
    }
}

/// What moves the whole figure: its hips, or the joint that slides if that is above them.
fn carrier(rig: &Rig<'_>) -> Option<JointId> {
    let hips = Humanoid::find(rig).map(|body| body.hips);
    let sliding =
        rig.clip.carrier(rig.skeleton).filter(|&own| hips.is_none_or(|hips| rig.skeleton.is_above(own, hips)));
    sliding.or(hips).or(rig.skeleton.roots().next())
}

/// Where the hips are in each frame.
fn route(rig: &Rig<'_>) -> Vec<Vec3> {
    let hips = Humanoid::find(rig).map(|body| body.hips).or(carrier(rig));
    let place =
        |time: f64| hips.map(|hips| rig.skeleton.placement(&rig.clip.pose(rig.skeleton, time), hips).position());
    rig.clip.times().map(|time| place(time).unwrap_or_default()).collect()
}

/// The clip with each frame moved by a rigid `motion` of the world.
fn carried(rig: &Rig<'_>, motion: impl Fn(usize) -> Transform) -> Clip {
    let carrier = carrier(rig);
    rig.clip.changed(rig.skeleton, |frame, pose| {
        _ = carrier.inspect(|&joint| rig.skeleton.carry(pose, joint, &motion(frame)))
    })
}

fn travelling(rig: &Rig<'_>, feet: &Feet) -> Clip {
    let mut slid = Vec3::ZERO;
    let totals = feet.slides.iter().map(|slide| {
        slid += *slide;
        slid
    });
    let totals = smoothed(&totals.collect::<Vec<_>>(), rig.clip.frames_in(0.2));
    carried(rig, |frame| Transform::from_translation(-totals[frame]))
}

fn grounded(rig: &Rig<'_>, up: Vec3) -> Clip {
    let Rig { skeleton, clip, .. } = *rig;
    let top = carrier(rig);
    // What only carries the figure about may lie anywhere.
    let body = Humanoid::find(rig).map(|body| body.hips).or(top);
    let joints: Vec<JointId> =
        skeleton.ids().filter(|&id| body.is_none_or(|body| id == body || skeleton.is_above(body, id))).collect();
    let lowest = |time: f64| {
        let world = clip.world(skeleton, time);
        let ends = |id: &JointId| {
            [Vec3::ZERO, skeleton.joints()[id.index()].tip.unwrap_or_default()]
                .map(|point| world[id.index()].affine.transform_point3(point).dot(up))
        };
        joints.iter().flat_map(ends).reduce(f32::min).unwrap_or(0.0)
    };
    let lows: Vec<f32> = clip.times().map(lowest).collect();
    let floor =
        Feet::new(rig, up).map_or_else(|| lows.iter().copied().fold(f32::INFINITY, f32::min), |feet| feet.floor());
    // The deepest nearby, smoothed, so that the lift comes and goes gently and is never too little.
    let reach = clip.frames_in(0.1).clamp(1, 100);
    let depth = |frame: usize| {
        lows[frame.saturating_sub(reach)..(frame + reach + 1).min(lows.len())]
            .iter()
            .map(|low| floor - low)
            .fold(0.0, f32::max)
    };
    let lifts = smoothed(&(0..lows.len()).map(|frame| up * (depth(frame) - floor)).collect::<Vec<_>>(), reach);
    carried(rig, |frame| Transform::from_translation(lifts[frame]))
}

fn centred(rig: &Rig<'_>, up: Vec3) -> Clip {
    let Rig { skeleton, clip, .. } = *rig;
    // Over a whole stride, in which the hips swing both ways.
    let first_second = || clip.times().take_while(|&time| time <= 1.0).map(|time| clip.world(skeleton, time));
    let left = Humanoid::find(rig).map(|body| first_second().map(|world| body.left(&world)).sum::<Vec3>());
    let wanted = Rotation::between(Vec3::Y, up) * Vec3::X;
    let angle = left.map_or(0.0, |left| libm::atan2f(left.cross(wanted).dot(up), left.dot(wanted)));
    let rotation = Rotation::from_axis_angle(up, angle);
    let translation = -(rotation * route(rig)[0]).reject_from_normalized(up);
    carried(rig, |_| Transform { translation, rotation, scale: Vec3::ONE })
}
