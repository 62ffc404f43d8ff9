"""7680x4320 on an NVIDIA GPU, beside NPP, torch.compile, CV-CUDA and OpenCV's OpenCL path."""

import ctypes
import functools
import itertools
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import drawing
import gpu_command
import gpu_vision
import jobs
import library
import numpy as np
import peers_cvcuda
import peers_npp
import peers_opencv
import peers_torch
import torch
from jobs import Target
from library import ON_HOST, Array, Chain, Device, Image
from measure import API_NAMES, Row, add_peers, check_same, milliseconds

import pixfuse

WIDTH, HEIGHT = 7680, 4320
COMPILE_SECONDS = 60
KERNELS = {"cuda": "scale.cu", "opencl": "scale.cl", "opengl": "scale.comp"}


def open_gpus() -> dict[str, Device]:
    devices = {api: Device(api) for api in KERNELS}
    for api, device in devices.items():
        if device.info.software:
            raise SystemExit(f"{api} is {device.info.name}, which is not a GPU")
    return devices


def versions() -> dict[str, str]:
    info = Device("cuda").info
    return {
        "GPU": f"{info.name} ({info.driver})",
        "NPP": peers_npp.version(),
        "PyTorch": torch.__version__,
        "OpenCV": cv2.__version__,
        **peers_cvcuda.versions(),
    }


def copy_time() -> float:
    """Milliseconds for each byte that is read or written."""
    source = torch.randint(0, 256, (WIDTH * HEIGHT * 16,), dtype=torch.uint8, device="cuda")
    target = torch.empty_like(source)
    spent = milliseconds(lambda: target.copy_(source), torch.cuda.synchronize)
    return spent / (2 * int(source.numel()))


def time_images(job: str, chain: Chain, source: Image, target: Image, expected: Array) -> float:
    chain.run(source, target)
    chain.wait()
    check_same(job, expected, library.download(target))
    spent = milliseconds(lambda: chain.run(source, target), chain.wait)
    library.destroy(source, target)
    return spent


def time_on(
    device: Device, text: str, image: Array, expected: Array, place: int = library.ON_DEVICE
) -> float:
    source, target = device.upload(image, place), device.create(library.describe(expected), place)
    return time_images(text, Chain(device, text), source, target, expected)


def api_row(name: str, gpus: dict[str, Device], time_of: Callable[[str, Device], float]) -> Row:
    """CUDA's time is ours, and the other APIs stand beside it."""
    times = {api: time_of(api, device) for api, device in gpus.items()}
    return Row("gpu", name, times["cuda"], others={API_NAMES[api]: times[api] for api in API_NAMES})


def all_apis(name: str, text: str, image: Array, expected: Array, gpus: dict[str, Device]) -> Row:
    row = api_row(name, gpus, lambda _, device: time_on(device, text, image, expected))
    row.others["with transfers"] = time_on(gpus["cuda"], text, image, expected, ON_HOST)
    return row


def compile_for_torch(job: jobs.Job, image: Array, cpu: Device) -> bool:
    """In a process of its own, so that all jobs compile side by side into the disk cache."""
    shape = library.array_for(Chain(cpu, job.chain).output(library.describe(image))).shape
    command = [sys.executable, peers_torch.__file__, job.name, *map(str, image.shape + shape)]
    try:
        return subprocess.run(command, timeout=COMPILE_SECONDS).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def bilateral_is_right(image: Array, result: Array) -> bool:
    """No peer has our definition, so a patch is worked out here."""
    patch = image[:136, :136] / 255
    centre, total, weights = patch[4:-4, 4:-4], np.zeros((128, 128, 3)), np.zeros((128, 128, 1))
    for j, i in itertools.product(range(-4, 5), repeat=2):
        other = patch[4 + j : 132 + j, 4 + i : 132 + i]
        weight = np.exp(-(i * i + j * j) / 8 - ((other - centre) ** 2).sum(2, keepdims=True) / 0.02)
        total, weights = total + other * weight, weights + weight
    return bool(np.abs(np.rint(total / weights * 255) - result[4:132, 4:132]).max() <= 1)


def filter_rows(
    wanted: Callable[[str], bool], gpus: dict[str, Device], per_byte: float
) -> Iterator[Row]:
    if "NVIDIA" not in cv2.ocl.Device.getDefault().name():
        raise SystemExit("OpenCV does not see the GPU: set OPENCV_OPENCL_RUNTIME to its loader")
    colour, cpu = jobs.picture(WIDTH, HEIGHT), Device("cpu")
    images = {False: colour, True: colour[..., :1].copy()}
    selected = [job for job in jobs.JOBS if job.gpu and wanted(job.name)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        compiled = list(pool.map(lambda job: compile_for_torch(job, colour, cpu), selected))
    for job, has_torch in zip(selected, compiled, strict=True):
        image = images[job.gray]
        expected = Chain(cpu, job.chain).apply(image)
        row = all_apis(job.name, job.chain, image, expected, gpus)
        row.target = job.gpu
        row.ceiling = per_byte * (image.nbytes * (job.name != "fill") + expected.nbytes)
        peers = itertools.chain(
            peers_npp.peers(job.name, image, expected.shape),
            peers_cvcuda.peers(job.name, image, expected.shape),
            peers_torch.peers(job.name, image, expected.shape) if has_torch else (),
            peers_opencv.peers(job.name, image, expected.shape, opencl=True),
        )
        if not has_torch:
            row.notes.append(f"torch.compile did not finish in {COMPILE_SECONDS} s")
        add_peers(
            row, expected, peers, job.name == "bilateral" and bilateral_is_right(image, expected)
        )
        yield row


def drawing_rows(
    wanted: Callable[[str], bool], gpus: dict[str, Device], per_byte: float
) -> Iterator[Row]:
    """No peer draws on a GPU, so these stand beside a copy."""
    image = jobs.picture(WIDTH, HEIGHT)
    for name in filter(wanted, drawing.CHAINS):
        text = drawing.CHAINS[name]
        row = all_apis(name, text, image, Chain(Device("cpu"), text).apply(image), gpus)
        row.ceiling = row.peers["copy"] = per_byte * 2 * image.nbytes
        yield row


def time_kernel(api: str, device: Device, image: Array) -> float:
    source, target = (library.shape_of(library.describe(image)) for _ in range(2))
    for texture in (source, target):
        library.call("pxf_image_create_texture", device.handle, ctypes.byref(texture))
    library.copy(library.describe(image), source)
    text = f'kernel("{Path(__file__).parent / "kernels" / KERNELS[api]}", alpha=keep)'
    return time_images(text, Chain(device, text), source, target, image * np.float32(0.75))


def float_rows(
    wanted: Callable[[str], bool], gpus: dict[str, Device], per_byte: float
) -> Iterator[Row]:
    image = jobs.picture(WIDTH, HEIGHT, 4).astype(np.float32) / 255
    copy = per_byte * 2 * image.nbytes
    if wanted("gamma, RGBA f32"):
        expected = Chain(Device("cpu"), "gamma(2.2)").apply(image)
        row = all_apis("gamma, RGBA f32", "gamma(2.2)", image, expected, gpus)
        row.peers, row.target, row.ceiling = {"copy": copy}, Target(0.85, 0.95), copy
        yield row
    if wanted("user kernel"):
        row = api_row("user kernel", gpus, lambda api, device: time_kernel(api, device, image))
        row.peers, row.target, row.ceiling = {"copy": copy}, Target(0.8, 0.95), copy
        yield row


def limited_row(job: jobs.Limited, per_byte: float) -> Row:
    image = jobs.picture(3840, 3240, 1)[..., 0] if job.nv12 else jobs.picture(WIDTH, HEIGHT, 4)
    image = image if job.nv12 else np.ascontiguousarray(image[..., : job.channels])
    layout = "nv12" if job.nv12 else None
    expected = pixfuse.Chain(job.chain, device="cpu")(image, layout=layout)
    times = {}
    for api in KERNELS:
        chain, source = (
            pixfuse.Chain(job.chain, device=api),
            pixfuse.upload(image, api, layout=layout),
        )
        out = chain(source)
        check_same(job.name, expected, out.numpy())
        times[api] = milliseconds(functools.partial(chain, source, out=out, wait=False), out.wait)
    row = Row("gpu", job.name, times["cuda"], {"limit": job.must / 1e3})
    row.others = {name: times[api] for api, name in API_NAMES.items()}
    row.target, row.ceiling = (
        Target(1, job.must / job.goal),
        per_byte * (image.nbytes + expected.nbytes),
    )
    return row


def bus_time(size: int) -> float:
    """Milliseconds to move so many pinned bytes up, and as many down at the same time."""
    host = [torch.empty(size, dtype=torch.uint8, pin_memory=True) for _ in range(2)]
    card = [torch.empty(size, dtype=torch.uint8, device="cuda") for _ in range(2)]
    streams = [torch.cuda.Stream() for _ in range(2)]

    def cross() -> None:
        with torch.cuda.stream(streams[0]):
            card[0].copy_(host[0], non_blocking=True)
        with torch.cuda.stream(streams[1]):
            host[1].copy_(card[1], non_blocking=True)

    return milliseconds(cross, torch.cuda.synchronize)


def time_frames(
    device: Device, frame: Array, expected: Array | None, streams: int
) -> tuple[float, Array]:
    """Frames in flight on several threads, each with its own chain, as a video job has them."""
    shape, count = Image(None, 3840, 2160, 0, 0, library.NV12), 20
    lanes = [
        (Chain(device, jobs.CHAIN), device.create(shape, ON_HOST), device.create(shape, ON_HOST))
        for _ in range(streams)
    ]

    def play(lane: tuple[Chain, Image, Image]) -> None:
        for _ in range(count):
            lane[0].run(lane[1], lane[2])

    for chain, source, target in lanes:
        library.host_bytes(source)[:] = frame
        chain.run(source, target)
    result = library.host_bytes(lanes[-1][2]).copy()
    if expected is not None:
        check_same("NV12", expected, result)
    with ThreadPoolExecutor(streams) as pool:
        spent = milliseconds(lambda: list(pool.map(play, lanes)))
    library.destroy(*(image for lane in lanes for image in lane[1:]))
    return spent / (count * streams), result


def video_row(gpus: dict[str, Device]) -> Row:
    frame = jobs.picture(3840, 3240, 1).ravel()
    on_cpu, expected = time_frames(Device("cpu"), frame, None, 1)
    row = api_row("4K NV12 frame", gpus, lambda _, gpu: time_frames(gpu, frame, expected, 3)[0])
    bus = bus_time(frame.nbytes)
    row.peers, row.target, row.ceiling = {"limit": 1}, Target(1, 0.85 / bus), bus
    row.others[f"CPU, {os.cpu_count()} threads"] = on_cpu
    return row


def rows(wanted: Callable[[str], bool]) -> Iterator[Row]:
    gpus, per_byte = open_gpus(), copy_time()
    yield from filter_rows(wanted, gpus, per_byte)
    yield from gpu_vision.rows(wanted, WIDTH, HEIGHT, per_byte)
    yield from drawing_rows(wanted, gpus, per_byte)
    yield from float_rows(wanted, gpus, per_byte)
    yield from (limited_row(job, per_byte) for job in jobs.LIMITED if wanted(job.name))
    if wanted("4K NV12 frame"):
        yield video_row(gpus)
    yield from gpu_command.rows(wanted)
