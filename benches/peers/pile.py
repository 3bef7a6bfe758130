"""Equal spheres fall a quarter of a metre in a box and settle, against LAMMPS's granular package."""

import os
import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from shot import GRAVITY, Array, Result, Shot

SNAPSHOTS, RESTITUTION, FRICTION, DENSITY = 20, 0.3, 0.3, 2500


@dataclass(frozen=True)
class Pile:
    count: int
    radius: float
    # LAMMPS's cheapest settings that keep overlap under a mean of 1%, a worst of 10% and a peak of 40%.
    steps: int
    stiffness: float
    skin: float
    # LAMMPS's spheres always spin.
    spins: bool = False


SMALL = Pile(10_000, 0.01, steps=700, stiffness=7e4, skin=0.6)
LARGE = Pile(100_000, 0.005, steps=1800, stiffness=3.5e5, skin=0.8)
SPINNING = replace(LARGE, spins=True)


def lattice(pile: Pile) -> Array:
    side, index = int(1 / (2.2 * pile.radius)), np.arange(pile.count)
    cells = np.column_stack([index % side - (side - 1) / 2, index // side**2, index // side % side - (side - 1) / 2])
    jitter = np.random.default_rng(1).uniform(-0.09, 0.09, (pile.count, 3))
    return np.asarray((cells * 2.2 + jitter) * pile.radius + np.array([0, -0.25, 0]))


def overlap(frames: list[Array], radius: float) -> str:
    """The mean and the worst at the end, and the worst of any frame, in diameters."""

    def depths(centres: Array) -> Array:
        first, second = KDTree(centres).query_pairs(2 * radius, output_type="ndarray").T
        return np.asarray(1 - np.linalg.norm(centres[first] - centres[second], axis=1) / (2 * radius))

    last, peak = depths(frames[-1]), max(depths(frame).max(initial=0) for frame in frames)
    return f"{last.mean():.2%} / {last.max():.1%} / {peak:.0%}"


def lammps(pile: Pile, start: Array, folder: Path, threads: int) -> tuple[float, list[Array]]:
    spring = pile.stiffness * DENSITY * 4 / 3 * np.pi * pile.radius**3
    damping = -2 * np.log(RESTITUTION) / np.hypot(np.pi, np.log(RESTITUTION)) * np.sqrt(2 * pile.stiffness)
    # Walls are stiffer, or the first impact goes through the floor.
    wall = f"wall/gran hooke/history {3 * spring} NULL {damping * 1.5**0.5} NULL {FRICTION} 1"
    commands = [
        "units si",
        "atom_style sphere",
        f"atom_modify sort 200 {4 * pile.radius}",
        "boundary f f f",
        "newton off",
        "processors * 1 1",
        "comm_modify vel yes",
        "read_data data",
        f"pair_style gran/hooke/history {spring} NULL {damping} NULL {FRICTION} 1",
        "pair_coeff * *",
        f"neighbor {pile.skin * pile.radius} bin",
        "neigh_modify delay 0 every 1 check yes",
        f"timestep {1 / pile.steps}",
        "fix move all nve/sphere",
        "fix fall all gravity 9.8 vector 0 0 -1",
        *(f"fix wall_{axis} all {wall} {axis}plane -0.5 0.5" for axis in "xyz"),
        f"dump snap all custom {pile.steps // SNAPSHOTS} snap.* x y z",
        f"run {pile.steps}",
    ]
    box = "".join(f"-0.52 0.52 {axis}lo {axis}hi\n" for axis in "xyz")
    atoms = "".join(f"{n} 1 {2 * pile.radius} {DENSITY} {x} {z} {y}\n" for n, (x, y, z) in enumerate(start, 1))
    (folder / "data").write_text(f"pile\n\n{pile.count} atoms\n1 atom types\n{box}\nAtoms\n\n{atoms}")
    (folder / "in").write_text("\n".join(commands) + "\n")
    command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", str(threads), "lmp", "-in", "in"]
    log = subprocess.check_output(command, cwd=folder, text=True, env={**os.environ, "OMP_NUM_THREADS": "1"})
    total, output = (float(re.findall(line, log)[0]) for line in (r"Loop time of (\S+)", r"Output +\| *\S+ *\| *(\S+)"))
    steps = (frame * pile.steps // SNAPSHOTS for frame in range(1, SNAPSHOTS + 1))
    return total - output, [np.loadtxt(folder / f"snap.{step}", skiprows=9) for step in steps]


def race(pile: Pile, folder: Path, threads: int) -> Result:
    start, material = lattice(pile), f"restitution = {RESTITUTION}\nfriction = {FRICTION}\n"
    box = f'[collider.box]\nkind = "box"\nmin = [-0.5, -0.5, -0.5]\nmax = [0.5, 0.5, 0.5]\ninside = true\n{material}'
    keys = f"radius = {pile.radius}\ncollide = true\n" + ("rolling_friction = 0\n" if pile.spins else "")
    shot = Shot.of_particles(folder, threads, start, 1, f"{keys}{material}{GRAVITY}{box}")
    frames = list(shot.states([frame / SNAPSHOTS for frame in range(1, SNAPSHOTS + 1)])[:, :, :3])
    own, (peer, peer_frames) = shot.seconds_to(1), lammps(pile, start, folder, threads)
    quality = f"overlap {overlap(frames, pile.radius)}; the peer's {overlap(peer_frames, pile.radius)}"
    return Result("a second", "LAMMPS", peer, own, quality)
