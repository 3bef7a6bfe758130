"""Poses, and the features that learning takes from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from .values import Floats

RotationForm: TypeAlias = Literal["quaternion", "matrix", "6d"]


class Pose:
    """Every node of a scene at some times. `Scene.pose` makes it.

    Attributes:
        times: [time], in seconds.
        names: each node's, in the order of the file.
        parents: [node]; -1 for a root.
        positions: [time, node, 3], in the world.
    """

    def __init__(self, scene: _native.Scene, times: list[float] | None, end_sites: bool) -> None:
        table = scene.poses(times, False, end_sites)
        self.times: NDArray[np.float64] = table["times"]
        self.names: list[str] = table["names"]
        self.parents: NDArray[np.int64] = table["parents"]
        self.positions: Floats = np.ascontiguousarray(table["rows"][..., :3])
        self._rows = table["rows"]
        self._scene: _native.Scene | None = scene
        self._request = (times, end_sites)

    def __repr__(self) -> str:
        return f"<animator.Pose of {len(self.names)} nodes at {len(self.times)} times>"

    def __getstate__(self) -> dict[str, object]:
        # It goes to another process whole, and without its scene.
        return {**vars(self), "_local": self._local, "_scene": None}

    @cached_property
    def rotations(self) -> Floats:
        """[time, node, 4], in the world, as x, y, z and w."""
        return np.ascontiguousarray(self._rows[..., 3:])

    @cached_property
    def _local(self) -> Floats:
        assert self._scene is not None
        return self._scene.poses(self._request[0], True, self._request[1])["rows"]

    @property
    def local_positions(self) -> Floats:
        """[time, node, 3], in each node's parent's frame, whose scale is not in them."""
        return np.ascontiguousarray(self._local[..., :3])

    @property
    def local_rotations(self) -> Floats:
        """[time, node, 4], in each node's parent's frame."""
        return np.ascontiguousarray(self._local[..., 3:])

    def rotations_as(self, form: RotationForm, *, local: bool = False) -> Floats:
        """The rotations in the world, or with `local` in each parent's frame.

        A "quaternion" is [4], with signs that keep each near the one before it. A "matrix" is [3, 3], and turns a
        column vector. "6d" is that matrix's first column and then its second (Zhou and others 2019).
        """
        quaternions = self.local_rotations if local else self.rotations
        if form == "quaternion":
            signs = np.ones((*quaternions.shape[:2], 1), np.float32)
            signs[1:][(quaternions[1:] * quaternions[:-1]).sum(axis=-1) < 0] = -1
            return quaternions * np.cumprod(signs, axis=0, dtype=np.float32)
        matrices = _native.matrices(quaternions.reshape(-1, 4)).reshape(*quaternions.shape[:2], 3, 3)
        if form == "matrix":
            return matrices
        if form == "6d":
            return np.concatenate([matrices[..., 0], matrices[..., 1]], axis=-1)
        raise _native.Error(f"the forms of a rotation are `quaternion`, `matrix` and `6d`, and not `{form}`")

    @property
    def velocities(self) -> Floats:
        """[time, node, 3], in the world, in units a second: central differences, and one-sided ones at the ends."""
        earlier, later, seconds = self._neighbours()
        return ((self.positions[later] - self.positions[earlier]) / seconds).astype(np.float32)

    @property
    def angular_velocities(self) -> Floats:
        """[time, node, 3], about the world's axes, in radians a second, by the same differences."""
        earlier, later, seconds = self._neighbours()
        return (_turns(self.rotations[earlier], self.rotations[later]) / seconds).astype(np.float32)

    def _neighbours(self) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]:
        if len(self.times) < 2 or (np.diff(self.times) <= 0).any():
            raise _native.Error("velocities need two or more times, in rising order")
        rows = np.arange(len(self.times))
        earlier, later = np.maximum(rows - 1, 0), np.minimum(rows + 1, rows[-1])
        return earlier, later, (self.times[later] - self.times[earlier])[:, None, None]


def _turns(start: Floats, end: Floats) -> NDArray[np.float64]:
    """The axis times the angle of the shortest turn from each quaternion to its partner."""
    first, second = start.astype(np.float64), end.astype(np.float64)
    cosine = (first * second).sum(axis=-1, keepdims=True)
    axis = (
        first[..., 3:] * second[..., :3] - second[..., 3:] * first[..., :3] + np.cross(first[..., :3], second[..., :3])
    )
    sine = np.linalg.norm(axis, axis=-1, keepdims=True)
    return np.asarray(axis * np.copysign(2 * np.arctan2(sine, abs(cosine)), cosine) / np.maximum(sine, 1e-300))


@dataclass(frozen=True)
class MotionError:
    """How far one motion is from another.

    Attributes:
        names: the nodes that both have.
        distances: [time, node], in the motions' unit.
        angles: [time, node], between rotations in the world, in degrees.
    """

    names: list[str]
    distances: NDArray[np.float64]
    angles: NDArray[np.float64]

    @property
    def mpjpe(self) -> float:
        """The mean per-joint position error."""
        return float(self.distances.mean())


def motion_error(first: Pose, second: Pose, *, align: Literal["none", "root", "procrustes"] = "none") -> MotionError:
    """Compares two motions of as many times, over the nodes that have the same names.

    With `align`, each frame of the second is first moved onto the first: by its first node for "root", and by the best
    turn, shift and scale for "procrustes" (Umeyama 1991). That changes the distances alone.
    """
    if not (isinstance(first, Pose) and isinstance(second, Pose)):
        raise _native.Error("`motion_error` compares two results of `pose()`; `motion` makes a scene of arrays")
    if len(first.times) != len(second.times):
        raise _native.Error(f"the motions have {len(first.times)} and {len(second.times)} times; pose both at the same")
    names = [name for name in first.names if name in second.names]
    if not names:
        raise _native.Error("the motions have no node's name in common; retarget one to the other")
    own, other = ([pose.names.index(name) for name in names] for pose in (first, second))
    target, moved = first.positions[:, own].astype(np.float64), second.positions[:, other].astype(np.float64)
    if align == "root":
        target, moved = target - target[:, :1], moved - moved[:, :1]
    elif align == "procrustes":
        target, moved = target - target.mean(axis=1, keepdims=True), moved - moved.mean(axis=1, keepdims=True)
        left, values, right = np.linalg.svd(moved.transpose(0, 2, 1) @ target)
        mirrors = np.sign(np.linalg.det(left @ right))
        left[..., 2] *= mirrors[:, None]
        values[:, 2] *= mirrors
        scales = values.sum(axis=1) / np.maximum((moved**2).sum(axis=(1, 2)), 1e-300)
        moved = scales[:, None, None] * moved @ left @ right
    elif align != "none":
        raise _native.Error(f"`align` is `none`, `root` or `procrustes`, and not `{align}`")
    turns = _turns(first.rotations[:, own], second.rotations[:, other])
    return MotionError(names, np.linalg.norm(target - moved, axis=-1), np.degrees(np.linalg.norm(turns, axis=-1)))
