"""JPEG files through nvJPEG on a real CUDA device. Each test is skipped without one."""

import io

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain

Image = pytest.importorskip("PIL.Image")
ORIENTATION = 0x112
# Two inverse transforms may differ by a code in each plane, and libjpeg rounds chroma once more.
MOST_CODES = 5


@pytest.fixture(scope="module")
def like(torch):
    return torch.zeros(1, device="cuda")


def jpeg(pixels, mode="RGB", orientation=1, **options):
    file, exif = io.BytesIO(), Image.Exif()
    exif[ORIENTATION] = orientation
    Image.fromarray(pixels).convert(mode).save(file, "JPEG", exif=exif, **options)
    return file.getvalue()


def codes_apart(files, like, text="", **options):
    results = Chain(text).batch(files, like=like, stack=False, **options)
    wanted = Chain(text, device="cuda").batch(files, stack=False, decode="cpu")
    return [
        np.abs(result.cpu().numpy().astype(int) - other).max()
        for result, other in zip(results, wanted, strict=True)
    ]


@pytest.mark.parametrize("text", ["", "crop(3, 5, 50, 40) | resize(32, 32, method=linear)"])
def test_every_sampling_and_orientation(like, image, text):
    kinds = [{"subsampling": 0}, {"subsampling": 1}, {"subsampling": 2}, {"mode": "L"}]
    files = [jpeg(image, orientation=turn, **kind) for kind in kinds for turn in range(1, 9)]
    apart = codes_apart(files, like, text)
    assert 0 < max(apart) <= MOST_CODES, "nvJPEG is missing, or wrong"


def test_small_sizes_restarts_and_paths(like, image, tmp_path):
    files = [jpeg(image[:rows, :columns]) for rows in (1, 2, 9, 16) for columns in (1, 4, 5, 17)]
    files += [jpeg(image, restart_marker_blocks=3), jpeg(image, optimize=True, quality=100)]
    (tmp_path / "a.jpg").write_bytes(jpeg(image, orientation=6) + b"a trailer")
    apart = [int(*codes_apart([file], like)) for file in [*files, tmp_path / "a.jpg"]]
    assert max(apart) <= MOST_CODES, apart


def test_other_files_mix_in_with_libjpegs_pixels(like, image):
    others = [jpeg(image, progressive=True), jpeg(image, "CMYK"), pixfuse.encode(image, "png")]
    apart = codes_apart([jpeg(image), *others, image] * 70, like)
    assert all(0 < codes <= MOST_CODES for codes in apart[::5])
    assert not any(codes for index, codes in enumerate(apart) if index % 5)


def test_the_cpu_decodes_on_request(like, image):
    result = Chain().batch([jpeg(image)], like=like, decode="cpu")
    assert np.array_equal(result[0].cpu().numpy(), pixfuse.read(jpeg(image)))


def test_damage_is_an_error(like, image):
    good = jpeg(image, quality=95)
    for bad in (good[:-900], good[:-900] + good[-2:], good[:2000] + bytes(500) + good[2500:]):
        with pytest.raises(pixfuse.FormatError, match="item 1"):
            Chain().batch([good, bad], like=like)
        assert len(Chain().batch([good, bad, good], like=like, errors="skip")) == 2


def test_batches_keep_their_place_on_busy_streams(like, image):
    import torch

    chain, streams = Chain("invert"), [torch.cuda.Stream(), torch.cuda.Stream()]
    files = [jpeg(np.roll(image, shift, 0)) for shift in range(12)]
    wanted = [chain.batch([file] * 3, like=like).cpu() for file in files]
    results = []
    for step, file in enumerate(files):
        with torch.cuda.stream(streams[step % 2]):
            torch.cuda._sleep(100_000_000)
            results.append(chain.batch([bytearray(file)] * 3, like=like).clone())
            assert step != 1 or not streams[0].query(), "a call has waited"
    torch.cuda.synchronize()
    assert all(torch.equal(one.cpu(), other) for one, other in zip(results, wanted, strict=True))
