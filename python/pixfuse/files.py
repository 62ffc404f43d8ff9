"""Whole images from and to files."""

import os
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _arrays, _core
from ._arrays import Array
from .errors import ArgumentError

Path = str | os.PathLike[str]
Depth = Literal[8, 16, "float"] | None


class Options(NamedTuple):
    """The members of pxf_io_options, in the order that the extension takes them."""

    format: str | None = None
    depth: int = 0
    quality: int = 0
    strip: bool = False
    in_place: bool = False
    page: int = 0
    max_pixels: int = 0
    plain_output: bool = False
    threads: int = 0
    max_memory: int = 0


def depth_code(depth: Depth) -> int:
    depths = (None, 8, 16, "float")
    if depth not in depths:
        raise ArgumentError(f"depth must be 8, 16 or 'float', not {depth!r}")
    return depths.index(depth)


class _Pixels:
    """Lends the library's memory to an array, which keeps this as its base."""

    def __init__(self, owner: object, interface: dict[str, Any]) -> None:
        self.owner = owner
        self.__array_interface__ = interface


def read(path: Path, *, layout: str = "rgb", page: int = 0, max_pixels: int = 0) -> Array:
    """An image, upright and at the file's depth: (H, W) if gray, else (H, W, C).

    `layout` is the order of the colours, "rgb" or "bgr". Pages count from 1.
    """
    if layout not in ("rgb", "bgr"):
        raise ArgumentError(f"layout must be 'rgb' or 'bgr', not {layout!r}")
    options = Options(page=page, max_pixels=max_pixels)
    owner, address, stride, (width, height, code, found) = _core.read(os.fsencode(path), options)
    dtype, samples = _arrays.DTYPES[code], _arrays.SAMPLES[found]
    interface = {
        "version": 3,
        "data": (address, False),
        "typestr": dtype.str,
        "shape": (height, width, samples),
        "strides": (stride, samples * dtype.itemsize, dtype.itemsize),
    }
    image = np.asarray(_Pixels(owner, interface))
    name = _arrays.LAYOUTS[found]
    if samples > 2 and (name.endswith("x") or not name.startswith(layout)):
        colours = [0, 1, 2] if name.startswith(layout) else [2, 1, 0]
        return image.take(colours + [3] * name.endswith("a"), axis=2)
    return image[:, :, 0] if samples == 1 else image


def write(
    path: Path,
    image: Array,
    *,
    layout: str | None = None,
    quality: int = 0,
    depth: Depth = None,
    format: str | None = None,
) -> None:
    """Writes an image in the format of the extension. The file appears whole or not at all."""
    image = _arrays.with_channels(np.asarray(image))
    code = _arrays.shape_of(image.shape, image.dtype, layout)[3]
    options = Options(format=format, depth=depth_code(depth), quality=quality)
    _core.write(os.fsencode(path), _arrays.readable(image), code, options)
