"""The command's job on a 4K Y4M file in memory, once it has started."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import jobs
import numpy as np
from jobs import Target
from library import Array
from measure import Row, check_same

from pixfuse import Chain

WIDTH, HEIGHT = 3840, 2160
FEW_FRAMES, FRAMES = 20, 170
FRAMES_A_SECOND = Target(1000, 2500)


def write_clip(path: Path, frames: int) -> None:
    frame = jobs.picture(WIDTH, HEIGHT * 3 // 2, 1).tobytes()
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 Ip C420mpeg2\n".encode())
        for _ in range(frames):
            file.writelines([b"FRAME\n", frame])


def frame_time(device: str, short: Path, long: Path, target: Path) -> float:
    """Milliseconds for each frame that a long run has more than a short one."""
    chain = Chain(jobs.CHAIN, device=device)

    def seconds(source: Path) -> float:
        if target.is_file():
            target.unlink()
        start = time.perf_counter()
        chain.run_file(source, target, format="y4m")
        return time.perf_counter() - start

    seconds(short)
    more = statistics.median(-seconds(short) + seconds(long) for _ in range(3))
    return 1e3 * more / (FRAMES - FEW_FRAMES)


def last_frame(path: Path) -> Array:
    return np.fromfile(path, np.uint8, offset=path.stat().st_size - WIDTH * HEIGHT * 3 // 2)


def rows(wanted: Callable[[str], bool]) -> Iterator[Row]:
    if not wanted("4K Y4M file"):
        return
    must, goal = FRAMES_A_SECOND
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        short, long, target = (Path(folder, f"{name}.y4m") for name in ("short", "long", "out"))
        write_clip(short, FEW_FRAMES)
        write_clip(long, FRAMES)
        Chain(jobs.CHAIN, device="cpu").run_file(short, target)
        expected = last_frame(target)
        for job, output in (("4K Y4M file", target), ("4K Y4M file, no output", Path("/dev/null"))):
            spent = frame_time("cuda", short, long, output)
            check_same(job, expected, last_frame(target))
            yield Row("gpu", job, spent, {"limit": 1e3 / must}, Target(1, goal / must))
