"""Files of arrays, checked against NumPy and tifffile."""

import io

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain

tifffile = pytest.importorskip("tifffile")

DTYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]
MOVES = Chain("rotate(90) | crop(1, 2, 5, 7) | resize(scale=2, method=nearest)", device="cpu")


def moved(array):
    return np.rot90(array, -1)[2:9, 1:6].repeat(2, 0).repeat(2, 1)


def noise(dtype, shape):
    random, dtype = np.random.default_rng(1), np.dtype(dtype)
    if dtype.kind in "bf":
        return random.normal(0, 100, shape).clip(0 if dtype.kind == "b" else None).astype(dtype)
    return np.frombuffer(random.bytes(np.prod(shape) * dtype.itemsize), dtype).reshape(shape)


@pytest.mark.parametrize("dtype", [*DTYPES, "b1"])
@pytest.mark.parametrize("shape", [(9, 13), (9, 13, 1), (9, 13, 4), (9, 13, 6)])
def test_npy_keeps_type_shape_and_values(tmp_path, dtype, shape):
    array = noise(dtype, shape)
    for version, order, axes in (((1, 0), "<", "C"), ((2, 0), ">", "F"), ((3, 0), ">", "C")):
        with open(tmp_path / "a.npy", "wb") as file:
            stored = array.astype(array.dtype.newbyteorder(order), order=axes)
            np.lib.format.write_array(file, stored, version)
        MOVES.run_file(tmp_path / "a.npy", tmp_path / "b.npy")
        np.testing.assert_array_equal(np.load(tmp_path / "b.npy"), moved(array), strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("planes", [False, True])
def test_tiff_keeps_type_bands_and_values(tmp_path, dtype, planes):
    array = noise(dtype, (9, 13, 5))
    stored, layout = (np.moveaxis(array, 2, 0), "separate") if planes else (array, "contig")
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="minisblack", planarconfig=layout)
    MOVES.run_file(tmp_path / "a.tif", tmp_path / "b.tif")
    Chain().run_file(tmp_path / "b.tif", tmp_path / "b.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "b.npy"), moved(array), strict=True)
    with tifffile.TiffFile(tmp_path / "b.tif") as file:
        assert (file.series[0].axes, file.series[0].dtype) == ("SYX" if planes else "YXS", dtype)


@pytest.mark.parametrize("format", ["npy", "tiff"])
def test_bands_are_written_and_read(format):
    array = noise("u2", (9, 13, 7))
    content = pixfuse.encode(array, format, layout="bands")
    load = np.load if format == "npy" else tifffile.imread
    assert np.array_equal(load(io.BytesIO(content)), array)
    assert np.array_equal(pixfuse.read(content, layout="bands"), array)
    assert pixfuse.read(content).shape == (array.shape if format == "npy" else (9, 13))


@pytest.mark.parametrize(
    "options", [{"imagej": True}, {"ome": True}, {"metadata": {"axes": "ZYX"}}, {}]
)
def test_tifffile_opens_a_page_of_a_stack(tmp_path, options):
    stack = noise("u1", (5, 9, 13))
    tifffile.imwrite(tmp_path / "a.tif", stack, **options)
    MOVES.run_file(tmp_path / "a.tif", tmp_path / "b.tif", page=1)
    assert np.array_equal(tifffile.imread(tmp_path / "b.tif"), moved(stack[0]))
