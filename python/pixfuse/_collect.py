"""The places where a batch's results go: a new stack, a new list, or the caller's `out`."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _core, _tensors
from ._core import CudaArray, DeviceHandle, DeviceImage
from ._cuda import Stream
from ._tensors import Array, Native

Shape = tuple[int, int, int, int, int]  # width, height, pxf_type, pxf_layout, bands
Home = DeviceHandle | Stream | None


def without(stack: Array | DeviceImage, left_out: list[int]) -> Array | DeviceImage:
    """A copy on the host; on a device the same images."""
    kept = np.delete(np.arange(len(stack)), left_out)
    if not isinstance(stack, DeviceImage):
        return stack[kept]
    return _core.join([stack[:0], *(stack[index] for index in kept.tolist())])


class Collector:
    home: Home = None
    """Where new results are made; None: in NumPy's arrays."""

    def room_for(self, count: int) -> tuple[Callable[[Shape], Native] | None, Shape | None]:
        """Before each try at a part: its `allocate` and `agreed`."""
        return None, None

    def add(self, results: list[Any] | None, left_out: list[int]) -> None:
        """After each part, with the places in it of the items that were skipped."""

    def finish(self, skipped: list[int]) -> Any:
        raise NotImplementedError


def _home_of(like: Any) -> Home:
    if stream := _tensors.stream_of(like):
        return stream
    native = _tensors.adopt(like) if _tensors.is_foreign(like) else like
    return native._handle if isinstance(native, DeviceImage) else None


class Given(Collector):
    """Each item keeps its place in `out`, so the places of skipped ones hold nothing of use."""

    def __init__(self, out: Any, native: Native | tuple[Any, ...], stack: bool) -> None:
        self._out, self._native, self._stack = out, native, stack

    def finish(self, skipped: list[int]) -> Any:
        if isinstance(self._native, tuple) or not self._stack:
            gone = set(skipped)
            return [result for index, result in enumerate(self._out) if index not in gone]
        if not skipped:
            return self._out
        if isinstance(self._native, CudaArray):
            return self._out[np.delete(np.arange(len(self._native)), skipped).tolist()]
        return _tensors.deliver(without(self._native, skipped), self._out)


class Dropped(Collector):
    """For a result that is made only so that the chain's kernels run."""

    def finish(self, skipped: list[int]) -> None:
        return None


class Listed(Collector):
    def __init__(self, like: Any) -> None:
        self._like, self.home = like, _home_of(like)
        self._results: list[Any] = []

    def add(self, results: list[Any] | None, left_out: list[int]) -> None:
        assert results is not None
        self._results += [result for result in results if result is not None]

    def finish(self, skipped: list[int]) -> Any:
        return [_tensors.deliver(result, self._like) for result in self._results]


class Stacked(Collector):
    """On the host one array, which grows if the count is not known. A device's parts are joined."""

    def __init__(self, like: Any, count: int | None, options: Mapping[str, Any]) -> None:
        self._like, self.home = like, _home_of(like)
        self._expected, self._options = count or 0, options
        self._shape: Shape | None = None
        self._array: Array | None = None
        self._parts: list[DeviceImage] = []
        self._rows: Native | None = None
        self._filled = self._wanted = 0

    def room_for(self, count: int) -> tuple[Callable[[Shape], Native] | None, Shape | None]:
        self._wanted, self._rows = count, None
        if not self._filled:
            self._shape = self._array = None
        return self._allocate, self._shape

    def _new(self, shape: Shape, count: int) -> Native:
        return _core.new_stack(shape, count, self._options.get("order"), self.home)

    def _allocate(self, shape: Shape) -> Native:
        self._shape, end = shape, self._filled + self._wanted
        if self.home:
            self._rows = self._new(shape, self._wanted)
            return self._rows
        if self._array is None:
            array = self._new(shape, max(end, self._expected))
            assert isinstance(array, np.ndarray)
            self._array = array
        self._resize(max(end, len(self._array)))
        self._rows = self._array[self._filled : end]
        return self._rows

    def _resize(self, count: int) -> None:
        """The system moves a large array's pages, and copies nothing."""
        assert self._array is not None and self._rows is None, "a view would be left dangling"
        if count != len(self._array):
            self._array.resize((count, *self._array.shape[1:]), refcheck=False)

    def add(self, results: list[Any] | None, left_out: list[int]) -> None:
        rows, self._rows = self._rows, None
        if rows is None:
            return
        assert not isinstance(rows, CudaArray)
        kept = without(rows, left_out) if left_out else rows
        self._filled += len(kept)
        if isinstance(kept, DeviceImage):
            self._parts.append(kept)
        elif left_out:
            assert isinstance(rows, np.ndarray)
            rows[: len(kept)] = kept

    def finish(self, skipped: list[int]) -> Any:
        if self._parts:
            return _core.join(self._parts)
        if self._array is not None:
            self._resize(self._filled)
            return _tensors.deliver(self._array, self._like)
        dtype = self._options.get("dtype")
        no_pixels = (0, 0, _tensors.type_of(np.uint8 if dtype is None else dtype), 0, 0)
        return _tensors.deliver(self._new(no_pixels, 0), self._like)


class StackedOnCuda(Stacked):
    """One tensor if the count is known and nothing is skipped. Else its pieces are joined."""

    def __init__(
        self, like: Any, count: int | None, options: Mapping[str, Any], stream: Stream
    ) -> None:
        super().__init__(like, count, options)
        self.home = self._stream = stream
        self._whole: CudaArray | None = None
        self._pieces: list[CudaArray] = []

    def _allocate(self, shape: Shape) -> Native:
        self._shape, end = shape, self._filled + self._wanted
        if self._filled and self._whole is not None and end <= len(self._whole):
            self._rows = self._whole[self._filled : end]
            return self._rows
        made = self._new(shape, max(self._wanted, 0 if self._filled else self._expected))
        assert isinstance(made, CudaArray)
        self._whole = None if self._filled else made
        self._rows = made[: self._wanted]
        return self._rows

    def add(self, results: list[Any] | None, left_out: list[int]) -> None:
        rows, self._rows = self._rows, None
        if rows is None:
            return
        assert isinstance(rows, CudaArray)
        self._filled += len(rows)
        for before, end in zip([-1, *left_out], [*left_out, len(rows)], strict=True):
            if end > before + 1:
                self._pieces.append(rows[before + 1 : end])

    def finish(self, skipped: list[int]) -> Any:
        if not self._pieces:
            return super().finish(skipped)
        assert self._shape
        if self._whole is None or skipped or self._filled != len(self._whole):
            self._whole = self._stream.join(self._pieces, self._shape[2])
        return self._stream.deliver(self._whole)
