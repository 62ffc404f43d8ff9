import os
import signal
import struct
import threading

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain

HEADER = b"YUV4MPEG2 W8 H6 F10:1 Ip A1:1 C420jpeg XCOLORRANGE=FULL\n"


def frame(level):
    return b"FRAME\n" + bytes([level] * 48 + [128] * 24)


@pytest.fixture
def video(tmp_path):
    """One second, in which frame k has the gray 20 k."""
    path = tmp_path / "ramp.y4m"
    path.write_bytes(HEADER + b"".join(frame(20 * k) for k in range(10)))
    return path


def levels(frames):
    return [int(one.flat[0]) for one in frames]


def test_frames_are_rgb_arrays_of_their_own(video):
    frames = pixfuse.frames(video)
    assert frames.rate == 10
    assert np.array_equal(list(frames), [np.full((6, 8, 3), 20 * k) for k in range(10)])


def test_a_span(video):
    assert levels(pixfuse.frames(video, start=0.3, duration=0.25)) == [60, 80, 100]
    assert levels(pixfuse.frames(video, start="00:00.8")) == [160, 180]
    assert levels(pixfuse.frames(video, duration=0)) == levels(pixfuse.frames(video, start=5)) == []


def test_a_chain_gets_the_clock(video):
    chain = Chain('expr("r = time; g = frame") | crop(width=3)')
    last = list(pixfuse.frames(video, chain, start=0.5, dtype=np.float32, layout="bgr"))[-1]
    assert last.shape == (6, 3, 3) and np.allclose(last, [180 / 255, 9, 0.9], atol=1e-4)
    assert next(pixfuse.frames(video, "gray")).shape == (6, 8)


def test_each_iterator_has_its_own_memory(video):
    chain = Chain("$sum = blend(previous($sum, start=black), add)")
    chain(np.full((6, 8, 3), 7, np.uint8))
    pairs = zip(pixfuse.frames(video, chain), pixfuse.frames(video, chain, start=0.2), strict=False)
    assert [levels(pair) for pair in pairs][:3] == [[0, 40], [20, 100], [60, 180]]
    assert levels(next(pixfuse.frames(video, chain, start=0.1, batch=3))) == [20, 60, 120]
    assert levels([chain(np.zeros((6, 8, 3), np.uint8))]) == [7]


def test_an_iterator_follows_set_and_reset(video):
    chain = Chain("k = 1; $sum = blend(previous($sum, start=black), add, opacity=k)")
    frames = pixfuse.frames(video, chain, start=0.1)
    assert levels([next(frames), next(frames)]) == [20, 60]
    chain.set(k=0.5)
    assert levels([next(frames)]) == [90]
    chain.reset()
    assert levels([next(frames), next(frames)]) == [80, 140]


def test_arithmetic_draws_and_outputs_for_each_frame(video):
    widths = [one.shape[1] for one in pixfuse.frames(video, "crop(width=1 + frame)", duration=0.3)]
    assert widths == [1, 2, 3]
    chain = Chain("$half = resize(4, 3); exposure(random(-1, 0) - time)")
    plain = list(pixfuse.frames(video, dtype="f4"))
    wanted = [chain(one, seed=3, index=k, time=k / 10) for k, one in enumerate(plain)]
    made = next(
        pixfuse.frames(video, chain, start=0.4, batch=9, seed=3, dtype="f4", outputs=["half", None])
    )
    assert made["half"].shape == (6, 3, 4, 3) and np.allclose(made[None], wanted[4:], atol=1e-6)


def test_a_second_input_is_a_file_or_a_video(video, tmp_path):
    slow, still = tmp_path / "slow.y4m", tmp_path / "still.png"
    slow.write_bytes(HEADER.replace(b"F10", b"F4") + frame(1) + frame(2) + frame(3))
    pixfuse.write(still, np.full((6, 8), 10, np.uint8))
    chain, inputs = Chain("blend($a, add) | blend($b, add)"), {"a": slow, "b": str(still)}
    wanted = [11 + 20 * k + min(k * 4 // 10, 2) for k in range(10)]
    for first in (0, 4, 9):
        assert (
            levels(pixfuse.frames(video, chain, start=first / 10, inputs=inputs)) == wanted[first:]
        )
    chain.run_file(video, tmp_path / "out.apng", inputs=inputs)
    assert levels(pixfuse.frames(tmp_path / "out.apng")) == wanted


@pytest.mark.parametrize("name", ["red.mkv", "red.gif", "red.apng"])
def test_inputs_are_rgb_whatever_the_decoder_gives(tmp_path, name):
    red = np.full((6, 8, 3), [255, 0, 0], np.uint8)
    pixfuse.write(tmp_path / "red.png", red)
    try:
        Chain().run_file(tmp_path / "red.png", tmp_path / name, lossless=name == "red.mkv")
    except pixfuse.UnsupportedError:
        pytest.skip("this build cannot write it")
    for given in (red, tmp_path / "red.png"):
        made = next(pixfuse.frames(tmp_path / name, "$given", inputs={"given": given}))
        assert np.array_equal(made, red)


def test_a_video_matches_itself_as_a_second_input(tmp_path):
    path = tmp_path / "beyond_rgb.y4m"
    path.write_bytes(HEADER + b"FRAME\n" + bytes([200] * 48 + [255] * 24))
    assert not next(pixfuse.frames(path, "blend($same, difference)", inputs={"same": path})).any()


def test_a_job_draws_as_frames_do_and_has_its_own_memory(video, tmp_path):
    chain = Chain("$last = previous($input, start=black); invert(chance=0.5)")
    chain(np.full((6, 8, 3), 7, np.uint8))
    chain.run_file(video, tmp_path / "out.apng", seed=2, save={"last": tmp_path / "last.apng"})
    wanted = levels(pixfuse.frames(video, chain, seed=2))
    assert levels(pixfuse.frames(tmp_path / "out.apng")) == wanted
    assert levels(pixfuse.frames(tmp_path / "last.apng"))[-3:] == [120, 140, 160]


def test_batches(video):
    frames = pixfuse.frames(video, "invert", batch=4, order="chw")
    first = next(frames)
    assert first.shape == (4, 3, 6, 8) and levels(first) == [255, 235, 215, 195]
    assert frames.times == pytest.approx([0, 0.1, 0.2, 0.3])
    assert [levels(stack) for stack in frames] == [[175, 155, 135, 115], [95, 75]]


def test_a_batch_ends_where_the_size_changes(tmp_path, image):
    for index, rows in enumerate([9, 9, 5]):
        pixfuse.write(tmp_path / f"{index + 1}.png", image[:rows])
    stacks = list(pixfuse.frames(tmp_path / "%d.png", batch=8))
    assert [stack.shape[:2] for stack in stacks] == [(2, 9), (1, 5)]


def test_frames_come_upright(tmp_path, image):
    turned = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    jpeg = pixfuse.encode(image, "jpeg")
    marker = b"\xff\xe1" + struct.pack(">H", len(turned) + 2) + turned
    (tmp_path / "1.jpg").write_bytes(jpeg[:2] + marker + jpeg[2:])
    assert np.array_equal(
        next(pixfuse.frames(tmp_path / "%d.jpg")), np.rot90(pixfuse.read(jpeg), -1)
    )


def test_the_source_closes_when_it_is_dropped(video):
    def is_open():
        return str(video) in (os.path.realpath(e.path) for e in os.scandir("/proc/self/fd"))

    frames = pixfuse.frames(video)
    next(frames)
    assert is_open()
    del frames
    assert not is_open()
    with pixfuse.frames(video) as frames:
        next(frames)
    assert not is_open() and list(frames) == []


def test_wrong_arguments_fail_at_once(video):
    with pytest.raises(pixfuse.FileError, match="absent"):
        pixfuse.frames(video.with_name("absent.y4m"))
    for name, value in [("start", -1), ("start", "soon"), ("duration", np.nan), ("batch", 0)]:
        with pytest.raises(pixfuse.ArgumentError, match=name):
            pixfuse.frames(video, **{name: value})


def test_ctrl_c_stops_a_wait_for_a_frame(tmp_path):
    os.mkfifo(tmp_path / "pipe.y4m")
    stopped = threading.Event()

    def send_one_frame():
        with open(tmp_path / "pipe.y4m", "wb", buffering=0) as pipe:
            pipe.write(HEADER + frame(0))
            stopped.wait(0.3)
            os.kill(os.getpid(), signal.SIGINT)
            stopped.wait()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=send_one_frame, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        list(pixfuse.frames(tmp_path / "pipe.y4m"))
    stopped.set()
    signal.signal(signal.SIGINT, before)


def test_another_rate(video, tmp_path):
    frames = pixfuse.frames(video, fps=4)
    assert frames.rate == 4 and levels(frames) == [0, 40, 100, 140]
    Chain().run_file(video, tmp_path / "part.y4m", start="0:00.5", duration=0.2, fps=20)
    assert levels(pixfuse.frames(tmp_path / "part.y4m")) == [100, 100, 120, 120]
    for wrong in ({"fps": 0}, {"duration": 0}, {"deinterlace": "both"}, {"transfer": "pq"}):
        with pytest.raises(pixfuse.ArgumentError, match=next(iter(wrong))):
            Chain().run_file(video, tmp_path / "out.y4m", **wrong)


def test_deinterlacing(tmp_path):
    path = tmp_path / "combed.y4m"
    path.write_bytes(
        HEADER.replace(b"Ip", b"It") + b"FRAME\n" + bytes(([10] * 8 + [90] * 8) * 3 + [128] * 24)
    )
    for deinterlace, wanted in ((False, [10, 90]), (True, [10]), ("bottom", [90])):
        assert np.unique(next(pixfuse.frames(path, deinterlace=deinterlace))).tolist() == wanted


def test_hdr_is_tone_mapped_for_bytes(tmp_path):
    plain, hdr = tmp_path / "plain.png", tmp_path / "hdr.mkv"
    pixfuse.write(plain, np.ones((4, 4, 3), np.float32), depth=16)
    try:
        Chain("linear | gamut(srgb, bt2020) | encode(pq)").run_file(plain, hdr, lossless=True)
    except pixfuse.UnsupportedError:
        pytest.skip("no FFmpeg")
    assert levels(pixfuse.frames(hdr, dtype=np.uint8)) == [229]
    assert levels(pixfuse.frames(hdr, dtype=np.uint8, transfer="keep")) == [148]
    assert levels(pixfuse.frames(hdr, "linear(pq) | exposure(-1)", dtype=np.uint8))[0] in (127, 128)
    Chain().run_file(hdr, plain, depth=8, transfer="keep")
    assert pixfuse.read(plain)[0, 0, 0] == 148
