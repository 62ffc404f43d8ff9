"""The devices of this process: each is opened once, and never used across a fork."""

import atexit
import ctypes
import os
import threading
from typing import NamedTuple

from . import _core
from ._core import DeviceHandle
from .errors import DeviceError


class Device(NamedTuple):
    id: str
    """What `Chain(device=...)` takes."""
    name: str
    driver: str
    software: bool
    """A GPU API that runs on the CPU."""
    units: int
    memory_bytes: int


class _Process:
    def __init__(self, inherited_driver: bool) -> None:
        self.inherited_driver = inherited_driver
        self.started_cuda = False
        self.lock = threading.Lock()
        self.opened: dict[tuple[str, int, int], DeviceHandle] = {}


process = _Process(inherited_driver=False)
"""Replaced in the child of a fork."""

_FORKED = (
    "a GPU driver was loaded before this process was forked, and cannot be used in it: "
    'start processes with the "spawn" or "forkserver" method'
)


def _is_loaded(library: str) -> bool:
    try:
        ctypes.CDLL(library, mode=os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


def _before_fork() -> None:
    """Frameworks may load CUDA's driver without starting it, and only the parent can tell."""
    if not process.started_cuda and _is_loaded("libcuda.so.1"):
        count_devices = ctypes.CDLL("libcuda.so.1").cuDeviceGetCount
        process.started_cuda = count_devices(ctypes.byref(ctypes.c_int())) == 0


def _after_fork() -> None:
    global process
    loaded = any(map(_is_loaded, ("libOpenCL.so.1", "libEGL.so.1")))
    process = _Process(process.inherited_driver or process.started_cuda or loaded)


os.register_at_fork(before=_before_fork, after_in_child=_after_fork)


@atexit.register
def _finish_work() -> None:
    """A driver must not be unloaded while it runs what wait=False left to it."""
    for device in list(process.opened.values()):
        device.wait()


def open_device(name: str | None, threads: int, max_memory: int) -> DeviceHandle:
    name = name or os.environ.get("PIXFUSE_DEVICE") or "auto"
    if process.inherited_driver and name.startswith(("open", "cuda")):
        raise DeviceError(_FORKED)
    key = ("cpu" if process.inherited_driver and name == "auto" else name, threads, max_memory)
    with process.lock:
        if key not in process.opened:
            # "opencl" and "opencl:0" must be one device, or they could not share images.
            device = DeviceHandle(*key)
            process.opened[key] = process.opened.setdefault((device.id, *key[1:]), device)
        return process.opened[key]


def devices() -> list[Device]:
    """The CPU and every GPU device. This loads the drivers."""
    if process.inherited_driver:
        raise DeviceError(_FORKED)
    return [Device(*fields) for fields in _core.device_list()]
