import gc
import os
import signal
import threading

import numpy as np
import pytest

import pixfuse


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize(("name", "dtype"), [("a.png", "u1"), ("a.png", "u2"), ("a.tif", "f4")])
def test_round_trip(tmp_path, channels, name, dtype):
    image = np.random.default_rng(3).integers(0, 256, (5, 7, channels)).astype(dtype)
    pixfuse.write(tmp_path / name, image)
    rows = pixfuse.read(tmp_path / name)[1:]
    gc.collect()
    assert rows.dtype == image.dtype
    assert np.array_equal(rows, image[1:].squeeze())


@pytest.mark.parametrize("name", ["a.png", "a.bmp"])
def test_channel_order(tmp_path, image, name):
    pixfuse.write(tmp_path / name, image, layout="bgr")
    assert np.array_equal(pixfuse.read(tmp_path / name), image[..., ::-1])
    assert np.array_equal(pixfuse.read(tmp_path / name, layout="bgr"), image)


def test_file_to_file(tmp_path, image):
    pixfuse.write(tmp_path / "in.png", image)
    pixfuse.Chain("invert").run_file(tmp_path / "in.png", tmp_path / "out.png", depth=16)
    assert np.array_equal(pixfuse.read(tmp_path / "out.png"), (255 - image).astype("u2") * 257)


def test_failures_name_the_file(tmp_path, image):
    path = tmp_path / "cut.png"
    with pytest.raises(pixfuse.FileError, match=r"cut\.png"):
        pixfuse.read(path)
    pixfuse.write(path, image)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(pixfuse.FormatError, match=r"cut\.png"):
        pixfuse.read(path)


def test_notices_are_logged(tmp_path, caplog):
    pixfuse.write(tmp_path / "clear.jpg", np.zeros((8, 8, 4), np.uint8))
    assert "alpha" in caplog.text
    assert (pixfuse.read(tmp_path / "clear.jpg") == 255).all()


def test_a_file_obeys_the_chains_memory_limit(tmp_path, image):
    pixfuse.write(tmp_path / "in.ppm", image)
    chain = pixfuse.Chain("flip(vertical)", max_memory=image.nbytes // 2)
    with pytest.raises(pixfuse.LimitError, match="flip"):
        chain.run_file(tmp_path / "in.ppm", tmp_path / "out.ppm")


def test_ctrl_c_stops_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    stopped = threading.Event()

    def send_a_part():
        with open(tmp_path / "pipe", "wb", buffering=0) as pipe:
            pipe.write(b"P6 4000 4000 255 " + bytes(4 << 20))
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            stopped.wait()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=send_a_part, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        pixfuse.Chain().run_file(tmp_path / "pipe", tmp_path / "out.png")
    stopped.set()
    signal.signal(signal.SIGINT, before)
    assert os.listdir(tmp_path) == ["pipe"]
