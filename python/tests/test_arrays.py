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


@pytest.mark.parametrize("name", ["p.npy", "p.npz"])
@pytest.mark.parametrize("keys", ["[[0, 3]]", "[[0, 3], [4, 5]]"])
def test_local_poses_keep_their_parents_scales(program: Callable[[str], str], name: str, keys: str) -> None:
    with open("scaled.toml", "w") as file:
        file.write(f'{TURNTABLE}curve."node.table.scale.x" = {{ kind = "linear", keys = {keys} }}')
    program(f"pose scaled.toml --local -o {name}")
    assert_allclose(animator.load(name).pose().positions, animator.load("scaled.toml").pose().positions, atol=1e-4)


def test_local_poses_on_a_named_skeleton_have_its_scales_and_its_meshes() -> None:
    animator.loads(TURNTABLE, set={"node.table.scale": [3, 3, 3], "node.cup.shape.kind": "box"}).write("rig.glb")
    rig = animator.load("rig.glb")
    pose = rig.pose()
    arrays = {"local_rotations": pose.local_rotations, "local_positions": pose.local_positions}
    back = animator.motion(**arrays, skeleton="rig.glb", fps=rig.fps)
    assert_allclose(back.meshes(0.5)[0].vertices, rig.meshes(0.5)[0].vertices, atol=1e-4)


@pytest.mark.parametrize("name", ["p.npy", "p.npz"])
def test_an_array_keeps_its_up_axis_unit_and_rate(name: str) -> None:
    np.savez("take.npz", poses=np.zeros((2, 66)), up=[0, 0, -1], unit=0.3, frame_rate=60)
    animator.load("take.npz").write(name)
    back = animator.load(name)
    assert (back.up.tolist(), back.unit, back.fps) == ([0, 0, -1], pytest.approx(0.3), 60)


@pytest.mark.parametrize("form", [{"poses": np.zeros((1, 66))}, {"local_rotations": np.zeros((1, 22, 3))}])
def test_the_root_is_placed_or_moved_in_either_form(form: dict[str, np.ndarray]) -> None:
    rest = animator.motion(**form).pose().positions
    assert_allclose(animator.motion(**form, trans=[[1, 2, 3]]).pose().positions, rest + [1, 2, 3], atol=1e-6)
    assert_allclose(animator.motion(**form, root_positions=[[1, 2, 3]]).pose().positions[0, 0], [1, 2, 3])
    with pytest.raises(animator.Error, match="only one of"):
        animator.motion(**form, trans=[[1, 2, 3]], root_positions=[[1, 2, 3]])


def test_smpls_parameters_may_come_in_parts() -> None:
    poses = np.random.default_rng(1).normal(size=(3, 156))
    names = ["global_orient", "body_pose", "left_hand_pose", "right_hand_pose"]
    np.savez("parts.npz", **dict(zip(names, np.split(poses, [3, 66, 111], axis=1), strict=True)))
    assert (animator.load("parts.npz").pose().positions == animator.motion(poses=poses).pose().positions).all()


def test_a_mirror_image_is_fitted_untwisted_and_a_reflection_is_no_rotation() -> None:
    positions = animator.motion(poses=np.zeros((2, 66))).pose().positions * [-1, 1, 1]
    with pytest.warns(animator.SceneWarning, match="mirror"):
        pose = animator.motion(positions).pose()
    assert_allclose(pose.positions, positions, atol=1e-5)
    assert_allclose(abs(pose.rotations[..., 3]), 1, atol=1e-3)
    with pytest.raises(animator.Error, match="no rotation"):
        animator.motion(local_rotations=pose.rotations_as("matrix") * [1, 1, -1])


def silhouette(picture: np.ndarray) -> np.ndarray:
    """Where a staged figure's orange is."""
    return picture[..., 0].astype(int) - picture[..., 2] > 40


def test_panels_have_one_view_and_one_scale() -> None:
    poses = np.zeros((20, 66))
    poses[:, 1] = np.linspace(0, 2, 20)
    turning = animator.motion(poses=poses)
    still = turning.pose([0]).positions
    motions = {"a": turning, "b": animator.motion(still), "c": animator.motion(still * 1.25)}
    figures = silhouette(animator.compare(motions).render(size=(604, 200), quality="draft"))
    (a, b, c) = ([figures[:, left : left + 200].any(axis=axis).sum() for axis in (0, 1)] for left in (0, 202, 404))
    assert_allclose(b, a, atol=3)
    assert c[1] / b[1] == pytest.approx(1.25, abs=0.05)


def test_a_strobe_of_a_walk_that_turns_back_has_every_pose_apart() -> None:
    way = np.array([[0, 0, 0], [0, 0, 3], [0, 0, 0.1], [0, 0, 3], [0, 0, 0.2]])
    walk = animator.motion(poses=np.zeros((5, 66)), trans=way)
    picture = animator.compare({"a": walk, "b": walk}).strobe(5, size=(600, 302), quality="draft")
    tinted = picture[..., 0].astype(int) - picture[..., 2] > 8
    for row in (tinted[:150], tinted[152:]):
        heads = row[np.argmax(row.any(axis=1)) :][:6].any(axis=0)
        assert (np.diff(heads.astype(int)) == 1).sum() == 5


def test_a_folder_is_worked_through_in_order_and_a_broken_file_stops_it_unless_skipped() -> None:
    with open("examples/broken.bvh", "w") as file:
        file.write("HIERARCHY")
    with pytest.raises(animator.Error, match="broken.bvh"):
        list(animator.map_folder(repr, "examples"))
    with pytest.warns(animator.SceneWarning, match="broken.bvh"):
        found = dict(animator.map_folder(lambda clip: clip.frames, "examples", skip_bad=True))
    assert len(found) >= 3 and list(found) == sorted(found)
    assert all(frames == animator.load(path).frames for path, frames in found.items())
