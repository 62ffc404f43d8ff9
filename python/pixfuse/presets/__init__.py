"""Chains that do what other libraries do to a model's input. None of those libraries is imported.

>>> chain = pixfuse.presets.huggingface("preprocessor_config.json")
>>> pixel_values = chain.batch(paths, order="chw")

Each passes further keywords, such as `device`, on to the Chain. What it cannot reproduce it refuses
by name, with an UnsupportedError.
"""

from ._huggingface import huggingface
from ._letterbox import letterbox
from ._torchvision import torchvision

__all__ = ["huggingface", "letterbox", "torchvision"]
