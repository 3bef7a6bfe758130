use anim_math::{Random, Rotation, Transform, Vec3};
use anim_skeleton::{Clip, Doubt, Joint, JointId, Retarget, Rig, Skeleton, TwoBone, up_axis};

use crate::support::*;

/// The trunk and the left side of a person in a T-pose: each joint's name, its parent's place here, and its offset.
const TRUNK: [(&str, usize, [f32; 3]); 5] = [
    ("Hips", 0, [0.0, 0.96, 0.0]),
    ("Spine", 0, [0.0, 0.12, 0.0]),
    ("Chest", 1, [0.0, 0.2, 0.0]),
    ("Neck", 2, [0.0, 0.2, 0.0]),
    ("Head", 3, [0.0, 0.1, 0.0]),
];
const SIDE: [(&str, usize, [f32; 3]); 9] = [
    ("Collar", 2, [0.04, 0.15, 0.0]),
    ("Arm", 5, [0.13, 0.0, 0.0]),
    ("ForeArm", 6, [0.28, 0.0, 0.0]),
    ("Hand", 7, [0.25, 0.0, 0.0]),
    ("Finger", 8, [0.09, 0.0, 0.0]),
    ("UpLeg", 0, [0.09, -0.04, 0.0]),
    ("Leg", 10, [0.0, -0.43, 0.0]),
    ("Foot", 11, [0.0, -0.42, 0.0]),
    ("Toe", 12, [0.0, -0.07, 0.13]),
];
const JOINTS: usize = TRUNK.len() + 2 * SIDE.len();
const ANKLES: [usize; 2] = [12, 21];

/// One way of writing a person down.
#[derive(Clone, Copy, Debug, Default)]
struct Dialect {
    has_own_proportions: bool,
    /// 0 for the world's axes, 1 for any, and 2 for every bone along X with no rotations at rest.
    axes: u32,
    /// The radians by which its arms hang at rest.
    droop: f32,
    centimetres: bool,
    has_z_up: bool,
    /// 0 and 1 are two schemes, and 2 is no names.
    names: u32,
    has_extras: bool,
}

/// A skeleton, and how each of a person's joints is found in it.
struct Person {
    skeleton: Skeleton,
    ids: Vec<JointId>,
    parents: Vec<usize>,
    offsets: Vec<Vec3>,
    /// Each joint's rotation in the world, in the T-pose.
    frames: Vec<Rotation>,
    turn: Rotation,
    unit: f32,
}

fn any_rotation(random: &mut Random) -> Rotation {
    Rotation::from_scaled_axis(random.in_cube() * 3.0)
}

impl Person {
    fn new(dialect: Dialect, random: &mut Random) -> Self {
        let mut vary =
            |spread: f32| if dialect.has_own_proportions { random.between(1.0 - spread, 1.0 + spread) } else { 1.0 };
        let [legs, arms] = [vary(0.25), vary(0.2)];
        let trunk = TRUNK.map(|(name, parent, offset)| (name, parent, Vec3::from(offset) * vary(0.2)));
        let side = SIDE.map(|(name, parent, offset)| {
            (
                name,
                parent,
                Vec3::from(offset)
                    * if parent > 9 {
                        legs * vary(0.03)
                    } else if parent > 5 {
                        arms * vary(0.08)
                    } else {
                        vary(0.15)
                    },
            )
        });
        let mut joints: Vec<(String, usize, Vec3)> = trunk.iter().map(|own| (own.0.to_owned(), own.1, own.2)).collect();
        for (index, (long, short, x)) in [("Left", "L", 1.0), ("Right", "R", -1.0)].into_iter().enumerate() {
            joints.extend(side.iter().map(|&(name, parent, offset)| {
                let name = if dialect.names == 0 {
                    format!("rig:{long}{name}")
                } else {
                    format!("{}.{short}", name.to_lowercase())
                };
                (name, if parent < 5 { parent } else { parent + 9 * index }, offset * Vec3::new(x, 1.0, 1.0))
            }));
        }
        joints[0].2.y = -joints[10..14].iter().map(|own| own.2.y).sum::<f32>();
        let mut frame = |index: usize| match dialect.axes {
            0 => Rotation::IDENTITY,
            1 => any_rotation(random),
            _ => {
                let bone = joints[1..].iter().find(|own| own.1 == index).unwrap_or(&joints[index]).2.normalize();
                Rotation::between(Vec3::X, bone) * Rotation::from_axis_angle(Vec3::X, if index < 5 { 0.0 } else { 0.7 })
            }
        };
        let mut person = Self {
            skeleton: Skeleton::new(),
            ids: Vec::new(),
            frames: (0..JOINTS).map(&mut frame).collect(),
            parents: joints.iter().map(|own| own.1).collect(),
            offsets: joints.iter().map(|own| own.2).collect(),
            turn: Rotation::between(Vec3::Y, if dialect.has_z_up { Vec3::Z } else { Vec3::Y }),
            unit: if dialect.centimetres { 100.0 } else { 1.0 },
        };
        let mut turns = [Rotation::IDENTITY; JOINTS];
        turns[6] = Rotation::from_axis_angle(Vec3::Z, -dialect.droop);
        turns[15] = turns[6].inverse();
        let mut top = None;
        if dialect.has_extras {
            top = Some(person.skeleton.push(Joint::new("Armature", None, Transform::IDENTITY)));
            person.skeleton.push(Joint::new("Hero_Head", top, Transform::IDENTITY));
        }
        for (index, (name, parent, _)) in joints.iter().enumerate() {
            let mut rest = person.local(index, turns[index], Vec3::ZERO);
            rest.rotation = if dialect.axes == 2 { Rotation::IDENTITY } else { rest.rotation };
            let name = if dialect.names == 2 { format!("b{}", random.between(0.0, 1e6) as u32) } else { name.clone() };
            let id =
                person.skeleton.push(Joint::new(name, if index == 0 { top } else { Some(person.ids[*parent]) }, rest));
            person.ids.push(id);
            if dialect.has_extras && [0, 7, 10].contains(&index) {
                person.skeleton.push(Joint::new(
                    "socket",
                    Some(id),
                    Transform::from_translation(random.in_cube() * 0.04 * person.unit),
                ));
            }
        }
        person
    }

    /// A joint that is turned from the T-pose, about the axes that the world has there.
    fn local(&self, index: usize, turn: Rotation, shift: Vec3) -> Transform {
        let into = if index == 0 { self.turn } else { self.frames[self.parents[index]].inverse() };
        Transform {
            translation: into * (self.offsets[index] + shift) * self.unit,
            rotation: into * turn * self.frames[index],
            scale: Vec3::ONE,
        }
    }

    /// It stands for one frame, and then walks, with each foot planted for half of every second.
    fn walk(&self, frames: usize) -> Clip {
        Clip::record(&self.skeleton, 1.0 / 30.0, frames, |time, pose| {
            let time = time as f32;
            let leg = self.offsets[0].y;
            let acts = f32::from(frames > 1);
            let sway = libm::sinf(std::f32::consts::TAU * time) * acts;
            for (index, id) in self.ids.iter().enumerate() {
                let turn = match index {
                    1 | 3 | 5 => Vec3::new(0.1, 0.15, 0.05) * sway,
                    6 | 15 => Vec3::new(0.0, 0.5 * sway, if index == 6 { -1.2 } else { 1.2 } * acts),
                    7 | 8 => Vec3::new(0.2 * sway, -0.5 * acts, 0.0),
                    _ => Vec3::ZERO,
                };
                let shift = if index == 0 { Vec3::new(0.0, -0.1, 0.8 * time) * leg * acts } else { Vec3::ZERO };
                pose[id.index()] = self.local(index, Rotation::from_scaled_axis(turn), shift);
            }
            for (ankle, phase) in ANKLES.into_iter().zip([time, time + 0.5]).filter(|_| frames > 1) {
                let swing = (2.0 * phase.fract() - 1.0).max(0.0);
                let along = phase.floor() + swing * swing * (3.0 - 2.0 * swing) - phase + time;
                let target = Vec3::new(
                    self.offsets[ankle - 2].x,
                    0.4 * leg * swing * (1.0 - swing) - self.offsets[13].y,
                    leg * (0.8 * along + 0.2),
                );
                let [target, pole] = [target, target + Vec3::Z * 9.0].map(|own| self.turn * own * self.unit);
                TwoBone::new(self.ids[ankle], target).towards(pole).solve(&self.skeleton, pose);
                let shin = self.skeleton.placement(pose, self.ids[ankle - 1]).rotation;
                pose[self.ids[ankle].index()].rotation = shin.inverse() * self.turn * self.frames[ankle];
            }
        })
    }

    /// Its joints, in metres and with Y up.
    fn places(&self, clip: &Clip, time: f64) -> Vec<Vec3> {
        let pose = clip.pose(&self.skeleton, time);
        self.ids
            .iter()
            .map(|&id| self.turn.inverse() * self.skeleton.placement(&pose, id).position() / self.unit)
            .collect()
    }
}

fn any_dialect(random: &mut Random) -> Dialect {
    let mut choice = |count: u8| (random.unit() * f32::from(count)) as u32;
    Dialect {
        has_own_proportions: true,
        axes: choice(3),
        droop: 0.4 * choice(4) as f32,
        centimetres: choice(2) == 0,
        has_z_up: choice(2) == 0,
        names: choice(3),
        has_extras: choice(2) == 0,
    }
}

#[test]
fn bones_point_as_the_sources_do_and_planted_feet_stay_in_any_dialect() {
    let mut random = Random::new(7);
    for _ in 0..150 {
        let dialects = [(); 2].map(|()| any_dialect(&mut random));
        let [source, target] = dialects.map(|dialect| Person::new(dialect, &mut random));
        let (clip, stance) = (source.walk(61), target.walk(1));
        assert_eq!(up_axis(&source.skeleton, &clip), (source.turn * Vec3::Y).round(), "{dialects:?}");
        let (moved, fit) =
            Retarget::new((&source.skeleton, &clip), (&target.skeleton, &stance)).clip_and_fit().unwrap();
        assert!(fit.doubts.is_empty() && fit.worst.unwrap().1 < 5f32.to_radians(), "{dialects:?} {fit:?}");
        for time in (0..60).step_by(7).map(|frame| f64::from(frame) / 30.0) {
            let [want, got] = [source.places(&clip, time), target.places(&moved, time)];
            for (joint, &parent) in source.parents.iter().enumerate().skip(1).filter(|(_, parent)| **parent != 0) {
                let [want, got] = [&want, &got].map(|places| (places[joint] - places[parent]).normalize());
                assert!(
                    want.distance(got) < 5f32.to_radians(),
                    "{dialects:?}: joint {joint} at {time} s points {got}, not {want}"
                );
            }
        }
        let [landing, lift] = [1.0, 1.5].map(|time| target.places(&moved, time)[ANKLES[0]]);
        assert!(
            landing.distance(lift) < 2e-3 && (landing.y + target.offsets[13].y).abs() < 0.01,
            "{dialects:?} {landing} {lift}"
        );
    }
}

#[test]
fn a_wrist_keeps_its_twist_where_the_source_rests_in_no_real_pose() {
    let mut random = Random::new(1);
    let source = Person::new(Dialect { axes: 2, ..Dialect::default() }, &mut random);
    let target = Person::new(Dialect::default(), &mut random);
    let (clip, stance) = (source.walk(31), target.walk(1));
    let standing = source.walk(1).pose(&source.skeleton, 0.0);
    let moved = Retarget::new(Rig::new(&source.skeleton, &clip).with_reference(&standing), (&target.skeleton, &stance))
        .clip()
        .unwrap();
    let want = target.walk(31);
    for id in &target.ids {
        let [got, want] =
            [&moved, &want].map(|clip| target.skeleton.placement(&clip.pose(&target.skeleton, 0.3), *id).rotation);
        assert!(got.angle_to(want) < 0.01, "{id:?}");
    }
}

#[test]
fn a_clip_is_copied_to_its_own_rig_whatever_pose_its_file_has_kept() {
    let mut random = Random::new(2);
    let rig = Person::new(Dialect { axes: 1, has_extras: true, ..Dialect::default() }, &mut random);
    let mut bare = Skeleton::new();
    for joint in rig.skeleton.joints() {
        bare.push(Joint::new(
            &joint.name,
            joint.parent,
            Transform { rotation: any_rotation(&mut random), ..joint.rest },
        ));
    }
    let walk = rig.walk(31);
    let clip = Clip::record(&bare, 1.0 / 30.0, 31, |time, pose| pose.copy_from_slice(&walk.pose(&rig.skeleton, time)));
    let moved = Retarget::new((&bare, &clip), (&rig.skeleton, &rig.walk(1))).clip().unwrap();
    rig.places(&moved, 0.5)
        .into_iter()
        .zip(rig.places(&walk, 0.5))
        .for_each(|(got, want)| assert_close(got, want, 1e-5));
}

#[test]
fn thighs_that_start_at_the_hips_and_are_called_hips_still_stand() {
    let mut joints =
        vec![("root", "", [0.0, 0.9, 0.0]), ("neck", "root", [0.0, 0.5, 0.0]), ("head", "neck", [0.0, 0.2, 0.0])];
    joints.extend([
        ("l_hip", "root", [0.0; 3]),
        ("l_knee", "l_hip", [0.1, -0.45, 0.0]),
        ("l_ankle", "l_knee", [0.0, -0.45, 0.0]),
    ]);
    joints.extend([
        ("r_hip", "root", [0.0; 3]),
        ("r_knee", "r_hip", [-0.1, -0.45, 0.0]),
        ("r_ankle", "r_knee", [0.0, -0.45, 0.0]),
    ]);
    let target = skeleton(&joints);
    let source = walker();
    let (clip, stance) = (walk(&source, 1), Clip::record(&target, 1.0, 1, |_, _| ()));
    let (moved, fit) = Retarget::new((&source, &clip), (&target, &stance)).clip_and_fit().unwrap();
    assert_close(place(&target, &moved, "head", 0.5) - place(&target, &moved, "root", 0.5), Vec3::Y * 0.7, 0.01);
    assert_eq!(fit.doubts, [Doubt::OneHasNoArms]);
}

#[test]
fn twist_bones_with_no_names_are_passed_over_and_said_to_be_a_guess() {
    let mut target = Skeleton::new();
    let mut chain = |from: Option<JointId>, bones: &[[f32; 3]], side: f32| {
        let bone = |parent, &[x, y, z]: &[f32; 3]| {
            Some(target.push(Joint::new("", parent, Transform::from_translation(Vec3::new(x * side, y, z)))))
        };
        bones.iter().fold(from, bone)
    };
    let hips = chain(None, &[[0.0, 95.0, 0.0]], 1.0);
    let chest = chain(hips, &[[0.0, 10.0, 0.0], [0.0, 20.0, 0.0]], 1.0);
    for side in [1.0, -1.0] {
        chain(hips, &[[9.0, -5.0, 0.0], [0.0, -42.0, 0.0], [0.0, -41.0, 0.0], [0.0, -7.0, 13.0]], side);
        chain(chest, &[3.0, 14.0, 14.0, 14.0, 12.5, 12.5, 12.0].map(|length| [length, 0.0, 0.0]), side);
    }
    let source = walker();
    let (clip, stance) = (walk(&source, 1), Clip::record(&target, 1.0, 1, |_, _| ()));
    let fit = Retarget::new((&source, &clip), (&target, &stance)).clip_and_fit().unwrap().1;
    let follower = |name: &str| fit.matches.iter().find(|pair| Some(pair.1) == source.find(name)).unwrap().0.index();
    assert_eq!(
        (["LeftArm", "LeftForeArm", "LeftHand"].map(follower), &fit.doubts[..]),
        ([8, 10, 12], &[Doubt::Bends][..])
    );
}

#[test]
fn a_figure_with_neither_names_nor_toes_is_said_to_be_a_guess() {
    let source = walker();
    let target = person(0.4, ["a", "b", "c", "d", "e", "f"], |name, is_left| format!("{name}{}", u8::from(is_left)));
    let (clip, stance) = (walk(&source, 1), Clip::record(&target, 1.0, 1, |_, _| ()));
    assert_eq!(Retarget::new((&source, &clip), (&target, &stance)).clip_and_fit().unwrap().1.doubts, [Doubt::Sides]);
}
