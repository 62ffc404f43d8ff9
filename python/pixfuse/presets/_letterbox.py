"""Ultralytics' LetterBox."""

import operator
from collections.abc import Sequence
from typing import Any

from ..chain import Chain
from ..errors import ArgumentError


def letterbox(
    size: int | Sequence[int] = 640,
    *,
    stride: int | None = None,
    scale_up: bool = True,
    center: bool = True,
    **settings: Any,
) -> Chain:
    """Scales an image into a frame as OpenCV's INTER_LINEAR does, and pads it with gray 114.

    `size` is a side, or (height, width). With `stride` the border is cut by multiples of that, as
    by Ultralytics' `auto=True`. Ask for `dtype=np.float32` to get samples from 0 to 1.
    """
    try:
        height, width = map(operator.index, size if isinstance(size, Sequence) else (size, size))
    except (TypeError, ValueError):
        raise ArgumentError(f"size must be a side or (height, width), not {size!r}") from None
    if min(height, width, 1 if stride is None else stride) < 1:
        raise ArgumentError(f"size and stride must be above 0, not {size!r} and {stride!r}")
    ratio = f"min({height} / height, {width} / width)"
    lacks = [f"({width} - width)", f"({height} - height)"]
    if stride:
        lacks = [f"{lack} % {stride}" for lack in lacks]
    margins = [f"{rounding}({lack} / 2)" for rounding in ("floor", "ceil") for lack in lacks]
    sides = (f"max(roundEven({side} * ratio), 1)" for side in ("width", "height"))
    return Chain(
        f"ratio = {ratio if scale_up else f'min({ratio}, 1)'}; "
        f"resize({', '.join(sides)}, method=linear, antialias=false) | "
        f'pad({", ".join(margins if center else ["0", "0", *lacks])}, "#727272")',
        **settings,
    )
