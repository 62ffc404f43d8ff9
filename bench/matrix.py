"""Every filter that OpenCV has too, in seven formats and two sizes: one thread, through Python,
into arrays that exist. Each cell is checked, and then gives OpenCV's time over ours."""

import argparse
import functools
import json
import math
import os
import re
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from library import Array

if TYPE_CHECKING:
    from operations import Operation, Scene

LEAST_RATIO = 0.9
# The least geometric mean, for images of up to so many pixels.
LEAST_MEANS = ((1e6, 1.3), (math.inf, 1.5))
# In 8-bit codes, over the colours away from the borders. OpenCV rounds between its steps.
AGREEMENT = 0.75
BORDER = 12


class Cell(NamedTuple):
    """Times are in microseconds."""

    size: str
    operation: str
    format: str
    ours: float
    theirs: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def cap_processor(level: str) -> None:
    """OpenCV reads these as it loads, so nothing imports it before."""
    os.environ["PIXFUSE_CPU"] = level
    if level != "avx512":
        os.environ["OPENCV_IPP"] = "avx2" if level == "avx2" else "sse42"
        narrower = ",AVX2,AVX,FP16" * (level == "portable")
        os.environ["OPENCV_CPU_DISABLE"] = "AVX512-SKX" + narrower


def best_times(runs: list[Callable[[], object]], seconds: float) -> list[float]:
    """The least microseconds of each, over batches that take turns: noise only ever adds."""

    def batch(run: Callable[[], object], count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            run()
        return (time.perf_counter() - start) / count

    best = [batch(run, 1) for run in runs]
    turns, end = 0, time.perf_counter() + seconds
    while turns < 3 or time.perf_counter() < end:
        for i, run in enumerate(runs):
            best[i] = min(best[i], batch(run, math.ceil(5e-4 / best[i])))
        turns += 1
    return [spent * 1e6 for spent in best]


@functools.cache
def pictures(photo: Path | None, size: str, form: str) -> tuple[Array, Array]:
    """The picture in a format, and the same upside down."""
    import cv2
    import jobs
    from operations import FORMATS

    (width, height), (dtype, channels) = map(int, size.split("x")), FORMATS[form]
    given = cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB) if photo else jobs.picture(2560, 1440)
    if given is None:
        raise SystemExit(f"{photo}: OpenCV cannot read it")
    real = cv2.resize(given.astype(np.float32) / 255, (width, height), interpolation=cv2.INTER_AREA)
    # Short of the full range, so that `normalize` has something to do. OpenCV's counts alpha in.
    real = real / real.max() * 0.9 + 0.1
    if channels != 3:
        real = cv2.cvtColor(real, cv2.COLOR_RGB2GRAY if channels == 1 else cv2.COLOR_RGB2RGBA)
    image = real if dtype == np.float32 else np.rint(real * np.iinfo(dtype).max).astype(dtype)
    return image, image[::-1].copy()


def colours(image: Array) -> Array:
    return np.atleast_3d(image)[BORDER:-BORDER:5, BORDER:-BORDER, :3].astype(np.float32)


def prepare(
    operation: "Operation", image: Array, top: Array
) -> tuple[Callable[[], Array], "Scene"]:
    """Our call, and what OpenCV's takes."""
    import vision
    from operations import Scene

    import pixfuse

    chain = pixfuse.Chain(operation.chain, device="cpu", threads=1)
    inputs = {"top": top} if "$top" in operation.chain else None
    if "$map" in operation.chain:
        inputs = {"map": vision.lens_map(*image.shape[1::-1])}
    out = chain(image, inputs=inputs)
    white = 1 if image.dtype == np.float32 else np.iinfo(image.dtype).max
    scene = Scene(image, top, out, white, (out.shape[1], out.shape[0]))
    # Each side is behind one function of Python's, and both write to the same memory.
    return lambda: chain(image, out=out, inputs=inputs), scene


def time_cell(operation: "Operation", image: Array, top: Array, seconds: float) -> list[float]:
    ours, scene = prepare(operation, image, top)
    expected = colours((operation.definition or operation.opencv)(scene))
    if operation.opencv(scene) is not scene.out:
        raise SystemExit(f"{operation.name}: OpenCV did not write into the array that it was given")
    scene.out[...] = 0
    apart = float(np.abs(colours(ours()) - expected).mean()) * 255 / scene.white
    if not apart <= AGREEMENT:
        raise SystemExit(f"{operation.name} on {image.dtype}: {apart:.2f} codes from OpenCV")
    return best_times([ours, functools.partial(operation.opencv, scene)], seconds)


def cells(arguments: argparse.Namespace, size: str) -> Iterator[list[Cell]]:
    """A row at a time."""
    from operations import FORMATS, OPERATIONS

    for operation in OPERATIONS:
        row = []
        for form in FORMATS:
            wanted = re.search(arguments.only, f"{operation.name} {form}")
            if wanted and re.search(operation.formats, form):
                given = pictures(arguments.photo, size, form)
                times = time_cell(operation, *given, arguments.seconds)
                row.append(Cell(size, operation.name, form, *times))
        if row:
            yield row


def alpha_costs(arguments: argparse.Namespace, size: str) -> dict[str, float]:
    """RGBA8 with real alpha against RGB8, in time for each byte. The same in floats confirms it."""
    from operations import OPERATIONS

    plain, top = pictures(arguments.photo, size, "RGB8")
    ramp = np.broadcast_to(np.linspace(0, 255, plain.shape[1]), plain.shape[:2]).astype(np.uint8)
    clear = np.dstack([plain, ramp]), np.dstack([top, ramp[:, ::-1]])
    costs = {}
    for operation in OPERATIONS:
        if re.search(arguments.only, f"{operation.name} alpha") and not operation.formats:
            ours = prepare(operation, *clear)[0]
            exact = prepare(operation, *(image / np.float32(255) for image in clear))[0]()
            if not np.abs(np.clip(exact, 0, 1) * 255 - ours()).max() <= 1.1:
                raise SystemExit(f"{operation.name}: bytes with alpha differ from floats")
            times = best_times([ours, prepare(operation, plain, top)[0]], arguments.seconds)
            costs[operation.name] = times[0] / 4 / (times[1] / 3)
    return costs


def summarise(size: str, found: list[Cell]) -> bool:
    """Whether the cells reach their musts."""
    mean = statistics.geometric_mean(cell.ratio for cell in found)
    losses = sum(cell.ratio < LEAST_RATIO for cell in found)
    print(f"{size}: geometric mean {mean:.2f}; {losses} of {len(found)} below {LEAST_RATIO}\n")
    pixels = math.prod(map(int, size.split("x")))
    return not losses and mean >= next(least for most, least in LEAST_MEANS if pixels <= most)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", default="avx2", choices=("portable", "avx2", "avx512"))
    parser.add_argument("--only", default="", metavar="REGEX", help='cells, as in "blur3 RGB8"')
    parser.add_argument("--sizes", nargs="+", default=["1920x1080", "224x224"], metavar="WxH")
    parser.add_argument("--photo", type=Path, help="default: noise and blocks")
    parser.add_argument("--seconds", type=float, default=0.08, help="for each cell")
    parser.add_argument("--times", action="store_true", help="also print our microseconds")
    parser.add_argument("--json", type=Path, metavar="FILE", help="the figures, for report.py")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw a heat map")
    arguments = parser.parse_args()
    cap_processor(arguments.level)
    import cv2
    from operations import FORMATS

    import pixfuse

    cv2.setNumThreads(1)
    cv2.ocl.setUseOpenCL(False)
    cpu = pixfuse.devices()[0]
    versions = {"CPU": f"{cpu.name} ({cpu.driver})", "OpenCV": cv2.__version__}
    print("; ".join(map(" ".join, versions.items())))
    everything, reached, width = [], True, 14 if arguments.times else 8
    for size in arguments.sizes:
        print(f"{size:15}", *(f"{form:>{width}}" for form in FORMATS))
        found = []
        for row in cells(arguments, size):
            shown = {
                cell.format: f"{cell.ours:.0f} " * arguments.times
                + f"{cell.ratio:5.2f}{'!' if cell.ratio < LEAST_RATIO else ' '}"
                for cell in row
            }
            line = (f"{shown.get(form, ''):>{width}}" for form in FORMATS)
            print(f"{row[0].operation:16}", *line, flush=True)
            found += row
        reached &= not found or summarise(size, found)
        everything += found
    alpha = alpha_costs(arguments, arguments.sizes[0])
    if alpha:
        print("Real alpha against RGB8:", ", ".join(f"{n} {cost:.1f}" for n, cost in alpha.items()))
    if arguments.json:
        figures = {"versions": versions, "cells": everything, "alpha": alpha}
        arguments.json.write_text(json.dumps(figures) + "\n")
    if arguments.chart:
        import heat_map

        heat_map.draw({versions["CPU"]: list(everything)}, arguments.chart)
    return not reached or any(cost > 2 for cost in alpha.values())


if __name__ == "__main__":
    raise SystemExit(main())
