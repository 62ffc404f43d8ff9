"""libvips, from memory to memory."""

from collections.abc import Callable, Iterator
from typing import Any

import jobs
import numpy as np
import pyvips
from library import Array
from measure import Peer


def peers(job: str, image: Array, shape: tuple[int, ...]) -> Iterator[Peer]:
    pyvips.cache_set_max(0)
    source = pyvips.Image.new_from_array(image)
    table = pyvips.Image.new_from_array(jobs.gamma_table()[None, :])
    height, width = shape[:2]

    def mask(rows: list[list[int]]) -> Any:
        return pyvips.Image.new_from_list(rows, scale=float(np.sum(rows)))

    def blur3(given: Any) -> Any:
        return given.conv(mask([[1, 2, 1], [2, 4, 2], [1, 2, 1]]), precision="integer")

    def gray(given: Any) -> Any:
        return given.recomb([list(jobs.LUMA)]).cast("uchar")

    def blur(sigma: float) -> Any:
        # This cut-off gives a radius of three sigmas.
        return source.gaussblur(sigma, min_ampl=0.011, precision="integer")

    def resize() -> Any:
        factors = {"vscale": height / image.shape[0], "kernel": "lanczos3", "gap": 0}
        return source.resize(width / image.shape[1], **factors)

    def rotate() -> Any:
        turn = jobs.rotation(image.shape, shape)
        area = [0, 0, width, height]
        return source.affine(
            turn[:, :2].ravel().tolist(), oarea=area, odx=turn[0, 2], ody=turn[1, 2]
        )

    images: dict[str, Callable[[], Any]] = {
        "chain": lambda: gray(blur3(source.maplut(table))),
        "gamma": lambda: source.maplut(table),
        "blur3": lambda: blur3(source),
        "gray": lambda: gray(source),
        "blur(2)": lambda: blur(2),
        "blur(8)": lambda: blur(8),
        "median(1)": lambda: source.median(3),
        "area 0.25": lambda: source.shrink(4, 4),
        "lanczos 0.37": resize,
        "box(15)": lambda: source.convsep(mask([[1] * 31]), precision="integer"),
        "convolve 5x5": lambda: source.conv(mask(jobs.WEIGHTS), precision="integer"),
        "sharpen": lambda: (source * 2 - blur(1)).cast("uchar"),
        "rotate(30)": rotate,
    }
    if job in images:

        def run() -> Any:
            return images[job]().write_to_memory()

        # Its 8-bit weights are a little coarse, but it is the usual tool for these.
        caveat = "rounds the outer taps to zero" if job == "blur(8)" else ""
        yield Peer(
            "libvips", run, lambda: np.frombuffer(run(), np.uint8), named=True, caveat=caveat
        )
