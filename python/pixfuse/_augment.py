"""`Chain.augment`: a batch, and then its geometry on masks, boxes and points, by one seed."""

import dataclasses
import os
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _batch, _collect, _core, _masks, _tensors
from ._coordinates import Coordinates
from ._core import DeviceImage
from ._masks import Masks, Size, is_file
from ._pictures import Name
from ._tensors import Array
from .errors import ChainError

if TYPE_CHECKING:
    from .chain import Chain

NO_FILL = (0.0,) * 4


@dataclasses.dataclass(slots=True)
class Augmented:
    """What `Chain.augment` gives. Each member has an entry for each item, or is None if its
    argument was not given."""

    images: Any
    masks: Any
    boxes: Any
    """All that were given, clipped. One that is gone has no area."""
    kept: Any
    """For each box, whether any of it remains."""
    points: Any
    points_kept: Any
    """For each point, whether it is still in the picture."""
    transforms: Any
    """3x3 matrices of float64 that take the column (x, y, 1) of the source to the result."""
    seed: int
    """The one that was given or picked. It repeats the call."""


class Annotations(NamedTuple):
    masks: Any
    boxes: Any
    points: Any
    mask_fill: Any


class Question(NamedTuple):
    """In the order that the extension takes them."""

    items: Any
    picture: Name
    max_pixels: int
    skip: bool
    boxes: list[tuple[Array, Array]] | None = None
    points: list[tuple[Array, Array]] | None = None


_MOMENT = ("seed", "index", "time", "frame")
_FOR_MASKS = (*_MOMENT, "values", "wait", "errors", "max_pixels")
_PLAIN_KEYWORDS = frozenset(("seed", "index", "order", "dtype", "layout", "out"))


def _is_one_image(images: Any, masks: Any, options: Mapping[str, Any]) -> bool:
    """Those that `batch` would refuse as such, and any array beside one mask of (H, W)."""
    if is_file(images) or hasattr(images, "read") or _tensors.is_pillow_image(images):
        return True
    if isinstance(images, DeviceImage):
        return not images._stacked
    if not _tensors.is_array(images):
        return False
    shape = images.shape if hasattr(images, "shape") else _tensors.adopt(images).shape
    if len(shape) == 3 and len(getattr(masks, "shape", ())) == 2:
        return True
    return len(shape) == 2 or _batch.is_colour_image(shape, options["input_order"])


def _without(results: Any, places: list[int]) -> Any:
    if not places:
        return results
    if isinstance(results, list):
        return [result for place, result in enumerate(results) if place not in places]
    if isinstance(results, DeviceImage):
        return _collect.without(results, places)
    return results[np.delete(np.arange(len(results)), places)]


class _Call:
    def __init__(
        self, chain: "Chain", images: Any, given: Annotations, options: dict[str, Any]
    ) -> None:
        self.chain, self.options = chain, options
        source = _batch.Source(images, options["input_order"])
        self.items: Any = source.stack
        first = images
        if self.items is None:
            index = _core.draws(index=options["index"])[1]
            self.items, first, _ = _core.gather(iter(images), index, sys.maxsize, sys.maxsize)
        self.count = count = len(self.items)
        self.like = first if options["like"] is None else options["like"]
        self.masks = self.boxes = self.points = None
        if given.masks is not None:
            self.masks = Masks(given.masks, count, given.mask_fill, options["input_order"])
        if given.boxes is not None:
            self.boxes = Coordinates("boxes", 4, given.boxes, count)
        if given.points is not None:
            self.points = Coordinates("points", 2, given.points, count)
        self.unread_masks: list[int] = []

    def _locate(self, question: Question) -> tuple[Array, list[Size]]:
        options = self.options
        columns = self.chain._columns(options["values"], self.count) if options["values"] else {}
        return _core.locate(
            self.chain._for_masks(NO_FILL),
            question,
            values={key: column.entries for key, column in columns.items()},
            layout=options["layout"],
            input_order=options["input_order"],
            **{name: options[name] for name in _MOMENT},
        )

    def _run_masks(self, masks: Masks, question: Question, sizes: list[Size]) -> Any:
        options = self.options
        file_sizes: list[Size] = []
        if masks.files:
            files = [
                masks.items[at] if at in masks.files else self.items[at] for at in range(self.count)
            ]
            found = self._locate(Question(tuple(files), *question[1:4]))[1]
            file_sizes = [found[at] for at in masks.files]
        axis = masks.check(sizes, file_sizes, int(options["index"]))
        keywords = {name: options[name] for name in _FOR_MASKS}

        def batch(chain: "Chain", items: Any, **own: Any) -> Any:
            self.unread_masks = []
            if question.picture is None:
                return chain.batch(items, skipped=self.unread_masks, **own, **keywords)
            named = chain.batch(
                items, outputs=[question.picture], skipped=self.unread_masks, **own, **keywords
            )
            return named[question.picture]

        like = self.like if masks.first is None or options["like"] is not None else masks.first
        return masks.run(self.chain, axis, batch, like, options["order"], options["stack"])

    def _follow(self, picture: Name, images: Any, unread: list[int]) -> tuple[list[Any], list[int]]:
        """The members of an Augmented, and the items that they leave out."""
        question = Question(
            self.items,
            picture,
            self.options["max_pixels"],
            self.options["errors"] == "skip",
            self.boxes.rows() if self.boxes else None,
            self.points.rows() if self.points else None,
        )
        transforms, sizes = self._locate(question) if self.count else (np.empty((0, 3, 3)), [])
        masks = self.masks and self._run_masks(self.masks, question, sizes)
        left_out = sorted({*unread, *self.unread_masks})
        items = [item for item in range(self.count) if item not in left_out]
        if left_out:
            images = _without(images, _places(left_out, unread))
            masks = (
                masks if masks is None else _without(masks, _places(left_out, self.unread_masks))
            )
            transforms = transforms[items]
        boxes = self.boxes.results(question.boxes, items) if self.boxes else (None, None)
        points = self.points.results(question.points, items) if self.points else (None, None)
        return [images, masks, *boxes, *points, transforms], left_out

    def run(self) -> tuple[dict[Name, list[Any]], bool]:
        """The members for each picture, and whether the caller has named the pictures."""
        options, unread = self.options, list[int]()
        keywords = {**options, "like": self.like, "skipped": unread}
        images = self.chain.batch(self.items, **keywords)
        named = isinstance(images, dict)
        members, left_out = {}, unread
        for picture, made in images.items() if named else ((None, images),):
            members[picture], left_out = self._follow(picture, made, unread)
        if options["skipped"] is not None:
            options["skipped"].extend(left_out)
        return members, named


def _places(left_out: list[int], gone: list[int]) -> list[int]:
    """Where the items that are to go lie among results that already lack some of them."""
    return [item - sum(other < item for other in gone) for item in left_out if item not in gone]


def _check_inputs(chain: "Chain", inputs: Any) -> None:
    own = {"input", *chain.pictures}
    for name in inputs if isinstance(inputs, Mapping) else ():
        if str(name).removeprefix("$") in own:
            raise ChainError(
                f"inputs hides the picture {name}, so masks, boxes and points cannot follow it"
            )


def _in_lists(given: Annotations, options: dict[str, Any]) -> Annotations:
    """One image's arguments as those of a batch."""
    out = options["out"]
    if out is not None:
        options["out"] = {name: [out[name]] for name in out} if isinstance(out, dict) else [out]
    options.update(stack=False, errors="raise")
    masks, boxes, points = (None if entry is None else [entry] for entry in given[:3])
    return Annotations(masks, boxes, points, given.mask_fill)


def _run_one(
    chain: "Chain", image: Array, given: Annotations, options: dict[str, Any]
) -> Augmented:
    """What a data set's worker does. Two calls take a fraction of the time of two batches."""
    mask, boxes, points, fill = given
    made = chain(image, **options)
    moment = {"seed": options["seed"], "index": options.get("index")}
    boxes = None if boxes is None else Coordinates("boxes", 4, [boxes], 1)
    points = None if points is None else Coordinates("points", 2, [points], 1)
    rows = boxes and boxes.rows(), points and points.rows()
    transforms, _ = _core.locate(
        chain._for_masks(NO_FILL), ((image,), None, 0, False, *rows), **moment
    )
    if mask is not None:
        mask = _masks.move_one(chain, mask, fill, moment)
    boxes, kept = boxes.result(rows[0], 0) if boxes else (None, None)
    points, points_kept = points.result(rows[1], 0) if points else (None, None)
    return Augmented(made, mask, boxes, kept, points, points_kept, transforms[0], options["seed"])


def _is_plain(image: Any, mask: Any) -> bool:
    return (
        type(image) is np.ndarray
        and image.shape[2:] == (3,)
        and (mask is None or (type(mask) is np.ndarray and mask.shape == image.shape[:2]))
    )


def _run_plainly(
    chain: "Chain", images: Any, given: Annotations, options: dict[str, Any]
) -> Augmented | None:
    """None unless there is one colour image, alone or in a list."""
    out = options.get("out")
    if not (out is None or type(out) is np.ndarray):
        return None
    if _is_plain(images, given.masks):
        return _run_one(chain, images, given, options)
    if not (type(images) is list and len(images) == 1):
        return None
    if out is not None:
        if out.ndim != 4 or len(out) != 1:
            return None
        options = options | {"out": out[0]}
    entries = []
    for entry in given[:3]:
        if not (
            entry is None or (type(entry) is list and len(entry) == 1 and entry[0] is not None)
        ):
            return None
        entries.append(entry and entry[0])
    if not _is_plain(images[0], entries[0]):
        return None
    one = _run_one(chain, images[0], Annotations._make((*entries, given.mask_fill)), options)
    stacked = one.images[None] if one.images.ndim == 3 else one.images[None, ..., None]
    one.images = stacked if out is None else out
    one.transforms = one.transforms[None]
    if one.masks is not None:
        one.masks = one.masks[None]
    if one.boxes is not None:
        one.boxes, one.kept = [one.boxes], [one.kept]
    if one.points is not None:
        one.points, one.points_kept = [one.points], [one.points_kept]
    return one


def run(chain: "Chain", images: Any, given: Annotations, options: dict[str, Any]) -> Augmented:
    """`options` are the keywords of `Chain.batch` that were given."""
    if options.get("seed") is None:
        options["seed"] = int.from_bytes(os.urandom(8))
    if options.keys() <= _PLAIN_KEYWORDS and (made := _run_plainly(chain, images, given, options)):
        return made
    defaults = chain._BATCH_KEYWORDS
    if unknown := options.keys() - defaults.keys():
        raise TypeError(f"augment() got an unexpected keyword argument {min(unknown)!r}")
    options = defaults | options
    if options["inputs"]:
        _check_inputs(chain, options["inputs"])
    alone = _is_one_image(images, given.masks, options)
    if alone:
        images, given = [images], _in_lists(given, options)
    members, named = _Call(chain, images, given, options).run()
    if alone:
        for entries in members.values():
            entries[:] = [None if entry is None else entry[0] for entry in entries]
    if not named:
        return Augmented(*[*members[None], options["seed"]])
    columns = [
        dict(zip(members, column, strict=True)) for column in zip(*members.values(), strict=True)
    ]
    given_ones: list[Any] = [
        None if next(iter(column.values())) is None else column for column in columns
    ]
    return Augmented(*[*given_ones, options["seed"]])
