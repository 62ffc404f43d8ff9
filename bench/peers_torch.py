"""Each job as plain tensor maths, for torch.compile to fuse."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

import jobs
import numpy as np
import torch
from library import Array
from measure import Peer

Function = Callable[[Any], Any]


def _shifted(x: Any, offset: int, axis: int) -> Any:
    length = x.shape[axis]
    places = (torch.arange(length, device=x.device) + offset).clamp(0, length - 1)
    return x.index_select(axis, places) if offset else x


def _line(x: Any, weights: list[float], axis: int) -> Any:
    radius = len(weights) // 2
    return sum(_shifted(x, i - radius, axis) * w for i, w in enumerate(weights) if w)


def _separable(x: Any, across: list[float], down: list[float]) -> Any:
    return _line(_line(x, across, 1), down, 0)


def _gray(x: Any) -> Any:
    return sum(x[..., i : i + 1] * weight for i, weight in enumerate(jobs.LUMA))


def _erode(x: Any) -> Any:
    for axis in (1, 0):
        x = functools.reduce(torch.minimum, [_shifted(x, i, axis) for i in range(-7, 8)])
    return x


def _bilateral(x: Any) -> Any:
    total, weights = 0, 0
    for j in range(-4, 5):
        for i in range(-4, 5):
            other = _shifted(_shifted(x, j, 0), i, 1)
            apart = sum((other[..., k : k + 1] - x[..., k : k + 1]) ** 2 for k in range(3))
            weight = torch.exp(apart * (-0.5 / 25.5**2) - (i * i + j * j) / 8)
            total, weights = total + other * weight, weights + weight
    return total / weights


def _lanczos_taps(length: int, result: int) -> tuple[Any, Any]:
    ratio = length / result
    width = max(ratio, 1)
    centres = (np.arange(result) + 0.5) * ratio - 0.5
    places = (
        np.floor(centres - 3 * width).astype(int) + 1 + np.arange(math.ceil(6 * width))[:, None]
    )
    apart = (places - centres) / width
    weights = (
        np.sinc(apart) * np.sinc(apart / 3) * (abs(apart) < 3) * (places >= 0) * (places < length)
    )
    weights = (weights / weights.sum(0)).astype(np.float32)
    return torch.from_numpy(places.clip(0, length - 1)).cuda(), torch.from_numpy(weights).cuda()


def _lanczos(source: tuple[int, ...], result: tuple[int, ...]) -> Function:
    (rows, down), (columns, across) = (_lanczos_taps(source[i], result[i]) for i in (0, 1))

    def resize(x: Any) -> Any:
        x = sum(x[rows[t]] * down[t, :, None, None] for t in range(len(rows)))
        return sum(x[:, columns[t]] * across[t, :, None] for t in range(len(columns)))

    return resize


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


def _function(job: str, source: tuple[int, ...], result: tuple[int, ...]) -> Function | None:
    if job.startswith("lanczos"):
        return _lanczos(source, result)
    if job == "rotate(30)":
        return _rotate(source, result)
    three, slope, box = [0.25, 0.5, 0.25], [-1.0, 0.0, 1.0], [1 / 31] * 31
    one, two, eight = (jobs.gaussian(sigma).tolist() for sigma in (1, 2, 8))
    rows = jobs.convolution().tolist()
    functions: dict[str, Function] = {
        "chain": lambda x: _separable(_gray((x / 255) ** (1 / 2.2) * 255), three, three),
        "gamma": lambda x: (x / 255) ** (1 / 2.2) * 255,
        "blur3": lambda x: _separable(x, three, three),
        "gray": _gray,
        "blur(2)": lambda x: _separable(x, two, two),
        "blur(8)": lambda x: _separable(x, eight, eight),
        "bilateral": _bilateral,
        "area 0.25": lambda x: sum(x[j::4, i::4] for j in range(4) for i in range(4)) / 16,
        "box(15)": lambda x: _separable(x, box, box),
        "erode(7)": _erode,
        "sobel": lambda x: (
            _separable(x, slope, three) ** 2 + _separable(x, three, slope) ** 2
        ).sqrt(),
        "convolve 5x5": lambda x: sum(_line(_shifted(x, j - 2, 0), rows[j], 1) for j in range(5)),
        "sharpen": lambda x: 2 * x - _separable(x, one, one),
    }
    return functions.get(job)


def peers(job: str, image: Array, shape: tuple[int, ...]) -> Iterator[Peer]:
    function = _function(job, image.shape, shape)
    if function is None:
        return
    source = torch.from_numpy(image).cuda()

    def on_bytes(x: Any) -> Any:
        return (function(x.float()) + 0.5).clamp(0, 255).to(torch.uint8)

    torch.compiler.reset()
    compiled = torch.compile(on_bytes, dynamic=False, fullgraph=True)
    yield Peer(
        "torch.compile",
        lambda: compiled(source),
        lambda: compiled(source).cpu().numpy(),
        torch.cuda.synchronize,
    )


def warm_cache(job: str, source: tuple[int, ...], shape: tuple[int, ...]) -> None:
    """Compiles into the disk cache, so that many processes can share that work."""
    for peer in peers(job, np.zeros(source, np.uint8), shape):
        peer.run()
