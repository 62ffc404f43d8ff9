import io
import os
import signal
import threading
import tracemalloc

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain

SMALL = "resize(16, 12, method=linear)"


@pytest.fixture(params=["one part", "parts of two"])
def parts(request, monkeypatch):
    if request.param == "parts of two":
        monkeypatch.setattr(pixfuse._batch, "PART_ITEMS", 2)


def singly(chain, images, **options):
    return np.stack([chain(image, **options) for image in images])


@pytest.mark.parametrize("device", ["cpu", "opencl", "opengl"])
def test_random_crops_into_a_tensor(ragged, device):
    chain = Chain(f"crop(0, 0, 1, 1) | {SMALL} | flip", device=device)
    boxes = np.array([[3, 4, 30, 20], [0, 1, 21, 30], [9, 9, 16, 12], [50, 2, 8, 8], [1, 1, 5, 24]])
    values = dict(zip(["crop.x", "crop.y", "crop.width", "crop.height"], boxes.T, strict=True))
    tensor = chain.batch(ragged, order="chw", dtype=np.float16, values=values)
    assert tensor.shape == (5, 3, 12, 16) and tensor.dtype == np.float16
    crops = [a[y : y + h, x : x + w] for a, (x, y, w, h) in zip(ragged, boxes, strict=True)]
    expected = singly(Chain(SMALL, device="cpu"), crops, dtype=np.float32)[:, :, ::-1]
    assert np.abs(tensor - expected.transpose(0, 3, 1, 2)).max() <= 1e-3


@pytest.mark.parametrize("container", [list, tuple, iter])
def test_arrays_paths_and_bytes_mix(ragged, tmp_path, container, parts):
    paths = [tmp_path / "0.png", tmp_path / "1.ppm"]
    for path, image in zip(paths, ragged, strict=False):
        pixfuse.write(path, image)
    files = [pixfuse.encode(image, "png") for image in ragged[2:4]]
    items = [paths[0], str(paths[1]), files[0], io.BytesIO(files[1]), ragged[4]]
    chain = Chain(SMALL)
    assert np.array_equal(chain.batch(container(items)), singly(chain, ragged))


def test_files_come_in_the_layout(image):
    files = [pixfuse.encode(image[..., 0], "png"), pixfuse.encode(image, "png")]
    gray, colour = Chain().batch(files, layout="bgr")
    assert (gray == image[..., :1]).all() and np.array_equal(colour, image[..., ::-1])


def test_a_stack_holds_the_widest_of_its_items(image):
    deep = image.astype(np.uint16) * 257
    result = Chain().batch([image[..., 0], image, deep])
    assert result.dtype == np.uint16
    assert (result[0] == deep[..., :1]).all() and (result[1:] == deep).all()
    with pytest.raises(pixfuse.ArgumentError, match=r"item 1: .* 4 channels"):
        Chain().batch([image, np.dstack([image, image[..., 0]])])


def test_a_later_part_is_never_narrowed(image, monkeypatch):
    monkeypatch.setattr(pixfuse._batch, "PART_ITEMS", 2)
    with pytest.raises(pixfuse.ArgumentError, match=r"item 2: .*give dtype"):
        Chain().batch([image, image, image.astype(np.uint16)])


def test_without_a_stack_each_result_is_as_alone(ragged, parts):
    items = [*ragged, ragged[0][..., 0], ragged[1][..., :1], ragged[2].astype(np.float32)]
    results = Chain("flip").batch(items, stack=False)
    assert isinstance(results, list)
    for result, item in zip(results, items, strict=True):
        assert result.dtype == item.dtype and np.array_equal(result, item[:, ::-1])


def test_the_first_item_of_another_size_is_named(image, parts):
    with pytest.raises(pixfuse.ArgumentError, match=r"item 3: .*93x9.*stack=False"):
        Chain("invert").batch([image, image, image, image[:9], image[:8]])


@pytest.mark.parametrize("name", ["values", "inputs"])
def test_values_and_inputs_must_be_dicts(image, name):
    with pytest.raises(pixfuse.ArgumentError, match=f"{name} must be a dict"):
        Chain("gamma").batch([image], **{name: [1]})


def test_bad_items_are_named(image, tmp_path, parts):
    chain = Chain("invert")
    with pytest.raises(pixfuse.FileError, match=r"item 3.*absent\.png"):
        chain.batch([image, image, image, tmp_path / "absent.png"])
    with pytest.raises(pixfuse.FormatError, match="item 2"):
        chain.batch([image, image, pixfuse.encode(image, "png")[:5000]])
    with pytest.raises(pixfuse.ArgumentError, match=r"item 2: .*int64"):
        chain.batch([image, image, image.astype(np.int64)])
    with pytest.raises(pixfuse.ArgumentError, match="item 1"):
        chain.batch([image, None])


@pytest.fixture
def damaged(image, tmp_path):
    """Items 0, 1 and 4 cannot be read; 4 fails only after its header."""
    whole = pixfuse.encode(image, "png")
    return [tmp_path / "absent.png", b"", whole, image, whole[:5000], whole]


@pytest.mark.parametrize("container", [list, iter])
@pytest.mark.parametrize("stack", [True, False])
def test_skipping_keeps_values_and_inputs_with_their_items(
    image, damaged, caplog, stack, container, parts
):
    chain, skipped = Chain("blend($top, mode=add) | gamma"), []
    tops = np.arange(6, dtype=np.uint8).reshape(6, 1, 1, 1) * np.full_like(image, 10)
    results = chain.batch(
        container(damaged),
        values={"gamma.value": np.arange(1, 7)},
        inputs={"top": tops},
        errors="skip",
        skipped=skipped,
        stack=stack,
    )
    assert skipped == [0, 1, 4]
    expected = [chain(image, values={"1.value": k + 1}, inputs={"top": tops[k]}) for k in (2, 3, 5)]
    assert np.array_equal(results, expected)
    assert len(caplog.records) == 3 and "absent.png" in caplog.text


def test_skipping_keeps_each_items_place_in_out(image, damaged, parts):
    out = np.zeros((6, *image.shape), np.uint8)
    kept = Chain("invert").batch(damaged, out=out, errors="skip")
    assert (out[[2, 3, 5]] == 255 - image).all()
    assert np.array_equal(kept, out[[2, 3, 5]])


def test_nothing_gives_nothing():
    chain = Chain(SMALL)
    assert chain.batch([], stack=False) == []
    assert len(chain.batch([b"not an image"], errors="skip")) == 0
    empty = chain.batch([], order="chw", dtype=np.float16)
    assert empty.shape[:2] == (0, 3) and empty.dtype == np.float16
    assert chain.batch(np.zeros((0, 5, 5, 3), np.uint8), order="chw").shape == (0, 3, 12, 16)


def test_out_as_a_stack_or_a_list(ragged, parts):
    chain, canvas = Chain(SMALL), np.zeros((5, 12, 16, 4), np.float64)
    out = canvas[..., :3].transpose(0, 3, 1, 2)
    assert chain.batch(ragged, out=out, order="chw") is out
    assert np.allclose(canvas[..., :3], singly(chain, ragged, dtype=np.float32), atol=1e-6)
    assert not canvas[..., 3].any()
    copies = [image.copy() for image in ragged]
    Chain("invert").batch(copies, out=copies)
    assert all(np.array_equal(a, 255 - b) for a, b in zip(copies, ragged, strict=True))


def test_an_item_must_not_lie_under_another_result(image):
    stack = np.stack([image, 255 - image])
    with pytest.raises(pixfuse.ArgumentError, match="item 0 lies in out"):
        Chain().batch(list(stack[::-1]), out=stack)
    for items, out in ((list(stack), stack[::-1]), (stack, list(stack[::-1]))):
        with pytest.raises(pixfuse.ArgumentError, match=r"item 0 lies in out.* item 1 goes"):
            Chain().batch(items, out=out)
    there = pixfuse.upload(stack, "opengl")
    with pytest.raises(pixfuse.ArgumentError, match="item 0 lies in out"):
        Chain().batch(there, out=there[::-1])


def test_an_input_must_not_lie_under_another_result(image):
    chain, stack = Chain("blend($top, difference)"), np.stack([image, image // 2])
    with pytest.raises(pixfuse.ArgumentError, match="item 0: its input 'top' lies in out"):
        chain.batch([image] * 2, inputs={"top": list(stack[::-1])}, out=stack)
    with pytest.raises(pixfuse.ArgumentError, match="item 1: its input 'top' lies in out"):
        chain.batch([image] * 2, inputs={"top": stack[0]}, out=list(stack))
    chain.batch([image] * 2, inputs={"top": list(stack)}, out=stack)
    assert not stack[0].any() and np.array_equal(stack[1], image - image // 2)


def test_tiles_of_one_image_may_be_filtered_in_place(image):
    mosaic = image.copy()
    tiles = [mosaic[:, :30], mosaic[:, 30:60], mosaic[:, 60:]]
    Chain("invert").batch(tiles, out=tiles)
    assert np.array_equal(mosaic, 255 - image)


def test_inputs_for_all_or_for_each(ragged, parts):
    chain = Chain("blend($top, mode=difference)")
    assert not any(a.any() for a in chain.batch(ragged, inputs={"top": ragged}, stack=False))
    image = ragged[0]
    assert not chain.batch([image] * 3, inputs={"top": image}).any()
    masks = np.stack([image[..., k] for k in range(3)])
    assert not chain.batch(masks, inputs={"top": masks}).any()
    with pytest.raises(pixfuse.ChainError, match=r"\$top"):
        chain.batch([image])


@pytest.mark.parametrize("container", [list, iter])
@pytest.mark.parametrize("count", [2, 4])
def test_counts_must_match(image, container, count):
    many = np.stack([image] * count)
    for options in ({"values": {"gamma.value": [2] * count}}, {"out": many}):
        with pytest.raises(pixfuse.ArgumentError, match=f"has {count} entries"):
            Chain("gamma").batch(container([image] * 3), **options)


@pytest.mark.parametrize(
    "items", ["a.png", b"a.png", np.zeros((4, 4), "u1"), np.zeros((9, 9, 3), "u1")]
)
def test_one_thing_is_not_a_batch(items):
    with pytest.raises(pixfuse.ArgumentError, match="items must be a list"):
        Chain().batch(items)


def test_100000_items_take_bounded_memory():
    count, image = 100_000, np.arange(32 * 32, dtype=np.uint16).reshape(32, 32)
    columns = np.arange(count) % 32
    chain = Chain("crop(0, 0, 1, 1)", device="cpu")
    tracemalloc.start()
    result = chain.batch((image.copy() for _ in range(count)), values={"crop.x": columns})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(result.ravel(), columns)
    assert peak < count * image.nbytes / 10


def test_other_threads_run_during_a_part_and_ctrl_c_ends_the_batch_after_it(monkeypatch):
    monkeypatch.setattr(pixfuse._batch, "PART_ITEMS", 64)
    white = pixfuse.encode(np.full((500, 500, 3), 255, np.uint8), "png")
    out, during_the_part = np.zeros((20_000, 1, 1, 3), np.uint8), []

    def interrupt():
        while not out[0].any():
            pass
        during_the_part.append(not out[63].any())
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        Chain("resize(1, 1)", device="cpu", threads=1).batch([white] * len(out), out=out)
    signal.signal(signal.SIGINT, before)
    assert during_the_part == [True] and out[:64].all() and not out[-1].any()
