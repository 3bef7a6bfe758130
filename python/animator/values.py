"""From Python's values to those that the native half takes."""

import json
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Error

FilePath: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float32]


def as_array(name: str, value: object) -> NDArray[Any]:
    """Whatever NumPy can take for an array, such as a list or a tensor."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise Error(f"`{name}` is no array: {error}") from None
    if array.dtype.hasobject:
        raise Error(f"`{name}` holds Python objects, where numbers are needed")
    return array


def numbers(name: str, value: ArrayLike) -> NDArray[np.float64]:
    """An array of finite real numbers."""
    array = as_array(name, value)
    if array.dtype.kind not in "fiu":
        raise Error(f"`{name}` holds {array.dtype}, where real numbers are needed")
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise Error(f"`{name}` holds NaN or an infinity at {place}")
    return array.astype(np.float64, copy=False)


def times_of(times: ArrayLike | None) -> list[float] | None:
    if times is None:
        return None
    array = numbers("times", times)
    if array.ndim > 1:
        raise Error(f"`times` has the shape {list(array.shape)}, where a number or a list is needed")
    return [float(time) for time in array.reshape(-1)]


def toml(value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        return toml(value.tolist())
    if isinstance(value, os.PathLike):
        return toml(os.path.abspath(value))
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{toml(str(key))} = {toml(own)}" for key, own in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml, value)) + "]"
    raise Error(f"a scene cannot hold {value!r}")


def settings(values: Mapping[str, object] | None) -> list[str]:
    return [f"{path}={toml(value)}" for path, value in (values or {}).items()]
