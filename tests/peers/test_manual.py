"""Runs the examples of docs/models.md, and holds its table to the libraries."""

import json
import re
from pathlib import Path

import albumentations
import cv2
import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from torchvision.transforms import v2

import pixfuse

MANUAL = (Path(__file__).parents[2] / "docs" / "models.md").read_text()
PHOTOS = ["cat.jpg", "dog.png"]


def section(title):
    return MANUAL.partition(f"# {title}\n")[2].partition("\n#")[0]


def run_example(title, **names):
    exec(re.search("```python\n(.*?)```", section(title), re.DOTALL)[1], names)
    return names


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_first_example(pictures):
    tensor = run_example("Models", pixfuse=pixfuse, paths=pictures[:3])["tensor"]
    assert (tensor.shape, tensor.dtype) == ((3, 3, 224, 224), np.float32)


def test_the_classifier(pictures):
    torch.manual_seed(0)
    config = transformers.ResNetConfig(hidden_sizes=[8, 16], depths=[1, 1], num_labels=5)
    transformers.ResNetForImageClassification(config).save_pretrained("resnet-50")
    settings = {"feature_extractor_type": "ConvNextFeatureExtractor", "size": 224}
    Path("resnet-50/preprocessor_config.json").write_text(json.dumps(settings))
    for name, picture in zip(PHOTOS, pictures, strict=False):
        Image.fromarray(picture).save(name)
    made = run_example("A classifier")
    processor = transformers.AutoImageProcessor.from_pretrained("resnet-50", backend="pil")
    photos = [Image.fromarray(pixfuse.read(name)) for name in PHOTOS]
    wanted = made["model"](**processor(photos, return_tensors="pt")).logits
    assert torch.allclose(made["logits"], wanted, rtol=0, atol=1e-5)
    assert made["labels"] == [f"LABEL_{best}" for best in wanted.argmax(1).tolist()]


def test_the_detector():
    boxes = [(100, 50, 400, 300), (20, 700, 200, 1100)]
    for name, shape, (x0, y0, x1, y1) in zip(PHOTOS, [(375, 500), (1200, 333)], boxes, strict=True):
        photo = np.zeros((*shape, 3), np.uint8)
        photo[y0:y1, x0:x1] = 255
        pixfuse.write(name, photo)

    def detect(images):
        assert images.shape == (2, 3, 640, 640)
        for rows, columns in map(np.nonzero, images[:, 0] > 0.5):
            yield np.array([[columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]])

    found = run_example("A detector", detect=detect)["found"]
    assert np.abs(np.concatenate(found) - boxes).max() <= 1


def test_the_training_loop():
    """Red is one class and blue the other. Labels that were out of place could not be learnt."""
    random, pairs = np.random.default_rng(0), []
    for number in range(32):
        mask = random.integers(0, 2, (6, 8), np.uint8).repeat(12, 0).repeat(12, 1)
        pairs.append((f"{number}.jpg", f"{number}.png"))
        pixfuse.write(pairs[-1][0], np.array([[200, 40, 40], [40, 40, 200]], np.uint8)[mask])
        pixfuse.write(pairs[-1][1], mask)
    torch.manual_seed(0)
    made = run_example("A training loop", pairs=pairs, model=torch.nn.Conv2d(3, 2, 1))
    assert made["loss"] < 0.15 and made["out"].masks.unique().tolist() == [0, 1, 255]


def table():
    for line in re.findall(r"^\|.*`.*\|$", section("From torchvision and Albumentations"), re.M):
        cells = [cell.strip(" `").replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line)]
        for library, call in zip(("torchvision", "albumentations"), cells[1:3], strict=True):
            if call:
                yield pytest.param(library, call, cells[3], id=f"{library} {call}")


def by_torchvision(call, picture):
    transform = eval(call, vars(v2).copy())
    tensor = torch.from_numpy(picture).permute(2, 0, 1)
    # These two take only floats, and the second gives values and not codes.
    if call.startswith(("GaussianNoise", "Normalize")):
        return lambda: transform(tensor / 255).permute(1, 2, 0).numpy() * 255
    return lambda: transform(tensor).permute(1, 2, 0).numpy()


def by_albumentations(call, picture):
    transform = eval(call, vars(albumentations) | {"cv2": cv2})
    transform.set_random_seed(0)
    factor = 255 if call.startswith("Normalize") else 1
    return lambda: transform(image=picture)["image"] * factor


@pytest.mark.parametrize(("library", "call", "steps"), list(table()))
def test_the_table(library, call, steps, pictures):
    """A fixed transform gives the same pixels, and a random one the same means and spreads."""
    draws, picture = 1000, np.asarray(Image.fromarray(pictures[0][200:]).resize((63, 47))).copy()
    picture = picture[:, :47].copy() if "Rotate90" in call else picture
    torch.manual_seed(0)
    once = (by_torchvision if library == "torchvision" else by_albumentations)(call, picture)
    theirs = np.array([once() for _ in range(draws)], np.float32)
    ours = pixfuse.Chain(steps).batch([picture] * draws, seed=0, dtype=np.float32) * 255
    assert ours.shape == theirs.shape
    spread = theirs.std(0)
    if not np.ptp(theirs, axis=0).any():
        assert np.abs(ours - theirs).max() <= 1
        return
    # The peers truncate to bytes, and the rest is a few times the error of so many draws.
    allowed = 1 + 3 * spread.mean() / np.sqrt(draws)
    assert np.abs(ours.mean(0) - theirs.mean(0)).mean() < allowed
    assert np.abs(ours.std(0) - spread).mean() < allowed
