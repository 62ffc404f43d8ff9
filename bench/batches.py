"""Ragged batches on a GPU, from RGB8 on the device to NCHW f16, beside CV-CUDA and torchvision."""

import itertools
from collections.abc import Callable, Iterator

import crops
import letterbox
import numpy as np
import peers_batches
import tensors
from crops import SIDE, Task
from jobs import Target
from library import Array
from measure import API_NAMES, Row, add_peers, milliseconds

import pixfuse
from pixfuse import Chain


def gpus() -> dict[str, pixfuse.Device]:
    """The first device of each API, hardware before software. Ours is the first: CUDA, if any."""
    found: dict[str, pixfuse.Device] = {}
    for device in sorted(
        pixfuse.devices()[1:], key=lambda one: (one.software, "cuda" not in one.id)
    ):
        found.setdefault(device.id.partition(":")[0], device)
    if not found:
        raise SystemExit("there is no GPU")
    first = next(iter(found.values()))
    return {api: one for api, one in found.items() if one.software == first.software}


def versions() -> dict[str, str]:
    device = next(iter(gpus().values()))
    return {"GPU": f"{device.name} ({device.driver})", **peers_batches.versions()}


def time_on(
    device: str, task: Task, images: list[Array], expected: Array, new_list: bool
) -> tuple[float, float]:
    """Milliseconds for a call in a queue of them, and for one that is waited for."""
    chain, resident = Chain(task.chain, device=device), pixfuse.upload(images, device)
    out = pixfuse.empty((len(images), 3, SIDE, SIDE), np.float16, device, order="chw")
    seeds = itertools.count()
    if new_list and device.startswith("cuda"):
        return tensors.time_list(task, images, expected)

    def run(wait: bool = False) -> None:
        items = list(resident) if new_list else resident
        chain.batch(items, out=out, order="chw", seed=next(seeds), wait=wait)

    run()
    crops.check(task, out.numpy(), expected)
    return milliseconds(run, out.wait), milliseconds(lambda: run(wait=True))


def task_row(job: str, task: Task, images: list[Array], target: Target, new_list: bool) -> Row:
    expected = crops.expected(task, images)
    times = {api: time_on(gpu.id, task, images, expected, new_list) for api, gpu in gpus().items()}
    queued, waiting = next(iter(times.values()))
    row = Row("batches", job, queued, others={"waiting": waiting})
    row.others |= {name: times[api][0] for api, name in API_NAMES.items() if api in times}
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
    for job, task, must, goal, new_list in (
        ("random crop", crops.RANDOM, 2.5, 5, False),
        ("random crop, new list", crops.RANDOM, 2, 5, True),
        ("short side, centre crop", crops.CENTRE, 1.5, 3, False),
    ):
        if wanted(job):
            yield task_row(job, task, images, Target(must, goal), new_list)
    yield from letterbox.rows(wanted, gpus())
    if "cuda" in gpus():
        yield from tensors.rows(wanted, images)
