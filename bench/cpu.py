"""3840x2160 RGB8 in memory on two threads, beside OpenCV, libvips and Halide."""

import contextlib
import functools
import importlib.metadata
import itertools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import cv2
import jobs
import library
import numpy as np
import peers_halide
import peers_opencv
import peers_pillow
import peers_vips
import pyvips
from jobs import Target
from library import Array, Chain, Device
from measure import Row, add_peers, check_same, in_turns, milliseconds

THREADS = 2


def versions() -> dict[str, str]:
    info = Device("cpu").info
    return {
        "CPU": f"{info.name} ({info.driver})",
        "OpenCV": cv2.__version__,
        "Halide": importlib.metadata.version("halide"),
        "libvips": ".".join(str(pyvips.version(part)) for part in range(3)),
    }


@contextlib.contextmanager
def capped(level: str) -> Iterator[None]:
    before = os.environ.get("PIXFUSE_CPU")
    os.environ["PIXFUSE_CPU"] = level
    try:
        yield
    finally:
        os.environ.pop("PIXFUSE_CPU")
        if before is not None:
            os.environ["PIXFUSE_CPU"] = before


def runner(chain: Chain, image: Array, result: Array) -> Callable[[], object]:
    return functools.partial(chain.run, library.describe(image), library.describe(result))


def copy_time(image: Array) -> float:
    """Milliseconds for each byte that is read or written."""
    targets, sources = (np.array_split(x, THREADS) for x in (np.zeros_like(image), image))
    with ThreadPoolExecutor(THREADS) as pool:
        spent = milliseconds(lambda: list(pool.map(np.copyto, targets, sources)))
    return spent / (2 * image.nbytes)


def job_rows(job: jobs.Job, image: Array, per_byte: float) -> Iterator[Row]:
    chain = Chain(Device("cpu", THREADS), job.chain)
    result = chain.apply(image)
    modules = (peers_opencv, peers_vips, peers_pillow)
    peers = [peer for module in modules for peer in module.peers(job.name, image, result.shape)]
    scheduled = list(peers_halide.peers(job.name, image, result.shape))
    runs = {peer.name: peer.run for peer in peers + scheduled} | {
        "ours": runner(chain, image, result)
    }
    if job.name == "chain" and Device("cpu").info.driver == "avx512":
        with capped("avx2"):
            chain = Chain(Device("cpu", THREADS), job.chain)
        narrow = chain.apply(image)
        check_same(job.name, result, narrow)
        runs["narrow"] = runner(chain, image, narrow)
    times, ceiling = in_turns(runs), per_byte * (image.nbytes + result.nbytes)
    row = Row("cpu", job.name, times["ours"], {}, job.cpu, ceiling)
    add_peers(row, result, peers, time_of=lambda peer: times[peer.name])
    yield row
    if "narrow" in times:
        yield Row("cpu", "chain, AVX2", times["narrow"], row.peers, Target(1.5, 8), ceiling)
    if scheduled:
        target = Target(1, 3 if job.name == "chain" else 1.5)
        row = Row("cpu", f"{job.name}, Halide", times["ours"], {}, target, ceiling)
        add_peers(row, result, scheduled, time_of=lambda peer: times[peer.name])
        yield row


def filter_rows(wanted: Callable[[str], bool]) -> Iterator[Row]:
    cv2.setNumThreads(THREADS)
    cv2.ocl.setUseOpenCL(False)
    pyvips.concurrency_set(THREADS)
    os.environ["HL_NUM_THREADS"] = str(THREADS)
    image = jobs.picture(3840, 2160)
    per_byte = copy_time(image)
    for job in jobs.JOBS:
        if job.cpu and wanted(job.name):
            yield from job_rows(job, image, per_byte)


def drag_row(name: str, width: int, height: int, target: Target) -> Row:
    """What a viewer asks of the engine as a slider moves: a new value, then a new picture."""
    image, chain = jobs.picture(width, height), Chain(Device("cpu", THREADS), "gamma(2.2)")
    result = chain.apply(image)
    check_same(name, result, jobs.gamma_table()[image])
    source, shown = library.describe(image), library.describe(result)
    values = itertools.count(1, 0.001)

    def drag() -> None:
        chain.set(0, "value", next(values))
        chain.run(source, shown)

    return Row("commands", name, milliseconds(drag), {"limit": 16}, target)


def rows(wanted: Callable[[str], bool]) -> Iterator[Row]:
    yield from filter_rows(wanted)
    if wanted("drag gamma"):
        yield drag_row("drag gamma, 1080p", 1920, 1080, Target(1, 1))
        yield drag_row("drag gamma, 20 MP", 5472, 3648, Target(0, 1))
