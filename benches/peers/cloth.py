"""A square sheet swings from two corners for a second, against explicit springs in a one-thread numba kernel."""

import statistics
from pathlib import Path

import numba
import numpy as np
from numpy.typing import NDArray

from shot import GRAVITY, Array, Result, Shot, seconds

SIDE, STEPS = 128, 3600
# Over mass, in 1/s². It is about the most that these steps bear, and stretches the sheet as much as ours.
STIFFNESS = 5.2e6
STEP, FALL, ONE = (np.float32(number) for number in (1 / STEPS, -9.8 / STEPS, 1))
Column = NDArray[np.float32]


@numba.njit(fastmath=True, error_model="numpy")
def tensions(near: Column, far: Column, gains: Column, rest: np.float32, pulls: Column) -> None:
    for i in range(len(gains)):
        x, y, z = far[0][i] - near[0][i], far[1][i] - near[1][i], far[2][i] - near[2][i]
        pulls[i] = gains[i] * (ONE - rest / np.sqrt(x * x + y * y + z * z))


@numba.njit(fastmath=True)
def kick(places: Column, pulls: Column, reach: int, speeds: Column) -> None:
    """Along one axis. `places` and `pulls` begin `reach` points early."""
    here, ahead, pulls_ahead = places[reach:], places[2 * reach :], pulls[reach:]
    for i in range(len(speeds)):
        speeds[i] += pulls_ahead[i] * (ahead[i] - here[i]) + pulls[i] * (places[i] - here[i])


@numba.njit(fastmath=True)
def drift(places: Column, speeds: Column, fall: np.float32) -> None:
    speeds[0] = speeds[SIDE - 1] = -fall
    for i in range(len(speeds)):
        speeds[i] += fall
        places[i] += STEP * speeds[i]


@numba.njit
def swing(places: Column, gains: Column, rests: Column) -> None:
    """Each axis of `places` has two spare rows at each end."""
    first, (x, y, z) = 2 * SIDE, (places[0], places[1], places[2])
    speeds, pulls = np.zeros((3, SIDE * SIDE), np.float32), np.zeros(len(x), np.float32)
    for _ in range(STEPS):
        for kind, reach in enumerate((1, SIDE, SIDE + 1, SIDE - 1)):
            far = first + reach
            near_ends, far_ends = (x[first:], y[first:], z[first:]), (x[far:], y[far:], z[far:])
            tensions(near_ends, far_ends, gains[kind], rests[kind], pulls[first:])
            for axis in range(3):
                kick(places[axis, first - reach :], pulls[first - reach :], reach, speeds[axis])
        for axis in range(3):
            drift(places[axis, first:], speeds[axis], FALL * np.float32(axis == 1))


def stretch(points: Array) -> str:
    grid = points.reshape(SIDE, SIDE, 3)
    strains = np.abs(np.append(*(np.linalg.norm(np.diff(grid, axis=way), axis=2) for way in (0, 1))) * (SIDE - 1) - 1)
    return f"{strains.mean():.2%} in the mean and {strains.max():.0%} at worst"


def numba_second() -> tuple[float, Array]:
    rows, columns = np.divmod(np.arange(-2 * SIDE, SIDE * (SIDE + 2)), SIDE)
    own = slice(2 * SIDE, -2 * SIDE)
    has_next, has_below = columns[own] < SIDE - 1, rows[own] < SIDE - 1
    exists = np.array([has_next, has_below, has_next & has_below, (columns[own] > 0) & has_below])
    gains, rests = (exists * STIFFNESS / STEPS).astype("f4"), (np.sqrt([1, 1, 2, 2]) / (SIDE - 1)).astype("f4")
    places = (np.array([columns, 0 * rows, rows]) / (SIDE - 1)).astype("f4")
    median = statistics.median(seconds(lambda: swing(places.copy(), gains, rests)) for _ in range(5))
    swing(places, gains, rests)
    return median, places[:, own].T.astype(np.float64)


def race(folder: Path, threads: int) -> Result:
    sheet = f"u = [1, 0, 0]\nv = [0, 0, 1]\nresolution = [{SIDE}, {SIDE}]\npins = [[0, 0], [{SIDE - 1}, 0]]"
    shot = Shot(folder, threads, 1, f"[cloth.sheet]\ncorner = [0, 0, 0]\n{sheet}\n{GRAVITY}")
    own, (peer, points) = statistics.median(shot.seconds_to(1) for _ in range(5)), numba_second()
    quality = f"stretch: {stretch(shot.states([1])[0, :, :3])}, against its {stretch(points)}"
    return Result("a second", "numba", peer, own, quality)
