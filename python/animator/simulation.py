"""Particles that are stepped by hand."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from .scenes import Scene, loads
from .values import Floats, numbers

_COLUMNS = ("x", "y", "z", "vx", "vy", "vz", "radius", "mass")

_GRAVITY_AND_FLOOR = """
format = 1
duration = 1
particles.points = {}
force.gravity.kind = "gravity"
collider.floor.kind = "plane"
"""


class Simulation:
    """A particle system among the forces, colliders and emitters of a scene. It goes on past the scene's end."""

    def __init__(
        self,
        positions: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        *,
        radii: ArrayLike | None = None,
        masses: ArrayLike | None = None,
        collide: bool = False,
        scene: Scene | None = None,
        system: str | None = None,
    ) -> None:
        """Starts at time 0, with these particles beside any of the system's own; see `add`.

        With no `scene` there is gravity and a floor at y = 0, and the particles meet each other if they `collide`.
        """
        if scene is not None and collide:
            raise _native.Error("with a `scene`, it is the system's own `collide` that counts")
        scene = scene or loads(_GRAVITY_AND_FLOOR, set={"particles.points.collide": collide})
        self._native = _native.Simulation(scene._native, system)
        if positions is not None:
            self.add(positions, velocities, radii=radii, masses=masses)

    def __len__(self) -> int:
        return len(self._native.columns()[0])

    @property
    def time(self) -> float:
        """Its time, in seconds."""
        return self._native.time()

    @property
    def steps_per_second(self) -> int:
        """That of its scene."""
        return self._native.steps_per_second

    def step(self, steps: int = 1) -> None:
        """Takes steps. Many at once are quicker than one at a time, and give the same bits."""
        if not 0 <= steps < 2**63:
            raise _native.Error("`steps` must be 0 or more")
        self._native.step(steps)

    def add(
        self,
        positions: ArrayLike,
        velocities: ArrayLike | None = None,
        *,
        radii: ArrayLike | None = None,
        masses: ArrayLike | None = None,
    ) -> None:
        """Adds particles at [particle, 3] `positions`. The others may each be one value for all, or left out."""
        self._native.spawn(_table(positions, 0 if velocities is None else velocities, radii, masses))

    def set(self, positions: ArrayLike | None = None, velocities: ArrayLike | None = None) -> None:
        """Puts all the particles elsewhere, or gives them other velocities, in order of id."""
        positions = self.positions if positions is None else positions
        self._native.replace(_table(positions, self.velocities if velocities is None else velocities, None, None))

    @property
    def columns(self) -> dict[str, Floats]:
        """Read-only views of the engine's own x, y, z, vx, vy, vz, radius and mass. Nothing is copied.

        The rows are in the engine's order, which `column_ids` tells. A view keeps the values that it was taken with:
        a step that finds one still in use copies the particles first.
        """
        return dict(zip(_COLUMNS, self._native.columns(), strict=True))

    @property
    def column_ids(self) -> NDArray[np.uint64]:
        """The id of each row of `columns`."""
        return self._native.ids()

    @property
    def ids(self) -> NDArray[np.uint64]:
        """Those of the living particles, in order."""
        return np.sort(self.column_ids)

    @property
    def positions(self) -> Floats:
        """A copy, as [particle, 3], in order of id."""
        return np.stack(self._native.columns()[:3], axis=-1)[np.argsort(self.column_ids, kind="stable")]

    @property
    def velocities(self) -> Floats:
        """The same for velocities."""
        return np.stack(self._native.columns()[3:6], axis=-1)[np.argsort(self.column_ids, kind="stable")]


def _table(positions: ArrayLike, velocities: ArrayLike, radii: ArrayLike | None, masses: ArrayLike | None) -> Floats:
    places = numbers("positions", positions)
    if places.shape[1:] != (3,):
        raise _native.Error(f"`positions` has the shape {list(places.shape)}, where [particles, 3] is needed")
    table = np.full((len(places), 8), np.nan, np.float32)
    parts = [
        ("positions", places, table[:, :3]),
        ("velocities", velocities, table[:, 3:6]),
        ("radii", radii, table[:, 6]),
        ("masses", masses, table[:, 7]),
    ]
    for name, given, room in parts:
        if given is None:
            continue
        values = numbers(name, given)
        if values.shape not in ((), room.shape[1:], room.shape):
            raise _native.Error(f"`{name}` has the shape {list(values.shape)}, where {list(room.shape)} is needed")
        if (abs(values) > 1e30).any() or (room.ndim == 1 and (values < 1e-30).any()):
            raise _native.Error(f"`{name}` must be within the limit of 1e30, and a radius or a mass above 0")
        room[...] = values
    return table
