"""Tensors of other frameworks: a small one of our own, and PyTorch and JAX where installed."""

import gc
import subprocess
import sys
import types
import weakref

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain


class Tensor:
    """It offers DLPack and nothing else."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __array_namespace__(self):
        return types.SimpleNamespace(from_dlpack=Tensor)


class OldTensor(Tensor):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


class VulkanTensor(Tensor):
    def __dlpack_device__(self):
        return 7, 0


@pytest.mark.parametrize("kind", [Tensor, OldTensor])
def test_the_result_is_of_the_inputs_kind(image, kind):
    result = Chain("invert")(kind(image[5:, ::2]))
    assert isinstance(result, Tensor) and np.array_equal(result.array, 255 - image[5:, ::2])
    out = kind(np.zeros_like(image))
    assert Chain("invert")(image, out=out) is out and np.array_equal(out.array, 255 - image)


def test_batches(image):
    chain, stack = Chain("invert"), np.stack([image, image // 2])
    assert np.array_equal(chain(Tensor(stack)).array, 255 - stack)
    assert np.array_equal(chain.batch(Tensor(stack)).array, 255 - stack)
    assert np.array_equal(chain.batch(map(Tensor, stack)).array, 255 - stack)
    files = [pixfuse.encode(one, "png") for one in stack]
    results = chain.batch(files, like=Tensor(np.zeros(1)), stack=False)
    assert np.array_equal([result.array for result in results], 255 - stack)


def test_bfloat16_goes_out_and_comes_back(image):
    narrow = Chain()(Tensor(image), dtype="bfloat16")
    assert np.array_equal(Chain()(narrow, dtype=np.uint8).array, image)


def test_a_tensor_is_let_go(image):
    array = image.copy()
    watcher = weakref.ref(array)
    Chain("invert")(Tensor(array))
    del array
    gc.collect()
    assert watcher() is None


def test_what_cannot_be_used_is_refused(image):
    with pytest.raises(pixfuse.UnsupportedError, match="Vulkan device 0"):
        Chain()(VulkanTensor(image))
    with pytest.raises(pixfuse.UnsupportedError, match=r"item 1: .*Vulkan"):
        Chain().batch([image, VulkanTensor(image)])
    with pytest.raises(pixfuse.UnsupportedError, match="Vulkan"):
        Chain().batch([image], like=VulkanTensor(image))
    with pytest.raises(pixfuse.ArgumentError, match="int32"):
        Chain()(Tensor(image.astype(np.int32)))


def test_pytorch(image):
    torch = pytest.importorskip("torch")
    planes = torch.from_numpy(image).permute(2, 0, 1)
    result = Chain()(planes, input_order="chw", order="chw", dtype=torch.bfloat16)
    assert torch.equal(result, (planes / 255).to(torch.bfloat16))
    out = torch.zeros(2, 3, 67, 93, dtype=torch.bfloat16)
    Chain("flip").batch([result, planes], input_order="chw", order="chw", out=out)
    assert torch.equal(out, result.flip(2).expand_as(out))


def test_torch_compile_leaves_a_call_alone(image):
    torch = pytest.importorskip("torch")
    chain, graphs = Chain("invert"), []

    def backend(graph, inputs):
        graphs.append(graph)
        return graph.forward

    @torch.compile(backend=backend)
    def model(pixels):
        return chain(pixels // 2).int() + chain.batch([pixels])[0]

    wide = image.astype(np.int32)
    assert np.array_equal(model(torch.from_numpy(image)), 510 - wide // 2 - wide)
    assert len(graphs) == 3


OLD_PYTORCH = """
import sys, types
import numpy as np
import pixfuse

chain, black = pixfuse.Chain("invert"), np.zeros((2, 2), np.uint8)
sys.modules["torch._dynamo"] = None
assert chain.batch([black]).min() == 255
sys.modules["torch"] = types.ModuleType("torch")
sys.modules["torch._dynamo"] = types.SimpleNamespace(disable=lambda function: function)
assert chain.batch([black]).min() == chain(memoryview(black)).min() == 255
"""


def test_a_pytorch_without_torch_compiler_does_no_harm():
    subprocess.run([sys.executable, "-c", OLD_PYTORCH], check=True)


@pytest.mark.parametrize("package", ["torch", "cupy"])
def test_rocm_is_not_taken_for_cuda(image, package, monkeypatch):
    """Both frameworks call AMD's GPUs "cuda"."""
    framework = types.SimpleNamespace(
        version=types.SimpleNamespace(hip="6.2"),
        cuda=types.SimpleNamespace(runtime=types.SimpleNamespace(is_hip=True)),
    )
    monkeypatch.setitem(sys.modules, package, framework)
    members = {"__module__": package, "is_cuda": True, "__dlpack_device__": lambda self: (10, 0)}
    with pytest.raises(pixfuse.UnsupportedError, match="ROCm device 0"):
        Chain()(type("Tensor", (Tensor,), members)(image))


def test_jax(image):
    jax = pytest.importorskip("jax")
    source = jax.device_put(image, jax.devices("cpu")[0])
    result = Chain()(source, dtype=jax.numpy.bfloat16)
    assert isinstance(result, jax.Array)
    assert (result == (source / 255).astype(jax.numpy.bfloat16)).all()
    with pytest.raises(pixfuse.ArgumentError, match="written"):
        Chain()(image, out=source)
