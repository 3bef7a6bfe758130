"""Opening scenes and motions, and all that is asked of them."""

import io
import os
import tempfile
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from .notebook import Movie, Picture
from .poses import Pose
from .values import FilePath, Floats, as_array, settings, times_of

T = TypeVar("T")
Quality: TypeAlias = Literal["final", "draft"]
Size: TypeAlias = tuple[int, int]
Mend: TypeAlias = Literal["jitter", "mirror", "floor", "travel", "skate", "center", "in-place"]


class SceneWarning(UserWarning):
    """Something odd that does not stop the work, in the program's words."""


@dataclass(frozen=True)
class Particles:
    """A system's living particles, in order of id. Positions, velocities and spins are [particle, 3]."""

    ids: NDArray[np.uint64]
    positions: Floats
    velocities: Floats
    spins: Floats
    radii: Floats
    masses: Floats


@dataclass(frozen=True)
class Mesh:
    """A node's or a system's surface: [vertex, 3] in the world, and [triangle, 3] of indices."""

    name: str
    vertices: Floats
    triangles: NDArray[np.uint32]


@dataclass(frozen=True)
class Fit:
    """The motion's joint that each of a figure's follows, and the degrees by which their bones differ."""

    map: dict[str, str]
    mean: float
    worst: float


class Scene:
    """A scene, a capture, a mesh or a film. `load`, `loads`, `motion` and `compare` make one. Times are in seconds."""

    def __init__(self, native: _native.Scene) -> None:
        self._native = native
        _warn(native.warnings, depth=4)

    def __repr__(self) -> str:
        return f"<animator.Scene of {self.frames} frames at {self.fps:g} a second>"

    @property
    def duration(self) -> float:
        """Its length."""
        return self._native.duration

    @property
    def fps(self) -> float:
        """Its frames a second."""
        return self._native.fps

    @property
    def frames(self) -> int:
        """How many frames it has."""
        return self._native.frames

    @property
    def size(self) -> Size:
        """The width and the height of its pictures."""
        return self._native.size

    @property
    def clips(self) -> list[str]:
        """The names of the clips in its figures' files."""
        return self._native.contents()["clips"]

    @property
    def systems(self) -> list[str]:
        """The names of its particles, cloths, liquids and other matter."""
        return self._native.contents()["systems"]

    @property
    def up(self) -> Floats:
        """The axis that is up in its poses."""
        return np.array(self._native.contents()["up"], np.float32)

    @property
    def unit(self) -> float | None:
        """The metres in a unit of its first figure's file, if that is said or can be guessed."""
        return self._native.contents()["unit"]

    @property
    def fit(self) -> Fit | None:
        """How its motion was retargeted, if it was."""
        fit = self._native.fit()
        return None if fit is None else Fit(**fit)

    def set(self, path: str, value: object) -> None:
        """Overrides a value, as `--set` does: a dict stands for a table. A mistake changes nothing."""
        changed = self._native.with_settings(settings({path: value}))
        _warn([warning for warning in changed.warnings if warning not in self._native.warnings], depth=3)
        self._native = changed

    def sample(self, path: str, times: ArrayLike | None = None) -> NDArray[np.float64]:
        """The numbers at a path, as [time, number], in every frame or at `times`."""
        return self._native.numbers(path, times_of(times))

    def pose(self, times: ArrayLike | None = None, *, end_sites: bool = False) -> Pose:
        """Every node in every frame, or at `times`. End sites come after the nodes."""
        return Pose(self._native, times_of(times), end_sites)

    def foot_contacts(self) -> dict[str, NDArray[np.bool_]]:
        """For each ankle of its figures, whether that foot is planted in each frame."""
        contacts = {}
        for name, runs in self._native.plants():
            contacts[name] = np.zeros(self.frames, np.bool_)
            for start, end in runs:
                contacts[name][start:end] = True
        return contacts

    def particles(self, time: float, system: str | None = None) -> Particles:
        """Those of a system, which needs no name if it is the only one. Rising times are quickest."""
        return Particles(**self._native.particles(time, system))

    def meshes(self, time: float = 0.0) -> list[Mesh]:
        """Every visible shape, skinned mesh, cloth and other surface."""
        return [Mesh(**mesh) for mesh in self._native.meshes(time)]

    def render(self, time: float = 0.0, *, size: Size | None = None, quality: Quality = "final") -> Picture:
        """The picture of a time. A `size` is a width and a height."""
        return self._native.picture(time, _look(size, quality)).view(Picture)

    def strobe(
        self, count: int = 8, *, frames: range | None = None, size: Size | None = None, quality: Quality = "final"
    ) -> Picture:
        """One picture of `count` poses, which fade with their age."""
        return self._native.strobe(_bounded(count), self._ends(frames), _look(size, quality)).view(Picture)

    def movie(self, *, frames: range | None = None, size: Size | None = None, quality: Quality = "draft") -> Movie:
        """A GIF for a notebook; by default a draft, no more than 640 pixels wide."""
        width, height = self.size
        shrink = min(1.0, 640 / width)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "movie.gif")
            size = size or (round(width * shrink), max(1, round(height * shrink)))
            self.write_movie(path, frames=frames, size=size, quality=quality)
            return Movie(path.read_bytes())

    def write_movie(
        self, path: FilePath, *, frames: range | None = None, size: Size | None = None, quality: Quality = "final"
    ) -> None:
        """Writes an .mp4, a .webm, a .gif or an .apng file, or with no extension, a folder of frames."""
        self._native.write_movie(path, self._ends(frames), _look(size, quality))

    def write(
        self,
        path: FilePath,
        *,
        at: float | None = None,
        scale: float | None = None,
        up: Literal["x", "y", "z", "-x", "-y", "-z"] | None = None,
        overwrite: bool = False,
    ) -> None:
        """Writes a .bvh, a .glb or an .obj file as `convert` does, or an .npy or an .npz file as `pose` does.

        With `at`, it keeps only that time. A file that looks like an original is replaced only with `overwrite`.
        """
        _warn(self._native.write(path, at, scale, up, overwrite), depth=3)

    def retarget(
        self,
        target: "FilePath | Scene",
        *,
        map: Mapping[str, str] | None = None,
        reference: float | FilePath | None = None,
    ) -> "Scene":
        """The figure of `target` with this motion.

        `map` gives joints of the target those that they are to follow. `reference` is a time at which this figure
        stands upright, or a file in whose first frame it does.
        """
        figure = target._native.resampled(None) if isinstance(target, Scene) else load(target)._native
        stance = os.fspath(reference) if isinstance(reference, os.PathLike) else reference
        return Scene(
            self._native.retargeted(figure, list((map or {}).items()), None if stance is None else str(stance))
        )

    def resample(self, fps: float) -> "Scene":
        """The same motion at another rate."""
        return Scene(self._native.resampled(fps))

    def mend(self, *mends: Mend) -> "Scene":
        """The same motion, mended as by `convert --mend`."""
        return Scene(self._native.mended(mends))

    def _ends(self, frames: range | None) -> tuple[int, int]:
        if frames is not None and (frames.step != 1 or frames.start < 0):
            raise _native.Error("`frames` must go up in ones, from 0 or more")
        return (0, self.frames) if frames is None else (_bounded(frames.start), _bounded(frames.stop))


def _bounded(count: int) -> int:
    return min(max(count, 0), 2**32 - 1)


def _look(size: Size | None, quality: Quality) -> tuple[Size | None, bool]:
    if quality not in ("final", "draft"):
        raise _native.Error(f"`quality` is `final` or `draft`, and not `{quality}`")
    if size is not None and len(size) != 2:
        raise _native.Error("`size` is a width and a height")
    return (None if size is None else (_bounded(size[0]), _bounded(size[1]))), quality == "draft"


def _warn(messages: Sequence[str], depth: int) -> None:
    for message in messages:
        warnings.warn(message, SceneWarning, stacklevel=depth)


def load(
    path: FilePath,
    *,
    clip: str | int | None = None,
    skeleton: FilePath | None = None,
    set: Mapping[str, object] | None = None,
    allow_folders: Sequence[FilePath] = (),
) -> Scene:
    """Opens whatever the program opens. The options are its `--clip`, `--skeleton`, `--set` and `--allow-folder`."""
    figures = (None if clip is None else str(clip), skeleton)
    return Scene(_native.Scene.open(path, None, figures, settings(set), allow_folders))


def map_folder(
    work: Callable[[Scene], T], folder: FilePath, pattern: str = "*.bvh", *, skip_bad: bool = False
) -> Iterator[tuple[Path, T]]:
    """Gives `work` each file that matches `pattern`, in subfolders too, and yields the results in order of name.

    A few files are worked on at once, on threads. With `skip_bad`, one that raises an `Error` gets a warning instead.
    """
    if not Path(folder).is_dir():
        raise _native.Error(f"there is no folder `{folder}`")
    paths = sorted(path for path in Path(folder).rglob(pattern) if not path.name.startswith("."))
    threads = 2 * (os.cpu_count() or 1)
    pool = ThreadPoolExecutor(threads)
    try:
        tasks = (pool.submit(lambda own: work(load(own)), path) for path in paths)
        waiting = deque(islice(tasks, 2 * threads))
        for path in paths:
            waiting.extend(islice(tasks, 1))
            task = waiting.popleft()
            if skip_bad and isinstance(task.exception(), _native.Error):
                _warn([f"`{path}` is passed over: {task.exception()}"], depth=3)
            else:
                yield path, task.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def loads(text: str, *, folder: FilePath = "", set: Mapping[str, object] | None = None) -> Scene:
    """Opens the text of a scene, which names files from `folder`."""
    return Scene(_native.Scene.open(Path(folder, "<text>.toml"), text, (None, None), settings(set), ()))


def motion(
    positions: ArrayLike | None = None,
    *,
    rotations: ArrayLike | None = None,
    local_rotations: ArrayLike | None = None,
    local_positions: ArrayLike | None = None,
    root_positions: ArrayLike | None = None,
    poses: ArrayLike | None = None,
    trans: ArrayLike | None = None,
    betas: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    parents: ArrayLike | None = None,
    offsets: ArrayLike | None = None,
    skeleton: FilePath | None = None,
    fps: float = 20.0,
) -> Scene:
    """A motion from the arrays that an .npz file may hold. It takes one of these:

    - `positions`, [time, joint, 3] in the world, to which rotations are fitted unless `rotations` has them;
    - `local_rotations`, or SMPL's `poses` and `betas`, with the root at `root_positions`, [time, 3], or moved from its
      rest by `trans`. `local_rotations` may have `local_positions` instead.

    Rotations are quaternions, matrices, 6D, or axes times angles. The joints are those of the file `skeleton`, or of
    `parents`, `names` and `offsets`, or else SMPL's.
    """
    if sum(own is not None for own in (positions, local_rotations, poses)) != 1:
        raise _native.Error("a motion needs exactly one of `positions`, `local_rotations` and `poses`")
    if rotations is not None and positions is None:
        raise _native.Error("`rotations` are in the world, and go with `positions`; is it `local_rotations`?")
    if local_positions is not None and local_rotations is None:
        raise _native.Error("`local_positions` go with `local_rotations`")
    if sum(own is not None for own in (positions, local_positions, root_positions, trans)) > 1:
        raise _native.Error(
            "only one of `positions`, `local_positions`, `root_positions` and `trans` can place the root"
        )
    given = {
        "positions": positions,
        "rotations": rotations,
        "local_rotations": local_rotations,
        "local_positions": local_positions,
        "root_positions": root_positions,
        "poses": poses,
        "trans": trans,
        "betas": betas,
        "names": names,
        "parents": parents,
        "offsets": offsets,
        "fps": fps,
    }
    arrays: dict[str, Any] = {name: as_array(name, value) for name, value in given.items() if value is not None}
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    return Scene(_native.Scene.of_arrays(archive.getvalue(), skeleton))


def compare(motions: Mapping[str, Scene | FilePath], *, overlay: bool = False) -> Scene:
    """Motions by their labels, side by side or overlaid, for `render`, `strobe`, `movie` and `write_movie`."""
    if not isinstance(motions, Mapping):
        raise _native.Error('`compare` takes motions by their labels, as in {"ours": first, "theirs": second}')
    scenes = [(label, (own if isinstance(own, Scene) else load(own))._native) for label, own in motions.items()]
    return Scene(_native.Scene.comparing(scenes, overlay))
