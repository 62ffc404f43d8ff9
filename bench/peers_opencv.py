"""OpenCV, on the CPU or through its OpenCL path."""

from collections.abc import Callable, Iterator
from typing import Any

import cv2
import jobs
import numpy as np
from library import Array
from measure import Peer, nothing


def peers(job: str, image: Array, shape: tuple[int, ...], opencl: bool = False) -> Iterator[Peer]:
    def place(array: Array) -> Any:
        return cv2.UMat(array) if opencl else array

    def spare(dtype: type = np.uint8) -> Any:
        return place(np.zeros(image.shape, dtype))

    source, out = place(image), place(np.zeros(shape, np.uint8))
    first, second = spare(), spare()
    table, edge, size = place(jobs.gamma_table()), cv2.BORDER_REPLICATE, (shape[1], shape[0])

    def blur(given: Any, taps: int, sigma: float, result: Any) -> Any:
        return cv2.GaussianBlur(given, (taps, taps), sigma, dst=result, borderType=edge)

    def gray(given: Any) -> Any:
        return cv2.cvtColor(given, cv2.COLOR_RGB2GRAY, dst=out)

    def resize(method: int) -> Callable[[], Any]:
        return lambda: cv2.resize(source, size, dst=out, interpolation=method)

    floats = [spare(np.float32) for _ in range(3 * (job == "sobel"))]

    def sobel() -> Any:
        across = cv2.Sobel(source, cv2.CV_32F, 1, 0, dst=floats[0], borderType=edge)
        down = cv2.Sobel(source, cv2.CV_32F, 0, 1, dst=floats[1], borderType=edge)
        return cv2.convertScaleAbs(cv2.magnitude(across, down, floats[2]), out, 0.25)

    def convert(code: int) -> Callable[[], Any]:
        return lambda: cv2.cvtColor(source, code, dst=out)

    curve = place(jobs.curve_table())
    square, weights = np.ones((15, 15), np.uint8), jobs.convolution()
    turn = jobs.rotation(image.shape, shape)
    runs: dict[str, Callable[[], Any]] = {
        "chain": lambda: gray(blur(cv2.LUT(source, table, dst=first), 3, 0, second)),
        "to(hsv)": convert(cv2.COLOR_RGB2HSV_FULL),
        "from(hsv)": convert(cv2.COLOR_HSV2RGB_FULL),
        "to(lab)": convert(cv2.COLOR_RGB2Lab),
        "to(ycbcr)": convert(cv2.COLOR_RGB2YCrCb),
        "levels": lambda: cv2.transform(source, jobs.STRETCH * [1, 1, 1, 255], dst=out),
        "curves": lambda: cv2.LUT(source, curve, dst=out),
        **dict.fromkeys(
            ("disc(2)", "disc(10)", "cross(1)"),
            lambda: cv2.erode(source, jobs.structuring(job), dst=out),
        ),
        "open(1)": lambda: cv2.morphologyEx(source, cv2.MORPH_OPEN, square[:3, :3], dst=out),
        "adaptive(7)": lambda: cv2.adaptiveThreshold(
            source, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 15, 4, dst=out
        ),
        "demosaic": convert(cv2.COLOR_BayerRGGB2RGB),
        "gamma": lambda: cv2.LUT(source, table, dst=out),
        "blur3": lambda: blur(source, 3, 0, out),
        "gray": lambda: gray(source),
        "blur(2)": lambda: blur(source, 13, 2, out),
        "blur(8)": lambda: blur(source, 49, 8, out),
        "median(1)": lambda: cv2.medianBlur(source, 3, dst=out),
        "median(2)": lambda: cv2.medianBlur(source, 5, dst=out),
        "bilateral": lambda: cv2.bilateralFilter(source, 9, 25.5, 2, dst=out, borderType=edge),
        "area 0.25": resize(cv2.INTER_AREA),
        "lanczos 2": resize(cv2.INTER_LANCZOS4),
        "box(15)": lambda: cv2.blur(source, (31, 31), dst=out, borderType=edge),
        "erode(7)": lambda: cv2.erode(source, square, dst=out, borderType=edge),
        "sobel": sobel,
        "convolve 5x5": lambda: cv2.filter2D(source, -1, weights, dst=out, borderType=edge),
        "sharpen": lambda: cv2.addWeighted(source, 2, blur(source, 7, 1, first), -1, 0, dst=out),
        "rotate(30)": lambda: cv2.warpAffine(source, turn, size, dst=out),
    }
    if job in runs:
        run = runs[job]
        yield Peer(
            "OpenCV",
            run,
            lambda: np.asarray(run().get() if opencl else run()),
            cv2.ocl.finish if opencl else nothing,
            # Its Lanczos has four lobes, not three.
            named=job == "lanczos 2" and not opencl,
        )
