"""Arrays of any framework and sample type, as the kinds that the extension knows.

Those are NumPy's arrays, for the host's memory, DeviceImages and CudaArrays. `adopt` makes a view
of one of them, and `deliver` gives a result back in the kind that came in. The extension calls
both.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _core, _cuda
from ._core import CudaArray, DeviceImage
from .errors import ArgumentError, UnsupportedError

Array = NDArray[Any]
Native = Array | DeviceImage | CudaArray
Order = Literal["hwc", "chw"]
Outline = tuple[tuple[int, ...], str, str | None]  # an image's shape, dtype and layout

# The pxf_type of each dtype, and the dtypes that are converted to one of them on the way in.
_TYPES = {"uint8": 0, "uint16": 1, "float32": 2, "float16": 4, "bfloat16": 5, "int16": 6}
_CONVERTED = {"bool": "uint8", "float64": "float32"}


def name_of(dtype: Any) -> str:
    """Of NumPy's dtypes in either byte order, and of other frameworks', such as torch.float16."""
    try:
        known = np.dtype(dtype)
    except TypeError:
        return str(dtype).rpartition(".")[2]
    return "bfloat16" if known == _core.bfloat16 else known.name


def _refuse(name: str, what: str, others: str = "", advice: str = "") -> NoReturn:
    raise ArgumentError(f"{what} must be {', '.join(_TYPES)}{others}, not {name}{advice}")


def type_of(dtype: Any) -> int:
    """The pxf_type for a result's dtype."""
    name = name_of(dtype)
    return _TYPES[name] if name in _TYPES else _refuse(name, "dtype")


def _computed_as(dtype: Any) -> str:
    name = name_of(dtype)
    name = _CONVERTED.get(name, name)
    if name not in _TYPES:
        _refuse(name, "samples", ", bool or float64", ": convert with astype")
    return name


def _inner_dtype(name: str) -> np.dtype[Any]:
    return _core.bfloat16 if name == "bfloat16" else np.dtype(name)


def outline(shape: tuple[int, ...], dtype: Any, layout: str | None = None) -> Outline:
    return tuple(shape), _computed_as(dtype), layout


def public_dtype(dtype: np.dtype[Any]) -> np.dtype[Any] | str:
    """NumPy has bfloat16 only through the package ml_dtypes; without that it is a name."""
    if dtype != _core.bfloat16:
        return dtype
    try:
        import ml_dtypes
    except ImportError:
        return "bfloat16"
    public: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
    return public


def numpy_dtype(dtype: Any) -> np.dtype[Any]:
    """The dtype of a result that the caller gets as a NumPy array."""
    type_of(dtype)
    public = public_dtype(_inner_dtype(name_of(dtype)))
    if isinstance(public, str):
        raise UnsupportedError("a NumPy array of bfloat16 needs the package ml_dtypes")
    return public


def convert(array: Array) -> Array:
    """A packed copy that the library can read."""
    copy = np.array(array, _inner_dtype(_computed_as(array.dtype)), order="C")
    if array.dtype == np.bool_:
        copy *= 255
    return copy


def stand_in(out: Array) -> Array:
    """A packed array that the library can write to, and that is then copied into `out`."""
    name = name_of(out.dtype)
    if name not in _TYPES and name != "float64":
        _refuse(name, "out", " or float64")
    return np.empty(out.shape, _inner_dtype(_computed_as(name)))


def untouched(shape: tuple[int, ...], dtype: Any) -> Array:
    """An array that only lends its shape, and so never gets memory from the system."""
    type_of(dtype)
    return np.empty(shape, _inner_dtype(name_of(dtype)))


# --- DLPack ---


def _import_from_host(tensor: Any) -> Native:
    try:
        capsule = tensor.__dlpack__(max_version=(1, 0))
    except TypeError:
        capsule = tensor.__dlpack__()
    return _core.from_dlpack(capsule)


# By DLDeviceType: plain memory, and what CUDA and ROCm have pinned.
_IMPORTERS: dict[int, Callable[[Any], Native]] = dict.fromkeys((1, 3, 11), _import_from_host)
_DEVICE_NAMES = {4: "OpenCL", 7: "Vulkan", 8: "Metal", 10: "ROCm"}


def is_foreign(image: object) -> bool:
    if hasattr(type(image), "__dlpack__"):
        return not isinstance(image, np.ndarray)
    return hasattr(image, "__cuda_array_interface__")


def is_array(items: object) -> bool:
    """Of any framework; but not NumPy's of paths or objects, which is a list."""
    return items.dtype.kind not in "OUS" if isinstance(items, np.ndarray) else is_foreign(items)


def _import(tensor: Any) -> Native:
    kind, index = tensor.__dlpack_device__()
    if kind not in _IMPORTERS:
        name = _DEVICE_NAMES.get(kind, f"DLPack type {int(kind)}")
        raise UnsupportedError(
            f"the tensor is on {name} device {index}, but pixfuse takes tensors only in the "
            "host's memory and on CUDA devices: move it first, as tensor.cpu() does"
        )
    return _IMPORTERS[kind](tensor)


class _Bfloat16Export:
    """What NumPy cannot export by itself."""

    def __init__(self, array: Array) -> None:
        self._bits = array.view(np.uint16)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._bits.__dlpack_device__()

    def __dlpack__(self, **options: Any) -> object:
        return _core.mark_bfloat16(self._bits.__dlpack__(**options))


@functools.cache
def _package_of(kind: type) -> Any:
    """The framework, also for a subclass of its tensor from elsewhere; None if it cannot import."""
    for base in reversed(kind.__mro__):
        package = sys.modules.get(base.__module__.partition(".")[0])
        if hasattr(package, "from_dlpack"):
            return package
    return None


def _framework_of(like: Any) -> Any:
    if not is_foreign(like):
        return None
    namespace = like.__array_namespace__() if hasattr(like, "__array_namespace__") else None
    return namespace if hasattr(namespace, "from_dlpack") else _package_of(like.__class__)


@functools.cache
def _stream_finder(kind: type) -> Callable[[Any], _cuda.Stream | None]:
    return _cuda.finder_for(kind, _framework_of)


def stream_of(tensor: Any) -> _cuda.Stream | None:
    """None for anything but a tensor on a CUDA device."""
    return _stream_finder(tensor.__class__)(tensor)


# --- In and out ---


# Pillow's, whose arrays would pass for gray, RGB or RGBA.
_OTHER_MODES = frozenset(("P", "PA", "CMYK", "YCbCr", "HSV", "LAB", "RGBX", "RGBa"))


def is_pillow_image(image: object) -> bool:
    return hasattr(image, "getbands")


def adopt(image: Any) -> Native:
    """The same memory, wherever that is possible."""
    if stream := _stream_finder(image.__class__)(image):
        return stream.adopt(image)
    if isinstance(image, DeviceImage | CudaArray):
        return image
    if is_foreign(image):
        return _import(image)
    if isinstance(image, str | bytes) or hasattr(image, "__fspath__"):
        raise ArgumentError(
            "an image is an array: read a file with pixfuse.read, or give it to chain.batch"
        )
    if is_pillow_image(image) and image.mode in _OTHER_MODES:
        is_clear = image.mode in ("PA", "RGBa") or "transparency" in image.info
        image = image.convert("RGBA" if is_clear else "RGB")
    array = np.asarray(image)
    if array.dtype.type.__name__ == "bfloat16":
        return array.view(_core.bfloat16)
    return array


def adopt_out(out: Any) -> Native:
    # JAX's arrays never change, but its capsules do not say so.
    if type(out).__module__.startswith("jax") or not (
        is_foreign(out) or isinstance(out, np.ndarray | DeviceImage)
    ):
        raise ArgumentError("out must be an array that can be written to")
    if stream := stream_of(out):
        array = stream.view(out)
        if not array.usable:
            raise ArgumentError(
                f"out on a CUDA device must be {', '.join(_TYPES)}, and have no broadcast axis"
            )
        return array
    return adopt(out)


def read_rest(file: Any) -> bytes:
    content = file.read() if hasattr(file, "read") else None
    if not isinstance(content, bytes):
        raise ArgumentError(f"{file!r} is not a path, bytes, or a file that is open in binary mode")
    return content


def adopt_item(item: Any) -> Native | bytes:
    return read_rest(item) if hasattr(item, "read") else adopt(item)


def deliver(result: Native, like: Any) -> Any:
    """`result` as an array of the kind of `like`, without a copy."""
    if isinstance(result, CudaArray):
        return result.stream.deliver(result)
    if isinstance(result, DeviceImage):
        return result
    framework, is_bfloat16 = _framework_of(like), result.dtype == _core.bfloat16
    if framework is not None:
        return framework.from_dlpack(_Bfloat16Export(result) if is_bfloat16 else result)
    return result.view(numpy_dtype(result.dtype)) if is_bfloat16 else result


def to_numpy(image: DeviceImage, dtype: Any = None) -> Array:
    return np.asarray(deliver(_core.download(image), None), dtype)
