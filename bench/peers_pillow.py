"""Pillow, whose Lanczos has our definition, and so confirms our result where others cannot."""

from collections.abc import Iterator

import numpy as np
from library import Array
from measure import Peer
from PIL import Image


def peers(job: str, image: Array, shape: tuple[int, ...]) -> Iterator[Peer]:
    if job.startswith("lanczos"):
        source = Image.fromarray(image)

        def run() -> Image.Image:
            return source.resize((shape[1], shape[0]), Image.Resampling.LANCZOS)

        yield Peer("Pillow", run, lambda: np.asarray(run()))
