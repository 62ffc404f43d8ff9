"""Cuts a batch into parts for the extension, and keeps values, inputs and `out` in step."""

import contextlib
import functools
import itertools
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sized
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import numpy as np

from . import _core, _tensors
from ._collect import Collector, Dropped, Given, Home, Listed, Shape, Stacked, StackedOnCuda
from ._core import CudaArray, DeviceImage
from ._pictures import Arrays, Name, Target
from ._tensors import Native, Order
from .errors import ArgumentError, log

if TYPE_CHECKING:
    from .chain import Chain

# A part ends at either limit. That bounds the memory that descriptors, conversions and an
# iterator's arrays take, and how long Ctrl-C waits.
PART_ITEMS = 4096
PART_BYTES = 512 << 20


DECODERS = ("auto", "cpu")  # by pxf_decoding


class Reading(NamedTuple):
    """How items that are files are read."""

    max_pixels: int = 0
    skip: bool = False
    decode: int = 0


class Room(NamedTuple):
    """Where one picture of a part's items goes."""

    name: Name
    out: Any
    allocate: Callable[[Shape], Native] | None
    agreed: Shape | None


class Part(NamedTuple):
    """In the order that the extension takes them; batch.c says what each is."""

    items: Native | tuple[Any, ...]
    earlier_items: int
    pixels_to_come: int
    max_pixels: int
    skip: bool
    decode: int
    check_all: bool
    home: Home
    targets: tuple[Room, ...]
    arrays: Arrays


class PerItem(NamedTuple):
    """An argument along a first axis: one entry for all items, or one for each."""

    argument: str
    key: str | None
    entries: Any
    each: bool

    def refuse(self, items: int | str) -> NoReturn:
        label = self.argument if self.key is None else f"{self.argument}[{self.key!r}]"
        raise ArgumentError(f"{label} has {len(self.entries)} entries for {items} items")

    def cut(self, first: int, end: int) -> Any:
        if not self.each or (first, end) == (0, len(self.entries)):
            return self.entries
        return self.entries[first:end] if end <= len(self.entries) else self.refuse("more")


class Source:
    """The items, in parts."""

    def __init__(self, items: Any, order: Order | None) -> None:
        if isinstance(items, str | bytes | bytearray | os.PathLike):
            raise ArgumentError("items must be a list, not one path or file: put it in []")
        self._items = items
        self.stack: Native | None = None
        self.first: Any = None
        """An item or the stack, as the caller gave it."""
        if _tensors.is_array(items) or isinstance(items, DeviceImage | CudaArray):
            self.stack, self.first = _tensors.adopt(items), items
            if not _is_stack(self.stack) or is_colour_image(self.stack.shape, order):
                raise ArgumentError(
                    f"items must be a list or a stack of images, but {self.stack.shape} is the "
                    "shape of one image; give gray ones an axis for their channel"
                )
            if self.stack.shape[:-2] == (3,) and not (order or isinstance(items, DeviceImage)):
                _mention_planes()
        sized = items if self.stack is None else self.stack
        self.count = len(sized) if isinstance(sized, Sized) else None

    def parts(
        self, first_alone: bool, index: int, most: int
    ) -> Iterator[tuple[Native | tuple[Any, ...], int]]:
        """Each with about the bytes of the host's memory that one of its items takes."""
        if self.stack is not None:
            count = len(self.stack)
            weight = self.stack[:1].nbytes if isinstance(self.stack, np.ndarray) else 0
            step = max(1, min(most, PART_BYTES // max(weight, 1)))
            edges = [*[0] * first_alone, *range(first_alone, count, step), count] if count else []
            yield from ((self.stack[at:end], weight) for at, end in itertools.pairwise(edges))
            return
        iterator, taken = iter(self._items), 0
        while True:
            now = 1 if first_alone and not taken else most
            items, first, weight = _core.gather(iterator, index + taken, now, PART_BYTES)
            if not items:
                return
            self.first = self.first if taken else first
            taken += len(items)
            yield items, weight // len(items)
            del items, first


@functools.cache
def _mention_planes() -> None:
    log(
        0,
        "items of the shape (3, H, W) are taken as three gray images: for one image of (C, H, W) "
        "give input_order='chw', and for gray ones input_order='hwc'",
    )


def _is_stack(image: Native) -> bool:
    return image._stacked if isinstance(image, DeviceImage) else image.ndim in (3, 4)


def is_colour_image(shape: tuple[int, ...], order: Order | None) -> bool:
    """Taken as a stack, it would silently be many gray images a few pixels wide."""
    return len(shape) == 3 and shape[0 if order == "chw" else 2] == 3


def _input(name: str, given: Any, options: Mapping[str, Any]) -> PerItem:
    if isinstance(given, list | tuple):
        return PerItem("inputs", name, tuple(given), True)
    image = _tensors.adopt(given)
    if isinstance(image, DeviceImage):
        each = image._stacked
    elif image.ndim == 3 and options.get("layout") != "bands":
        # With too many channels for an image, it is a stack of gray ones.
        each = image.shape[0 if options.get("input_order") == "chw" else 2] > 4
    else:
        each = image.ndim == 4
    return PerItem("inputs", name, image if each else (image,), each)


def _apart_from(out: Native, images: Any) -> Any:
    """Items run side by side, so each may overlap only its own result."""
    if not isinstance(out, np.ndarray):
        return images
    if isinstance(images, tuple):
        return tuple(_apart_from(out, image) for image in images) if len(images) == 1 else images
    if not isinstance(images, np.ndarray) or not np.may_share_memory(images, out):
        return images
    return images if images.__array_interface__ == out.__array_interface__ else images.copy()


def _out(target: Target) -> PerItem | None:
    if target.out is None:
        return None
    if isinstance(target.out, list | tuple):
        return PerItem("out", target.name, tuple(target.out), True)
    stack = _tensors.adopt_out(target.out)
    if not _is_stack(stack):
        raise ArgumentError(f"out has the shape {stack.shape}, which is not a batch's")
    return PerItem("out", target.name, stack, True)


class Batch:
    """One call of `Chain.batch`. `options` are the keywords that it shares with a single call."""

    def __init__(
        self,
        chain: "Chain",
        source: Source,
        values: dict[str, PerItem],
        inputs: Mapping[str, Any],
        targets: tuple[Target, ...],
        options: dict[str, Any],
        arrays: Arrays | None = None,
        wants_result: bool = True,
    ) -> None:
        self.arrays, self.wants_result = arrays or {}, wants_result
        self.chain, self.source, self.values, self.options = chain, source, values, options
        self.inputs = {name: _input(name, given, options) for name, given in inputs.items()}
        self.targets, self.outs = targets, [_out(target) for target in targets]
        self.remembers = chain._pool.remembers
        self.index = _core.draws(index=options["index"])[1]
        for out in self.outs:
            if out and not isinstance(out.entries, tuple):
                source.stack = _apart_from(out.entries, source.stack)
                for name, given in self.inputs.items():
                    apart = _apart_from(out.entries, given.entries)
                    self.inputs[name] = given._replace(entries=apart)
        if source.count is not None:
            self._check_counts(source.count)

    def _check_counts(self, count: int) -> None:
        for argument in (*self.values.values(), *self.inputs.values(), *self.outs):
            if argument and argument.each and len(argument.entries) != count:
                argument.refuse(count)

    def run(self, *, stack: bool, like: Any, reading: Reading) -> tuple[list[Any], list[int]]:
        """The results for each target, and the indices of the items that were left out."""
        collectors: list[Collector] = []
        skipped: list[int] = []
        done, count = 0, self.source.count
        # The first frame has no last one, so its result's shape may not be that of the others.
        # A chain holds the arrays of its latest item alone.
        most = 1 if self.arrays else PART_ITEMS
        for items, weight in self.source.parts(self.remembers, self.index, most):
            collectors = collectors or self._collectors(stack, like)
            # "auto" needs only a rough count of the pixels.
            to_come = max(0, (count or 0) - done - len(items)) * weight // 3
            left_out = self._run_part(collectors, items, done, to_come, reading)
            skipped += [done + place for place in left_out]
            done += len(items)
            del items
        if done != count:
            self._check_counts(done)
        if collectors:
            return [collector.finish(skipped) for collector in collectors], skipped
        collectors, given = self._collectors(stack, like), self.source.stack
        return [
            self._empty_stack(target.name, given.shape[1:], given.dtype, like)
            if isinstance(collector, Stacked) and isinstance(given, np.ndarray | CudaArray)
            else collector.finish([])
            for target, collector in zip(self.targets, collectors, strict=True)
        ], []

    def _collectors(self, stack: bool, like: Any) -> list[Collector]:
        like = self.source.first if like is None else like
        return [
            Given(target.out, out.entries, stack)
            if out
            else self._new_results(stack, like)
            if target.name or self.wants_result
            else Dropped()
            for target, out in zip(self.targets, self.outs, strict=True)
        ]

    def _new_results(self, stack: bool, like: Any) -> Collector:
        if stack and (stream := _tensors.stream_of(like)):
            return StackedOnCuda(like, self.source.count, self.options, stream)
        if stack:
            return Stacked(like, self.source.count, self.options)
        return Listed(like)

    def _run_part(
        self, collectors: list[Collector], items: Any, first: int, to_come: int, reading: Reading
    ) -> list[int]:
        end = first + len(items)
        keywords = {
            **self.options,
            "values": {key: given.cut(first, end) for key, given in self.values.items()},
            "inputs": {name: given.cut(first, end) for name, given in self.inputs.items()},
        }
        home = next((collector.home for collector in collectors if collector.home), None)

        def attempt(check_all: bool) -> tuple[list[list[Any] | None], list[int]]:
            rooms = tuple(
                Room(target.name, out and out.cut(first, end), *collector.room_for(len(items)))
                for target, out, collector in zip(self.targets, self.outs, collectors, strict=True)
            )
            part = Part(items, first, to_come, *reading, check_all, home, rooms, self.arrays)
            return _core.run_part(self.chain, part, **keywords)

        outcome = None
        # A try that fails must leave no trace, in the chain's memory or in an `out`.
        if len(collectors) == 1 and isinstance(collectors[0], Stacked) and not self.remembers:
            with contextlib.suppress(ArgumentError):
                outcome = attempt(check_all=False)
        # The first result may not tell the shape of all: find one that does, or say why not.
        results, left_out = outcome or attempt(check_all=True)
        for collector, made in zip(collectors, results, strict=True):
            collector.add(made, left_out)
        return left_out

    def _empty_stack(self, name: Name, shape: tuple[int, ...], dtype: Any, like: Any) -> Any:
        """An empty stack has the shape of an item all the same, so its result's can be found."""
        inputs = {
            key: np.zeros((1, *given.entries.shape[1:]), given.entries.dtype)
            if isinstance(given.entries, np.ndarray | CudaArray)
            else given.entries
            for key, given in self.inputs.items()
        }
        values = {key: given for key, given in self.values.items() if not given.each}
        black = Source(np.zeros((1, *shape), dtype), None)
        like = self.source.first if like is None else like
        chain = self.chain._twin(None) if self.remembers else self.chain
        batch = Batch(chain, black, values, inputs, (Target(name, None),), self.options)
        [one], _ = batch.run(stack=True, like=like, reading=Reading())
        if stream := _tensors.stream_of(one):
            made = stream.view(one)
            return stream.deliver(stream.new((0, *made.shape[1:]), _tensors.type_of(made.dtype)))
        return one[:0]


def stack_arrays(name: str, each: list[np.ndarray]) -> np.ndarray:
    if len({array.shape for array in each}) > 1:
        raise ArgumentError(f"the items' {name} differ in shape: give stack=False")
    return np.stack(each) if each else np.empty(0)


def fill_from_gpu(chain: "Chain", items: Any, out: Any, options: dict[str, Any]) -> bool:
    """Runs a list that starts with an image on a GPU into a stack, if that is one part. A GPU makes
    hundreds of small results in less time than a Batch takes to be set up."""
    if type(items) is not list or not 0 < len(items) <= PART_ITEMS or chain._pool.remembers:
        return False
    if type(items[0]) is not DeviceImage and not _tensors.stream_of(items[0]):
        return False
    if type(out) is not DeviceImage and not _tensors.stream_of(out):
        return False
    stack = out if type(out) is DeviceImage else _tensors.adopt_out(out)
    if not _is_stack(stack) or len(stack) != len(items):
        return False
    index = _core.draws(index=options["index"])[1]
    native, _, _ = _core.gather(iter(items), index, PART_ITEMS, sys.maxsize)
    room = Room(None, stack, None, None)
    _core.run_part(chain, Part(native, 0, 0, 0, False, 0, False, None, (room,), {}), **options)
    return True
