"""Chains that are graphs, on tensors on a real CUDA device. Each test is skipped without one."""

import numpy as np
import pytest

from pixfuse import Chain, UnsupportedError

BLOOM = "amount = 0.8; $glow = threshold(0.8) | blur(2); blend($glow, add, opacity=amount)"
SUM = "$sum = blend(previous($sum, start=black), add)"


def codes_apart(tensor, array):
    return np.abs(tensor.cpu().numpy().astype(int) - array).max()


def test_a_variable_for_each_item(torch, image):
    chain, stack, values = Chain(BLOOM), np.stack([image] * 3), {"amount": [0, 0.4, 1]}
    made = chain(torch.from_numpy(stack).cuda(), values=values)
    assert codes_apart(made, Chain(BLOOM, device="cpu")(stack, values=values)) <= 1


def test_draws_are_the_cpus_and_one_launch(torch, image):
    text = "exposure(random(-1, 1)) | flip(chance=0.5) | invert(chance=0.5)"
    chain, stack = Chain(text, device="cuda:0"), np.stack([image] * 16)
    tensor, device = torch.from_numpy(stack).cuda(), chain._pool.device
    before = device.launches
    made = chain(tensor, seed=3)
    assert device.launches - before == 1
    assert codes_apart(made, Chain(text, device="cpu")(stack, seed=3)) <= 1
    assert not torch.equal(chain(tensor), chain(tensor))


def test_outputs_are_tensors(torch, image):
    chain, names = Chain(BLOOM), ["glow", None]
    for given in (image, np.stack([image, ~image])):
        tensor, wanted = torch.from_numpy(given).cuda(), chain(given, outputs=names)
        out = torch.empty_like(tensor)
        made = chain(tensor, outputs=names, out={None: out})
        assert made[None] is out and made["glow"].is_cuda
        assert all(codes_apart(made[name], wanted[name]) <= 1 for name in names)


def test_memory_follows_frames_between_streams_and_the_host(torch):
    chain, one = Chain(SUM), np.ones((500, 700, 1), np.uint8)
    tensor, other = torch.from_numpy(one).cuda(), torch.cuda.Stream()
    torch.cuda.synchronize()
    made = [chain(tensor), chain(tensor), chain(one), *chain(torch.stack([tensor] * 2))]
    with torch.cuda.stream(other):
        made.append(chain(tensor))
    made.append(chain(tensor))
    torch.cuda.synchronize()
    assert [(int(each.min()), int(each.max())) for each in made] == [(k, k) for k in range(1, 8)]
    chain.reset()
    assert int(chain(tensor).max()) == 1


def test_a_cuda_graph_cannot_remember(torch):
    chain, tensor = Chain(SUM), torch.ones((8, 8), dtype=torch.uint8, device="cuda")
    chain(tensor)
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        tensor += 1
        with pytest.raises(UnsupportedError, match="previous"):
            chain(tensor)
