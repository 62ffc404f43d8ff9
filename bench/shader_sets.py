"""Runs public sets of shaders, counts those that work, and makes contact sheets.

    bench/shader_sets.py build/pixfuse photo.png other.png OUT --isf ISF-Files/ISF \\
        --transitions gl-transitions/transitions --hooks Anime4K/glsl --shadertoy shaders
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

# Unless the sides are powers of two, mpv's coordinates miss the texels' centres by a rounding
# error, which decides ties in a median.
SIZE = (256, 128)
SAMPLE, SEED = 500, 1
FRAMES = 4
SHEET_COLUMNS, SHEET_ROWS, CELL = 12, 14, (160, 90)
# The ends are the host's work, so a transition's own code is judged just inside them.
NEAR, END_CODES, END_PIXELS = 1e-6, 2, 0.01
MPV_CODES, MPV_ATTRIBUTES = 2, 16

SCREENSHOT_SCRIPT = """
mp.register_event("playback-restart", function()
    mp.add_timeout(1, function()
        mp.commandv("screenshot-to-file", os.getenv("SHOT"), "window")
        mp.command("quit")
    end)
end)
"""


class ShaderError(Exception):
    """Why a shader does not count."""


def pixels(path: Path) -> NDArray[np.int32]:
    return np.asarray(Image.open(path).convert("RGB"), dtype=np.int32)


def for_mpv(text: str) -> str:
    """mpv draws with an attribute for each texture, and 16 are too many: have it compute those."""

    def computed(block: re.Match[str]) -> str:
        head, code = block.groups()
        if head.count("//!BIND") < MPV_ATTRIBUTES:
            return block.group()
        store = "void hook() { imageStore(out_image, ivec2(gl_GlobalInvocationID), colour()); }"
        return f"{head}//!COMPUTE 8 8\n{code.replace('hook()', 'colour()')}\n{store}\n"

    return re.sub(r"^((?://!.*\n)+)((?:(?!//!).*\n?)+)", computed, text, flags=re.MULTILINE)


class Trials:
    """One trial for each kind of shader. Each gives the picture for the sheet, or raises."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.first, self.second = args.out / "first.png", args.out / "second.png"
        for source, small in ((args.photo, self.first), (args.other, self.second)):
            self.pixfuse(str(source), "-f", f"fit({SIZE[0]}, {SIZE[1]})", "-o", str(small))
        (args.out / "shot.lua").write_text(SCREENSHOT_SCRIPT)

    def pixfuse(self, *words: str) -> None:
        command = [self.args.pixfuse, "run", *words, "--device", self.args.device]
        done = subprocess.run(
            [*command, "--timeout", str(self.args.timeout)],
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if done.returncode:
            raise ShaderError(done.stderr.strip())

    def frames(self, chain: str, stem: Path) -> Path:
        size, pattern = f"{SIZE[0]}x{SIZE[1]}", f"{stem}-%d.png"
        self.pixfuse(
            "--size", size, "--frames", str(FRAMES), "--fps", "1", "-f", chain, "-o", pattern
        )
        return max(stem.parent.glob(f"{stem.name}-[0-9].png"))

    def isf(self, file: Path, stem: Path) -> Path:
        text = file.read_text(errors="replace")
        values = f', endImage="{self.second}", progress=0.4' if '"endImage"' in text else ""
        return self.frames(f'"{self.first}" | shader("{file}"{values})', stem)

    def shadertoy(self, file: Path, stem: Path) -> Path:
        return self.frames(f'shader("{file}")', stem)

    def transitions(self, file: Path, stem: Path) -> Path:
        def at(progress: float) -> NDArray[np.int32]:
            chain = f'shader("{file}", to="{self.second}", progress={progress})'
            self.pixfuse(str(self.first), "-f", chain, "-o", f"{stem}-{progress}.png")
            return pixels(Path(f"{stem}-{progress}.png"))

        at(0.4)
        for end, near, picture in ((0, NEAR, self.first), (1, 1 - NEAR, self.second)):
            if (at(end) != pixels(picture)).any():
                raise ShaderError(f"at progress {end} it is not {picture.name}")
            jump = (abs(at(near) - pixels(picture)).max(axis=2) > END_CODES).mean()
            if jump > END_PIXELS:
                print(f"{file.name}: {jump:.0%} of the pixels jump at progress {end}", flush=True)
        return Path(f"{stem}-0.4.png")

    def hooks(self, file: Path, stem: Path) -> Path:
        made, shot = Path(f"{stem}.png"), Path(f"{stem}-mpv.png")
        self.pixfuse(str(self.first), "-f", f'shader("{file}")', "-o", str(made))
        if not self.args.mpv:
            return made
        width, height = Image.open(made).size
        # The same window makes the same conditions hold, and leaves mpv nothing to scale.
        chain = f'shader("{file}", size=[{width}, {height}])'
        self.pixfuse(str(self.first), "-f", chain, "-o", str(made))
        if not shot.exists():
            Path(f"{stem}.glsl").write_text(for_mpv(file.read_text()))
            self.mpv(Path(f"{stem}.glsl"), f"{width}x{height}", shot)
        if not shot.exists():
            raise ShaderError("mpv does not run it")
        apart = int(abs(pixels(made) - pixels(shot)).max())
        print(f"{file.name}: {apart} from mpv", flush=True)
        if apart > MPV_CODES:
            raise ShaderError(f"{apart} codes from mpv")
        return made

    def mpv(self, file: Path, geometry: str, shot: Path) -> None:
        options = (
            "--no-config --vo=gpu --gpu-context=x11egl --gpu-sw=yes --no-border --no-osc --pause "
            f"--osd-level=0 --dither-depth=no --screenshot-high-bit-depth=no --geometry={geometry}"
        ).split()
        files = [f"--glsl-shaders={file}", f"--script={self.args.out}/shot.lua", str(self.first)]
        subprocess.run(
            ["xvfb-run", "-a", "mpv", *options, *files],
            env={**os.environ, "SHOT": str(shot)},
            capture_output=True,
            check=True,
        )


def needs_no_media(file: Path) -> bool:
    passes = json.loads(file.read_text()).get("Shader", {}).get("renderpass", [])
    inputs = [each for tab in passes for each in tab["inputs"]]
    return bool(passes) and all("/previz/" in each["src"] for each in inputs)


def sample(folder: Path, seed: int) -> list[Path]:
    files = sorted(folder.glob("*.json"))
    random.Random(seed).shuffle(files)
    usable = filter(needs_no_media, files)
    return sorted(file for file, _ in zip(usable, range(SAMPLE), strict=False))


def write_sheets(pictures: dict[str, Path], stem: Path) -> None:
    cells, count = list(pictures.items()), SHEET_COLUMNS * SHEET_ROWS
    for first in range(0, len(cells), count):
        sheet = Image.new("RGB", (SHEET_COLUMNS * CELL[0], SHEET_ROWS * CELL[1]))
        for i, (name, path) in enumerate(cells[first : first + count]):
            corner = (i % SHEET_COLUMNS * CELL[0], i // SHEET_COLUMNS * CELL[1])
            sheet.paste(Image.open(path).convert("RGB").resize(CELL), corner)
            ImageDraw.Draw(sheet).text(corner, name[:26], stroke_width=1, stroke_fill="black")
        sheet.save(f"{stem}-{first // count}.png")


def run_set(files: list[Path], trial: Callable[[Path, Path], Path], folder: Path) -> None:
    def attempt(file: Path) -> Path | None:
        try:
            return trial(file, folder / file.stem)
        except ShaderError as error:
            print(f"FAILED {file.name}: {str(error)[:600]}", flush=True)
            return None

    folder.mkdir(exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = zip(files, pool.map(attempt, files), strict=True)
        pictures = {file.stem: picture for file, picture in results if picture}
    flat = [name for name, path in pictures.items() if not np.ptp(pixels(path), axis=(0, 1)).any()]
    write_sheets(pictures, folder)
    print(f"{folder.name}: {len(pictures)} of {len(files)} work. Of one colour: {', '.join(flat)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pixfuse")
    for name in ("photo", "other", "out", "--isf", "--transitions", "--hooks", "--shadertoy"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--device", default="opengl")
    parser.add_argument("--timeout", type=float, default=120)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--mpv", action="store_true", help="compare the hooks with mpv's results")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    trials = Trials(args)
    for name, pattern in (("transitions", "*.glsl"), ("isf", "*.fs"), ("hooks", "*.glsl")):
        if folder := getattr(args, name):
            run_set(sorted(folder.rglob(pattern)), getattr(trials, name), args.out / name)
    if args.shadertoy:
        run_set(sample(args.shadertoy, args.seed), trials.shadertoy, args.out / "shadertoy")


if __name__ == "__main__":
    main()
