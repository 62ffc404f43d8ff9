import os
import shutil
import signal

import dask
import dask.array as da
import distributed
import numpy as np
import pytest
import tifffile
import zarr

import pixfuse
from pixfuse import Chain
from pixfuse.dask import filter_array, filter_files


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as cluster,
        distributed.Client(cluster) as connected,
    ):
        yield connected


def kill_a_worker_once(marker):
    """In the one task that gets here first."""
    try:
        os.close(os.open(marker, os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize(
    "text",
    [
        "gamma(2.2) | blur3 | gray",
        "$a = blur3; $b = flip; $c = merge($a, $b, $input); stack($c, $b) | blur(2)",
        '$flat = blur(5); expr("v = v / max(flat.v, 0.01)", flat=$flat)',
        "blur(12) | median(2, edge=mirror)",
        'resize(scale=0.37) | expr("r = x / width; g = y / height")',
        "crop(5, 9, 60, 40) | flip(vertical) | pad(70, 1, 2, 50, red)",
    ],
)
def test_chunks_give_the_pixels_of_one_piece(client, image, text):
    chain = Chain(text, device="cpu")
    result = filter_array(chain, da.from_array(image, chunks=(25, 40, 2)))
    assert np.array_equal(result.compute(), chain(image))


@pytest.mark.parametrize("text", ["blur3", "crop(0, 0, 47, 50)", "resize(scale=0.37)"])
def test_a_key_is_the_same_task_whichever_part_is_computed(text):
    def dependencies(array):
        graph = array.__dask_optimize__(array.__dask_graph__(), array.__dask_keys__())
        return {key: task.dependencies for key, task in dict(graph).items()}

    result = filter_array(Chain(text), da.ones((60, 60), chunks=20))
    whole = dependencies(result)
    for part in (result[0, 0], result[-1, -1], result[:10], result[15:, 15:]):
        shared = {key: needs for key, needs in dependencies(part).items() if key in whole}
        assert shared and shared == {key: whole[key] for key in shared}


GRAPH = """k = 0.5; $wide = blur(random(2, 6)); $dark = $other | exposure(-1) | blur3;
    blend($wide, difference, opacity=k) | blend($dark, add) | flip(chance=0.5)"""


def test_graphs_with_values_seeds_and_inputs(client, image):
    chain, stack = Chain(GRAPH, device="cpu"), np.stack([image, ~image, image, image])
    options = {"values": {"k": [0.1, 1, 0.5, 0.5]}, "inputs": {"other": image[::-1]}, "seed": 4}
    names = ["wide", None]
    chunked = da.from_array(stack.reshape(2, 2, *image.shape), chunks=(1, 2, 40, 50, 3))
    [made] = dask.compute(filter_array(chain, chunked, outputs=names, index=7, **options))
    for name in names:
        wanted = chain(stack, outputs=[name], index=7, **options)[name]
        assert np.array_equal(made[name].reshape(stack.shape), wanted)


def test_a_standardised_result_is_float32(image):
    chain = Chain("blur3 | standardize(imagenet)", device="cpu")
    made = filter_array(chain, da.from_array(image, chunks=(25, 40, 3))).compute(scheduler="sync")
    assert made.dtype == np.float32 and np.array_equal(made, chain(image))


def test_all_tiles_draw_alike_without_a_seed(client):
    chain = Chain("exposure(random(-1, 1)) | crop(0, 0, random(30, 60), 50)", device="cpu")
    flat = da.ones((60, 60), dtype="f4", chunks=20)
    first, second = (filter_array(chain, flat) for _ in range(2))
    assert len(np.unique(first.compute())) == 1 and first.compute().shape == first.shape
    assert first[0, 0].compute() != second[0, 0].compute()


def test_graphs_that_cannot_be_tiled(client, image):
    chain, stack = Chain("blend(previous($input, start=white), difference)"), np.stack([image] * 4)
    chain(image)
    assert np.array_equal(filter_array(chain, da.from_array(image, 40)).compute(), ~image)
    with pytest.raises(pixfuse.ChainError, match="previous"):
        filter_array(chain, stack)
    with pytest.raises(pixfuse.ChainError, match="equalize"):
        filter_array(Chain("$flat = equalize; blend($flat, darken)"), image)
    with pytest.raises(pixfuse.ArgumentError, match="one size"):
        filter_array(Chain("crop(width=random(5, 90))"), stack, seed=1)
    with pytest.raises(pixfuse.ArgumentError, match=r"chain\.set"):
        filter_array(Chain("blend($input)"), image, values={"blend.file": "top.png"})


def test_files_with_draws_saved_pictures_and_their_own_inputs(client, image, tmp_path):
    chain = Chain("$dark = blend($other, darken); exposure(random(-1, 1))", device="cpu")
    sources = [tmp_path / f"{name}.png" for name in "ab"]
    for level, source in enumerate(sources):
        pixfuse.write(source, image)
        pixfuse.write(source.with_suffix(".tif"), np.full_like(image, level))
    options = {
        "save": {"dark": tmp_path / "dark/{name}.png"},
        "inputs": {"other": tmp_path / "{name}.tif"},
        "seed": 1,
    }
    assert len(filter_files(chain, sources, tmp_path / "out/{name}.png", **options).done) == 2
    (tmp_path / "dark/b.png").unlink()
    report = filter_files(chain, sources, tmp_path / "out/{name}.png", **options)
    assert report.done == [str(sources[1])]
    assert np.array_equal(pixfuse.read(tmp_path / "dark/b.png"), np.minimum(image, 1))
    assert np.array_equal(pixfuse.read(tmp_path / "out/b.png"), chain(image, seed=1, index=1))


def test_zarr_and_tiff_mosaics(client, image, tmp_path):
    chain = Chain("sharpen", device="cpu")
    tifffile.imwrite(tmp_path / "mosaic.tif", image, tile=(32, 48))
    planes = image.transpose(2, 0, 1)
    tifffile.imwrite(tmp_path / "planes.tif", planes, photometric="rgb", planarconfig="separate")
    with dask.config.set({"array.chunk-size": "5KiB"}):
        once = filter_array(chain, tmp_path / "mosaic.tif")
    assert once.npartitions > 1
    once.to_zarr(tmp_path / "once.zarr")
    for stored in (tmp_path / "once.zarr", zarr.open(tmp_path / "once.zarr")):
        assert np.array_equal(filter_array(chain, stored).compute(), chain(chain(image)))
    assert np.array_equal(filter_array(chain, tmp_path / "planes.tif").compute(), chain(image))


@pytest.mark.parametrize("dtype", ["<u2", ">u2", "<i2", "<f4", ">f4"])
def test_mosaics_of_wider_samples(client, image, tmp_path, dtype):
    chain, wide = Chain("blur3", device="cpu"), (image.astype("f4") * 99).astype(dtype)
    tifffile.imwrite(tmp_path / "tiles.tif", wide, tile=(32, 48), photometric="rgb")
    tifffile.imwrite(
        tmp_path / "strips.tif", wide, compression="zlib", rowsperstrip=7, photometric="rgb"
    )
    zarr.save_array(tmp_path / "a.zarr", wide)
    for name in ("tiles.tif", "strips.tif", "a.zarr"):
        with dask.config.set({"array.chunk-size": "20KiB"}):
            assert np.array_equal(filter_array(chain, tmp_path / name).compute(), chain(wide))


def test_lzw_and_jpeg_mosaics(client, image, tmp_path):
    # LZW in 9-bit codes, with a clear code before each byte so that its table never grows.
    def lzw(tile):
        codes = np.append(np.stack([np.full(tile.size, 256), tile.ravel()], 1), 257)
        return np.packbits(codes[:, None] >> np.arange(8, -1, -1) & 1).tobytes()

    whole = image[:32, :48]
    tiles = [whole[y : y + 16, x : x + 16] for y in (0, 16) for x in (0, 16, 32)]
    jpegs = [pixfuse.encode(tile, "jpeg", quality=95) for tile in tiles]
    shown = np.block([[[pixfuse.read(jpeg)] for jpeg in jpegs[i : i + 3]] for i in (0, 3)])
    for code, encoded, expected in ((5, map(lzw, tiles), whole), (7, iter(jpegs), shown)):
        path = tmp_path / f"{code}.tif"
        colours = {"photometric": "ycbcr", "subsampling": (1, 1)} if code == 7 else {}
        options = {"shape": whole.shape, "dtype": "u1", "tile": (16, 16), **colours}
        tifffile.imwrite(path, encoded, compression="zlib", **options)
        with tifffile.TiffFile(path, mode="r+b") as file:
            file.pages[0].tags["Compression"].overwrite(code)
        assert np.array_equal(filter_array(Chain("invert"), path).compute(), 255 - expected)


@pytest.mark.parametrize(
    "options", [{}, {"compression": "zlib"}, {"imagej": True, "truncate": True}]
)
def test_each_image_of_a_stack_is_filtered(client, image, tmp_path, options):
    chain = Chain("blur(2) | resize(scale=0.5)", device="cpu")
    stack = np.stack([image[:, :, i % 3] // (i + 1) for i in range(6)])
    expected = np.stack([chain(one) for one in stack])
    tifffile.imwrite(tmp_path / "a.tif", stack.reshape(3, 2, *stack.shape[1:]), **options)
    result = filter_array(chain, tmp_path / "a.tif").compute()
    assert np.array_equal(result, expected.reshape(3, 2, *expected.shape[1:]))
    assert np.array_equal(filter_array(chain, da.from_array(stack, 40)).compute(), expected)
    assert np.array_equal(filter_array(chain, np.stack([image, image]))[1].compute(), chain(image))


def test_a_further_band_is_not_taken_for_alpha(client, image, tmp_path):
    chain, bands = Chain("blur(2)", device="cpu"), np.dstack([image, image[::-1, :, 0]])
    tifffile.imwrite(tmp_path / "a.tif", bands, photometric="rgb", extrasamples=["unspecified"])
    assert np.array_equal(
        filter_array(chain, tmp_path / "a.tif").compute(), chain(bands, layout="bands")
    )


def test_named_inputs(client, image, tmp_path):
    chain, logo = Chain("blend($logo, x=15, y=9, opacity=0.5)", device="cpu"), image[:30, :40] // 2
    expected = chain(image, inputs={"logo": logo})
    for given in (logo, da.from_array(logo, chunks=16)):
        tiles = filter_array(chain, da.from_array(image, (20, 30, 3)), inputs={"logo": given})
        assert np.array_equal(tiles.compute(), expected)
    pixfuse.write(tmp_path / "a.png", image)
    filter_files(chain, [tmp_path / "a.png"], tmp_path / "{name}.ppm", inputs={"logo": logo})
    assert np.array_equal(pixfuse.read(tmp_path / "a.ppm"), expected)


@pytest.mark.parametrize(
    "text", ["equalize", "rotate(30)", "blur(2, edge=wrap)", "canny(0.1, 0.3)", "distance", "clahe"]
)
def test_a_whole_image_step_is_refused_by_name(image, text):
    with pytest.raises(pixfuse.ChainError, match=text.split("(")[0]):
        filter_array(Chain(f"gray | {text}"), image)


def test_an_array_survives_a_killed_worker(client, image, tmp_path, cube):
    chain, marker = Chain(f'lut("{cube}") | blur(3)', device="cpu"), str(tmp_path / "killed")
    tiles = filter_array(chain, da.from_array(image, chunks=(20, 30, 3)))
    shutil.rmtree(cube.parent)
    die = kill_a_worker_once

    def pass_on(block, block_id=None):
        if block_id == (2, 1, 0):
            die(marker)
        return block

    assert np.array_equal(tiles.map_blocks(pass_on, meta=image[:0]).compute(), chain(image))
    assert os.path.exists(marker)


def test_files_resume_and_report_each_failure(client, image, tmp_path, kernel):
    sources = [tmp_path / f"{index}.png" for index in range(6)]
    for index, path in enumerate(sources):
        pixfuse.write(path, image[index:])
    sources[2].write_bytes(sources[2].read_bytes()[:999])
    sources[4].unlink()
    chain, pattern = Chain(f'kernel("{kernel}")'), tmp_path / "out" / "{name}.{ext}"
    names = list(map(str, sources))

    report = filter_files(chain, sources, pattern)
    assert report.done == [names[index] for index in (0, 1, 3, 5)]
    assert {name: name in why for name, why in report.failed.items()} == {
        names[2]: True,
        names[4]: True,
    }

    pixfuse.write(sources[4], image[4:])
    again = filter_files(chain, sources, pattern)
    assert (again.done, again.skipped, list(again.failed)) == ([names[4]], report.done, [names[2]])
    for index in (0, 1, 3, 4, 5):
        assert np.array_equal(pixfuse.read(tmp_path / "out" / f"{index}.png"), 255 - image[index:])


class KillOnThirdResult(distributed.WorkerPlugin):
    def __init__(self, marker):
        self.marker, self.results = marker, 0

    def transition(self, key, start, finish, **_):
        self.results += start == "executing" and "filter_file" in str(key)
        if self.results == 3:
            kill_a_worker_once(self.marker)


def test_files_survive_a_killed_worker(client, image, tmp_path):
    sources = [tmp_path / f"{index}.png" for index in range(16)]
    for index, path in enumerate(sources):
        pixfuse.write(path, image[index:])
    client.wait_for_workers(2)
    client.register_plugin(KillOnThirdResult(str(tmp_path / "killed")), name="killer")
    report = filter_files(Chain("invert"), sources, tmp_path / "out" / "{name}.png")
    assert (tmp_path / "killed").exists()
    assert not report.failed and len(report.done + report.skipped) == 16
    assert sorted(os.listdir(tmp_path / "out")) == sorted(path.name for path in sources)
    for index in range(16):
        assert np.array_equal(pixfuse.read(tmp_path / "out" / f"{index}.png"), 255 - image[index:])


def test_clashing_outputs_are_refused_first(tmp_path):
    with pytest.raises(pixfuse.ArgumentError, match="both"):
        filter_files(Chain(), ["a/x.png", "b/x.jpg"], tmp_path / "{name}.png")
    with pytest.raises(pixfuse.ArgumentError, match="over the input"):
        filter_files(Chain(), [tmp_path / "x.png"], tmp_path / "{name}.png")
    (tmp_path / "alias").symlink_to(tmp_path)
    with pytest.raises(pixfuse.ArgumentError, match="over the input"):
        filter_files(Chain(), [tmp_path / "x.png"], tmp_path / "alias" / "{name}.png")
    with pytest.raises(pixfuse.ArgumentError, match="list of files"):
        filter_files(Chain(), "photos", tmp_path / "{name}.png")


def test_any_file_name_works(client, image, tmp_path):
    names = ["%04d.png", "100%%.png", "{name}.png"]
    for name in names:
        pixfuse.write(tmp_path / name, image)
    filter_files(Chain(), [tmp_path / name for name in names], tmp_path / "out" / "{name}.{ext}")
    assert sorted(os.listdir(tmp_path / "out")) == names


@pytest.mark.parametrize(
    ("channels", "options", "cause"),
    [
        (3, {"photometric": "ycbcr", "subsampling": (1, 1)}, "YCBCR"),
        (4, {"photometric": "rgb", "extrasamples": ["assocalpha"]}, "premultiplied"),
        (3, {"extratags": [(274, "H", 1, 6)]}, "upright"),
    ],
)
def test_a_tiff_that_would_be_misread_is_refused(tmp_path, channels, options, cause):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((8, 8, channels), "u1"), **options)
    with pytest.raises(pixfuse.ArgumentError, match=cause):
        filter_array(Chain(), tmp_path / "a.tif")
