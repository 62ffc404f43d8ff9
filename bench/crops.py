"""A ragged batch of photographs' sizes, and two ways to make a model's input of it."""

import io
from typing import Any, NamedTuple

import jobs
import numpy as np
from library import Array
from PIL import Image

from pixfuse import Chain

COUNT, SIDE = 256, 224
# In codes: each device may be one off, and half precision adds a little.
TOLERANCE = 2
MEAN = np.array([0.485, 0.456, 0.406], np.float32)[:, None, None]
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)[:, None, None]
# Peers take the crops of so many seeds in turn, so that drawing them is not timed for them.
SEEDS = 16
QUALITY = 83  # which makes files of about 100 kB of `pictures`


class Task(NamedTuple):
    chain: str
    cubic: bool = False


RANDOM = Task(f"random_crop({SIDE}) | flip(chance=0.5) | standardize(imagenet)")
CENTRE = Task(
    f"resize(short={SIDE}, method=cubic) | crop(width={SIDE}, height={SIDE}, gravity=center)"
    " | standardize(imagenet)",
    cubic=True,
)


class Region(NamedTuple):
    """Of a source: what becomes the result. A left beyond the right flips."""

    top: float
    left: float
    bottom: float
    right: float

    @property
    def flipped(self) -> bool:
        return self.left > self.right

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom, in whole pixels."""
        left, right = sorted((round(self.left), round(self.right)))
        return left, round(self.top), right, round(self.bottom)


def pictures(count: int) -> list[Array]:
    """500 on the long side and 280 to 470 on the short; every third stands upright."""
    shorts = np.random.default_rng(2).integers(280, 471, count).tolist()
    sheet = jobs.picture(500 + count, 500)
    sizes = [(500, short) if i % 3 == 0 else (short, 500) for i, short in enumerate(shorts)]
    return [sheet[:height, i : i + width].copy() for i, (height, width) in enumerate(sizes)]


def encode(image: Array, quality: int = QUALITY) -> bytes:
    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=quality)
    return file.getvalue()


def regions(task: Task, images: list[Array], seed: int) -> list[Region]:
    """Those that our chain takes."""
    transforms = (
        Chain(task.chain, device="cpu").augment(images, seed=seed, dtype=np.float32).transforms
    )
    corners = np.linalg.inv(transforms) @ np.array([[0, SIDE], [0, SIDE], [1, 1]])
    return [
        Region(top, left, bottom, right)
        for (left, right), (top, bottom), _ in corners.round(6).tolist()
    ]


def as_codes(tensor: Array) -> Array:
    """The planes of an (N, C, H, W) result, one below the other, from 0 to 255 again."""
    codes: Array = (tensor.astype(np.float32) * DEVIATION + MEAN).reshape(-1, SIDE) * 255
    return codes


def singly(chain: Chain, images: list[Array], dtype: Any) -> Array:
    """What a batch must equal, given the seed 0."""
    return np.stack(
        [chain(image, order="chw", dtype=dtype, seed=0, index=i) for i, image in enumerate(images)]
    )


def expected(task: Task, images: list[Array]) -> Array:
    """The same on the CPU, as codes."""
    return as_codes(singly(Chain(task.chain, device="cpu"), images, np.float32))


def check(task: Task, tensor: Array, codes: Array) -> None:
    worst = np.abs(as_codes(tensor) - codes).max()
    if not worst <= TOLERANCE:
        raise SystemExit(
            f"{task.chain}: the batch and the CPU's single calls differ by {worst} codes"
        )
