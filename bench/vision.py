"""How OpenCV does the work of the filters over gathers and whole images."""

import functools
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from library import Array

if TYPE_CHECKING:
    from operations import Scene

LENS = [-0.2, 0.05, 0.001, -0.002, 0.01]
UNDISTORT = f"undistort([width, width, width / 2, height / 2], {LENS})"
CANNY = "canny(50/255, 150/255)"
CLAHE = cv2.createCLAHE(2, (8, 8))


def camera(width: int, height: int) -> Array:
    return np.array([[width, 0, width / 2], [0, width, height / 2], [0, 0, 1]])


@functools.cache
def lens_map(width: int, height: int) -> Array:
    """x and y for each pixel."""
    matrix, size = camera(width, height), (width, height)
    maps = cv2.initUndistortRectifyMap(
        matrix, np.array(LENS), np.eye(3), matrix, size, cv2.CV_32FC2
    )
    places: Array = maps[0]
    return places


@functools.cache
def _planes(width: int, height: int) -> list[Array]:
    return list(cv2.split(lens_map(width, height)))


def remap(s: "Scene") -> Any:
    """The maps are made ahead, as a plane each."""
    across, down = _planes(*s.size)
    return cv2.remap(s.image, across, down, cv2.INTER_LINEAR, s.out)


def distance(s: "Scene") -> Any:
    mask = cv2.threshold(s.image, 0.41 * 255, 255, cv2.THRESH_BINARY)[1]
    return cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE, s.out)
