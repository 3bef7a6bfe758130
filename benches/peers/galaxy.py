"""Softened gravity in a Plummer sphere of unit mass and scale, against the particular crate."""

import os
import statistics
import subprocess
from pathlib import Path

import numpy as np

from shot import STEPS_PER_SECOND, Array, Result, Shot

SOFTENING, STEPS = 0.01, 24
# The widest at which particular's median error is under 0.5%.
THETA = 0.84


def plummer(count: int) -> Array:
    random = np.random.default_rng(1)
    ways, radii = random.normal(size=(count, 3)), (random.uniform(1e-6, 0.985, count) ** (-2 / 3) - 1) ** -0.5
    return np.asarray(ways * (radii / np.linalg.norm(ways, axis=1))[:, None])


def particular(bodies: Array, theta: float, threads: int) -> float:
    """It is handed the bodies in Morton order, and that sort is not timed."""
    cells = ((bodies + 10) / 20 * 2**16).astype(np.int64)
    morton = np.sum([(cells[:, axis] >> bit & 1) << (3 * bit + axis) for axis in range(3) for bit in range(16)], axis=0)
    data, env = bodies[np.argsort(morton)].astype("<f4").tobytes(), {**os.environ, "RAYON_NUM_THREADS": str(threads)}
    return float(subprocess.check_output(["particular-peer", str(theta), str(SOFTENING)], input=data, env=env))


def error(shot: Shot, bodies: Array) -> str:
    def exact(body: Array) -> Array:
        ways = bodies - body
        return np.asarray(((ways**2).sum(axis=1) + SOFTENING**2) ** -1.5 @ ways / len(bodies))

    wanted = np.array([exact(body) for body in bodies[:1000]])
    found = shot.states([1 / STEPS_PER_SECOND])[0, :1000, 3:] * STEPS_PER_SECOND
    errors = np.linalg.norm(found - wanted, axis=1) / np.linalg.norm(wanted, axis=1)
    return f"error: median {np.median(errors):.3%}, 99th percentile {np.percentile(errors, 99):.3%}"


def race(count: int, method: str, folder: Path, threads: int) -> Result:
    bodies = plummer(count)
    pull = f'[force.pull]\nkind = "n-body"\ng = {1 / count}\nsoftening = {SOFTENING}\nmethod = "{method}"\n'
    shot = Shot.of_particles(folder, threads, bodies, 1, pull)
    own = statistics.median(shot.seconds_to(STEPS / STEPS_PER_SECOND) for _ in range(3)) / STEPS
    peer = particular(bodies, THETA if method == "tree" else 0, threads)
    return Result("a step", "particular", peer, own, error(shot, bodies))
