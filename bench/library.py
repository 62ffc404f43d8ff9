"""The built C library through ctypes, which also reaches textures and pinned memory."""

import ctypes as c
import functools
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BUILD = Path(os.environ.get("PIXFUSE_BUILD", Path(__file__).resolve().parent.parent / "build"))
DTYPES = (np.uint8, np.uint16, np.float32)
RGB, RGBA, GRAY, GRAY_ALPHA, NV12 = 0, 2, 6, 7, 11
LAYOUTS = {1: GRAY, 2: GRAY_ALPHA, 3: RGB, 4: RGBA}
ON_HOST, ON_DEVICE = 0, 1


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char * 4092))


class Image(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        *_fields(c.c_int32, "width height"),
        ("stride", c.c_ssize_t),
        *_fields(c.c_int, "type layout"),
        ("chroma", c.c_void_p * 2),
        ("chroma_stride", c.c_ssize_t * 2),
        *_fields(c.c_int, "matrix range site"),
        ("storage", c.c_void_p),
        ("reserved", c.c_void_p * 4),
    )


class DeviceOptions(c.Structure):
    _fields_ = (("size", c.c_size_t), ("threads", c.c_int32))


class DeviceInfo(c.Structure):
    _fields_ = (
        ("id", c.c_char * 32),
        *_fields(c.c_char * 160, "name driver"),
        ("api", c.c_int),
        ("software", c.c_bool),
    )


class RunOptions(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("time", c.c_double),
        ("frame", c.c_int64),
        ("tile", c.c_int32 * 6),
        ("pixels_to_come", c.c_uint64),
        *_fields(c.c_bool, "no_wait time_passes"),
    )


class Description(NamedTuple):
    name: str
    driver: str
    software: bool


@functools.cache
def library() -> c.CDLL:
    loaded = c.CDLL(str(BUILD / "libpixfuse.so"))
    loaded.pxf_device_describe.restype = c.POINTER(DeviceInfo)
    loaded.pxf_chain_pass.restype = c.c_void_p
    loaded.pxf_version.restype = c.c_char_p
    loaded.pxf_image_bytes.restype = c.c_size_t
    return loaded


def call(name: str, *arguments: object) -> None:
    error = Error()
    if getattr(library(), name)(*arguments, c.byref(error)):
        raise RuntimeError(error.message.decode(errors="replace"))


def describe(array: Array) -> Image:
    """A packed (H, W, C) array, which the caller keeps alive."""
    height, width, channels = array.shape
    kind = DTYPES.index(array.dtype.type)
    return Image(array.ctypes.data, width, height, array.strides[0], kind, LAYOUTS[channels])


def array_for(shape: Image) -> Array:
    channels = next(count for count, layout in LAYOUTS.items() if layout == shape.layout)
    return np.zeros((shape.height, shape.width, channels), DTYPES[shape.type])


def shape_of(image: Image) -> Image:
    return Image(None, image.width, image.height, 0, image.type, image.layout, matrix=image.matrix)


def image_bytes(image: Image) -> int:
    return int(library().pxf_image_bytes(c.byref(image)))


def host_bytes(image: Image) -> Array:
    """All the bytes of a host image that the library made."""
    return np.ctypeslib.as_array((c.c_uint8 * image_bytes(image)).from_address(image.data))


class Device:
    def __init__(self, name: str, threads: int = 0) -> None:
        self.handle = c.c_void_p()
        options = DeviceOptions(c.sizeof(DeviceOptions), threads)
        call("pxf_device_open", name.encode(), c.byref(options), c.byref(self.handle))
        info = library().pxf_device_describe(self.handle).contents
        self.info = Description(info.name.decode(), info.driver.decode(), info.software)

    def create(self, shape: Image, place: int = ON_DEVICE) -> Image:
        image = shape_of(shape)
        call("pxf_image_create", self.handle, place, c.byref(image))
        return image

    def upload(self, array: Array, place: int = ON_DEVICE) -> Image:
        image = self.create(describe(array), place)
        copy(describe(array), image)
        return image


def copy(source: Image, target: Image) -> None:
    call("pxf_image_copy", c.byref(source), c.byref(target))


def download(image: Image) -> Array:
    array = array_for(image)
    copy(image, describe(array))
    return array


def destroy(*images: Image) -> None:
    for image in images:
        library().pxf_image_destroy(c.byref(image))


class Chain:
    def __init__(self, device: Device, text: str) -> None:
        self.handle = c.c_void_p()
        self.options = RunOptions(c.sizeof(RunOptions), no_wait=True)
        self._error = Error()
        self._run = library().pxf_chain_run_with
        call("pxf_chain_create", device.handle, text.encode(), None, c.byref(self.handle))

    def __del__(self) -> None:
        library().pxf_chain_destroy(self.handle)

    def output(self, source: Image) -> Image:
        shape = Image()
        call("pxf_chain_output", self.handle, c.byref(source), c.byref(shape))
        return shape

    def run(self, source: Image, target: Image) -> None:
        """Between images on a GPU it returns at once: see `wait`."""
        arguments = map(c.byref, (source, target, self.options, self._error))
        if self._run(self.handle, *arguments):
            raise RuntimeError(self._error.message.decode(errors="replace"))

    def wait(self) -> None:
        call("pxf_chain_wait", self.handle)

    def set(self, step: int, name: str, value: float) -> None:
        call("pxf_chain_set", self.handle, step, name.encode(), c.c_double(value))

    def passes(self) -> int:
        count = 0
        while library().pxf_chain_pass(self.handle, count):
            count += 1
        return count

    def apply(self, array: Array) -> Array:
        result = array_for(self.output(describe(array)))
        self.run(describe(array), describe(result))
        return result
