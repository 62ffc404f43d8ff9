"""The chain text that several presets write."""

import functools
from typing import Any

import numpy as np

from .._values import as_text

# By the numbers of Pillow's filters. It also has Hamming's, 5.
PILLOW_METHODS = {0: "nearest", 1: "lanczos", 2: "linear", 3: "cubic", 4: "area"}
_NEWEST_PILLOW = 13


@functools.cache
def _installed_pillow() -> int:
    from importlib import metadata  # It takes as long to import as pixfuse does.

    try:
        return int(metadata.version("pillow").partition(".")[0])
    except metadata.PackageNotFoundError:
        return _NEWEST_PILLOW


def match_for(pillow: int | None) -> str:
    """Pillow 13 changed the order in which it scales the axes, and with that its bytes."""
    return "match=pillow13" if (pillow or _installed_pillow()) >= 13 else "match=pillow"


def numbers(given: Any, divisor: float = 1) -> str:
    """One number, or a list of them."""
    each = given if np.ndim(given) else [given]
    values = [float(number) / divisor for number in each]
    return as_text(values if len(values) > 1 else values[0])


def standardize(mean: Any, std: Any, white: float) -> str:
    """For statistics of samples that run from 0 to `white`."""
    return f"standardize({numbers(mean, white)}, {numbers(std, white)})"


def enlarge(width: int, height: int, odd_pixel_first: bool) -> str:
    """Pads with zeros what is smaller than a crop, on both sides."""
    lacks = f"max({width} - width, 0) / 2", f"max({height} - height, 0) / 2"
    roundings = ("ceil", "floor") if odd_pixel_first else ("floor", "ceil")
    return f"pad({', '.join(f'{rounding}({lack})' for rounding in roundings for lack in lacks)})"
