"""The library's failures as exceptions, and its notices on the logger "pixfuse"."""

import logging
from typing import NoReturn


class Error(Exception):
    """The base of all that pixfuse raises. Its text names the cause."""


class ArgumentError(Error, ValueError):
    """An array or an option is wrong."""


class ChainError(Error, ValueError):
    """The chain is wrong, in itself or for this image."""


class FileError(Error, OSError):
    """A file cannot be opened, read or written."""


class FormatError(Error):
    """A file's content is damaged or not understood."""


class DeviceError(Error):
    """A device is missing or failed."""


class KernelError(Error):
    """A user's kernel does not compile or misbehaved."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class LimitError(Error):
    """A stated limit would be exceeded."""


class UnsupportedError(Error):
    """This build lacks a library or module."""


_BY_STATUS = {
    1: ArgumentError,
    2: ChainError,
    3: FileError,
    4: FormatError,
    5: DeviceError,
    6: KernelError,
    7: OutOfMemoryError,
    8: LimitError,
    9: UnsupportedError,
}


def fail(status: int, message: str) -> NoReturn:
    """Called by the extension with a pxf_status."""
    raise _BY_STATUS.get(status, Error)(message)


def blame_item(exception: BaseException, index: int) -> None:
    """Called by the extension for an exception that one item of a batch caused."""
    if isinstance(exception, Error):
        exception.args = (f"item {index}: {exception}",)
    else:
        exception.add_note(f"in item {index}")


def log(level: int, message: str) -> None:
    """Called by the extension with a pxf_log_level."""
    logging.getLogger("pixfuse").log(logging.DEBUG if level else logging.WARNING, "%s", message)
