"""Tensors on a real CUDA device. Each test is skipped without one, or without its framework."""

import gc
import re
import threading
from pathlib import Path

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain

TEXT = "gamma(2.2) | blur3 | gray"
BUSY_CYCLES = 200_000_000


@pytest.fixture(scope="module")
def cupy(torch):
    return pytest.importorskip("cupy")


@pytest.fixture(scope="module")
def jax(torch):
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("JAX has no CUDA device")
    return jax


def on_host(text, image, **options):
    """The same kernels' result, by way of the library's own memory."""
    return Chain(text, device="cuda")(image, **options)


def same(tensor, array):
    return np.array_equal(tensor.cpu().numpy(), array)


def test_a_tensor_gives_a_tensor(torch, image):
    tensor = torch.from_numpy(image).cuda()
    result = Chain(TEXT)(tensor)
    assert result.device == tensor.device and same(result, on_host(TEXT, image))
    planes = Chain()(tensor, order="chw", dtype=torch.bfloat16)
    assert torch.equal(planes, (tensor.permute(2, 0, 1) / 255).to(torch.bfloat16))
    assert torch.equal(Chain()(planes, input_order="chw", dtype=torch.uint8), tensor)


def test_any_strides_and_types(torch, image):
    tensor, chain = torch.from_numpy(image).cuda(), Chain("blur3")
    for cut in (np.s_[3:50, 5:71], np.s_[::2, ::3], np.s_[..., 1], np.s_[..., :2]):
        assert same(chain(tensor[cut]), on_host("blur3", image[cut]))
    assert same(chain(tensor.transpose(0, 1)), on_host("blur3", image.transpose(1, 0, 2)))
    assert same(chain(tensor[..., :1].expand(-1, -1, 3)), on_host("blur3", image[..., [0, 0, 0]]))
    assert same(chain(tensor > 127), on_host("blur3", image > 127))
    assert same(chain(tensor.double()), on_host("blur3", image.astype(np.float64)))
    bands = np.dstack([image, image[::-1]])
    result = chain(torch.from_numpy(bands).cuda(), layout="bands")
    assert same(result, on_host("blur3", bands, layout="bands"))
    frame = np.ascontiguousarray(image[:66, :92, 0])
    result = chain(torch.from_numpy(frame).cuda(), layout="nv12", out_layout="rgb")
    assert same(result, on_host("blur3", frame, layout="nv12", out_layout="rgb"))


def test_out_and_inputs(torch, image):
    tensor = torch.from_numpy(image).cuda()
    canvas = torch.zeros(80, 100, 3, dtype=torch.uint8, device="cuda")
    Chain("invert")(tensor, out=canvas[5:72, 3:96])
    assert same(canvas, np.pad(255 - image, ((5, 8), (3, 4), (0, 0))))
    text = "blend($other, difference)"
    wanted = on_host(text, image, inputs={"other": image // 2})
    assert same(Chain(text)(tensor, inputs={"other": tensor // 2}), wanted)
    assert same(Chain(text)(tensor, inputs={"other": image // 2}), wanted)
    assert same(Chain(text)(tensor, inputs={"other": pixfuse.upload(image // 2, "cuda")}), wanted)
    other = tensor // 2
    assert same(Chain(text)(tensor, inputs={"other": other}, out=other), wanted)
    assert np.array_equal(Chain("invert")(tensor, out=np.zeros_like(image)), 255 - image)
    assert Chain("blur(2)")(tensor, out=tensor) is tensor
    assert same(tensor, on_host("blur(2)", image))


def test_batches(torch, ragged):
    chain, options = Chain("resize(32, 24)"), {"order": "chw", "dtype": "float16"}
    wanted = Chain("resize(32, 24)", device="cuda").batch(ragged, **options)
    tensors = [torch.from_numpy(image).cuda() for image in ragged]
    assert same(chain.batch(tensors, **options), wanted)
    assert same(chain.batch(iter(tensors), **options), wanted)
    assert same(torch.stack(chain.batch(tensors, stack=False, **options)), wanted)
    stack = chain.batch(tensors)
    assert torch.equal(Chain("invert")(stack), 255 - stack)
    assert Chain("gray")(stack[:0]).shape == (0, 24, 32, 1)
    with pytest.raises(pixfuse.ArgumentError, match="lies in out"):
        Chain("invert").batch(stack[1:], out=stack[:-1])

    weights = torch.nn.Conv3d(1, 1, 1).cuda().weight
    files = [pixfuse.encode(image, "png") for image in ragged]
    assert same(chain.batch(files, like=weights, **options), wanted)
    broken = [b"", *files[:2], b"no image", *files[2:]]
    assert same(chain.batch(broken, like=weights, errors="skip", **options), wanted)


def test_a_batch_of_several_parts(torch):
    stack = torch.randint(256, (5000, 4, 5, 3), dtype=torch.uint8, device="cuda")
    assert torch.equal(Chain("invert")(stack), 255 - stack)
    assert torch.equal(Chain("invert").batch(iter(stack)), 255 - stack)


def test_what_cannot_be_used_is_refused(torch, image):
    tensor = torch.from_numpy(image).cuda()
    with pytest.raises(pixfuse.ArgumentError, match="int32"):
        Chain()(tensor.int())
    with pytest.raises(pixfuse.ArgumentError, match="runs on cpu"):
        Chain(device="cpu")(tensor)
    with pytest.raises(pixfuse.ArgumentError, match="broadcast"):
        Chain()(tensor, out=tensor[:1].expand(67, -1, -1))
    with pytest.raises(pixfuse.UnsupportedError, match="host"):
        pixfuse.encode(tensor, "png")
    with pytest.raises(BufferError, match="gradient"):
        Chain()(tensor.float().requires_grad_())


@pytest.mark.parametrize("text", [TEXT, "blur(3) | normalize | resize(64, 64)"])
def test_calls_keep_their_place_on_busy_streams(torch, image, text):
    """One chain serves two streams in turn. Each makes its input only after a long kernel."""
    chain, source = Chain(text), torch.from_numpy(image).cuda()
    streams = [torch.cuda.Stream(), torch.cuda.Stream()]

    def work(busy):
        results = []
        for step in range(6):
            with torch.cuda.stream(streams[step % 2]):
                torch.cuda._sleep(busy)
                made = source >> step
                results.append(chain(made).clone())
                results.append(chain.batch([made, made])[1].clone().squeeze(2))
                made.zero_()
        return results

    work(0)
    torch.cuda.synchronize()
    results = work(BUSY_CYCLES)
    assert not streams[1].query(), "a call has waited"
    torch.cuda.synchronize()
    for index, result in enumerate(results):
        assert same(result, on_host(text, image >> index // 2))


def test_threads_share_a_chain(torch, image):
    chain, source, results = Chain("blur(3) | normalize"), torch.from_numpy(image).cuda(), {}
    torch.cuda.synchronize()

    def work(shift):
        with torch.cuda.stream(torch.cuda.Stream()):
            results[shift] = torch.stack([chain(source >> shift) for _ in range(200)]).cpu()

    threads = [threading.Thread(target=work, args=(shift,)) for shift in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for shift in range(4):
        assert (results[shift].numpy() == on_host("blur(3) | normalize", image >> shift)).all()


def test_a_graph_outlives_the_chain_and_its_later_calls(torch, image):
    text = "gamma(2) | blur(3) | normalize | resize(40, 40)"
    chain, source = Chain(text), torch.zeros(image.shape, dtype=torch.uint8, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        one = chain(source)
        other = chain(source, values={"gamma.value": 0.5})
        both = chain.batch([source, source[9:]], values={"gamma.value": [2, 3]})
    chain(torch.ones(500, 700, 3, dtype=torch.uint8, device="cuda"), values={"gamma.value": 4})
    del chain
    gc.collect()
    for pixels in (image, image[::-1].copy()):
        source.copy_(torch.from_numpy(pixels))
        graph.replay()
        assert same(one, on_host(text, pixels)) and torch.equal(one, both[0])
        assert same(other, on_host(text, pixels, values={"gamma.value": 0.5}))
        assert same(both[1], on_host(text, pixels[9:], values={"gamma.value": 3}))


def test_in_a_compiled_function(torch, image):
    chain = Chain("invert")

    @torch.compile(backend="aot_eager")
    def model(pixels):
        return chain(pixels // 2).int() + chain.batch([pixels])[0]

    for rows in (67, 30):
        part = image[:rows].astype(np.int32)
        with torch.cuda.stream(torch.cuda.Stream()):
            assert same(model(torch.from_numpy(image[:rows]).cuda()), 510 - part // 2 - part)


def test_memory_stays_flat(torch):
    psutil = pytest.importorskip("psutil")
    chain = Chain("gamma(2) | blur(2) | normalize | resize(32, 32)")
    source = torch.zeros(300, 300, 3, dtype=torch.uint8, device="cuda")
    sizes = np.random.default_rng(1).integers(40, 300, (105_000, 2)).tolist()

    def used_after(calls):
        for rows, columns in calls:
            chain(source[:rows, :columns])
        torch.cuda.synchronize()
        return np.array([psutil.Process().memory_info().rss, torch.cuda.memory_reserved()])

    before = used_after([(300, 300), *sizes[:5000]])
    assert (used_after(sizes[5000:]) - before < 4 << 20).all()


def test_each_gpu_runs_its_own(torch, image):
    if torch.cuda.device_count() < 2:
        pytest.skip("there is one GPU")
    chain, tensors = Chain("invert"), [torch.from_numpy(image).cuda(i) for i in range(2)]
    for tensor in tensors:
        assert torch.equal(chain(tensor), 255 - tensor) and torch.cuda.current_device() == 0
    with pytest.raises(pixfuse.ArgumentError, match="two devices"):
        chain.batch(tensors)


def test_cupy(torch, cupy, image):
    chain, source = Chain(TEXT), cupy.asarray(image)
    assert np.array_equal(chain(source[::-1, ::-1]).get(), on_host(TEXT, image[::-1, ::-1]))
    assert np.array_equal(chain(source[::-1]).get(), on_host(TEXT, image[::-1]))
    assert np.array_equal(chain(source > 99).get(), on_host(TEXT, image > 99))
    with cupy.cuda.Stream(non_blocking=True) as stream:
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            torch.cuda._sleep(BUSY_CYCLES)
        result = chain(source >> 1).copy()
        assert isinstance(result, cupy.ndarray)
        assert np.array_equal(result.get(), on_host(TEXT, image >> 1))


def test_cupy_converts_on_the_arrays_gpu(torch, cupy, image):
    last = torch.cuda.device_count() - 1
    with cupy.cuda.Device(last):
        mask = cupy.asarray(image > 99)
    result = Chain("invert")(mask)
    assert result.device.id == last and np.array_equal(result.get(), (image <= 99) * 255)


def test_two_frameworks_on_two_streams(torch, cupy, image):
    source, out = torch.from_numpy(image).cuda(), cupy.zeros(image.shape, np.uint8)
    chain = Chain("invert")
    chain(source, out=out)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        torch.cuda._sleep(BUSY_CYCLES)
        chain(source >> 1, out=out)
        assert np.array_equal(out.get(), 255 - (image >> 1))


def test_jax(jax, image):
    chain, source = Chain(TEXT), jax.numpy.asarray(image)

    @jax.jit
    def slowly(pixels, shift):
        square = jax.numpy.ones((2048, 2048)) * shift
        square = jax.lax.fori_loop(0, 100, lambda _, m: jax.numpy.tanh(m @ m), square)
        return pixels >> (shift + (square[0, 0] > 2)).astype(np.uint8)

    results = [chain(slowly(source, shift)) + 0 for shift in range(4)]
    for shift, result in enumerate(results):
        assert isinstance(result, jax.Array) and result.devices() == source.devices()
        assert np.array_equal(result, on_host(TEXT, image >> shift))
    stack = Chain().batch([source, source], order="chw", dtype=jax.numpy.bfloat16)
    assert (stack[1] == (source.transpose(2, 0, 1) / 255).astype(jax.numpy.bfloat16)).all()


@pytest.mark.parametrize("framework", ["torch", "cupy", "jax"])
def test_the_manuals_examples(request, framework):
    request.getfixturevalue(framework)
    manual = (Path(__file__).parents[2] / "docs" / "gpu.md").read_text()
    (example,) = re.findall(f"```python\n(import {framework}.*?)```", manual, re.S)
    exec(example, {})


class Described:
    """It offers __cuda_array_interface__ and nothing else."""

    def __init__(self, tensor, stream):
        self.tensor = tensor
        self.__cuda_array_interface__ = {**tensor.__cuda_array_interface__, "stream": stream}


def test_the_cuda_array_interface(torch, image):
    chain, source, stream = Chain("invert"), torch.from_numpy(image).cuda(), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(BUSY_CYCLES)
        result = chain(Described((source >> 1)[5:, 7:], stream.cuda_stream))
    assert same(torch.from_dlpack(result), 255 - (image >> 1)[5:, 7:])
    assert same(torch.as_tensor(chain(result), device="cuda"), (image >> 1)[5:, 7:])
