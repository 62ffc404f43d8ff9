"""torchvision's transforms, of v1 and v2, which are known by their names and attributes."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NoReturn

from ..chain import Chain
from ..errors import ArgumentError, UnsupportedError
from . import _steps

Kind = Literal["pil", "bytes", "floats"]

_PILLOW_NUMBERS = {
    "nearest": 0,
    "nearest-exact": 0,
    "lanczos": 1,
    "bilinear": 2,
    "bicubic": 3,
    "box": 4,
}
_EDGES = {"edge": "clamp", "reflect": "mirror"}


def _refuse(transform: Any, what: str = "") -> NoReturn:
    name = getattr(transform, "__name__", type(transform).__name__)
    raise UnsupportedError(f"the preset cannot reproduce {name}{what and ' with '}{what}")


def _is_v2(transform: Any) -> bool:
    return ".v2." in type(transform).__module__


def _interpolation(transform: Any) -> str:
    mode = transform.interpolation
    if isinstance(mode, int):
        return next((name for name, number in _PILLOW_NUMBERS.items() if number == mode), str(mode))
    return str(getattr(mode, "value", mode))


def _height_and_width(size: Any) -> tuple[int, int]:
    sides = [int(side) for side in size] if isinstance(size, Sequence) else [int(size)]
    return sides[0], sides[-1]


def _between(ends: Sequence[float]) -> str:
    low, high = map(float, ends)
    return repr(low) if low == high else f"random({low!r}, {high!r})"


class _Translation:
    """The steps so far, and what torchvision would hold after them."""

    def __init__(self, kind: Kind, match: str) -> None:
        self.kind, self._match = kind, match
        self.variables: list[str] = []
        self.steps: list[str] = []
        self.white = 1.0 if kind == "floats" else 255.0
        """torchvision's number for our 1."""
        self.standardised = False
        self._least_sides = (1, 1)
        self._chance: str | None = None

    def variable(self, name: str, value: str) -> str:
        name = f"{name}{len(self.variables) + 1}"
        self.variables.append(f"{name} = {value}; ")
        return name

    def add(self, step: str, chance: float = 1, least_sides: tuple[int, int] | None = None) -> None:
        """A step that may shrink the image gives the least width and height of its result."""
        factors = [self._chance] * bool(self._chance) + [repr(float(chance))] * (chance != 1)
        if factors:
            opened = step[:-1] + ", " if step.endswith(")") else step + "("
            step = f"{opened}chance={' * '.join(map(str, factors))})"
        self.steps.append(step)
        if least_sides:
            self._least_sides = (1, 1) if factors else least_sides

    def take(self, transform: Any) -> None:
        kind = type(transform)
        translate = _TRANSLATORS.get(kind.__name__)
        if not translate or kind.__module__.partition(".")[0] not in (
            "torchvision",
            "torch",
            "timm",
        ):
            _refuse(transform)
        translate(self, transform)

    # --- Containers and conversions ---

    def compose(self, transform: Any) -> None:
        for member in getattr(transform, "transforms", transform):
            self.take(member)

    def random_apply(self, transform: Any) -> None:
        outer, state = self._chance, (self.kind, self.white, self.standardised)
        drawn = f"random(0, 1) < {float(transform.p)!r}"
        self._chance = self.variable("applies", f"{outer} && {drawn}" if outer else drawn)
        self.compose(transform)
        self._chance = outer
        if state != (self.kind, self.white, self.standardised):
            _refuse(transform, "a conversion inside it")

    def to_tensor(self, transform: Any) -> None:
        if self.kind != "floats":
            self.kind, self.white = "floats", 1

    def to_image(self, transform: Any) -> None:
        self.kind = "bytes" if self.kind == "pil" else self.kind

    def to_pil_image(self, transform: Any) -> None:
        if self.kind == "floats" or transform.mode:
            _refuse(transform, "a mode" if transform.mode else "floats, which it truncates")
        self.kind = "pil"

    def to_dtype(self, transform: Any) -> None:
        dtype = transform.dtype
        if isinstance(dtype, Mapping):
            by_name = {getattr(key, "__name__", key): value for key, value in dtype.items()}
            dtype = by_name.get("Image", by_name.get("Tensor", by_name.get("others")))
        if dtype is None or (str(dtype) == "torch.uint8" and self.kind != "floats"):
            return
        if not dtype.is_floating_point:
            _refuse(transform, str(dtype))
        if self.kind != "floats":
            self.kind, self.white = "floats", 1 if getattr(transform, "scale", True) else 255

    def normalize(self, transform: Any) -> None:
        self.add(_steps.standardize(transform.mean, transform.std, self.white))
        self.kind, self.white, self.standardised = "floats", 1, True

    def preset(self, transform: Any) -> None:
        """What the weights of a classifier or a segmenter bring."""
        if transform.resize_size:
            self._resize(transform, transform.resize_size, None)
        if hasattr(transform, "crop_size"):
            self._center_crop(transform.crop_size)
        self.to_tensor(transform)
        self.normalize(transform)

    # --- Geometry ---

    def _scale(self, transform: Any, step: str, least_sides: tuple[int, int]) -> None:
        """`step` lacks its method and its closing bracket."""
        name = _interpolation(transform)
        method = _steps.PILLOW_METHODS.get(_PILLOW_NUMBERS.get(name, -1))
        antialias = self.kind == "pil" or transform.antialias is True
        if not method or (self.kind != "pil" and name == "nearest"):
            _refuse(transform, f"{name} interpolation")
        if name == "bicubic" and not antialias:
            _refuse(transform, "bicubic interpolation and no antialias, whose cubic is another")
        # v2 scales bytes as Pillow up to 12 does, and v1 by way of floats.
        in_bytes = self.kind == "bytes" and _is_v2(transform) and antialias and method != "nearest"
        manner = self._match if self.kind == "pil" else "match=pillow" if in_bytes else ""
        manner = manner or ("" if antialias else "antialias=false")
        self.add(f"{step}, method={method}{manner and ', '}{manner})", least_sides=least_sides)
        if self.kind == "bytes" and not in_bytes and method in ("cubic", "lanczos"):
            self.add("clamp")

    def _resize(self, transform: Any, size: Any, longest: int | None) -> None:
        if size is None:
            self._scale(transform, f"resize(long={longest}", (1, 1))
            return
        height, width = _height_and_width(size)
        if isinstance(size, Sequence) and len(size) == 2:
            self._scale(transform, f"resize({width}, {height}", (width, height))
        elif longest is None:
            self._scale(transform, f"resize(short={width}", (width, width))
        else:
            long = f"floor({width} * max(width, height) / min(width, height))"
            short = f"({long} > {longest} ? max(floor({longest * width} / {long}), 1) : {width})"
            long = f"min({long}, {longest})"
            sides = f"width <= height ? {short} : {long}, width <= height ? {long} : {short}"
            self._scale(transform, f"resize({sides}", (1, 1))

    def resize(self, transform: Any) -> None:
        self._resize(transform, transform.size, transform.max_size)

    def random_resized_crop(self, transform: Any) -> None:
        height, width = _height_and_width(transform.size)
        ranges = f"{_steps.numbers(transform.scale)}, {_steps.numbers(transform.ratio)}"
        self._scale(transform, f"random_crop([{width}, {height}], {ranges}", (width, height))

    def _center_crop(self, size: Any) -> None:
        height, width = _height_and_width(size)
        if self._least_sides[0] < width or self._least_sides[1] < height:
            self.add(_steps.enlarge(width, height, odd_pixel_first=False))
        self.add(f"crop(width={width}, height={height}, gravity=center)", 1, (width, height))

    def center_crop(self, transform: Any) -> None:
        self._center_crop(transform.size)

    def _border(self, transform: Any) -> str:
        """The arguments for what lies outside the image, each after a comma."""
        mode, fill = getattr(transform, "padding_mode", "constant"), transform.fill
        if mode != "constant":
            return f", edge={_EDGES.get(mode) or _refuse(transform, f'{mode} padding')}"
        if isinstance(fill, Mapping):
            by_name = {getattr(key, "__name__", key): value for key, value in fill.items()}
            fill = by_name.get("Image", by_name.get("Tensor", by_name.get("others")))
        samples = list(fill) if isinstance(fill, Sequence) else [fill or 0]
        if not any(samples):
            return ""
        if not all(0 <= sample <= self.white for sample in samples):
            _refuse(transform, f"the fill {fill}")
        return (
            f", color={_steps.numbers(samples * 3 if len(samples) == 1 else samples, self.white)}"
        )

    def _pad(self, transform: Any, padding: Any) -> None:
        margins = list(padding) if isinstance(padding, Sequence) else [padding]
        if min(margins) < 0:
            _refuse(transform, "negative padding")
        self.add(f"pad({', '.join(map(str, (margins * 4)[:4]))}{self._border(transform)})")

    def pad(self, transform: Any) -> None:
        self._pad(transform, transform.padding)

    def random_crop(self, transform: Any) -> None:
        height, width = _height_and_width(transform.size)
        if padding := transform.padding:
            # v2 has sorted it into left, right, top and bottom.
            self._pad(transform, [*padding[::2], *padding[1::2]] if _is_v2(transform) else padding)
        if transform.pad_if_needed:
            if padding and transform.padding_mode == "reflect":
                _refuse(transform, "reflect padding and pad_if_needed together")
            lacks = f"max({width} - width, 0), max({height} - height, 0)"
            self.add(f"pad({lacks}, {lacks}{self._border(transform)})")
        x, y = f"floor(random(0, width - {width - 1}))", f"floor(random(0, height - {height - 1}))"
        self.add(f"crop({x}, {y}, {width}, {height})", 1, (width, height))

    def _sampling(self, transform: Any) -> str:
        name = _interpolation(transform)
        if name not in ("nearest", "bilinear"):
            _refuse(transform, f"{name} interpolation")
        if transform.center is not None:
            _refuse(transform, "a center")
        return f"method={name.removeprefix('bi')}{self._border(transform)}"

    def random_rotation(self, transform: Any) -> None:
        if transform.expand:
            _refuse(transform, "expand, whose canvas is not that of rotate")
        clockwise = _between([-degrees for degrees in reversed(transform.degrees)])
        self.add(f"rotate({clockwise}, expand=false, {self._sampling(transform)})")

    def random_affine(self, transform: Any) -> None:
        """A shear along x, one along y, a turn and a scaling about the centre, and then a shift."""
        shears = [*(transform.shear or ()), 0, 0, 0, 0]
        turn = self.variable("turn", f"radians({_between(transform.degrees)})")
        zoom = self.variable("zoom", _between(transform.scale or (1, 1)))
        across = self.variable("shear", f"tan(radians({_between(shears[:2])}))")
        down = self.variable("shear", f"tan(radians({_between(shears[2:4])}))")
        cosine, sine, rows = f"{zoom} * cos({turn})", f"{zoom} * sin({turn})", []
        for side, reach, (x, y) in zip(
            ("width", "height"),
            transform.translate or (0, 0),
            ((cosine, f"-{sine}"), (sine, cosine)),
            strict=True,
        ):
            first = f"({x} - {y} * {down})"
            second = f"({y} - {first} * {across})"
            shift = f"roundEven({side} * {_between((-reach, reach))})"
            centred = f"({side} - 1 - {first} * (width - 1) - {second} * (height - 1)) / 2"
            rows.append(f"[{first}, {second}, {centred} + {shift}]")
        self.add(f"warp([{', '.join(rows)}], {self._sampling(transform)})")

    # --- Colour ---

    def _need_unit_range(self, transform: Any) -> None:
        if self.kind == "floats" and self.white != 1:
            _refuse(transform, "floats that have not been scaled to 0..1")

    def color_jitter(self, transform: Any) -> None:
        self._need_unit_range(transform)
        ranges = [
            f"{name}={_steps.numbers(ends)}"
            for name in ("brightness", "contrast", "saturation", "hue")
            if (ends := getattr(transform, name))
        ]
        if ranges:
            self.add(f"jitter({', '.join(ranges)})")

    def grayscale(self, transform: Any) -> None:
        self.add("gray")
        # Alpha goes, too.
        self.add("channels(rgb)" if transform.num_output_channels == 3 else "channels(r)")

    def random_grayscale(self, transform: Any) -> None:
        """With any chance, even 1, the image keeps its channels."""
        chance = f"{self._chance} * " if self._chance else ""
        self.steps.append(f"gray(chance={chance}{float(transform.p)!r})")

    def random_invert(self, transform: Any) -> None:
        self._need_unit_range(transform)
        self.add("invert", transform.p)

    def random_solarize(self, transform: Any) -> None:
        self._need_unit_range(transform)
        level = float(transform.threshold)
        level = level if self.kind == "floats" else (math.ceil(level) - 0.5) / 255
        self.add(f'expr("v = v < {level!r} ? v : 1 - v")', transform.p)

    def random_posterize(self, transform: Any) -> None:
        if self.kind == "floats":
            _refuse(transform, "floats")
        step = 2 ** (8 - transform.bits)
        self.add(f'expr("v = floor((v * 255 + 0.5) / {step}) * {step} / 255")', transform.p)

    def gaussian_blur(self, transform: Any) -> None:
        low, high = map(float, transform.sigma)
        width, height = transform.kernel_size
        reach = math.ceil(3 * high)
        if min(width, height) // 2 >= reach:
            self.add(f"blur({_between((low, high))}, edge=mirror)")
            return
        # Weights that differ by image would each need a program of their own.
        if low != high:
            _refuse(transform, f"a random sigma up to {high} and a kernel below {2 * reach + 1}")
        across, down = (
            [math.exp(-(((tap - taps // 2) / low) ** 2) / 2) for tap in range(taps)]
            for taps in (width, height)
        )
        rows = ([a * b / sum(across) / sum(down) for a in across] for b in down)
        self.add(f"convolve({list(rows)}, edge=mirror)")

    def gaussian_noise(self, transform: Any) -> None:
        white = self.white if self.kind == "floats" else 1
        self.add(f"noise({_steps.numbers(transform.sigma, white)})")
        if transform.mean:
            self.add(f"brightness({_steps.numbers(transform.mean, white)})")
        if transform.clip:
            self._need_unit_range(transform)
            self.add("clamp")

    def random_erasing(self, transform: Any) -> None:
        value = transform.value
        if value is None or isinstance(value, str):
            _refuse(transform, "random values")
        ranges = f"{_steps.numbers(transform.scale)}, {_steps.numbers(transform.ratio)}"
        self.add(f"erase({ranges}, {_steps.numbers(value, self.white)})", transform.p)


Translator = Callable[[_Translation, Any], None]


def _by_chance(step: str) -> Translator:
    return lambda translation, transform: translation.add(step, getattr(transform, "p", 1))


def _nothing(translation: _Translation, transform: Any) -> None:
    """For a transform that leaves images alone."""


_TRANSLATORS: dict[str, Translator] = {
    "CenterCrop": _Translation.center_crop,
    "ClampBoundingBoxes": _nothing,
    "ColorJitter": _Translation.color_jitter,
    "Compose": _Translation.compose,
    "ConvertImageDtype": _Translation.to_dtype,
    "GaussianBlur": _Translation.gaussian_blur,
    "GaussianNoise": _Translation.gaussian_noise,
    "Grayscale": _Translation.grayscale,
    "Identity": _nothing,
    "ImageClassification": _Translation.preset,
    "MaybePILToTensor": _Translation.to_image,
    "MaybeToTensor": _Translation.to_tensor,
    "Normalize": _Translation.normalize,
    "ObjectDetection": _Translation.to_tensor,
    "Pad": _Translation.pad,
    "PILToTensor": _Translation.to_image,
    "RandomAffine": _Translation.random_affine,
    "RandomApply": _Translation.random_apply,
    "RandomCrop": _Translation.random_crop,
    "RandomErasing": _Translation.random_erasing,
    "RandomGrayscale": _Translation.random_grayscale,
    "RandomHorizontalFlip": _by_chance("flip"),
    "RandomInvert": _Translation.random_invert,
    "RandomPosterize": _Translation.random_posterize,
    "RandomResizedCrop": _Translation.random_resized_crop,
    "RandomRotation": _Translation.random_rotation,
    "RandomSolarize": _Translation.random_solarize,
    "RandomVerticalFlip": _by_chance("flip(vertical)"),
    "Resize": _Translation.resize,
    "RGB": _by_chance("channels(rgb)"),
    "SanitizeBoundingBoxes": _nothing,
    "SemanticSegmentation": _Translation.preset,
    "Sequential": _Translation.compose,
    "ToDtype": _Translation.to_dtype,
    "ToImage": _Translation.to_image,
    "ToPILImage": _Translation.to_pil_image,
    "ToPureTensor": _nothing,
    "ToTensor": _Translation.to_tensor,
}


def torchvision(
    transform: Any, *, given: Kind = "pil", pillow: int | None = None, **settings: Any
) -> Chain:
    """What a `Compose`, one transform or the weights' `transforms()` makes of an image.

    torchvision scales each kind of image in its own way. `given` says which it would get: "pil",
    or tensors of "bytes" or "floats". `pillow` is the major version whose bytes are wanted; by
    default the installed one's. Random transforms draw from the same distributions, by our seeds.
    """
    if given not in ("pil", "bytes", "floats"):
        raise ArgumentError(f"given must be 'pil', 'bytes' or 'floats', not {given!r}")
    made = _Translation(given, _steps.match_for(pillow))
    made.take(transform)
    if made.kind == "floats" and not (made.standardised and made.white == 1):
        made.add(_steps.standardize(0, 1, made.white))
    return Chain("".join(made.variables) + " | ".join(made.steps), **settings)
