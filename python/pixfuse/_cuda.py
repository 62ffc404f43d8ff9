"""Tensors on CUDA devices. Each framework has a kind of Stream, which knows how it lends and makes
tensors. A call runs in the stream of its first tensor."""

import functools
import math
import sys
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np

from . import _core, _devices, _libcuda
from ._core import CudaArray
from ._libcuda import DEFAULT_STREAM
from .errors import ArgumentError, UnsupportedError

Axes = tuple[int, ...]

_DLPACK_CUDA, _DLPACK_MANAGED = 2, 13
_NAMES = ("uint8", "uint16", "float32", "", "float16", "bfloat16", "int16")  # by pxf_type


class Stream(_core.Stream):
    """As it stands, for tensors of any other framework: their results are allocated here."""

    orders_frees: ClassVar[bool] = False
    """Whether the framework reuses a tensor's memory only after the work in its current stream."""

    def __init__(self, ordinal: int, handle: int, framework: Any) -> None:
        self.ordinal, self.handle, self.framework = ordinal, handle or DEFAULT_STREAM, framework
        device = _devices.open_device(f"cuda:{ordinal}", 0, 0)
        super().__init__(device, self.handle, self.orders_frees)

    def view(self, tensor: Any) -> CudaArray:
        if hasattr(tensor, "__dlpack__"):
            try:
                capsule = tensor.__dlpack__(stream=self.handle, max_version=(1, 0))
            except TypeError:
                capsule = tensor.__dlpack__(stream=self.handle)
            return _core.view_on_cuda(capsule, self, tensor)
        interface = tensor.__cuda_array_interface__
        if interface.get("mask") is not None:
            raise UnsupportedError("the CUDA array has a mask, which pixfuse cannot follow")
        return _core.view_on_cuda(_as_if_on_host(interface, tensor), self, tensor)

    def adopt(self, tensor: Any) -> CudaArray:
        """The same memory; or for bool, float64 and broadcast axes, a copy on the device."""
        array = self.view(tensor)
        if array.usable:
            return array
        name = "bfloat16" if array.dtype == _core.bfloat16 else array.dtype.name
        converted = {"bool": "uint8", "float64": "float32"}.get(name, name)
        if converted not in _NAMES:
            known = ", ".join(filter(None, _NAMES))
            raise ArgumentError(f"samples must be {known}, bool or float64, not {name}")
        return self.view(self.codes(tensor) if name == "bool" else self.convert(tensor, converted))

    def codes(self, tensor: Any) -> Any:
        """Of bools: 0 and 255."""
        return self.convert(tensor, "uint8") * 255

    def convert(self, tensor: Any, name: str) -> Any:
        """A copy with no broadcast axis."""
        if not hasattr(tensor, "astype"):
            raise UnsupportedError(f"convert the {type(tensor).__name__} to contiguous {name}")
        return tensor.astype(name)

    def new(self, axes: Axes, sample_type: int) -> CudaArray:
        return self.view(CudaResult(self.ordinal, axes, _NAMES[sample_type]))

    def deliver(self, array: CudaArray) -> Any:
        """What `new` made and a call has filled, for the caller."""
        _libcuda.order(self.ordinal, self.handle, DEFAULT_STREAM)
        return self.framework.from_dlpack(array.tensor) if self.framework else array.tensor

    @property
    def arrays(self) -> Any:
        """The module with the framework's functions of arrays."""
        return self.framework

    def send(self, array: np.ndarray[Any, Any]) -> Any:
        """A few numbers from the host, as a tensor here if the framework can make one."""
        return self.arrays.asarray(array) if hasattr(self.arrays, "asarray") else array

    def join(self, parts: Sequence[CudaArray], sample_type: int) -> CudaArray:
        """One stack of slices of stacks that `new` made."""
        whole = self.new((sum(map(len, parts)), *parts[0].shape[1:]), sample_type)
        address = whole.address
        for part in parts:
            _libcuda.copy(self.ordinal, self.handle, part.address, address, part.nbytes)
            address += part.nbytes
        self.after([whole, *parts])
        return whole

    # The extension calls these around work on arrays that this stream does not make safe.

    def before(self, arrays: list[CudaArray]) -> None:
        for handle in {array.stream.handle for array in arrays}:
            _libcuda.order(self.ordinal, handle, self.handle)

    def after(self, arrays: list[CudaArray]) -> None:
        for handle in {array.stream.handle for array in arrays}:
            _libcuda.order(self.ordinal, self.handle, handle)
        if held := [array for array in arrays if not array.stream.orders_frees]:
            _libcuda.hold(self.ordinal, self.handle, held)


class _Torch(Stream):
    orders_frees = True

    def __init__(self, ordinal: int, handle: int, torch: Any) -> None:
        super().__init__(ordinal, handle, torch)
        self._device = torch.device("cuda", ordinal)
        self._dtypes = [getattr(torch, name, None) for name in _NAMES]
        self._export = torch.utils.dlpack.to_dlpack

    def view(self, tensor: Any) -> CudaArray:
        # __dlpack__ takes longer than all the rest of a call, but says why a gradient is refused.
        capsule = tensor.__dlpack__() if tensor.requires_grad else self._export(tensor)
        return _core.view_on_cuda(capsule, self, tensor)

    def convert(self, tensor: Any, name: str) -> Any:
        return tensor.to(getattr(self.framework, name)).contiguous()

    def new(self, axes: Axes, sample_type: int) -> CudaArray:
        made = self.framework.empty(axes, dtype=self._dtypes[sample_type], device=self._device)
        array = _core.view_quickly(made)
        return self.view(made) if array is None else array

    def send(self, array: np.ndarray[Any, Any]) -> Any:
        return self.framework.from_numpy(array).to(self._device)

    def deliver(self, array: CudaArray) -> Any:
        return array.tensor


class _CuPy(Stream):
    orders_frees = True

    def view(self, tensor: Any) -> CudaArray:
        with self.framework.cuda.Device(self.ordinal):
            return _core.view_on_cuda(tensor.__dlpack__(stream=-1), self, tensor)

    def convert(self, tensor: Any, name: str) -> Any:
        with self.framework.cuda.Device(self.ordinal):
            return tensor.astype(name, order="C")

    def codes(self, tensor: Any) -> Any:
        with self.framework.cuda.Device(self.ordinal):
            return super().codes(tensor)

    def new(self, axes: Axes, sample_type: int) -> CudaArray:
        with self.framework.cuda.Device(self.ordinal):
            made = self.framework.empty(axes, _NAMES[sample_type])
            return _core.view_on_cuda(made.__dlpack__(stream=-1), self, made)

    def send(self, array: np.ndarray[Any, Any]) -> Any:
        with self.framework.cuda.Device(self.ordinal):
            return super().send(array)

    def deliver(self, array: CudaArray) -> Any:
        return array.tensor


class _Jax(Stream):
    """JAX has no current stream, but has one on which it awaits what others make."""

    def __init__(self, ordinal: int, device: Any, jax: Any) -> None:
        super().__init__(ordinal, device.get_stream_for_external_ready_events(), jax)
        self._device = device

    def new(self, axes: Axes, sample_type: int) -> CudaArray:
        return self.view(self.framework.numpy.empty(axes, _NAMES[sample_type], device=self._device))

    @property
    def arrays(self) -> Any:
        return self.framework.numpy

    def send(self, array: np.ndarray[Any, Any]) -> Any:
        return self.framework.device_put(array, self._device)

    def deliver(self, array: CudaArray) -> Any:
        """JAX takes the array that `new` made to be ready, so it must import the memory anew."""
        return self.framework.dlpack.from_dlpack(_Export(array, self.ordinal, self.handle))


def _as_if_on_host(interface: dict[str, Any], owner: object) -> object:
    """For NumPy to describe the memory by, which it does without reading it."""
    return SimpleNamespace(__array_interface__={**interface, "version": 3}, owner=owner)


class _Export:
    """Packed memory on a device, by DLPack. `memory` has its `address`, `shape` and `dtype`."""

    def __init__(self, memory: Any, ordinal: int, handle: int) -> None:
        self._memory, self._ordinal, self._handle = memory, ordinal, handle

    def describe(self) -> dict[str, Any]:
        memory = self._memory
        typestr = "<u2" if memory.dtype == _core.bfloat16 else memory.dtype.str
        return {"shape": memory.shape, "typestr": typestr, "data": (memory.address, False)}

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self._ordinal

    def __dlpack__(
        self, *, stream: int | None = None, dl_device: Any = None, copy: Any = None, **options: Any
    ) -> object:
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("the array can only be shared where it is")
        if stream != -1:
            _libcuda.order(self._ordinal, self._handle, stream or DEFAULT_STREAM)
        options = {name: value for name, value in options.items() if value is not None}
        capsule = np.asarray(_as_if_on_host(self.describe(), self._memory)).__dlpack__(**options)
        if self._memory.dtype == _core.bfloat16:
            _core.mark_bfloat16(capsule)
        return _core.mark_cuda(capsule, self._ordinal)


class _Memory:
    def __init__(self, ordinal: int, shape: Axes, dtype: np.dtype[Any]) -> None:
        self.shape, self.dtype = shape, dtype
        self.address = _libcuda.allocate(ordinal, math.prod(shape) * dtype.itemsize, self)


class CudaResult(_Export):
    """The result for a CUDA array whose framework cannot import one. Any other can import this."""

    def __init__(self, ordinal: int, shape: Axes, name: str) -> None:
        dtype = _core.bfloat16 if name == "bfloat16" else np.dtype(name)
        super().__init__(_Memory(ordinal, shape, dtype), ordinal, DEFAULT_STREAM)
        self.shape = shape

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._memory.dtype == _core.bfloat16:
            raise AttributeError("__cuda_array_interface__ has no bfloat16: use DLPack")
        return {**self.describe(), "version": 3, "stream": DEFAULT_STREAM}


# --- Finding a tensor's stream ---


@functools.lru_cache(64)
def _stream(kind: type[Stream], ordinal: int, handle: Any, framework: Any) -> Stream:
    return kind(ordinal, handle, framework)


def _torch_finder(torch: Any) -> Callable[[Any], Stream | None]:
    # The public way makes an object for the stream, which takes as long as our launch.
    current = getattr(torch._C, "_cuda_getCurrentRawStream", None) or (
        lambda ordinal: torch.cuda.current_stream(ordinal).cuda_stream
    )

    def find(tensor: Any) -> Stream | None:
        if not tensor.is_cuda:
            return None
        ordinal = tensor.get_device()
        return _stream(_Torch, ordinal, current(ordinal), torch)

    return find


def _find_cupy(tensor: Any) -> Stream:
    cupy, ordinal = sys.modules["cupy"], tensor.device.id
    return _stream(_CuPy, ordinal, cupy.cuda.get_current_stream(ordinal).ptr, cupy)


def _find_jax(tensor: Any) -> Stream | None:
    kind, ordinal = tensor.__dlpack_device__()
    if kind != _DLPACK_CUDA:
        return None
    return _stream(_Jax, ordinal, next(iter(tensor.devices())), sys.modules["jax"])


def _find_other(framework_of: Callable[[Any], Any], tensor: Any) -> Stream | None:
    if hasattr(tensor, "__dlpack__"):
        kind, ordinal = tensor.__dlpack_device__()
        if kind not in (_DLPACK_CUDA, _DLPACK_MANAGED):
            return None
        return Stream(ordinal, DEFAULT_STREAM, framework_of(tensor))
    interface = getattr(tensor, "__cuda_array_interface__", None)
    if interface is None:
        return None
    address = interface["data"][0]
    return Stream(_libcuda.ordinal_of(address) if address else 0, interface.get("stream"), None)


def finder_for(kind: type, framework_of: Callable[[Any], Any]) -> Callable[[Any], Stream | None]:
    """What gives the stream of an object of this type, or None if it is not on a CUDA device."""
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    if hasattr(kind, "__dlpack__"):
        # Their builds for ROCm call its devices "cuda" too, except in DLPack.
        if "torch" in packages and not sys.modules["torch"].version.hip:
            return _torch_finder(sys.modules["torch"])
        if "cupy" in packages and not sys.modules["cupy"].cuda.runtime.is_hip:
            return _find_cupy
        if packages & {"jax", "jaxlib"}:
            return _find_jax
    return functools.partial(_find_other, framework_of)
