"""Fragment shaders as steps."""

import pickle
import shutil

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain, KernelError

MASKED = """/*{"IMPORTED": {"mask": {"PATH": "mask.png"}}, "INPUTS": [
{"NAME": "inputImage", "TYPE": "image"},
{"NAME": "tint", "TYPE": "color", "DEFAULT": [1, 1, 1, 1]},
{"NAME": "mode", "TYPE": "long", "VALUES": [1, 5], "LABELS": ["Plain", "Turned over"]}]}*/
varying vec2 at;
void main() {
    vec4 pixel = IMG_NORM_PIXEL(inputImage, mode == 5 ? 1.0 - at : at);
    gl_FragColor = tint * min(pixel, IMG_THIS_PIXEL(mask));
}
"""
SUM = """/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}],
"PASSES": [{"TARGET": "sum", "PERSISTENT": true, "FLOAT": true}]}*/
void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(sum).rgb + IMG_THIS_PIXEL(inputImage).rgb, 1); }
"""


@pytest.fixture
def masked(tmp_path):
    folder = tmp_path / "effects"
    folder.mkdir()
    (folder / "masked.fs").write_text(MASKED)
    (folder / "masked.vs").write_text("varying vec2 at; void main() { at = isf_FragNormCoord; }")
    pixfuse.write(folder / "mask.png", np.full((4, 4, 3), 200, np.uint8))
    return Chain('shader("effects/masked.fs")', directory=tmp_path)


def test_values_are_set_for_good_or_for_a_call(masked, image):
    plain = np.minimum(image, 200)
    assert np.array_equal(masked(image), plain)
    assert np.array_equal(masked(image, values={"shader.mode": 5}), plain[::-1, ::-1])
    masked.set("shader", tint=(0, 1, 0), mode="Turned over")
    assert np.array_equal(masked(image), plain[::-1, ::-1] * (0, 1, 0))


def test_a_pickle_carries_the_vertex_shader_and_imports(masked, image, tmp_path):
    pickled = pickle.dumps(masked)
    shutil.rmtree(tmp_path)
    assert np.array_equal(pickle.loads(pickled)(image), np.minimum(image, 200))


def test_a_batch_of_several_sizes(masked, ragged):
    for result, image in zip(masked.batch(ragged, stack=False), ragged, strict=True):
        assert np.array_equal(result, np.minimum(image, 200))


def test_each_call_and_each_item_is_a_frame(tmp_path):
    (tmp_path / "sum.fs").write_text(SUM)
    chain, ones = Chain('shader("sum.fs")', directory=tmp_path), np.ones((5, 6, 3), np.float32)
    assert [chain(ones)[0, 0, 0] for _ in range(2)] == [1, 2]
    assert [result[0, 0, 0] for result in chain.batch([ones] * 3)] == [3, 4, 5]
    chain.reset()
    assert chain(ones)[0, 0, 0] == 1


def test_each_band_has_its_own_buffers(tmp_path):
    (tmp_path / "sum.fs").write_text(SUM)
    chain = Chain('shader("sum.fs") | channels(r)', directory=tmp_path)
    bands = np.ones((5, 6, 7), np.float32) * np.arange(7, dtype=np.float32)
    chain(bands, layout="bands")
    assert np.array_equal(chain(bands, layout="bands"), 2 * bands)


def test_a_mistake_raises_when_the_chain_is_made(tmp_path):
    (tmp_path / "slip.glsl").write_text("void mainImage(out vec4 o, vec2 p) {\nslip;\n}")
    with pytest.raises(KernelError, match=r"slip\.glsl:2"):
        Chain('shader("slip.glsl")', directory=tmp_path)
