import gc
import io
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


@pytest.mark.parametrize("wrap", [bytes, bytearray, memoryview, io.BytesIO])
@pytest.mark.parametrize("format", ["png", "tiff", "bmp"])
def test_round_trip_in_memory(image, format, wrap):
    assert np.array_equal(pixfuse.read(wrap(pixfuse.encode(image, format))), image)


def test_encode_gives_the_bytes_of_write(tmp_path, image):
    pixfuse.write(tmp_path / "a.webp", image, quality=60)
    assert pixfuse.encode(image, "webp", quality=60) == (tmp_path / "a.webp").read_bytes()
    planes = pixfuse.encode(image.transpose(2, 0, 1), "png", input_order="chw")
    assert np.array_equal(pixfuse.read(planes), image)


def test_bytes_may_still_be_a_path(tmp_path, image):
    pixfuse.write(tmp_path / "a.png", image)
    assert np.array_equal(pixfuse.read(os.fsencode(tmp_path / "a.png")), image)
    with pytest.raises(pixfuse.FileError, match="absent"):
        pixfuse.read(b"absent.png")


def test_bad_memory_files_are_refused(image):
    with pytest.raises(pixfuse.FormatError):
        pixfuse.read(pixfuse.encode(image, "png")[:5000])
    with pytest.raises(pixfuse.ArgumentError, match="binary mode"):
        pixfuse.read(io.StringIO("P1 1 1 0"))
    with pytest.raises(pixfuse.Error, match="xyz"):
        pixfuse.encode(image, "xyz")


def test_messages_name_keywords_and_not_flags(tmp_path, image):
    pixfuse.write(tmp_path / "a.png", image)
    with pytest.raises(pixfuse.Error, match="in_place") as caught:
        pixfuse.Chain().run_file(tmp_path / "a.png", tmp_path / "a.png")
    assert "--" not in str(caught.value)
