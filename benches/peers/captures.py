"""A folder of BVH files read to world positions, against pybvh; and the memory that 1,000 previews take."""

import os
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import animator
import numpy as np
import pybvh

from shot import Result

FILES = 100
FRAMES = 600
EXAMPLE = Path(__file__).resolve().parents[2] / "examples/sway.bvh"

# It prints its peak memory in kB after each hundred clips.
PREVIEWS = """
import re, sys, animator
for index in range(1000):
    clip = animator.load(f"{sys.argv[1]}/{index % 100:02}.bvh")
    clip.write_movie(f"{sys.argv[1]}/{index}.gif", frames=range(8), size=(160, 90), quality="draft")
    if index % 100 == 99:
        print(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
"""


def write_captures(folder: Path) -> None:
    """The example's skeleton, with other angles in each file."""
    hierarchy, motion = EXAMPLE.read_text().split("MOTION")
    rows = np.loadtxt(motion.strip().splitlines()[2:])
    for index in range(FILES):
        frames = np.resize(rows, (FRAMES, rows.shape[1])) + np.random.default_rng(index).normal(size=rows.shape[1])
        header = f"{hierarchy}MOTION\nFrames: {FRAMES}\nFrame Time: 0.033333"
        np.savetxt(folder / f"{index:02}.bvh", frames, "%.4f", header=header, comments="")


def race(folder: Path, threads: int) -> Result:
    os.environ["RAYON_NUM_THREADS"] = str(threads)
    write_captures(folder)
    own_seconds = peer_seconds = float("inf")
    for is_parallel in (False, True) * 3:
        start = time.perf_counter()
        clips = pybvh.read_bvh_directory(folder, parallel=is_parallel, max_workers=threads)
        theirs = [clip.joint_positions() for clip in clips]
        middle = time.perf_counter()
        ours = [pose.positions for _, pose in animator.map_folder(animator.Scene.pose, folder)]
        own_seconds = min(own_seconds, time.perf_counter() - middle)
        peer_seconds = min(peer_seconds, middle - start)
    apart = max(float(abs(own - other).max()) for own, other in zip(ours, theirs, strict=True))
    peaks = subprocess.run([sys.executable, "-c", PREVIEWS, folder], check=True, capture_output=True).stdout.split()
    memory = f"{int(peaks[0]) / 1024:.0f} MB after 100 previews, {int(peaks[-1]) / 1024:.0f} MB after 1,000"
    return Result(
        work=f"{FILES} files of {FRAMES} frames and {ours[0].shape[1]} joints",
        peer=f"pybvh {version('pybvh')}",
        peer_seconds=peer_seconds,
        own_seconds=own_seconds,
        quality=f"{apart:.0e} cm apart; {memory}",
    )
