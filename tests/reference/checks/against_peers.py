#!/usr/bin/env python3
"""Check the tests' reference against OpenCV and Pillow, wherever their definitions agree with ours.

Usage: against_peers.py build/test_reference_pipe [PHOTOGRAPH...]
It needs numpy, opencv-python and pillow.
"""

import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

Pixels = NDArray[Any]
FLOAT = 2e-6
HALF_CODE = 0.5 / 255 + FLOAT
EDGES = {
    "clamp": cv2.BORDER_REPLICATE,
    "mirror": cv2.BORDER_REFLECT_101,
    "wrap": cv2.BORDER_WRAP,
    "zero": cv2.BORDER_CONSTANT,
}
RANDOM = np.random.default_rng(1)
BYTES = RANDOM.integers(0, 256, (60, 84, 3), dtype=np.uint8)
RGB = (BYTES / 255).astype(np.float32)


class Case(NamedTuple):
    chain: str
    wanted: Pixels
    tolerance: float = FLOAT
    source: Pixels = RGB


def reference(program: str, chain: str, source: Pixels) -> Pixels:
    has_bytes = source.dtype == np.uint8
    samples = np.atleast_3d(source).astype(np.uint8 if has_bytes else np.float32)
    height, width, channels = samples.shape
    command = [program, chain, str(width), str(height), str(channels), "u8" if has_bytes else "f32"]
    done = subprocess.run(command, input=samples.tobytes(), stdout=subprocess.PIPE, check=True)
    numbers = np.frombuffer(done.stdout, np.float64)
    return numbers[3:].reshape(int(numbers[1]), int(numbers[0]), int(numbers[2]))


def windows(edge: str) -> Iterator[Case]:
    margin = 8
    inner = np.s_[margin:-margin, margin:-margin]
    wide = cv2.copyMakeBorder(RGB, margin, margin, margin, margin, EDGES[edge])
    soft = cv2.GaussianBlur(wide, (13, 13), 2)[inner]
    weights = RANDOM.integers(-2, 9, (3, 5))
    square = np.ones((7, 7), np.uint8)
    slopes = np.hypot(cv2.Sobel(wide, -1, 1, 0), cv2.Sobel(wide, -1, 0, 1))
    yield Case(f"blur3(edge={edge})", cv2.GaussianBlur(wide, (3, 3), 0)[inner])
    yield Case(f"blur(2, edge={edge})", soft)
    yield Case(f"sharpen(2, 1.5, edge={edge})", RGB + 1.5 * (RGB - soft))
    yield Case(f"box(4, edge={edge})", cv2.blur(wide, (9, 9))[inner])
    yield Case(f"sobel(edge={edge})", slopes[inner] / 4)
    yield Case(f"median(2, edge={edge})", cv2.medianBlur(wide, 5)[inner])
    yield Case(f"erode(3, edge={edge})", cv2.erode(wide, square)[inner])
    yield Case(f"dilate(3, edge={edge})", cv2.dilate(wide, square)[inner])
    for name, shape in (("disc", cv2.MORPH_ELLIPSE), ("cross", cv2.MORPH_CROSS)):
        for radius in (1, 2, 5, 8):
            window = cv2.getStructuringElement(shape, (2 * radius + 1,) * 2)
            wanted = cv2.erode(wide, window)[inner]
            yield Case(f"erode({radius}, edge={edge}, shape={name})", wanted)
    yield Case(
        f"convolve({weights.tolist()}, edge={edge})",
        cv2.filter2D(wide, -1, weights / weights.sum())[inner],
    )


def structure(photo: Pixels) -> Iterator[Case]:
    disc, green = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)), photo[:, :, 1].copy()
    for name, kind in (("open", cv2.MORPH_OPEN), ("close", cv2.MORPH_CLOSE)):
        wanted = cv2.morphologyEx(photo, kind, disc) / 255
        yield Case(f"{name}(3, shape=disc)", wanted, source=photo / 255)
    for method, name in enumerate(("mean", "gaussian")):
        for side in (3, 9, 19):
            wanted = cv2.adaptiveThreshold(green, 1, method, cv2.THRESH_BINARY, side, 3)
            # A mean of a whole code and a half may be rounded either way.
            soft = cv2.GaussianBlur(green / 1, (side, side), 0, borderType=cv2.BORDER_REPLICATE)
            wanted = np.ma.masked_where(method * (np.abs(soft - green - 2.5) < 1e-3), wanted)
            yield Case(f"adaptive_threshold({side // 2}, 3/255, {name})", wanted, source=green)
    for pattern in ("RGGB", "GRBG", "GBRG", "BGGR"):
        wanted = cv2.cvtColor(green, getattr(cv2, f"COLOR_Bayer{pattern}2RGB")) / 255
        yield Case(f"demosaic({pattern.lower()})", wanted, HALF_CODE, green / 255)


def marks() -> Iterator[Case]:
    yield Case("rectangles([5, 6, 50, 40], red)", cv2.rectangle(RGB.copy(), (5, 6), (49, 39), 1))
    # OpenCV's own antialiasing is only a blur, so it draws 64 times as large, and takes means.
    large = np.zeros((2, 60 * 64, 84 * 64), np.uint8)
    cv2.line(large[0], (9 * 64 + 32, 7 * 64 + 32), (70 * 64 + 32, 45 * 64 + 32), 255, 5 * 64)
    cv2.circle(large[1], (40 * 64 + 32, 30 * 64 + 32), 21 * 64, 255, 3 * 64)
    line, circle = large.reshape(2, 60, 64, 84, 64).mean(axis=(2, 4)) / 255
    yield Case("lines([9, 7, 70, 45], thickness=5)", line, 0.09, np.zeros((60, 84)))
    yield Case("circles([40, 30, 21], thickness=3)", circle, 0.09, np.zeros((60, 84)))


def geometry() -> Iterator[Case]:
    green = RGB[:, :, 1].copy()
    methods = {
        "lanczos": Image.Resampling.LANCZOS,
        "cubic": Image.Resampling.BICUBIC,
        "linear": Image.Resampling.BILINEAR,
        "nearest": Image.Resampling.NEAREST,
    }
    for name, method in methods.items():
        for width, height in ((32, 24), (200, 136)):
            wanted = np.asarray(Image.fromarray(green).resize((width, height), method))
            yield Case(f"resize({width}, {height}, method={name})", wanted, source=green)
    yield Case(
        "resize(31, 22, method=area)", cv2.resize(RGB, (31, 22), interpolation=cv2.INTER_AREA)
    )
    yield Case("flip", cv2.flip(RGB, 1))
    yield Case("rotate(90)", cv2.rotate(RGB, cv2.ROTATE_90_CLOCKWISE))
    yield Case("pad(1, 2, 3, 4)", cv2.copyMakeBorder(RGB, 2, 4, 1, 3, cv2.BORDER_CONSTANT))
    # OpenCV 4 rounds positions to 1/32 of a pixel. Only this first inverse lands on those.
    forward = np.linalg.inv(np.array([[0.75, 0.25, -3.5], [-0.125, 1.25, 2.25], [0, 0, 1]]))
    yield Case(f"warp({forward[:2].tolist()})", cv2.warpAffine(RGB, forward[:2], (84, 60)))
    forward[2] = [0.002, -0.001, 1]
    yield Case(f"warp({forward.tolist()})", cv2.warpPerspective(RGB, forward, (84, 60)), 1 / 32)
    cos, sin = math.cos(math.pi / 6), math.sin(math.pi / 6)
    width, height = math.ceil(84 * cos + 60 * sin), math.ceil(84 * sin + 60 * cos)
    turn = cv2.getRotationMatrix2D((41.5, 29.5), -30, 1)
    turn[:, 2] += np.array([(width - 84) / 2, (height - 60) / 2])
    yield Case("rotate(30)", cv2.warpAffine(RGB, turn, (width, height)), 1 / 32)


def colour(folder: Path) -> Iterator[Case]:
    dull = cv2.GaussianBlur(BYTES[:, :, 0].copy(), (3, 3), 0)
    # The chain's input is float, so it has 65,536 bins; those in use fall in the same order.
    split = cv2.threshold(dull, 0, 1, cv2.THRESH_OTSU)[1]
    rows = RANDOM.uniform(-1, 1, (3, 4))
    yield Case("gray", cv2.cvtColor(RGB, cv2.COLOR_RGB2GRAY))
    yield Case("invert", np.asarray(ImageOps.invert(Image.fromarray(BYTES))) / 255)
    yield Case(f"matrix({rows.tolist()})", cv2.transform(RGB, rows))
    yield Case("threshold(otsu)", split, source=dull / 255)
    yield Case("equalize", cv2.equalizeHist(dull) / 255, HALF_CODE, dull / 255)
    stretched = cv2.normalize(dull / 255, np.empty(dull.shape), 0, 1, cv2.NORM_MINMAX)
    yield Case("normalize", stretched, source=dull / 255)
    rgba = np.dstack([BYTES, dull])
    flat = Image.alpha_composite(Image.new("RGBA", (84, 60), "orange"), Image.fromarray(rgba))
    yield Case("flatten(orange)", np.asarray(flat)[:, :, :3] / 255, HALF_CODE, rgba / 255)
    # Trilinear and tetrahedral agree on a table that is a sum of curves.
    lut = ImageFilter.Color3DLUT.generate(9, lambda r, g, b: (g * g, (r + b * b) / 2, 1 - r))
    entries = np.reshape(lut.table, (-1, 3))
    np.savetxt(folder / "table.cube", entries, header="LUT_3D_SIZE 9", comments="")
    graded = np.asarray(Image.fromarray(BYTES).filter(lut)) / 255
    yield Case(f"lut('{folder}/table.cube')", graded, 1.1 * HALF_CODE)


def spaces() -> Iterator[Case]:
    hsv = cv2.cvtColor(RGB, cv2.COLOR_RGB2HSV)
    turns = hsv / np.float32([360, 1, 1])
    lab = (cv2.cvtColor(RGB, cv2.COLOR_RGB2Lab) + np.array([0, 128, 128])) / [100, 255, 255]
    ycbcr = cv2.cvtColor(RGB, cv2.COLOR_RGB2YCrCb)[:, :, [0, 2, 1]]
    yield Case("to(hsv)", turns, 1e-5)
    yield Case("from(hsv)", RGB, 1e-5, turns)
    turned = (hsv + np.float32([75, 0, 0])) % 360
    yield Case("hue(75)", cv2.cvtColor(turned, cv2.COLOR_HSV2RGB), 1e-5)
    # OpenCV interpolates Lab in a table, and has three digits of YCbCr's factors.
    yield Case("to(lab)", lab, 2 * HALF_CODE)
    yield Case("to(ycbcr)", ycbcr, 4e-4)
    mask = cv2.inRange(BYTES, (20, 0, 100), (200, 150, 255)) / 255
    yield Case("in_range([19.5/255, 0, 99.5/255], [200.5/255, 150.5/255, 1])", mask)
    ramp = np.arange(256, dtype=np.uint8)[None]
    for name in ("jet", "hot", "cool", "spring", "summer", "autumn", "winter"):
        mapped = cv2.applyColorMap(ramp, getattr(cv2, f"COLORMAP_{name.upper()}"))[:, :, ::-1]
        yield Case(f"colormap({name})", mapped / 255, 1.1 * HALF_CODE, ramp / 255)
    dull = cv2.GaussianBlur(BYTES[:, :, 0].copy(), (3, 3), 0)
    # Pillow truncates.
    clipped = (np.asarray(ImageOps.autocontrast(Image.fromarray(dull), cutoff=2)) + 0.5) / 255
    yield Case("normalize(clip=2)", clipped, 1.1 * HALF_CODE, dull / 255)


def vision(photo: Pixels) -> Iterator[Case]:
    gray = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    height, width = gray.shape
    for source in (gray, photo):
        yield Case("canny(50/255, 150/255)", cv2.Canny(source, 50, 150) / 255, 0, source)
        edges = cv2.Canny(source, 20, 90, L2gradient=True) / 255
        yield Case("canny(20/255, 90/255, l2)", edges, 0, source)
    mask = (gray > np.percentile(gray, 10)).astype(np.uint8)
    distances = cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    yield Case("distance", distances, 1e-3, mask)
    # OpenCV rounds its tables, and then their mixture.
    for limit, tiles in ((2, (8, 8)), (40, (3, 5)), (0, (4, 4))):
        wanted = cv2.createCLAHE(limit, tiles).apply(gray) / 255
        yield Case(f"clahe({limit}, {list(tiles)})", wanted, 2 * HALF_CODE, gray)
    camera = np.array([[0.8 * width, 0, width / 2 + 3], [0, 0.81 * width, height / 2], [0, 0, 1]])
    view = camera * [[0.9], [0.9], [1]]
    lens = np.array([0.25, -0.1, 0.002, -0.003, 0.04, 0.1, 0.02, 0.01, 0.004, 0.002, -0.003, 0.001])
    for count in (4, 5, 8, 12):
        maps = cv2.initUndistortRectifyMap(
            camera, lens[:count], np.eye(3), view, (width, height), cv2.CV_32FC1
        )
        chain = f"undistort({camera.tolist()}, {lens[:count].tolist()}, {view.tolist()})"
        yield Case(chain, cv2.remap(photo, *maps, cv2.INTER_LINEAR) / 255, 2 * HALF_CODE, photo)
    places = (photo[:, :, :2] / 255 * 50).astype(np.float32)
    moved = cv2.remap(photo, places[:, :, 0], places[:, :, 1], cv2.INTER_LINEAR) / 255
    yield Case("remap($input, scale=50)", moved, 2 * HALF_CODE, photo)


def photographs() -> Iterator[Pixels]:
    yield cv2.GaussianBlur(BYTES, (3, 3), 0)
    for path in sys.argv[2:]:
        photo = Image.open(path).convert("RGB")
        photo.thumbnail((701, 701))
        yield np.asarray(photo)


def main() -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        cases = [case for edge in EDGES for case in windows(edge)]
        cases += [case for photo in photographs() for case in vision(photo)]
        cases += [case for photo in photographs() for case in structure(photo)]
        for case in [*cases, *geometry(), *colour(Path(folder)), *spaces(), *marks()]:
            got, wanted = (
                reference(sys.argv[1], case.chain, case.source),
                np.atleast_3d(case.wanted),
            )
            error = np.abs(got - wanted).max() if got.shape == wanted.shape else math.inf
            agrees = error <= case.tolerance
            failures += not agrees
            print(f"{'ok' if agrees else 'DIFFERS':8}{error:8.1e}  {case.chain[:70]}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main() if len(sys.argv) >= 2 else __doc__)
