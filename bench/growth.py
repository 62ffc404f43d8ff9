"""How time grows with pixels and falls with threads, and how near `auto` is to the best device."""

import argparse
import functools
import itertools
import os
import subprocess
import sys
import time

import jobs
import library
from library import Chain, Device
from measure import milliseconds

CHAINS = (jobs.CHAIN, "blur(8)", "bilateral(2, 0.1)")
# Width, height and the number of images: from a thumbnail to a long video.
WORKLOADS = ((128, 128, 1), (5472, 3648, 1), (1920, 1080, 100), (3840, 2160, 1500))


def time_on(device: Device, text: str, width: int, height: int) -> float:
    chain, source = Chain(device, text), device.upload(jobs.picture(width, height))
    target = device.create(chain.output(source))
    spent = milliseconds(functools.partial(chain.run, source, target), chain.wait, 0.1)
    library.destroy(source, target)
    return spent


def show_pixels(name: str) -> None:
    device = Device(name)
    for text in CHAINS:
        times = [time_on(device, text, *size) for size in ((768, 432), (2428, 1366), (7680, 4320))]
        steps = ", ".join(f"{b / a:.1f}x" for a, b in itertools.pairwise(times))
        print(
            f"{name}, {text}: 0.33, 3.3 and 33 MP take",
            *(f"{t:.3g}" for t in times),
            f"ms: {steps}",
        )


def show_threads() -> None:
    counts = [count for count in (1, 2, 4, 8, 16, 32, 64) if count <= len(os.sched_getaffinity(0))]
    for text in CHAINS[:2]:
        times = [time_on(Device("cpu", count), text, 7680, 4320) for count in counts]
        gains = ", ".join(f"{n}: {times[0] / t:.1f}x" for n, t in zip(counts, times, strict=True))
        print(f"threads, {text}: {times[0]:.3g} ms on one; {gains}")


def play(name: str, text: str, width: int, height: int, count: int) -> float:
    """Seconds from opening the device to the last result, between arrays in host memory."""
    image = jobs.picture(width, height)
    source = library.describe(image)
    result = library.array_for(Chain(Device("cpu"), text).output(source))
    result.fill(1)
    start = time.perf_counter()
    chain = Chain(Device(name), text)
    for index in range(count):
        chain.options.pixels_to_come = (count - 1 - index) * width * height
        chain.run(source, library.describe(result))
    return time.perf_counter() - start


def show_auto(devices: list[str]) -> None:
    for text in (CHAINS[0], CHAINS[2]):
        for width, height, count in WORKLOADS:
            count = count if text == CHAINS[0] else max(1, count // 10)
            times = {}
            for name in (*devices, "auto"):
                # A process each, so that each pays for its own driver.
                command = [
                    sys.executable,
                    __file__,
                    "--play",
                    name,
                    text,
                    f"{width}",
                    f"{height}",
                    f"{count}",
                ]
                repeats = 3 if count == 1 and name in ("cpu", "auto") else 1
                times[name] = min(float(subprocess.check_output(command)) for _ in range(repeats))
            listed = ", ".join(f"{name} {seconds * 1e3:.4g}" for name, seconds in times.items())
            ratio = times["auto"] / min(times[name] for name in devices)
            print(
                f"auto, {text}, {count} of {width}x{height}: {ratio:.2f} of the best ({listed} ms)"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="*", default=["cpu"])
    parser.add_argument("--play", nargs=5, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.play:
        name, text, *numbers = arguments.play
        print(play(name, text, *map(int, numbers)))
        return
    for name in arguments.devices:
        show_pixels(name)
    show_threads()
    show_auto(arguments.devices)


if __name__ == "__main__":
    main()
