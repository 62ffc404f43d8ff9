"""Chains over arrays and tensors."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar, Literal, NamedTuple, Self, SupportsIndex

import numpy as np

from . import _augment, _batch, _core, _devices, _pictures, _tensors, _travel, _values, resident
from ._augment import Augmented
from ._masks import Fill
from ._pictures import Outputs, Target
from ._tensors import Native, Order
from ._values import Column, Kind, Parameter
from .errors import ArgumentError, ChainError, DeviceError
from .files import (
    Deinterlace,
    Depth,
    Job,
    Options,
    Path,
    Subsampling,
    Time,
    Timing,
    Transfer,
    depth_code,
    name_files,
    split_inputs,
    subsampling_code,
    transfer_code,
)

_NOTHING: Mapping[str, Any] = {}
_MOST_MASK_CHAINS = 16


class Pass(NamedTuple):
    """One trip through memory."""

    device: str
    steps: str
    stages: str
    reason: str
    """Why the pass ends where it does."""


class _Settings(NamedTuple):
    device: str | None
    threads: int
    max_memory: int
    directory: str
    root: str


class Chain(_core.Caller):
    """Filters that run as one. It may be pickled, and called from many threads at once.

    `device` is "auto", "cpu", "cuda[:N]", "opencl[:N]" or "opengl[:N]"; by default $PIXFUSE_DEVICE,
    else "auto". File names in `text` start from `directory`, by default the current folder.

        chain(image, *, out, dtype, order, input_order, layout, out_layout,
              values, inputs, outputs, seed, index, time, frame, wait)

    filters an image, (H, W) or (H, W, C), or a stack, (N, H, W, C). The result is of the image's
    kind, and has its sample type unless `dtype` or `out` says otherwise; `out` may be the image.
    `order` and `input_order` are "hwc" or "chw". `layout` is "rgb", "bgr", "rgbx", "bgrx", "bands",
    "nv12" or "i420". `values`, such as {"gamma.value": 2} or a variable's {"amount": 1.2}, hold for
    this call alone, and `inputs` binds each `$name`. With `outputs`, a list of pictures' names in
    which None is the chain's own result, it gives a dict; the name of a kernel's buffer gives its
    numbers. `random` and `chance` draw by `seed` and the image's `index`, and with no seed afresh.
    A call on CUDA tensors runs in their framework's current stream, and does not wait.

    If the chain has `previous`, or a kernel that keeps state, each image that it filters is the
    next frame, until `reset`.
    """

    _refused: dict[str, Any] | None = None
    """What was unpickled, if its GPU cannot be used in this process. Using the chain says why."""
    _resets = 0
    _mask_chains: tuple[_core.Pool, int, dict[Fill, "Chain"]] | None = None
    """For each fill, as they were made of this pool after so many edits."""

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
        self._open(text, _Settings(device, threads, max_memory, os.path.abspath(directory), ""), {})

    def _open(self, text: str, settings: _Settings, files: Mapping[str, bytes]) -> None:
        """With `files` the chain reads those, and nothing from the disk."""
        root = _travel.unpack(files) if files else None
        settings = settings._replace(root=root.path if root else "")
        device = _devices.open_device(settings.device, settings.threads, settings.max_memory)
        pool = _core.Pool(device, *map(os.fsencode, (text, settings.directory, settings.root)))
        contents = _travel.pack(settings.root, pool.files())
        self._root, self._settings, self._pool = root, settings, pool
        self._parameters: dict[str, Parameter] = {}
        self._contents = contents
        """Each file as it was when the chain read it."""

    def __repr__(self) -> str:
        return f"Chain({self.text!r}, device={self._settings.device!r})"

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """Before protocol 2, pickle would try to copy the extension's part of the object."""
        return super().__reduce_ex__(max(int(protocol), 2))

    def __getstate__(self) -> dict[str, Any]:
        if self._refused:
            return self._refused
        settings = self._settings._replace(root="")._asdict()
        return {"text": self.text, "files": dict(self._contents), "settings": settings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._settings = _Settings(**state["settings"])
        try:
            self._open(state["text"], self._settings, state["files"])
        except DeviceError:
            if not _devices.process.inherited_driver:
                raise
            # An error while a task is unpickled kills a Pool's worker, and the Pool waits for ever.
            self._refused = state

    @property
    def text(self) -> str:
        """The steps with their current values."""
        return str(self._refused["text"]) if self._refused else self._pool.text

    @property
    def steps(self) -> list[str]:
        """The name of each step's filter."""
        return list(self._pool.steps)

    @property
    def files(self) -> list[str]:
        """The kernels, includes, tables and images that the chain has read."""
        return self._current_pool().files()

    @property
    def variables(self) -> dict[str, float | str]:
        """Each with its current number, or its text if that is arithmetic."""
        return {name: _values.number_or_text(text) for name, text in self._pool.variables()}

    @property
    def pictures(self) -> list[str]:
        """The names, without their "$", of the pictures that the chain defines."""
        return self._pool.pictures()

    def reset(self) -> None:
        """Forgets the last frame, so that to `previous` the next is the first."""
        self._resets += 1
        self._current_pool().reset()

    def _twin(self, earlier: Self | None) -> Self:
        """The chain as it is now, with a memory of its own. That goes on from an earlier twin's."""
        pool = self._current_pool()
        if earlier is not None and earlier._resets != self._resets:
            earlier = None
        if earlier is not None and earlier._pool.edits == pool.edits:
            return earlier
        twin = super().__new__(type(self))
        vars(twin).update(vars(self), _mask_chains=None)
        twin._pool = pool.clone(None if earlier is None else earlier._current_pool())
        return twin

    def _for_masks(self, fill: Fill) -> "Chain":
        """The chain's geometry alone."""
        pool, known = self._current_pool(), self._mask_chains
        if (
            not known
            or known[0] is not pool
            or known[1] != pool.edits
            or len(known[2]) > _MOST_MASK_CHAINS
        ):
            known = self._mask_chains = (pool, pool.edits, {})
        if fill not in known[2]:
            twin = self._twin(None)
            twin._pool.keep_geometry(*fill)
            known[2][fill] = twin
        return known[2][fill]

    # --- What the extension calls ---

    def _reopen(self) -> None:
        """In the child of a fork."""
        if self._refused:
            self._open(self.text, self._settings, self._refused["files"])
            self._refused = None
            return
        files = self._contents
        unchanged = not self._root and _travel.pack("", files) == files
        self._open(self.text, self._settings, {} if unchanged else files)

    def _after_set(self) -> None:
        """A value that is not a number may name a file, or change what parameters there are."""
        self._parameters = {}
        new = [path for path in self._pool.files() if path not in self._contents]
        self._contents.update(_travel.pack(self._settings.root, new))

    def _value_text(self, step: int, name: str, value: object) -> bytes:
        return self._text_for(Parameter(*self._pool.param(step, name) or ()), value)

    def _value_column(self, key: str, value: object) -> Column:
        return _values.single(self._parameter(key), value, self._text_for)

    def _call_on_stack(self, stack: Native, image: object, keywords: dict[str, Any]) -> Any:
        return self.batch(stack, like=image, **keywords)

    # --- Values ---

    def _parameter(self, key: str) -> Parameter:
        """A key that names none is left for the library to refuse."""
        known = self._parameters
        if key not in known:
            step, _, name = str(key).partition(".")
            steps = self._pool.steps
            places = (
                i for i, filter in enumerate(steps) if step in (filter, f"{i}", f"{i - len(steps)}")
            )
            known[key] = Parameter(*self._pool.param(next(places, -1), name) or ())
        return known[key]

    def _text_for(self, parameter: Parameter, value: object) -> bytes:
        if isinstance(value, str) and _values.is_expression(parameter, value):
            return os.fsencode(value)
        takes_file = parameter.kind in (Kind.FILE, Kind.IMAGE)
        return os.fsencode(_values.as_text(self._locate(value) if takes_file else value))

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

    def _per_item(self, key: str, value: object, count: int | None) -> _batch.PerItem:
        try:
            column, each = _values.for_batch(self._parameter(key), value, count, self._text_for)
        except ArgumentError as error:
            raise ArgumentError(f"values[{key!r}]: {error}") from None
        return _batch.PerItem("values", key, column, each)

    def _columns(
        self, values: Mapping[str, Any] | None, count: int | None
    ) -> dict[str, _batch.PerItem]:
        values = _values.as_mapping("values", values)
        return {key: self._per_item(key, value, count) for key, value in values.items()}

    # --- Running ---

    def batch(
        self,
        items: Iterable[Any] | Native,
        *,
        out: Any = None,
        dtype: Any = None,
        order: Order | None = None,
        input_order: Order | None = None,
        layout: str | None = None,
        out_layout: str | None = None,
        values: Mapping[str, Any] | None = None,
        inputs: Mapping[str, Any] | None = None,
        outputs: Outputs | None = None,
        seed: SupportsIndex | None = None,
        index: SupportsIndex = 0,
        time: float = 0.0,
        frame: int = 0,
        wait: bool = True,
        stack: bool = True,
        errors: Literal["raise", "skip"] = "raise",
        skipped: list[int] | None = None,
        like: Any = None,
        max_pixels: int = 0,
        decode: Literal["auto", "cpu"] = "auto",
    ) -> Any:
        """Filters many images of any sizes on all threads, or in one launch for each pass.

        An item is an image, a path, or an encoded file as bytes. Each of `values` and `inputs` is
        one for all items, or has one for each. The results are stacked, or with `stack=False` a
        list, and of the kind of `like`, by default the first item. With `errors="skip"` files that
        cannot be read are logged and left out, and their indices are appended to `skipped`. On
        a CUDA device nvJPEG decodes baseline JPEG files, unless `decode` is "cpu". With `outputs`
        it gives a dict of stacks or lists. The items' indices, by which they draw, count from
        `index`.
        """
        options = {
            "dtype": dtype,
            "order": order,
            "input_order": input_order,
            "layout": layout,
            "out_layout": out_layout,
            "seed": seed,
            "index": index,
            "time": time,
            "frame": frame,
            "wait": wait,
        }
        collecting = (stack, errors, like, max_pixels, decode)
        return _core.call_shielded(
            self._run_batch, items, outputs, out, values, inputs, options, collecting, skipped
        )

    _BATCH_KEYWORDS: ClassVar[dict[str, Any]] = batch.__kwdefaults__ or {}

    def _run_batch(
        self,
        items: Any,
        outputs: Outputs | None,
        out: Any,
        values: Mapping[str, Any] | None,
        inputs: Mapping[str, Any] | None,
        options: dict[str, Any],
        collecting: tuple[bool, str, Any, int, str],
        skipped: list[int] | None,
    ) -> Any:
        stack, errors, like, max_pixels, decode = collecting
        if errors not in ("raise", "skip"):
            raise ArgumentError(f"errors must be 'raise' or 'skip', not {errors!r}")
        if decode not in _batch.DECODERS:
            raise ArgumentError(f"decode must be 'auto' or 'cpu', not {decode!r}")
        usual = stack and errors == "raise" and not max_pixels and decode == "auto"
        if (
            usual
            and values is inputs is outputs is None
            and _batch.fill_from_gpu(self, items, out, options)
        ):
            return out
        inputs = _values.as_mapping("inputs", inputs)
        source = _batch.Source(items, options["input_order"])
        several = outputs is not None or isinstance(out, dict)
        targets, named, arrays = (
            _pictures.choose(self, outputs, out, items)
            if several
            else ((Target(None, out),), None, {})
        )
        columns = self._columns(values, source.count)
        wants_result = named is None or None in named
        batch = _batch.Batch(self, source, columns, inputs, targets, options, arrays, wants_result)
        reading = _batch.Reading(max_pixels, errors == "skip", _batch.DECODERS.index(decode))
        results, left_out = batch.run(stack=stack, like=like, reading=reading)
        if skipped is not None:
            skipped.extend(left_out)
        if named is None:
            return results[0]
        made = {target.name: one for target, one in zip(targets, results, strict=True)}
        for name, each in arrays.items():
            made[name] = _batch.stack_arrays(name, each) if stack else each
        return {name: made[name] for name in named}

    def augment(
        self,
        images: Any,
        *,
        masks: Any = None,
        boxes: Any = None,
        points: Any = None,
        mask_fill: float = 0,
        **options: Any,
    ) -> Augmented:
        """`batch`, whose arguments it takes, with each item's mask, boxes and points.

        They take only the geometry, with the same draws. A mask is (H, W), (H, W, C) or (C, H, W)
        of any dtype, or a file; it is sampled by nearest, and gets `mask_fill` where no pixel
        lands. Boxes are rows of x0, y0, x1, y1 and points rows of x, y, at pixel edges; further
        columns pass through. Given one image and not a list, it gives one of everything.
        """
        given = _augment.Annotations(masks, boxes, points, mask_fill)
        made: Augmented = _core.call_shielded(_augment.run, self, images, given, options)
        return made

    def upload(self, images: Any, *, layout: str | None = None, order: Order = "hwc") -> Any:
        """As `pixfuse.upload`, to this chain's device with its `threads` and `max_memory`."""
        return resident.put(self._current_pool().device, images, layout, order)

    def plan(
        self,
        shape: tuple[int, ...],
        dtype: Any = np.uint8,
        *,
        inputs: Mapping[str, Any] = _NOTHING,
        values: Mapping[str, Any] = _NOTHING,
        seed: SupportsIndex | None = None,
        index: SupportsIndex = 0,
        time: float = 0.0,
        frame: int = 0,
    ) -> list[Pass]:
        """The passes that an image of this shape would take, as a first frame."""
        columns = {key: self._value_column(key, value) for key, value in values.items()}
        passes = _core.plan(
            self,
            _tensors.outline(shape, dtype),
            None,
            (),
            inputs=inputs,
            values=columns,
            seed=seed,
            index=index,
            time=time,
            frame=frame,
        )
        return [Pass(*fields) for fields in passes]

    def run_file(
        self,
        source: Path,
        target: Path | None = None,
        *,
        quality: int = 0,
        lossless: bool = False,
        progressive: bool = False,
        subsampling: Subsampling = None,
        depth: Depth = None,
        format: str | None = None,
        strip: bool = False,
        strip_gps: bool = False,
        srgb: bool = False,
        in_place: bool = False,
        discard: bool = False,
        page: int = 0,
        max_pixels: int = 0,
        literal: bool = False,
        start: Time = 0,
        duration: Time | None = None,
        fps: float | None = None,
        deinterlace: Deinterlace = False,
        transfer: Transfer = "auto",
        inputs: Mapping[str, Any] = _NOTHING,
        save: Mapping[str, Path] = _NOTHING,
        seed: SupportsIndex | None = None,
        index: SupportsIndex = 0,
    ) -> None:
        """Filters an image or a video from file to file, with its metadata.

        A `target` such as "%04d.png" is a numbered sequence, unless `literal` is set. `save` has a
        file for each named picture to write as well, or with no `target` instead. One of `inputs`
        may be the path of an image or a video. The file's frames have a memory of their own.
        `start`, `duration`, `fps` and `deinterlace` are as for `frames`, and cut the sound too.
        """
        timing = Timing.of(start, duration, fps, deinterlace)
        if duration is not None and timing.duration == 0:
            raise ArgumentError("duration must be above 0")
        if not isinstance(save, Mapping):
            raise ArgumentError(f"save must be a dict such as {{'glow': 'glow.png'}}, not {save!r}")
        if target is None and not save:
            raise ArgumentError("run_file needs a target, or pictures to save")
        images, files = split_inputs(inputs)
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
            subsampling_code(subsampling),
            progressive,
            lossless,
            strip_gps,
            srgb,
            discard,
            False,
            *timing,
            transfer_code(transfer),
        )
        output = None if target is None else os.fsencode(target)
        job = Job(
            os.fsencode(source), output, name_files(save), name_files(files), options, bytearray(1)
        )

        # Python sees Ctrl-C only while its main thread is outside the library.
        with ThreadPoolExecutor(1) as pool:
            try:
                pool.submit(
                    _core.run_file, self, job, inputs=images, seed=seed, index=index
                ).result()
            finally:
                job.stop[0] = 1
