"""Chains with branches, on one thread at 1080p, beside the same work as OpenCV's calls."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import jobs
import numpy as np
from jobs import Target
from library import Array
from measure import Peer, Row, add_peers, in_turns

from pixfuse import Chain

BLOOM, DIFFERENCE, DOCUMENT = Target(4, 8), Target(2.5, 5), Target(2, 4)
PERSPECTIVE = [[1.05, 0.1, -9.5], [0.04, 1.1, -6.25], [0.00004, 0.00007, 1]]
SIZE = (1920, 1080)

Calls = Callable[[], Array]


def blur(image: Array, sigma: float, out: Array) -> Array:
    side = len(jobs.gaussian(sigma))
    cv2.GaussianBlur(image, (side, side), sigma, out, borderType=cv2.BORDER_REPLICATE)
    return out


def bloom(image: Array, sigma: float) -> Calls:
    bright, glow, out = (np.empty_like(image) for _ in range(3))

    def run() -> Array:
        cv2.threshold(image, 204, 255, cv2.THRESH_BINARY, bright)
        cv2.addWeighted(image, 1, blur(bright, sigma, glow), 0.8, 0, out)
        return out

    return run


def distance(image: Array, fine: float, coarse: float) -> Calls:
    a, b, out = (np.empty_like(image) for _ in range(3))
    return lambda: cv2.absdiff(blur(image, fine, a), blur(image, coarse, b), out)


def amplified(image: Array, fine: float, coarse: float, gain: float, floats: bool) -> Calls:
    """Blurs that are rounded to bytes are quicker, and off by up to `gain` codes in the result."""
    a, b, source = np.empty((3, *image.shape), np.float32 if floats else np.uint8)
    out = np.empty_like(image)

    def run() -> Array:
        if floats:
            source[...] = image
        given = source if floats else image
        blurs = blur(given, fine, a), blur(given, coarse, b)
        cv2.addWeighted(blurs[0], gain, blurs[1], -gain, 127.5, out, cv2.CV_8U)
        return out

    return run


def document(image: Array, sigma: float, floats: bool) -> Calls:
    """In bytes, each step's rounding turns some pixels of the threshold."""
    size, rows, square = image.shape[1::-1], np.array(PERSPECTIVE), np.ones((3, 3), np.uint8)
    page, paper = np.empty((2, *image.shape[:2]), np.float32 if floats else np.uint8)
    gray, ink = np.empty_like(page), np.empty(page.shape, np.uint8)
    out: Array = np.empty_like(ink)

    def run() -> Array:
        given = image.astype(np.float32) if floats else image
        given = cv2.cvtColor(given, cv2.COLOR_RGB2GRAY, gray) if image.ndim == 3 else given
        cv2.warpPerspective(given, rows, size, page, borderMode=cv2.BORDER_REPLICATE)
        cv2.divide(page, blur(page, sigma, paper), page, 255)
        if floats:
            np.minimum(page, 255, out=page)
            cv2.blur(page, (25, 25), paper, borderType=cv2.BORDER_REPLICATE)
            cv2.compare(page + 9.5, paper, cv2.CMP_GT, ink)
        else:
            cv2.adaptiveThreshold(page, 255, cv2.ADAPTIVE_THRESH_MEAN_C, 0, 25, 10, ink)
        cv2.morphologyEx(ink, cv2.MORPH_OPEN, square, out)
        return out

    return run


class Job(NamedTuple):
    name: str
    chain: str
    target: Target
    peers: dict[str, Callable[[Array], Calls]]
    gray: bool = False
    named: bool = False
    """Its peers count even if their rounding sets them apart."""


def graph_jobs() -> Iterator[Job]:
    for sigma in (4, 12, 30):
        text = f"$glow = threshold(0.8) | blur({sigma}); blend($glow, add, opacity=0.8)"
        peer = functools.partial(bloom, sigma=sigma)
        yield Job(f"bloom({sigma})", text, BLOOM, {"OpenCV": peer})
    for fine, coarse, gray in ((1, 2, False), (2, 6, False), (2, 3.2, True)):
        name = f"DoG({fine}, {coarse})" + " gray" * gray
        text = f"$coarse = blur({coarse}); blur({fine}) | "
        peer = functools.partial(distance, fine=fine, coarse=coarse)
        yield Job(name, text + "blend($coarse, difference)", DIFFERENCE, {"OpenCV": peer}, gray)
        for gain in (1, 4):
            scaled = functools.partial(amplified, fine=fine, coarse=coarse, gain=gain)
            peers: dict[str, Callable[[Array], Calls]] = {
                "OpenCV": functools.partial(scaled, floats=False),
                "OpenCV f32": functools.partial(scaled, floats=True),
            }
            signed = f'expr("v = 0.5 + {gain} * (v - c.v)", c=$coarse)'
            yield Job(f"{name}, signed x{gain}", text + signed, DIFFERENCE, peers, gray)
    for sigma, gray in ((5, True), (15, True), (15, False)):
        text = (
            f"$page = gray | warp({PERSPECTIVE}, edge=clamp); $paper = $page | blur({sigma});"
            "$page | blend($paper, divide) | clamp | adaptive_threshold(12, 10/255) | open"
        )
        peers = {
            "OpenCV": functools.partial(document, sigma=sigma, floats=False),
            "OpenCV f32": functools.partial(document, sigma=sigma, floats=True),
        }
        yield Job(f"document({sigma})" + " gray" * gray, text, DOCUMENT, peers, gray, named=True)


def job_row(job: Job, image: Array) -> Row:
    chain = Chain(job.chain, device="cpu", threads=1)
    out = chain(image)
    calls = {name: make(image) for name, make in job.peers.items()}
    times = in_turns({"ours": lambda: chain(image, out=out), **calls})
    row = Row("graphs", job.name, times["ours"], {}, job.target)
    peers = (Peer(name, run, run, named=job.named) for name, run in calls.items())
    add_peers(row, out, peers, time_of=lambda peer: times[peer.name])
    return row


def rows(wanted: Callable[[str], bool], photo: Path | None) -> Iterator[Row]:
    cv2.setNumThreads(1)
    cv2.ocl.setUseOpenCL(False)
    colour = jobs.picture(*SIZE)
    if photo:
        colour = cv2.resize(cv2.imread(str(photo)), SIZE, interpolation=cv2.INTER_AREA)
    for job in graph_jobs():
        if wanted(job.name):
            yield job_row(job, colour[..., 1].copy() if job.gray else colour)
