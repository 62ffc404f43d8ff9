"""Draws the matrix: a panel for each run and size."""

from collections.abc import Iterable
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import LogNorm

Timed = tuple[str, str, str, float, float]
"""The size, operation and format of a cell, our time and OpenCV's."""


def in_order(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def draw(runs: dict[str, list[Timed]], path: Path) -> None:
    """Blue where pixfuse is faster, and red where OpenCV is."""
    every = [cell for cells in runs.values() for cell in cells]
    sizes, operations, formats = (in_order(str(cell[k]) for cell in every) for k in range(3))
    shown = [(name, size) for name in runs for size in sizes]
    figure, panels = plt.subplots(
        1,
        len(shown),
        figsize=(1.2 + 3 * len(shown), 1.4 + 0.22 * len(operations)),
        sharey=True,
        squeeze=False,
        layout="constrained",
    )
    for panel, (name, size) in zip(panels[0], shown, strict=True):
        ratios = np.full((len(operations), len(formats)), np.nan)
        for _, operation, form, ours, theirs in (cell for cell in runs[name] if cell[0] == size):
            y, x = operations.index(operation), formats.index(form)
            ratios[y, x] = ratio = theirs / ours
            colour = "black" if 0.3 < ratio < 3.5 else "white"
            panel.text(
                x, y, f"{ratio:#.2g}".rstrip("."), ha="center", va="center", c=colour, size=8
            )
        panel.imshow(ratios, cmap="RdBu", norm=LogNorm(1 / 8, 8), aspect="auto")
        panel.set_title(f"{name}\n{size}", size=9)
        panel.set_xticks(range(len(formats)), formats, rotation=45, ha="right", size=8)
        panel.set_yticks(range(len(operations)), operations, size=8)
    figure.savefig(path, dpi=90)
