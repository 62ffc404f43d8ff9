"""JPEG files in memory to random crops in a CHW f32 tensor, on one thread.

We draw a new crop for each file of each call. All peers but Albumentations are handed theirs, and
write into a tensor that exists where they can.
"""

import functools
import io
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import crops
import cv2
import numpy as np
from crops import DEVIATION, MEAN, RANDOM, SEEDS, SIDE, Region
from jobs import Target
from library import Array
from measure import Peer, Row, add_peers, in_turns
from peers_batches import optional, torch, torchvision
from PIL import Image

from pixfuse import Chain

TARGET = Target(1.4, 2.5)
FILES, FILE_BYTES, SIZE = 16, 100_000, (500, 375)
GAIN, OFFSET = 1 / (255 * DEVIATION), -MEAN / DEVIATION

# Makes one tensor of a file's region.
Loader = Callable[[bytes, Region, Array], object]


def standardize(planes: Array, out: Array) -> None:
    out[...] = planes
    np.multiply(out, GAIN, out)
    np.add(out, OFFSET, out)


def decode(file: bytes) -> Any:
    return cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR_RGB)


def by_opencv() -> Loader:
    scaled, planes = np.empty((SIDE, SIDE, 3), np.uint8), np.empty((3, SIDE, SIDE), np.uint8)

    def load(file: bytes, region: Region, out: Array) -> None:
        left, top, right, bottom = region.box
        cv2.resize(decode(file)[top:bottom, left:right], (SIDE, SIDE), scaled)
        if region.flipped:
            cv2.flip(scaled, 1, scaled)
        cv2.split(scaled, list(planes))
        standardize(planes, out)

    return load


def by_pillow(file: bytes, region: Region, out: Array) -> None:
    part = Image.open(io.BytesIO(file)).crop(region.box)
    scaled = part.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    if region.flipped:
        scaled = scaled.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    standardize(np.asarray(scaled).transpose(2, 0, 1), out)


def by_torchvision(file: bytes, region: Region, out: Array) -> None:
    left, top, right, bottom = region.box
    image = torchvision.io.decode_jpeg(torch.frombuffer(bytearray(file), dtype=torch.uint8))
    scaled = torchvision.transforms.v2.functional.resized_crop(
        image, top, left, bottom - top, right - left, [SIDE, SIDE], antialias=True
    ).numpy()
    standardize(scaled[..., ::-1] if region.flipped else scaled, out)


def by_albumentations(library: Any, draws: bool) -> Loader:
    """Without `draws` it takes the region, so that its result can be checked."""
    drawing = library.Compose(
        [library.RandomResizedCrop((SIDE, SIDE)), library.HorizontalFlip(), library.Normalize()]
    )

    def given(region: Region) -> Any:
        crop, flip = library.Crop(*region.box), library.HorizontalFlip(p=float(region.flipped))
        return library.Compose([crop, library.Resize(SIDE, SIDE), flip, library.Normalize()])

    def load(file: bytes, region: Region, out: Array) -> None:
        steps = drawing if draws else given(region)
        out[...] = steps(image=decode(file))["image"].transpose(2, 0, 1)

    return load


def peers(files: list[bytes], regions: list[list[Region]]) -> Iterator[Peer]:
    out = np.empty((len(files), 3, SIDE, SIDE), np.float32)

    def load_all(load: Loader, chosen: list[Region]) -> Array:
        for arguments in zip(files, chosen, out, strict=True):
            load(*arguments)
        return out

    def peer(name: str, timed: Loader, checked: Loader | None = None) -> Peer:
        turns = itertools.cycle(regions)
        return Peer(
            name,
            lambda: load_all(timed, next(turns)),
            lambda: crops.as_codes(load_all(checked or timed, regions[0])),
            named=True,  # some do not antialias
        )

    yield peer("OpenCV", by_opencv())
    yield peer("Pillow", by_pillow)
    if library := optional("albumentations"):
        yield peer("Albumentations", *(by_albumentations(library, way) for way in (True, False)))
    if optional("torchvision.transforms.v2"):
        torch.set_num_threads(1)
        yield peer("torchvision", by_torchvision)


def job_row(job: str, files: list[bytes], at_once: int) -> Row:
    """In milliseconds for each file."""
    images = [decode(file) for file in files]
    chain, seeds = Chain(RANDOM.chain, device="cpu", threads=1), itertools.cycle(range(SEEDS))
    out = np.empty((len(files), 3, SIDE, SIDE), np.float32)

    def run() -> None:
        seed = next(seeds)
        for first in range(0, len(files), at_once):
            some = slice(first, first + at_once)
            chain.batch(files[some], order="chw", out=out[some], seed=seed, index=first)

    run()
    crops.check(RANDOM, out, crops.expected(RANDOM, images))
    ours = crops.as_codes(out)
    others = list(peers(files, [crops.regions(RANDOM, images, seed) for seed in range(SEEDS)]))
    times = in_turns({"ours": run, **{peer.name: peer.run for peer in others}})
    row = Row("models", job, times["ours"] / len(files), {}, TARGET)
    add_peers(row, ours, others, time_of=lambda peer: times[peer.name] / len(files))
    row.notes.append(f"files of {np.mean([len(file) for file in files]) / 1e3:.0f} kB")
    return row


def files_of(photo: Path | None) -> list[bytes]:
    """Parts of the photograph, at the quality that brings them nearest to FILE_BYTES."""
    if not photo:
        return [crops.encode(image) for image in crops.pictures(FILES)]
    whole = decode(photo.read_bytes())
    height, width = (side // 2 for side in whole.shape[:2])
    corners = np.random.default_rng(1).integers(0, (height, width), (FILES, 2))
    images = [
        cv2.resize(whole[y : y + height, x : x + width], SIZE, interpolation=cv2.INTER_AREA)
        for y, x in corners
    ]
    sets = ([crops.encode(image, quality) for image in images] for quality in range(80, 101, 2))
    return min(sets, key=lambda files: abs(sum(map(len, files)) - FILES * FILE_BYTES))


def rows(wanted: Callable[[str], bool], photo: Path | None) -> Iterator[Row]:
    cv2.setNumThreads(1)
    cv2.ocl.setUseOpenCL(False)
    files = functools.cache(lambda: files_of(photo))
    for job, at_once in (("JPEG bytes, random crop", FILES), ("JPEG bytes, one to a call", 1)):
        if wanted(job):
            yield job_row(job, files(), at_once)
