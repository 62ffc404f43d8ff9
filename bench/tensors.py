"""PyTorch's CUDA tensors: a list of them, one small one, and one that is made of JPEG files."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any, Literal

import crops
import jobs
import numpy as np
from crops import Task
from jobs import Target
from library import Array
from measure import Row, check_same, milliseconds
from peers_batches import torch, torchvision

from pixfuse import Chain

DECODERS: tuple[Literal["auto", "cpu"], ...] = ("auto", "cpu")
FILES_A_SECOND = Target(15_000, 19_000)
CALL_MICROSECONDS = Target(20, 8)


def batch_of(task: Task, items: list[Any], **options: Any) -> Callable[[], Any]:
    """Each call takes a new list and a new seed, and makes a new tensor."""
    chain, seeds = Chain(task.chain), itertools.count()
    options |= {"order": "chw", "dtype": torch.float16, "like": torch.empty(0, device="cuda")}
    return lambda: chain.batch(list(items), seed=next(seeds), **options)


def queued_and_waiting(run: Callable[[], Any]) -> tuple[float, float]:
    wait = torch.cuda.synchronize
    return milliseconds(run, wait), milliseconds(lambda: (run(), wait()))


def time_list(task: Task, images: list[Array], expected: Array) -> tuple[float, float]:
    run = batch_of(task, [torch.from_numpy(image).cuda() for image in images])
    crops.check(task, run().cpu().numpy(), expected)
    return queued_and_waiting(run)


def small_call_row() -> Row:
    image, chain = jobs.picture(64, 64), Chain(jobs.CHAIN)
    tensor = torch.from_numpy(image).cuda()
    check_same("small call", Chain(jobs.CHAIN, device="cpu")(image), chain(tensor).cpu().numpy())
    queued, waiting = queued_and_waiting(functools.partial(chain, tensor))
    must, goal = CALL_MICROSECONDS
    row = Row("batches", "one 64x64 tensor", queued, {"limit": must / 1e3}, Target(1, must / goal))
    row.others["waiting"] = waiting
    return row


def codes_from_libjpeg(files: list[bytes]) -> Array:
    """For each sample of the files as they are decoded."""
    chain = Chain(device="cuda")
    pairs = zip(*(chain.batch(files, stack=False, decode=way) for way in DECODERS), strict=True)
    return np.concatenate([np.abs(one.astype(np.int16) - other).ravel() for one, other in pairs])


def jpeg_row(images: list[Array]) -> Row:
    task, files = crops.RANDOM, [crops.encode(image) for image in images]
    on_gpu, on_cpu = batch_of(task, files), batch_of(task, files, decode="cpu")
    ours, libjpegs = (crops.as_codes(run().cpu().numpy()) for run in (on_gpu, on_cpu))
    apart = codes_from_libjpeg(files)
    if not apart.any():
        raise SystemExit("nvJPEG is not installed")
    must, goal = FILES_A_SECOND
    limit = {"limit": 1e3 * len(files) / must}
    row = Row("batches", "JPEG bytes, random crop", 0, limit, Target(1, goal / must))
    row.confirmed = bool(np.abs(ours - libjpegs).mean() <= 1)
    # One call takes too long for `milliseconds` to queue several.
    row.ours = milliseconds(lambda: [on_gpu() for _ in range(8)], torch.cuda.synchronize, 1) / 8
    row.others["waiting"] = milliseconds(on_gpu, torch.cuda.synchronize)
    row.others["decode=cpu"] = milliseconds(on_cpu, torch.cuda.synchronize)
    if torchvision:
        data = [torch.frombuffer(bytearray(file), dtype=torch.uint8) for file in files]
        decode = functools.partial(torchvision.io.decode_jpeg, data, device="cuda")
        row.others["torchvision, decoding alone"] = milliseconds(decode, torch.cuda.synchronize)
    row.notes.append(f"files of {np.mean([len(file) for file in files]) / 1e3:.0f} kB")
    row.notes.append(f"codes from libjpeg: mean {apart.mean():.2f}, most {apart.max()}")
    return row


def rows(wanted: Callable[[str], bool], images: list[Array]) -> Iterator[Row]:
    if wanted("JPEG bytes, random crop"):
        yield jpeg_row(images)
    if wanted("one 64x64 tensor"):
        yield small_call_row()
