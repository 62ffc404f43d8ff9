"""Ragged batches on a GPU, from RGB8 on the device to NCHW f16, beside CV-CUDA and torchvision."""

import itertools
from collections.abc import Callable, Iterator

import crops
import numpy as np
import peers_batches
from crops import SIDE, Task
from jobs import Target
from library import Array
from measure import Row, add_peers, milliseconds

import pixfuse
from pixfuse import Chain

# In codes: each device may be one off, and half precision adds a little.
TOLERANCE = 2


def gpus() -> dict[str, pixfuse.Device]:
    """The first device of each API, hardware before software."""
    found: dict[str, pixfuse.Device] = {}
    for device in sorted(pixfuse.devices()[1:], key=lambda device: device.software):
        found.setdefault(device.id.partition(":")[0], device)
    if "opencl" not in found:
        raise SystemExit("there is no OpenCL device")
    return {api: one for api, one in found.items() if one.software == found["opencl"].software}


def versions() -> dict[str, str]:
    device = gpus()["opencl"]
    return {"GPU": f"{device.name} ({device.driver})", **peers_batches.versions()}


def time_on(
    device: str, task: Task, images: list[Array], expected: Array, new_list: bool
) -> tuple[float, float]:
    """Milliseconds for a call in a queue of them, and for one that is waited for."""
    chain, resident = Chain(task.chain, device=device), pixfuse.upload(images, device)
    out = pixfuse.empty((len(images), 3, SIDE, SIDE), np.float16, device, order="chw")
    draws = itertools.cycle(task.draws)

    def run(wait: bool = False) -> None:
        items = list(resident) if new_list else resident
        chain.batch(items, out=out, order="chw", values=next(draws), wait=wait)

    run()
    worst = np.abs(crops.as_codes(out.numpy()) - expected).max()
    if not worst <= TOLERANCE:
        raise SystemExit(f"{task.chain}: {device} and the CPU differ by {worst} codes")
    return milliseconds(run, out.wait), milliseconds(lambda: run(wait=True))


def task_row(job: str, task: Task, images: list[Array], target: Target, new_list: bool) -> Row:
    on_cpu = crops.singly(Chain(task.chain, device="cpu"), images, task.draws[0], np.float32)
    expected = crops.as_codes(on_cpu)
    times = {api: time_on(gpu.id, task, images, expected, new_list) for api, gpu in gpus().items()}
    row = Row("batches", job, times["opencl"][0], others={"waiting": times["opencl"][1]})
    if "opengl" in times:
        row.others["OpenGL"] = times["opengl"][0]
    peers = list(peers_batches.peers(task, images, new_list))
    add_peers(row, expected, peers, confirmed=not peers)
    # The targets are against CV-CUDA; any result would meet them against torchvision.
    if "CV-CUDA" in row.peers:
        row.target = target
    else:
        row.notes.append("no target without CV-CUDA")
    return row


def rows(wanted: Callable[[str], bool], count: int) -> Iterator[Row]:
    images = crops.pictures(count)
    # OpenCL may take a quarter longer than what CUDA is held to.
    for job, make_task, must, goal, new_list in (
        ("random crop", crops.random_crops, 2.5, 5, False),
        ("random crop, new list", crops.random_crops, 2, 5, True),
        ("short side, centre crop", crops.centre_crops, 1.5, 3, False),
    ):
        if wanted(job):
            target = Target(must / 1.25, goal / 1.25)
            yield task_row(job, make_task(images), images, target, new_list)
