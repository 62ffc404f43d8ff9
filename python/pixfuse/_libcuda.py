"""The few calls of CUDA's driver that tensors need beyond what their own frameworks do for them."""

import ctypes
import functools
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from ctypes import byref, c_int, c_size_t, c_void_p

from .errors import DeviceError, OutOfMemoryError

DEFAULT_STREAM = 1
"""Stream 0, as DLPack and the library name it."""

_OUT_OF_MEMORY = 2
_POINTER_DEVICE = 9
_EVENT_SLEEPS_UNTIMED = 3
_CAPTURE_RELAXED = 2


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise DeviceError(f"a CUDA array needs NVIDIA's driver: {error}") from None


def _call(name: str, *arguments: object) -> None:
    if result := getattr(_library(), name)(*arguments):
        kind = OutOfMemoryError if result == _OUT_OF_MEMORY else DeviceError
        raise kind(f"CUDA's {name} failed with error {result}")


@functools.cache
def _context(ordinal: int) -> c_void_p:
    context = c_void_p()
    _call("cuDevicePrimaryCtxRetain", byref(context), ordinal)
    return context


@contextmanager
def _on(ordinal: int) -> Iterator[None]:
    _call("cuCtxPushCurrent_v2", _context(ordinal))
    try:
        yield
    finally:
        _call("cuCtxPopCurrent_v2", byref(c_void_p()))


def ordinal_of(address: int) -> int:
    ordinal = c_int()
    _call("cuPointerGetAttribute", byref(ordinal), _POINTER_DEVICE, c_void_p(address))
    return ordinal.value


def _record(stream: int) -> c_void_p:
    event = c_void_p()
    _call("cuEventCreate", byref(event), _EVENT_SLEEPS_UNTIMED)
    _call("cuEventRecord", event, c_void_p(stream))
    return event


def order(ordinal: int, first: int, then: int) -> None:
    """Has the stream `then` wait for the work that is now in `first`."""
    if first == then:
        return
    with _on(ordinal):
        event = _record(first)
        _call("cuStreamWaitEvent", c_void_p(then), event, 0)
        _call("cuEventDestroy_v2", event)


@functools.cache
def _waiter() -> ThreadPoolExecutor:
    def allow_waiting() -> None:
        """Else a wait would spoil a graph that another thread is capturing."""
        _call("cuThreadExchangeStreamCaptureMode", byref(c_int(_CAPTURE_RELAXED)))

    return ThreadPoolExecutor(1, "pixfuse-cuda", allow_waiting)


def hold(ordinal: int, stream: int, held: object) -> None:
    """Keeps an object alive until the work that is now in the stream is done."""

    def wait(event: c_void_p, held: object) -> None:
        with _on(ordinal):
            _call("cuEventSynchronize", event)
            _call("cuEventDestroy_v2", event)

    with _on(ordinal):
        _waiter().submit(wait, _record(stream), held)


def _free(ordinal: int, address: c_void_p) -> None:
    with _on(ordinal):
        _call("cuMemFree_v2", address)


def allocate(ordinal: int, size: int, owner: object) -> int:
    """Memory that is freed with its owner, once the GPU has finished all its work."""
    address = c_void_p()
    with _on(ordinal):
        _call("cuMemAlloc_v2", byref(address), c_size_t(max(size, 1)))
    weakref.finalize(owner, _free, ordinal, address).atexit = False
    return address.value or 0


def copy(ordinal: int, stream: int, source: int, target: int, size: int) -> None:
    with _on(ordinal):
        _call("cuMemcpyAsync", c_void_p(target), c_void_p(source), c_size_t(size), c_void_p(stream))
