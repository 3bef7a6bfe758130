//! Rotations, transforms, columns and random numbers against glam's `f64` types and closed forms.

use std::f32::consts::{FRAC_PI_2, PI};

use anim_math::glam::{DQuat, EulerRot};
use anim_math::{Columns, DVec3, EulerOrder, Placement, Random, Rotation, Transform, Vec3, hash_bytes};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn rotations() -> impl Strategy<Value = Rotation> {
    prop::array::uniform4(-1f32..1.0).prop_map(Rotation::from_xyzw_or_identity)
}

fn exact(rotation: Rotation) -> DQuat {
    DQuat::from_array(rotation.to_xyzw().map(f64::from))
}

fn agree(rotation: Rotation, reference: DQuat) -> bool {
    rotation.angle_to(reference.as_quat().into()) < 1e-5
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn products_and_slerp_match_double_precision(a in rotations(), b in rotations(), share in 0f32..1.0) {
        prop_assert!(agree(a * b, exact(a) * exact(b)));
        prop_assert!(agree(a.slerp(b, share), exact(a).slerp(exact(b), share.into())));
        prop_assert!((a * Vec3::ONE).abs_diff_eq((exact(a) * DVec3::ONE).as_vec3(), 1e-5));
        prop_assert!(agree(Rotation::from_matrix(a.to_matrix()), exact(a)));
    }

    #[test]
    fn euler_angles_round_trip_even_at_gimbal_lock(angles in prop::array::uniform3(-3f64..3.0), lock in 0..9) {
        let theirs = [EulerRot::XYZ, EulerRot::XZY, EulerRot::YXZ, EulerRot::YZX, EulerRot::ZXY, EulerRot::ZYX];
        for (order, theirs) in EulerOrder::ALL.into_iter().zip(theirs) {
            let [i, j, k] = order.axes();
            let mut angles = DVec3::from(angles);
            if lock > 2 {
                angles[j] = std::f64::consts::FRAC_PI_2 - libm::exp10(-f64::from(lock));
            }
            let rotation = Rotation::from_euler(order, angles);
            prop_assert!(agree(rotation, DQuat::from_euler(theirs, angles[i], angles[j], angles[k])));
            prop_assert!(rotation.angle_to(Rotation::from_euler(order, rotation.to_euler(order))) < 1e-5);
        }
    }

    #[test]
    fn a_placement_without_shear_maps_points_alike(rotation in rotations(), mirror in any::<[bool; 3]>()) {
        let scale = Vec3::new(2.0, 0.5, 3.0) * Vec3::from(mirror.map(|flip| if flip { -1.0 } else { 1.0 }));
        let local = Transform { translation: Vec3::Y, rotation, scale };
        let point = Vec3::new(0.3, -0.7, 1.1);
        let mapped = (Placement::IDENTITY * local).without_shear().transform_point(point);
        prop_assert!(mapped.abs_diff_eq(local.transform_point(point), 1e-5));
    }
}

#[test]
fn slerp_is_safe_for_equal_opposite_and_nearly_equal_quaternions() {
    let start = Rotation::from_axis_angle(Vec3::Y, 1.0);
    let negated = Rotation::from_xyzw_or_identity(start.to_xyzw().map(|part| -part));
    for end in [start, negated, Rotation::from_axis_angle(Vec3::Y, 1.0 + 1e-7)] {
        assert!(start.slerp(end, 0.3).angle_to(start) < 1e-6);
    }
}

#[test]
fn aiming_is_defined_where_directions_are_parallel() {
    assert!((Rotation::between(Vec3::X, Vec3::NEG_X) * Vec3::X).abs_diff_eq(Vec3::NEG_X, 1e-6));
    for forward in [Vec3::Y, Vec3::NEG_Y, Vec3::X] {
        assert!((Rotation::looking(forward, Vec3::Y) * Vec3::NEG_Z).abs_diff_eq(forward, 1e-6));
    }
    assert!((Rotation::looking(Vec3::NEG_Y, Vec3::Y) * Vec3::X).abs_diff_eq(Vec3::X, 1e-6));
}

#[test]
fn a_cone_is_filled_evenly() {
    let mut random = Random::new(3);
    for half_angle in [0.3, FRAC_PI_2, PI] {
        let rim = libm::cosf(half_angle);
        let mean = (0..20_000).map(|_| random.in_cone(rim)).sum::<Vec3>() / 20_000.0;
        assert!(mean.abs_diff_eq(Vec3::Z * (1.0 + rim) / 2.0, 0.015), "{mean}");
    }
}

#[test]
fn forks_differ_from_each_other_and_leave_their_parent_alone() {
    let mut parent = Random::new(7);
    assert_ne!(parent.fork(0).bits(), parent.fork(1).bits());
    assert_eq!(parent.bits(), Random::new(7).bits());
    assert_ne!(hash_bytes(b"a"), hash_bytes(b"a\0"));
}

#[test]
fn columns_keep_their_values_and_alignment_as_they_grow() {
    let mut table = Columns::new(2);
    for row in 0..1000 {
        table.resize(row + 1);
        table.column_mut(1)[row] = row as f32;
    }
    let added = table.add_column();
    table.swap_remove(1);
    assert_eq!(table.column(1)[..3], [0.0, 999.0, 2.0]);
    table.resize(1000);
    assert_eq!((table.column(1)[999], table.column(added)[5]), (0.0, 0.0));
    assert!((0..3).all(|column| table.column(column).as_ptr().addr().is_multiple_of(64)));
}

#[test]
fn minimum_and_maximum_give_the_second_value_for_nan_and_for_zeros() {
    use anim_math::simd::{Lanes, SimdLevel, max, min};
    use fearless_simd::{dispatch, prelude::*};

    for (level, (a, b)) in SimdLevel::available()
        .into_iter()
        .flat_map(|level| [(f32::NAN, 1.0), (1.0, f32::NAN), (0.0, -0.0), (-0.0, 0.0)].map(|pair| (level, pair)))
    {
        let found = dispatch!(level.token(), simd => {
            let (a, b) = std::hint::black_box((Lanes::splat(simd, a), Lanes::splat(simd, b)));
            [min(a, b)[0], max(a, b)[0]]
        });
        assert_eq!(found.map(f32::to_bits), [f32::to_bits(b); 2], "{level}: {a} and {b}");
    }
}
