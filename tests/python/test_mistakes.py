"""The type of a standardised result, and what users are told of likely mistakes."""

import subprocess
import sys

import numpy as np
import pytest

import pixfuse
from pixfuse import ArgumentError, Chain


def notices(caplog):
    return [record.getMessage() for record in caplog.records]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float16])
def test_a_standardised_result_is_float32(dtype, image, caplog):
    image = Chain()(image, dtype=dtype)
    chain = Chain("$small = resize(8, 8); $z = $small | standardize(imagenet); $z | flip")
    assert chain(image).dtype == chain.batch([image] * 2, order="chw").dtype == np.float32
    assert chain(image).min() < 0
    made = chain(image, outputs=["small", "z"])
    assert (made["small"].dtype, made["z"].dtype) == (dtype, np.float32)
    assert chain(image, dtype=np.float16).dtype == np.float16
    assert Chain("standardize(0.5, 0.2) | threshold(2)")(image).dtype == dtype
    assert not notices(caplog)


def test_flatten_gets_the_alpha_of_a_batch_of_files(image, caplog):
    clear, chain = np.dstack([image, image[..., 0]]), Chain("flatten(navy) | flip")
    files = [pixfuse.encode(one, "png") for one in (clear, image, clear[..., 2:])]
    assert np.array_equal(chain.batch(files), [chain(clear), chain(image), chain(clear[..., 2:])])
    assert not notices(caplog)


@pytest.mark.parametrize("step", ["jitter(0.1)", "resize(9, match=pillow)"])
def test_a_step_that_clips_what_is_standardised(step, image, caplog):
    Chain(f"{step} | standardize(imagenet) | fit(9)")(image)
    assert not notices(caplog)
    Chain(f"standardize(imagenet) | flip | {step}")(image)
    assert ["put standardize after it" in notice for notice in notices(caplog)] == [True]


def test_habits_from_other_libraries(image, caplog):
    with pytest.raises(pixfuse.ChainError, match="probability is 'chance'"):
        Chain("flip(p=0.5)")
    Chain("fit(20, color=red)")(image)
    assert notices(caplog) == ["fit: color has no effect, as only mode=contain adds a border"]


def test_files_bands_and_yuv_become_floats_too(image, tmp_path):
    chain = Chain("standardize(0.5, 0.5)")
    assert np.array_equal(chain.batch([pixfuse.encode(image, "png")])[0], chain(image))
    assert chain(np.dstack([image, image]), layout="bands").dtype == np.float32
    made = chain(image[:66, :92, 0], layout="nv12")
    assert (made.shape, made.dtype) == ((44, 92, 3), np.float32)
    pixfuse.write(tmp_path / "a.png", image)
    Chain().run_file(tmp_path / "a.png", tmp_path / "a.y4m")
    assert [frame.dtype for frame in pixfuse.frames(tmp_path / "a.y4m", chain)] == [np.float32]


def test_clipping_is_mentioned_once(image, caplog):
    chain = Chain("standardize(imagenet)")
    for _ in range(2):
        chain(image, dtype=np.uint8)
        chain.batch([image] * 8, out=np.empty((8, *image.shape), np.uint16))
    assert [text.split(":")[0] for text in notices(caplog)] == [
        f"the standardised result is clipped, as {name} samples hold only 0 to 1"
        for name in ("u8", "u16")
    ]


@pytest.mark.parametrize(
    ("text", "dtype", "advice"),
    [
        ("threshold(1000)", np.uint16, "1000/65535"),
        ("gray | blur(1) | threshold(128)", np.uint8, "128/255"),
        ("sobel | threshold(100)", np.uint8, "100/255"),
        ("normalize | threshold(2)", np.uint8, "2/255"),
        ("level = 128; threshold(level)", np.uint8, "128/255"),
        ("levels(0, 235)", np.uint8, "235/255"),
        ("brightness(-30)", np.uint8, "-30/255"),
        ("erase(color=114)", np.uint8, "114/255"),
        ("noise(10)", np.uint8, "10/255"),
        ("bilateral(2, 75)", np.uint8, "75/255"),
        ("standardize([123.675, 116.28, 103.53], [58.4, 57.1, 57.4])", np.uint8, "123.675/255"),
        ("threshold(1000)", np.float32, None),
        ("threshold(1000/65535)", np.uint16, None),
        ("threshold(otsu) | levels(0, 2)", np.uint8, None),
        ("threshold | distance | threshold(5)", np.uint8, None),
        ('expr("v = v * 255") | threshold(128)', np.uint8, None),
        ("exposure(3) | threshold(4)", np.uint8, None),
    ],
)
def test_codes_in_place_of_samples(text, dtype, advice, image, caplog):
    image, chain = Chain()(image, dtype=dtype), Chain(text)
    chain(image)
    chain.batch([image[1:]] * 8)
    assert [text.rpartition(" ")[2] for text in notices(caplog)] == ([advice] if advice else [])


def test_a_later_value_is_looked_at_too(image, caplog):
    chain = Chain("threshold")
    chain(image)
    chain(image, values={"threshold.level": 200})
    assert "threshold: level has 200, but samples run from 0 to 1" in caplog.text


def test_the_wrong_order_of_axes(image):
    planes, chain = image.transpose(2, 0, 1), Chain("invert")
    for call in [
        lambda: chain(planes),
        lambda: chain(planes, order="chw"),
        lambda: chain(planes[None]),
        lambda: chain(planes[:1], layout="gray"),
        lambda: chain.batch([planes]),
        lambda: chain(image, out=planes.copy()),
        lambda: pixfuse.encode(planes, "png"),
    ]:
        with pytest.raises(ArgumentError, match=r"\(\d, 67, 93\) looks like \(C, H, W\).*'chw'"):
            call()
    with pytest.raises(ArgumentError, match=r"\(67, 93, 3\) looks like \(H, W, C\)"):
        chain(image, input_order="chw")


@pytest.mark.parametrize(
    "call", ["chain(np.zeros((6, 64, 64)), layout='bands'", "chain.batch(np.zeros((3, 64, 64))"]
)
def test_a_shape_that_could_be_either_is_mentioned_once(call):
    """In a process of its own, as no other may have given the notice."""
    script = f"""import sys, numpy as np, pixfuse
chain = pixfuse.Chain("invert", device="cpu")
{call}, input_order="hwc")
print("told", file=sys.stderr)
{call}); {call})"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr
    assert said.startswith(b"told") and said.count(b"input_order='chw'") == 1
