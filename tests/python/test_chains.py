import multiprocessing
import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain


def test_errors_carry_the_librarys_message():
    with pytest.raises(pixfuse.ChainError, match="gamma"):
        Chain("gama(2)")
    with pytest.raises(pixfuse.DeviceError, match="opencl"):
        Chain("gray", device="opencl:99")
    with pytest.raises(OSError, match=r"absent\.cube"):
        Chain('lut("absent.cube")')


def test_every_listed_device_runs_a_chain(image):
    devices = pixfuse.devices()
    assert devices[0].id == "cpu"
    for device in devices:
        chain = Chain("invert", device=device.id)
        assert np.array_equal(chain(image), 255 - image)
        assert [step.device for step in chain.plan(image.shape)] == [device.id]


def test_new_values_take_effect(image):
    chain = Chain("gamma(1) | gray")
    chain(image)
    chain.set("gamma", value=np.float32(2))
    chain.set(-1, method="average")
    assert np.array_equal(chain(image), Chain("gamma(2) | gray(average)")(image))
    assert np.array_equal(chain(image), Chain(chain.text)(image))


def test_a_wrong_value_changes_nothing():
    chain = Chain("sharpen")
    before = chain.text
    with pytest.raises(pixfuse.ChainError, match="sigma"):
        chain.set(0, amount=3, sigma=-1)
    with pytest.raises(pixfuse.ChainError, match="0 steps named blur"):
        chain.set("blur", sigma=1)
    assert chain.text == before


def test_a_pickle_carries_values_and_files(image, tmp_path, cube, kernel):
    pixfuse.write(tmp_path / "top.png", image)
    chain = Chain(
        f'lut("tables/{cube.name}") | kernel("{kernel}") | blend("top.png", mode=add) | gamma',
        directory=tmp_path,
    )
    chain.set("gamma", value=0.5)
    pickled = pickle.dumps(chain)
    expected = chain(image)
    shutil.rmtree(tmp_path)
    copy = pickle.loads(pickle.dumps(pickle.loads(pickled)))
    assert np.array_equal(copy(image), expected)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_protocol_pickles_a_chain(image, protocol):
    assert np.array_equal(pickle.loads(pickle.dumps(Chain("invert"), protocol))(image), 255 - image)


def test_threads_share_a_chain_while_it_changes(image):
    chain = Chain("blur(1) | gamma(1)")
    right = [Chain(f"blur(1) | gamma({value})")(image) for value in (1, 2)]

    def work(index):
        if index % 10 == 0:
            chain.set(1, value=1 + index // 10 % 2)
        result = chain(image)
        return any(np.array_equal(result, one) for one in right)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(work, range(600)))


def test_the_gil_is_released():
    chain, image = Chain("median(8)", threads=1), np.zeros((600, 600, 3), np.uint8)
    out = np.ones_like(image)
    chain(image[:9, :9])
    worker = threading.Thread(target=chain, args=(image,), kwargs={"out": out})
    worker.start()
    saw_it_half_done = False
    while worker.is_alive():
        saw_it_half_done |= bool(out[0, 0, 0] != out[-1, -1, 0])
    assert saw_it_half_done


def in_fork(function):
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def report():
        try:
            sender.send(function())
        except pixfuse.Error as error:
            sender.send(error)

    child = context.Process(target=report, daemon=True)
    child.start()
    assert receiver.poll(60)
    return receiver.recv()


def test_after_fork_the_cpu_works_and_a_gpu_refuses():
    image = np.random.default_rng(1).integers(0, 256, (900, 900, 3), np.uint8)
    chain, on_gpu = Chain("blur(2)"), Chain("invert", device="opencl")
    expected = chain(image)
    assert np.array_equal(in_fork(lambda: chain(image)), expected)
    refusal = in_fork(lambda: on_gpu(image))
    assert isinstance(refusal, pixfuse.DeviceError) and "spawn" in str(refusal)


FORKED_POOL = """
import gc, multiprocessing, os, sys
import numpy as np
import pixfuse

def apply(chain):
    try:
        return int(chain(image)[0, 0, 0])
    finally:
        gc.collect()

def drop_inherited(_):
    chains.clear()
    gc.collect()
    return 0

image = np.zeros((40, 40, 3), np.uint8)
texts = {sys.argv[1]: "invert", "cpu": "invert", "auto": "invert", None: f'kernel("{sys.argv[2]}")'}
chains = [pixfuse.Chain(text, device=device) for device, text in texts.items()]
assert [apply(chain) for chain in chains] == [255] * 4
with multiprocessing.get_context("fork").Pool(1) as pool:
    for chain in chains:
        try:
            print(pool.apply_async(apply, (chain,)).get(30))
        except pixfuse.DeviceError:
            print("refused")
    pool.apply_async(drop_inherited, (0,)).get(30)
sys.stdout.flush()
if not (child := os.fork()):
    sys.exit(0)
assert os.waitpid(child, 0)[1] == 0
"""


@pytest.mark.parametrize("device", ["opencl", "opengl"])
def test_a_gpu_chain_sent_to_a_forked_pool_raises_from_the_call(device, kernel):
    command = [sys.executable, "-c", FORKED_POOL, device, kernel]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert done.stdout.split() == ["refused", "255", "255", "refused"]


def test_the_command_comes_with_the_package(tmp_path):
    command = shutil.which("pixfuse", path=sys.prefix + "/bin")
    target = tmp_path / "red.webp"
    arguments = ["run", "--size", "8x8", "-f", "fill(red)", "--quality", "100", "-o", target]
    subprocess.run([command, *arguments], check=True)
    assert np.abs(pixfuse.read(target) - np.array([255, 0, 0])).max() <= 2
    assert subprocess.run([command, "nonsense"], capture_output=True).returncode == 2


def test_pickles_and_forks_keep_the_files_as_they_were_read(image, cube):
    chain = Chain(f'lut("{cube}")', device="cpu")
    cube.write_text("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n")
    assert np.array_equal(pickle.loads(pickle.dumps(chain))(image), 255 - image)
    assert np.array_equal(in_fork(lambda: chain(image)), 255 - image)


def test_a_file_that_is_set_starts_from_the_chains_folder(image, cube):
    (cube.parent / "same.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n")
    chain = Chain("lut(same.cube)", directory=cube.parent)
    chain.set("lut", file=cube.name)
    copy = pickle.loads(pickle.dumps(chain))
    assert np.array_equal(copy(image), 255 - image)
    with pytest.raises(pixfuse.ChainError, match=r"other\.cube did not travel"):
        copy.set("lut", file="other.cube")


def test_a_call_can_be_overridden_and_patched(image, monkeypatch):
    class Twice(Chain):
        def __call__(self, image):
            return super().__call__(super().__call__(image))

    assert np.array_equal(Twice("invert")(image), image)
    chain = Chain("invert")
    assert np.array_equal(chain(image), 255 - image)
    monkeypatch.setattr(Chain, "__call__", lambda self, image: "patched")
    assert chain(image) == "patched"


def test_a_call_runs_no_python_code(image):
    chain, out, calls = Chain("gamma", device="cpu"), np.empty_like(image), []
    chain(image, dtype=np.float16, order="chw")
    chain(image, out=out)
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code))
    chain.set("gamma", value=2)
    chain(image, out=out, values={"gamma.value": 1.5})
    chain(image, dtype=np.float16, order="chw")
    sys.setprofile(None)
    assert calls == []
