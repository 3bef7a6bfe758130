//! The joints of SMPL (Loper and others 2015), SMPL-H and SMPL-X, on a plain body of our own.
//!
//! It stands 1.7 m tall in a T-pose, with +Y up, and faces +Z. As in those models, the origin is in the chest.

use anim_math::Vec3;

use super::Layout;

/// A name, the column of its parent, and its offset from that in centimetres. One on the right is its twin's, mirrored.
const BODY: [(&str, usize, [f32; 3]); 22] = [
    ("pelvis", 0, [0.0, -22.0, 2.0]),
    ("left_hip", 0, [7.0, -9.0, -1.0]),
    ("right_hip", 0, [-7.0, -9.0, -1.0]),
    ("spine1", 0, [0.0, 11.0, -3.0]),
    ("left_knee", 1, [3.0, -38.0, 0.0]),
    ("right_knee", 2, [-3.0, -38.0, 0.0]),
    ("spine2", 3, [0.0, 14.0, 1.0]),
    ("left_ankle", 4, [-1.0, -40.0, -4.0]),
    ("right_ankle", 5, [1.0, -40.0, -4.0]),
    ("spine3", 6, [0.0, 5.0, 2.0]),
    ("left_foot", 7, [3.0, -6.0, 12.0]),
    ("right_foot", 8, [-3.0, -6.0, 12.0]),
    ("neck", 9, [0.0, 21.0, -4.0]),
    ("left_collar", 9, [8.0, 12.0, -3.0]),
    ("right_collar", 9, [-8.0, 12.0, -3.0]),
    ("head", 12, [0.0, 8.0, 5.0]),
    ("left_shoulder", 13, [10.0, 3.0, -1.0]),
    ("right_shoulder", 14, [-10.0, 3.0, -1.0]),
    ("left_elbow", 16, [26.0, -1.0, -3.0]),
    ("right_elbow", 17, [-26.0, -1.0, -3.0]),
    ("left_wrist", 18, [25.0, 1.0, 0.0]),
    ("right_wrist", 19, [-25.0, 1.0, 0.0]),
];
const HEAD: usize = 15;

/// Each side's name, its wrist's column, and the way that it lies along X.
const SIDES: [(&str, usize, f32); 2] = [("left", 20, 1.0), ("right", 21, -1.0)];

const FACE: [(&str, [f32; 3]); 3] =
    [("jaw", [0.0, -1.0, 1.0]), ("left_eye", [3.0, 6.0, 7.0]), ("right_eye", [-3.0, 6.0, 7.0])];

/// A left finger's first joint from the wrist, and each of its bones.
const FINGERS: [(&str, [f32; 3], [f32; 3]); 5] = [
    ("index", [9.0, 0.0, 2.0], [3.0, 0.0, 0.0]),
    ("middle", [10.0, 0.0, 0.0], [3.0, 0.0, 0.0]),
    ("pinky", [8.0, -1.0, -4.0], [2.0, 0.0, -1.0]),
    ("ring", [9.0, 0.0, -2.0], [3.0, 0.0, 0.0]),
    ("thumb", [3.0, -1.0, 3.0], [2.0, 0.0, 2.0]),
];

impl Layout {
    /// The numbers of joints that [`Layout::smpl`] knows: the body's alone, SMPL's, SMPL-H's and SMPL-X's.
    pub const SMPL_COUNTS: [usize; 4] = [22, 24, 52, 55];

    /// Whether these `positions` of its joints, which must be SMPL's, have toes that point backwards for their left and right.
    pub fn sees_a_mirror_image(&self, positions: &[Vec3]) -> bool {
        let forwardness = |at: &[Vec3]| {
            // The axis from a shin to its foot points leftwards in any posture.
            let leg = |[knee, ankle, foot]: [usize; 3]| (at[knee] - at[ankle]).cross(at[foot] - at[ankle]);
            let leftwards = (at[1] - at[2]).normalize_or_zero();
            f64::from(leftwards.dot(leg([4, 7, 10]).normalize_or_zero() + leg([5, 8, 11]).normalize_or_zero()) / 2.0)
        };
        let frames = positions.chunks(self.listed.len());
        let count = frames.len() as f64;
        frames.map(forwardness).sum::<f64>() < -0.4 * count
    }

    /// That of the SMPL family's model with `count` joints, in metres.
    pub fn smpl(count: usize) -> Option<Self> {
        let mut joints: Vec<(String, usize, Vec3)> =
            BODY.iter().map(|own| (own.0.to_owned(), own.1, own.2.into())).collect();
        joints.extend(FACE.iter().filter(|_| count == 55).map(|own| (own.0.to_owned(), HEAD, own.1.into())));
        for (side, wrist, way) in SIDES {
            let mirrored = |offset: [f32; 3]| Vec3::from(offset) * Vec3::new(way, 1.0, 1.0);
            joints.extend((count == 24).then(|| (format!("{side}_hand"), wrist, mirrored([8.0, -1.0, -1.0]))));
            for &(finger, knuckle, bone) in FINGERS.iter().filter(|_| count > 24) {
                joints.push((format!("{side}_{finger}1"), wrist, mirrored(knuckle)));
                (2..=3).for_each(|number| {
                    joints.push((format!("{side}_{finger}{number}"), joints.len() - 1, mirrored(bone)))
                });
            }
        }
        let parents = joints.iter().enumerate().map(|(column, own)| (own.0.clone(), (column > 0).then_some(own.1)));
        let offsets: Vec<Vec3> = joints.iter().map(|own| own.2 / 100.0).collect();
        let mut layout =
            Self::new(&parents.collect::<Vec<_>>()).ok().filter(|_| joints.len() == count)?.with_offsets(&offsets);
        for (column, &id) in layout.listed.iter().enumerate() {
            let is_last = layout.skeleton.children(id).is_empty();
            let joint = layout.skeleton.joint_mut(id);
            joint.tip = match joint.name.rsplit('_').next() {
                Some("head") => Some(Vec3::Y * 0.17),
                Some("foot") => Some(Vec3::Z * 0.05),
                Some("wrist") if is_last => Some(offsets[column] * 0.4),
                _ => None,
            };
        }
        Some(layout)
    }
}
