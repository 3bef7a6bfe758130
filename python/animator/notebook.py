"""Pictures and movies that show themselves in a notebook."""

import base64
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from .values import FilePath


class Picture(np.ndarray[Any, np.dtype[np.uint8]]):
    """An array of [row, column, RGBA], in 8 bits of sRGB."""

    def save(self, path: FilePath) -> None:
        """Writes it as a PNG file."""
        png = self._repr_png_()
        if png is None or Path(path).suffix.lower() != ".png":
            raise _native.Error("only rows of RGBA can be saved, and only as `.png`")
        Path(path).write_bytes(png)

    def _repr_png_(self) -> bytes | None:
        is_picture = self.dtype == np.uint8 and self.shape[2:] == (4,) and self.size > 0
        return _native.png(np.ascontiguousarray(self)) if is_picture else None

    def __array_wrap__(self, array: Any, context: object = None, return_scalar: bool = False) -> Any:  # noqa: ANN401
        # What is worked out from a picture is a plain array.
        plain = np.asarray(array)
        return plain[()] if plain.ndim == 0 else plain


@dataclass(frozen=True)
class Movie:
    """A GIF file."""

    data: bytes = field(repr=False)

    def _repr_html_(self) -> str:
        return f'<img src="data:image/gif;base64,{base64.b64encode(self.data).decode()}">'
