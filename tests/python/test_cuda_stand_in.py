"""CUDA arrays over the stand-in driver of tests/cuda, which runs no kernel. Skipped without it."""

import ctypes
import subprocess
import sys

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain


@pytest.fixture(autouse=True)
def stand_in():
    if not any(device.name.startswith("Stand-in") for device in pixfuse.devices()):
        pytest.skip("the stand-in is not CUDA's driver")


class Described:
    """Memory on one of the stand-in's devices, which is really the host's."""

    def __init__(self, array, ordinal=0, **more):
        driver, context, address = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
        driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), ordinal)
        driver.cuCtxPushCurrent_v2(context)
        driver.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(array.nbytes))
        driver.cuCtxPopCurrent_v2(ctypes.byref(context))
        data = {"data": (address.value, False), "stream": ord("a")}
        self.__cuda_array_interface__ = array.__array_interface__ | data | more


@pytest.mark.parametrize("ordinal", [0, 1])
def test_the_result_is_on_the_arrays_device(image, ordinal):
    result = Chain("resize(20, 10)")(Described(image, ordinal), order="chw", dtype=np.float16)
    described = result.__cuda_array_interface__
    assert (described["shape"], described["typestr"]) == ((3, 10, 20), "<f2")
    assert result.__dlpack_device__() == (2, ordinal)
    assert Chain("gray")(result, input_order="chw").shape == (10, 20)


def test_outputs_and_frames_on_either_device(image):
    chain = Chain("$small = resize(20, 10); blend(previous($input), difference)")
    for given in (Described(image), Described(image, 1), Described(np.stack([image] * 3))):
        made = chain(given, outputs=["small", None])
        assert (made["small"].shape[-3:], made[None].shape[-3:]) == ((10, 20, 3), image.shape)
    assert len(made["small"].shape) == 4 and chain(image).shape == image.shape


def test_batches_of_arrays_and_files(image, ragged):
    chain, arrays = Chain("resize(20, 10)"), [Described(one) for one in ragged]
    assert chain.batch(arrays).shape == (len(ragged), 10, 20, 3)
    files = [pixfuse.encode(image, "jpeg"), b"no image", pixfuse.encode(image, "png")]
    for decode in ("auto", "cpu"):
        result = chain.batch(files, like=arrays[0], errors="skip", decode=decode)
        assert result.shape == (2, 10, 20, 3)


class OrderedStream(pixfuse._cuda.Stream):
    """As PyTorch's and CuPy's, whose tensors a batch adopts all at once."""

    orders_frees = True


def test_tensors_of_one_stream_keep_their_own_shapes_and_mistakes(ragged):
    stream, like = OrderedStream(0, ord("a"), None), Described(ragged[0])
    images = [*ragged, ragged[0][..., :1].copy(), ragged[0][..., 0].copy()]
    arrays = [stream.view(Described(one)) for one in images]
    results = Chain("flip").batch(arrays, stack=False, like=like)
    assert [one.shape for one in results] == [one.shape for one in images]
    arrays[3] = stream.view(Described(np.zeros((4, 4, 7), np.uint8)))
    with pytest.raises(pixfuse.ArgumentError, match="item 3: "):
        Chain("flip").batch(arrays, stack=False, like=like)


def test_such_a_stream_hands_over_the_tensor_that_it_has_made(image):
    stream, made = OrderedStream(0, ord("a"), None), Described(image)
    stream.new = lambda axes, sample_type: stream.view(made)
    given = Described(image)
    finder = {Described: lambda tensor: stream}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pixfuse._tensors, "_stream_finder", finder.get)
        assert Chain("flip")(given) is made


def test_masks_stay_on_their_device(image):
    chain, mask = Chain("random_crop([20, 10])"), image[..., 0].copy()
    for masks in ([Described(mask, 1)] * 2, Described(np.stack([mask] * 2), 1)):
        out = chain.augment([Described(image, 1)] * 2, masks=masks, boxes=[[[0, 0, 93, 67]]] * 2)
        assert out.masks.shape == (2, 10, 20, 1) and out.masks.__dlpack_device__() == (2, 1)
        assert out.boxes[1].tolist() == [[0, 0, 20, 10]]
    with pytest.raises(pixfuse.UnsupportedError, match="labels of int64"):
        chain.augment(Described(image), masks=Described(mask.astype(np.int64)))


def test_mistakes_are_named(image):
    with pytest.raises(pixfuse.ArgumentError, match="two devices"):
        Chain().batch([Described(image, 0), Described(image, 1)])
    # One byte short: an end that lies further out may fall in another allocation.
    with pytest.raises(pixfuse.ArgumentError, match="not in the memory"):
        Chain()(Described(image.ravel()[:-1], shape=image.shape))
    with pytest.raises(pixfuse.UnsupportedError, match="mask"):
        Chain()(Described(image, mask=image))
    with pytest.raises(pixfuse.ArgumentError, match="decode must be"):
        Chain().batch([image], decode="gpu")


FORKED_POOL = """
import ctypes, multiprocessing
import numpy as np
import pixfuse

def open_on(device):
    return pixfuse.Chain("invert", device=device).text

def apply(chain):
    return chain(np.zeros((40, 40, 3), np.uint8)).min()

def try_in_pool(function, argument):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            print(pool.apply_async(function, (argument,)).get(20))
        except pixfuse.DeviceError as error:
            print("refused" if "spawn" in str(error) else error)

driver = ctypes.CDLL("libcuda.so.1")
try_in_pool(open_on, "cuda")
driver.cuInit(0)
try_in_pool(open_on, "cuda")
try_in_pool(apply, pixfuse.Chain("invert", device="cuda"))
try_in_pool(apply, pixfuse.Chain("invert"))
"""


def test_a_forked_child_refuses_once_cuda_has_started():
    command = [sys.executable, "-c", FORKED_POOL]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert done.stdout.split() == ["invert", "refused", "refused", "255"]
