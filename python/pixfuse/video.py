"""The frames of a video or a camera, as arrays."""

import logging
import os
import re
import threading
from collections.abc import Mapping
from typing import Any, Self, SupportsIndex

import numpy as np

from . import _core, _pictures
from ._pictures import Name, Outputs
from ._tensors import Array, Order
from .chain import Chain
from .errors import ArgumentError, FormatError
from .files import Deinterlace, Path, Time, Timing, Transfer, split_inputs, transfer_code

_TIME_TOLERANCE = 1e-6
# By their codes in ITU-T H.273.
_HDR_CURVES = {16: "pq", 18: "hlg"}
_OWN_HDR_STEP = re.compile(r"\btonemap\b|\blinear\((transfer=)?(pq|hlg)\b")


def _tone_mapping(transfer: int, peak: float) -> str:
    """The steps that a job adds for an 8-bit still."""
    curve = _HDR_CURVES[transfer]
    brightest = min(peak, 10000) if curve == "pq" and peak >= 1 else 1000
    return f"linear({curve}) | gamut(bt2020) | tonemap(bt2390, {brightest}) | srgb"


def _is_bytes(dtype: Any) -> bool:
    """Frameworks have types of their own, which print as NumPy's does."""
    return "uint8" in str(dtype) or dtype in ("u1", "B")


Pictures = dict[Name, Array]


def _form(pictures: Pictures) -> list[object]:
    return [(array.shape, array.dtype) for array in pictures.values()]


class _Second:
    """A file among `inputs`. It shows its first frame before its start, its last after its end."""

    def __init__(self, path: Path, start: float) -> None:
        video = _core.Video(os.fsencode(path), *Timing())
        if start:
            video.seek(start)
        self.frames = Frames(video, Chain(device="cpu"), None, {"out_layout": "rgb"}, {})
        self._shown = self._coming = next(self.frames, None)
        if self._shown is None:
            raise FormatError(f"{path} has no frames")

    def at(self, time: float) -> Any:
        while self._coming is not None and self.frames.times[0] <= time + _TIME_TOLERANCE:
            self._shown, self._coming = self._coming, next(self.frames, None)
        return self._shown


class Frames:
    """An iterator that `frames` makes. Its source closes at the end, on a failure, by `close` or
    `with`, or when it is dropped."""

    rate: float
    """Frames a second, or 0 if the source does not say."""
    times: list[float]
    """When each frame of the latest result shows, in seconds from the start of the video."""

    def __init__(
        self,
        video: _core.Video,
        chain: Chain,
        batch: int | None,
        options: dict[str, Any],
        seconds: dict[str, _Second],
        to_sdr: str = "",
    ) -> None:
        self._video: _core.Video | None = video
        self._chain, self._batch, self._options = chain, batch, options
        self._seconds = seconds
        self.rate, degrees, mirrored = video.describe()[:3]
        self.times = []
        turns = (
            [f"rotate({degrees})"] * bool(degrees) + ["flip"] * mirrored + [to_sdr] * bool(to_sdr)
        )
        self._upright = Chain(" | ".join(turns), device="cpu")
        # A second video is converted, and only a frame that is converted alike matches it.
        self._converts = bool(turns or seconds)
        # A frame's pixels last only until the next read.
        self._lock = threading.RLock()
        self._waiting: tuple[Pictures, float] | None = None
        self._twin: Chain | None = None

    def __iter__(self) -> Self:
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            video, self._video, self._waiting = self._video, None, None
            self._twin = None
            if video:
                video.close()
            for second in self._seconds.values():
                second.frames.close()

    def _filter_next(self) -> tuple[Pictures, float] | None:
        if self._waiting:
            waiting, self._waiting = self._waiting, None
            return waiting
        frame = self._video.read() if self._video else None
        if frame is None:
            self.close()
            return None
        image: Any = frame[0]
        # A call would read `inputs` in the frame's order of colours.
        if self._converts or (self._options.get("inputs") and image.layout.startswith("bgr")):
            image = self._upright(image, out_layout="rgb")
        chain = self._chain
        if chain._pool.remembers:
            chain = self._twin = chain._twin(self._twin)
        options = {**self._options, "time": frame[1], "frame": frame[2], "index": frame[2]}
        for name, second in self._seconds.items():
            options["inputs"] = {**options["inputs"], name: second.at(frame[1])}
        made = chain(image, **options)
        return made if "outputs" in options else {None: made}, frame[1]

    def _fill(self, first: Pictures, size: int) -> Pictures:
        """A batch ends early with the video, or where the frames' shape changes."""
        stacks = {name: np.empty((size, *one.shape), one.dtype) for name, one in first.items()}
        pictures = first
        while True:
            for name, one in pictures.items():
                stacks[name][len(self.times) - 1] = one
            following = self._filter_next() if len(self.times) < size else None
            if following is None or _form(following[0]) != _form(first):
                break
            pictures = following[0]
            self.times.append(following[1])
        self._waiting, count = following, len(self.times)
        return {
            name: stack[:count, ..., None]
            if stack.ndim == 3 and not (name and self._chain._pool.has_array(name))
            else stack[:count]
            for name, stack in stacks.items()
        }

    def __next__(self) -> Any:
        with self._lock:
            try:
                first = self._filter_next()
                if first is None:
                    raise StopIteration
                self.times = [first[1]]
                pictures = self._fill(first[0], self._batch) if self._batch else first[0]
                return pictures if "outputs" in self._options else pictures[None]
            except BaseException:
                self.close()
                raise


def frames(
    path: Path,
    chain: Chain | str | None = None,
    *,
    start: Time = 0,
    duration: Time | None = None,
    fps: float | None = None,
    deinterlace: Deinterlace = False,
    transfer: Transfer = "auto",
    batch: int | None = None,
    layout: str = "rgb",
    order: Order = "hwc",
    dtype: Any = None,
    values: Mapping[str, Any] | None = None,
    inputs: Mapping[str, Any] | None = None,
    outputs: Outputs | None = None,
    seed: SupportsIndex | None = None,
) -> Frames:
    """Iterates over a video, animation, numbered sequence or camera, upright and through `chain`.

    It gives the frames whose times are from `start` up to `start + duration`, each in a new array.
    With `batch`, so many at a time are stacked, and the last stack may be shorter. With `outputs`
    each result is a dict. The iterator has its own memory for `previous`, which starts afresh. A
    frame draws by `seed` and its number in the video. One of `inputs` may be the path of an image,
    or of a video, which is matched by time.

    `fps` drops or repeats frames. `deinterlace` is True for the frames that are tagged so, or "top"
    or "bottom" for all. HDR is tone-mapped for a `dtype` of uint8, unless the chain sees to that or
    `transfer` is "keep".
    """
    if batch is not None and batch < 1:
        raise ArgumentError(f"batch must be at least 1, not {batch}")
    timing = Timing.of(start, duration, fps, deinterlace)
    maps_tones = not transfer_code(transfer) and _is_bytes(dtype)
    images, files = split_inputs(inputs)
    video = _core.Video(os.fsencode(path), *timing)
    chain = chain if isinstance(chain, Chain) else Chain(chain or "")
    options = {
        "out_layout": layout,
        "order": order,
        "dtype": dtype,
        "values": values,
        "inputs": images,
        "seed": _core.draws(seed=seed)[0],
    }
    if outputs is not None:
        options["outputs"] = _pictures.check_names(outputs)
    seconds = {name: _Second(file, timing.start) for name, file in files.items()}
    curve, peak = video.describe()[3:]
    to_sdr = ""
    if maps_tones and curve in _HDR_CURVES and not _OWN_HDR_STEP.search(chain.text):
        to_sdr = _tone_mapping(curve, peak)
        logging.getLogger("pixfuse").warning(
            "%s: its HDR is tone-mapped to BT.709; transfer='keep' leaves it as it is", path
        )
    result = Frames(video, chain, batch, options, seconds, to_sdr)
    result.rate = timing.fps or result.rate
    # To the library a duration of 0 means all.
    if duration is not None and timing.duration == 0:
        result.close()
    return result
