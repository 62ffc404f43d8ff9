"""Masks, boxes and points on a real CUDA device. Each test is skipped without one."""

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain

TEXT = (
    "random_crop([40, 32]) | flip(chance=0.5) | jitter(0.4, 0.4, 0.4, 0.1) | pad(3, 0, 0, 2) "
    "| rotate(90) | standardize(imagenet)"
)


def labels(shape, dtype):
    random = np.random.default_rng(shape)
    if dtype == "bool":
        return random.random(shape) < 0.5
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)


def on_cpu(images, text=TEXT, **options):
    return Chain(text, device="cpu").augment(images, seed=3, **options)


@pytest.mark.parametrize("planes", [(), (2,), (5,)])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int8", "int16", "int32", "int64"])
def test_masks_equal_the_cpus(torch, ragged, dtype, planes):
    masks = [labels((*planes, *image.shape[:2]), dtype) for image in ragged]
    there = [[torch.from_numpy(array).cuda() for array in arrays] for arrays in (ragged, masks)]
    out = Chain(TEXT).augment(there[0], masks=there[1], mask_fill=1, seed=3, order="chw")
    wanted = on_cpu(ragged, masks=masks, mask_fill=1, order="chw")
    assert out.masks.is_cuda and out.masks.dtype == there[1][0].dtype
    assert np.array_equal(out.masks.cpu().numpy(), wanted.masks)
    assert out.images.dtype == torch.float32
    assert np.allclose(out.images.cpu().numpy(), wanted.images, atol=0.02)
    assert np.array_equal(out.transforms, wanted.transforms)


def test_a_warp_gains_no_label(torch, image):
    mask = torch.from_numpy(labels((67, 93), "int64") % 3 * 2**40 + 7).cuda()
    out = Chain("rotate(25)").augment(torch.from_numpy(image).cuda(), masks=mask, mask_fill=-1)
    assert out.masks.unique().tolist() == [-1, 7, 2**40 + 7, 2**41 + 7]


def test_stacks_boxes_and_instances(torch, image):
    images, boxes = np.stack([image] * 2), np.float32([[[5, 5, 80, 60], [0, 0, 1, 1]]] * 2)
    masks = labels((2, 67, 93), "int64")
    there = [torch.from_numpy(array).cuda() for array in (images, masks, boxes)]
    out = Chain(TEXT).augment(there[0], masks=there[1], boxes=there[2], seed=3)
    wanted = on_cpu(images, masks=masks, boxes=boxes)
    for member in ("masks", "boxes", "kept"):
        made = getattr(out, member)
        assert made.is_cuda and np.array_equal(made.cpu().numpy(), getattr(wanted, member))
    instances = [there[1][:0] > 0, there[1] > 0]
    made = Chain(TEXT).augment(there[0], masks=instances, seed=3).masks
    assert [tuple(mask.shape) for mask in made] == [(0, 43, 34), (2, 43, 34)]


def test_files_and_host_masks_go_where_like_is(torch, image):
    mask, like = labels((67, 93), "uint8"), torch.empty(0, device="cuda")
    files, wanted = [pixfuse.encode(image, "jpeg")] * 2, on_cpu([image] * 2, masks=[mask] * 2).masks
    for given in (pixfuse.encode(mask, "png"), mask.astype(np.int64)):
        out = Chain(TEXT).augment(files, masks=[given] * 2, like=like, seed=3)
        assert out.images.is_cuda and np.array_equal(out.masks.cpu().numpy(), wanted)


@pytest.mark.parametrize("planes", [(), (2,)])
@pytest.mark.parametrize("dtype", ["bool", "int32"])
@pytest.mark.parametrize("name", ["cupy", "jax.numpy"])
def test_other_frameworks(torch, image, name, dtype, planes):
    arrays = pytest.importorskip(name)
    mask, boxes = labels((*planes, 67, 93), dtype), np.float32([[5, 5, 80, 60]])
    there = [arrays.asarray(array) for array in (image, mask, boxes)]
    out = Chain(TEXT).augment(there[0], masks=there[1], boxes=there[2], seed=3)
    wanted = on_cpu(image, masks=mask, boxes=boxes)
    for member in ("masks", "boxes", "kept"):
        made = getattr(out, member)
        assert type(made) is type(there[0]) and made.tolist() == getattr(wanted, member).tolist()
