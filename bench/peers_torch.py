"""Each job as plain tensor maths, for torch.compile to fuse.

Windows read a source that was padded beforehand, which spares PyTorch the edge rule."""

import functools
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jobs
import numpy as np
import torch
from library import Array
from measure import Peer

Function = Callable[[Any], Any]


class Recipe(NamedTuple):
    padding: int
    kernels: list[Function]
    """Compiled one by one: inlining one wide window into another takes minutes."""


def _taps(x: Any, count: int, axis: int) -> list[Any]:
    return [x.narrow(axis, i, x.shape[axis] - count + 1) for i in range(count)]


def _line(x: Any, weights: list[float], axis: int) -> Any:
    return sum(tap * w for tap, w in zip(_taps(x, len(weights), axis), weights, strict=True) if w)


def _square(x: Any, across: list[float], down: list[float]) -> Any:
    return _line(_line(x, across, 1), down, 0)


def _separable(weights: list[float]) -> Recipe:
    return Recipe(
        len(weights) // 2, [lambda x: _line(x, weights, 1), lambda x: _line(x, weights, 0)]
    )


def _gray(x: Any) -> Any:
    return _line(x, list(jobs.LUMA), 2)


def _gamma(x: Any) -> Any:
    return (x / 255) ** (1 / 2.2) * 255


def _least(axis: int) -> Function:
    return lambda x: functools.reduce(torch.minimum, _taps(x, 15, axis))


def _lanczos(length: int, result: int, axis: int) -> Function:
    ratio = length / result
    width = max(ratio, 1)
    centres = (np.arange(result) + 0.5) * ratio - 0.5
    places = (
        np.floor(centres - 3 * width).astype(int) + 1 + np.arange(math.ceil(6 * width))[:, None]
    )
    apart = (places - centres) / width
    inside = (abs(apart) < 3) * (places >= 0) * (places < length)
    weights = np.sinc(apart) * np.sinc(apart / 3) * inside
    weights = (weights / weights.sum(0)).astype(np.float32).reshape(-1, result, *[1] * (2 - axis))
    at, by = (torch.from_numpy(x).cuda() for x in (places.clip(0, length - 1), weights))
    return lambda x: sum(x.index_select(axis, at[t]) * by[t] for t in range(len(at)))


def _rotate(source: tuple[int, ...], result: tuple[int, ...]) -> Function:
    back = np.linalg.inv(np.vstack([jobs.rotation(source, result), [0, 0, 1]])).tolist()

    def rotate(x: Any) -> Any:
        ys = torch.arange(result[0], device=x.device)[:, None]
        xs = torch.arange(result[1], device=x.device)
        u, v = (xs * row[0] + ys * row[1] + row[2] for row in back[:2])
        total = 0
        for row in (v.floor(), v.floor() + 1):
            for column in (u.floor(), u.floor() + 1):
                i, j = column.clamp(0, source[1] - 1), row.clamp(0, source[0] - 1)
                weight = (
                    (1 - (u - column).abs()) * (1 - (v - row).abs()) * (i == column) * (j == row)
                )
                total = total + x[j.long(), i.long()] * weight[..., None]
        return total

    return rotate


def _recipe(job: str, source: tuple[int, ...], result: tuple[int, ...]) -> Recipe | None:
    if job.startswith("lanczos"):
        return Recipe(0, [_lanczos(source[axis], result[axis], axis) for axis in (0, 1)])
    if job == "rotate(30)":
        return Recipe(0, [_rotate(source, result)])
    three, slope = [0.25, 0.5, 0.25], [-1.0, 0.0, 1.0]
    one, two, eight = (jobs.gaussian(sigma).tolist() for sigma in (1, 2, 8))
    rows = jobs.convolution().tolist()

    def sobel(x: Any) -> Any:
        return (_square(x, slope, three) ** 2 + _square(x, three, slope) ** 2).sqrt()

    def convolve(x: Any) -> Any:
        return sum(_line(tap, row, 1) for tap, row in zip(_taps(x, 5, 0), rows, strict=True))

    recipes = {
        "chain": Recipe(1, [lambda x: _square(_gray(_gamma(x)), three, three)]),
        "gamma": Recipe(0, [_gamma]),
        "blur3": Recipe(1, [lambda x: _square(x, three, three)]),
        "gray": Recipe(0, [_gray]),
        "blur(2)": _separable(two),
        "blur(8)": _separable(eight),
        "area 0.25": Recipe(
            0, [lambda x: sum(x[j::4, i::4] for j in range(4) for i in range(4)) / 16]
        ),
        "box(15)": _separable([1 / 31] * 31),
        "erode(7)": Recipe(7, [_least(1), _least(0)]),
        "sobel": Recipe(1, [sobel]),
        "convolve 5x5": Recipe(2, [convolve]),
        "sharpen": Recipe(3, [lambda x: 2 * x[3:-3, 3:-3] - _square(x, one, one)]),
    }
    return recipes.get(job)


def peers(job: str, image: Array, shape: tuple[int, ...]) -> Iterator[Peer]:
    recipe = _recipe(job, image.shape, shape)
    if recipe is None:
        return
    source = torch.from_numpy(np.pad(image, [(recipe.padding,) * 2] * 2 + [(0, 0)], "edge")).cuda()
    *early, last = recipe.kernels

    def opening(x: Any) -> Any:
        return early[0](x.float())

    def closing(x: Any) -> Any:
        return (last(x.float()) + 0.5).clamp(0, 255).to(torch.uint8)

    torch.compiler.reset()
    kernels = [torch.compile(f, dynamic=False) for f in [opening] * len(early) + [closing]]

    def run() -> Any:
        return functools.reduce(lambda x, kernel: kernel(x), kernels, source)

    yield Peer("torch.compile", run, lambda: run().cpu().numpy(), torch.cuda.synchronize)


if __name__ == "__main__":
    # Compiles one job into the disk cache: JOB, then the source's shape and the result's.
    sides = tuple(map(int, sys.argv[2:]))
    for compiling in peers(sys.argv[1], np.zeros(sides[:3], np.uint8), sides[3:]):
        compiling.run()
