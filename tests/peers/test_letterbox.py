"""`presets.letterbox` against the same thing in OpenCV."""

import cv2
import numpy as np
import pytest

import pixfuse


def by_opencv(image, frame, stride=None, scale_up=True, center=True):
    ratio = min(frame[0] / image.shape[0], frame[1] / image.shape[1])
    ratio = ratio if scale_up else min(ratio, 1)
    height, width = (round(side * ratio) for side in image.shape[:2])
    margins = []
    for lack in (frame[0] - height, frame[1] - width):
        lack = lack % stride if stride else lack
        margins += [round(lack / 2 - 0.1), round(lack / 2 + 0.1)] if center else [0, lack]
    scaled = cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
    return cv2.copyMakeBorder(scaled, *margins, cv2.BORDER_CONSTANT, value=(114,) * 3)


@pytest.mark.parametrize("options", [{}, {"stride": 32}, {"scale_up": False}, {"center": False}])
@pytest.mark.parametrize("size", [640, (191, 320)])
def test_within_one_code(size, options, pictures):
    chain = pixfuse.presets.letterbox(size, **options)
    # The last one's short side is 2.5 once scaled, which rounds to even.
    for image in [*pictures, np.full((5, 1280, 3), 9, np.uint8)]:
        made, wanted = chain(image), by_opencv(image, np.broadcast_to(size, 2).tolist(), **options)
        assert made.shape == wanted.shape and made.dtype == np.uint8
        assert np.abs(made.astype(int) - wanted).max() <= 1


@pytest.mark.parametrize("size", [0, 1.5, (1, 2, 3), "640"])
def test_a_wrong_size(size):
    with pytest.raises(pixfuse.ArgumentError, match="size"):
        pixfuse.presets.letterbox(size)
