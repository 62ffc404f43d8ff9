"""Halide, with a schedule written for each job, and arithmetic in 16 bits."""

from collections.abc import Iterator
from typing import Any

import halide as hl
import jobs
import numpy as np
from library import Array
from measure import Peer

# The best of a sweep on Zen 3, over strips of 8 to 270 rows and vectors of 16 to 128 samples.
STRIP_ROWS = 135
VECTOR = 64

x, y, strip = hl.Var("x"), hl.Var("y"), hl.Var("strip")


def as_samples(image: Array) -> Any:
    """Rows of samples, with the channels side by side."""
    return hl.Buffer(image.reshape(len(image), -1))


def repeat_edges(image: Array) -> Any:
    """Clamps by samples, which mixes channels in the border but keeps the loads plain vectors."""
    return hl.BoundaryConditions.repeat_edge(as_samples(image))


def function(value: Any) -> Any:
    made = hl.Func()
    made[x, y] = value
    return made


def weigh(taps: list[Any], weights: Array) -> Any:
    """Q15 products of samples with 6 bits of fraction, whose mirrored pairs are added first."""
    radius, q15 = len(taps) // 2, [hl.i16(round(float(weight) * 32768)) for weight in weights]
    pairs = [taps[k] + taps[-1 - k] for k in range(radius)] + [taps[radius]]
    products = (
        hl.i16_sat((hl.i32(pair) * hl.i32(weight) + 16384) >> 15)
        for pair, weight in zip(pairs, q15, strict=False)
    )
    return sum(products, hl.i16(0))


def gaussian(source: Any, sigma: float) -> tuple[Any, list[Any]]:
    """The blur with 6 bits of fraction, and the stages that are kept a row at a time."""
    weights = jobs.gaussian(sigma)
    offsets = range(-(len(weights) // 2), len(weights) // 2 + 1)
    wide = function(hl.i16(source[x, y]) << 6)
    down = function(weigh([wide[x, y + k] for k in offsets], weights))
    return weigh([down[x + 3 * k, y] for k in offsets], weights), [wide, down]


def chain(image: Array) -> tuple[Any, list[Any]]:
    source, curve = as_samples(image), (np.arange(256) / 255) ** (1 / 2.2) * 255 * 16
    tables = [hl.Buffer(np.rint(curve * weight).astype(np.uint16)) for weight in jobs.LUMA]
    luma = function(sum((tables[c][hl.i32(source[3 * x + c, y])] for c in range(3)), hl.u16(0)))
    bounds = [hl.Range(0, side) for side in image.shape[1::-1]]
    held = function(hl.BoundaryConditions.repeat_edge(luma, bounds)[x, y])
    down = function(held[x, y - 1] + 2 * held[x, y] + held[x, y + 1])
    return hl.u8((down[x - 1, y] + 2 * down[x, y] + down[x + 1, y] + 128) >> 8), [held, down]


def pipeline(job: str, image: Array) -> tuple[Any, list[Any]]:
    if job == "chain":
        return chain(image)
    source = repeat_edges(image)
    blurred, stages = gaussian(source, 2 if job == "blur(2)" else 1)
    value = blurred if job == "blur(2)" else 2 * stages[0][x, y] - blurred
    return hl.u8_sat((value + 32) >> 6), stages


def peers(job: str, image: Array, shape: tuple[int, ...]) -> Iterator[Peer]:
    if job not in ("chain", "blur(2)", "sharpen"):
        return
    value, (first, second) = pipeline(job, image)
    result, out = function(value), np.zeros(shape, np.uint8)
    result.split(y, strip, y, STRIP_ROWS).parallel(strip).vectorize(x, VECTOR)
    # The first stage slides down each strip, so that every row of it is made once.
    first.store_at(result, strip).compute_at(result, y).fold_storage(y, 16)
    first.vectorize(x, 8 if job == "chain" else VECTOR)
    second.store_at(result, strip).compute_at(result, y).vectorize(x, VECTOR)
    result.compile_jit(hl.get_host_target().with_feature(hl.TargetFeature.NoAsserts))
    buffer = as_samples(out)
    yield Peer("Halide", lambda: result.realize(buffer), lambda: out)
