"""Chains that are graphs: variables, draws, several results, and pickles of them."""

import copy
import multiprocessing
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pixfuse
from pixfuse import ArgumentError, Chain, ChainError, _batch

BLOOM = "amount = 0.8; $glow = threshold(0.8) | blur(2); blend($glow, add, opacity=amount)"
SIZES = "$gray = gray; $small = $gray | resize(20, 10); invert"
DRAWN = "exposure(random(-1, 1)) | flip(chance=0.5)"


def same(made, wanted):
    return list(made) == list(wanted) and all(np.array_equal(made[k], wanted[k]) for k in made)


def sizes_of(image, **options):
    texts = {"small": "gray | resize(20, 10)", None: "invert", "gray": "gray"}
    return {name: Chain(text)(image, **options) for name, text in texts.items()}


# --- Variables ---


def test_a_variable_for_a_call_for_each_item_and_for_good(image):
    chain, amounts = Chain(BLOOM), [1.2, 0.5, 1]
    wanted = [Chain(BLOOM.replace("0.8;", f"{amount};"))(image) for amount in amounts]
    assert np.array_equal(chain(image, values={"amount": 0.5}), wanted[1])
    assert np.array_equal(chain.batch([image] * 3, values={"amount": amounts}), wanted)
    assert np.array_equal(chain(np.stack([image] * 2), values={"amount": 1}), [wanted[2]] * 2)
    assert chain.variables == {"amount": 0.8} and chain.pictures == ["glow"]
    chain.set(amount=np.float32(0.5))
    assert chain.variables == {"amount": 0.5} and np.array_equal(chain(image), wanted[1])


def test_variables_are_set_all_or_none():
    chain = Chain("a = 1; b = a * 2; blur(a) | gamma(b)")
    assert chain.variables == {"a": 1, "b": "a * 2"}
    with pytest.raises(ChainError, match="gamma"):
        chain.set(a=3, b=-1)
    with pytest.raises(ChainError, match="'c'"):
        chain.set(c=1)
    with pytest.raises(ChainError, match="with no step"):
        chain.set("a", value=1)
    assert chain.variables == {"a": 1, "b": "a * 2"}


def test_a_string_is_arithmetic_where_a_number_goes(image):
    chain = Chain("a = 1; crop(0, 0, 5, 5)")
    assert chain(image, values={"crop.width": "width / 3", "a": "2"}).shape == (5, 31, 3)
    chain.set(a="frame + 1")
    chain.set("crop", height="2 * a")
    assert [len(chain(image, frame=frame)) for frame in (0, 3, 1)] == [2, 8, 4]


def test_chance_is_a_value(image):
    chain = Chain("flip")
    flipped = chain.batch([image] * 2, values={"flip.chance": [0, 1]})
    assert np.array_equal(flipped, [image, image[:, ::-1]])
    assert np.array_equal(chain(image, values={"flip.chance": 0}), image)
    assert np.array_equal(chain(image), image[:, ::-1]) and chain.text == "flip"


def test_inputs_hide_names_for_one_call(image):
    chain, other = Chain("$x = invert; $x | blend($input, darken)"), image[::-1]
    for name, wanted in (("x", np.minimum(other, image)), ("input", np.minimum(~image, other))):
        assert np.array_equal(chain(image, inputs={name: other}), wanted)
        assert np.array_equal(chain.batch([image], inputs={name: other})[0], wanted)
        assert np.array_equal(chain(image), np.minimum(~image, image))


# --- Draws ---


def test_draws_depend_on_the_seed_and_the_index_alone(image, monkeypatch):
    chain, items = Chain(DRAWN), [image] * 9
    wanted = np.stack([chain(image, seed=5, index=i) for i in range(9)])
    assert len({one.tobytes() for one in wanted}) == 9
    assert not np.array_equal(chain(image, seed=6), wanted[0])
    assert np.array_equal(chain(np.stack(items), seed=np.uint8(5)), wanted)
    assert np.array_equal(Chain(DRAWN, threads=1).batch(items, seed=5), wanted)
    assert np.array_equal(chain.batch(items[4:], seed=5, index=np.int64(4)), wanted[4:])
    monkeypatch.setattr(_batch, "PART_ITEMS", 2)
    assert np.array_equal(chain.batch(iter(items), seed=5), wanted)
    files = [pixfuse.encode(image, "png")] * 9
    files[3] = b"no image"
    assert np.array_equal(chain.batch(files, seed=5, errors="skip"), np.delete(wanted, 3, 0))
    on_gpu = Chain(DRAWN, device="opencl").batch(items, seed=5)
    assert np.abs(on_gpu.astype(int) - wanted).max() <= 1


def test_any_integer_is_a_seed(image):
    chain, seeds = Chain(DRAWN), [0, 1, -1, 2**64 - 1, 2**64, 2**64 + 1, 2**200, -(2**70)]
    results = [chain(image, seed=seed, dtype="f4").tobytes() for seed in seeds]
    assert len(set(results)) == len(seeds)
    assert results == [chain.batch([image], seed=seed, dtype="f4").tobytes() for seed in seeds]
    for wrong in ({"seed": 1.0}, {"seed": "1"}, {"seed": np.random.default_rng()}, {"index": -1}):
        for run in (chain, lambda one, **options: chain.batch([one], **options)):
            with pytest.raises(ArgumentError, match=f"{next(iter(wrong))} must be"):
                run(image, **wrong)


def draw(chain):
    return chain(np.ones((1, 1), np.float32)).item()


INHERITED = Chain("exposure(random(-1, 1))", device="cpu")


def draw_inherited(queue):
    queue.put(draw(INHERITED))


def test_without_a_seed_all_draw_afresh():
    with ThreadPoolExecutor(3) as threads:
        draws = list(threads.map(draw, [INHERITED] * 6))
    draws += [draw(copy.copy(INHERITED)) for _ in range(2)]
    context = multiprocessing.get_context("fork")
    queue = context.SimpleQueue()
    for _ in range(2):
        child = context.Process(target=draw_inherited, args=(queue,))
        child.start()
        draws.append(queue.get())
        child.join()
    # Two floats may be equal by chance, but hardly two pairs.
    assert len(set(draws)) >= len(draws) - 1 and draws[-1] != draws[-2]


def test_draws_may_change_the_size(image):
    chain = Chain("side = random(5, 60); $a = crop(0, 0, side, 4); crop(0, 0, side, side)")
    results = [chain(image, outputs=["a", None]) for _ in range(20)]
    assert len({one[None].shape for one in results}) > 1
    assert all(one["a"].shape[1] == len(one[None]) for one in results)
    listed = chain.batch([image] * 20, stack=False)
    assert all(np.array_equal(one, image[: len(one), : len(one)]) for one in listed)
    with pytest.raises(ArgumentError, match="stack=False"):
        chain.batch([image] * 20, seed=1)


def test_a_plan_takes_values_and_a_seed():
    chain = Chain("side = 8; resize(side, side) | equalize(chance=0.5)", device="cpu")
    plans = [chain.plan((64, 64), seed=seed) for seed in range(12)]
    assert len({len(plan) for plan in plans}) == 2
    assert plans == [chain.plan((64, 64), seed=seed) for seed in range(12)]
    with pytest.raises(ChainError, match="resize"):
        chain.plan((64, 64), values={"side": -1})


# --- Several results ---


def test_outputs_give_a_dict(image):
    chain, names = Chain(SIZES), ["small", None, "gray"]
    assert same(chain(image, outputs=names), sizes_of(image))
    options = {"dtype": np.float16, "order": "chw"}
    assert same(chain(image, outputs=iter(names), **options), sizes_of(image, **options))
    assert same(chain(image, outputs=("$input",)), {"$input": image})
    assert np.array_equal(chain(image), ~image)


def test_outputs_of_stacks_and_batches(image, ragged, monkeypatch):
    chain, names, stack = Chain(SIZES), ["small", None, "gray"], np.stack([image, ~image, image])
    assert same(chain(stack, outputs=names), sizes_of(stack))
    assert same(chain(stack[:0], outputs=names), sizes_of(stack[:0]))
    monkeypatch.setattr(_batch, "PART_ITEMS", 2)
    files, skipped = [pixfuse.encode(one, "png") for one in stack], []
    made = chain.batch(iter([b"", *files]), outputs=names, errors="skip", skipped=skipped)
    assert same(made, sizes_of(stack)) and skipped == [0]
    lists = chain.batch(ragged, outputs=names, stack=False)
    for i, one in enumerate(ragged):
        assert same({name: lists[name][i] for name in lists}, sizes_of(one))


@pytest.mark.parametrize("stacked", [False, True])
def test_out_is_a_dict(image, stacked):
    image = np.stack([image, ~image]) if stacked else image
    chain, wanted = Chain(SIZES + " | invert"), sizes_of(image)
    small = np.empty_like(wanted["small"])
    made = chain(image, outputs=["gray", "small"], out={"small": small})
    assert made["small"] is small and same(made, {name: wanted[name] for name in made})
    own, gray = image.copy(), np.empty_like(wanted["gray"])
    made = Chain("$gray = gray; $x = invert")(own, out={"gray": gray, "x": own})
    assert made["x"] is own and same(made, {"gray": wanted["gray"], "x": ~image})


def test_outputs_stay_on_the_device(image):
    chain, names = Chain(SIZES, device="opencl"), ["small", None]
    for given in (image, np.stack([image, ~image])):
        made = chain(pixfuse.upload(given, "opencl"), outputs=names)
        assert all(isinstance(one, pixfuse.DeviceImage) for one in made.values())
        assert same(made, chain(given, outputs=names))


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"outputs": "gray"}, ArgumentError, r"such as \['gray'\]"),
        ({"outputs": []}, ArgumentError, "empty"),
        ({"outputs": [1]}, ArgumentError, "neither"),
        ({"outputs": ["gray", "$gray"]}, ArgumentError, "twice"),
        ({"outputs": [None, "smal"]}, ChainError, r"did you mean '?\$small"),
        ({"outputs": ["gray"], "out": np.empty(3)}, ArgumentError, "must be a dict"),
        ({"outputs": ["gray"], "out": {"small": None}}, ArgumentError, "not among"),
    ],
)
def test_wrong_outputs(image, options, error, words):
    for given in (image, image[None]):
        with pytest.raises(error, match=words):
            Chain(SIZES)(given, **options)


def test_run_file_saves_pictures_and_draws_as_a_call(image, tmp_path):
    chain, source = Chain("$gray = gray; " + DRAWN), tmp_path / "in.png"
    pixfuse.write(source, image)
    chain.run_file(source, tmp_path / "out.png", seed=np.int8(-3), index=2)
    assert np.array_equal(pixfuse.read(tmp_path / "out.png"), chain(image, seed=-3, index=2))
    chain.run_file(source, save={"gray": tmp_path / "gray.png"})
    assert np.array_equal(pixfuse.read(tmp_path / "gray.png"), Chain("gray")(image))
    with pytest.raises(ChainError, match="did you mean"):
        chain.run_file(source, save={"grey": tmp_path / "grey.png"})
    with pytest.raises(ArgumentError, match="needs a target"):
        chain.run_file(source)


# --- Pickles ---


def test_a_pickle_keeps_the_graph_and_its_files(image, tmp_path):
    folder = tmp_path / "files"
    folder.mkdir()
    pixfuse.write(folder / "paper.png", image[::-1])
    pixfuse.write(folder / "first.png", image[:, ::-1])
    pixfuse.write(folder / "mask.png", image[..., 1])
    chain = Chain(
        'k = 0.2; $paper = "paper.png" | invert; $unused = gray;'
        'blend($paper, opacity=k, mask="mask.png")'
        '| blend(previous($input, start="first.png"), darken)',
        directory=folder,
    )
    chain.set(k=0.7)
    first = chain(image)
    pickled = pickle.dumps(chain)
    shutil.rmtree(folder)
    loaded = pickle.loads(pickled)
    assert (loaded.text, loaded.variables) == (chain.text, {"k": 0.7})
    assert loaded.pictures == ["paper", "unused"]
    assert np.array_equal(loaded(image), first) and not np.array_equal(chain(image), first)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_code_that_equals_the_threshold_stays_dark_wherever_it_is_made(dtype):
    top = np.iinfo(dtype).max
    for fifths in range(1, 5):
        image = np.array([[top // 5 * fifths, top // 5 * fifths + 1]], dtype)
        for result in (dtype, np.float32):
            made = Chain(f"threshold({fifths / 5})")(image, dtype=result)
            assert (made > 0).tolist() == [[False, True]]


@pytest.mark.parametrize("chance", [0, 0.5, 1])
def test_a_draw_does_not_decide_whether_a_formula_gives_gray(chance):
    chain = Chain(f"$tint = fill(red, chance={chance}); expr('v *= tint.v', tint=$tint)")
    gray = np.full((4, 5), 200, np.uint8)
    assert {chain(gray, seed=seed).shape for seed in range(8)} == {(4, 5, 3)}
