"""One image in many chunks."""

import bisect
import itertools
import operator
from typing import Any

import dask
import dask.array as da
import numpy as np
from numpy.typing import DTypeLike

from .. import _arrays, _core
from .._arrays import Array, Shape
from ..chain import Chain
from ..errors import ChainError
from . import _mosaic, _parcel

Rect = tuple[int, int, int, int]  # x, y, width, height


def _filter_tile(
    parcel: bytes, pieces: list[list[Array]], whole: Shape, given: Rect, result: Shape, wanted: Rect
) -> Array:
    rows = [np.concatenate(row, axis=1) for row in pieces]
    source = _arrays.readable(np.concatenate(rows) if len(rows) > 1 else rows[0])
    size = (wanted[3], wanted[2], _arrays.SAMPLES[result[3]])
    target = np.empty(size, _arrays.DTYPES[result[2]])
    tile = (whole[0], whole[1], given[0], given[1], wanted[0], wanted[1])
    with _parcel.unwrap(parcel)._worker() as worker:
        _core.run(worker.handle, source, whole[3], target, result[3], 0.0, 0, 0, tile)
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


def filter_array(
    chain: Chain, image: Any, *, layout: str | None = None, dtype: DTypeLike | None = None
) -> Any:
    """A lazy Dask array with the pixels that `chain(image)` would give.

    `image` is the path of a Zarr folder or a TIFF file, or an array of shape (H, W) or (H, W, C).
    Each task gets just the overlap that the plan needs. A chain that needs the whole image at once
    raises ChainError, naming the step.
    """
    image = _mosaic.as_dask(image)
    whole = _arrays.shape_of(image.shape, image.dtype, layout)
    keeps_axis = image.shape[2:] == (1,)
    image = (image if image.ndim == 3 else image[:, :, None]).rechunk({2: -1})
    blocks = image.to_delayed()[:, :, 0]
    down, across = ([0, *itertools.accumulate(sizes)] for sizes in image.chunks[:2])
    parcel = dask.delayed(_parcel.wrap(chain), pure=True, traverse=False)

    with chain._worker() as worker:
        width, height, code, result_layout = _core.output(worker.handle, whole)
        result_layout = _arrays.result_layout(result_layout, layout)
        result = (width, height, code if dtype is None else _arrays.type_of(dtype), result_layout)
        samples = _arrays.SAMPLES[result_layout]

        def tile(wanted: Rect) -> Any:
            given, whole_step = _core.needs(worker.handle, whole, wanted)
            if whole_step:
                raise ChainError(f"{whole_step} needs the whole image, so cannot run in tiles")
            if not given[2]:
                given = (0, 0, 1, 1)
            pieces = [
                [
                    dask.delayed(operator.getitem, pure=True)(blocks[row, column], (ys, xs))
                    for column, xs in _spans(across, given[0], given[2])
                ]
                for row, ys in _spans(down, given[1], given[3])
            ]
            task = dask.delayed(_filter_tile, pure=True)(
                parcel, pieces, whole, given, result, wanted
            )
            return da.from_delayed(task, (wanted[3], wanted[2], samples), _arrays.DTYPES[result[2]])

        columns = _cuts(image.chunks[1], whole[0], width)
        rows = _cuts(image.chunks[0], whole[1], height)
        tiles = [[[tile((x, y, w, h))] for x, w in columns] for y, h in rows]
    filtered = da.block(tiles)
    return filtered[:, :, 0] if samples == 1 and not keeps_axis else filtered
