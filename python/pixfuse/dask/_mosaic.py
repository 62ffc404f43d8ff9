"""Chunked images on disk, as arrays that workers can open for themselves."""

import functools
import os
from typing import Any

import dask.array as da
import tifffile
import zarr

from ..errors import ArgumentError, FileError, FormatError


@functools.lru_cache(maxsize=8)
def _open_tiff(path: str, changed: int, process: int) -> Any:
    """Keyed so that neither a new file of the same name nor a forked child gets an old handle."""
    return zarr.open(tifffile.imread(path, aszarr=True, series=0, level=0), mode="r")


class _Tiff:
    """An open file cannot be sent to a worker, but its name can."""

    def __init__(self, path: str) -> None:
        self.path, self.changed = path, os.stat(path).st_mtime_ns
        array = _open_tiff(path, self.changed, os.getpid())
        self.shape, self.dtype, self.ndim = array.shape, array.dtype, array.ndim
        self.chunks = array.chunks

    def __getitem__(self, part: Any) -> Any:
        return _open_tiff(self.path, self.changed, os.getpid())[part]


def _obstacle(page: Any, axes: str) -> str | None:
    """Why the stored samples are not the picture's, which `pixfuse.read` would convert them to."""
    colours = page.photometric.name
    decoded = colours == "YCBCR" and page.compression.name == "JPEG"
    if axes not in ("YX", "YXS", "SYX") or not (decoded or colours in ("MINISBLACK", "RGB")):
        return f"it is {colours}, with axes {axes}"
    if page.bitspersample != 8 * page.dtype.itemsize:
        return f"it has {page.bitspersample} bits a sample"
    if tifffile.EXTRASAMPLE.ASSOCALPHA in page.extrasamples:
        return "its alpha is premultiplied"
    return None if page.tags.valueof("Orientation", 1) == 1 else "it is not stored upright"


def _from_tiff(path: str) -> Any:
    try:
        with tifffile.TiffFile(path) as file:
            axes = file.series[0].axes
            obstacle = _obstacle(file.pages[0], axes)
    except tifffile.TiffFileError as error:
        raise FormatError(f"{path}: {error}") from error
    if obstacle:
        raise ArgumentError(
            f"{path} is not one plain gray or RGB image: {obstacle}; `pixfuse run` can convert it"
        )
    # "auto" joins the file's own tiles into chunks that are worth a task.
    array = da.from_array(_Tiff(path), chunks="auto")
    return array.transpose(1, 2, 0) if axes == "SYX" else array


def as_dask(image: Any) -> Any:
    if isinstance(image, da.Array):
        return image
    if not isinstance(image, str | os.PathLike):
        return da.from_array(image, chunks=getattr(image, "chunks", None) or "auto")
    path = os.path.abspath(image)
    if not os.path.exists(path):
        raise FileError(f"{path}: no such file or folder")
    return da.from_zarr(path) if os.path.isdir(path) else _from_tiff(path)
