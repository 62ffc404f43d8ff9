"""PyTorch's CUDA tensors through a chain, beside the library's own images on CUDA and OpenCL."""

import functools
import itertools
from collections.abc import Callable, Iterator

import crops
import jobs
import numpy as np
import torch
from crops import SIDE, Task
from library import Array
from measure import Row, check_same, milliseconds

import pixfuse
from pixfuse import Chain

WIDTH, HEIGHT = 7680, 4320
wait = torch.cuda.synchronize


def versions() -> dict[str, str]:
    device = next(device for device in pixfuse.devices() if device.id == "cuda:0")
    return {"GPU": f"{device.name} ({device.driver})", "PyTorch": torch.__version__}


def time_resident(device: str, text: str, image: Array, expected: Array) -> float:
    chain, source = Chain(text, device=device), pixfuse.upload(image, device)
    out = chain(source)
    check_same(text, expected, out.numpy())
    return milliseconds(lambda: chain(source, out=out, wait=False), out.wait, 0.05)


def time_tensor(text: str, image: Array, expected: Array) -> float:
    chain, source = Chain(text), torch.from_numpy(image).cuda()
    check_same(text, expected, chain(source).cpu().numpy())
    return milliseconds(lambda: chain(source), wait, 0.05)


def image_row(job: str, text: str, image: Array) -> Row:
    """One column fewer starts the rows at every alignment."""
    on_cpu, odd = Chain(text, device="cpu"), np.ascontiguousarray(image[:, 1:])
    expected = on_cpu(image)
    others = {
        "odd width": time_tensor(text, odd, on_cpu(odd)),
        "DeviceImage": time_resident("cuda", text, image, expected),
        "OpenCL": time_resident("opencl", text, image, expected),
    }
    return Row("tensors", job, time_tensor(text, image, expected), others=others)


def batch_row(job: str, make_task: Callable[[list[Array]], Task], images: list[Array]) -> Row:
    task, tensors = make_task(images), [torch.from_numpy(image).cuda() for image in images]
    chain, draws = Chain(task.chain), itertools.cycle(task.draws)
    expected = crops.singly(Chain(task.chain, device="cpu"), images, task.draws[0], np.float32)

    def run() -> torch.Tensor:
        return chain.batch(list(tensors), order="chw", dtype=torch.float16, values=next(draws))

    codes = crops.as_codes(run().cpu().numpy())
    check_same(job, crops.as_codes(expected).astype(np.float64), codes)
    row = Row("tensors", job, milliseconds(run, wait))
    for device in ("cuda", "opencl"):
        resident = pixfuse.upload(images, device)
        out = pixfuse.empty((len(images), 3, SIDE, SIDE), np.float16, device, order="chw")
        call = functools.partial(chain.batch, resident, out=out, order="chw", wait=False)
        row.others["DeviceImage" if device == "cuda" else "OpenCL"] = milliseconds(
            lambda call=call: call(values=next(draws)),  # type: ignore[misc]
            out.wait,
        )
    return row


def rows(wanted: Callable[[str], bool], count: int) -> Iterator[Row]:
    if wanted("small call"):
        yield image_row("small call", jobs.CHAIN, jobs.picture(64, 64))
    for job, task in (("random crop", crops.random_crops), ("centre crop", crops.centre_crops)):
        if wanted(job):
            yield batch_row(job, task, crops.pictures(count))
    image = jobs.picture(WIDTH, HEIGHT)
    for large in jobs.JOBS:
        if large.gpu and wanted(large.name):
            yield image_row(large.name, large.chain, image)
