"""Motion capture, particles and rendering, as NumPy arrays that have the same bits as the `animator` program's.

>>> import animator
>>> animator.load("examples/stride.bvh").pose().positions.ndim
3
"""

from ._native import VERSION as __version__
from ._native import Error
from .notebook import Movie, Picture
from .poses import MotionError, Pose, RotationForm, motion_error
from .scenes import Fit, Mesh, Particles, Scene, SceneWarning, compare, load, loads, map_folder, motion
from .simulation import Simulation

__all__ = [
    "Error",
    "Fit",
    "Mesh",
    "MotionError",
    "Movie",
    "Particles",
    "Picture",
    "Pose",
    "RotationForm",
    "Scene",
    "SceneWarning",
    "Simulation",
    "__version__",
    "compare",
    "load",
    "loads",
    "map_folder",
    "motion",
    "motion_error",
]
