"""An image in memory to a model's CHW f32 tensor, on one thread, beside the fastest resizers.

Each peer gets the image in its own type, makes only the pixels that it must, and writes into
buffers that exist.
"""

import functools
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import cv2
import cykooz_resizer as fir
import jobs
import numpy as np
import pic_scale
from jobs import Target
from library import Array
from measure import Peer, Row, add_peers, in_turns
from PIL import Image

from pixfuse import Chain

MEAN = np.array([0.485, 0.456, 0.406], np.float32)[:, None, None]
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)[:, None, None]
SHORT, SIDE, FRAME, BORDER = 256, 224, 640, 114
PILLOW_METHODS = {"linear": "BILINEAR", "cubic": "BICUBIC"}

Calls = Callable[[], Array]


def standardizer() -> Callable[[Array], Array]:
    """The quickest way in NumPy: convert and transpose, and then two passes in place."""
    out = np.empty((3, SIDE, SIDE), np.float32)
    gain, offset = 1 / (255 * DEVIATION), -MEAN / DEVIATION

    def run(pixels: Array) -> Array:
        out[...] = pixels.transpose(2, 0, 1)
        np.multiply(out, gain, out)
        np.add(out, offset, out)
        return out

    return run


class Framing(NamedTuple):
    size: tuple[int, int]
    """Of the scaled image."""
    left: int
    top: int
    box: tuple[float, float, float, float]
    """The crop's left, top, right and bottom in the source."""


def framing_of(image: Array) -> Framing:
    height, width = image.shape[:2]
    size = width * SHORT // min(width, height), height * SHORT // min(width, height)
    left, top = (round((side - SIDE) / 2) for side in size)
    across, down = width / size[0], height / size[1]
    box = left * across, top * down, (left + SIDE) * across, (top + SIDE) * down
    return Framing(size, left, top, box)


def by_pillow(image: Array, method: str) -> Calls:
    source, box, finish = Image.fromarray(image), framing_of(image).box, standardizer()
    kernel = Image.Resampling[PILLOW_METHODS[method]]
    return lambda: finish(np.asarray(source.resize((SIDE, SIDE), kernel, box)))


def by_pic_scale(image: Array, method: str) -> Calls:
    source, (size, left, top, _), finish = Image.fromarray(image), framing_of(image), standardizer()
    kernel = getattr(pic_scale.Resampling, PILLOW_METHODS[method])
    plan = pic_scale.Plan(source.size, size, kernel, "RGB")
    return lambda: finish(np.asarray(plan.resize(source))[top : top + SIDE, left : left + SIDE])


def by_fast_image_resize(image: Array, method: str) -> Calls:
    source = fir.ImageData(image.shape[1], image.shape[0], fir.PixelType.U8x3, image.tobytes())
    target, resizer = fir.ImageData(SIDE, SIDE, fir.PixelType.U8x3), fir.Resizer()
    left, top, right, bottom = framing_of(image).box
    kernel = fir.FilterType.bilinear if method == "linear" else fir.FilterType.catmull_rom
    options = fir.ResizeOptions(
        fir.ResizeAlg.convolution(kernel), False, fir.CropBox(left, top, right - left, bottom - top)
    )
    finish = standardizer()

    def run() -> Array:
        resizer.resize(source, target, options)
        return finish(np.frombuffer(target.get_buffer(), np.uint8).reshape(SIDE, SIDE, 3))

    return run


def by_opencv(image: Array, finish: str) -> Calls:
    """Scales straight into a frame whose border is written once."""
    height = round(image.shape[0] * FRAME / image.shape[1])
    frame = np.full((FRAME, FRAME, 3), BORDER, np.uint8)
    inside = frame[(FRAME - height) // 2 :][:height]
    planes, out = np.empty((3, FRAME, FRAME), np.uint8), np.empty((3, FRAME, FRAME), np.float32)

    def run() -> Array:
        cv2.resize(image, (FRAME, height), inside, interpolation=cv2.INTER_LINEAR)
        if finish == "blob":
            blob: Array = cv2.dnn.blobFromImage(frame, 1 / 255)[0]
            return blob
        cv2.split(frame, list(planes))
        np.multiply(planes, np.float32(1 / 255), out)
        return out

    return run


class Job(NamedTuple):
    name: str
    chain: str
    size: tuple[int, int]
    target: Target
    peers: dict[str, Callable[[Array], Calls]]


def model_jobs() -> Iterator[Job]:
    resizers = {
        "fast_image_resize": by_fast_image_resize,
        "pic-scale": by_pic_scale,
        "Pillow": by_pillow,
    }
    for match, target in (("none", Target(2.5, 4)), ("pillow", Target(1.5, 3))):
        for method in PILLOW_METHODS:
            yield Job(
                f"centre crop, {method}" + ", match=pillow" * (match != "none"),
                f"resize(short={SHORT}, method={method}, match={match})"
                f" | crop(width={SIDE}, height={SIDE}, gravity=center) | standardize(imagenet)",
                (500, 375),
                target,
                {name: functools.partial(make, method=method) for name, make in resizers.items()},
            )
    text = f"fit({FRAME}, {FRAME}, contain, color='#727272', method=linear, antialias=false)"
    peers: dict[str, Callable[[Array], Calls]] = {
        "OpenCV": functools.partial(by_opencv, finish="planes"),
        "OpenCV blobFromImage": functools.partial(by_opencv, finish="blob"),
    }
    for width, height in ((1920, 1080), (1600, 1200)):
        yield Job(f"letterbox, {width}x{height}", text, (width, height), Target(2, 4), peers)


def job_row(job: Job, image: Array) -> Row:
    def as_codes(tensor: Array) -> Array:
        plain = tensor * DEVIATION + MEAN if "standardize" in job.chain else tensor
        codes: Array = 255 * plain.reshape(-1, tensor.shape[-1])
        return codes

    chain = Chain(job.chain, device="cpu", threads=1)
    out = chain(image, order="chw", dtype=np.float32)
    calls = {name: make(image) for name, make in job.peers.items()}
    times = in_turns({"ours": lambda: chain(image, order="chw", out=out), **calls})
    row = Row("models", job.name, times["ours"], {}, job.target)
    peers = (
        Peer(name, run, functools.partial(as_codes, run().copy())) for name, run in calls.items()
    )
    add_peers(row, as_codes(out), peers, time_of=lambda peer: times[peer.name])
    return row


def versions() -> dict[str, str]:
    names = {"fast_image_resize": "cykooz.resizer", "pic-scale": "pic-scale", "Pillow": "pillow"}
    return {name: metadata.version(package) for name, package in names.items()}


def rows(wanted: Callable[[str], bool], photo: Path | None) -> Iterator[Row]:
    cv2.setNumThreads(1)
    cv2.ocl.setUseOpenCL(False)
    whole = cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB) if photo else None
    for job in model_jobs():
        if not wanted(job.name):
            continue
        if whole is None:
            yield job_row(job, jobs.picture(*job.size))
        else:
            yield job_row(job, cv2.resize(whole, job.size, interpolation=cv2.INTER_AREA))
