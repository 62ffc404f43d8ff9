import tracemalloc

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain


def test_the_chain_matches_its_definition(image):
    padded = np.pad((image / 255) ** (1 / 2.2) @ [0.299, 0.587, 0.114], 1, "edge")
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    expected = (rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16 * 255
    result = Chain("gamma(2.2) | blur3 | gray", device="auto")(image)
    assert result.shape == (67, 93) and result.dtype == np.uint8
    assert np.abs(result - np.rint(expected)).max() <= 1


VIEWS = {
    "cropped": lambda a: a[3:50, 7:60],
    "upside down": lambda a: a[::-1],
    "every other row": lambda a: a[::2],
    "every other column": lambda a: a[:, ::2],
    "mirrored": lambda a: a[:, ::-1],
    "channels reversed": lambda a: a[..., ::-1],
    "transposed": lambda a: a.transpose(1, 0, 2),
    "one channel": lambda a: a[..., 1],
    "two channels": lambda a: a[..., :2],
    "column order": np.asfortranarray,
    "one row repeated": lambda a: np.broadcast_to(a[0], a.shape),
    "overlapping rows": lambda a: np.lib.stride_tricks.as_strided(
        a, (9, 9, 3), a.strides[1:2] + a.strides[1:]
    ),
    "one column": lambda a: a[:, 5:6],
    "one row": lambda a: a[5:6],
    "other byte order": lambda a: a.astype(a.dtype.newbyteorder()),
    "unaligned": lambda a: np.frombuffer(b"x" + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
}


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("view", VIEWS)
def test_no_view_is_misread(image, view, dtype):
    source = VIEWS[view](image.astype(dtype))
    assert np.array_equal(Chain("flip")(source), source[:, ::-1])


@pytest.mark.parametrize(
    "view", ["cropped", "upside down", "mirrored", "transposed", "one channel", "channels reversed"]
)
def test_out_may_be_any_view_and_nothing_else_is_touched(image, view):
    canvas, expected = np.zeros_like(image), np.zeros_like(image)
    out, source = VIEWS[view](canvas), VIEWS[view](image)
    VIEWS[view](expected)[...] = 255 - source
    assert Chain("invert")(source, out=out) is out
    assert np.array_equal(canvas, expected)


@pytest.mark.parametrize(
    "view", ["every other row", "mirrored", "channels reversed", "transposed", "one channel"]
)
def test_views_are_not_copied(view):
    source, out = map(VIEWS[view], np.ones((2, 1000, 600, 3), np.uint8))
    chain = Chain("invert")
    tracemalloc.start()
    chain(source, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < source.size / 10
    assert (out == 254).all()


def test_out_may_be_the_image(image):
    chain = Chain("blur(2)")
    expected = chain(image)
    chain(image, out=image)
    assert np.array_equal(image, expected)


def test_layouts():
    red = np.array([[[255, 0, 0]]], np.uint8)
    assert Chain("gray")(red) == 76
    assert Chain("gray")(red, layout="bgr") == 29
    assert Chain("fill(red)")(red, layout="bgr").tolist() == [[[0, 0, 255]]]
    padded = np.array([[[1, 2, 3, 0]]], np.uint8)
    assert Chain("blur3")(padded, layout="rgbx").tolist() == [[[1, 2, 3, 255]]]
    assert Chain("blur3")(padded).tolist() == [[[0, 0, 0, 0]]]


def test_shapes_and_types(image):
    assert Chain("invert")(image[..., 0]).shape == (67, 93)
    assert Chain("invert")(image[..., :1]).shape == (67, 93, 1)
    assert Chain("resize(10, 20)")(image).shape == (20, 10, 3)
    assert np.array_equal(Chain()(image, dtype=np.uint16), image.astype(np.uint16) * 257)
    assert np.allclose(Chain()(image, out=np.empty(image.shape, np.float32)), image / 255)


def test_a_batch_is_its_images_one_by_one(image):
    batch, chain = np.stack([image, 255 - image, image // 2]), Chain("blur3 | gray")
    assert np.array_equal(chain(batch)[..., 0], [chain(one) for one in batch])
    assert chain(batch[:0]).shape == (0, 67, 93, 1)
    expected = 255 - batch[::-1]
    assert np.array_equal(Chain("invert")(batch[::-1], out=batch), expected)


def test_inputs_last_for_one_call(image):
    chain = Chain("blend($top, mode=difference)")
    assert not chain(image, inputs={"top": image}).any()
    with pytest.raises(pixfuse.ChainError, match=r"\$top"):
        chain(image)


def test_time_and_frame_reach_expr(image):
    result = Chain('expr("r = time; g = frame")')(image, dtype=np.float32, time=1.5, frame=7)
    assert result[0, 0, :2].tolist() == [1.5, 7]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (np.zeros((4, 4), np.int32), {}, "not int32"),
        (np.zeros((4, 4), np.uint8), {"dtype": np.int8}, "not int8"),
        (np.zeros((4, 4), np.uint8), {"order": "whc"}, "'hwc' or 'chw'"),
        (np.zeros((5, 4, 3), np.uint8), {"input_order": "chw"}, "first axis"),
        (np.zeros((4, 4), np.uint8), {"layout": "nv12"}, "H and W even"),
        (np.zeros((4, 4), np.uint8), {"out": np.zeros((4, 4), bool)}, "not bool"),
        (np.zeros((4, 4), np.uint8), {"out": np.zeros((4, 4), "u1"), "dtype": "f4"}, "holds u8"),
        ("photo.jpg", {}, "pixfuse.read"),
        (np.zeros(4, np.uint8), {}, r"\(4,\)"),
        (np.zeros((4, 4, 5), np.uint8), {}, "1 to 4 channels"),
        (np.zeros((0, 4, 3), np.uint8), {}, "4x0"),
        (np.zeros((4, 4, 3), np.uint8), {"layout": "rgba"}, "has 4 channels"),
        (np.zeros((4, 4, 3), np.uint8), {"layout": "cmyk"}, "unknown layout"),
        (np.zeros((4, 4, 3), np.uint8), {"out": np.zeros((4, 5, 3), np.uint8)}, "5x4"),
        (np.zeros((4, 4, 3), np.uint8), {"out": np.zeros((4, 4), np.uint8)}, "has colour"),
        (np.zeros((4, 4), np.uint8), {"out": np.broadcast_to(np.uint8(0), (4, 4))}, "written"),
    ],
)
def test_wrong_arrays_are_refused(source, options, message):
    with pytest.raises(pixfuse.ArgumentError, match=message):
        Chain("invert")(source, **options)


def test_colour_from_gray_has_the_order_that_was_asked_for(image):
    chain, gray = Chain("pad(1, color=red)"), image[..., 0]
    assert chain(gray, layout="bgr")[0, 0].tolist() == [0, 0, 255]
    assert chain(image[..., :2], layout="bgr")[0, 0].tolist() == [0, 0, 255, 255]
    assert chain(gray)[0, 0].tolist() == [255, 0, 0]
