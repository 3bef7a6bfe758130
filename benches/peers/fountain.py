"""A million free particles fly, bounce, slide and come to rest, against a hand-tuned numba kernel."""

import statistics
from pathlib import Path

import numba
import numpy as np
from numpy.typing import NDArray

from shot import GRAVITY, STEPS_PER_SECOND, Result, Shot, seconds

COUNT, DURATION = 1_000_000, 3
# Both sides have the default material of a scene.
RESTITUTION, FRICTION = 0.3, 0.3
STEP, HALF, SIXTH = (np.float32(share / STEPS_PER_SECOND) for share in (1, 1 / 2, 1 / 6))
ZERO, TWO, FALL, DRAG, BOUNCE = (np.float32(number) for number in (0, 2, -9.8, 0.1, RESTITUTION))
ONE, TINY, GRIP = (np.float32(number) for number in (1, 1e-12, FRICTION * (1 + RESTITUTION)))
Column = NDArray[np.float32]


def numba_seconds(start: NDArray[np.float64], is_rk4: bool, threads: int) -> float:
    @numba.njit(fastmath=True, inline="always")
    def advance(x: np.float32, v: np.float32, pull: np.float32) -> tuple[np.float32, np.float32]:
        a1 = pull - DRAG * v
        if not is_rk4:
            v += STEP * a1
            return x + STEP * v, v
        v2 = v + HALF * a1
        a2 = pull - DRAG * v2
        v3 = v + HALF * a2
        a3 = pull - DRAG * v3
        v4 = v + STEP * a3
        return x + SIXTH * (v + TWO * (v2 + v3) + v4), v + SIXTH * (a1 + TWO * (a2 + a3) + pull - DRAG * v4)

    @numba.njit(fastmath=True, parallel=True, error_model="numpy")
    def step(x: Column, y: Column, z: Column, vx: Column, vy: Column, vz: Column) -> None:
        for i in numba.prange(COUNT):
            x[i], across = advance(x[i], vx[i], ZERO)
            z[i], along = advance(z[i], vz[i], ZERO)
            height, rise = advance(y[i], vy[i], FALL)
            hits = (height < ZERO) & (rise < ZERO)
            slowed = max(ONE + GRIP * rise / np.sqrt(across * across + along * along + TINY), ZERO)
            kept = slowed if hits else ONE
            y[i], vx[i], vz[i] = max(height, ZERO), across * kept, along * kept
            vy[i] = -BOUNCE * rise if hits else rise

    def whole_run() -> float:
        columns = tuple(start.T.astype(np.float32, order="C"))
        return seconds(lambda: [step(*columns) for _ in range(DURATION * STEPS_PER_SECOND)])

    numba.set_num_threads(threads)
    whole_run()
    return statistics.median(whole_run() for _ in range(5))


def race(integrator: str, folder: Path, threads: int) -> Result:
    start = np.random.default_rng(1).uniform([-0.5, 0, -0.5, -1, 0, -1], [0.5, 1, 0.5, 1, 5, 1], (COUNT, 6))
    air = '[force.air]\nkind = "drag"\nlinear = 0.1\n'
    floor = f'[collider.floor]\nkind = "plane"\nrestitution = {RESTITUTION}\nfriction = {FRICTION}\n'
    keys = f'radius = 0\nintegrator = "{integrator}"\n'
    shot = Shot.of_particles(folder, threads, start, DURATION, f"{keys}{GRAVITY}{air}{floor}")
    own = statistics.median(shot.seconds_to(DURATION) for _ in range(5))
    return Result(f"{DURATION} seconds", "numba", numba_seconds(start, integrator == "rk4", threads), own)
