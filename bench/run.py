"""Checks pixfuse's results, then times it beside its peers and the copy ceiling."""

import argparse
import dataclasses
import itertools
import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from measure import Row

# Before OpenCV loads: of several loaders it may otherwise pick one that lists no GPU.
os.environ.setdefault("OPENCV_OPENCL_RUNTIME", "libOpenCL.so.1")
# Jobs compile side by side already.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    names = ("cpu", "gpu", "calls", "batches", "graphs", "models", "shaders")
    parser.add_argument("group", choices=names)
    parser.add_argument("--only", default="", metavar="REGEX", help="the jobs to run, by name")
    parser.add_argument("--photo", type=Path, help="a JPEG of about 20 MP; default: a test card")
    parser.add_argument("--hooks", type=Path, help="for shaders: mpv hooks that double a picture")
    parser.add_argument("--count", type=int, default=256, help="the images in a GPU's batch")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    arguments = parser.parse_args()

    def wanted(job: str) -> bool:
        return re.search(arguments.only, job) is not None

    # Each group needs peers that another's machine may lack.
    rows: Iterator[Row]
    if arguments.group == "cpu":
        import commands
        import cpu

        versions, rows = cpu.versions(), cpu.rows(wanted)
        if shutil.which("vips") and shutil.which("ffmpeg"):
            versions |= commands.versions()
            rows = itertools.chain(rows, commands.rows(wanted, arguments.photo))
        else:
            print("Whole commands are left out: they need the programs vips and ffmpeg.")
    elif arguments.group == "calls":
        import calls

        versions, rows = calls.versions(), calls.rows(wanted)
    elif arguments.group == "graphs":
        import calls
        import graphs

        versions, rows = calls.versions(), graphs.rows(wanted, arguments.photo)
    elif arguments.group == "models":
        import augment
        import calls
        import jpeg_crops
        import models

        versions = calls.versions() | models.versions()
        groups = (models, augment, jpeg_crops)
        rows = (row for group in groups for row in group.rows(wanted, arguments.photo))
    elif arguments.group == "shaders":
        import shaders

        if not arguments.hooks:
            parser.error("give --hooks, such as Anime4K_Upscale_CNN_x2_M.glsl")
        versions, rows = shaders.versions(), shaders.rows(arguments.hooks)
    elif arguments.group == "batches":
        import batches

        versions, rows = batches.versions(), batches.rows(wanted, arguments.count)
    else:
        import gpu

        versions, rows = gpu.versions(), gpu.rows(wanted)

    print(", ".join(f"{name} {version}" for name, version in versions.items()), "- times in ms")
    done = []
    for row in rows:
        print(row, flush=True)
        done.append(row)
        if arguments.json:
            figures = {"versions": versions, "rows": [dataclasses.asdict(row) for row in done]}
            arguments.json.write_text(json.dumps(figures, indent=1) + "\n")
    return any(row.verdict in ("SHORT", "WRONG") for row in done)


if __name__ == "__main__":
    raise SystemExit(main())
