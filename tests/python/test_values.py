"""Values for one call, and for each item of a batch."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain

SHIFT = [[1, 0, 3], [0, 1, 2]]


@pytest.mark.parametrize(
    ("text", "values", "same"),
    [
        ("gamma", {"gamma.value": 1.8}, "gamma(1.8)"),
        ("gamma(1) | gamma(1)", {"1.value": np.float32(2)}, "gamma(1) | gamma(2)"),
        ("crop", {"crop.x": 5, "crop.height": np.int64(9)}, "crop(5, height=9)"),
        ("flip", {"flip.axis": "vertical"}, "flip(vertical)"),
        ("threshold", {"threshold.level": "otsu"}, "threshold(otsu)"),
        ("pad(2)", {"pad.color": "red"}, "pad(2, color=red)"),
        ("pad(2)", {"-1.color": [0, 0, 1]}, "pad(2, color=blue)"),
        ("pad(2)", {"pad.color": np.array([0, 0, 1, 0])}, "pad(2, color=[0, 0, 1, 0])"),
        ("warp([[1, 0, 0], [0, 1, 0]])", {"warp.rows": SHIFT}, f"warp({SHIFT})"),
        ("convolve([[0.5]])", {"convolve.normalize": False}, "convolve([[0.5]], normalize=false)"),
    ],
)
def test_values_hold_for_one_call(image, text, values, same):
    chain = Chain(text)
    before, text = chain(image), chain.text
    assert np.array_equal(chain(image, values=values), Chain(same)(image))
    assert np.array_equal(chain.batch([image] * 3, values=values)[2], Chain(same)(image))
    assert np.array_equal(chain(image), before) and chain.text == text


@pytest.mark.parametrize(
    ("text", "key", "each"),
    [
        ("gamma", "gamma.value", [1.8, 2.0, 2.2]),
        ("gamma", "0.value", np.float32([1, 0, 2, 0, 3])[::2]),
        ("crop", "crop.x", np.arange(3)),
        ("flip", "flip.axis", ["both", "horizontal", "vertical"]),
        ("flip", "flip.axis", np.where([True, True, False], "horizontal", "none")),
        ("threshold", "threshold.level", [0.25, "otsu", 0.75]),
        ("pad(2)", "pad.color", np.eye(3)),
        ("pad(2)", "pad.color", ["red", [0, 1, 0], "#0000ff80"]),
        ("resize(9, 9)", "resize.extent", [[10, 10], [20, 5], [7, 30]]),
        ("warp([[1, 0, 0], [0, 1, 0]])", "warp.rows", [np.multiply(SHIFT, k) for k in (1, 2, 3)]),
    ],
)
def test_a_value_for_each_item(image, text, key, each):
    chain = Chain(text)
    results = chain.batch([image] * 3, values={key: each}, stack=False)
    step, name = key.split(".")
    for result, value in zip(results, each, strict=True):
        chain.set(int(step) if step.isdigit() else step, **{name: value})
        assert np.array_equal(result, chain(image))
    assert not np.array_equal(results[0], results[2])


def test_a_matrix_with_a_row_for_each_item_is_still_one_value(image):
    rows = [[0, 0, 1], [0, 1, 0], [1, 0, 0]]
    chain = Chain("matrix([[1, 0, 0], [0, 1, 0], [0, 0, 1]])")
    assert (chain.batch([image] * 3, values={"matrix.rows": rows}) == image[..., ::-1]).all()


def test_a_file_as_a_value_starts_from_the_chains_folder(image, cube):
    (cube.parent / "same.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n")
    chain = Chain("lut(same.cube)", directory=cube.parent)
    assert np.array_equal(chain(image, values={"lut.file": cube.name}), 255 - image)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"blur.sigma": 1}, "blur"),
        ({"gamma.valu": 1}, "valu"),
        ({"gamma.value": -1}, "value must be"),
        ({"gamma.value": float("nan")}, "value"),
        ({"gamma.value": None}, "not None"),
        ({"gamma.value": [1, 2]}, "2"),
        ({0: 1}, "a key"),
    ],
)
def test_wrong_values_are_refused_and_change_nothing(image, values, message):
    chain = Chain("gamma(1)")
    with pytest.raises(ValueError, match=message):
        chain(image, values=values)
    with pytest.raises(ValueError, match=message):
        chain.batch([image] * 3, values=values)
    assert np.array_equal(chain(image), image)


def test_true_and_false_are_not_choices(image):
    with pytest.raises(pixfuse.ChainError, match=r"item 0: .*must be horizontal.*not 'false'"):
        Chain("flip").batch([image] * 2, values={"flip.axis": np.array([False, True])})
    with pytest.raises(pixfuse.ChainError, match="not 'true'"):
        Chain("flip")(image, values={"flip.axis": True})
    mean = Chain("convolve([[1, 1, 1]])")
    results = mean.batch([image * 0 + 9] * 2, values={"convolve.normalize": [False, True]})
    assert results[:, 0, 0, 0].tolist() == [27, 9]


def test_a_wrong_value_names_its_item(image):
    with pytest.raises(pixfuse.ChainError, match="item 2"):
        Chain("gamma").batch([image] * 4, values={"gamma.value": [1, 2, -3, 4]})


def test_what_is_no_value_names_its_key(image):
    with pytest.raises(pixfuse.ArgumentError, match=r"values\['crop.y'\]: .* not None"):
        Chain("crop").batch([image] * 2, values={"crop.x": [1, 2], "crop.y": [1, None]})


@pytest.mark.parametrize("side", [8, 67])
@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_threads_never_see_each_others_values(image, device, side):
    image, chain = image[:side, :side], Chain("gamma(1) | blur3", device=device)
    right = [Chain(f"gamma({1 + k}) | blur3", device=device)(image) for k in range(4)]

    def work(k):
        values = {"gamma.value": 1 + k}
        return all(
            np.array_equal(chain(image, values=values), right[k])
            and (chain.batch([image, image], values=values) == right[k]).all()
            for _ in range(100 if device == "cpu" else 10)
        )

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(4)))
