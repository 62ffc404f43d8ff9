"""Writes the figures of `run.py` and `matrix.py` into docs/performance.md."""

import argparse
import json
import re
import statistics
from pathlib import Path
from typing import Any, NamedTuple

import heat_map
import matplotlib.pyplot as plt
from jobs import Target
from matrix import LEAST_RATIO, Cell
from measure import API_NAMES, Row

DOCS = Path(__file__).resolve().parent.parent / "docs"
SECTIONS = {
    "gpu": ("GPU, 7680×4320 RGB8 on the device", "µs", 1e3),  # noqa: RUF001
    "cpu": ("CPU, 3840×2160 RGB8, two threads", "ms", 1),  # noqa: RUF001
    "commands": ("Whole commands, two cores", "ms", 1),
    "calls": ("CPU, calls from Python", "µs", 1e3),
    "batches": ("GPU, ragged batches of 256 to NCHW f16", "µs", 1e3),
    "graphs": ("CPU, 1920×1080 in 8 bits, one thread", "ms", 1),  # noqa: RUF001
    "shaders": ("1920×1080 to 3840×2160", "ms", 1),  # noqa: RUF001
    "models": ("CPU, to CHW f32, one thread", "µs", 1e3),
}
COLUMNS = ("Job", "pixfuse", "Fastest peer", "Speed-up", "Must, goal")


class Table(NamedTuple):
    mark: str
    """The comment in the page that it follows."""
    sections: tuple[str, ...]
    more_columns: dict[str, tuple[str, ...]]
    """By heading, the names of a row's other times."""


OTHER_APIS = {"; ".join(API_NAMES.values()): tuple(API_NAMES.values())}
LARGE = Table(
    "figures",
    ("gpu", "cpu", "commands"),
    {"Ceiling": ("ceiling",), **OTHER_APIS, "With transfers": ("with transfers",)},
)
SMALL = Table("small images", ("batches", "calls"), {**OTHER_APIS, "Waited for": ("waiting",)})
GRAPHS = Table("graphs", ("graphs",), {})
SHADERS = Table("shaders", ("shaders",), {})
MODELS = Table("models", ("models",), {})


def load(path: Path) -> tuple[dict[str, str], list[Row]]:
    figures = json.loads(path.read_text())
    rows = [
        Row(**{**row, "target": row["target"] and Target(*row["target"])})
        for row in figures["rows"]
    ]
    if wrong := [row.job for row in rows if not row.confirmed]:
        raise SystemExit(f"{path}: no peer confirmed {', '.join(wrong)}")
    return figures["versions"], rows


def table_line(table: Table, row: Row) -> str:
    def shown(milliseconds: float | None) -> str:
        value = (milliseconds or 0) * SECTIONS[row.section][2]
        return "" if not value else f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"

    peer = min(row.peers, key=row.peers.__getitem__, default="")
    ratio = f"{row.ratio:.2f}" if row.ratio else ""
    others = {**row.others, "ceiling": row.ceiling}
    cells = (
        row.job,
        shown(row.ours),
        f"{shown(row.peers.get(peer))} {peer}",
        {"goal": f"**{ratio}**", "SHORT": f"{ratio} (short)"}.get(row.verdict, ratio),
        ", ".join(f"{value:.3g}" if value else "-" for value in row.target or ()),
        *(
            "; ".join(shown(others[name]) for name in names if others.get(name))
            for names in table.more_columns.values()
        ),
    )
    return f"| {' | '.join(cells)} |"


def table_lines(table: Table, rows: list[Row]) -> list[str]:
    columns = (*COLUMNS, *table.more_columns)
    lines = [f"| {' | '.join(columns)} |", "| --- |" + " ---: |" * (len(columns) - 1)]
    for section in table.sections:
        title, unit, _ = SECTIONS[section]
        if shown := [table_line(table, row) for row in rows if row.section == section]:
            lines += [f"| **{title}** ({unit}) |" + " |" * (len(columns) - 1), *shown]
    return lines


def draw(rows: list[Row], path: Path) -> None:
    figure, panels = plt.subplots(1, 2, figsize=(11, 6), layout="constrained")
    for panel, section in zip(panels, ("gpu", "cpu"), strict=True):
        title, unit, scale = SECTIONS[section]
        shown = [
            row for row in rows if row.section == section and not {"copy", "limit"} & {*row.peers}
        ]
        ours = [row.ours * scale for row in shown]
        peers = [min(row.peers.values()) * scale for row in shown]
        places = range(len(shown))
        panel.hlines(places, ours, peers, color="#c8ccd2", zorder=1)
        panel.scatter(
            [(row.ceiling or 0) * scale for row in shown],
            places,
            c="#222",
            marker="|",
            label="copy ceiling",
        )
        panel.scatter(peers, places, c="#e08a1e", label="fastest peer")
        panel.scatter(ours, places, c="#1769d2", label="pixfuse")
        panel.set_yticks(places, [row.job for row in shown])
        panel.set(xscale="log", xlabel=f"{unit}, less is better", title=title)
        panel.invert_yaxis()
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].legend(frameon=False, loc="upper right")
    figure.savefig(path, dpi=90)


def rewrite(mark: str, lines: list[str]) -> None:
    page, start, end = DOCS / "performance.md", f"<!-- {mark} -->", "<!-- end -->"
    text = "\n".join([start, *lines, end])
    page.write_text(re.sub(f"{start}.*?{end}", text, page.read_text(), flags=re.S))


def write_matrices(runs: list[dict[str, Any]]) -> None:
    columns = ("Processor", "OpenCV", "Size", "Geometric mean", "Below 0.9", "The worst cells")
    lines = [f"| {' | '.join(columns)} |", "| --- | --- | --- | ---: | ---: | --- |"]
    for run in runs:
        for size in heat_map.in_order(cell[0] for cell in run["cells"]):
            cells = [Cell(*cell) for cell in run["cells"] if cell[0] == size]
            losses = sorted((c for c in cells if c.ratio < LEAST_RATIO), key=lambda c: c.ratio)
            row = (
                *run["versions"].values(),
                size,
                f"{statistics.geometric_mean(cell.ratio for cell in cells):.2f}",
                f"{len(losses)} of {len(cells)}",
                ", ".join(f"{c.operation} {c.format} {c.ratio:.2f}" for c in losses[:3]),
            )
            lines.append(f"| {' | '.join(row)} |")
    rewrite("matrix", lines)
    heat_map.draw({run["versions"]["CPU"]: run["cells"] for run in runs}, DOCS / "matrix.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", nargs="+", type=Path, help="one file for each group")
    files = {path: json.loads(path.read_text()) for path in parser.parse_args().figures}
    if matrices := [figures for figures in files.values() if "cells" in figures]:
        write_matrices(matrices)
    runs = [load(path) for path, figures in files.items() if "rows" in figures]
    for table in (LARGE, SMALL, GRAPHS, MODELS, SHADERS):
        own = [(versions, run) for versions, run in runs if run[0].section in table.sections]
        if not own:
            continue
        rows = [row for _, run in own for row in run]
        machines = [f"- {'; '.join(map(' '.join, versions.items()))}" for versions, _ in own]
        rewrite(table.mark, [*machines, "", *table_lines(table, rows)])
        if table is LARGE:
            draw(rows, DOCS / "performance.png")


if __name__ == "__main__":
    main()
