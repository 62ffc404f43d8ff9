"""The image processors of Hugging Face's `transformers`, as its Pillow back end has them."""

import json
import math
import os
import re
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ..chain import Chain
from ..errors import ArgumentError, FileError, FormatError, UnsupportedError
from . import _steps

Config = Mapping[str, Any]


class Processor(NamedTuple):
    defaults: Config
    """What differs from _COMMON."""
    models: str
    """The `model_type`s that use it, for a configuration that names no processor."""
    family: str = ""


def _square(side: int) -> Config:
    return {"height": side, "width": side}


_COMMON: Config = {
    "do_resize": True,
    "size": _square(224),
    "default_to_square": True,
    "resample": 3,
    "crop_size": _square(224),
    "do_rescale": True,
    "rescale_factor": 1 / 255,
    "do_normalize": True,
    "image_mean": [0.5] * 3,
    "image_std": [0.5] * 3,
}
_IMAGENET: Config = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
_OPENAI: Config = {
    "image_mean": [0.48145466, 0.4578275, 0.40821073],
    "image_std": [0.26862954, 0.26130258, 0.27577711],
    "do_convert_rgb": True,
}
_CROPPED: Config = {"default_to_square": False, "do_center_crop": True}
_CLIP: Config = {**_OPENAI, **_CROPPED, "size": 224}
_MOBILENET: Config = {**_CROPPED, "size": 256, "resample": 2}
_DETR: Config = {
    **_IMAGENET,
    "size": 800,
    "max_size": 1333,
    "default_to_square": False,
    "resample": 2,
    "do_pad": True,
}
_PROCESSORS = {
    "Beit": Processor({}, "beit data2vec-vision"),
    "Bit": Processor(_CLIP, "bit dinov2 focalnet hiera"),
    "Blip": Processor({**_OPENAI, "size": 384}, "blip blip-2 instructblip"),
    "ChineseCLIP": Processor(_CLIP, "chinese_clip"),
    "CLIP": Processor(_CLIP, "clip altclip git groupvit"),
    "ConditionalDetr": Processor(_DETR, "conditional_detr", "detr"),
    "ConvNext": Processor(
        {"size": 384, "default_to_square": False, "crop_pct": 0.875},
        "convnext convnextv2 cvt regnet resnet",
        "convnext",
    ),
    "DeformableDetr": Processor(_DETR, "deformable_detr", "detr"),
    "DeiT": Processor({"size": 256, "do_center_crop": True}, "deit"),
    "Detr": Processor(_DETR, "detr table-transformer", "detr"),
    "GroundingDino": Processor(_DETR, "grounding-dino", "detr"),
    "MobileNetV1": Processor(_MOBILENET, "mobilenet_v1"),
    "MobileNetV2": Processor(_MOBILENET, "mobilenet_v2"),
    "OwlViT": Processor({**_OPENAI, "size": 768, "crop_size": 768}, "owlvit"),
    "Pvt": Processor(_IMAGENET, "pvt pvt_v2"),
    "RTDetr": Processor(
        {**_DETR, "size": _square(640), "do_normalize": False, "do_pad": False}, "rt_detr", "detr"
    ),
    "Segformer": Processor({**_IMAGENET, "size": 512, "resample": 2}, "segformer upernet"),
    "Siglip": Processor({"default_to_square": False, "do_convert_rgb": True}, "siglip paligemma"),
    "ViT": Processor({"resample": 2}, "vit vit_mae vit_msn swin swinv2 dinat ijepa trocr"),
}
# Those that are reproduced, and those that concern only labels.
_KNOWN_SWITCHES = frozenset(
    f"do_{name}"
    for name in (
        *("convert_rgb", "resize", "center_crop", "rescale", "normalize", "pad"),
        *("reduce_labels", "convert_annotations"),
    )
)


def _refuse(what: str) -> NoReturn:
    raise UnsupportedError(f"the preset cannot reproduce {what}")


# --- Finding the configuration ---


def _read(path: Path) -> Config:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise FileError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise FormatError(f"{path}: not JSON: {error}") from None
    if not isinstance(content, dict):
        raise FormatError(f"{path}: not a processor's configuration")
    return content


def _load(source: Any) -> tuple[Config, str | None]:
    """The configuration, and the `model_type` of the model beside it."""
    if hasattr(source, "to_dict"):
        return source.to_dict(), None
    if isinstance(source, Mapping):
        return source, None
    if not isinstance(source, str | os.PathLike):
        raise ArgumentError(f"a configuration is a path or a dict, not {type(source).__name__}")
    path = Path(source)
    if path.is_dir():
        whole = path / "processor_config.json"
        nested = whole.is_file() and "image_processor" in _read(whole)
        path = whole if nested else path / "preprocessor_config.json"
    config, model = _read(path), path.with_name("config.json")
    return config, _read(model).get("model_type") if model.is_file() else None


def _processor_of(config: Config, model: str | None) -> Processor:
    named = config.get("image_processor_type") or config.get("feature_extractor_type")
    if named:
        name = re.sub("(ImageProcessor(Fast|Pil)?|FeatureExtractor)$", "", named)
        if name not in _PROCESSORS:
            _refuse(f"{named}; it knows the processors {', '.join(_PROCESSORS)}")
        return _PROCESSORS[name]
    for processor in _PROCESSORS.values():
        if model in processor.models.split():
            return processor
    # ViT's own file names nothing. Each of these keys would mean more in another processor's.
    telling = {"crop_pct", "max_size", "format"} & config.keys()
    if config.get("do_center_crop") and not isinstance(config.get("size"), Mapping):
        telling.add("do_center_crop")
    if model or telling or "size" not in config:
        found = f"the model {model}" if model else f"the keys {', '.join(telling or config)}"
        _refuse(f"a processor that is known only by {found}: add its image_processor_type")
    return _PROCESSORS["ViT"]


# --- Steps ---


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _check_numbers(config: Config) -> None:
    for key in ("crop_pct", "rescale_factor", "image_mean", "image_std"):
        given = config.get(key, 1)
        values = list(given) if np.ndim(given) else [given]
        if not all(_is_number(value) and (value > 0 or key == "image_mean") for value in values):
            above = "" if key == "image_mean" else " above 0"
            raise ArgumentError(f"{key} must have finite numbers{above}, but is {given!r}")


def _size(config: Config, key: str) -> dict[str, int]:
    """Old configurations have a number or a pair."""
    size = config[key]
    if isinstance(size, list | tuple) and len(size) == 2:
        size = {"height": size[0], "width": size[1]}
    elif not isinstance(size, Mapping):
        square = key != "size" or config["default_to_square"]
        size = _square(size) if square else {"shortest_edge": size}
        if not square and "max_size" in config:
            size = {**size, "longest_edge": config["max_size"]}
    sides = {name: side for name, side in size.items() if side is not None}
    if not all(_is_number(side) and side > 0 and side % 1 == 0 for side in sides.values()):
        raise ArgumentError(f"{key} must have whole numbers above 0, but is {config[key]!r}")
    return {name: int(side) for name, side in sides.items()}


def _frame(config: Config, key: str) -> tuple[int, int]:
    size = _size(config, key)
    if size.keys() != {"width", "height"}:
        _refuse(f"the {key} {size}")
    return size["width"], size["height"]


def _crop(width: int, height: int, least_sides: tuple[int, int]) -> list[str]:
    """The offset is floored. `least_sides` are those of any image that may come."""
    crop = f"crop(floor((width - {width}) / 2), floor((height - {height}) / 2), {width}, {height})"
    fits = least_sides[0] >= width and least_sides[1] >= height
    return [crop] if fits else [_steps.enlarge(width, height, odd_pixel_first=True), crop]


class _Scaling(NamedTuple):
    sides: str
    least_sides: tuple[int, int] = (1, 1)
    variables: str = ""


def _between_edges(shortest: int, longest: int) -> _Scaling:
    """The floats are rounded in the order that `transformers` has, on which a side may depend."""
    low, high = "min(width, height)", "max(width, height)"
    short = "roundEven(edge)"
    sides = [
        f"{low} == {short} ? {side} : max({is_short} ? {short} : floor(edge * {side} / {low}), 1)"
        for side, is_short in (("width", "width < height"), ("height", "width >= height"))
    ]
    edge = f"{high} / {low} * {shortest} > {longest} ? {longest} * {low} / {high} : {shortest}"
    return _Scaling(", ".join(sides), variables=f"edge = {edge}; ")


def _scaling(size: dict[str, int]) -> _Scaling:
    match size:
        case {"shortest_edge": shortest, "longest_edge": longest}:
            return _between_edges(shortest, longest)
        case {"shortest_edge": shortest}:
            return _Scaling(f"short={shortest}", (shortest, shortest))
        case {"max_height": height, "max_width": width}:
            return _Scaling(
                "max(floor(width * ratio), 1), max(floor(height * ratio), 1)",
                variables=f"ratio = min({height} / height, {width} / width); ",
            )
        case {"height": height, "width": width}:
            return _Scaling(f"{width}, {height}", (width, height))
    _refuse(f"the size {size}")


def _geometry(config: Config, family: str, match: str) -> tuple[str, list[str]]:
    """The variables, and the steps."""
    scaling, steps, crops = _Scaling(""), [], []
    if config["do_resize"]:
        size = _size(config, "size")
        if family == "convnext":
            side = size.get("shortest_edge") or _refuse(f"ConvNext's size {size}")
            # From 384 up it squeezes the whole image into the square.
            crops = [(side, side)] if side < 384 else []
            size = {"shortest_edge": int(side / config["crop_pct"])} if crops else {**_square(side)}
        method = _steps.PILLOW_METHODS.get(config["resample"])
        if not method:
            _refuse(f"resample={config['resample']!r}")
        scaling = _scaling(size)
        steps.append(f"resize({scaling.sides}, method={method}, {match})")
    if config.get("do_center_crop") and family != "detr":
        crops.append(_frame(config, "crop_size"))
    least_sides = scaling.least_sides
    for frame in crops:
        steps += _crop(*frame, least_sides)
        least_sides = frame
    return scaling.variables, steps


def _values(config: Config) -> str:
    white = 255 * config["rescale_factor"] if config["do_rescale"] else 255
    white = 1 if math.isclose(white, 1, rel_tol=1e-12) else white
    if config["do_normalize"]:
        return _steps.standardize(config["image_mean"], config["image_std"], white)
    return _steps.standardize(0, [1] * 3 if config.get("do_convert_rgb") else 1, white)


def huggingface(source: Any, *, pillow: int | None = None, **settings: Any) -> Chain:
    """What an image processor with `backend="pil"` makes of 8-bit images, as float32.

    `source` is a preprocessor_config.json, its folder, its content as a dict, or the processor.
    `pillow` is the major version whose bytes are wanted; by default the installed one's.
    """
    given, model = _load(source)
    given = given.get("image_processor", given)
    processor = _processor_of(given, model)
    stated = {key: value for key, value in given.items() if value is not None}
    config = {**_COMMON, **processor.defaults, **stated}
    if processor.family != "detr":
        config.pop("max_size", None)
    for key, value in stated.items():
        if key.startswith("do_") and value and key not in _KNOWN_SWITCHES:
            _refuse(key)
    _check_numbers(config)
    variables, steps = _geometry(config, processor.family, _steps.match_for(pillow))
    if config.get("do_convert_rgb"):
        steps.insert(0, "flatten(white)")
    steps.append(_values(config))
    # Without a size it pads to the largest of a batch, which is no matter of one image.
    if config.get("do_pad") and "pad_size" in config:
        steps.append("pad(0, 0, {} - width, {} - height)".format(*_frame(config, "pad_size")))
    return Chain(variables + " | ".join(steps), **settings)
