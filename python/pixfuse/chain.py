"""Chains over NumPy arrays."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _arrays, _core, _devices, _travel
from ._arrays import Array
from ._handles import Handles, Settings, Worker
from .errors import ArgumentError, ChainError
from .files import Depth, Options, Path, depth_code

_NO_INPUTS: Mapping[str, Array] = {}


class Pass(NamedTuple):
    """One trip through memory."""

    device: str
    steps: str
    stages: str
    reason: str
    """Why the pass ends where it does."""


def _as_text(value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_text, value))}]"
    if isinstance(value, str | os.PathLike):
        return '"' + os.fspath(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
    raise ArgumentError(f"a value must be a number, a string or a list, not {value!r}")


class Chain:
    """Filters that run as one. It may be pickled, and called from many threads at once.

    `device` is "auto", "cpu", "opencl[:N]" or "opengl[:N]"; by default $PIXFUSE_DEVICE, else
    "auto". File names in `text` start from `directory`, by default the current folder.
    """

    def __init__(
        self,
        text: str = "",
        *,
        device: str | None = None,
        threads: int = 0,
        max_memory: int = 0,
        directory: Path = "",
    ) -> None:
        if max_memory < 0:
            raise ArgumentError(f"max_memory must not be negative, but is {max_memory}")
        self._open(text, Settings(device, threads, max_memory, os.path.abspath(directory), ""), {})

    def _open(self, text: str, settings: Settings, files: Mapping[str, bytes]) -> None:
        """With `files` the chain reads those, and nothing from the disk."""
        self._root = _travel.unpack(files) if files else None
        self._settings = settings._replace(root=self._root.path if self._root else "")
        self._current = Handles(text, self._settings)

    @property
    def _handles(self) -> Handles:
        if self._current.process is not _devices.process:
            text, files = self._current.text, self._current.contents
            unchanged = not self._root and _travel.pack("", files) == files
            self._open(text, self._settings, {} if unchanged else files)
        return self._current

    @contextlib.contextmanager
    def _worker(self, inputs: Mapping[str, Array] = _NO_INPUTS) -> Iterator[Worker]:
        handles = self._handles
        worker = handles.take(inputs)
        try:
            worker.bind(inputs, None)
            yield worker
        finally:
            handles.give_back(worker)

    @property
    def text(self) -> str:
        """The steps with their current values."""
        return self._current.text

    @property
    def steps(self) -> list[str]:
        """The name of each step's filter."""
        return list(self._current.steps)

    @property
    def files(self) -> list[str]:
        """The kernels, includes, tables and images that the chain has read."""
        return self._handles.files()

    def __repr__(self) -> str:
        return f"Chain({self.text!r}, device={self._settings.device!r})"

    def __getstate__(self) -> dict[str, Any]:
        settings = self._settings._replace(root="")._asdict()
        return {"text": self.text, "files": self._current.contents, "settings": settings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._open(state["text"], Settings(**state["settings"]), state["files"])

    def _locate(self, value: object) -> object:
        """File names from the chain's folder, so that they hold in any process."""
        if isinstance(value, list | tuple):
            return [self._locate(item) for item in value]
        if not isinstance(value, str | os.PathLike) or str(value).startswith("$"):
            return value
        path = os.path.join(self._settings.directory, value)
        if self._root and not os.path.exists(self._root.path + path):
            raise ChainError(f"{path} did not travel with this chain: make a new Chain to use it")
        return path

    def set(self, step: int | str, /, **values: object) -> None:
        """Changes values of the step at this index, or of the one step with this filter's name."""
        names = self._current.steps
        if isinstance(step, str):
            if names.count(step) != 1:
                raise ChainError(
                    f"the chain has {names.count(step)} steps named {step}: give one's index"
                )
            step = names.index(step)
        if not -len(names) <= step < len(names):
            raise ChainError(f"the chain has {len(names)} steps, so no step {step}")
        handles, step = self._handles, step % len(names)
        texts = {
            name: _as_text(self._locate(value) if handles.takes_file(step, name) else value)
            for name, value in values.items()
        }
        handles.set(step, {name: os.fsencode(text) for name, text in texts.items()})

    def __call__(
        self,
        image: ArrayLike,
        *,
        out: Array | None = None,
        layout: str | None = None,
        dtype: DTypeLike | None = None,
        inputs: Mapping[str, Array] = _NO_INPUTS,
        time: float = 0.0,
        frame: int = 0,
    ) -> Array:
        """Filters an image, (H, W) or (H, W, C), or a batch, (N, H, W, C).

        The result has the image's sample type unless `dtype` or `out` says otherwise; `out` may be
        the image itself. `layout` is "rgb", "bgr", "rgbx" or "bgrx". `inputs` binds each `$name`.
        """
        source = np.asarray(image)
        batch = source.ndim == 4
        shape = _arrays.shape_of(source.shape[batch:], source.dtype, layout)
        handles = self._handles
        worker = handles.take(inputs)
        try:
            if inputs:
                worker.bind(inputs, layout)
            width, height, code, result_layout = _core.output(worker.handle, shape)
            result_layout = _arrays.result_layout(result_layout, layout)
            samples = _arrays.SAMPLES[result_layout]
            if out is None:
                dropped = samples == 1 and not batch and source.shape[2:] != (1,)
                size = (height, width) if dropped else (height, width, samples)
                code = code if dtype is None else _arrays.type_of(dtype)
                out = np.empty(source.shape[:batch] + size, _arrays.DTYPES[code])
            else:
                given = _check_out(out, source, dtype)
                if given != samples:
                    result_layout = _arrays.layout_like(layout, given)
            if not batch:
                _run(worker, source, shape[3], out, result_layout, time, frame, 0)
                return out
            if np.may_share_memory(source, out):
                source = source.copy()
            for index in range(len(source)):
                to_come = (len(source) - 1 - index) * shape[0] * shape[1]
                _run(
                    worker, source[index], shape[3], out[index], result_layout, time, frame, to_come
                )
            return out
        finally:
            handles.give_back(worker)

    def plan(
        self,
        shape: tuple[int, ...],
        dtype: DTypeLike = np.uint8,
        *,
        inputs: Mapping[str, Array] = _NO_INPUTS,
    ) -> list[Pass]:
        """The passes that an image of this shape would take."""
        with self._worker(inputs) as worker:
            passes = _core.plan(worker.handle, _arrays.shape_of(shape, dtype, None))
        return [Pass(*fields) for fields in passes]

    def run_file(
        self,
        source: Path,
        target: Path,
        *,
        quality: int = 0,
        depth: Depth = None,
        format: str | None = None,
        strip: bool = False,
        in_place: bool = False,
        page: int = 0,
        max_pixels: int = 0,
        literal: bool = False,
        inputs: Mapping[str, Array] = _NO_INPUTS,
    ) -> None:
        """Filters an image or a video from file to file, with its metadata.

        A `target` such as "%04d.png" is a numbered sequence, unless `literal` is set.
        """
        options = Options(
            format,
            depth_code(depth),
            quality,
            strip,
            in_place,
            page,
            max_pixels,
            literal,
            self._settings.threads,
            self._settings.max_memory,
        )
        paths, stop = (os.fsencode(source), os.fsencode(target)), bytearray(1)

        def run() -> None:
            with self._worker(inputs) as worker:
                _core.run_file(worker.handle, *paths, options, stop)

        # Python sees Ctrl-C only while its main thread is outside the library.
        with ThreadPoolExecutor(1) as pool:
            try:
                pool.submit(run).result()
            finally:
                stop[0] = 1


def _check_out(out: Array, source: Array, dtype: DTypeLike | None) -> int:
    """Returns the number of channels in `out`."""
    if not isinstance(out, np.ndarray) or not out.flags.writeable:
        raise ArgumentError("out must be a NumPy array that can be written to")
    code = _arrays.type_of(out.dtype)
    if dtype is not None and _arrays.type_of(dtype) != code:
        raise ArgumentError(f"out holds {out.dtype}, but dtype is {np.dtype(dtype)}")
    if source.ndim == 4 and (out.ndim not in (3, 4) or len(out) != len(source)):
        raise ArgumentError(f"out has the shape {out.shape}, for a batch of {len(source)} images")
    return int(out.shape[-1]) if out.ndim > 2 + (source.ndim == 4) else 1


def _run(
    worker: Worker,
    source: Array,
    source_layout: int,
    out: Array,
    out_layout: int,
    time: float,
    frame: int,
    to_come: int,
) -> None:
    source = _arrays.readable(_arrays.with_channels(source))
    target = out = _arrays.with_channels(out)
    if not _arrays.usable_in_place(out):
        target = np.empty(out.shape, out.dtype.newbyteorder("="))
    _core.run(worker.handle, source, source_layout, target, out_layout, time, frame, to_come)
    if target is not out:
        out[...] = target
