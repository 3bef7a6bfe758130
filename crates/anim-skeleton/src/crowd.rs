//! Many figures that play one clip, each at its own time.

use anim_math::simd::{LANES, Lanes, SimdLevel, Vec3Lanes};
use anim_math::{Affine3, Block, Transform};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::{Clip, JointId, Skeleton};

/// The columns of a matrix and then a shift, for a block of figures.
type Frames = [[Block; 3]; 4];

/// A clip packed for playing on many figures at once, with a figure in each SIMD lane.
///
/// Between frames, quaternions are blended straight and then normalised. For a turn of 20 degrees a frame, that is
/// within 0.01 degrees of [`Clip::sample`].
#[derive(Clone, Debug)]
pub struct Crowd {
    joints: Vec<PackedJoint>,
    /// The numbers that change, frame after frame.
    rows: Vec<f32>,
    width: usize,
    frame_time: f64,
    frames: usize,
    /// Block of figures after block, and within one, joint after joint.
    world: Vec<Frames>,
}

#[derive(Clone, Copy, Debug)]
struct PackedJoint {
    parent: Option<JointId>,
    rest: Transform,
    /// Where in a row its translation, its rotation and its scale are, if they change.
    places: [Option<usize>; 3],
}

impl Crowd {
    /// Packs the clip's frames. There are no figures until [`Crowd::pose`].
    pub fn new(skeleton: &Skeleton, clip: &Clip) -> Self {
        let mut width = 0;
        let start = clip.locate(0.0);
        let pack = |(id, joint): (JointId, &crate::Joint)| {
            let sizes = [
                clip.translation(id, start).map(|_| 3),
                clip.rotation(id, start).map(|_| 4),
                clip.scale(id, start).map(|_| 3),
            ];
            let places = sizes.map(|size| size.inspect(|size| width += size).map(|size| width - size));
            PackedJoint { parent: joint.parent, rest: joint.rest, places }
        };
        let (joints, mut rows): (Vec<_>, Vec<f32>) =
            (skeleton.ids().zip(skeleton.joints()).map(pack).collect(), Vec::new());
        for frame in 0..clip.frames() {
            for (joint, local) in joints.iter().zip(clip.pose(skeleton, frame as f64 * clip.frame_time())) {
                rows.extend(joint.places[0].iter().flat_map(|_| local.translation.to_array()));
                // On the side of the frame before, so that a blend takes the short way.
                let own = local.rotation.to_xyzw();
                let before = &rows[rows.len().checked_sub(width).unwrap_or(rows.len())..];
                let side = 1f32.copysign(own.iter().zip(before).map(|(a, b)| a * b).sum::<f32>() + 0.0);
                rows.extend(joint.places[1].iter().flat_map(|_| own.map(|part| part * side)));
                rows.extend(joint.places[2].iter().flat_map(|_| local.scale.to_array()));
            }
        }
        Self { joints, rows, width, frame_time: clip.frame_time(), frames: clip.frames(), world: Vec::new() }
    }

    /// Samples the clip and places every joint, for a figure at each of `seconds`, in the current rayon pool.
    pub fn pose(&mut self, seconds: &[f64]) {
        let mut world = std::mem::take(&mut self.world);
        let level = SimdLevel::best();
        world.resize(seconds.len().div_ceil(LANES) * self.joints.len(), Frames::default());
        let blocks = world.par_chunks_mut(self.joints.len().max(1)).zip(seconds.par_chunks(LANES)).with_min_len(4);
        blocks.for_each_init(
            || vec![Block::default(); self.width],
            |row, (world, seconds)| dispatch!(level.token(), simd => pose_block(simd, self, seconds, row, world)),
        );
        self.world = world;
    }

    /// The map from a joint's frame to its figure's, as last posed. Panics if there is no such figure or joint.
    #[inline]
    pub fn frame(&self, figure: usize, joint: JointId) -> Affine3 {
        let frames = &self.world[figure / LANES * self.joints.len()..][..self.joints.len()][joint.index()];
        Affine3::from_cols_array_2d(
            &frames.each_ref().map(|column| column.each_ref().map(|block| block.0[figure % LANES])),
        )
    }
}

#[simd]
fn pose_block<S: Simd>(simd: S, crowd: &Crowd, seconds: &[f64], row: &mut [Block], world: &mut [Frames]) {
    for (lane, seconds) in seconds.iter().enumerate().take(LANES) {
        let place = (seconds / crowd.frame_time).clamp(0.0, (crowd.frames - 1) as f64);
        let frame = place as usize;
        let share = (place - (place as usize) as f64) as f32;
        let [from, to] =
            [frame, (frame + 1).min(crowd.frames - 1)].map(|frame| &crowd.rows[frame * crowd.width..][..crowd.width]);
        for (own, (from, to)) in row.iter_mut().zip(from.iter().zip(to)) {
            own.0[lane] = from + (to - from) * share;
        }
    }
    for (index, &PackedJoint { parent, rest, places }) in crowd.joints.iter().enumerate() {
        let translation = vector(simd, row, places[0], rest.translation);
        let scale = vector(simd, row, places[2], rest.scale);
        let [x, y, z, w] = rest.rotation.to_xyzw();
        let v = vector(simd, row, places[1], [x, y, z].into());
        let w = places[1].map_or(Lanes::splat(simd, w), |place| row[place + 3].load(simd));
        // The matrix of a quaternion of any length.
        let twice = v * (Lanes::splat(simd, 2.0) / (v.dot(v) + w * w));
        let one = Lanes::splat(simd, 1.0);
        let [xx, yy, zz] = [v.x * twice.x, v.y * twice.y, v.z * twice.z];
        let [xy, yz, zx] = [v.x * twice.y, v.y * twice.z, v.z * twice.x];
        let turn = twice * w;
        let local = [
            Vec3Lanes { x: one - yy - zz, y: xy + turn.z, z: zx - turn.y } * scale.x,
            Vec3Lanes { x: xy - turn.z, y: one - xx - zz, z: yz + turn.x } * scale.y,
            Vec3Lanes { x: zx + turn.y, y: yz - turn.x, z: one - xx - yy } * scale.z,
            translation,
        ];
        let (above, own) = world.split_at_mut(index);
        for (column, (own, mut value)) in own[0].iter_mut().zip(local).enumerate() {
            if let Some([x, y, z, shift]) = parent.map(|parent| &above[parent.index()]) {
                value = Vec3Lanes::load(simd, x.each_ref()) * value.x
                    + Vec3Lanes::load(simd, y.each_ref()) * value.y
                    + Vec3Lanes::load(simd, z.each_ref()) * value.z;
                if column == 3 {
                    value += Vec3Lanes::load(simd, shift.each_ref());
                }
            }
            value.store(own.each_mut());
        }
    }
}

#[inline(always)]
fn vector<S: Simd>(simd: S, row: &[Block], place: Option<usize>, rest: anim_math::Vec3) -> Vec3Lanes<S> {
    match place {
        Some(place) => Vec3Lanes::load(simd, [&row[place], &row[place + 1], &row[place + 2]]),
        None => Vec3Lanes::splat(simd, rest),
    }
}
