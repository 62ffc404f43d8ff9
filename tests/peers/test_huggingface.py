"""`presets.huggingface` against the processors of `transformers` that use Pillow."""

import json
import subprocess
import sys

import numpy as np
import pytest
import transformers
from PIL import Image

import pixfuse
from pixfuse.presets import huggingface

IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
HALVES = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
SQUARE = {"height": 224, "width": 224}
OLD_VIT = {"do_normalize": True, "do_resize": True, "size": 224, **HALVES}

# The first six have the forms of those models' own files.
CONFIGS = {
    "vit": ("ViT", OLD_VIT),
    "dinov2": (
        "Bit",
        {"crop_size": SQUARE, "do_center_crop": True, "do_convert_rgb": True, "resample": 3}
        | {"rescale_factor": 0.00392156862745098, "size": {"shortest_edge": 256}, **IMAGENET},
    ),
    "resnet-50": ("ConvNext", {"crop_pct": 0.875, "resample": 3, "size": 224, **IMAGENET}),
    "detr": ("Detr", {"size": {"shortest_edge": 800, "longest_edge": 1333}, **IMAGENET}),
    "clip": ("CLIP", {"crop_size": 224, "do_center_crop": True, "resample": 3, "size": 224}),
    "siglip": ("Siglip", {"resample": 3, "size": SQUARE, **HALVES}),
    "old detr": ("Detr", {"size": 200, "max_size": 301, "format": "coco_detection"}),
    "padded": (
        "Detr",
        {"size": {"max_height": 200, "max_width": 301}, "pad_size": {"height": 200, "width": 320}},
    ),
    "crop beyond the image": ("CLIP", {"size": 100, "crop_size": {"height": 131, "width": 120}}),
    "crop alone": ("CLIP", {"do_resize": False, "crop_size": [300, 201]}),
    "lanczos": ("ViT", {"size": [50, 71], "resample": 1, "image_mean": 0.4, "image_std": 0.3}),
    "nearest": ("ViT", {"resample": 0, "do_normalize": False}),
    "box": ("ViT", {"resample": 4, "rescale_factor": 1 / 127.5}),
    "codes": ("ViT", {"do_rescale": False, "image_mean": [124, 116, 104], "image_std": [58] * 3}),
}
KINDS = [*pixfuse.presets._huggingface._PROCESSORS]


def processor_for(kind, config):
    return getattr(transformers, f"{kind}ImageProcessorPil").from_dict(config)


def check(chain, processor, pictures):
    for picture in pictures:
        wanted = processor(Image.fromarray(picture), return_tensors="np")["pixel_values"]
        made = chain.batch([picture], order="chw")
        assert made.shape == wanted.shape and made.dtype == np.float32, picture.shape
        assert np.abs(made - wanted).max() <= 1e-5, picture.shape


@pytest.mark.parametrize("name", CONFIGS)
def test_configurations(name, pictures):
    kind, config = CONFIGS[name]
    chain = huggingface(config | {"feature_extractor_type": f"{kind}FeatureExtractor"})
    check(chain, processor_for(kind, config), pictures)


@pytest.mark.parametrize("kind", KINDS)
def test_the_defaults_of_each_processor(kind, pictures):
    processor = processor_for(kind, {})
    check(huggingface({"image_processor_type": f"{kind}ImageProcessor"}), processor, pictures[:2])
    check(huggingface(processor), processor, pictures[1:2])


@pytest.mark.parametrize("size", [{"shortest_edge": 40, "longest_edge": 67}, {"shortest_edge": 23}])
def test_the_size_of_every_small_image(size):
    config = {"image_processor_type": "ViTImageProcessor", "size": size, "resample": 0}
    chain, processor = huggingface(config), processor_for("ViT", config)
    for height, width in np.random.default_rng(1).integers(5, 130, (1500, 2)):
        picture = np.zeros((height, width, 3), np.uint8)
        wanted = processor(Image.fromarray(picture))["pixel_values"][0].shape
        assert chain(picture, order="chw").shape == wanted, picture.shape


def test_gray_and_alpha_become_rgb(pictures):
    kind, config = CONFIGS["clip"]
    processor, picture = processor_for(kind, config), pictures[4]
    check(
        huggingface(processor), processor, [picture[..., 0], np.dstack([picture, picture[..., 0]])]
    )


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "CMYK"])
def test_other_modes_as_files_and_as_images(mode, pictures, tmp_path):
    processor, path = processor_for(*CONFIGS["dinov2"]), tmp_path / "a.tif"
    image = Image.fromarray(np.dstack([pictures[4], pictures[4][..., 0]]))
    image = (image if "A" in mode else image.convert("RGB")).convert(mode)
    image.save(path)
    wanted = processor(image, return_tensors="np")["pixel_values"]
    # Our reader rounds CMYK in its own way.
    made = huggingface(processor).batch([image] if mode == "CMYK" else [image, path], order="chw")
    assert np.abs(made - wanted).max() <= 1e-5


def test_files_and_folders(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(json.dumps(content))

    clip = {"image_processor_type": "CLIPImageProcessorFast"}
    write("preprocessor_config.json", OLD_VIT)
    assert huggingface(tmp_path / "preprocessor_config.json").text == huggingface(OLD_VIT).text
    assert "resize(224, 224, method=linear" in huggingface(str(tmp_path)).text
    write("config.json", {"model_type": "resnet"})
    assert "short=256" in huggingface(tmp_path).text
    write("processor_config.json", {"image_processor": clip})
    assert huggingface(tmp_path).text == huggingface(clip).text
    assert "pillow13" not in huggingface(clip, pillow=12).text
    with pytest.raises(pixfuse.FileError, match="missing"):
        huggingface(tmp_path / "missing")
    (tmp_path / "processor_config.json").write_text("{")
    with pytest.raises(pixfuse.FormatError, match="not JSON"):
        huggingface(tmp_path)


@pytest.mark.parametrize(
    ("config", "name"),
    [
        ({"image_processor_type": "DonutImageProcessor"}, "DonutImageProcessor"),
        (OLD_VIT | {"do_flip_channel_order": True}, "do_flip_channel_order"),
        (OLD_VIT | {"resample": 5}, "resample=5"),
        (OLD_VIT | {"size": {"longest_edge": 9}}, "longest_edge"),
        (OLD_VIT | {"crop_pct": 0.9}, "crop_pct"),
        (OLD_VIT | {"do_center_crop": True}, "do_center_crop"),
        ({"sampling_rate": 16000}, "sampling_rate"),
    ],
)
def test_what_it_cannot_reproduce_is_named(config, name):
    with pytest.raises(pixfuse.UnsupportedError, match=name):
        huggingface(config)


def test_presets_import_no_peer():
    script = f"""import sys, pixfuse
pixfuse.presets.huggingface({OLD_VIT}), pixfuse.presets.letterbox(64)
assert not {{"PIL", "cv2", "torch", "torchvision", "transformers"}} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_numbers_are_checked():
    config = {"image_processor_type": "ConvNextImageProcessor", "size": 224}
    assert huggingface(config | {"size": 224.0}).text == huggingface(config).text
    for key, value in (("crop_pct", float("nan")), ("rescale_factor", "N/A"), ("image_std", [0])):
        with pytest.raises(pixfuse.ArgumentError, match=f"{key} must have finite numbers"):
            huggingface(config | {key: value})
