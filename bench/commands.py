"""Whole commands on two cores, beside the vips and ffmpeg programs."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import jobs
import numpy as np
from jobs import Target
from library import BUILD, Array
from measure import Row
from PIL import Image

PIXFUSE = BUILD / "pixfuse"
FRAMES = 120
Command = list[str | Path]


def execute(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    return 1e3 * (time.perf_counter() - start)


def race(runs: int, commands: dict[Path, Command]) -> list[float]:
    """The median of each, taking turns so that all meet the same machine."""

    def make(output: Path) -> float:
        # Or a program that overwrites it in place would be spared finding new memory.
        output.unlink(missing_ok=True)
        return execute(commands[output])

    rounds = [[make(output) for output in commands] for _ in range(runs + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def require_close(job: str, ours: Array, theirs: Array, decibels: float) -> None:
    error = float(np.mean((ours.astype("f4") - theirs) ** 2))
    if error > 255**2 / 10 ** (decibels / 10):
        raise SystemExit(f"{job}: the results differ, with a mean squared error of {error:.1f}")


def pixels(path: Path) -> Array:
    return np.asarray(Image.open(path))


def start_row(folder: Path) -> Row:
    image, source, target = jobs.picture(64, 64), folder / "small.png", folder / "small-out.png"
    Image.fromarray(image).save(source)
    (spent,) = race(101, {target: [PIXFUSE, "run", source, "-f", "gamma(2.2)", "-o", target]})
    require_close("start", pixels(target), jobs.gamma_table()[image], 48)
    return Row("commands", "start to exit", spent, {"limit": 15}, Target(1, 3))


def photo_rows(folder: Path, photo: Path, wanted: Callable[[str], bool]) -> Iterator[Row]:
    jpeg, png = folder / "theirs.jpg", folder / "theirs.png"
    shrink: Command = ["vipsthumbnail", photo, "-s", "1024", "-o", f"{jpeg}[Q=90]"]
    cases: list[tuple[str, str, Path, Command, Target]] = [
        (
            "JPEG blur(2)",
            "blur(2)",
            jpeg,
            ["vips", "gaussblur", photo, f"{jpeg}[Q=90]", "2"],
            Target(1.5, 2.5),
        ),
        ("JPEG thumbnail", "thumbnail(1024)", jpeg, shrink, Target(1, 2)),
        ("JPEG to PNG", "", png, ["vips", "copy", photo, png], Target(1.5, 3)),
    ]
    for name, chain, theirs, peer, target in cases:
        if not wanted(name):
            continue
        ours = theirs.with_stem("ours")
        times = race(
            7, {ours: [PIXFUSE, "run", "-q", photo, "-f", chain, "-o", ours], theirs: peer}
        )
        require_close(name, pixels(ours), pixels(theirs), 35)
        size = ours.stat().st_size / theirs.stat().st_size
        if theirs == png and size > 1.05:
            raise SystemExit(f"{name}: the file is {size:.0%} of the peer's")
        note = f"file size {size:.0%} of the peer's"
        yield Row("commands", name, times[0], {"vips": times[1]}, target, notes=[note])


def first_luma(path: Path) -> Array:
    with path.open("rb") as stream:
        stream.readline()
        stream.readline()
        return np.frombuffer(stream.read(1920 * 1080), np.uint8)


def video_row(folder: Path) -> Row:
    source, ours, theirs = (folder / f"{name}.y4m" for name in ("clip", "ours", "theirs"))
    ffmpeg: Command = ["ffmpeg", "-v", "error", "-y"]
    clip = [
        "-f",
        "lavfi",
        "-i",
        "testsrc2=s=1920x1080,noise=alls=20:allf=t",
        "-frames:v",
        str(FRAMES),
    ]
    execute([*ffmpeg, *clip, "-pix_fmt", "yuv420p", source])
    curve, weights = "gammaval(1/2.2)", "'1 2 1 2 4 2 1 2 1'"
    filters = (
        f"scale=in_color_matrix=bt709,format=gbrp,lutrgb=r={curve}:g={curve}:b={curve},"
        f"convolution={weights}:{weights}:{weights}:{weights}:1/16:1/16:1/16:1/16,"
        "scale=out_color_matrix=bt601,format=gray,format=yuv420p"
    )
    times = race(
        7,
        {
            ours: [PIXFUSE, "run", "-q", source, "-f", jobs.CHAIN, "-o", ours],
            theirs: [*ffmpeg, "-i", source, "-vf", filters, theirs],
        },
    )
    require_close("video", first_luma(ours), first_luma(theirs), 28)
    each = [spent / FRAMES for spent in times]
    return Row("commands", "1080p Y4M frame", each[0], {"ffmpeg": each[1]}, Target(3, 8))


def versions() -> dict[str, str]:
    def said(*command: str) -> str:
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    return {
        "the vips program": said("vips", "--version").strip().removeprefix("vips-"),
        "ffmpeg": said("ffmpeg", "-version").split()[2].split("-")[0],
    }


def rows(wanted: Callable[[str], bool], photo: Path | None) -> Iterator[Row]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    # In memory where there is room, so that no disk is timed.
    memory = Path("/dev/shm")
    roomy = memory.is_dir() and os.statvfs(memory).f_bavail * os.statvfs(memory).f_frsize > 2**31
    with tempfile.TemporaryDirectory(dir=memory if roomy else None) as name:
        folder = Path(name)
        if wanted("start to exit"):
            yield start_row(folder)
        if photo is None:
            photo = folder / "card.jpg"
            execute([PIXFUSE, "run", "-q", "--size", "5472x3648", "-f", "testcard", "-o", photo])
        yield from photo_rows(folder, photo.resolve(), wanted)
        if wanted("1080p Y4M frame"):
            yield video_row(folder)
    os.sched_setaffinity(0, cores)
