"""An upscaler of mpv's hooks from 1080p to 4K: on a GPU against draws, on llvmpipe against mpv."""

import functools
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import jobs
import library
from commands import PIXFUSE, Command, execute
from jobs import Target
from measure import Row, check_same, milliseconds

SIZE, LARGER = (1920, 1080), "3840x2160"
# A command's time for a frame is the difference between two clips, which leaves out its start.
FEW_FRAMES, MANY_FRAMES, ROUNDS = 2, 10, 3
GOAL_MILLISECONDS = 1.0
MPV = (
    "mpv --no-config --vo=gpu --gpu-context=x11egl --gpu-sw=yes --no-border --no-osc --osd-level=0 "
    f"--dither-depth=no --untimed --framedrop=no --really-quiet --geometry={LARGER}"
)


def versions() -> dict[str, str]:
    device = library.Device("opengl").info
    found = {"CPU" if device.software else "GPU": f"{device.name} ({device.driver})"}
    if device.software and shutil.which("mpv"):
        words = subprocess.run(["mpv", "--version"], capture_output=True, text=True, check=True)
        found["mpv"] = words.stdout.split()[1]
    return found


def resident_row(device: library.Device, hooks: Path) -> Row:
    source = device.upload(jobs.picture(*SIZE))
    times, results = {}, {}
    for way, option in (("computed", ""), ("drawn", ", draw=true")):
        chain = library.Chain(device, f'shader("{hooks}", scale=2{option})')
        target = device.create(chain.output(source))
        times[way] = milliseconds(functools.partial(chain.run, source, target), chain.wait, 1)
        results[way] = library.download(target)
    check_same(hooks.stem, results["computed"], results["drawn"])
    target_ratios = Target(1, round(times["drawn"] / GOAL_MILLISECONDS, 1))
    peers = {"drawn": times["drawn"]}
    return Row("shaders", f"{hooks.stem}, GPU", times["computed"], peers, target_ratios)


def player_row(hooks: Path, folder: Path) -> Row:
    def commands(frames: int) -> dict[str, Command]:
        clip = folder / f"{frames}.y4m"
        size = "x".join(map(str, SIZE))
        execute(
            [
                PIXFUSE,
                "run",
                "-q",
                "--size",
                size,
                "--frames",
                str(frames),
                "-f",
                "testcard",
                "-o",
                clip,
            ]
        )
        screen = ["xvfb-run", "-a", "-s", f"-screen 0 {LARGER}x24"]
        ours: Command = ["-f", f'shader("{hooks}", scale=2)', "-o", folder / "out.y4m"]
        return {
            "ours": [PIXFUSE, "run", "-q", clip, *ours],
            "mpv": [*screen, *MPV.split(), f"--glsl-shaders={hooks}", clip],
        }

    clips = [commands(FEW_FRAMES), commands(MANY_FRAMES)]
    rounds = [
        {
            (name, i): execute(command)
            for i, clip in enumerate(clips)
            for name, command in clip.items()
        }
        for _ in range(ROUNDS)
    ]
    least = {key: min(times[key] for times in rounds) for key in rounds[0]}
    ours, mpv = (
        (least[name, 1] - least[name, 0]) / (MANY_FRAMES - FEW_FRAMES) for name in clips[0]
    )
    return Row("shaders", f"{hooks.stem}, llvmpipe", ours, {"mpv": mpv}, Target(0.9, 1.5))


def rows(hooks: Path) -> Iterator[Row]:
    device = library.Device("opengl")
    if not device.info.software:
        yield resident_row(device, hooks)
        return
    with tempfile.TemporaryDirectory() as folder:
        yield player_row(hooks, Path(folder))
