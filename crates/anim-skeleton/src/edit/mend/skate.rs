//! Holding planted feet still (after Kovar, Schreiner and Gleicher 2002).

use anim_math::Vec3;

use crate::anatomy::{Feet, Foot, Humanoid, Rig};
use crate::edit::blend::ease;
use crate::ik::{Foothold, stand_on};
use crate::{Clip, FlawKind, find_flaws};

/// The seconds over which a foot that has left the ground goes back to where the capture has it.
const RELEASE: f64 = 0.4;

/// A foot that scuffs the floor is lifted by this share of a leg.
const LIFT: f32 = 0.05;

pub(super) fn removed(rig: &Rig<'_>, feet: &Feet, up: Vec3) -> Clip {
    let Rig { skeleton, clip, .. } = *rig;
    let mut shifts: Vec<Vec<Vec3>> =
        feet.feet.iter().map(|foot| shifts(foot, up, clip.frames_in(RELEASE).max(1))).collect();
    let held = shifted(rig, feet, up, &shifts);
    // What still skates is too quick to be a plant, and so is a step that is too low.
    let mut scuffs = find_flaws(skeleton, &held, up);
    scuffs.retain(|flaw| flaw.kind == FlawKind::FootSkate);
    for scuff in &scuffs {
        let Some(foot) = feet.feet.iter().position(|foot| foot.limb[2] == scuff.joint) else { continue };
        let half = 0.5 * (scuff.frames.len() + 1) as f64;
        for (step, shift) in (1..).zip(&mut shifts[foot][scuff.frames.clone()]) {
            *shift += up * (LIFT * feet.leg * ease(1.0 - (f64::from(step) / half - 1.0).abs()).sqrt());
        }
    }
    if scuffs.is_empty() { held } else { shifted(rig, feet, up, &shifts) }
}

/// The clip with each foot moved by its `shifts`.
fn shifted(rig: &Rig<'_>, feet: &Feet, up: Vec3, shifts: &[Vec<Vec3>]) -> Clip {
    let Rig { skeleton, clip, .. } = *rig;
    let body = Humanoid::find(rig);
    let mut world = Vec::new();
    clip.changed(skeleton, |frame, pose| {
        skeleton.place(pose, &mut world);
        let knee = body.map(|body| body.left(&world).cross(up).normalize_or_zero()).unwrap_or_default();
        let foothold = |(foot, shifts): (&Foot, &Vec<Vec3>)| {
            let ankle = world[foot.limb[2].index()];
            Foothold { leg: foot.limb, place: ankle.position() + shifts[frame], rotation: ankle.rotation, knee }
        };
        stand_on(skeleton, pose, feet.hips, up, &feet.feet.iter().zip(shifts).map(foothold).collect::<Vec<_>>());
    })
}

/// What a foot is moved by in each frame. A plant is held at its mean place, and its heel still rolls.
fn shifts(foot: &Foot, up: Vec3, release: usize) -> Vec<Vec3> {
    let mut shifts = vec![Vec3::ZERO; foot.slips.len()];
    for plant in &foot.plants {
        for frame in plant.start + 1..plant.end {
            shifts[frame] = shifts[frame - 1] - foot.slips[frame].unwrap_or_default().reject_from_normalized(up);
        }
        let mean = shifts[plant.clone()].iter().sum::<Vec3>() / plant.len() as f32;
        shifts[plant.clone()].iter_mut().for_each(|shift| *shift -= mean);
    }
    let lifts = [None].into_iter().chain(foot.plants.iter().map(|plant| Some(plant.end - 1)));
    let landings = foot.plants.iter().map(|plant| Some(plant.start)).chain([None]);
    for (lift, landing) in lifts.zip(landings) {
        let step = lift.map_or(0, |lift| lift + 1)..landing.unwrap_or(shifts.len());
        let fading = if lift.is_some() && landing.is_some() { release.min(step.len() + 1) } else { release };
        for frame in step {
            let faded = |end: usize| shifts[end] * (1.0 - ease(end.abs_diff(frame) as f64 / fading as f64));
            shifts[frame] = lift.into_iter().chain(landing).map(faded).sum();
        }
    }
    shifts
}
