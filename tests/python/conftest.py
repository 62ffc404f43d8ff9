import numpy as np
import pytest


@pytest.fixture
def image():
    return np.random.default_rng(7).integers(0, 256, (67, 93, 3), np.uint8)


@pytest.fixture
def ragged():
    """Images of different sizes."""
    random = np.random.default_rng(5)
    sizes = [(40, 50), (33, 21), (64, 64), (17, 90), (25, 31)]
    return [random.integers(0, 256, (*size, 3), np.uint8) for size in sizes]


@pytest.fixture(scope="session")
def torch():
    """PyTorch, if it has a CUDA device."""
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no CUDA device")
    return torch


@pytest.fixture
def cube(tmp_path):
    """A table that inverts."""
    path = tmp_path / "tables" / "invert.cube"
    path.parent.mkdir()
    path.write_text("LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    return path


@pytest.fixture
def kernel(tmp_path):
    """An OpenCL kernel that inverts, through an include in the folder above it."""
    path = tmp_path / "kernels" / "main" / "invert.cl"
    path.parent.mkdir(parents=True)
    (path.parent.parent / "maths.h").write_text("#define INVERT(v) (1.0f - (v))\n")
    path.write_text(
        '#include "../maths.h"\n'
        "kernel void invert(read_only image2d_t from, write_only image2d_t to) {\n"
        "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
        "    write_imagef(to, at, INVERT(read_imagef(from, at)));\n"
        "}\n"
    )
    return path
