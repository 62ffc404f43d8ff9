"""Images that stay on a device."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain, DeviceImage

GPUS = ["opencl", "opengl"]


@pytest.mark.parametrize("device", ["cpu", *GPUS])
def test_there_and_back(image, device):
    there = pixfuse.upload(image[:, ::2], device)
    assert (there.shape, there.dtype, there.order) == ((67, 47, 3), np.uint8, "hwc")
    assert there.device.startswith(device) and np.array_equal(there.numpy(), image[:, ::2])
    planes = np.stack([image, image // 2]).transpose(0, 3, 1, 2).astype(np.float16)
    stack = pixfuse.upload(planes, device, order="chw")
    assert stack.shape == planes.shape and len(stack) == 2
    assert np.array_equal(stack, planes) and np.array_equal(stack[::-1][0], planes[1])


@pytest.mark.parametrize("device", ["cpu", *GPUS])
def test_input_out_and_inputs(image, device):
    chain = Chain("blend($top, mode=difference)", device=device)
    source, top = pixfuse.upload([image, image // 2], device)
    result = chain(source, inputs={"top": top})
    assert isinstance(result, DeviceImage) and np.array_equal(result, image - image // 2)
    out = pixfuse.empty(image.shape, np.uint8, device)
    assert chain(image, inputs={"top": result}, out=out) is out
    assert not chain(out, inputs={"top": top}, out=np.ones_like(image)).any()


def test_an_image_remembers_its_format():
    red = pixfuse.upload(
        np.uint8([0, 0, 255]).reshape(3, 1, 1), "opencl", layout="bgr", order="chw"
    )
    assert Chain("gray")(red).numpy().tolist() == [[76]]
    assert Chain()(red).layout == "bgr"
    with pytest.raises(pixfuse.ArgumentError, match="layout 'rgb'"):
        Chain()(red, layout="rgb")
    with pytest.raises(pixfuse.ArgumentError, match="order 'hwc'"):
        Chain()(red, input_order="hwc")


@pytest.mark.parametrize("device", GPUS)
def test_a_ragged_batch_is_one_launch_and_stays(ragged, device):
    chain = Chain("crop | resize(16, 12, method=linear) | flip", device=device)
    options = {"order": "chw", "dtype": np.float16, "values": {"crop.x": np.arange(5)}}
    images = pixfuse.upload(ragged, device)
    before = images[0]._handle.launches
    tensor = chain.batch(images, **options)
    assert images[0]._handle.launches - before == 1
    assert isinstance(tensor, DeviceImage) and tensor.shape == (5, 3, 12, 16)
    assert np.array_equal(tensor, chain.batch(ragged, **options))
    out = pixfuse.empty(tensor.shape, np.float16, device, order="chw")
    assert Chain("flip", device=device)(tensor, out=out) is out
    assert np.array_equal(out, tensor.numpy()[..., ::-1])


def test_a_list_on_a_gpu_fills_a_stack(ragged):
    chain, options = Chain("random_crop(12)", device="opencl"), {"seed": 4, "index": 10}
    ragged = [*ragged, ragged[0][..., 0]]
    images, out = pixfuse.upload(ragged, "opencl"), pixfuse.empty((6, 12, 12, 3), "u1", "opencl")
    assert chain.batch(images, out=out, **options) is out
    assert np.array_equal(out, chain.batch(ragged, out=np.empty(out.shape, "u1"), **options))
    with pytest.raises(pixfuse.ArgumentError, match="out has 6 entries for 5 items"):
        chain.batch(images[:5], out=out)
    images[2] = pixfuse.upload(ragged[2].transpose(2, 0, 1), "opencl", order="chw")
    with pytest.raises(pixfuse.ArgumentError, match=r"item 12: .* not in the order 'hwc'"):
        chain.batch(images, out=out, input_order="hwc", **options)


@pytest.mark.parametrize("stack", [True, False])
def test_files_go_where_like_is(image, stack, monkeypatch):
    monkeypatch.setattr(pixfuse._batch, "PART_ITEMS", 2)
    whole = pixfuse.encode(image, "png")
    like = pixfuse.empty((1, 1), np.uint8, "opencl")
    items = [whole[:5000], whole, image // 2, b""]
    results = Chain("invert").batch(items, like=like, errors="skip", stack=stack)
    assert [one.device for one in results] == [like.device] * 2
    assert np.array_equal([one.numpy() for one in results], [255 - image, 255 - image // 2])


@pytest.mark.parametrize(
    "settings", [{"device": "auto"}, {"device": "opencl:0"}, {"device": "opencl", "threads": 1}]
)
def test_a_chain_follows_its_images(image, settings):
    result = Chain("invert", **settings)(pixfuse.upload(image, "opencl"))
    assert result.device == "opencl:0" and np.array_equal(result, 255 - image)


def test_a_chain_that_cannot_follow_says_why(image):
    there = pixfuse.upload(image, "opencl")
    with pytest.raises(pixfuse.ArgumentError, match="on opencl:0, but the chain runs on cpu"):
        Chain(device="cpu")(there)
    with pytest.raises(pixfuse.ArgumentError, match="two devices"):
        Chain()(there, out=pixfuse.upload(image, "opengl"))
    limited = Chain("invert", device="opencl", max_memory=1 << 26)
    with pytest.raises(pixfuse.ArgumentError, match=r"max_memory.*chain\.upload"):
        limited(there)
    assert np.array_equal(limited(limited.upload(image)), 255 - image)


@pytest.mark.parametrize("device", GPUS)
def test_calls_that_do_not_wait_stay_in_order(device):
    """Two chains hand images on from several threads, and drop each at once."""
    image = np.random.default_rng(4).integers(0, 256, (300, 400, 3), np.uint8)
    flip, invert = Chain("flip", device=device), Chain("invert", device=device)

    def work(rounds):
        there = pixfuse.upload(image, device)
        for _ in range(rounds):
            there = invert.batch(
                [flip(flip(flip(there, wait=False), wait=False), wait=False)], wait=False
            )[0]
        return np.array_equal(there, 255 - image[:, ::-1])

    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(work, [1, 5, 9, 7]))


def test_set_reaches_a_chain_that_has_not_been_waited_for(image):
    chain, there = Chain("crop", device="opencl"), pixfuse.upload(image, "opencl")
    results = []
    for x in range(3):
        chain.set("crop", x=x)
        results.append(chain(there, wait=False))
    assert all(np.array_equal(result, image[:, x:]) for x, result in enumerate(results))
