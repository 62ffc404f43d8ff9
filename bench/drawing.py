"""Shapes and text for the rows of the matrix: our chains, and how OpenCV draws the same. OpenCV
draws in place, so it first copies the image, as a call with `out=` does."""

import functools
import subprocess
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from library import Array

if TYPE_CHECKING:
    from operations import Scene

COUNT = 20
CAPTION = "Camera 7: the quick brown fox, 12:34:56"
_RANDOM = np.random.default_rng(3)
# As shares of the image's width and height.
_CORNERS = _RANDOM.integers(0, 160, (COUNT, 2)) / 256
BOXES = np.hstack([_CORNERS, _CORNERS + _RANDOM.integers(16, 96, (COUNT, 2)) / 256])
LINES = _RANDOM.integers(0, 256, (COUNT, 4)) / 256
CIRCLES = np.hstack([BOXES[:, 2:], _RANDOM.integers(2, 24, (COUNT, 1)) / 256])


def _listed(shares: Array) -> str:
    sides = ("width", "height") * 2
    rows = (", ".join(map("floor({} * {})".format, row, sides)) for row in shares)
    return f"[[{'], ['.join(rows)}]]"


CHAINS = {
    "rectangles": f"rectangles({_listed(BOXES)})",
    "lines": f"lines({_listed(LINES)}, thickness=3)",
    "circles": f"circles({_listed(CIRCLES)}, thickness=3)",
    "dots": f"circles({_listed(CIRCLES)}, fill=true)",
    "text": f'text("{CAPTION}", height / 24, x=8, y=height / 2, font="DejaVu Sans")',
}


@functools.cache
def _pixels(name: str, size: tuple[int, int]) -> list[list[int]]:
    shares = {"boxes": BOXES, "lines": LINES, "circles": CIRCLES}[name]
    rows: list[list[int]] = (shares * (size * 2)[: shares.shape[1]]).astype(int).tolist()
    return rows


def _copy(s: "Scene") -> tuple[float, ...]:
    """Returns white."""
    np.copyto(s.out, s.image)
    return (s.white,) * 4


def rectangles(s: "Scene") -> Any:
    white = _copy(s)
    for x0, y0, x1, y1 in _pixels("boxes", s.size):
        cv2.rectangle(s.out, (x0, y0), (x1 - 1, y1 - 1), white)
    return s.out


@functools.cache
def _paths(size: tuple[int, int]) -> list[Array]:
    return list(np.array(_pixels("lines", size), np.int32).reshape(-1, 2, 2))


def lines(s: "Scene") -> Any:
    """Its thickness of 2 is the nearest to 3 pixels."""
    return cv2.polylines(s.out, _paths(s.size), False, _copy(s), 2, cv2.LINE_AA)


def circles(s: "Scene", thickness: int = 2) -> Any:
    white = _copy(s)
    for x, y, radius in _pixels("circles", s.size):
        cv2.circle(s.out, (x, y), radius, white, thickness, cv2.LINE_AA)
    return s.out


@functools.cache
def _font_file() -> str:
    return subprocess.check_output(["fc-match", "-f", "%{file}", "DejaVu Sans"], text=True)


@functools.cache
def _font() -> Any:
    return cv2.FontFace(_font_file())


def text(s: "Scene") -> Any:
    size = round(s.size[1] / 24)
    cv2.putText(s.out, CAPTION, (8, s.size[1] // 2 + size), _copy(s), _font(), size)
    return s.out


# OpenCV's antialiasing is not the share of a pixel that is covered, so these confirm our results.


def _whitened(s: "Scene", clear: Array) -> Any:
    return s.white - (s.white - np.atleast_3d(s.image).astype(np.float32)) * clear[..., None]


@functools.cache
def _left_clear(name: str, size: tuple[int, int]) -> Array:
    y, x = np.ogrid[: size[1], : size[0]]
    clear = np.ones(size[::-1])
    for x0, y0, *rest in _pixels("lines" if name == "lines" else "circles", size):
        if name == "lines":
            across, down = rest[0] - x0, rest[1] - y0
            along = np.clip(((x - x0) * across + (y - y0) * down) / (across**2 + down**2), 0, 1)
            inside = 1.5 - np.hypot(x - x0 - along * across, y - y0 - along * down)
        else:
            inside = rest[0] - np.hypot(x - x0, y - y0)
            inside = inside if name == "dots" else 1.5 - np.abs(inside)
        clear *= np.clip(0.5 - inside, 0, 1)
    return clear


def exactly(name: str, s: "Scene") -> Any:
    return _whitened(s, _left_clear(name, s.size))


def text_by_pillow(s: "Scene") -> Any:
    from PIL import Image, ImageDraw, ImageFont

    mask, font = Image.new("L", s.size), ImageFont.truetype(_font_file(), s.size[1] / 24)
    ImageDraw.Draw(mask).text((8, s.size[1] // 2), CAPTION, 255, font)
    return _whitened(s, 1 - np.asarray(mask) / 255)
