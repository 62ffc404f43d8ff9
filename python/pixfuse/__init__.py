"""Fused image filter chains over arrays and tensors, on CUDA, OpenCL, OpenGL or the CPU.

>>> chain = pixfuse.Chain("gamma(2.2) | blur3 | gray")
>>> pixfuse.write("out.png", chain(pixfuse.read("photo.jpg")))
"""

from . import presets
from ._augment import Augmented
from ._core import DeviceImage
from ._core import version as __version__
from ._devices import Device, devices
from .chain import Chain, Pass
from .errors import (
    ArgumentError,
    ChainError,
    DeviceError,
    Error,
    FileError,
    FormatError,
    KernelError,
    LimitError,
    OutOfMemoryError,
    UnsupportedError,
)
from .files import encode, read, write
from .resident import empty, upload
from .video import Frames, frames

__all__ = [
    "ArgumentError",
    "Augmented",
    "Chain",
    "ChainError",
    "Device",
    "DeviceError",
    "DeviceImage",
    "Error",
    "FileError",
    "FormatError",
    "Frames",
    "KernelError",
    "LimitError",
    "OutOfMemoryError",
    "Pass",
    "UnsupportedError",
    "__version__",
    "devices",
    "empty",
    "encode",
    "frames",
    "presets",
    "read",
    "upload",
    "write",
]
