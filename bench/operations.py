"""The rows of the matrix: a chain, and how OpenCV does the same. A filter joins by one line."""

# ruff: noqa: E501

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import colour
import cv2
import drawing
import jobs
import numpy as np
import vision
from library import Array

FORMATS: dict[str, tuple[type[Any], int]] = {
    "gray8": (np.uint8, 1),
    "RGB8": (np.uint8, 3),
    "RGBA8": (np.uint8, 4),
    "gray16": (np.uint16, 1),
    "RGB16": (np.uint16, 3),
    "grayf32": (np.float32, 1),
    "RGBf32": (np.float32, 3),
}


class Scene(NamedTuple):
    """What one cell works on. Where there is alpha, it is opaque."""

    image: Array
    top: Array
    """The chain's `$top`."""
    out: Array
    white: float
    size: tuple[int, int]
    """The result's width and height."""


Call = Callable[[Scene], Any]


class Operation(NamedTuple):
    name: str
    chain: str
    opencv: Call
    formats: str = ""
    """A regular expression for those that OpenCV can do."""
    definition: Call | None = None
    """What confirms our result, where OpenCV's maths differ."""


EDGE = cv2.BORDER_REPLICATE
SQUARE = {radius: np.ones((2 * radius + 1,) * 2, np.uint8) for radius in (1, 5)}
WEIGHTS = [[1, 2, 0], [2, 5, 3], [0, 3, 1]]
KERNEL = (np.array(WEIGHTS) / np.sum(WEIGHTS)).astype(np.float32)
AFFINE = [[0.95, 0.17, -12.3], [-0.15, 1.04, 20.6]]
PERSPECTIVE = [[1.05, 0.1, -9.5], [0.04, 1.1, -6.25], [0.00004, 0.00007, 1]]
MIX = [[0.39, 0.5, 0.1], [0.35, 0.45, 0.17], [0.27, 0.33, 0.13]]
MATRICES = {name: np.array(rows) for name, rows in (("2x3", AFFINE), ("3x3", PERSPECTIVE))}
MIXES = {3: np.array(MIX, np.float32), 4: np.eye(4, dtype=np.float32)}
MIXES[4][:3, :3] = MIX
GAMMA = jobs.gamma_table()
TO_GRAY = {3: cv2.COLOR_RGB2GRAY, 4: cv2.COLOR_RGBA2GRAY}
TO_BGR = {3: cv2.COLOR_RGB2BGR, 4: cv2.COLOR_RGBA2BGR}


def gaussian(sigma: float) -> Call:
    side = 2 * math.ceil(3 * sigma) + 1 if sigma else 3
    return lambda s: cv2.GaussianBlur(s.image, (side, side), sigma, s.out, borderType=EDGE)


def box(side: int) -> Call:
    return lambda s: cv2.blur(s.image, (side, side), s.out, borderType=EDGE)


def morph(kind: int, radius: int, shape: int = cv2.MORPH_RECT) -> Call:
    window = cv2.getStructuringElement(shape, (2 * radius + 1,) * 2)
    return lambda s: cv2.morphologyEx(s.image, kind, window, s.out)


def adaptive(method: int, side: int) -> Call:
    return lambda s: cv2.adaptiveThreshold(s.image, 255, method, cv2.THRESH_BINARY, side, 4, s.out)


def resize(method: int) -> Call:
    return lambda s: cv2.resize(s.image, s.size, s.out, interpolation=method)


def nearest(s: Scene) -> Any:
    """The pixel under each centre. OpenCV takes the one under a corner."""
    y, x = (
        (2 * np.arange(n) + 1) * s.image.shape[i] // (2 * n) for i, n in enumerate(s.size[::-1])
    )
    return s.image[y][:, x]


def threshold(flags: int) -> Call:
    return lambda s: cv2.threshold(s.image, 0.41 * s.white, s.white, flags, s.out)[1]


def sharpen(s: Scene) -> Any:
    return cv2.addWeighted(s.image, 2, gaussian(1)(s), -1, 0, s.out)


def gamma(s: Scene) -> Any:
    return cv2.LUT(s.image, GAMMA, s.out) if s.white == 255 else cv2.pow(s.image, 1 / 2.2, s.out)


def invert(s: Scene) -> Any:
    if s.white == 1:
        return cv2.addWeighted(s.image, -1, s.image, 0, 1, s.out)
    return cv2.bitwise_not(s.image, s.out)


# fmt: off
OPERATIONS = (
    Operation("blur3", "blur3", gaussian(0)),
    Operation("blur(2)", "blur(2)", gaussian(2)),
    Operation("box(2)", "box(2)", box(5)),
    Operation("box(9)", "box(9)", box(19)),
    Operation("sharpen", "sharpen", sharpen),
    Operation("median(1)", "median(1)", lambda s: cv2.medianBlur(s.image, 3, s.out)),
    Operation("median(2)", "median(2)", lambda s: cv2.medianBlur(s.image, 5, s.out)),
    Operation("erode(1)", "erode(1)", lambda s: cv2.erode(s.image, SQUARE[1], s.out)),
    Operation("dilate(5)", "dilate(5)", lambda s: cv2.dilate(s.image, SQUARE[5], s.out)),
    Operation("disc(2)", "erode(2, shape=disc)", morph(cv2.MORPH_ERODE, 2, cv2.MORPH_ELLIPSE)),
    Operation("disc(7)", "dilate(7, shape=disc)", morph(cv2.MORPH_DILATE, 7, cv2.MORPH_ELLIPSE)),
    Operation("cross(1)", "erode(1, shape=cross)", morph(cv2.MORPH_ERODE, 1, cv2.MORPH_CROSS)),
    Operation("open(1)", "open(1)", morph(cv2.MORPH_OPEN, 1)),
    Operation("close(2) disc", "close(2, shape=disc)", morph(cv2.MORPH_CLOSE, 2, cv2.MORPH_ELLIPSE)),
    Operation("adaptive(2)", "adaptive_threshold(2, 4/255)", adaptive(cv2.ADAPTIVE_THRESH_MEAN_C, 5), "gray8"),
    Operation("adaptive(15)", "adaptive_threshold(15, 4/255)", adaptive(cv2.ADAPTIVE_THRESH_MEAN_C, 31), "gray8"),
    Operation("adaptive Gauss", "adaptive_threshold(5, 4/255, gaussian)", adaptive(cv2.ADAPTIVE_THRESH_GAUSSIAN_C, 11), "gray8"),
    Operation("demosaic", "demosaic(rggb)", lambda s: cv2.cvtColor(s.image, cv2.COLOR_BayerRGGB2RGB, s.out), "gray(8|16)"),
    Operation("rectangles", drawing.CHAINS["rectangles"], drawing.rectangles),
    Operation("lines", drawing.CHAINS["lines"], drawing.lines, "8", functools.partial(drawing.exactly, "lines")),
    Operation("circles", drawing.CHAINS["circles"], drawing.circles, "8", functools.partial(drawing.exactly, "circles")),
    Operation("dots", drawing.CHAINS["dots"], functools.partial(drawing.circles, thickness=cv2.FILLED), "8", functools.partial(drawing.exactly, "dots")),
    Operation("text", drawing.CHAINS["text"], drawing.text, "8", drawing.text_by_pillow),
    Operation("convolve", f"convolve({WEIGHTS})", lambda s: cv2.filter2D(s.image, -1, KERNEL, s.out, borderType=EDGE)),
    Operation("threshold", "threshold(0.41)", threshold(cv2.THRESH_BINARY)),
    Operation("otsu", "threshold(otsu)", threshold(cv2.THRESH_OTSU), "gray(8|16)"),
    Operation("normalize", "normalize", lambda s: cv2.normalize(s.image, s.out, 0, s.white, cv2.NORM_MINMAX)),
    Operation("equalize", "equalize", lambda s: cv2.equalizeHist(s.image, s.out), "gray8"),
    Operation("gray", "gray | channels(r)", lambda s: cv2.cvtColor(s.image, TO_GRAY[s.image.shape[2]], s.out), "RGB"),
    Operation("channels", "channels(bgr)", lambda s: cv2.cvtColor(s.image, TO_BGR[s.image.shape[2]], s.out), "RGB"),
    Operation("matrix", f"matrix({MIX})", lambda s: cv2.transform(s.image, MIXES[s.image.shape[2]], s.out), "RGB"),
    Operation("invert", "invert", invert),
    Operation("gamma", "gamma(2.2)", gamma, "8|f32"),
    Operation("contrast", "contrast(1.3)", lambda s: cv2.addWeighted(s.image, 1.3, s.image, 0, -0.15 * s.white, s.out)),
    Operation("hue", "hue(60)", colour.hue, "RGB(8|f32)"),
    Operation("white_balance", "white_balance(4000)", lambda s: cv2.transform(s.image, colour.GAINS, s.out), "RGB[^A]"),
    Operation("levels", "levels([0.1, 0.2, 0], [0.9, 1, 0.8])", colour.levels, "RGB[^A]"),
    Operation("curves", f"curves({jobs.CURVE}, method=linear)", lambda s: cv2.LUT(s.image, colour.TABLE, s.out), "8"),
    Operation("vignette", "vignette", colour.vignette, "gray|RGB[^A]"),
    Operation("colormap", "colormap(viridis) | channels(bgr)", lambda s: cv2.applyColorMap(s.image, cv2.COLORMAP_VIRIDIS, s.out), "gray8"),
    Operation("colormap of Y", "channels(bgr) | colormap(viridis) | channels(bgr)", lambda s: cv2.applyColorMap(s.image, cv2.COLORMAP_VIRIDIS, s.out), "RGB8"),
    Operation("percentiles", "normalize(clip=1)", colour.clipped, "[yB]8"),
    Operation("to(hsv)", "to(hsv)", colour.convert("RGB2HSV"), "RGB(8|f32)", colour.exactly_to("HSV")),
    Operation("from(hsv)", "from(hsv)", colour.convert("HSV2RGB"), "RGB(8|f32)", colour.exactly_from("HSV")),
    Operation("to(lab)", "to(lab)", colour.convert("RGB2Lab"), "RGB(8|f32)", colour.exactly_to("Lab")),
    Operation("from(lab)", "from(lab) | clamp", colour.convert("Lab2RGB"), "RGB(8|f32)", colour.exactly_from("Lab")),
    Operation("to(ycbcr)", "to(ycbcr) | channels(rbg)", colour.convert("RGB2YCrCb"), "RGB[^A]"),
    Operation("from(ycbcr)", "channels(rbg) | from(ycbcr)", colour.convert("YCrCb2RGB"), "RGB[^A]"),
    Operation("in_range", "in_range(52/255, 203/255)", colour.in_range, "gray8"),
    Operation("in_range by 3", colour.RANGE, colour.in_range, "RGBA?8"),
    Operation("hsv mask", colour.HSV_MASK, colour.hsv_mask, "RGB8", colour.exact_hsv_mask),
    Operation("difference", "blend($top, difference)", lambda s: cv2.absdiff(s.image, s.top, s.out)),
    Operation("opacity", "blend($top, opacity=0.3)", lambda s: cv2.addWeighted(s.image, 0.7, s.top, 0.3, 0, s.out)),
    Operation("multiply", "blend($top, multiply)", lambda s: cv2.multiply(s.image, s.top, s.out, 1 / s.white)),
    Operation("flip", "flip", lambda s: cv2.flip(s.image, 1, s.out)),
    Operation("flip(vertical)", "flip(vertical)", lambda s: cv2.flip(s.image, 0, s.out)),
    Operation("rotate(90)", "rotate(90)", lambda s: cv2.rotate(s.image, cv2.ROTATE_90_CLOCKWISE, s.out)),
    Operation("pad", "pad(8, 8, 8, 8)", lambda s: cv2.copyMakeBorder(s.image, 8, 8, 8, 8, cv2.BORDER_CONSTANT, s.out)),
    Operation("area 0.5", "resize(scale=0.5, method=area)", resize(cv2.INTER_AREA)),
    Operation("area 0.3", "resize(scale=0.3, method=area)", resize(cv2.INTER_AREA)),
    Operation("linear 1.5", "resize(scale=1.5, method=linear)", resize(cv2.INTER_LINEAR)),
    Operation("cubic 1.25", "resize(scale=1.25, method=cubic)", resize(cv2.INTER_CUBIC)),
    Operation("nearest 0.75", "resize(scale=0.75, method=nearest)", resize(cv2.INTER_NEAREST), definition=nearest),
    Operation("affine", f"warp({AFFINE})", lambda s: cv2.warpAffine(s.image, MATRICES["2x3"], s.size, s.out)),
    Operation("perspective", f"warp({PERSPECTIVE})", lambda s: cv2.warpPerspective(s.image, MATRICES["3x3"], s.size, s.out)),
    Operation("remap", "remap($map)", vision.remap),
    Operation("undistort", vision.UNDISTORT, vision.remap),
    Operation("canny", vision.CANNY, lambda s: cv2.Canny(s.image, 50, 150, s.out), "[yB]8"),
    Operation("distance", "threshold(0.41) | distance", vision.distance, "gray8"),
    Operation("clahe", "clahe", lambda s: vision.CLAHE.apply(s.image, s.out), "gray(8|16)"),
)
# fmt: on
