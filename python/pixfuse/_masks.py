"""Masks of any dtype through a chain's geometry.

The library moves samples of up to 16 bits and floats. Wider labels travel as the four channels of
a pixel, or where the mask has channels of its own, one 16-bit word at a time.
"""

import functools
import os
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _cuda, _tensors
from ._core import CudaArray, DeviceImage
from ._tensors import Array
from .errors import ArgumentError, UnsupportedError

if TYPE_CHECKING:
    from .chain import Chain

Fill = tuple[float, ...]
Size = tuple[int, int]  # height, width

_SAMPLES = frozenset(("uint8", "uint16", "int16", "float16", "bfloat16", "float32"))
_WORDS = {1: "uint8", 2: "uint16", 4: "uint8", 8: "uint16"}  # by the bytes of a label
_NUMPY = np.empty(0)


def is_file(item: object) -> bool:
    return isinstance(item, str | bytes | bytearray | memoryview | os.PathLike)


def _take(mask: Any) -> Any:
    """A file, a native array, or on a CUDA device a tensor that its framework can view anew."""
    if type(mask) is np.ndarray or is_file(mask):
        return mask
    # A palette's indices are the labels.
    if _tensors.is_pillow_image(mask):
        return np.asarray(mask)
    if stream := _tensors.stream_of(mask):
        return stream.view(mask) if type(stream) is _cuda.Stream else mask
    return _tensors.adopt_item(mask)


class Labels(NamedTuple):
    """How one dtype travels."""

    dtype: Any  # NumPy's, or a name that it lacks
    word: str | None  # None: as it is
    fill: Fill
    fill_words: Fill  # of 16 bits


@functools.lru_cache(64)
def _labels(dtype: Any, fill: Any) -> Labels:
    name = _tensors.name_of(dtype)
    if name == "bfloat16":
        return Labels(name, None, (float(fill),) * 4, ())
    known = dtype if isinstance(dtype, np.dtype) else np.dtype(name)
    if known.kind not in "biuf" or known.itemsize not in _WORDS:
        raise ArgumentError(f"a mask must hold integers, bools or floats, not {name}")
    if known.kind != "f":
        low, high = (0, 1) if known.kind == "b" else (np.iinfo(known).min, np.iinfo(known).max)
        if not (low <= fill <= high and fill == int(fill)):
            raise ArgumentError(f"mask_fill is {fill}, which a mask of {name} cannot hold")
    if name in _SAMPLES and known.isnative:
        return Labels(known, None, (float(fill),) * 4, ())
    bits, word = np.array([fill], known), _WORDS[known.itemsize]
    words = bits.view(np.int16).tolist() if known.itemsize > 2 else ()
    return Labels(known, word, tuple(np.resize(bits.view(word), 4).tolist()), tuple(words))


def _labels_for(dtype: Any, fill: Any) -> Labels:
    if not isinstance(fill, (int, float, np.number, np.bool_)):
        raise ArgumentError(f"mask_fill must be a number, not {fill!r}")
    return _labels(dtype, fill)


def move_one(chain: "Chain", mask: Array, fill: Any, moment: dict[str, Any]) -> Any:
    """A mask of (H, W) on the host."""
    labels = _labels_for(mask.dtype, fill)
    geometry = chain._for_masks(labels.fill)
    if not labels.word:
        return geometry(mask, **moment)
    return geometry(mask[..., None].view(labels.word), **moment).view(mask.dtype)[..., 0]


def _view(array: Any, dtype: Any) -> Any:
    if isinstance(array, np.ndarray):
        return array.view(dtype)
    name = np.dtype(dtype).name
    is_torch = hasattr(array, "is_cuda")
    return array.view(getattr(sys.modules["torch"], name) if is_torch else name)


def _join_words(*words: Any, dtype: Any) -> Any:
    first = words[0]
    if isinstance(first, np.ndarray):
        return np.stack(words, -1).view(dtype)[..., 0]
    stream = _tensors.stream_of(first)
    assert stream
    return _view(stream.arrays.stack(words, -1), dtype)[..., 0]


def _each(function: Callable[..., Any], *batches: Any) -> Any:
    """Of stacks, or of each item of lists."""
    if isinstance(batches[0], list):
        return [function(*items) for items in zip(*batches, strict=True)]
    return function(*batches)


class Masks:
    """The argument `masks`: a stack, or a list with one for each item."""

    def __init__(self, given: Any, count: int, fill: Any, input_order: str | None) -> None:
        self._stacked = isinstance(given, DeviceImage) or _tensors.is_array(given)
        if is_file(given) or not (self._stacked or isinstance(given, Iterable)):
            raise ArgumentError("masks must be a stack or a list, with one for each item")
        originals = [given] if self._stacked else list(given)
        taken = [_take(mask) for mask in originals]
        self.items: Any = taken[0] if self._stacked else taken
        found = 0 if self._stacked and not taken[0].shape else len(self.items)
        if found != count:
            raise ArgumentError(f"masks has {found} entries for {count} items")
        self.files = [at for at, mask in enumerate(taken) if is_file(mask)]
        self._arrays = {at: mask for at, mask in enumerate(taken) if not is_file(mask)}
        self.first = originals[next(iter(self._arrays))] if self._arrays else None
        self._input_order = input_order
        self._labels = self._common_labels(fill)

    def _common_labels(self, fill: Any) -> Labels:
        dtypes = {mask.dtype for mask in self._arrays.values()}
        kinds = [_labels_for(dtype, fill) for dtype in dtypes or (np.dtype(np.uint16),)]
        names = {_tensors.name_of(dtype) for dtype in dtypes}
        if len(kinds) > 1 and (len(names) > 1 or len({kind.word for kind in kinds}) > 1):
            raise ArgumentError(f"masks must have one dtype, not {' and '.join(sorted(names))}")
        if self.files and not names <= {"uint8", "uint16"}:
            raise ArgumentError(f"masks beside files must be uint8 or uint16, not {names.pop()}")
        return kinds[0]

    def _channel_axis(self, shape: tuple[int, ...], size: Size, index: int) -> int | None:
        if shape == size:
            return None
        if (
            len(shape) == 3
            and shape[1:] == size
            and (shape[:2] != size or self._input_order == "chw")
        ):
            return -3
        if len(shape) == 3 and shape[:2] == size:
            return -1
        raise ArgumentError(
            f"item {index}: its mask has the shape {shape}, but its image is {size[0]} pixels high "
            f"and {size[1]} wide"
        )

    def check(self, sizes: list[Size], file_sizes: list[Size], index: int) -> int | None:
        """Holds the masks to their images' sizes, and gives the place of their channels."""
        shapes: dict[int, tuple[int, ...]] = dict(zip(self.files, file_sizes, strict=True))
        if self._stacked:
            shapes = dict.fromkeys(range(len(sizes)), tuple(self.items.shape[1:]))
        else:
            shapes.update((at, tuple(mask.shape)) for at, mask in self._arrays.items())
        axes = {
            self._channel_axis(shape, sizes[at], index + at)
            for at, shape in shapes.items()
            if sizes[at] != (0, 0) and shape != (0, 0)
        }
        if len(axes) > 1:
            raise ArgumentError("masks must all be (H, W), all (H, W, C) or all (C, H, W)")
        return axes.pop() if axes else None

    def run(
        self,
        chain: "Chain",
        axis: int | None,
        batch: Callable[..., Any],
        like: Any,
        order: str | None,
        stack: bool,
    ) -> Any:
        """`batch` takes a chain, its items, and those of Chain.batch's keywords that differ."""
        labels = self._labels
        on_device = isinstance(like, DeviceImage)
        stream = _tensors.stream_of(like)
        home = like if on_device or stream else _NUMPY
        opaque = any(isinstance(mask, CudaArray) for mask in self._arrays.values())
        if labels.word and (on_device or opaque or type(stream) is _cuda.Stream):
            raise UnsupportedError(
                f"labels of {labels.dtype} on a device need PyTorch, CuPy or JAX: convert them to "
                "uint8, uint16 or int16"
            )

        def move(fill: Fill, items: Any, **keywords: Any) -> Any:
            return batch(chain._for_masks(fill), items, like=home, **keywords)

        if axis is None:
            made = self._run_plain(move, stack)
        else:
            made = self._run_with_channels(move, axis, order, stack)
        return _each(lambda mask: _tensors.deliver(mask, like), made) if home is _NUMPY else made

    def _run_plain(self, move: Callable[..., Any], stack: bool) -> Any:
        labels, items = self._labels, self.items
        if labels.word:
            words = _each(lambda mask: _view(mask[..., None], labels.word), items)
            made = move(labels.fill, words, stack=stack)
            return _each(lambda mask: _view(mask, labels.dtype)[..., 0], made)
        adds_axis = self._stacked and not isinstance(items, DeviceImage | CudaArray)
        items = items[..., None] if adds_axis else items
        made = move(labels.fill, items, layout="gray", input_order="hwc", stack=stack)
        # Integers in a stack of floats would have been scaled as samples are.
        if self.files and stack and _tensors.name_of(made.dtype).startswith("float"):
            apart = move(labels.fill, items, layout="gray", input_order="hwc", stack=False)
            _refuse_mixed({_tensors.name_of(mask.dtype) for mask in apart})
        if isinstance(made, list) and not adds_axis:
            return made
        return _each(_without_channel_axis, made)

    def _run_with_channels(
        self, move: Callable[..., Any], axis: int, order: str | None, stack: bool
    ) -> Any:
        labels, items = self._labels, self.items
        counts = [mask.shape[axis] for mask in self._arrays.values()]
        own = "chw" if axis == -3 else "hwc"
        keywords = {
            "input_order": own,
            "order": order or own,
            "stack": stack and len(set(counts)) == 1,
        }
        if max(counts) > 4 and not isinstance(self.first, DeviceImage):
            keywords["layout"] = "bands"
        if 0 in counts:
            items = _each(lambda mask: _at_least_one_channel(mask, axis), items)
        if labels.fill_words:
            words = _each(lambda mask: _view(mask[..., None], "int16"), items)
            runs = [
                move((fill,) * 4, _each(functools.partial(_word, at), words), **keywords)
                for at, fill in enumerate(labels.fill_words)
            ]
            made = _each(functools.partial(_join_words, dtype=labels.dtype), *runs)
        elif labels.word:
            made = move(
                labels.fill, _each(lambda mask: _view(mask, labels.word), items), **keywords
            )
            made = _each(lambda mask: _view(mask, labels.dtype), made)
        else:
            made = move(labels.fill, items, **keywords)
        if 0 not in counts:
            return made
        rest = (slice(None),) * (2 if keywords["order"] == "chw" else 0)
        if not isinstance(made, list):
            return made[..., :0, *rest]
        counts = counts * len(made) if self._stacked else counts
        return [mask[..., :count, *rest] for mask, count in zip(made, counts, strict=True)]


def _refuse_mixed(names: set[str]) -> None:
    if len(names) > 1:
        raise ArgumentError(f"masks must have one dtype, not {' and '.join(sorted(names))}")


def _word(at: int, words: Any) -> Any:
    return words[..., at]


def _without_channel_axis(mask: Any) -> Any:
    return mask if isinstance(mask, DeviceImage | _cuda.CudaResult) else mask[..., 0]


def _at_least_one_channel(mask: Any, axis: int) -> Any:
    """An image without instances has no planes, and its result still has a size."""
    return mask if mask.shape[axis] else mask.sum(axis, keepdims=True, dtype=mask.dtype)
