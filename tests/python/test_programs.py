"""Kernels that keep state, and the numbers that they leave."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pixfuse
from pixfuse import ArgumentError, Chain

SOURCE = """
typedef struct { float3 place; float speed; } Agent;
kernel void count(read_only image2d_t image, global uint *bins) {
    atomic_inc(&bins[read_imageui(image, (int2)(get_global_id(0), get_global_id(1))).x]);
}
kernel void move(global Agent *agents, float pace) {
    agents[get_global_id(0)].place += pace * agents[get_global_id(0)].speed;
}
"""


@pytest.fixture
def program(tmp_path):
    (tmp_path / "program.cl").write_text(SOURCE)
    return lambda options, after="", device=None: Chain(
        f'kernel("program.cl", {options}){after}', directory=tmp_path, device=device
    )


def histogram(image):
    return np.bincount(image[..., 0].ravel(), minlength=256)


def test_a_call_gives_a_buffers_numbers(program, image):
    chain = program("entry=count, bins.length=256", " | invert")
    made = chain(image, outputs=["bins", None])
    assert list(made) == ["bins", None]
    assert made["bins"].dtype == np.uint32
    assert np.array_equal(made["bins"], histogram(image))
    assert np.array_equal(made[None], 255 - image)
    assert list(chain(image, outputs=["bins"])) == ["bins"]
    with pytest.raises(ArgumentError, match="new array"):
        chain(image, out={"bins": np.zeros(256, np.uint32)})


def test_threads_get_their_own_numbers(program, ragged):
    chain = program("entry=count, bins.length=256")
    with ThreadPoolExecutor(4) as threads:
        made = threads.map(lambda one: chain(one, outputs=["bins"])["bins"], ragged * 8)
    assert np.array_equal(list(made), [histogram(one) for one in ragged * 8])


@pytest.mark.parametrize("device", [None, "opencl"])
def test_a_batch_stacks_them(program, image, ragged, tmp_path, device):
    chain = program("entry=count, bins.length=256", device=device)
    stack = np.stack([image, image // 2, image // 3])
    assert np.array_equal(chain(stack, outputs=["bins"])["bins"], [histogram(i) for i in stack])
    pixfuse.write(tmp_path / "a.png", image)
    items = [*ragged, tmp_path / "none.png", tmp_path / "a.png"]
    made = chain.batch(items, outputs=["bins"], errors="skip")
    assert np.array_equal(made["bins"], [histogram(one) for one in (*ragged, image)])
    assert len(chain.batch(ragged, outputs=["bins", None], stack=False)["bins"]) == len(ragged)


def test_state_outlasts_values_until_a_reset(program, image, tmp_path):
    start = np.array([[0, 0, 0, 1], [1, 2, 3, 10]], np.float32)
    np.save(tmp_path / "agents.npy", start)
    chain = program('entry=move, agents="agents.npy", keep=agents, pace=1')

    def place(chain, **options):
        agents = chain(image, outputs=["agents"], **options)["agents"]
        assert agents.shape == start.shape
        assert agents.dtype == np.float32
        return agents[1, 2]

    assert [place(chain), place(chain)] == [13, 23]
    assert place(chain, values={"kernel.pace": 0.5}) == 28
    chain.set("kernel", pace=2)
    assert place(chain) == 48
    assert place(pickle.loads(pickle.dumps(chain))) == 23
    chain.reset()
    assert place(chain) == 23


def test_files_and_frames_give_them_too(program, image, tmp_path):
    for number in (1, 2, 3):
        pixfuse.write(tmp_path / f"{number}.png", image // number)
    wanted = np.cumsum([histogram(image // number) for number in (1, 2, 3)], axis=0)
    chain = program("entry=count, bins.length=256, keep=bins")
    chain.run_file(tmp_path / "%d.png", save={"bins": tmp_path / "bins.npy"})
    assert np.array_equal(np.load(tmp_path / "bins.npy"), wanted)
    [made] = pixfuse.frames(tmp_path / "%d.png", chain, outputs=["bins"], batch=3)
    assert np.array_equal(made["bins"], wanted)
