"""A TIFF as an array that workers can read for themselves.

tifffile finds the pages and their tiles or strips. Each of those is decoded as a small TIFF of its
own by `pixfuse.read`, which has every compression that libtiff has.
"""

import itertools
import math
import operator
import os
import struct
from dataclasses import dataclass
from typing import Any

import dask.array as da
import numpy as np
import tifffile
from dask.base import tokenize

from .._tensors import Array
from ..errors import ArgumentError, Error, FormatError
from ..files import read

_SHORT, _LONG, _BYTES = (3, "H"), (4, "I"), (7, "B")
_BLACK_IS_ZERO, _YCBCR, _UNSIGNED, _FLOAT = 1, 6, 1, 3

# What a decoder needs of the page: its fill order, predictor, JPEG tables and subsampling, and
# LERC's parameters.
_COPIED = {266: _SHORT, 317: _SHORT, 347: _BYTES, 530: _SHORT, 50674: _LONG}

# The pieces into which a long strip without compression is cut.
_STRIP_BYTES = 1 << 20

Tags = dict[int, tuple[tuple[int, str], tuple[int, ...]]]


def _small_tiff(order: str, tags: Tags, pixels: bytes) -> bytes:
    start = 8 + 2 + 12 * (len(tags) + 2) + 4
    tags = {**tags, 273: (_LONG, (start,)), 279: (_LONG, (len(pixels),))}
    parts = [struct.pack(f"{order}2sHIH", b"II" if order == "<" else b"MM", 42, 8, len(tags))]
    apart = b""
    for tag, ((kind, letter), values) in sorted(tags.items()):
        field = struct.pack(f"{order}{len(values)}{letter}", *values)
        if len(field) > 4:
            position = start + len(pixels) + len(apart)
            apart, field = apart + field, struct.pack(f"{order}I", position)
        parts.append(struct.pack(f"{order}HHI4s", tag, kind, len(values), field))
    return b"".join([*parts, bytes(4), pixels, apart])


@dataclass(frozen=True)
class _Decoder:
    """For the segments of one file, which are its tiles or strips."""

    path: str
    order: str
    tags: Tags
    dtype: np.dtype[Any]
    segment: tuple[int, int, int]  # rows, columns, samples
    tiled: bool

    def decode(self, content: bytes, rows: int) -> Array:
        rows = self.segment[0] if self.tiled else rows
        tags = {**self.tags, 257: (_LONG, (rows,)), 278: (_LONG, (rows,))}
        try:
            samples = read(_small_tiff(self.order, tags, content), layout="bands")
        except Error as error:
            raise FormatError(f"{self.path}: {str(error).partition(': ')[2]}") from error
        # Signed integers were decoded as unsigned ones, which the cast undoes.
        return samples.reshape(rows, *self.segment[1:]).astype(self.dtype, copy=False)

    def read_block(self, places: Array, block_info: Any) -> Array:
        """`places` has the position and size of the segments of each page, row, column, plane."""
        block = np.zeros(block_info[None]["chunk-shape"], self.dtype)
        with open(self.path, "rb") as file:
            for page, *index in np.ndindex(places.shape[:4]):
                position, size = places[(page, *index)]
                spans = (
                    slice(i * n, (i + 1) * n) for i, n in zip(index, self.segment, strict=True)
                )
                target = block[page][tuple(spans)]
                if size:  # a sparse file leaves blank segments out
                    file.seek(position)
                    samples = self.decode(file.read(size), len(target))
                    target[...] = samples[: len(target), : target.shape[1]]
        return block


def _is_jpeg_colour(page: Any) -> bool:
    jpeg = page.photometric == _YCBCR and page.compression == tifffile.COMPRESSION.JPEG
    return bool(jpeg and page.shaped[0] == 1)


def _obstacle(page: Any) -> str | None:
    """Why the stored samples are not the picture's, which `pixfuse.read` would convert them to."""
    colours = page.photometric.name
    if not (_is_jpeg_colour(page) or colours in ("MINISBLACK", "RGB")):
        return f"it is {colours}"
    if page.imagedepth > 1:
        return "its tiles have depth"
    if page.dtype is None or page.bitspersample != 8 * page.dtype.itemsize:
        return f"it has {page.bitspersample} bits a sample"
    if tifffile.EXTRASAMPLE.ASSOCALPHA in page.extrasamples:
        return "its alpha is premultiplied"
    return None if page.tags.valueof("Orientation", 1) == 1 else "it is not stored upright"


def _decoder(path: str, page: Any, contiguous: bool) -> _Decoder:
    _, _, height, width, samples = page.shaped
    rows, columns = page.tile if page.is_tiled else (min(page.rowsperstrip, height), width)
    if contiguous:
        rows, columns = max(_STRIP_BYTES // (width * samples * page.dtype.itemsize), 1), width
    tags: Tags = {
        256: (_LONG, (columns,)),
        258: (_SHORT, (page.bitspersample,)),
        259: (_SHORT, (page.compression,)),
        262: (_SHORT, (_YCBCR if _is_jpeg_colour(page) else _BLACK_IS_ZERO,)),
        277: (_SHORT, (samples,)),
        339: (_SHORT, (_FLOAT if page.dtype.kind == "f" else _UNSIGNED,)),
    }
    for tag, kind in _COPIED.items():
        if (value := page.tags.valueof(tag)) is not None:
            tags[tag] = kind, (value,) if isinstance(value, int) else tuple(value)
    tiled = page.is_tiled and not contiguous
    return _Decoder(path, page.parent.byteorder, tags, page.dtype, (rows, columns, samples), tiled)


def _places(series: Any, decoder: _Decoder, shape: tuple[int, ...]) -> Array:
    """The position and size of each segment, by page, plane, row and column."""
    pages, height, width, samples = shape
    rows, columns, together = decoder.segment
    grid = (pages, samples // together, math.ceil(height / rows), math.ceil(width / columns))
    if series.dataoffset is None:
        listed = [(page.dataoffsets, page.databytecounts) for page in series]
        return np.moveaxis(np.array(listed, np.int64), 1, 2).reshape(*grid, 2)
    # This also reaches a stack whose later images have no directories.
    heights = np.minimum(rows, height - rows * np.arange(grid[2]))
    sizes = np.tile(heights * width * together * decoder.dtype.itemsize, pages * grid[1])
    return np.stack([series.dataoffset + np.cumsum(sizes) - sizes, sizes], 1).reshape(*grid, 2)


def _from_series(path: str, series: Any) -> Any:
    page = series.keyframe
    _, _, height, width, _ = page.shaped
    shape = (series.size // page.size, height, width, page.samplesperpixel)
    decoder = _decoder(path, page, series.dataoffset is not None)
    places = np.moveaxis(_places(series, decoder, shape), 1, 3)
    # A chunk joins whole segments, until it is worth a task.
    steps = (1, *decoder.segment)
    wanted = da.core.normalize_chunks(
        (1, "auto", "auto", -1), shape, dtype=page.dtype, previous_chunks=(1, *steps[1:3], shape[3])
    )
    counts = [math.ceil(sizes[0] / step) for sizes, step in zip(wanted, steps, strict=True)]
    chunks = da.core.normalize_chunks(
        [n * step for n, step in zip(counts, steps, strict=True)], shape
    )
    array = da.map_blocks(
        decoder.read_block,
        da.from_array(places, chunks=(*counts, 2)),
        chunks=chunks,
        drop_axis=4,
        meta=np.empty((0,) * 4, page.dtype),
        name=f"read-tiff-{tokenize(decoder, places, os.stat(path).st_mtime_ns)}",
    )
    products = itertools.accumulate(series.shape, operator.mul, initial=1)
    stack = series.shape[: list(products).index(shape[0])]
    return array.reshape(*stack, *shape[1:])


def open_tiff(path: str) -> tuple[Any, str | None]:
    """The file's first series with the axes (..., H, W, C), and "bands" if they are no picture."""
    try:
        with tifffile.TiffFile(path) as file:
            series = file.series[0]
            page = series.keyframe
            obstacle = _obstacle(page)
            if series.dataoffset is None and any(p is None or p.parent is not file for p in series):
                obstacle = "some of its pages are missing, or in other files"
            if obstacle:
                raise ArgumentError(
                    f"{path} is not plain gray or RGB: {obstacle}; `pixfuse run` can convert it"
                )
            colours = 1 if page.photometric == _BLACK_IS_ZERO else 3
            alpha = page.extrasamples[:1] != (tifffile.EXTRASAMPLE.UNSPECIFIED,)
            layout = "bands" if page.samplesperpixel > colours + alpha else None
            return _from_series(path, series), layout
    except tifffile.TiffFileError as error:
        raise FormatError(f"{path}: {error}") from error
