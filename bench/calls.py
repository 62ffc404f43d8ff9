"""Small images through the Python package: the cost of a call, of new values, and of a batch."""

import functools
import itertools
import os
from collections.abc import Callable, Iterator
from typing import Any

import crops
import cv2
import jobs
import numpy as np
from jobs import Target
from library import Array
from measure import Row, check_same, in_turns

import pixfuse
from pixfuse import Chain

Wanted = Callable[[str], bool]

# As a share of the repeated call's speed.
REBINDING = Target(1 / 1.25, 1 / 1.05)
# More than any cache of plans holds.
VARIANTS = 48


def versions() -> dict[str, str]:
    cpu = pixfuse.devices()[0]
    return {"CPU": f"{cpu.name} ({cpu.driver})", "OpenCV": cv2.__version__}


def compared(
    job: str, ours: Callable[[], object], peer: str, theirs: Callable[[], object], target: Target
) -> Row:
    times = in_turns({"ours": ours, peer: theirs})
    return Row("calls", job, times["ours"], {peer: times[peer]}, target)


def tiny_rows(wanted: Wanted) -> Iterator[Row]:
    colour, table, edge = jobs.picture(28, 28), jobs.gamma_table(), cv2.BORDER_REPLICATE
    gray = colour[..., 0].copy()
    filters: list[tuple[str, Array, Callable[[Array, Any], Any]]] = [
        ("blur3", colour, lambda a, out: cv2.GaussianBlur(a, (3, 3), 0, out, borderType=edge)),
        ("gamma(2.2)", colour, lambda a, out: cv2.LUT(a, table, out)),
        ("gray", colour, lambda a, out: cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, out)),
        ("flip", gray, lambda a, out: cv2.flip(a, 1, out)),
    ]

    def row(job: str, text: str, image: Array, peer: Callable[[Array, Any], Any], new: bool) -> Row:
        chain, expected = Chain(text, threads=1), peer(image, None)
        out = None if new else np.zeros_like(expected)
        check_same(job, expected, chain(image, out=out))
        # Each side is behind the same wrappers.
        ours = functools.partial(lambda a, out: chain(a, out=out), image, out)
        theirs = functools.partial(peer, image, out)
        return compared(job, ours, "OpenCV", theirs, Target(1, 1.5))

    for (text, image, peer), new in itertools.product(filters, (False, True)):
        job = f"28x28 {text}" + ", new array" * new
        if wanted(job):
            yield row(job, text, image, peer, new)


def value_rows(wanted: Wanted, pattern: str, key: str, numbers: list[float]) -> Iterator[Row]:
    """`pattern` is the chain's text with a place for the number."""
    image, (step, name) = jobs.picture(224, 224), key.split(".")
    middle, last = (Chain(pattern.format(numbers[i]), threads=1) for i in (VARIANTS // 2, -1))
    chain, out = Chain(middle.text, threads=1), middle(image)

    def by_values(number: float) -> Array:
        return chain(image, out=out, values={key: number})

    def by_set(number: float) -> Array:
        chain.set(step, **{name: number})
        return chain(image, out=out)

    def row(job: str, run: Callable[[float], Array]) -> Row:
        check_same(job, last(image), run(numbers[-1]))
        changing = itertools.cycle(numbers)
        return compared(
            job, lambda: run(next(changing)), "repeated", lambda: middle(image, out=out), REBINDING
        )

    for way, run in (("values=", by_values), ("set", by_set)):
        if wanted(job := f"224x224 new {key}, {way}"):
            yield row(job, run)


def size_row(job: str, text: str) -> Row:
    """The sizes lie around 224x224 and have nearly its area."""
    images = [jobs.picture(224 + d, 224 - d) for d in range(-VARIANTS // 2, VARIANTS // 2)]
    chain, middle = Chain(text, threads=1), Chain(text, threads=1)
    # Both sides work on the same memory, so that only the size differs.
    source, target = np.empty((2, 224 * 224 * 3), np.uint8)
    pairs = []
    for image in images:
        expected = Chain(text)(image)
        pair = (
            source[: image.size].reshape(image.shape),
            target[: expected.size].reshape(expected.shape),
        )
        pair[0][...] = image
        check_same(job, expected, chain(pair[0], out=pair[1]))
        pairs.append(pair)

    def run(which: Chain, variants: Iterator[tuple[Array, Array]]) -> Array:
        image, out = next(variants)
        return which(image, out=out)

    changing = functools.partial(run, chain, itertools.cycle(pairs))
    same = functools.partial(run, middle, itertools.repeat(pairs[VARIANTS // 2]))
    return compared(job, changing, "repeated", same, REBINDING)


def in_place_row(job: str, width: int, height: int) -> Row:
    chain, image = Chain("invert", threads=1), jobs.picture(width, height)
    mine, other = image.copy(), np.zeros_like(image)
    check_same(job, 255 - image, chain(mine, out=mine))
    ours, theirs = (
        functools.partial(chain, mine, out=mine),
        functools.partial(chain, image, out=other),
    )
    return compared(job, ours, "another array", theirs, Target(1, 1))


def batch_row(job: str) -> Row:
    """The target is for 16 cores, and in proportion for other counts."""
    images, cores = crops.pictures(crops.COUNT), len(os.sched_getaffinity(0))
    task = crops.RANDOM
    out = np.zeros((len(images), 3, crops.SIDE, crops.SIDE), np.float16)
    one, many = (Chain(task.chain, device="cpu", threads=threads) for threads in (1, cores))

    def run(chain: Chain, seeds: Iterator[int]) -> Any:
        return chain.batch(images, out=out, order="chw", seed=next(seeds))

    run(many, itertools.count())
    if not np.array_equal(out, crops.singly(one, images, np.float16)):
        raise SystemExit(f"{job}: the batch differs from its items run singly")
    ours, theirs = (functools.partial(run, c, itertools.count()) for c in (many, one))
    target = Target(10 * cores / 16, 14 * cores / 16)
    return compared(f"{job}, {cores} cores", ours, "one thread", theirs, target)


def rows(wanted: Wanted) -> Iterator[Row]:
    cv2.setNumThreads(1)
    cv2.ocl.setUseOpenCL(False)
    yield from tiny_rows(wanted)
    steps = range(VARIANTS)
    yield from value_rows(wanted, "gamma({})", "gamma.value", [1.5 + k / 64 for k in steps])
    yield from value_rows(wanted, "levels({}) | blur3", "levels.black", [k / 256 for k in steps])
    resized = "crop(0, 0, {}, 200) | resize(224, 224, method=linear)"
    yield from value_rows(wanted, resized, "crop.width", [170 + k for k in steps])
    for name, text in (("blur3", "blur3"), ("resize", "resize(112, 112, method=linear)")):
        if wanted(job := f"224x224 new size, {name}"):
            yield size_row(job, text)
    for width, height in ((224, 224), (1920, 1080)):
        if wanted(job := f"{width}x{height} in place"):
            yield in_place_row(job, width, height)
    if wanted(job := f"batch of {crops.COUNT}"):
        yield batch_row(job)
