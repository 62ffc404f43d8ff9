"""A training pipeline on one thread: a photograph and its mask to a CHW f32 tensor and a mask.

We draw anew for each image of each call. OpenCV is handed the same draws, and uses the quickest
call that we found for each step, on bytes and into buffers that exist.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import crops
import cv2
import jobs
import numpy as np
from crops import DEVIATION, MEAN, SEEDS, SIDE, Region
from jobs import Target
from library import Array
from measure import Peer, Row, add_peers, in_turns
from peers_batches import optional
from PIL import Image

from pixfuse import Chain

TARGET = Target(2, 4)
COUNT, SIZE, LABELS = 16, (500, 375), 21
REACHES = (0.4, 0.4, 0.4, 0.1)
BRIGHTNESS, CONTRAST, SATURATION, HUE = range(4)
GEOMETRY = f"random_crop({SIDE}) | flip(chance=0.5)"
GRAY = np.array([0.2989, 0.587, 0.114])
GAIN, OFFSET = (1 / (255 * DEVIATION)).ravel().tolist(), (-MEAN / DEVIATION).ravel().tolist()

Sigmas = tuple[float, float]


class Draws(NamedTuple):
    region: Region
    changes: list[tuple[int, float]]
    sigma: float


def scramble(bits: int) -> int:
    bits = (bits + 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def numbers_of(seed: int, index: int, step: int, name: bytes) -> Iterator[float]:
    """The library's draws for a parameter, or under the name "()" for the step itself."""
    place = 0xCBF29CE484222325
    for letter in name:
        place = (place ^ letter) * 0x100000001B3 % 2**64
    image = scramble(scramble(seed) + index)
    for each in itertools.count(scramble(place + step)):
        yield (scramble(image ^ scramble(each)) >> 11) / 2**53


def draws_of(region: Region, seed: int, index: int, sigmas: Sigmas) -> Draws:
    numbers, order = numbers_of(seed, index, 2, b"()"), list(range(4))
    for i in range(4):
        other = int(next(numbers) * (i + 1))
        order[i], order[other] = order[other], order[i]
    changes = [(kind, (kind != HUE) + REACHES[kind] * (2 * next(numbers) - 1)) for kind in order]
    low, high = sigmas
    return Draws(region, changes, low + (high - low) * next(numbers_of(seed, index, 3, b"sigma")))


class ByOpenCv:
    """OpenCV does not antialias, so the run that checks our result has Pillow scale for it."""

    def __init__(self, checks: bool) -> None:
        self.checks = checks
        self.pixels, self.spare = np.empty((2, SIDE, SIDE, 3), np.uint8)
        self.planes = list(np.empty((3, SIDE, SIDE), np.uint8))
        self.turn = np.zeros(SIDE * 3, np.uint8)
        self.to_gray = np.tile(GRAY, (3, 1))
        self.to_colour = np.eye(3) - self.to_gray

    def change(self, kind: int, amount: float) -> None:
        pixels, spare = self.pixels, self.spare
        if kind == HUE:
            cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL, spare)
            self.turn[::3] = round(amount * 256) % 256
            rows = spare.reshape(SIDE, -1)
            np.add(rows, self.turn, rows)
            cv2.cvtColor(spare, cv2.COLOR_HSV2RGB_FULL, pixels)
            return
        if kind == BRIGHTNESS:
            cv2.convertScaleAbs(pixels, spare, amount)
        elif kind == CONTRAST:
            mean = GRAY.dot(cv2.mean(pixels)[:3])
            cv2.addWeighted(pixels, amount, pixels, 0, (1 - amount) * mean, spare)
        else:
            cv2.transform(pixels, self.to_gray + amount * self.to_colour, spare)
        self.pixels, self.spare = spare, pixels

    def __call__(self, image: Array, mask: Array, draws: Draws, out: Array) -> Array:
        left, top, right, bottom = draws.region.box
        part = np.s_[top:bottom, left:right]
        if self.checks:
            scaled = Image.fromarray(image[part]).resize((SIDE, SIDE), Image.Resampling.BILINEAR)
            self.pixels[...] = np.asarray(scaled)
        else:
            cv2.resize(image[part], (SIDE, SIDE), self.pixels)
        labels: Array = cv2.resize(mask[part], (SIDE, SIDE), interpolation=cv2.INTER_NEAREST)
        if draws.region.flipped:
            cv2.flip(self.pixels, 1, self.pixels)
            cv2.flip(labels, 1, labels)
        for kind, amount in draws.changes:
            self.change(kind, amount)
        # On bytes this takes half the time of GaussianBlur.
        kernel = cv2.getGaussianKernel(2 * math.ceil(3 * draws.sigma) + 1, draws.sigma, cv2.CV_32F)
        cv2.sepFilter2D(
            self.pixels, -1, kernel, kernel, self.spare, borderType=cv2.BORDER_REPLICATE
        )
        cv2.split(self.spare, self.planes)
        for plane, gain, offset, made in zip(self.planes, GAIN, OFFSET, out, strict=True):
            cv2.addWeighted(plane, gain, plane, 0, offset, made, cv2.CV_32F)
        return labels


def by_albumentations(library: Any, sigmas: Sigmas) -> Callable[[Array, Array, Array], None]:
    steps = library.Compose(
        [
            library.RandomResizedCrop((SIDE, SIDE)),
            library.HorizontalFlip(),
            library.ColorJitter(*REACHES, p=1),
            library.GaussianBlur(sigma_limit=sigmas, p=1),
            library.Normalize(),
        ]
    )

    def run(image: Array, mask: Array, out: Array) -> None:
        out[...] = steps(image=image, mask=mask)["image"].transpose(2, 0, 1)

    return run


def peers(images: list[Array], masks: list[Array], out: Array, sigmas: Sigmas) -> Iterator[Peer]:
    by_opencv = ByOpenCv(checks=False)
    drawn = [
        [
            draws_of(region, seed, index, sigmas)
            for index, region in enumerate(crops.regions(crops.Task(GEOMETRY), images, seed))
        ]
        for seed in range(SEEDS)
    ]

    def run(each: Callable[..., object], *more: list[Draws]) -> Array:
        for arguments in zip(images, masks, *more, itertools.cycle(out)):
            each(*arguments)
        return out

    turns = itertools.cycle(drawn)
    yield Peer(
        "OpenCV",
        lambda: run(by_opencv, next(turns)),
        lambda: crops.as_codes(run(ByOpenCv(checks=True), drawn[0])),
    )
    if library := optional("albumentations"):
        timed = functools.partial(run, by_albumentations(library, sigmas))
        # It makes draws of its own.
        yield Peer("Albumentations", timed, lambda: crops.as_codes(out), named=True)


def job_row(job: str, image: Array, sigmas: Sigmas, together: bool) -> Row:
    """In milliseconds for each image. Single calls reuse their arrays; a batch has copies."""
    sigma = f"random{sigmas}" if sigmas[0] < sigmas[1] else sigmas[0]
    text = f"{GEOMETRY} | jitter{REACHES} | blur({sigma}) | standardize(imagenet)"
    chain, seeds = Chain(text, device="cpu", threads=1), itertools.cycle(range(SEEDS))
    mask = image[..., 1] // math.ceil(256 / LABELS)
    images, masks = (
        [one.copy() if together else one for _ in range(COUNT)] for one in (image, mask)
    )
    out = np.empty((COUNT if together else 1, 3, SIDE, SIDE), np.float32)

    def run() -> None:
        seed = next(seeds)
        if together:
            chain.augment(images, masks=masks, order="chw", out=out, seed=seed)
            return
        for index in range(COUNT):
            chain.augment(image, masks=mask, order="chw", out=out[0], seed=seed, index=index)

    run()
    ours = crops.as_codes(out)
    others = list(peers(images, masks, out, sigmas))
    times = in_turns({"ours": run, **{peer.name: peer.run for peer in others}})
    row = Row("models", job, times["ours"] / COUNT, {}, TARGET)
    add_peers(row, ours, others, time_of=lambda peer: times[peer.name] / COUNT)
    return row


def rows(wanted: Callable[[str], bool], photo: Path | None) -> Iterator[Row]:
    cv2.setNumThreads(1)
    cv2.ocl.setUseOpenCL(False)
    image = jobs.picture(*SIZE)
    if photo:
        whole = cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB)
        image = cv2.resize(whole, SIZE, interpolation=cv2.INTER_AREA)
    for job, sigmas, together in (
        ("augment", (0.1, 2.0), False),
        ("augment, sigma 1", (1.0, 1.0), False),
        (f"augment, batch of {COUNT}", (0.1, 2.0), True),
    ):
        if wanted(job):
            yield job_row(job, image, sigmas, together)
