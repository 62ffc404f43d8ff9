"""Random steps against their torchvision namesakes, by what can be read from our pixels.

Both sides are seeded, so a test passes or fails for good.
"""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import torch
from numpy.typing import NDArray
from scipy import stats
from torchvision.transforms import v2

from pixfuse import Chain

Array = NDArray[Any]
Columns = dict[str, Array]

COUNT = 3000
LEAST_P = 1e-4
CHANGES = ("brightness", "contrast", "saturation", "hue")


@pytest.fixture(autouse=True)
def seeded() -> None:
    torch.manual_seed(1)
    torch.set_num_threads(1)


def ours(text: str, image: Array, count: int = COUNT) -> Array:
    results: Array = Chain(text).batch([image] * count, seed=1)
    return results


def as_tensor(image: Array) -> Any:
    return torch.from_numpy(image).permute(2, 0, 1)


def theirs(transform: Callable[[Any], Any], image: Array, count: int = COUNT) -> Array:
    tensor = as_tensor(image)
    return np.stack([transform(tensor).permute(1, 2, 0).numpy() for _ in range(count)])


def unlike(a: Columns, b: Columns) -> list[str]:
    """The quantities whose two samples come from different distributions."""
    return [name for name in a if stats.ks_2samp(a[name], b[name], method="asymp")[1] < LEAST_P]


def of_rectangles(left: Array, top: Array, width: Array, height: Array) -> Columns:
    return {
        "left": left,
        "top": top,
        "right": left + width,
        "bottom": top + height,
        "width": width,
        "height": height,
        "area": width * height,
        "aspect": width / np.maximum(height, 1),
        "diagonal": left - top,
    }


def our_crops(text: str, width: int, height: int) -> Columns:
    """Each pixel holds its place, and enlarging by nearest keeps the corners."""
    places = np.indices((height, width, 1), np.uint8)[..., 0].transpose(1, 2, 0)
    made = ours(f"random_crop([{width}, {height}], {text}, method=nearest)", places).astype(int)
    (top, left, _), (bottom, right, _) = made[:, 0, 0].T, made[:, -1, -1].T
    return of_rectangles(left, top, right - left + 1, bottom - top + 1)


def their_crops(width: int, height: int, **ranges: Any) -> Columns:
    transform, image = v2.RandomResizedCrop(8, **ranges), torch.empty(3, height, width)
    drawn = [transform.make_params([image]) for _ in range(COUNT)]
    return of_rectangles(
        *(np.array([one[key] for one in drawn]) for key in ("left", "top", "width", "height"))
    )


@pytest.mark.parametrize(
    ("size", "ranges"),
    [
        ((64, 48), {}),
        ((7, 9), {}),
        ((48, 48), {"scale": [0.05, 0.4], "ratio": [0.25, 3]}),
        # Ten tries often fail here, and the middle is taken.
        ((100, 14), {}),
    ],
)
def test_random_crop(size: tuple[int, int], ranges: dict[str, list[float]]) -> None:
    text = "".join(f"{name}={value}, " for name, value in ranges.items()) + "antialias=true"
    assert not unlike(our_crops(text, *size), their_crops(*size, **ranges))


def test_the_comparison_notices_small_differences() -> None:
    usual = their_crops(64, 48)
    assert "area" in unlike(our_crops("scale=[0.16, 1]", 64, 48), usual)
    assert "aspect" in unlike(our_crops("ratio=[0.8, 1.4]", 64, 48), usual)


def test_flip_keeps_to_its_chance() -> None:
    image = np.arange(6, dtype=np.uint8).reshape(1, 2, 3)
    for chance in (0.5, 0.2):
        flipped = ours(f"flip(chance={chance})", image)[:, 0, 0, 0] > 0
        wanted = theirs(v2.RandomHorizontalFlip(chance), image)[:, 0, 0, 0] > 0
        counts = [np.bincount(flipped), np.bincount(wanted)]
        assert stats.chi2_contingency(counts)[1] > LEAST_P
        # One item's draw says nothing of the next one's.
        pairs = np.bincount(2 * flipped[::2] + flipped[1::2]).reshape(2, 2)
        assert stats.chi2_contingency(pairs)[1] > LEAST_P


def of_erased(results: Array) -> Columns:
    erased = results[..., 0] == 0
    columns, rows = erased.any(1), erased.any(2)
    found = of_rectangles(columns.argmax(1), rows.argmax(1), columns.sum(1), rows.sum(1))
    assert np.array_equal(erased.sum((1, 2)), found["area"])
    return found


@pytest.mark.parametrize(
    ("size", "text", "arguments"),
    [
        ((48, 40), "erase", {"p": 1}),
        ((6, 7), "erase(chance=0.5)", {}),
        ((40, 40), "erase([0.1, 0.2], [1, 6])", {"p": 1, "scale": (0.1, 0.2), "ratio": (1, 6)}),
        # Ten tries often fail here, and nothing is erased.
        ((100, 6), "erase", {"p": 1}),
    ],
)
def test_erase(size: tuple[int, int], text: str, arguments: dict[str, Any]) -> None:
    image = np.ones((*size[::-1], 3), np.uint8)
    wanted = theirs(v2.RandomErasing(**arguments), image)
    assert not unlike(of_erased(ours(text, image)), of_erased(wanted))


@pytest.mark.parametrize(
    "ranges",
    [
        (0.4, 0, 0, 0),
        (0, 1.5, 0, 0),
        (0, 0, [0.2, 1.3], 0),
        (0, 0, 0, 0.2),
        (0, 0, 0, [0.1, 0.5]),
        (0.4, 0.4, 0.4, 0.1),
    ],
    ids=str,
)
def test_jitter_factors(ranges: tuple[Any, ...]) -> None:
    def of_pixels(results: Array) -> Columns:
        """Ties, as where a sample is left alone, must not be parted by rounding."""
        pixels = results[:, 0].astype(float)
        columns = [*pixels.reshape(len(pixels), -1).T, pixels[:, 0, 0] - pixels[:, 1, 2]]
        return {f"column {i}": column.round(4) for i, column in enumerate(columns)}

    image = np.array([[[0.5, 0.3, 0.2], [0.1, 0.4, 0.9], [0.3, 0.35, 0.3]]], np.float32)
    wanted = theirs(v2.ColorJitter(*ranges), image, COUNT // 2)
    assert not unlike(of_pixels(ours(f"jitter{ranges}", image, 4 * COUNT)), of_pixels(wanted))


def adjusted(image: Array, order: tuple[str, ...], factors: dict[str, float]) -> Array:
    tensor = as_tensor(image)
    for name in order:
        tensor = getattr(v2.functional, f"adjust_{name}")(tensor, factors[name])
    result: Array = tensor.permute(1, 2, 0).numpy()
    return result


def fixed(factors: dict[str, float]) -> str:
    return f"jitter({', '.join(f'{name}={[value, value]}' for name, value in factors.items())})"


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    ("name", "factor"),
    [(name, factor) for name in CHANGES[:3] for factor in (0, 0.6, 1.9)]
    + [("hue", turn) for turn in (-0.5, -0.13, 0.02, 1 / 3, 0.5)],
)
def test_jitter_maths(name: str, factor: float, channels: int) -> None:
    image = np.random.default_rng(1).random((30, 40, channels), np.float32)
    # Grays, primaries and other ties between channels.
    image[:10] = (2 * image[:10]).round() / 2
    made = ours(fixed({name: factor}), image, 1).reshape(image.shape)
    np.testing.assert_allclose(made, adjusted(image, (name,), {name: factor}), atol=2e-6)


def test_jitter_takes_every_order_equally_often() -> None:
    image = np.random.default_rng(2).random((6, 6, 3), np.float32)
    factors = dict(zip(CHANGES, (1.5, 1.6, 1.7, 0.15), strict=True))
    wanted = np.stack(
        [adjusted(image, order, factors) for order in itertools.permutations(CHANGES)]
    )
    errors = np.abs(ours(fixed(factors), image)[:, None] - wanted).max((2, 3, 4))
    assert ((errors < 1e-5).sum(1) == 1).all()
    assert stats.chisquare(np.bincount(errors.argmin(1), minlength=24))[1] > LEAST_P


def test_noise_is_normal() -> None:
    made = ours("noise(0.25)", np.full((1000, 1000, 3), 0.5, np.float32), 2)
    samples = (made.ravel().astype(float) - 0.5) / 0.25
    assert stats.kstest(samples[:1_000_000], "norm")[1] > LEAST_P
    # Bins out to where a few samples remain.
    edges = np.array([-np.inf, *np.linspace(-4.5, 4.5, 37), np.inf])
    expected = np.diff(stats.norm.cdf(edges)) * samples.size
    assert stats.chisquare(np.histogram(samples, edges)[0], expected)[1] > LEAST_P


def test_noise_has_no_structure() -> None:
    """No plane is correlated with itself or another at any shift, and nor are their squares."""
    side = 256
    blank, chain = np.zeros((side, side, 3), np.float32), Chain("noise(1)")
    planes = [
        *chain(blank, seed=0, order="chw"),
        chain(blank, seed=1)[..., 0],
        chain(blank, seed=0, index=1)[..., 0],
        Chain("invert | invert | noise(1)")(blank, seed=0)[..., 0],
        *chain(blank, seed=0, layout="bands", order="chw"),
    ]
    for values in (np.array(planes, float), np.array(planes, float) ** 2):
        spectra = np.fft.rfft2(stats.zscore(values, axis=None))
        for a, b in itertools.combinations_with_replacement(range(len(planes)), 2):
            deviations = np.fft.irfft2(spectra[a] * spectra[b].conj()).ravel()[a == b :] / side
            assert np.abs(deviations).max() < 6.3, (a, b)
