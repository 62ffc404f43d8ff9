"""NVIDIA's NPP through ctypes, on memory from PyTorch."""

import ctypes as c
import functools
import os
from collections.abc import Callable, Iterator
from typing import Any

import jobs
import numpy as np
import torch
from library import Array
from measure import Peer

REPLICATE, MASK_3X3, LINEAR, SUPER, LANCZOS, RGGB = 2, 200, 2, 8, 16, 1


class Pair(c.Structure):
    """NppiSize and NppiPoint."""

    _fields_ = (("x", c.c_int), ("y", c.c_int))


class Rect(c.Structure):
    _fields_ = (("corner", Pair), ("size", Pair))


class Context(c.Structure):
    _fields_ = (
        ("stream", c.c_void_p),
        ("device", c.c_int),
        ("processors", c.c_int),
        ("threads_per_processor", c.c_int),
        ("threads_per_block", c.c_int),
        ("shared_per_block", c.c_size_t),
        ("major", c.c_int),
        ("minor", c.c_int),
        ("flags", c.c_uint),
        ("reserved", c.c_int),
    )


@functools.cache
def _libraries() -> list[c.CDLL]:
    folder = os.path.join(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "lib64")
    names = ("c", "icc", "idei", "if", "ig", "im")
    return [c.CDLL(os.path.join(folder, f"libnpp{name}.so"), c.RTLD_GLOBAL) for name in names]


def version() -> str:
    function = _libraries()[0].nppGetLibVersion
    function.restype = c.POINTER(c.c_int * 3)
    return ".".join(map(str, function().contents))


def bind(name: str, *arguments: Any, context: bool = True) -> Callable[[], None]:
    symbol = f"nppi{name}{'_Ctx' * context}"
    function = next(
        getattr(library, symbol) for library in _libraries() if hasattr(library, symbol)
    )
    values = [c.c_void_p(x.data_ptr()) if torch.is_tensor(x) else x for x in arguments]
    if context:
        gpu = torch.cuda.get_device_properties(0)
        limits = (gpu.multi_processor_count, gpu.max_threads_per_multi_processor, 1024, 49152)
        values.append(Context(None, 0, *limits, gpu.major, gpu.minor))

    # The default keeps the tensors alive.
    def run(_tensors: object = arguments) -> None:
        status = function(*values)
        if status < 0:
            raise RuntimeError(f"{symbol} gave {status}")

    return run


def peers(job: str, image: Array, shape: tuple[int, ...]) -> Iterator[Peer]:
    def upload(array: Array) -> Any:
        return torch.from_numpy(array).cuda()

    source, out = upload(image), upload(np.zeros(shape, np.uint8))
    size, out_size, origin = Pair(*image.shape[1::-1]), Pair(*shape[1::-1]), Pair(0, 0)
    step, out_step = source.stride(0), out.stride(0)
    table = upload(jobs.curve_table() if job == "curves" else jobs.gamma_table())

    def window(name: str, *arguments: Any, given: Any = source, into: Any = out) -> Any:
        ends = (given, step, size, origin, into, step, size)
        return bind(f"{name}_8u_C3R", *ends, *arguments, REPLICATE)

    def gamma(into: Any) -> Any:
        tables = (c.c_void_p * 3)(*[table.data_ptr()] * 3)
        return bind("LUTPalette_8u_C3R", source, step, into, step, size, tables, 8)

    def gray(given: Any) -> Any:
        return bind("RGBToGray_8u_C3C1R", given, step, out, out_step, size)

    def convert(name: str, *arguments: Any) -> Any:
        return bind(f"{name}_8u_C3R", source, step, out, out_step, size, *arguments)

    def chain() -> Any:
        first, second = torch.empty_like(source), torch.empty_like(source)
        blur3 = window("FilterGaussBorder", MASK_3X3, given=first, into=second)
        calls = (gamma(first), blur3, gray(second))
        return lambda: [call() for call in calls]

    def blur(sigma: float) -> Any:
        weights = jobs.gaussian(sigma)
        return window("FilterGaussAdvancedBorder", len(weights), upload(weights))

    def square(radius: int) -> tuple[Pair, Pair]:
        return Pair(2 * radius + 1, 2 * radius + 1), Pair(radius, radius)

    def median(radius: int) -> Any:
        inner, needed = Pair(size.x - 2 * radius, size.y - 2 * radius), c.c_uint()
        bind("FilterMedianGetBufferSize_8u_C3R", inner, square(radius)[0], c.byref(needed))()
        ends = (source[radius:, radius:], step, out[radius:, radius:], step, inner)
        return bind(
            "FilterMedian_8u_C3R", *ends, *square(radius), source.new_empty(needed.value + 1)
        )

    def shaped() -> Any:
        mask = jobs.structuring(job)
        return window("ErodeBorder", upload(mask), *square(len(mask) // 2))

    def opening() -> Any:
        between = torch.empty_like(source)
        calls = (
            window("FilterMinBorder", *square(1), into=between),
            window("FilterMaxBorder", *square(1), given=between),
        )
        return lambda: [call() for call in calls]

    def adaptive() -> Any:
        ends = (source, step, size, origin, out, out_step, size)
        settings = (square(7)[0], c.c_float(3.5), c.c_uint8(255), c.c_uint8(0), REPLICATE)
        return bind("FilterThresholdAdaptiveBoxBorder_8u_C1R", *ends, *settings)

    def demosaic() -> Any:
        reading = (source, step, size, Rect(origin, size))
        return bind("CFAToRGB_8u_C1C3R", *reading, out, out_step, RGGB, 0)

    def resize(method: int) -> Any:
        reading = (source, step, size, Rect(origin, size))
        return bind(
            "Resize_8u_C3R", *reading, out, out_step, out_size, Rect(origin, out_size), method
        )

    def lanczos(method: int) -> Any:
        ends = (source, size, step, Rect(origin, size), out, out_step, Rect(origin, out_size))
        placement = map(c.c_double, (out_size.x / size.x, out_size.y / size.y, 0, 0))
        return bind("ResizeSqrPixel_8u_C3R", *ends, *placement, method)

    def sharpen() -> Any:
        radius, sigma, needed = c.c_float(3), c.c_float(1), c.c_int()
        bind("FilterUnsharpGetBufferSize_8u_C3R", radius, sigma, c.byref(needed), context=False)()
        settings = (radius, sigma, c.c_float(1), c.c_float(0), REPLICATE)
        ends = (source, step, origin, out, step, size)
        return bind(
            "FilterUnsharpBorder_8u_C3R", *ends, *settings, source.new_empty(needed.value + 1)
        )

    def rotate() -> Any:
        turn = (c.c_double * 6)(*jobs.rotation(image.shape, shape).ravel())
        ends = (source, size, step, Rect(origin, size), out, out_step, Rect(origin, out_size))
        return bind("WarpAffine_8u_C3R", *ends, turn, LINEAR)

    def result() -> Any:
        return out.cpu().numpy()

    makers: dict[str, Callable[[], Any]] = {
        "chain": chain,
        "to(hsv)": lambda: convert("RGBToHSV"),
        "from(hsv)": lambda: convert("HSVToRGB"),
        "to(lab)": lambda: convert("BGRToLab"),
        "to(ycbcr)": lambda: convert("RGBToYCbCr"),
        "levels": lambda: convert(
            "ColorTwist32f", (c.c_float * 12)(*(jobs.STRETCH * [1, 1, 1, 255]).ravel())
        ),
        "curves": lambda: gamma(out),
        "gamma": lambda: gamma(out),
        "blur3": lambda: window("FilterGaussBorder", MASK_3X3),
        "gray": lambda: gray(source),
        "fill": lambda: bind("Set_8u_C4R", (c.c_uint8 * 4)(255, 0, 0, 128), out, out_step, size),
        "blur(2)": lambda: blur(2),
        "blur(8)": lambda: blur(8),
        "median(1)": lambda: median(1),
        "median(2)": lambda: median(2),
        "bilateral": lambda: window(
            "FilterBilateralGaussBorder", 4, 1, c.c_float(25.5**2), c.c_float(4)
        ),
        "area 0.25": lambda: resize(SUPER),
        "lanczos 0.37": lambda: lanczos(LANCZOS),
        "lanczos 2": lambda: lanczos(LANCZOS),
        "box(15)": lambda: window("FilterBoxBorder", *square(15)),
        "erode(7)": lambda: window("FilterMinBorder", *square(7)),
        "convolve 5x5": lambda: window("FilterBorder32f", upload(jobs.convolution()), *square(2)),
        "sharpen": sharpen,
        **dict.fromkeys(("disc(2)", "disc(10)", "cross(1)"), shaped),
        "open(1)": opening,
        "adaptive(7)": adaptive,
        "demosaic": demosaic,
        "rotate(30)": rotate,
    }
    if job in makers:
        # Its bilateral weighs each channel apart, its chain rounds three times, and its 3x3
        # Gaussian has a sigma of 1 in place of binomial weights. Its Lab takes linear BGR, and
        # its YCbCr has video's range.
        named = job in ("bilateral", "chain", "blur3", "to(lab)", "to(ycbcr)")
        # It also demosaics along edges, and may round a mean before it compares.
        named |= job in ("demosaic", "adaptive(7)")
        yield Peer("NPP", makers[job](), result, torch.cuda.synchronize, named)
    if job == "blur3":
        run = window("FilterGaussAdvancedBorder", 3, upload(np.array([1, 2, 1], np.float32) / 4))
        yield Peer("NPP with these weights", run, result, torch.cuda.synchronize)
