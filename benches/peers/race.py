"""Times animator beside the fastest peer of each workload, and prints a table. Start it with ./run."""

import argparse
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import captures
import cloth
import fountain
import galaxy
import grains
import pile
import raster
from shot import Result

RACES: dict[str, Callable[[Path, int], Result]] = {
    "fountain-euler": partial(fountain.race, "symplectic-euler"),
    "fountain-rk4": partial(fountain.race, "rk4"),
    "pile-10k": partial(pile.race, pile.SMALL),
    "pile-100k": partial(pile.race, pile.LARGE),
    "pile-spinning": partial(pile.race, pile.SPINNING),
    **{f"heap-{rolling}": partial(grains.race, grains.heap(rolling)) for rolling in (0, 0.05, 0.2)},
    "drum": partial(grains.race, grains.drum()),
    "galaxy-tree": partial(galaxy.race, 100_000, "tree"),
    "galaxy-direct": partial(galaxy.race, 16_384, "direct"),
    "cloth": cloth.race,
    "captures": captures.race,
    **{f"raster-{scene}": partial(raster.race, scene) for scene in raster.SCENES},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="*", metavar="RACE", help=f"any of {', '.join(RACES)}; all by default")
    parser.add_argument("--threads", type=int, default=min(2, os.cpu_count() or 1))
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.races if name not in RACES]:
        parser.error(f"there is no race {unknown[0]}")
    print("| race | work | peer | its time | Animator's | ratio | quality |\n|---|---|---|---|---|---|---|")
    for name in arguments.races or RACES:
        with tempfile.TemporaryDirectory() as folder:
            result = RACES[name](Path(folder), arguments.threads)
        times = f"{result.peer_seconds:.3g} s | {result.own_seconds:.3g} s"
        ratio = result.peer_seconds / result.own_seconds
        print(f"| {name} | {result.work} | {result.peer} | {times} | {ratio:.2f} | {result.quality} |", flush=True)


if __name__ == "__main__":
    main()
