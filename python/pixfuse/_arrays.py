"""NumPy arrays as the library's sample types and layouts."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import ArgumentError

Array = NDArray[Any]
Shape = tuple[int, int, int, int]  # width, height, pxf_type, pxf_layout

# In the order of pxf_type and pxf_layout.
DTYPES: tuple[np.dtype[Any], ...] = (np.dtype(np.uint8), np.dtype(np.uint16), np.dtype(np.float32))
LAYOUTS = ("rgb", "bgr", "rgba", "bgra", "rgbx", "bgrx", "gray", "gray_alpha")
SAMPLES = (3, 3, 4, 4, 4, 4, 1, 2)

_TYPES = {dtype: code for code, dtype in enumerate(DTYPES)}
_RGB_ORDER = {1: 6, 2: 7, 3: 0, 4: 2}
_BGR_ORDER = {1: 6, 2: 7, 3: 1, 4: 3}


def type_of(dtype: DTypeLike) -> int:
    code = _TYPES.get(np.dtype(dtype))
    if code is None:
        code = _TYPES.get(np.dtype(dtype).newbyteorder("="))
    if code is None:
        raise ArgumentError(
            f"samples must be uint8, uint16 or float32, not {np.dtype(dtype)}: convert with astype"
        )
    return code


def layout_like(name: str | None, samples: int) -> int:
    """The layout with so many samples, in the channel order of `name`."""
    order = _BGR_ORDER if name and name.startswith("bgr") else _RGB_ORDER
    if samples not in order:
        raise ArgumentError(
            f"the last axis must hold 1 to 4 channels, not {samples}; "
            "a batch of gray images has the shape (N, H, W, 1)"
        )
    return order[samples]


def layout_of(name: str | None, samples: int) -> int:
    """ "rgb" and "bgr" name an order for any number of channels; the others are exact."""
    if name is None or name in ("rgb", "bgr"):
        return layout_like(name, samples)
    if name not in LAYOUTS:
        raise ArgumentError(f"unknown layout {name!r}: use one of {', '.join(LAYOUTS)}")
    layout = LAYOUTS.index(name)
    if SAMPLES[layout] != samples:
        raise ArgumentError(f"{name} has {SAMPLES[layout]} channels, but the array has {samples}")
    return layout


def result_layout(planned: int, name: str | None) -> int:
    """Colour that a chain makes from gray has no order of its own, so takes that of `name`."""
    return layout_like(name, SAMPLES[planned]) if LAYOUTS[planned] in ("rgb", "rgba") else planned


def with_channels(image: Array) -> Array:
    if image.ndim not in (2, 3):
        raise ArgumentError(f"an image has the shape (H, W) or (H, W, C), not {image.shape}")
    return image if image.ndim == 3 else image[:, :, None]


def shape_of(shape: tuple[int, ...], dtype: DTypeLike, layout: str | None) -> Shape:
    if len(shape) not in (2, 3):
        raise ArgumentError(f"an image has the shape (H, W) or (H, W, C), not {shape}")
    return shape[1], shape[0], type_of(dtype), layout_of(layout, shape[2] if shape[2:] else 1)


def usable_in_place(image: Array) -> bool:
    """Whether an (H, W, C) array is rows of packed pixels, at any stride."""
    height, width, samples = image.shape
    down, across, deep = image.strides
    pixel = samples * image.itemsize
    return bool(
        image.dtype.isnative
        and (deep == image.itemsize or samples == 1)
        and (across == pixel or width == 1)
        and (abs(down) >= width * pixel or height == 1)
    )


def readable(image: Array) -> Array:
    """An (H, W, C) array itself where that will do, else a copy."""
    if usable_in_place(image):
        return image
    return np.array(image, dtype=image.dtype.newbyteorder("="), order="C")
