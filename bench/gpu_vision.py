"""The GPU's rows for gathers and whole-image passes, beside NPP and OpenCV's OpenCL path."""

import ctypes as c
import functools
from collections.abc import Callable, Iterator
from typing import Any

import cv2
import jobs
import numpy as np
import torch
import vision
from library import Array
from measure import API_NAMES, Peer, Row, add_peers, check_same, milliseconds
from peers_npp import LINEAR, MASK_3X3, REPLICATE, Pair, Rect, bind

import pixfuse

CHAINS = {
    "remap": "remap($map)",
    "undistort": vision.UNDISTORT,
    "canny": vision.CANNY,
    "distance": "distance",
    "clahe": "clahe",
}
SOBEL, NORM_L1 = 0, 1


def source_for(job: str, width: int, height: int) -> Array:
    if job in ("remap", "undistort"):
        return jobs.picture(width, height)
    soft: Array = cv2.GaussianBlur(jobs.picture(width, height, 1), (0, 0), 1.5)
    return (soft > 80).astype(np.uint8) if job == "distance" else soft


def npp(job: str, image: Array, expected: Array) -> Iterator[Peer]:
    source, out = torch.from_numpy(image).cuda(), torch.from_numpy(np.zeros_like(expected)).cuda()
    size, origin, needed = Pair(*image.shape[1::-1]), Pair(0, 0), c.c_size_t()
    step, into = source.stride(0), (out, out.stride(0) * expected.itemsize)
    settings: tuple[Any, ...]
    if job in ("remap", "undistort"):
        x, y = (torch.from_numpy(p).cuda() for p in cv2.split(vision.lens_map(size.x, size.y)))
        settings = (x, 4 * size.x, y, 4 * size.x, *into, size, LINEAR)
        run = bind("Remap_8u_C3R", source, size, step, Rect(origin, size), *settings)
    elif job == "canny":
        bind("FilterCannyBorderGetBufferSize", size, c.byref(needed), context=False)()
        settings = (SOBEL, MASK_3X3, 50, 150, NORM_L1, REPLICATE, source.new_empty(needed.value))
        run = bind("FilterCannyBorder_8u_C1R", source, step, size, origin, *into, size, *settings)
    elif job == "distance":
        bind("DistanceTransformPBAGetBufferSize", size, c.byref(needed), context=False)()
        settings = (0, 0, *(None, 0) * 3, *into, size, source.new_empty(needed.value))
        run = bind("DistanceTransformPBA_8u32f_C1R", source, step, *settings)
    else:
        return
    # Its Canny does not follow an edge to its end.
    yield Peer("NPP", run, lambda: out.cpu().numpy(), torch.cuda.synchronize, job == "canny")


def opencv(job: str, image: Array, expected: Array) -> Iterator[Peer]:
    source: Any = cv2.UMat(image)
    out: Any = cv2.UMat(np.zeros_like(expected))
    places: Any = cv2.UMat(vision.lens_map(*image.shape[1::-1]))
    runs: dict[str, Callable[[], Any]] = {
        "remap": lambda: cv2.remap(source, places, cv2.UMat(), cv2.INTER_LINEAR, out),
        "canny": lambda: cv2.Canny(source, 50, 150, out),
        "clahe": lambda: vision.CLAHE.apply(source, out),
    }
    if run := runs.get("remap" if job == "undistort" else job):
        yield Peer("OpenCV", run, lambda: np.asarray(run().get()), cv2.ocl.finish)


def time_on(api: str, job: str, image: Array, inputs: dict[str, Array], expected: Array) -> float:
    chain, source = pixfuse.Chain(CHAINS[job], device=api), pixfuse.upload(image, api)
    held = {name: pixfuse.upload(array, api) for name, array in inputs.items()}
    out = chain(source, inputs=held)
    check_same(job, expected, out.numpy())
    return milliseconds(
        functools.partial(chain, source, inputs=held, out=out, wait=False), out.wait
    )


def rows(wanted: Callable[[str], bool], width: int, height: int, per_byte: float) -> Iterator[Row]:
    for job in filter(wanted, CHAINS):
        image = source_for(job, width, height)
        inputs = {"map": vision.lens_map(width, height)} if job == "remap" else {}
        expected = pixfuse.Chain(CHAINS[job], device="cpu")(image, inputs=inputs)
        row = Row("gpu", job, time_on("cuda", job, image, inputs, expected))
        for api, name in API_NAMES.items():
            row.others[name] = time_on(api, job, image, inputs, expected)
        row.target = jobs.Target(1, 3)
        row.ceiling = per_byte * sum(a.nbytes for a in (image, expected, *inputs.values()))
        add_peers(row, expected, [*npp(job, image, expected), *opencv(job, image, expected)])
        yield row
