"""The jobs that are timed in memory, their maths, and the speed that each should reach."""

import math
from typing import NamedTuple

import numpy as np
from library import Array

CHAIN = "gamma(2.2) | blur3 | gray"
LUMA = (0.299, 0.587, 0.114)
CURVE: list[list[float]] = [[0, 0], [0.25, 0.15], [0.75, 0.85], [1, 1]]
# What the chain of "levels" does to 0..1, as a matrix with offsets.
STRETCH = np.column_stack([np.eye(3), [-0.1, -0.2, 0]]) * 1.25
# Of full rank, so that nobody can run it as two 1-D windows, and the same when turned around.
WEIGHTS = [[1, 2, 0, 3, 1], [2, 5, 7, 4, 1], [3, 6, 9, 6, 3], [1, 4, 7, 5, 2], [1, 3, 0, 2, 1]]


class Target(NamedTuple):
    """Speed as a multiple of the fastest peer's."""

    must: float
    goal: float


class Job(NamedTuple):
    name: str
    chain: str
    cpu: Target | None
    gpu: Target | None
    gray: bool = False


def _common(name: str, chain: str) -> Job:
    return Job(name, chain, Target(0.8, 1.5), Target(1, 2))


JOBS = (
    Job("chain", CHAIN, Target(3, 8), Target(3.5, 5.5)),
    Job("gamma", "gamma(2.2)", Target(1, 3), Target(1, 1.3)),
    Job("blur3", "blur3", Target(1.5, 3), Target(1.2, 1.8)),
    Job("gray", "gray", Target(1, 1.3), Target(1, 1.25)),
    Job("fill", 'fill("#ff000080")', None, Target(0.95, 1)),
    Job("blur(2)", "blur(2)", Target(2, 4), Target(4, 8)),
    Job("blur(8)", "blur(8)", Target(2, 4), Target(6, 15)),
    Job("median(1)", "median(1)", Target(1, 1.5), Target(1.2, 2.5)),
    Job("median(2)", "median(2)", None, Target(1.2, 2.5)),
    Job("bilateral", "bilateral(2, 0.1)", None, Target(2, 4)),
    Job("area 0.25", "resize(scale=0.25, method=area)", Target(1.5, 4), Target(1, 1.5)),
    _common("lanczos 0.37", "resize(scale=0.37)"),
    _common("lanczos 2", "resize(scale=2)"),
    _common("box(15)", "box(15)"),
    _common("erode(7)", "erode(7)"),
    _common("sobel", "sobel"),
    _common("convolve 5x5", f"convolve({WEIGHTS})"),
    _common("sharpen", "sharpen"),
    _common("rotate(30)", "rotate(30)"),
    Job("disc(2)", "erode(2, shape=disc)", None, Target(1, 3)),
    Job("disc(10)", "erode(10, shape=disc)", None, Target(1, 3)),
    Job("cross(1)", "erode(1, shape=cross)", None, Target(1, 3)),
    Job("open(1)", "open(1)", None, Target(1, 3)),
    Job("adaptive(7)", "adaptive_threshold(7, 4/255)", None, Target(1, 3), gray=True),
    Job("demosaic", "demosaic(rggb)", None, Target(1, 3), gray=True),
    Job("to(hsv)", "to(hsv)", None, Target(1, 3)),
    Job("from(hsv)", "from(hsv)", None, Target(1, 3)),
    Job("to(lab)", "to(lab)", None, Target(1, 3)),
    Job("to(ycbcr)", "to(ycbcr) | channels(rbg)", None, Target(1, 3)),
    Job("levels", "levels([0.1, 0.2, 0], [0.9, 1, 0.8])", None, Target(1, 3)),
    Job("curves", f"curves({CURVE}, method=linear)", None, Target(1, 3)),
)


class Limited(NamedTuple):
    """A GPU's job that stands against times on an H200, in microseconds."""

    name: str
    chain: str
    must: float
    goal: float
    channels: int = 3
    nv12: bool = False


LIMITED = (
    Limited("blur(30)", "blur(30)", 700, 300),
    Limited("chain, RGBA8", CHAIN, 100, 65, channels=4),
    Limited("linear half", "linear | resize(scale=0.5) | srgb | sharpen", 220, 100),
    Limited("4K NV12 half", "resize(1920, 1080) | sharpen", 60, 25, nv12=True),
    Limited("median(5)", "median(5)", 4000, 2000),
)


def picture(width: int, height: int, channels: int = 3, seed: int = 1) -> Array:
    """Half noise and half blocks, so that even a wide blur leaves something to get wrong."""
    random = np.random.default_rng(seed)
    blocks = random.integers(0, 129, (height // 24 + 1, width // 24 + 1, channels), np.uint8)
    noise = random.integers(0, 128, (height, width, channels), np.uint8)
    result: Array = noise + blocks.repeat(24, 0).repeat(24, 1)[:height, :width]
    return result


def gamma_table() -> Array:
    table: Array = np.rint((np.arange(256) / 255) ** (1 / 2.2) * 255).astype(np.uint8)
    return table


def curve_table() -> Array:
    table: Array = np.rint(255 * np.interp(np.arange(256) / 255, *np.transpose(CURVE)))
    return table.astype(np.uint8)


def gaussian(sigma: float) -> Array:
    radius = math.ceil(3 * sigma)
    weights = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * sigma**2))
    normalised: Array = (weights / weights.sum()).astype(np.float32)
    return normalised


def structuring(job: str) -> Array:
    """The window of a job such as "disc(2)" or "cross(1)"."""
    radius = int(job[job.index("(") + 1 : -1])
    y, x = np.abs(np.mgrid[-radius : radius + 1, -radius : radius + 1])
    inside = x <= np.rint(np.sqrt(radius**2 - y**2)) if "disc" in job else x * y == 0
    window: Array = inside.astype(np.uint8)
    return window


def convolution() -> Array:
    weights: Array = (np.array(WEIGHTS) / np.sum(WEIGHTS)).astype(np.float32)
    return weights


def rotation(source: tuple[int, ...], result: tuple[int, ...]) -> Array:
    """The 2x3 matrix that turns the source by 30 degrees onto the result's centre."""
    cosine, sine = math.cos(math.pi / 6), math.sin(math.pi / 6)
    turn = np.array([[cosine, -sine], [sine, cosine]])
    centres = [(np.array(shape[1::-1]) - 1) / 2 for shape in (source, result)]
    return np.column_stack([turn, centres[1] - turn @ centres[0]])
