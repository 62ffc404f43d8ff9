"""One image in many chunks."""

import bisect
import functools
import itertools
import operator
from collections.abc import Mapping
from typing import Any

import dask
import dask.array as da
import numpy as np
from numpy.typing import DTypeLike

from .. import _core, _tensors
from .._tensors import Array, Outline
from ..chain import Chain
from ..errors import ArgumentError, ChainError
from . import _mosaic, _parcel

Rect = tuple[int, int, int, int]  # x, y, width, height


def _filter_tile(
    parcel: bytes,
    inputs: dict[str, Array],
    pieces: list[list[Array]],
    whole: Outline,
    given: Rect,
    wanted: Rect,
    channels: int,
    dtype: np.dtype[Any],
) -> Array:
    rows = [np.concatenate(row, axis=1) for row in pieces]
    source = np.concatenate(rows) if len(rows) > 1 else rows[0]
    target = np.empty((wanted[3], wanted[2], channels), dtype)
    _core.run_tile(_parcel.unwrap(parcel), whole, inputs, source, given[:2], target, wanted[:2])
    return target


def _spans(edges: list[int], first: int, length: int) -> list[tuple[int, slice]]:
    """The chunks along an axis that a range touches, and the part of each."""
    chunks = range(bisect.bisect_right(edges, first) - 1, bisect.bisect_left(edges, first + length))
    return [(i, slice(max(first - edges[i], 0), first + length - edges[i])) for i in chunks]


def _cuts(chunks: tuple[int, ...], length: int, result_length: int) -> list[tuple[int, int]]:
    """The input's chunks if the size stays; else ones that are no larger on either side."""
    if length == result_length:
        edges = [0, *itertools.accumulate(chunks)]
    else:
        step = max(1, min(max(chunks), max(chunks) * result_length // length))
        edges = [*range(0, result_length, step), result_length]
    return [(first, end - first) for first, end in itertools.pairwise(edges) if end > first]


def _inputs(given: Mapping[str, Any]) -> tuple[dict[str, Array], Any]:
    """Stand-ins with the shapes of the named images, and one task that gives them whole."""
    arrays = {name: _mosaic.open_mosaic(image, None).array for name, image in given.items()}
    shapes = {name: np.empty(array.shape, array.dtype) for name, array in arrays.items()}
    return shapes, dask.delayed(dict, pure=True)(arrays)


def filter_array(
    chain: Chain,
    image: Any,
    *,
    layout: str | None = None,
    dtype: DTypeLike | None = None,
    inputs: Mapping[str, Any] | None = None,
) -> Any:
    """A lazy Dask array with the pixels that `chain(image)` would give.

    `image` is the path of a Zarr folder or a TIFF file, or an array of shape (H, W) or (H, W, C).
    Axes before those make a stack, whose images are filtered one by one. Each task gets just the
    overlap that the plan needs, and the whole of `inputs`, which are the chain's `$name` images.
    A chain that needs the whole image at once raises ChainError, naming the step.
    """
    if layout in ("nv12", "i420"):
        raise ArgumentError(f"an array in the layout {layout} cannot be cut into tiles")
    image, layout, keeps_axis = _mosaic.open_mosaic(image, layout)
    shapes, named = _inputs(inputs or {})
    whole = _tensors.outline(image.shape[-3:], image.dtype, layout)
    height, width, channels = _core.output(chain, whole, shapes)
    result_type = _tensors.numpy_dtype(whole[1] if dtype is None else dtype)
    stack = image.shape[:-3]
    image = image.rechunk({**dict.fromkeys(range(len(stack)), 1), image.ndim - 1: -1})
    blocks = image.to_delayed()
    down, across = ([0, *itertools.accumulate(sizes)] for sizes in image.chunks[-3:-1])
    parcel = dask.delayed(_parcel.wrap(chain), pure=True, traverse=False)

    @functools.cache
    def needs(wanted: Rect) -> Rect:
        given, whole_step = _core.needs(chain, whole, shapes, wanted)
        if whole_step:
            raise ChainError(f"{whole_step} needs the whole image, so cannot run in tiles")
        return given if given[2] else (0, 0, 1, 1)

    def tile(index: tuple[int, ...], wanted: Rect) -> Any:
        given, first = needs(wanted), (0,) * len(index)
        pieces = [
            [
                dask.delayed(operator.getitem, pure=True)(
                    blocks[(*index, row, column, 0)], (*first, ys, xs)
                )
                for column, xs in _spans(across, given[0], given[2])
            ]
            for row, ys in _spans(down, given[1], given[3])
        ]
        task = dask.delayed(_filter_tile, pure=True)(
            parcel, named, pieces, whole, given, wanted, channels, result_type
        )
        return da.from_delayed(task, (wanted[3], wanted[2], channels), result_type)

    columns = _cuts(image.chunks[-2], image.shape[-2], width)
    rows = _cuts(image.chunks[-3], image.shape[-3], height)

    def filter_stack(index: tuple[int, ...]) -> Any:
        if len(index) < len(stack):
            return da.stack([filter_stack((*index, i)) for i in range(stack[len(index)])])
        return da.block([[[tile(index, (x, y, w, h))] for x, w in columns] for y, h in rows])

    filtered = filter_stack(())
    return filtered[..., 0] if channels == 1 and not keeps_axis else filtered
