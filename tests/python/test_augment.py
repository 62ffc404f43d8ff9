"""Masks, boxes and points through a chain's geometry."""

import dataclasses
import io
import logging
import multiprocessing
import pickle
import struct
import zlib

import numpy as np
import pytest

import pixfuse
from pixfuse import ArgumentError, Chain, ChainError

GEOMETRY = [
    "flip(chance=0.5) | rotate(90, chance=0.5) | resize(48, 40)",
    "crop(floor(random(0, 8)), 3, 12, 11) | pad(5, 2, 7, 9, crimson) | flip(vertical)",
    "resize(scale=random(0.7, 2)) | crop(2, 1, width - 5, height - 3) | flip(both)",
    "crop(3, 2, width - 6, height - 4) | rotate(random(-40, 40), white)",
    "warp([[1.3, 0.2, -4], [-0.1, 1.2, 3], [0.002, 0.004, 1]], 50, 45)",
    "random_crop([36, 30], [0.3, 1]) | flip(chance=0.5)",
    "fit(40, 44, contain, method=cubic) | pad(3, 0, 0, 2, crimson)",
    "rotate(random(-20, 20), expand=false) | crop(width=17, height=13, gravity=center)",
    "$a = blur(1) | flip; $b = $a | invert; $a | blend($b) | pad(1, 2, 3, 4)",
]
EXACT = "crop(floor(random(0, 8)), 3, 12, 11) | flip(chance=0.5) | pad(5, 2, 7, 9) | rotate(90)"
TURNED = "resize(30, 26, method=cubic) | rotate(random(-30, 30)) | crop(0, 0, 24, 20)"
COLOUR = "jitter(0.4, 0.4, 0.4, 0.1) | blur(1) | noise(0.1) | standardize(imagenet) | erase"
DTYPES = ["?", "u1", "i1", "u2", "i2", ">u2", "u4", "i4", ">i4", "u8", "i8", "f2", "f4", "f8"]


def numbered(image):
    """A mask in which each pixel has its own label, from 1."""
    height, width = image.shape[:2]
    return np.arange(1, height * width + 1, dtype=np.uint16).reshape(height, width)


def labelled(shape, dtype, seed=0):
    """Labels that use all the bits of their type."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "bf":
        return (random.integers(0, 2, shape) * random.normal(size=shape)).astype(dtype)
    return random.integers(0, 256, (*shape, dtype.itemsize), np.uint8).view(dtype)[..., 0]


def gathered(mask, numbers, fill):
    """What a mask of (H, W, ...) becomes, given what the numbered one does."""
    flat = mask.reshape(-1, *mask.shape[2:])
    return np.concatenate([np.full_like(flat[:1], fill), flat])[numbers]


def through(matrix, points):
    rays = np.concatenate([points, np.ones((*points.shape[:-1], 1))], -1) @ matrix.T
    return rays[..., :2] / rays[..., 2:]


def centres(shape):
    return np.stack(np.meshgrid(np.arange(shape[1]), np.arange(shape[0])), -1) + 0.5


def bounds(mask):
    rows, columns = np.nonzero(mask)
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


@pytest.mark.parametrize("text", GEOMETRY)
def test_pixels_masks_and_transforms_agree(text, ragged):
    places = [np.dstack([centres(item.shape), np.ones(item.shape[:2])]) for item in ragged]
    text = text.replace(", crimson", "").replace(", white", "").replace(" | blend($b)", "")
    images = [place.astype(np.float32) for place in places]
    out = Chain(text).augment(
        images, masks=[numbered(item) for item in ragged], seed=1, stack=False
    )
    for source, image, mask, matrix in zip(
        ragged, out.images, out.masks, out.transforms, strict=True
    ):
        height, width = source.shape[:2]
        wanted = through(np.linalg.inv(matrix), centres(mask.shape))
        assert mask.shape == image.shape[:2]
        rows, columns = np.divmod(mask.astype(int) - 1, width)
        # Each step that takes the nearest pixel may be off by half of one.
        assert np.abs(np.dstack([columns, rows]) + 0.5 - wanted)[mask > 0].max() <= 0.501
        deep = (np.abs(image[..., 2] - 1) < 1e-4) & (wanted > 5).all(-1)
        deep &= (wanted < (width - 5, height - 5)).all(-1)
        deep &= np.pad(np.ones(np.subtract(deep.shape, 4), bool), 2)
        assert (mask[deep] > 0).all()
        assert np.abs(image[..., :2] - wanted)[deep].max() < 0.1


@pytest.mark.parametrize("text", GEOMETRY)
def test_images_are_those_of_a_batch(text, ragged):
    chain = Chain(text + " | exposure(random(-1, 1))")
    options = {"stack": False, "order": "chw", "dtype": np.float16, "index": 5}
    out = chain.augment(iter(ragged), masks=map(numbered, ragged), **options)
    for made, wanted in zip(out.images, chain.batch(ragged, seed=out.seed, **options), strict=True):
        assert np.array_equal(made, wanted)
    assert out.boxes is None and out.kept is None and out.points is None


@pytest.mark.parametrize("text", GEOMETRY)
def test_boxes_bound_their_pixels(text, image):
    random, chain = np.random.default_rng(3), Chain(text + " | resize(scale=1)")
    image = image[:30, :40]
    corners = np.sort(random.integers(0, (41, 31), (60, 2, 2)), axis=1).reshape(60, 4)
    # Eight points to a pixel's side stand for its area.
    dots = centres((240, 320)) / 8
    out = chain.augment([image], boxes=[corners], points=[dots], seed=4)
    for (x0, y0, x1, y1), box, kept in zip(corners, out.boxes[0], out.kept[0], strict=True):
        within, around = (
            out.points[0][part][out.points_kept[0][part]]
            for part in (
                np.s_[8 * y0 : 8 * y1, 8 * x0 : 8 * x1],
                np.s_[max(8 * y0 - 2, 0) : 8 * y1 + 2, max(8 * x0 - 2, 0) : 8 * x1 + 2],
            )
        )
        if len(within):
            assert kept and (box[:2] <= within.min(0)).all() and (within.max(0) <= box[2:]).all()
            assert (around.min(0) < box[:2] + 0.5).all() and (box[2:] < around.max(0) + 0.5).all()
        else:
            assert not kept and (box[0] == box[2] or box[1] == box[3])
    assert np.allclose(out.points[0], through(out.transforms[0], dots))
    assert out.kept[0].any() and not out.kept[0].all()


def test_what_a_crop_takes_stays_lost(image):
    boxes = np.array([[0, 0, 93, 67, 7], [12, 22, 20, 30, 8], [2, 22, 9, 30, 9]], np.float32)
    mask = np.zeros((3, 67, 93), bool)
    for plane, (x0, y0, x1, y1, _) in zip(mask, boxes.astype(int), strict=True):
        plane[y0:y1, x0:x1] = True
    points = [[10.5, 20.5, 2], [9.5, 20.5, 1], [np.nan, 0, 0]]
    chain = Chain("crop(10, 20, 30, 15) | pad(20, 20, 20, 20) | flip")
    out = chain.augment(image, masks=mask, boxes=boxes, points=points)
    assert out.images.shape == (55, 70, 3) and out.masks.shape == (3, 55, 70)
    assert out.boxes[:2].tolist() == [[*bounds(out.masks[0]), 7], [*bounds(out.masks[1]), 8]]
    assert out.kept.tolist() == [True, True, False] and not out.masks[2].any()
    assert out.points[:2].tolist() == [[49.5, 20.5, 2], [50.5, 20.5, 1]]
    assert out.points_kept.tolist() == [True, False, False]
    assert out.transforms.tolist() == [[-1, 0, 60], [0, 1, 0], [0, 0, 1]]
    assert out.boxes.dtype == np.float32 and boxes[0, 2] == 93


def test_a_box_across_the_horizon(image):
    chain = Chain("warp([[1, 0, 0], [0, 1, 0], [-0.02, 0, 1]], 200, 200)")
    mask = np.zeros(image.shape[:2], np.uint8)
    mask[5:20, 20:90] = 1
    out = chain.augment(image, masks=mask, boxes=[[20, 5, 90, 20], [60, 5, 90, 20]])
    assert np.abs(out.boxes[0] - bounds(out.masks)).max() < 1
    assert out.kept.tolist() == [True, False]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("text", [EXACT, TURNED])
def test_labels_of_every_dtype(text, dtype, ragged):
    chain, fill = Chain(text + " | " + COLOUR), 1 if dtype == "?" else 100
    numbers = chain.augment(ragged, masks=[numbered(item) for item in ragged], seed=2).masks
    for channels in [(), (1,), (2,), (4,), (6,)]:
        masks = [labelled((*item.shape[:2], *channels), dtype) for item in ragged]
        wanted = np.stack([gathered(*pair, fill) for pair in zip(masks, numbers, strict=True)])
        made = chain.augment(ragged, masks=masks, seed=2, mask_fill=fill).masks
        assert made.dtype == np.dtype(dtype) and np.array_equal(made, wanted)
        if channels:
            planes = [np.ascontiguousarray(mask.transpose(2, 0, 1)) for mask in masks]
            made = chain.augment(ragged, masks=planes, seed=2, mask_fill=fill).masks
            assert np.array_equal(made, wanted.transpose(0, 3, 1, 2))


@pytest.mark.parametrize("text", ["pad(9, 9, 9, 9, edge=mirror)", "rotate(30, edge=wrap)"])
def test_a_border_that_repeats_the_image_repeats_its_labels(text, image):
    out = Chain(text + " | resize(short=40, match=pillow)").augment(image, masks=numbered(image))
    assert out.masks.min() > 0


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8"])
def test_the_fill_is_a_label(dtype, image):
    chain, mask = Chain("pad(1, 0, 0, 0, white)"), np.full(image.shape[:2], 5, dtype)
    assert np.unique(chain.augment(image, masks=mask).masks).tolist() == [0, 5]
    assert np.unique(chain.augment(image, masks=mask, mask_fill=-100).masks).tolist() == [-100, 5]


@pytest.mark.parametrize("stack", [True, False])
@pytest.mark.parametrize("dtype", ["u1", "i8"])
@pytest.mark.parametrize("count", [0, 1, 3])
def test_stacks(count, dtype, stack, image):
    images, masks = np.stack([image] * 3)[:count], labelled((count, 67, 93), dtype)
    boxes = np.tile([1.0, 2, 30, 40], (count, 2, 1))
    out = Chain("flip").augment(images, masks=masks, boxes=boxes, order="chw", stack=stack)
    assert len(out.images) == len(out.masks) == len(out.boxes) == count
    assert out.transforms.shape == (count, 3, 3)
    if count:
        assert np.array_equal(out.masks, masks[..., ::-1]) and out.images[0].shape == (3, 67, 93)
        assert np.array_equal(out.boxes, np.tile([63, 2, 92, 40], (count, 2, 1)))
        assert out.kept.shape == (count, 2) and isinstance(out.masks, list) != stack


@pytest.mark.parametrize("text", [EXACT, EXACT + " | gray"])
def test_a_list_of_one_is_a_batch(text, image):
    given = {"masks": [labelled((67, 93), "i4")], "boxes": [[[1, 2, 30, 40]]], "points": [[[9, 9]]]}
    quick = Chain(text).augment([image], seed=3, index=2, **given)
    wanted = Chain(text).augment(iter([image]), seed=3, index=2, **given)
    for member in dataclasses.fields(wanted):
        made = getattr(quick, member.name)
        assert type(made) is type(getattr(wanted, member.name))
        assert np.array_equal(made, getattr(wanted, member.name))


@pytest.mark.parametrize("channels", [0, [0], [0, 1, 2, 0]])
def test_one_image_of_any_channels(channels, image):
    out = Chain("flip").augment(image[..., channels], masks=image[..., 0])
    assert np.array_equal(out.images, image[:, ::-1, channels])
    assert np.array_equal(out.masks, image[:, ::-1, 0])


def test_out_takes_the_images(image):
    chain, mask, out = Chain("flip"), image[..., 0], np.zeros((1, 3, 67, 93), np.uint8)
    for images, masks, room in [(image, mask, out[0]), ([image], [mask], out)]:
        out[:] = 0
        made = chain.augment(images, masks=masks, out=room, order="chw", layout="bgr")
        assert made.images is room and np.array_equal(out[0, 0], made.masks.reshape(67, 93))


@pytest.mark.parametrize("dtype", ["?", "i4"])
def test_images_have_any_number_of_instances(dtype, image):
    masks = [labelled((count, 67, 93), dtype) for count in (2, 0, 7)]
    out = Chain("flip").augment([image] * 3, masks=masks, boxes=[[[0, 0, 1, 1]], [], None])
    assert out.images.shape == (3, 67, 93, 3)
    assert all(np.array_equal(a, b[..., ::-1]) for a, b in zip(out.masks, masks, strict=True))
    assert [boxes.shape for boxes in out.boxes] == [(1, 4), (0, 4), (0, 4)]


def test_order_holds_for_masks_with_channels(image):
    mask = labelled((67, 93, 2), "u1")
    made = Chain("flip").augment([image], masks=[mask], order="chw").masks
    assert np.array_equal(made[0], mask[:, ::-1].transpose(2, 0, 1))


def test_values_and_set_reach_the_masks(ragged):
    chain, masks = Chain("k = 1; crop(k, 0, 8, 8) | gamma(2)"), [numbered(item) for item in ragged]
    values = {"crop.y": [0, 1, 2, 3, 4], "gamma.value": 3}
    out = chain.augment(ragged, masks=masks, values=values)
    assert all(np.array_equal(out.masks[y], masks[y][y : y + 8, 1:9]) for y in range(5))
    assert out.transforms[:, 1, 2].tolist() == [0, -1, -2, -3, -4]
    chain.set(k=3)
    for same in (chain, pickle.loads(pickle.dumps(chain))):
        assert np.array_equal(same.augment(ragged[0], masks=masks[0]).masks, masks[0][:8, 3:11])


def test_named_pictures_and_inputs(image):
    chain = Chain("$left = crop(0, 0, 9, 9); blend($top) | blend(previous($input)) | flip")
    mask, out = numbered(image), np.empty_like(image)
    made = chain.augment(
        image, masks=mask, inputs={"top": image}, outputs=["left", None], out={None: out}
    )
    assert made.images[None] is out and made.boxes is None
    assert np.array_equal(made.masks["left"], mask[:9, :9])
    assert np.array_equal(made.masks[None], mask[:, ::-1])


def png(array, colour_type, *chunks):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + zlib.crc32(name + data).to_bytes(4)

    header = struct.pack(">IIBBBBB", array.shape[1], array.shape[0], 8, colour_type, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in array))
    chunks = ((b"IHDR", header), *chunks, (b"IDAT", rows), (b"IEND", b""))
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*pair) for pair in chunks)


def test_mask_files(image, tmp_path, caplog):
    mask = labelled((67, 93), "u1")
    palette = (b"PLTE", bytes([9, 200, 30] * 256))
    (tmp_path / "mask.png").write_bytes(png(mask, 3, palette))
    files = [
        tmp_path / "mask.png",
        png(mask, 3, palette, (b"tRNS", b"\0\x80")),
        io.BytesIO(png(mask, 0)),
        png(np.dstack([mask] * 3), 2),
        mask,
    ]
    made = Chain("pad(1, 0, 0, 0)").augment([image] * 5, masks=files, mask_fill=255).masks
    assert made.dtype == np.uint8 and (made[:, :, 1:] == mask).all() and (made[..., 0] == 255).all()
    assert not caplog.records
    deep = pixfuse.encode(numbered(image), "png")
    assert np.array_equal(Chain().augment(image, masks=deep).masks, numbered(image))
    with pytest.raises(pixfuse.FormatError, match="has colours"):
        Chain().augment(image, masks=png(image, 2))
    with pytest.raises(pixfuse.FormatError, match="transparency"):
        Chain().augment(image, masks=png(image[..., :2], 4))
    signed = io.BytesIO()
    np.save(signed, mask.astype(np.int16))
    with pytest.raises(pixfuse.FormatError, match="16-bit signed labels"):
        Chain().augment(image, masks=signed.getvalue())
    with pytest.raises(ArgumentError, match=r"item 0: its mask has the shape \(67, 92\)"):
        Chain().augment([image], masks=[png(mask[:, 1:], 0)])


def test_masks_of_two_depths_keep_their_labels(image):
    chain, mask = Chain("flip | pad(1, 0, 0, 0)"), labelled((67, 93), "u1")
    shallow, deep = (pixfuse.encode(labels, "png") for labels in (mask, numbered(image)))
    for given in ([shallow, deep], [mask, deep], [shallow, numbered(image)]):
        made = chain.augment([image] * 2, masks=given, mask_fill=255).masks
        assert np.array_equal(made[:, :, :0:-1], [mask, numbered(image)])
        assert (made[..., 0] == 255).all()
    floats = pixfuse.encode(mask.astype(np.float32), "npy")
    with pytest.raises(ArgumentError, match="one dtype, not float32 and uint8"):
        chain.augment([image] * 2, masks=[shallow, floats])


def test_a_column_of_ids_stays_exact(image):
    boxes = Chain("flip").augment(image, boxes=[[0, 0, 5, 5, 2**24 + 1]]).boxes
    assert boxes.tolist() == [[88, 0, 93, 5, 2**24 + 1]]


def test_a_file_is_upright_before_its_boxes_count(image):
    exif = b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    upright = np.rot90(image, -1)
    files = [png(image, 2, (b"eXIf", exif)), png(image[..., 0], 0, (b"eXIf", exif))]
    out = Chain("flip").augment(files[0], masks=files[1], boxes=[[0, 80, 10, 93]])
    assert np.array_equal(out.images, upright[:, ::-1])
    assert np.array_equal(out.masks, out.images[..., 0])
    assert out.boxes.tolist() == [[57, 80, 67, 93]]


@pytest.mark.parametrize("stack", [True, False])
def test_an_item_that_is_skipped_goes_from_everything(stack, image, caplog):
    caplog.set_level(logging.ERROR)
    mask = labelled((67, 93), "u1")
    images = [image, b"junk", image, png(image, 2), png(image, 2)[:900], image]
    masks = [mask, mask, b"junk", png(mask, 0), mask, mask]
    boxes, skipped = [[[i, 0, 50, 9]] for i in range(6)], []
    chain, options = Chain(EXACT), {"boxes": boxes, "seed": 1, "stack": stack}
    out = chain.augment(images, masks=masks, errors="skip", skipped=skipped, **options)
    whole = chain.augment([image] * 6, masks=[mask] * 6, **options)
    assert skipped == [1, 2, 4]
    for member in ("images", "masks", "boxes", "kept", "transforms"):
        assert np.array_equal(getattr(out, member), np.asarray(getattr(whole, member))[[0, 3, 5]])


def test_images_on_a_device(ragged):
    chain, masks = Chain(EXACT, device="cpu"), [numbered(item) for item in ragged]
    out = chain.augment(chain.upload(ragged), masks=chain.upload(masks), seed=1)
    wanted = chain.augment(ragged, masks=masks, seed=1)
    assert np.array_equal(out.images.numpy(), wanted.images)
    assert np.array_equal(out.masks.numpy()[..., 0], wanted.masks)


def _drawn(chain, image, results):
    out = chain.augment(image, masks=image[..., 0])
    results.put((out.seed, np.array_equal(out.masks, out.images[..., 0])))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_each_call_and_child_draws_afresh(image):
    context, chain = multiprocessing.get_context("fork"), Chain(EXACT, device="cpu")
    results = context.SimpleQueue()
    for _ in range(2):
        _drawn(chain, image, results)
        child = context.Process(target=_drawn, args=(chain, image, results))
        child.start()
        child.join()
        assert child.exitcode == 0
    seeds, agreements = zip(*(results.get() for _ in range(4)), strict=True)
    assert len(set(seeds)) == 4 and all(agreements)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("stack($input)", "stack: masks, boxes and points cannot follow"),
        ("$a = flip; merge($a, $a, $a)", "cannot follow"),
        ("$other | flip", r"made from \$other"),
        ("previous($input) | flip", "made from the last frame"),
    ],
)
def test_unknown_geometry_is_refused(text, words, image):
    inputs = {"other": image} if "other" in text else {}
    with pytest.raises(ChainError, match=words):
        Chain(text).augment(image, boxes=[[0, 0, 1, 1]], inputs=inputs)


def test_mistakes(image):
    mask = np.zeros((67, 93), np.uint8)
    for options, words in [
        ({"masks": [mask]}, "masks has 1 entries for 2 items"),
        ({"masks": [mask, mask.T]}, r"item 1: its mask has the shape \(93, 67\)"),
        ({"masks": [mask, mask.astype(int)]}, "one dtype, not int64 and uint8"),
        ({"masks": [mask, mask[None]]}, "must all be"),
        ({"masks": [mask.astype(complex)] * 2}, "integers, bools or floats"),
        ({"masks": [mask] * 2, "mask_fill": -1}, "uint8 cannot hold"),
        ({"masks": [png(mask, 0)] * 2, "mask_fill": 300}, "cannot hold"),
        ({"masks": "mask.png"}, "a stack or a list"),
        ({"boxes": [[[0, 0, 1, 1]]]}, "boxes has 1 entries for 2 items"),
        ({"boxes": [[0, 0, 1, 1]] * 2}, r"boxes\[0\] must be rows of x0"),
        ({"boxes": [[], [[30, 30, 5, 5]]]}, "item 1: box 0 is 30, 30, 5, 5"),
        ({"points": [[[1]], []]}, r"points\[0\] must be rows of x, y"),
    ]:
        with pytest.raises(ArgumentError, match=words):
            Chain("pad(1)").augment([image] * 2, **options)
    with pytest.raises(ChainError, match="inputs hides"):
        Chain("flip").augment(image, inputs={"input": image})
    with pytest.raises(TypeError, match="'mask'"):
        Chain().augment(image, mask=mask)
