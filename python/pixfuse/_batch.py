"""Cuts a batch into parts for the extension, and keeps values, inputs and `out` in step."""

import os
from collections.abc import Callable, Iterator, Mapping, Sized
from typing import Any, NamedTuple, NoReturn

import numpy as np

from . import _core, _tensors
from ._collect import Collector, Given, Home, Listed, Shape, Stacked, StackedOnCuda
from ._core import CudaArray, DeviceImage
from ._tensors import Native, Order
from .errors import ArgumentError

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


class Part(NamedTuple):
    """In the order that the extension takes them; batch.c says what each is."""

    items: Native | tuple[Any, ...]
    first_index: int
    pixels_to_come: int
    max_pixels: int
    skip: bool
    decode: int
    check_all: bool
    home: Home
    allocate: Callable[[Shape], Native] | None
    agreed: Shape | None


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
        is_array = isinstance(items, np.ndarray) and items.dtype.kind not in "OUS"
        if is_array or isinstance(items, DeviceImage | CudaArray) or _tensors.is_foreign(items):
            self.stack, self.first = _tensors.adopt(items), items
            if not _is_stack(self.stack) or _is_colour_image(self.stack.shape, order):
                raise ArgumentError(
                    f"items must be a list or a stack of images, but {self.stack.shape} is the "
                    "shape of one image; give gray ones an axis for their channel"
                )
        sized = items if self.stack is None else self.stack
        self.count = len(sized) if isinstance(sized, Sized) else None

    def parts(self) -> Iterator[tuple[Native | tuple[Any, ...], int]]:
        """Each with about the bytes of the host's memory that one of its items takes."""
        if self.stack is not None:
            count = len(self.stack)
            weight = self.stack[:1].nbytes if isinstance(self.stack, np.ndarray) else 0
            step = max(1, min(PART_ITEMS, PART_BYTES // max(weight, 1)))
            yield from ((self.stack[at : at + step], weight) for at in range(0, count, step))
            return
        iterator, taken = iter(self._items), 0
        while True:
            items, first, weight = _core.gather(iterator, taken, PART_ITEMS, PART_BYTES)
            if not items:
                return
            self.first = self.first if taken else first
            taken += len(items)
            yield items, weight // len(items)
            del items, first


def _is_stack(image: Native) -> bool:
    return image._stacked if isinstance(image, DeviceImage) else image.ndim in (3, 4)


def _is_colour_image(shape: tuple[int, ...], order: Order | None) -> bool:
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


class Batch:
    """One call of `Chain.batch`. `options` are the keywords that it shares with a single call."""

    def __init__(
        self,
        chain: _core.Caller,
        source: Source,
        values: dict[str, PerItem],
        inputs: Mapping[str, Any],
        out: Any,
        options: dict[str, Any],
    ) -> None:
        self.chain, self.source, self.values, self.options = chain, source, values, options
        self.inputs = {name: _input(name, given, options) for name, given in inputs.items()}
        self.given_out, self.out = out, None
        if isinstance(out, list | tuple):
            self.out = PerItem("out", None, tuple(out), True)
        elif out is not None:
            stack = _tensors.adopt_out(out)
            if not _is_stack(stack):
                raise ArgumentError(f"out has the shape {stack.shape}, which is not a batch's")
            self.out = PerItem("out", None, stack, True)
            source.stack = _apart_from(stack, source.stack)
            for name, given in self.inputs.items():
                self.inputs[name] = given._replace(entries=_apart_from(stack, given.entries))
        if source.count is not None:
            self._check_counts(source.count)

    def _check_counts(self, count: int) -> None:
        for argument in (*self.values.values(), *self.inputs.values(), self.out):
            if argument and argument.each and len(argument.entries) != count:
                argument.refuse(count)

    def run(self, *, stack: bool, like: Any, reading: Reading) -> tuple[Any, list[int]]:
        """The results, and the indices of the items that were left out."""
        collector: Collector | None = None
        skipped: list[int] = []
        done, count = 0, self.source.count
        for items, weight in self.source.parts():
            if collector is None:
                collector = self._collector(stack, like)
            # "auto" needs only a rough count of the pixels.
            to_come = max(0, (count or 0) - done - len(items)) * weight // 3
            left_out = self._run_part(collector, items, done, to_come, reading)
            skipped += [done + place for place in left_out]
            done += len(items)
            del items
        if done != count:
            self._check_counts(done)
        if collector is None:
            collector = self._collector(stack, like)
            given = self.source.stack
            if isinstance(collector, Stacked) and isinstance(given, np.ndarray | CudaArray):
                return self._empty_stack(given.shape[1:], given.dtype, like), []
        return collector.finish(skipped), skipped

    def _collector(self, stack: bool, like: Any) -> Collector:
        like = self.source.first if like is None else like
        if self.out:
            return Given(self.given_out, self.out.entries, stack)
        if stack and (stream := _tensors.stream_of(like)):
            return StackedOnCuda(like, self.source.count, self.options, stream)
        if stack:
            return Stacked(like, self.source.count, self.options)
        return Listed(like)

    def _run_part(
        self, collector: Collector, items: Any, first: int, to_come: int, reading: Reading
    ) -> list[int]:
        end = first + len(items)
        keywords = {
            **self.options,
            "values": {key: given.cut(first, end) for key, given in self.values.items()},
            "inputs": {name: given.cut(first, end) for name, given in self.inputs.items()},
            "out": self.out.cut(first, end) if self.out else None,
        }

        def attempt(check_all: bool) -> tuple[list[Any] | None, list[int]]:
            room = collector.room_for(len(items))
            part = Part(items, first, to_come, *reading, check_all, collector.home, *room)
            return _core.run_part(self.chain, part, **keywords)

        try:
            outcome = attempt(check_all=False)
        except ArgumentError:
            if not isinstance(collector, Stacked):
                raise
            outcome = None
        # The first result did not tell the shape of all: find one that does, or say why not.
        results, left_out = outcome or attempt(check_all=True)
        collector.add(results, left_out)
        return left_out

    def _empty_stack(self, shape: tuple[int, ...], dtype: Any, like: Any) -> Any:
        """An empty stack has the shape of an item all the same, so its result's can be found."""
        inputs = {
            name: np.zeros((1, *given.entries.shape[1:]), given.entries.dtype)
            if isinstance(given.entries, np.ndarray | CudaArray)
            else given.entries
            for name, given in self.inputs.items()
        }
        values = {key: given for key, given in self.values.items() if not given.each}
        black = Source(np.zeros((1, *shape), dtype), None)
        like = self.source.first if like is None else like
        batch = Batch(self.chain, black, values, inputs, None, self.options)
        one = batch.run(stack=True, like=like, reading=Reading())[0]
        if stream := _tensors.stream_of(one):
            made = stream.view(one)
            return stream.deliver(stream.new((0, *made.shape[1:]), _tensors.type_of(made.dtype)))
        return one[:0]
