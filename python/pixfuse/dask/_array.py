"""One image in many chunks."""

import bisect
import functools
import itertools
import math
import secrets
from collections.abc import Mapping
from typing import Any, SupportsIndex

import dask
import dask.array as da
import numpy as np
from numpy.typing import DTypeLike

from .. import _core, _pictures, _tensors
from .._pictures import Name, Outputs
from .._tensors import Array, Outline
from .._values import Kind
from ..chain import Chain
from ..errors import ArgumentError, ChainError
from . import _mosaic, _parcel

Rect = tuple[int, int, int, int]  # x, y, width, height


def _cut_piece(chunk: Array, part: tuple[int | slice, ...], parcel: bytes) -> Array:
    """The parcel is a second dependency, which keeps Dask from fusing this task with its chunk's.

    It would fuse them in a graph that reads one piece and not in a graph that reads several. A
    key would then stand for two tasks, and a scheduler that still holds the first one breaks.
    """
    return chunk[part]


def _filter_tile(
    parcel: bytes,
    inputs: dict[str, Array],
    keywords: dict[str, Any],
    pieces: list[list[Array]],
    whole: Outline,
    picture: Name,
    given: Rect,
    wanted: Rect,
    channels: int,
    dtype: np.dtype[Any],
) -> Array:
    rows = [np.concatenate(row, axis=1) for row in pieces]
    source = np.concatenate(rows) if len(rows) > 1 else rows[0]
    target = np.empty((wanted[3], wanted[2], channels), dtype)
    places = (source, given[:2], target, wanted[:2])
    _core.run_tile(_parcel.unwrap(parcel), whole, picture, places, inputs=inputs, **keywords)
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


def _keywords_for_each(
    chain: Chain, count: int, values: Mapping[str, Any] | None, shared: dict[str, Any]
) -> list[dict[str, Any]]:
    """What a call on each image of the stack would get; just one dict if all get the same."""
    if chain._pool.remembers and count > 1:
        raise ChainError(
            f"previous takes frames in order, so the {count} images of a stack cannot run in tiles"
        )
    columns = chain._columns(values, count)
    for key, column in columns.items():
        if column.each and len(column.entries) != count:
            column.refuse(count)
        if chain._parameter(key).kind in (Kind.FILE, Kind.IMAGE):
            raise ArgumentError(
                f"values[{key!r}]: only the chain's own files travel to the workers: use chain.set"
            )
    seed, index = _core.draws(seed=shared["seed"], index=shared["index"])
    if not columns and not chain._pool.draws:
        return [shared | {"seed": None, "index": 0}]
    # All tiles must draw alike, whichever worker makes them, and however often.
    seed = secrets.randbits(64) if seed is None else seed
    return [
        shared
        | {"seed": seed, "index": index + i}
        | {"values": {key: column.cut(i, i + 1) for key, column in columns.items()}}
        for i in range(count)
    ]


class _Tiler:
    """Makes the tasks for one array, whose axes are (..., H, W, C)."""

    def __init__(
        self,
        chain: Chain,
        image: Any,
        layout: str | None,
        inputs: Mapping[str, Any],
        keywords: list[dict[str, Any]],
    ) -> None:
        self.chain, self.stack = chain, image.shape[:-3]
        self.image = image.rechunk({**dict.fromkeys(range(len(self.stack)), 1), image.ndim - 1: -1})
        self.whole = _tensors.outline(image.shape[-3:], image.dtype, layout)
        self.shapes, self.inputs = _inputs(inputs)
        self.keywords = keywords
        self.blocks = self.image.to_delayed()
        self.down, self.across = (
            [0, *itertools.accumulate(sizes)] for sizes in self.image.chunks[-3:-1]
        )
        self.parcel = dask.delayed(_parcel.wrap(chain), pure=True, traverse=False)
        self.ask = functools.cache(self._ask)

    def _ask(self, question: Any, picture: Name, further: tuple[int, ...], item: int) -> Any:
        keywords = self.keywords[item]
        return question(self.chain, self.whole, picture, further, inputs=self.shapes, **keywords)

    def _shape(self, picture: Name) -> tuple[int, int, int]:
        first: tuple[int, int, int] = self.ask(_core.output, picture, (), 0)[0]
        for item in range(len(self.keywords)):
            if (shape := self.ask(_core.output, picture, (), item)[0]) != first:
                raise ArgumentError(
                    f"image {item} of the stack gives the shape {shape}, but the first {first}: "
                    "resize them all to one size"
                )
        return first

    def _tile(
        self, picture: Name, index: tuple[int, ...], wanted: Rect, channels: int, dtype: Any
    ) -> Any:
        item = int(np.ravel_multi_index(index, self.stack)) if len(self.keywords) > 1 else 0
        given, whole_step = self.ask(_core.needs, picture, wanted, item)
        if whole_step:
            raise ChainError(f"{whole_step} needs the whole image, so cannot run in tiles")
        given, first = given if given[2] else (0, 0, 1, 1), (0,) * len(index)
        pieces = [
            [
                dask.delayed(_cut_piece, pure=True)(
                    self.blocks[(*index, row, column, 0)], (*first, ys, xs), self.parcel
                )
                for column, xs in _spans(self.across, given[0], given[2])
            ]
            for row, ys in _spans(self.down, given[1], given[3])
        ]
        shared = (self.parcel, self.inputs, self.keywords[item])
        task = dask.delayed(_filter_tile, pure=True)(
            *shared, pieces, self.whole, picture, given, wanted, channels, dtype
        )
        return da.from_delayed(task, (wanted[3], wanted[2], channels), dtype)

    def filter(self, picture: Name, dtype: DTypeLike | None, keeps_axis: bool) -> Any:
        height, width, channels = self._shape(picture)
        own_type = self.ask(_core.output, picture, (), 0)[1]
        result_type = _tensors.numpy_dtype(own_type if dtype is None else dtype)
        columns = _cuts(self.image.chunks[-2], self.image.shape[-2], width)
        rows = _cuts(self.image.chunks[-3], self.image.shape[-3], height)

        def filter_stack(index: tuple[int, ...]) -> Any:
            if len(index) < len(self.stack):
                return da.stack([filter_stack((*index, i)) for i in range(self.stack[len(index)])])
            tile = functools.partial(self._tile, picture, index)
            return da.block(
                [[[tile((x, y, w, h), channels, result_type)] for x, w in columns] for y, h in rows]
            )

        filtered = filter_stack(())
        return filtered[..., 0] if channels == 1 and not keeps_axis else filtered


def filter_array(
    chain: Chain,
    image: Any,
    *,
    layout: str | None = None,
    dtype: DTypeLike | None = None,
    inputs: Mapping[str, Any] | None = None,
    values: Mapping[str, Any] | None = None,
    outputs: Outputs | None = None,
    seed: SupportsIndex | None = None,
    index: SupportsIndex = 0,
    time: float = 0.0,
    frame: int = 0,
) -> Any:
    """A lazy Dask array with the pixels that `chain(image)` would give; with `outputs`, a dict.

    `image` is the path of a Zarr folder or a TIFF file, or an array of shape (H, W) or (H, W, C).
    Axes before those make a stack, whose images are filtered one by one. Each task gets just the
    overlap that the plan needs, and the whole of `inputs`, which are the chain's `$name` images.
    A chain that needs the whole image at once raises ChainError, naming the step, and so does
    `previous` on a stack.
    """
    if layout in ("nv12", "i420"):
        raise ArgumentError(f"an array in the layout {layout} cannot be cut into tiles")
    image, layout, keeps_axis = _mosaic.open_mosaic(image, layout)
    shared = {"seed": seed, "index": index, "time": time, "frame": frame}
    keywords = _keywords_for_each(chain, math.prod(image.shape[:-3]), values, shared)
    tiler = _Tiler(chain, image, layout, inputs or {}, keywords)
    if outputs is None:
        return tiler.filter(None, dtype, keeps_axis)
    return {name: tiler.filter(name, dtype, keeps_axis) for name in _pictures.check_names(outputs)}
