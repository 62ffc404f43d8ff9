"""`match=` gives Pillow's bytes, and masks its labels."""

import io

import numpy as np
import PIL
import pytest
from PIL import Image

from pixfuse import Chain

METHODS = {
    "linear": Image.Resampling.BILINEAR,
    "cubic": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
    "area": Image.Resampling.BOX,
    "nearest": Image.Resampling.NEAREST,
}
IS_13 = int(PIL.__version__.partition(".")[0]) >= 13


def resized(image, width, height, method, match):
    """Each axis by itself, in the order of that version, where another is installed."""
    picture, (rows, columns) = Image.fromarray(image), image.shape[:2]
    if (match == "pillow13") != IS_13 or not IS_13:
        down_first = match == "pillow13" and rows - height > max(2 * (columns - width), 0)
        picture = picture.resize((columns, height) if down_first else (width, rows), method)
    return np.asarray(picture.resize((width, height), method))


@pytest.mark.parametrize("channels", [(), (3,)], ids=["gray", "rgb"])
@pytest.mark.parametrize("match", ["pillow", "pillow13"])
@pytest.mark.parametrize("method", METHODS)
def test_bytes_at_random_sizes(method, match, channels):
    random = np.random.default_rng(len(method) + len(channels))
    chain = Chain(f"resize(1, 1, method={method}, match={match})")
    for trial in range(150):
        rows, columns, height, width = np.exp(random.uniform(0, 6.2, 4)).astype(int).tolist()
        image = random.integers(0, 256, (rows, columns, *channels), np.uint8)
        if trial % 3 == 0:
            image = (image > 127) * np.uint8(255)
        made = chain(image, values={"resize.width": width, "resize.height": height})
        wanted = resized(image, width, height, METHODS[method], match)
        assert np.array_equal(made, wanted), f"{columns}x{rows} to {width}x{height}"


@pytest.mark.parametrize(
    "options",
    [
        {"format": "png"},
        {"format": "png", "bits": 4},
        {"format": "png", "transparency": 3},
        {"format": "tiff"},
    ],
    ids=str,
)
def test_a_mask_with_a_palette_gives_its_indices(options, pictures):
    indices = pictures[4][..., 0] % 16
    mask, file = Image.fromarray(indices), io.BytesIO()
    mask.putpalette(np.random.default_rng(0).bytes(3 * 16))
    mask.save(file, **options)
    for given in (mask, file.getvalue()):
        out = Chain("flip").augment(Image.fromarray(pictures[4]), masks=given)
        assert out.masks.dtype == np.uint8 and np.array_equal(out.masks, indices[:, ::-1])


@pytest.mark.parametrize("mode", ["P", "CMYK", "YCbCr", "HSV"])
def test_an_image_of_another_mode_is_converted(mode, pictures):
    image = Image.fromarray(pictures[4]).convert(mode)
    assert np.array_equal(Chain()(image), image.convert("RGB"))


def test_an_image_as_a_mask_keeps_its_indices(pictures):
    image = Image.fromarray(pictures[4]).convert("P")
    made = Chain().augment(image, masks=image)
    assert np.array_equal(made.images, image.convert("RGB")) and np.array_equal(made.masks, image)
