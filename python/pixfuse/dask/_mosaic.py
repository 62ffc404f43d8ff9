"""Arrays and chunked images on disk, as Dask arrays whose last axis holds the channels."""

import os
from typing import Any, NamedTuple

import dask.array as da

from ..errors import ArgumentError, FileError
from ._tiff import open_tiff

_MOST_CHANNELS = 4


class Mosaic(NamedTuple):
    array: Any
    """With the axes (..., H, W, C). Those in front make a stack."""
    layout: str | None
    keeps_axis: bool
    """Whether a result of one channel has an axis for it."""


def _has_channels(shape: tuple[int, ...], layout: str | None) -> bool:
    if len(shape) == 2 or layout is not None:
        return len(shape) > 2 and (layout != "gray" or shape[-1] == 1)
    # Of three axes, the last may be many bands that lack their layout, which is then asked for.
    return shape[-1] <= _MOST_CHANNELS or (len(shape) == 3 and shape[0] >= min(shape[1:]))


def _of_array(array: Any, layout: str | None) -> Mosaic:
    if array.ndim < 2:
        raise ArgumentError(f"an image has the shape (H, W) or (H, W, C), not {array.shape}")
    if _has_channels(array.shape, layout):
        return Mosaic(array, layout, array.shape[-1] == 1)
    return Mosaic(array[..., None], layout, False)


def open_mosaic(image: Any, layout: str | None) -> Mosaic:
    if isinstance(image, da.Array):
        return _of_array(image, layout)
    if not isinstance(image, str | os.PathLike):
        chunks = getattr(image, "chunks", None) or "auto"
        return _of_array(da.from_array(image, chunks=chunks), layout)
    path = os.path.abspath(image)
    if not os.path.exists(path):
        raise FileError(f"{path}: no such file or folder")
    if os.path.isdir(path):
        return _of_array(da.from_zarr(path), layout)
    array, own_layout = open_tiff(path)
    return Mosaic(array, layout or own_layout, False)
