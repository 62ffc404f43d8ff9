"""Orders of axes, sample types and layouts."""

import ml_dtypes
import numpy as np
import pytest

import pixfuse
from pixfuse import Chain

DEVICES = ["cpu", "opencl", "opengl"]


@pytest.mark.parametrize("device", DEVICES)
def test_planes_of_halves(image, device):
    result = Chain("invert", device=device)(image, order="chw", dtype=np.float16)
    assert result.dtype == np.float16 and result.flags.c_contiguous
    assert np.abs(result - (1 - image.transpose(2, 0, 1) / 255)).max() <= 2**-11


@pytest.mark.parametrize("pack", [np.ascontiguousarray, np.asarray])
def test_planes_as_input(image, pack):
    chain, planes = Chain("flip | blur3"), pack(image.transpose(2, 0, 1))
    expected = chain(image).astype(int)
    assert np.abs(chain(planes, input_order="chw") - expected).max() <= 1
    both = chain(planes, input_order="chw", order="chw")
    assert np.abs(both - expected.transpose(2, 0, 1)).max() <= 1


def test_gray_has_a_plane_of_its_own(image):
    assert Chain("gray")(image, order="chw").shape == (1, 67, 93)
    assert Chain()(image[None, ..., 0], input_order="chw").shape == (67, 93, 1)


def test_out_and_inputs_follow_the_orders(image):
    planes = image.transpose(2, 0, 1).copy()
    out = np.ones_like(planes)
    chain = Chain("blend($top, mode=difference)")
    chain(planes, inputs={"top": planes // 2}, out=out, input_order="chw", order="chw")
    assert np.array_equal(out, planes - planes // 2)


@pytest.mark.parametrize("dtype", ["bfloat16", ml_dtypes.bfloat16])
def test_bfloat16(image, dtype):
    result = Chain()(image, dtype=dtype)
    assert result.dtype == ml_dtypes.bfloat16
    assert np.array_equal(result, (image / np.float32(255)).astype(ml_dtypes.bfloat16))
    assert np.array_equal(Chain("flip")(result), result[:, ::-1])
    out = np.zeros_like(result)
    assert Chain()(image, out=out) is out and np.array_equal(out, result)


@pytest.mark.parametrize(
    ("samples", "dtype", "result_type"),
    [
        ([-32768, -19661, 32767], np.int16, np.int16),
        ([0, 0.2, 1], np.float16, np.float16),
        ([0, 0.2, 1], np.float64, np.float32),
        ([0, 13107, 65535], "<u2", np.uint16),
        ([0, 13107, 65535], ">u2", np.uint16),
        ([0, 0.2, 1], ">f4", np.float32),
    ],
)
def test_each_type_runs_from_0_to_1(samples, dtype, result_type):
    source = np.array([samples], dtype)
    assert Chain()(source, dtype=np.uint8).tolist() == [[0, 51, 255]]
    result = Chain("flip")(source)
    assert result.dtype == result_type
    assert np.array_equal(result, source[:, ::-1].astype(result_type))


def test_a_byte_order_that_is_spelled_out(image):
    source = image.astype(np.dtype("u2").newbyteorder("<"))
    assert np.array_equal(Chain("invert")(source, out=source), 65535 - image.astype("u2"))


def test_a_mask_is_black_and_white():
    assert Chain("flip")(np.array([[True, False]])).tolist() == [[0, 255]]


@pytest.mark.parametrize("dtype", [np.float64, ">f4"])
def test_out_of_a_type_that_needs_converting(image, dtype):
    out = np.zeros(image.shape, dtype)
    assert Chain()(image, out=out) is out and np.allclose(out, image / 255)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("count", [4, 7])
def test_bands_are_filtered_as_gray(device, count):
    bands = np.random.default_rng(2).integers(0, 65536, (20, 30, count), np.uint16)
    chain = Chain("blur3 | crop(2, 3)", device=device)
    expected = np.stack([chain(bands[..., band].copy()) for band in range(count)])
    assert np.array_equal(chain(bands, layout="bands", order="chw"), expected)
    assert np.array_equal(chain(bands, layout="bands"), expected.transpose(1, 2, 0))


@pytest.mark.parametrize("device", ["cpu", "opengl"])
def test_one_band_serves_all_as_an_input(device):
    bands = np.random.default_rng(2).integers(0, 256, (2, 20, 30, 7), np.uint8)
    mask = bands[0, ..., 3].copy()
    chain, darker = Chain("blend($mask, darken)", device=device), np.minimum(bands, mask[..., None])
    assert np.array_equal(chain(bands[1], layout="bands", inputs={"mask": mask}), darker[1])
    assert np.array_equal(chain.batch(bands, layout="bands", inputs={"mask": mask}), darker)


def yuv(layout, y, u, v):
    """An 8x4 picture of one colour."""
    chroma = [u, v] * 8 if layout == "nv12" else [u] * 8 + [v] * 8
    return np.array([y] * 32 + chroma, np.uint8).reshape(6, 8)


@pytest.mark.parametrize("layout", ["nv12", "i420"])
def test_yuv(layout):
    red = yuv(layout, 81, 90, 240)
    assert np.array_equal(Chain("flip")(red, layout=layout), red)
    padded = np.pad(red, ((0, 0), (0, 4)))[:, :8]
    colour = Chain()(padded, layout=layout, out_layout="bgr")
    assert colour.shape == (4, 8, 3) and np.abs(colour - np.array([0, 0, 255])).max() <= 1
    assert np.array_equal(Chain()(red, layout=layout, out=np.empty_like(colour)), colour[..., ::-1])
    tensor = Chain()(red, layout=layout, order="chw", dtype=np.float32)
    assert np.allclose(tensor, np.reshape([1, 0, 0], (3, 1, 1)), atol=0.01)
    back = Chain()(colour, layout="bgr", out_layout=layout)
    assert np.abs(back.astype(int) - red).max() <= 1
    assert Chain().batch([red, red], layout=layout).shape == (2, 6, 8)
    with pytest.raises(pixfuse.ArgumentError, match="7x4"):
        Chain("crop(1)")(red, layout=layout)


def test_out_layout(image):
    assert np.array_equal(Chain()(image, out_layout="bgr"), image[..., ::-1])
    opaque = Chain()(image, out_layout="rgba")
    assert np.array_equal(opaque[..., :3], image) and (opaque[..., 3] == 255).all()


def test_arguments_are_checked_as_pythons_are(image):
    assert np.array_equal(Chain()(image=image), image)
    for arguments, keywords in [((), {}), ((image, image), {}), ((image,), {"oder": "chw"})]:
        with pytest.raises(TypeError):
            Chain()(*arguments, **keywords)
