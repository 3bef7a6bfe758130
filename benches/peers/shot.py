"""A scene that the animator program simulates, seen from outside."""

import io
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

STEPS_PER_SECOND = 240
GRAVITY = '[force.weight]\nkind = "gravity"\nacceleration = [0, -9.8, 0]\n'


@dataclass(frozen=True)
class Result:
    """Seconds that each side takes for the same work."""

    work: str
    peer: str
    peer_seconds: float
    own_seconds: float
    quality: str = ""


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


class Shot:
    def __init__(self, folder: Path, threads: int, duration: float, tables: str) -> None:
        self.file, self.threads = folder / "scene.toml", threads
        self.file.write_text(f"format = 1\nduration = {duration}\n{tables}")

    @classmethod
    def of_particles(cls, folder: Path, threads: int, start: Array, duration: float, tables: str) -> Self:
        """`start` has x, y, z and perhaps vx, vy, vz. `tables` begins with the keys of the particle system."""
        header = ",".join(["x", "y", "z", "vx", "vy", "vz"][: start.shape[1]])
        np.savetxt(folder / "start.csv", start, fmt="%.9g", delimiter=",", header=header, comments="")
        return cls(folder, threads, duration, f'[particles.p]\ninitial = "start.csv"\n{tables}')

    def _command(self, times: Sequence[float]) -> list[str]:
        return ["animator", "particles", str(self.file), f"--threads={self.threads}", "--at", ",".join(map(str, times))]

    def states(self, times: Sequence[float]) -> Array:
        """Position and velocity, by time and particle."""
        table = np.loadtxt(io.BytesIO(subprocess.check_output(self._command(times))), delimiter=",", skiprows=1)
        return table[:, 2:].reshape(len(times), -1, 6)

    def seconds_to(self, end: float) -> float:
        """A run to `end` less a run to 0. Each writes one binary frame, so that reading and writing cancel."""

        def run_to(frame: int) -> float:
            command = ["animator", "particles", str(self.file), f"--threads={self.threads}", f"--frames={frame}"]
            command += [f"--set=fps={1 / end}", f"--set=duration={2 * end}", f"--output={self.file.parent / 'ply'}"]
            return seconds(lambda: subprocess.run(command, stderr=subprocess.DEVNULL, check=True))

        return run_to(1) - run_to(0)
