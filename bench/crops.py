"""A ragged batch of photographs' sizes, and two ways to make a model's input of it."""

from typing import Any, NamedTuple

import jobs
import numpy as np
from library import Array

from pixfuse import Chain

COUNT, SIDE = 256, 224
# In codes: each device may be one off, and half precision adds a little.
TOLERANCE = 2
# Standardising, with one mean and deviation for all channels.
MEAN, DEVIATION = 0.45, 0.225
AFFINE = f"levels({MEAN}, {MEAN + DEVIATION})"

Values = dict[str, Array]


class Task(NamedTuple):
    chain: str
    draws: list[Values]
    """Values for each item. Calls take them in turn, so that drawing them is not timed."""
    cubic: bool


def pictures(count: int) -> list[Array]:
    """500 on the long side and 280 to 470 on the short; every third stands upright."""
    shorts = np.random.default_rng(2).integers(280, 471, count).tolist()
    sheet = jobs.picture(500 + count, 500)
    sizes = [(500, short) if i % 3 == 0 else (short, 500) for i, short in enumerate(shorts)]
    return [sheet[:height, i : i + width].copy() for i, (height, width) in enumerate(sizes)]


def _sides(images: list[Array]) -> tuple[Array, Array]:
    heights, widths = np.array([image.shape[:2] for image in images]).T
    return widths, heights


def random_crops(images: list[Array]) -> Task:
    """Areas from 0.08 to 1 and ratios from 3/4 to 4/3, as torchvision draws them, cut to fit."""
    random, (widths, heights) = np.random.default_rng(3), _sides(images)

    def draw() -> Values:
        area = widths * heights * random.uniform(0.08, 1, len(images))
        ratio = np.exp(random.uniform(np.log(3 / 4), np.log(4 / 3), len(images)))
        width = np.minimum(np.sqrt(area * ratio).astype(int), widths)
        height = np.minimum(np.sqrt(area / ratio).astype(int), heights)
        x, y = random.integers(0, widths - width + 1), random.integers(0, heights - height + 1)
        return {"crop.x": x, "crop.y": y, "crop.width": width, "crop.height": height}

    text = f"crop(0, 0, 1, 1) | resize({SIDE}, {SIDE}, method=linear) | flip | {AFFINE}"
    return Task(text, [draw() for _ in range(16)], cubic=False)


def centre_crops(images: list[Array]) -> Task:
    """The short side becomes SIDE, and the middle of the long one is kept."""
    widths, heights = _sides(images)
    width, height = (side * SIDE // np.minimum(widths, heights) for side in (widths, heights))
    x, y = (np.rint((side - SIDE) / 2).astype(int) for side in (width, height))
    values = {"resize.width": width, "resize.height": height, "crop.x": x, "crop.y": y}
    text = f"resize({SIDE}, {SIDE}, method=cubic) | crop(0, 0, {SIDE}, {SIDE}) | {AFFINE}"
    return Task(text, [values], cubic=True)


def singly(chain: Chain, images: list[Array], values: Values, dtype: Any) -> Array:
    """What a batch must equal."""
    return np.stack(
        [
            chain(image, order="chw", dtype=dtype, values={key: values[key][i] for key in values})
            for i, image in enumerate(images)
        ]
    )


def as_codes(tensor: Array) -> Array:
    """The planes of an (N, C, H, W) result, one below the other, from 0 to 255 again."""
    codes: Array = (tensor.astype(np.float32) * DEVIATION + MEAN).reshape(-1, SIDE) * 255
    return codes


def check(task: Task, tensor: Array, expected: Array) -> None:
    """Against the CPU's result, as codes."""
    worst = np.abs(as_codes(tensor) - expected).max()
    if not worst <= TOLERANCE:
        raise SystemExit(f"{task.chain}: a GPU and the CPU differ by {worst} codes")
