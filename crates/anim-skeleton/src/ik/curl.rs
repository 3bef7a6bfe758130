//! Bending a chain whose joints all turn freely. A straight one could bend any way, and must be told which.

use std::f32::consts::TAU;

use anim_math::{Rotation, Transform, Vec3};

use crate::{JointId, Skeleton, TwoBone};

/// Bones whose directions are nearer than this are in line.
const STRAIGHT: f32 = 0.02;

impl Skeleton {
    /// Turns the `count` joints above `end` to bring it to `target`, as a start for [`Skeleton::solve`]. A straight chain
    /// curls evenly about `hinge`, which is a way in the world, and then swings; so it moves smoothly with its target, and stays
    /// in a plane that they share. Two bones that are bent keep their own plane, and more are left as they are.
    pub fn curl(&self, pose: &mut [Transform], end: JointId, count: usize, target: Vec3, hinge: Vec3) {
        let mut chain: Vec<JointId> = self.ancestry(end).take(count + 1).collect();
        chain.reverse();
        let points: Vec<Vec3> = chain.iter().map(|&joint| self.placement(pose, joint).position()).collect();
        let bones: Vec<Vec3> = points.windows(2).map(|bone| bone[1] - bone[0]).collect();
        let Some(line) = bones.iter().sum::<Vec3>().try_normalize().filter(|_| bones.len() >= 2) else { return };
        if bones.iter().any(|bone| bone.normalize_or(line).distance(line) > STRAIGHT) {
            if bones.len() == 2 {
                TwoBone::new(end, target).solve(self, pose);
            }
            return;
        }
        let hinge = hinge.reject_from_normalized(line).normalize_or(line.any_orthonormal_vector());
        let chord = |bend: f32| -> Vec3 {
            (0..)
                .zip(&bones)
                .map(|(place, &bone): (u16, _)| Rotation::from_axis_angle(hinge, f32::from(place) * bend) * bone)
                .sum()
        };
        // The chord shortens all the way to a closed ring.
        let way = target - points[0];
        let mut bends = [0.0, TAU / bones.len() as f32];
        for _ in 0..24 {
            let middle = bends[0].midpoint(bends[1]);
            bends[usize::from(chord(middle).length() < way.length())] = middle;
        }
        let curled = chord(bends[0]).normalize_or(line);
        let swing = Rotation::between(line, way.normalize_or(line)) * Rotation::between(curled, line);
        let rotations: Vec<Rotation> = chain.iter().map(|&joint| self.placement(pose, joint).rotation).collect();
        for (place, (&joint, rotation)) in (0u16..).zip(chain.iter().zip(rotations)).take(bones.len()) {
            self.turn_to(pose, joint, swing * Rotation::from_axis_angle(hinge, f32::from(place) * bends[0]) * rotation);
        }
    }
}
