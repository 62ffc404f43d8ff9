"""Tests against the libraries that pixfuse stands in for. `.ci/steps/peers` installs them."""

import os

import numpy as np
import pytest
from PIL import Image

# The peers' results are those of their CPU code, and a forked worker cannot use a GPU.
os.environ.setdefault("PIXFUSE_DEVICE", "cpu")
# On small images, the threads of PyTorch only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Importing Albumentations would ask the network for a newer version.
os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"


@pytest.fixture(scope="session")
def pictures():
    """Noise over smooth colour, with hard edges, in odd sizes from tiny to large."""
    random = np.random.default_rng(17)
    sizes = [(375, 500), (500, 333), (224, 224), (256, 341), (97, 131), (5, 7), (225, 1001)]
    sizes += [tuple(random.integers(20, 700, 2)) for _ in range(9)]
    made = []
    for height, width in sizes:
        coarse = Image.fromarray(random.integers(0, 256, (6, 6, 3), np.uint8))
        picture = np.asarray(coarse.resize((width, height))) + random.normal(
            0, 25, (height, width, 3)
        )
        picture[height // 3 : height // 2, ::5] = 255
        picture[height // 3 : height // 2, 2::5] = 0
        made.append(picture.clip(0, 255).astype(np.uint8))
    return made
