"""Python's values as chain text, and as the columns that the extension takes for `values=`."""

import enum
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._tensors import Array
from .errors import ArgumentError

Column = Array | tuple[bytes, ...]
"""Values along the first axis: packed float64 numbers, lists or matrices, or else chain texts."""


class Kind(enum.IntEnum):
    """pxf_param_kind."""

    NUMBER = 0
    INTEGER = 1
    BOOL = 2
    CHOICE = 3
    COLOR = 4
    LIST = 5
    TEXT = 6
    FILE = 7
    IMAGE = 8


class Parameter(NamedTuple):
    kind: int = Kind.NUMBER
    length: int = 0
    """How many numbers a list has, or 0 if that is free."""
    choices: Sequence[str] = ()
    nested: bool = False
    """Its value in the chain is a list of lists."""
    has_rows: bool = False
    """It takes any number of rows, or none."""


Spelling = Callable[[Parameter, object], bytes]
"""Gives a parameter's value as chain text."""

_TAKE_LISTS = frozenset((Kind.COLOR, Kind.LIST))


def as_text(value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_text, value))}]"
    if isinstance(value, str | os.PathLike):
        return '"' + os.fspath(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
    raise ArgumentError(f"a value must be a number, a string or a list, not {value!r}")


def as_mapping(name: str, given: Mapping[str, Any] | None) -> Mapping[str, Any]:
    """An argument that is a dict, or None for an empty one."""
    if given is not None and not isinstance(given, Mapping):
        raise ArgumentError(f"{name} must be a dict, not {type(given).__name__}")
    return given or {}


def number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def is_expression(parameter: Parameter, text: str) -> bool:
    """Whether a string is arithmetic or `previous(...)`, which quotes would turn into a name."""
    if parameter.kind == Kind.IMAGE:
        return re.match(r"previous\s*\(\s*\$", text) is not None
    is_numeric = parameter.kind in (Kind.NUMBER, Kind.INTEGER)
    return is_numeric and bool(text.strip()) and text not in parameter.choices


def _as_array(value: Any) -> Array | None:
    """None for lists of different lengths."""
    try:
        return np.asarray(value)
    except ValueError:
        return None


def _is_numeric(array: Array | None) -> bool:
    return array is not None and array.dtype.kind in "biuf"


def _differs_by_item(parameter: Parameter, array: Array | None, count: int | None) -> bool:
    """A list is one value for each item, unless the parameter itself takes such a list."""
    if array is None or array.ndim == 0:
        return array is None
    if parameter.has_rows and _is_numeric(array):
        # Rows of no numbers are an empty list for each item.
        return array.ndim > 2 or (array.ndim == 2 and len(array) > 0 and not array.size)
    if parameter.kind not in _TAKE_LISTS or not _is_numeric(array) or not len(array):
        return True
    if array.ndim != 2 or parameter.kind == Kind.COLOR:
        return array.ndim > 1
    # Rows of numbers are one matrix, or a list for each item.
    if parameter.length:
        return bool(array.shape[1] == parameter.length)
    return not parameter.nested and count in (None, len(array))


def _column(parameter: Parameter, values: Any, array: Array | None, text_of: Spelling) -> Column:
    if array is not None and array.dtype.kind == "b" and parameter.kind == Kind.CHOICE:
        array = None  # As numbers they would pick the first two choices.
    if array is not None and _is_numeric(array) and array.ndim <= 3 and all(array.shape[1:]):
        return np.ascontiguousarray(array, np.float64)
    if array is not None and array.dtype.kind == "U" and parameter.kind == Kind.CHOICE:
        matches = array[..., None] == np.array(parameter.choices)
        if array.ndim == 1 and matches.any(axis=1).all():
            indices: Array = matches.argmax(axis=1).astype(np.float64)
            return indices
    return tuple(text_of(parameter, value) for value in values)


def single(parameter: Parameter, value: Any, text_of: Spelling) -> Column:
    """A column of one value."""
    if isinstance(value, str):
        return (text_of(parameter, value),)
    array = _as_array(value)
    return _column(parameter, (value,), None if array is None else array[None], text_of)


def for_batch(
    parameter: Parameter, value: Any, count: int | None, text_of: Spelling
) -> tuple[Column, bool]:
    """The column, and whether it has a value for each item. `count` is None if it is unknown."""
    array = _as_array(value)
    if _differs_by_item(parameter, array, count):
        return _column(parameter, value, array, text_of), True
    return single(parameter, value, text_of), False
