"""Spheres that roll, beside LAMMPS's `granular` pair style: the angle of a heap, and of the bed in a drum.

Both sides start from the same grains, which animator packs. These are scenes of the engine's own tests.
"""

import io
import math
import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from shot import GRAVITY, Array, Result, Shot

RADIUS, DENSITY, RESTITUTION = 0.01, 2500, 0.3
# LAMMPS's spring, over a grain's mass, and its steps a second. They are chosen for a sound answer, not for speed.
STIFFNESS, STEPS = 2e6, 6000


@dataclass(frozen=True)
class Trial:
    fill: str
    friction: float
    rolling_friction: float
    colliders: str
    # LAMMPS's walls. Each has its friction, and the kind of fix with its place.
    walls: list[tuple[float, str, str]]
    regions: list[str]
    times: list[float]
    # From the positions at those times, and the masses.
    measure: Callable[[Array, Array], str]


def plane(name: str, point: list[float], normal: list[float], friction: float) -> str:
    return f'[collider.{name}]\nkind = "plane"\npoint = {point}\nnormal = {normal}\nfriction = {friction}\n'


def sides(half: float) -> str:
    return plane("back", [0, 0, -half], [0, 0, 1], 0) + plane("front", [0, 0, half], [0, 0, -1], 0)


def heap(rolling_friction: float) -> Trial:
    def angle(frames: Array, _: Array) -> str:
        x, y = frames[-1, :, 0], frames[-1, :, 1]
        edges = np.linspace(0.08, 0.48, 9)
        tops = [y[(x >= low) & (x < high)].max() for low, high in pairwise(edges)]
        return f"{-math.degrees(math.atan(np.polyfit(edges[:-1], tops, 1)[0])):.1f} degrees"

    return Trial(
        'shape = { kind = "box", size = [0.24, 0.9, 0.16] }, position = [0.12, 0.45, 0], count = 2400',
        0.5,
        rolling_friction,
        plane("floor", [0, 0, 0], [0, 1, 0], 0.5) + plane("end", [0, 0, 0], [1, 0, 0], 0) + sides(0.08),
        [(0.5, "wall/gran", "yplane 0 NULL"), (0, "wall/gran", "xplane 0 NULL"), (0, "wall/gran", "zplane -0.08 0.08")],
        [],
        [3],
        angle,
    )


def drum() -> Trial:
    def angle(frames: Array, masses: Array) -> str:
        centres = (frames * masses[:, None]).sum(1)
        return f"{np.degrees(np.arctan2(centres[:, 0], -centres[:, 1])).mean():.1f} degrees"

    turning = f'[node.drum]\n[curve."node.drum.rotation.z"]\nkind = "expression"\nvalue = "{math.degrees(0.6)} * t"\n'
    shell = 'kind = "cylinder"\nnode = "drum"\nfrom = [0, 0, -0.2]\nto = [0, 0, 0.2]\nradius = 0.25\ninside = true\n'
    return Trial(
        'shape = { kind = "box", size = [0.34, 0.34, 0.12] }, count = 1400',
        0.5,
        0.02,
        f"{turning}[collider.drum]\n{shell}friction = 0.9\n{sides(0.06)}",
        [(0.9, "wall/gran/region", "region drum"), (0, "wall/gran", "zplane -0.06 0.06")],
        ["variable turn equal 0.6*time", "region drum cylinder z 0 0 0.25 -0.2 0.2 rotate v_turn 0 0 0 0 0 1"],
        [2.25 + 0.25 * sample for sample in range(8)],
        angle,
    )


def lammps(trial: Trial, start: Array, folder: Path, threads: int) -> tuple[float, Array]:
    spring = STIFFNESS * DENSITY * 4 / 3 * math.pi * RADIUS**3

    def law(friction: float, rolling: float) -> str:
        tangential = f"tangential linear_history {spring * 2 / 7} 0.5 {friction}"
        return (
            f"hooke {spring} {RESTITUTION} {tangential} rolling sds {spring / 4} 1 {rolling} damping coeff_restitution"
        )

    # LAMMPS takes a pair's torque at its reduced radius, which is half of the radius that animator takes.
    commands = [
        *("units si", "atom_style sphere", "boundary m m m", "newton off", "comm_modify vel yes", "read_data data"),
        *("pair_style granular", f"pair_coeff * * {law(trial.friction, 2 * trial.rolling_friction)}"),
        *(f"neighbor {RADIUS} bin", f"timestep {1 / STEPS}", "fix move all nve/sphere"),
        "fix fall all gravity 9.8 vector 0 -1 0",
        *trial.regions,
        *(
            f"fix wall{number} all {fix} granular {law(friction, trial.rolling_friction)} {place}"
            for number, (friction, fix, place) in enumerate(trial.walls)
        ),
        *(f"dump snap all custom {STEPS // 4} snap.* x y z", "dump_modify snap sort id"),
        f"run {round(trial.times[-1] * STEPS)}",
    ]
    box = "".join(f"-0.3 0.3 {axis}lo {axis}hi\n" if axis != "y" else "-0.3 1.3 ylo yhi\n" for axis in "xyz")
    atoms = "".join(f"{n} 1 {2 * row[6]} {DENSITY} {row[0]} {row[1]} {row[2]}\n" for n, row in enumerate(start, 1))
    (folder / "data").write_text(f"grains\n\n{len(start)} atoms\n1 atom types\n{box}\nAtoms\n\n{atoms}")
    (folder / "in").write_text("\n".join(["processors 1 1 *", *commands]) + "\n")
    command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", str(threads), "lmp", "-in", "in"]
    log = subprocess.check_output(command, cwd=folder, text=True, env={**os.environ, "OMP_NUM_THREADS": "1"})
    frames = [np.loadtxt(folder / f"snap.{round(time * STEPS)}", skiprows=9) for time in trial.times]
    return float(re.findall(r"Loop time of (\S+)", log)[0]), np.array(frames)


def race(trial: Trial, folder: Path, threads: int) -> Result:
    grains = (
        f"[particles.p]\ncollide = true\ndensity = {DENSITY}\nfriction = {trial.friction}\n"
        f"rolling_friction = {trial.rolling_friction}\n"
        f"fill = {{ {trial.fill}, radius = [{0.9 * RADIUS}, {1.1 * RADIUS}] }}\n"
    )
    shot = Shot(folder, threads, trial.times[-1], grains + GRAVITY + trial.colliders)
    table = subprocess.check_output(["animator", "particles", str(shot.file), "--at", "0", "--all-columns"])
    start = np.loadtxt(io.BytesIO(table), delimiter=",", skiprows=1)[:, 2:]
    frames, own = shot.states(trial.times)[:, :, :3], shot.seconds_to(trial.times[-1])
    peer, peer_frames = lammps(trial, start, folder, threads)
    quality = f"{trial.measure(frames, start[:, 7])}; the peer's {trial.measure(peer_frames, start[:, 7])}"
    return Result(f"{trial.times[-1]:g} seconds", "LAMMPS", peer, own, quality)
