"""Boxes and points of any framework, as the packed rows that the extension moves, and back."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _tensors
from ._tensors import Array
from .errors import ArgumentError


def _on_host(given: Any) -> Array:
    """Coordinates are few, so those on a GPU are fetched."""
    if not _tensors.is_foreign(given):
        return np.asarray(given)
    if not _tensors.stream_of(given):
        return np.asarray(_tensors.adopt(given))
    fetch = getattr(given, "cpu", None) or getattr(given, "get", None)
    return np.asarray(fetch() if fetch else given)


def _like(array: Array, given: Any) -> Any:
    if not _tensors.is_foreign(given):
        return array
    if stream := _tensors.stream_of(given):
        return stream.send(array)
    return _tensors.deliver(array, given)


def _check_format(given: Any) -> None:
    """torchvision's boxes say what their numbers are."""
    name = getattr(getattr(given, "format", None), "name", "XYXY")
    if name != "XYXY":
        raise ArgumentError(f"the boxes are {name}: convert them to XYXY")


class Coordinates:
    """One argument, with an entry for each item. Columns after the coordinates pass through."""

    def __init__(self, argument: str, columns: int, given: Any, count: int) -> None:
        self._columns, self._given = columns, given
        self._stacked = isinstance(given, np.ndarray) or _tensors.is_foreign(given)
        _check_format(given)
        if self._stacked:
            self._given = [given] * len(given) if given.shape else []
            entries: Iterable[Any] = _on_host(given) if given.shape else ()
        elif isinstance(given, Iterable):
            self._given = entries = list(given)
        else:
            raise ArgumentError(f"{argument} must have an entry for each item, but is {given!r}")
        if len(self._given) != count:
            raise ArgumentError(f"{argument} has {len(self._given)} entries for {count} items")
        self._arrays = [self._read(f"{argument}[{i}]", one) for i, one in enumerate(entries)]

    def _read(self, label: str, given: Any) -> Array:
        _check_format(given)
        try:
            array = np.empty(0) if given is None else _on_host(given)
        except ValueError as error:
            raise ArgumentError(f"{label}: {error}") from None
        if array.shape == (0,):
            array = array.reshape(0, self._columns)
        if array.ndim < 2 or array.shape[-1] < self._columns or array.dtype.kind not in "iuf":
            what = "x, y" if self._columns == 2 else "x0, y0, x1, y1"
            raise ArgumentError(
                f"{label} must be rows of {what}, but is {array.dtype} of the shape {array.shape}"
            )
        return array

    def rows(self) -> list[tuple[Array, Array]]:
        """For each item a copy of its coordinates, and room for what is kept."""
        return [
            (
                np.array(array[..., : self._columns], np.float64, order="C"),
                np.zeros(array.shape[:-1], np.bool_),
            )
            for array in self._arrays
        ]

    def _complete(self, item: int, moved: Array) -> Array:
        array = self._arrays[item]
        dtype: Any = array.dtype if array.dtype.kind == "f" and array.itemsize > 2 else np.float32
        # A column of ids would lose digits.
        if array.dtype.kind != "f" and array.itemsize > 2 and array.shape[-1] > self._columns:
            dtype = np.float64
        whole = array.astype(dtype, order="C")
        whole[..., : self._columns] = moved
        return whole

    def result(self, rows: Any, item: int) -> tuple[Any, Any]:
        """From what `rows` gave: an item's coordinates and what is kept, of the given kind."""
        (moved, kept), given = rows[item], self._given[item]
        return _like(self._complete(item, moved), given), _like(kept, given)

    def results(self, rows: Any, items: list[int]) -> tuple[Any, Any]:
        """The same for several, which are stacked if they were."""
        if not (self._stacked and items):
            pairs = [self.result(rows, item) for item in items]
            return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        coordinates = np.stack([self._complete(item, rows[item][0]) for item in items])
        kept = np.stack([rows[item][1] for item in items])
        return _like(coordinates, self._given[0]), _like(kept, self._given[0])
