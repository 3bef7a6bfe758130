"""Motions from arrays, and features, against closed forms."""

import zipfile
from collections.abc import Callable

import animator
import numpy as np
import pytest
from numpy.testing import assert_allclose

TURNTABLE = """
format = 1
duration = 4
node.table = {}
node.cup = { parent = "table", position = [2, 0, 0] }
curve."node.table.rotation.y" = { kind = "velocity", velocity = 180 }
"""


@pytest.mark.parametrize("command", ["-o p.npy", "--local -o p.npy", "-o p.npz", "--local --end-sites -o p.npz"])
def test_what_pose_writes_reads_back(program: Callable[[str], str], command: str) -> None:
    program(f"pose examples/stride.bvh {command}")
    walk, back = animator.load("examples/stride.bvh"), animator.load(command.split()[-1])
    want, got = walk.pose(end_sites="--end-sites" in command), back.pose()
    assert (got.names, got.parents.tolist(), back.frames) == (want.names, want.parents.tolist(), walk.frames)
    error = animator.motion_error(got, want)
    assert back.fps == pytest.approx(walk.fps) and error.distances.max() < 1e-3 and error.angles.max() < 1e-3


@pytest.mark.parametrize("form", ["quaternion", "matrix", "6d"])
def test_each_form_of_rotation_makes_the_same_motion(form: animator.RotationForm) -> None:
    want = animator.load("examples/stride.bvh").pose()
    arrays = {"local_rotations": want.rotations_as(form, local=True), "root_positions": want.positions[:, 0]}
    own = {"names": want.names, "parents": want.parents, "offsets": want.local_positions[0]}
    for joints in (own, {"skeleton": "examples/stride.bvh"}):
        assert animator.motion_error(animator.motion(**arrays, **joints).pose(), want).distances.max() < 1e-3


@pytest.mark.parametrize("end_sites", [False, True])
def test_positions_are_fitted_on_a_named_skeleton(end_sites: bool) -> None:
    want = animator.load("examples/stride.bvh").pose(end_sites=end_sites)
    np.save("joints.npy", np.asfortranarray(want.positions, ">f8"))
    got = animator.load("joints.npy", skeleton="examples/stride.bvh").pose()
    assert got.names == want.names and animator.motion_error(got, want).distances.max() < 1e-2


def test_a_body_model_gives_the_joints_for_the_takes_shape() -> None:
    random = np.random.default_rng(1)
    vertices, shapes = random.normal(size=(30, 3)), random.normal(size=(30, 3, 10))
    regressor, betas = random.dirichlet(np.ones(30), 52), random.normal(size=16)
    np.savez("model.npz", v_template=vertices, shapedirs=shapes, J_regressor=regressor, style=np.array([{}]))
    np.savez("take.npz", poses=np.zeros((2, 156)), trans=[[0, 0, 0], [1, 2, 3]], betas=betas, mocap_frame_rate=60)
    take = animator.load("take.npz", skeleton="model.npz")
    assert take.fps == 60
    assert_allclose(take.pose().positions[1], regressor @ (vertices + shapes @ betas[:10]) + [1, 2, 3], atol=1e-4)


def test_features_of_a_turntable() -> None:
    pose = animator.loads(TURNTABLE).pose()
    angle = np.pi * pose.times
    x_axis = np.stack([np.cos(angle), 0 * angle, -np.sin(angle)], axis=-1)
    assert_allclose(pose.rotations_as("matrix")[:, 1, :, 0], x_axis, atol=1e-5)
    assert_allclose(pose.rotations_as("6d")[:, 1], np.hstack([x_axis, 0 * x_axis + [0, 1, 0]]), atol=1e-5)
    assert_allclose(pose.rotations_as("quaternion")[:, 1, 3], np.cos(angle / 2), atol=1e-5)
    assert_allclose(pose.velocities[1:-1, 1], np.cross([0, np.pi, 0], 2 * x_axis)[1:-1], atol=0.02)
    assert_allclose(pose.angular_velocities[:, 1], 0 * x_axis + [0, np.pi, 0], atol=1e-3)


def test_a_planted_foot_is_still_and_the_feet_take_turns() -> None:
    walk = animator.load("examples/stride.bvh")
    pose, contacts = walk.pose(), walk.foot_contacts()
    assert list(contacts) == ["LeftFoot", "RightFoot"] and (contacts["LeftFoot"] | contacts["RightFoot"]).all()
    for name, planted in contacts.items():
        speeds = np.linalg.norm(pose.velocities[:, pose.names.index(name)], axis=-1)
        assert 0.4 < planted.mean() < 0.8 and np.median(speeds[planted]) < 0.1 * np.median(speeds[~planted])


def test_each_alignment_takes_out_what_it_should() -> None:
    walk = animator.load("examples/stride.bvh")
    shifted = animator.load("examples/stride.bvh", set={"figure.capture.position": [3, 0, 4]})
    turned = animator.load("examples/stride.bvh", set={"figure.capture.rotation.y": 90, "figure.capture.scale": 2})
    assert animator.motion_error(walk.pose(), shifted.pose()).mpjpe == pytest.approx(5, abs=1e-4)
    assert animator.motion_error(walk.pose(), shifted.pose(), align="root").mpjpe < 1e-4
    error = animator.motion_error(walk.pose(), turned.pose(), align="procrustes")
    assert error.mpjpe < 1e-4 and error.angles == pytest.approx(90, abs=1e-3)


def test_resampling_keeps_the_poses() -> None:
    walk = animator.load("examples/stride.bvh")
    dense = walk.resample(2 * walk.fps)
    assert dense.frames == 2 * walk.frames - 1
    assert_allclose(dense.pose().positions[::2], walk.pose().positions, atol=1e-3)


def with_nan() -> np.ndarray:
    positions = np.zeros((5, 22, 3))
    positions[3, 7, 1] = np.nan
    return positions


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.zeros((5, 263)), r"shape \[5, 263\]"),
        (np.zeros((0, 22, 3)), r"shape \[0, 22, 3\]"),
        (np.zeros((5, 17, 3)), "17 joints"),
        (np.zeros((5, 22, 3), complex), "real numbers"),
        (np.full((5, 22, 3), "a"), "text"),
        (np.array([{"a": 1}]), "objects"),
        (with_nan(), r"NaN at \[3, 7, 1\]"),
    ],
)
def test_a_bad_array_is_refused_as_a_file_and_in_memory(array: np.ndarray, words: str) -> None:
    np.save("bad.npy", array)
    for make in (lambda: animator.load("bad.npy"), lambda: animator.motion(array)):
        with pytest.raises(animator.Error, match=words):
            make()


def test_an_archive_that_would_unpack_past_the_limit_is_refused() -> None:
    with zipfile.ZipFile("big.npz", "w", zipfile.ZIP_DEFLATED) as archive, archive.open("poses.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "<f8", "fortran_order": False, "shape": (10**7, 156)})
    with pytest.raises(animator.Error, match="limit of 1 GB"):
        animator.load("big.npz")
