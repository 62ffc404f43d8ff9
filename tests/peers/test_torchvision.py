"""`presets.torchvision` against torchvision."""

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision import models
from torchvision import transforms as v1
from torchvision.transforms import InterpolationMode as Mode
from torchvision.transforms import v2

import pixfuse
from pixfuse.presets import torchvision

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
BOTH = pytest.mark.parametrize("T", [v1, v2], ids=["v1", "v2"])

# Random ones have ranges of one value.
FIXED = {
    "short side": lambda T: [T.Resize(256), T.CenterCrop(224)],
    "both sides": lambda T: [T.Resize((101, 150))],
    "longest side": lambda T: [T.Resize(60, max_size=83)],
    "no antialias": lambda T: [T.Resize(90, antialias=False)],
    "crop beyond the image": lambda T: [T.CenterCrop((301, 250))],
    "flips": lambda T: [T.RandomHorizontalFlip(1), T.RandomVerticalFlip(1), T.RandomInvert(0)],
    "pad": lambda T: [T.Pad((1, 2, 3, 4)), T.Pad((2, 1), padding_mode="reflect")],
    "pad by the edge": lambda T: [T.Pad(3, padding_mode="edge")],
    "whole crop": lambda T: [T.CenterCrop(30), T.RandomCrop((36, 34), (1, 2, 3, 4))],
    "central resized crop": lambda T: [T.RandomResizedCrop((40, 50), (2, 2))],
    "gray": lambda T: [T.Grayscale(3)],
    "random gray": lambda T: [T.RandomApply([T.RandomGrayscale(1), T.RandomInvert(1)], 1)],
    "never": lambda T: [T.RandomApply([T.CenterCrop(3), T.RandomApply([T.Pad(1)], 1)], 0)],
    "brightness": lambda T: [T.ColorJitter(brightness=(1.3, 1.3))],
    "wide blur": lambda T: [T.Pad(8), T.GaussianBlur(13, 1.5)],
    "narrow blur": lambda T: [T.GaussianBlur((3, 5), 1.5)],
    "quarter turn": lambda T: [T.CenterCrop(50), T.RandomRotation((90, 90))],
}


def as_given(picture, given):
    if given == "pil":
        return Image.fromarray(picture)
    tensor = torch.from_numpy(picture).permute(2, 0, 1)
    return tensor / 255 if given == "floats" else tensor


def differences(transform, picture, given="pil"):
    wanted = transform(as_given(picture, given))
    wanted = wanted if torch.is_tensor(wanted) else v2.functional.pil_to_tensor(wanted)
    made = torchvision(transform, given=given)(torch.from_numpy(picture), order="chw")
    assert (made.shape, made.dtype) == (wanted.shape, wanted.dtype), picture.shape
    return (made.double() - wanted).abs().numpy()


@BOTH
@pytest.mark.filterwarnings("ignore:Anti-alias option")
@pytest.mark.parametrize("given", ["pil", "bytes", "floats"])
@pytest.mark.parametrize("name", FIXED)
def test_within_one_code(name, given, T, pictures):
    transform, code = T.Compose(FIXED[name](T)), 1 / 255 if given == "floats" else 1
    for picture in pictures[:9]:
        assert differences(transform, picture, given).max() <= code, picture.shape


@pytest.mark.parametrize(
    "transform",
    [
        v1.Compose([v1.Resize(256), v1.CenterCrop(224), v1.ToTensor(), v1.Normalize(MEAN, STD)]),
        v1.Compose([v1.Resize(64, Mode.LANCZOS), v1.Resize(40, Mode.NEAREST), v1.ToTensor()]),
        v1.Compose([v1.ToTensor(), v1.Normalize(0.5, 0.5), v1.CenterCrop(240)]),
        v1.Compose([v1.Pad(2, (255, 0, 30)), v1.PILToTensor(), v1.ConvertImageDtype(torch.float)]),
        v1.Compose([v1.RandomSolarize(100, 1), v1.RandomPosterize(3, 1), v1.ToTensor()]),
        v2.Compose([v2.Resize(None, max_size=99), v2.ToImage(), v2.ToDtype(torch.float32, True)]),
        v2.Compose([v2.ToImage(), v2.ToDtype(torch.float32), v2.Normalize([120] * 3, [60] * 3)]),
        torch.nn.Sequential(v2.RGB(), v2.ToImage(), v2.ToDtype(torch.float32, True)),
        models.ResNet50_Weights.IMAGENET1K_V2.transforms(),
        models.EfficientNet_B0_Weights.IMAGENET1K_V1.transforms(),
        models.segmentation.FCN_ResNet50_Weights.DEFAULT.transforms(),
        models.detection.FasterRCNN_ResNet50_FPN_Weights.DEFAULT.transforms(),
    ],
    ids=lambda transform: type(transform).__name__,
)
def test_pillows_images_give_the_same_floats(transform, pictures):
    for picture in pictures:
        assert differences(transform, picture).max() <= 1e-5, picture.shape


@pytest.mark.parametrize(
    ("T", "given"), [(v1, "pil"), (v1, "bytes"), (v1, "floats"), (v2, "pil"), (v2, "floats")]
)
def test_cubic(T, given, pictures):
    transform, code = T.Resize((101, 150), Mode.BICUBIC), 1 / 255 if given == "floats" else 1
    for picture in pictures:
        assert differences(transform, picture, given).max() <= code, picture.shape


def test_cubic_on_v2s_bytes(pictures):
    """Its weights have 16 bits, and an error of one code on each axis can add up."""
    transform = v2.Resize(256, Mode.BICUBIC)
    found = np.concatenate([differences(transform, one, "bytes").ravel() for one in pictures])
    assert found.max() <= 2 and (found > 1).mean() < 1e-4


def test_tensors_after_a_conversion(pictures):
    steps = [v2.ToImage(), v2.Resize(256), v2.CenterCrop(224)]
    transform = v2.Compose([*steps, v2.ToDtype(torch.float32, True), v2.Normalize(MEAN, STD)])
    for picture in pictures:
        assert differences(transform, picture).max() <= 1.001 / 255 / min(STD)


@BOTH
@pytest.mark.parametrize("given", ["pil", "bytes"])
@pytest.mark.parametrize(
    "make",
    [
        lambda T, mode: T.RandomRotation((20, 20), mode, fill=90),
        lambda T, mode: T.RandomAffine((-15, -15), None, (1.2, 1.2), (10, 10, -5, -5), mode),
    ],
    ids=["rotation", "affine"],
)
def test_warps(make, given, T, pictures):
    picture = pictures[4]
    # Each library blends the image's rim with the fill in its own way.
    rim = np.pad(np.zeros((95, 129), np.uint8), 1, constant_values=255)
    geometry = torchvision(make(T, Mode.BILINEAR))
    inner = geometry(rim) == 0
    assert inner.mean() > 0.5
    assert differences(make(T, Mode.BILINEAR), picture, given)[:, inner].max() <= 1
    # They also take different pixels at a tie.
    assert (differences(make(T, Mode.NEAREST), picture, given) > 0).mean() < 0.005


@BOTH
def test_random_places_cover_the_same_range(T):
    picture = np.zeros((9, 10, 3), np.uint8)
    picture[4, 5] = 255

    def places(results):
        return {tuple(np.argwhere(np.asarray(result)[..., 0])[0]) for result in results}

    for transform in [
        T.RandomCrop(8, padding=1),
        T.RandomCrop((11, 9), pad_if_needed=True),
        T.RandomAffine(0, (0.2, 0.1)),
        T.RandomApply([T.RandomHorizontalFlip(1), T.Pad((0, 2, 0, 0))]),
    ]:
        torch.manual_seed(0)
        wanted = places(transform(Image.fromarray(picture)) for _ in range(500))
        assert places(torchvision(transform).batch([picture] * 500, seed=0, stack=False)) == wanted


def test_a_training_recipe():
    transform = v2.Compose(
        [
            v2.RandomResizedCrop(224),
            v2.RandomHorizontalFlip(),
            v2.ColorJitter(0.5, 0, 0.25, 0.125),
            v2.GaussianBlur(23),
            v2.ToImage(),
            v2.ToDtype(torch.float32, scale=True),
            v2.GaussianNoise(sigma=0.05),
            v2.Normalize([0.5], [0.25]),
            v2.RandomErasing(0.25, value=1),
        ]
    )
    wanted = pixfuse.Chain(
        "random_crop([224, 224], match=pillow) | flip(chance=0.5) | "
        "jitter(0.5, 0, 0.25, 0.125) | blur(random(0.1, 2), edge=mirror) | noise(0.05) | clamp | "
        "standardize(0.5, 0.25) | erase(color=1, chance=0.25)"
    )
    items = [np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8)] * 12
    made = torchvision(transform, pillow=12).batch(items, seed=1)
    assert np.array_equal(made, wanted.batch(items, seed=1))


class Resize(torch.nn.Module):
    """A user's own, with a name that the preset knows."""


@pytest.mark.parametrize(
    ("transform", "words"),
    [
        (v1.Lambda(abs), "Lambda"),
        (abs, "abs"),
        (Resize(), "Resize"),
        (v2.RandAugment(), "RandAugment"),
        (v1.Resize(8, Mode.HAMMING), "Resize with hamming"),
        (v1.Compose([v1.ToTensor(), v1.Resize(8, Mode.NEAREST)]), "Resize with nearest"),
        (v1.Compose([v1.ToTensor(), v1.Resize(8, Mode.BICUBIC, None, False)]), "no antialias"),
        (v1.Pad(1, padding_mode="symmetric"), "Pad with symmetric"),
        (v1.RandomRotation(9, expand=True), "RandomRotation with expand"),
        (v2.GaussianBlur(3), "GaussianBlur with a random sigma"),
        (v2.RandomErasing(value="random"), "RandomErasing with random values"),
        (v1.RandomApply([v1.ToTensor()]), "RandomApply with a conversion"),
    ],
)
def test_what_it_cannot_reproduce_is_named(transform, words):
    with pytest.raises(pixfuse.UnsupportedError, match=words):
        torchvision(v1.Compose([transform]))


def test_channels_and_pillows_numbers(pictures):
    image = Image.fromarray(pictures[4])
    for transform, given in (
        (v2.RandomGrayscale(1), image),
        (v2.Grayscale(), image.convert("RGBA")),
        (v2.Resize(64, interpolation=Image.BICUBIC), image),
    ):
        made, wanted = pixfuse.presets.torchvision(transform)(given), np.asarray(transform(given))
        assert made.shape == wanted.shape and np.abs(made.astype(int) - wanted).max() <= 1
