"""Images that stay on a device."""

from typing import Any, overload

from . import _core, _devices, _tensors
from ._core import DeviceHandle, DeviceImage
from ._tensors import Order


def put(
    device: DeviceHandle, images: Any, layout: str | None, order: Order, with_pixels: bool = True
) -> Any:
    if isinstance(images, list | tuple):
        return _core.upload(device, tuple(images), layout, order, False, with_pixels)
    array = _tensors.adopt(images)
    stacked = len(array.shape) == (3 if layout in ("nv12", "i420") else 4)
    return _core.upload(device, array, layout, order, stacked, with_pixels)


@overload
def upload(  # type: ignore[overload-overlap]
    images: list[Any] | tuple[Any, ...],
    device: str,
    *,
    layout: str | None = ...,
    order: Order = ...,
) -> list[DeviceImage]: ...
@overload
def upload(
    images: object, device: str, *, layout: str | None = ..., order: Order = ...
) -> DeviceImage: ...
def upload(images: Any, device: str, *, layout: str | None = None, order: Order = "hwc") -> Any:
    """Copies an image, a stack of images or a list of any sizes to a device, such as "opencl".

    The images of one upload share their memory, so a batch of them takes one launch for each pass.
    They remember their `layout` and `order`.
    """
    return put(_devices.open_device(device, 0, 0), images, layout, order)


def empty(
    shape: tuple[int, ...],
    dtype: Any,
    device: str,
    *,
    layout: str | None = None,
    order: Order = "hwc",
) -> DeviceImage:
    """An image or a stack on a device with undefined pixels, to be a call's `out`."""
    handle = _devices.open_device(device, 0, 0)
    image: DeviceImage = put(handle, _tensors.untouched(shape, dtype), layout, order, False)
    return image
