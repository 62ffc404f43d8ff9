"""Whole images from and to files, on disk or in memory."""

import math
import os
import re
from collections.abc import Mapping
from typing import IO, Any, Literal, NamedTuple

from . import _core, _tensors
from ._tensors import Array, Order
from ._values import as_mapping
from .errors import ArgumentError

Path = str | os.PathLike[str]
Depth = Literal[8, 16, "float"] | None
Subsampling = Literal[444, 422, 420, "444", "422", "420", "4:4:4", "4:2:2", "4:2:0"] | None
Time = float | str
Deinterlace = bool | Literal["top", "bottom"]
Transfer = Literal["auto", "keep"]
Encoded = bytes | bytearray | memoryview

_LONGEST_PATH = 4096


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
    subsampling: int = 0
    progressive: bool = False
    lossless: bool = False
    strip_gps: bool = False
    srgb: bool = False
    discard: bool = False
    bands: bool = False
    start: float = 0
    duration: float = 0
    fps: float = 0
    deinterlace: int = 0
    transfer: int = 0


def _seconds(name: str, value: Time) -> float:
    try:
        parts = [float(part) for part in value.split(":")] if isinstance(value, str) else [value]
    except ValueError:
        parts = []
    if not 1 <= len(parts) <= 3 or not all(0 <= part < math.inf for part in parts):
        raise ArgumentError(f"{name} must be seconds from 0 up, or 'mm:ss.s', not {value!r}")
    return float(sum(part * 60**place for place, part in enumerate(reversed(parts))))


class Timing(NamedTuple):
    """Which frames a video gives, as the library's options have it."""

    start: float = 0
    duration: float = 0
    fps: float = 0
    deinterlace: int = 0

    @classmethod
    def of(
        cls, start: Time, duration: Time | None, fps: float | None, deinterlace: Deinterlace
    ) -> "Timing":
        modes = (False, True, "top", "bottom")
        if deinterlace not in modes:
            raise ArgumentError(
                f"deinterlace must be a bool, 'top' or 'bottom', not {deinterlace!r}"
            )
        if fps is not None and not fps > 0:
            raise ArgumentError(f"fps must be above 0, not {fps!r}")
        length = 0 if duration is None else _seconds("duration", duration)
        return cls(_seconds("start", start), length, float(fps or 0), modes.index(deinterlace))


def transfer_code(transfer: Transfer) -> int:
    if transfer not in ("auto", "keep"):
        raise ArgumentError(f"transfer must be 'auto' or 'keep', not {transfer!r}")
    return int(transfer == "keep")


NamedFiles = tuple[tuple[str, bytes], ...]


class Job(NamedTuple):
    """What the extension's `run_file` takes."""

    source: bytes
    target: bytes | None
    results: NamedFiles
    inputs: NamedFiles
    options: Options
    stop: bytearray
    """Another thread sets its one byte to stop the job."""


def name_files(paths: Mapping[str, Path]) -> NamedFiles:
    return tuple((name, os.fsencode(path)) for name, path in paths.items())


def depth_code(depth: Depth) -> int:
    depths = (None, 8, 16, "float")
    if depth not in depths:
        raise ArgumentError(f"depth must be 8, 16 or 'float', not {depth!r}")
    return depths.index(depth)


def subsampling_code(subsampling: Subsampling) -> int:
    digits = str(subsampling).replace(":", "")
    if subsampling is not None and digits not in ("444", "422", "420"):
        raise ArgumentError(f"subsampling must be 444, 422 or 420, not {subsampling!r}")
    return 0 if subsampling is None else int(digits)


def split_inputs(inputs: Mapping[str, Any] | None) -> tuple[dict[str, Any], dict[str, Path]]:
    """The images among `inputs`, and the paths."""
    images = dict(as_mapping("inputs", inputs))
    names = [name for name, given in images.items() if isinstance(given, str | os.PathLike)]
    return images, {name: images.pop(name) for name in names}


def read(
    path: Path | Encoded | IO[bytes],
    *,
    layout: str = "rgb",
    page: int = 0,
    max_pixels: int = 0,
    srgb: bool = False,
) -> Array:
    """An image, upright and at the file's depth: (H, W) if gray, else (H, W, C).

    It comes from a path, from a file's bytes, or from the rest of a file that is open for reading.
    `layout` is the order of the colours, "rgb" or "bgr"; or "bands" for RGB and then the further
    bands of a TIFF. Pages count from 1. The samples are the stored ones, unless `srgb` converts
    them from the file's colour space.
    """
    if layout not in ("rgb", "bgr", "bands"):
        raise ArgumentError(f"layout must be 'rgb', 'bgr' or 'bands', not {layout!r}")
    options = Options(page=page, max_pixels=max_pixels, srgb=srgb, bands=layout == "bands")
    if isinstance(path, str | os.PathLike) or (isinstance(path, bytes) and _names_a_file(path)):
        image, name = _core.read(os.fsencode(path), options)
    elif isinstance(path, bytes | bytearray | memoryview):
        image, name = _core.decode(path, options)
    else:
        image, name = _core.decode(_tensors.read_rest(path), options)
    in_order = name == "bands" or name.startswith("bgr" if layout == "bgr" else "rgb")
    if image.shape[2] > 2 and (name.endswith("x") or not in_order):
        colours = [0, 1, 2] if in_order else [2, 1, 0]
        return image.take(colours + [3] * name.endswith("a"), axis=2)
    return image[:, :, 0] if image.shape[2] == 1 else image


def _names_a_file(content: bytes) -> bool:
    """Python also spells paths as bytes, and no image file's content looks like one."""
    if len(content) >= _LONGEST_PATH or b"\0" in content:
        return False
    return os.path.exists(content) or bool(re.fullmatch(rb"[^\n]*\.[A-Za-z]\w{1,4}", content))


def write(
    path: Path,
    image: Any,
    *,
    layout: str | None = None,
    input_order: Order | None = None,
    quality: int = 0,
    lossless: bool = False,
    progressive: bool = False,
    subsampling: Subsampling = None,
    depth: Depth = None,
    format: str | None = None,
) -> None:
    """Writes an image in the format of the extension. The file appears whole or not at all."""
    options = Options(
        format=format,
        depth=depth_code(depth),
        quality=quality,
        lossless=lossless,
        progressive=progressive,
        subsampling=subsampling_code(subsampling),
    )
    _write(os.fsencode(path), image, layout, input_order, options)


def encode(
    image: Any,
    format: str,
    *,
    layout: str | None = None,
    input_order: Order | None = None,
    quality: int = 0,
    lossless: bool = False,
    progressive: bool = False,
    subsampling: Subsampling = None,
    depth: Depth = None,
) -> bytes:
    """The bytes that `write` would put into a file of this format, such as "png" or "webp"."""
    options = Options(
        format=format.removeprefix("."),
        depth=depth_code(depth),
        quality=quality,
        lossless=lossless,
        progressive=progressive,
        subsampling=subsampling_code(subsampling),
    )
    return _write(None, image, layout, input_order, options)


def _write(
    path: bytes | None, image: Any, layout: str | None, order: Order | None, options: Options
) -> bytes:
    if isinstance(image, _core.DeviceImage):
        image, layout, order = _core.download(image), image.layout, image.order
    return _core.write(path, image, layout, order, options)
