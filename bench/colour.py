"""How OpenCV does the work of the colour filters, for the rows of the matrix."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import cv2
import jobs
import numpy as np
from library import Array

if TYPE_CHECKING:
    from operations import Scene

Call = Callable[["Scene"], Any]

TABLE = jobs.curve_table()
TURN = ((np.arange(256)[:, None] + [30, 0, 0]) % [180, 256, 256]).astype(np.uint8)[None]
# Those of white_balance(4000).
GAINS = np.diag([0.86994, 1.02748, 1.34939]).astype(np.float32)
RANGE = "in_range([52/255, 77/255, 26/255], [203/255, 229/255, 178/255])"
HSV_MASK = "to(hsv) | in_range([69.01/360, 0.1961, 0.195], [170.99/360, 1, 1])"

# OpenCV's floats are ours times the first, less the second.
UNITS = {"HSV": ((360, 1, 1), 0), "Lab": ((100, 255, 255), (0, 128, 128))}


@functools.cache
def _spare(shape: tuple[int, ...], dtype: Any) -> Array:
    return np.empty(shape, dtype)


def convert(name: str) -> Call:
    """Only bytes have a hue that fills their range."""
    codes = [getattr(cv2, f"COLOR_{name}{end * ('HSV' in name)}") for end in ("", "_FULL")]
    return lambda s: cv2.cvtColor(s.image, codes[s.white == 255], s.out)


def _real(s: "Scene") -> Array:
    return (s.image[..., :3] / s.white).astype(np.float32)


def exactly_to(space: str) -> Call:
    gain, offset = map(np.array, UNITS[space])
    code = getattr(cv2, f"COLOR_RGB2{space}")
    return lambda s: (cv2.cvtColor(_real(s), code) + offset) / gain * s.white


def exactly_from(space: str) -> Call:
    gain, offset = (np.array(units, np.float32) for units in UNITS[space])
    code = getattr(cv2, f"COLOR_{space}2RGB")
    return lambda s: cv2.cvtColor(_real(s) * gain - offset, code) * s.white


def hue(s: "Scene") -> Any:
    hsv = cv2.cvtColor(s.image, cv2.COLOR_RGB2HSV, _spare(s.image.shape, s.image.dtype))
    turned = cv2.LUT(hsv, TURN, hsv) if s.white == 255 else cv2.add(hsv, (60, 0, 0, 0), hsv)
    return cv2.cvtColor(turned, cv2.COLOR_HSV2RGB, s.out)


def in_range(s: "Scene") -> Any:
    return cv2.inRange(s.image, (52, 77, 26, 0), (203, 229, 178, 255), s.out)


def hsv_mask(s: "Scene") -> Any:
    hsv = cv2.cvtColor(s.image, cv2.COLOR_RGB2HSV, _spare(s.image.shape, s.image.dtype))
    return cv2.inRange(hsv, (35, 50, 50), (85, 255, 255), s.out)


def exact_hsv_mask(s: "Scene") -> Any:
    hsv = cv2.cvtColor(_real(s), cv2.COLOR_RGB2HSV)
    return cv2.inRange(hsv, (69.01, 0.1961, 0.195), (170.99, 2, 2))


def levels(s: "Scene") -> Any:
    return cv2.transform(s.image, jobs.STRETCH * [1, 1, 1, s.white], s.out)


@functools.cache
def _falloff(shape: tuple[int, ...], dtype: Any, white: float) -> Array:
    y, x = ((2 * np.arange(n) + 1) / n - 1 for n in shape[:2])
    t = np.clip((np.hypot(y[:, None], x) / np.sqrt(2) - 0.25) / 0.75, 0, 1)
    gain = (1 - 0.5 * t * t * (3 - 2 * t)) * white + 0.5 * (white > 1)
    return np.repeat(gain[..., None], np.prod(shape[2:], dtype=int), 2).astype(dtype)


def vignette(s: "Scene") -> Any:
    """OpenCV has no such filter, and its users make the gains ahead."""
    gains = _falloff(s.image.shape, s.image.dtype, s.white)
    return cv2.multiply(s.image, gains, s.out, 1 / s.white)


def clipped(s: "Scene") -> Any:
    counts = cv2.calcHist([s.image.reshape(len(s.image), -1)], [0], None, [256], [0, 256])
    totals = counts.ravel().cumsum(dtype=np.float64)
    low, high = np.searchsorted(totals, totals[-1] * np.array([0.01, 0.99]))
    gain = 255 / (high - low)
    return cv2.addWeighted(s.image, gain, s.image, 0, -low * gain, s.out)
