"""The names that the cases of calls.txt and pickles.txt start with."""

import copy  # noqa: F401
import pickle  # noqa: F401
from pathlib import Path

import numpy as np

import pixfuse  # noqa: F401
from pixfuse import Chain


def noise(name: str, depth: int) -> np.ndarray:
    samples = Path(f"{name}.pam").read_bytes()[-35 * depth :]
    return np.frombuffer(samples, np.uint8).reshape(5, 7, depth).copy()


def inputs_of(chain: Chain) -> dict[str, np.ndarray]:
    return {"top": rgba} if "$top" in chain.text else {}


gray, rgb, rgba = noise("gray", 1)[..., 0], noise("rgb", 3), noise("rgba", 4)
