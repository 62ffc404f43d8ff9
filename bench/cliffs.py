"""Looks for cliffs: a format or a width that is far slower than its neighbours, and a chain that is
slower in one piece than step by step."""

import argparse
import functools
import math
import multiprocessing
import random
import statistics
from collections.abc import Iterator
from typing import NamedTuple

import jobs
import library
import numpy as np
from library import Array, Chain, Device, Image
from measure import milliseconds

STEPS = (
    *("gamma(2.2)", "gray", "invert", "clamp", "exposure(0.5)", "brightness(0.1)", "contrast(1.2)"),
    *("saturation(1.2)", "levels(0.1, 0.9)", "threshold(0.4)", "threshold(otsu)", "linear", "srgb"),
    *("tonemap", "matrix([[0.8, 0.1, 0.1], [0, 1, 0], [0.2, 0, 0.8]])", "channels(bgr)", "flatten"),
    *('expr("r = mix(r, b, x / width)")', "normalize", "equalize", "blur3", "blur(1)", "blur(4)"),
    *("box(9)", "sharpen", f"convolve({jobs.WEIGHTS})", "sobel", "median(1)", "median(2)"),
    *(
        "erode(3)",
        "dilate(9)",
        "bilateral(1)",
        "resize(scale=0.6)",
        "resize(scale=1.3, method=cubic)",
    ),
    *(
        "crop(9, 9, 200, 150)",
        "pad(9, 9, 9, 9)",
        "flip",
        "flip(vertical)",
        "rotate(90)",
        "rotate(10)",
    ),
)
CLIFF, NOISE = 2.0, 1.15
# What looks slow is timed again, and its best time counts.
TRIES = 3


class Format(NamedTuple):
    dtype: str
    channels: int
    odd: bool = False

    def __str__(self) -> str:
        return f"{self.dtype}x{self.channels}{' odd' * self.odd}"

    def neighbours(self) -> list["Format"]:
        return [f for f in FORMATS if sum(a != b for a, b in zip(self, f, strict=True)) == 1]


FORMATS = [Format(d, c) for d in ("u1", "u2", "f4") for c in (1, 3, 4)] + [Format("u1", 3, True)]


def make_image(form: Format, width: int, height: int) -> Array:
    image = jobs.picture(width - form.odd, height, form.channels).astype(form.dtype)
    scaled: Array = image * np.array({"u1": 1, "u2": 257, "f4": 1 / 255}[form.dtype], form.dtype)
    return scaled


def time_steps(device: Device, source: Image, texts: list[str]) -> tuple[float, int]:
    """Each text as a run of its own: milliseconds for all, and the bytes at the two ends."""
    chains, images = [Chain(device, text) for text in texts], [source]
    for chain in chains:
        images.append(device.create(chain.output(images[-1])))
        chain.run(images[-2], images[-1])
        chain.wait()
    spent = 0.0
    for chain, given, result in zip(chains, images, images[1:], strict=False):
        spent += milliseconds(functools.partial(chain.run, given, result), chain.wait, 0.02)
    size = library.image_bytes(source) + library.image_bytes(images[-1])
    library.destroy(*images[1:])
    return spent, size


def cliffs_among(per_byte: dict[Format, float]) -> Iterator[tuple[Format, Format]]:
    for form, value in per_byte.items():
        nearest = min(form.neighbours(), key=lambda f: abs(np.log(per_byte[f] / value)))
        if value > CLIFF * per_byte[nearest]:
            yield form, nearest


def format_cliffs(device: Device, images: dict[Format, Image], text: str) -> Iterator[str]:
    per_byte = dict.fromkeys(images, math.inf)
    for _ in range(TRIES):
        for form, image in images.items():
            spent, size = time_steps(device, image, [text])
            per_byte[form] = min(per_byte[form], spent / size * 1e9)
        if not any(cliffs_among(per_byte)):
            break
    print(f"{text[:34]:34}", *(f"{value:8.0f}" for value in per_byte.values()), flush=True)
    for form, nearest in cliffs_among(per_byte):
        ratio = per_byte[form] / per_byte[nearest]
        yield f"{text}: {form} is {ratio:.1f} times as slow as {nearest}"


def random_chain(seed: int) -> tuple[list[str], Format]:
    draw = random.Random(seed)
    return draw.sample(STEPS, draw.randint(2, 5)), draw.choice(FORMATS)


def compile_share(name: str, cases: list[tuple[str, Format]]) -> None:
    device = Device(name, 1)
    for text, form in cases:
        Chain(device, text).apply(make_image(form, 640, 480))


def warm_cache(name: str, steps: list[str], chains: int, processes: int) -> None:
    cases = [(text, form) for text in steps for form in FORMATS]
    cases += [(" | ".join(texts), form) for texts, form in map(random_chain, range(chains))]
    with multiprocessing.get_context("spawn").Pool(processes) as pool:
        pool.starmap(compile_share, [(name, cases[i::processes]) for i in range(processes)])


def fusion_losses(device: Device, images: dict[Format, Image], count: int) -> Iterator[str]:
    """Steps on their own round to the image's type in between, which a chain may not."""
    gains = []
    for seed in range(count):
        steps, form = random_chain(seed)
        fused = apart = math.inf
        for _ in range(TRIES):
            fused = min(fused, time_steps(device, images[form], [" | ".join(steps)])[0])
            apart = min(apart, time_steps(device, images[form], steps)[0])
            if fused <= apart * NOISE:
                break
        gains.append(apart / fused)
        if gains[-1] * NOISE < 1:
            yield f"{' | '.join(steps)}: {1 / gains[-1]:.2f} times as slow fused, on {form}"
    if gains:
        print(f"{count} random chains: fusing gains {statistics.median(gains):.2f}x at the median")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--chains", type=int, default=50)
    parser.add_argument("--only", default="", help="the filters whose text holds this")
    parser.add_argument("--warm", type=int, default=0, metavar="N", help="compile in N processes")
    arguments = parser.parse_args()
    steps = [text for text in STEPS if arguments.only in text]
    if arguments.warm:
        warm_cache(arguments.device, steps, arguments.chains, arguments.warm)
    device = Device(arguments.device, arguments.threads)
    width, height = map(int, arguments.size.split("x"))
    images = {form: device.upload(make_image(form, width, height)) for form in FORMATS}
    print(f"{device.info.name}, picoseconds for each byte read or written")
    print(" " * 34, *(f"{form!s:>8}" for form in FORMATS))
    found = [c for text in steps for c in format_cliffs(device, images, text)]
    found += fusion_losses(device, images, arguments.chains)
    print(*found, sep="\n")
    return bool(found)


if __name__ == "__main__":
    raise SystemExit(main())
