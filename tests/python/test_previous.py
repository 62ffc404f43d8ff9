"""Chains that remember the last frame."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain, ChainError, _batch

SUM = "k = 1; $sum = blend(previous($sum, start=black), add, opacity=k)"
ONE = np.ones((60, 70), np.uint8)


def count(chain, image=ONE, **options):
    return int(np.asarray(chain(image, **options)).flat[0])


def test_calls_are_frames_until_a_reset():
    chain = Chain(SUM)
    assert [count(chain) for _ in range(3)] == [1, 2, 3]
    for other in (copy.copy(chain), copy.deepcopy(chain), pickle.loads(pickle.dumps(chain))):
        assert count(other) == 1
    chain.plan(ONE.shape)
    assert len(chain(ONE[None, ..., None][:0])) == 0
    assert count(chain) == 4
    chain.reset()
    assert count(chain) == 1


def test_threads_take_turns():
    chain = Chain(SUM)
    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(count, [chain] * 200)) == list(range(1, 201))


def test_memory_outlasts_values_inputs_and_mistakes():
    chain = Chain(SUM + " | flip")
    count(chain)
    chain.set(k=0.5)
    chain.set(k=1)
    assert count(chain) == 2
    chain.set("flip", axis="vertical")
    assert count(chain) == 3
    with pytest.raises(pixfuse.ChainError):
        chain.set("flip", axis="sideways")
    with pytest.raises(pixfuse.ArgumentError):
        chain(ONE, out=ONE[1:].copy())
    assert count(chain, values={"flip.axis": "horizontal"}) == 4
    assert count(chain, inputs={"other": ONE}) == 5
    assert count(chain) == 6


def test_memory_follows_the_images_between_devices():
    chain, there = Chain(SUM, device="auto"), pixfuse.upload(ONE, "opencl")
    assert [count(chain, image) for image in (ONE, there, there, ONE, there)] == [1, 2, 3, 4, 5]
    chain(there, wait=False)
    assert count(chain) == 7
    chain(there, wait=False)
    chain.set("blend", mode="add")
    assert count(chain, there) == 9


def test_a_batch_is_frames_in_order(monkeypatch):
    monkeypatch.setattr(_batch, "PART_ITEMS", 3)
    chain = Chain(SUM)
    assert chain(np.stack([ONE[..., None]] * 8))[:, 0, 0, 0].tolist() == list(range(1, 9))
    files = [pixfuse.encode(ONE, "png")] * 4 + [b"no image", ONE]
    made = chain.batch(iter(files), layout="gray", errors="skip", outputs=["sum", "input"])
    assert made["sum"][:, 0, 0, 0].tolist() == [9, 10, 11, 12, 13]
    assert count(chain) == 14


def test_the_first_frame_may_have_another_shape(image):
    text = "$small = resize(8, 8); previous($small)"
    shapes = [one.shape for one in Chain(text).batch([image] * 3, stack=False)]
    assert shapes == [image.shape, (8, 8, 3), (8, 8, 3)]


def test_a_picture_of_the_wrong_size_is_forgotten():
    chain = Chain('$sum = resize(9, 9) | expr("v = v + old.v", old=previous($sum, start=black))')
    assert [count(chain), count(chain)] == [1, 2]
    chain.set("resize", width="2 * 3")
    assert [count(chain), count(chain)] == [1, 2]


def test_a_value_may_begin_to_remember():
    chain = Chain("blend($input, difference)")
    chain.set("blend", file="previous($input)")
    assert [count(chain, ONE * level) for level in (5, 7, 12)] == [0, 2, 5]


def test_values_after_which_the_memory_does_not_fit_forget():
    chain = Chain("k = 2; $s = crop(width=k); $s | expr('v = old.v', old=previous($s, start=$s))")
    images = [np.full((1, 8), level, np.uint8) for level in (10, 20, 30, 40)]
    widths, wanted = [3, 3, 4, 2], [[[10] * 3], [[10] * 3], [[30] * 4], [[40] * 2]]
    made = [chain(image, values={"k": k}) for image, k in zip(images, widths, strict=True)]
    assert [one.tolist() for one in made] == wanted
    chain.reset()
    made = chain.batch(images, values={"k": widths}, stack=False)
    assert [one.tolist() for one in made] == wanted


def test_a_picture_that_never_fits_is_a_mistake_under_values_too():
    chain = Chain("k = 2; $s = crop(width=k); expr('v = old.v', old=previous($s))")
    image = np.zeros((1, 8), np.uint8)
    chain(image, values={"k": 3})
    with pytest.raises(ChainError, match=r"previous\(\$s\) is 3x1"):
        chain(image, values={"k": 3})
