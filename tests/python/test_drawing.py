"""Lists of shapes and labels, as a detector gives them."""

import numpy as np
import pytest

import pixfuse
from pixfuse import Chain

BOXES = np.array([[2, 3, 12, 9], [5, 5, 15, 16]], np.float32)


def painted(boxes):
    image = np.zeros((20, 20, 1), np.uint8)
    for x0, y0, x1, y1 in np.reshape(boxes, (-1, 4)).astype(int):
        image[y0:y1, x0:x1] = 255
    return image


BLACK = painted([])


@pytest.mark.parametrize("boxes", [BOXES, BOXES.tolist(), BOXES[0], BOXES[:1], BOXES[:0], []])
def test_a_list_has_any_length(boxes):
    chain = Chain("rectangles([1, 1, 4, 4], fill=true)")
    values = {"rectangles.list": boxes}
    np.testing.assert_array_equal(chain(BLACK, values=values), painted(boxes))
    # With as many items as rows, the rows are still one list.
    for result in chain.batch([BLACK, BLACK], values=values):
        np.testing.assert_array_equal(result, painted(boxes))
    chain.set("rectangles", list=boxes)
    np.testing.assert_array_equal(chain(BLACK), painted(boxes))


@pytest.mark.parametrize(
    "lists",
    [
        [BOXES, BOXES[:0], BOXES[1:]],
        [[], BOXES.tolist()],
        [[], []],
        [BOXES[:0], BOXES[:0]],
        np.stack([BOXES, BOXES + 2]),
    ],
)
def test_each_item_has_its_own_list(lists):
    chain = Chain("rectangles(fill=true)")
    results = chain.batch([BLACK] * len(lists), values={"rectangles.list": lists})
    np.testing.assert_array_equal(results, [painted(boxes) for boxes in lists])


def test_drawing_in_place():
    image = BLACK.copy()
    Chain("rectangles(fill=true)")(image, out=image, values={"rectangles.list": BOXES})
    np.testing.assert_array_equal(image, painted(BOXES))


def test_each_item_has_its_own_labels(image):
    chain = Chain("text([], 12, at=[])")
    values = {
        "text.string": [["cat", "dog"], [], ["7"]],
        "text.at": [[[1, 2], [30, 40]], [], [[9, 9]]],
    }
    wanted = ["text(cat, 12, x=1, y=2) | text(dog, 12, x=30, y=40)", "", "text(7, 12, x=9, y=9)"]
    results = chain.batch([image] * 3, values=values)
    np.testing.assert_array_equal(results, [Chain(text)(image) for text in wanted])


@pytest.mark.parametrize(
    "string", ['a", color=red) | invert //', "C:\\new\\", "100% {x} $input", "1/2"]
)
def test_a_string_is_only_text(image, string):
    chain = Chain("text('', 9)")
    result = chain(image, values={"text.string": string})
    np.testing.assert_array_equal(result[12:], image[12:])
    assert (result[:12] != image[:12]).any()
    chain.set("text", string=string)
    np.testing.assert_array_equal(Chain(chain.text)(image), result)


def test_a_batch_writes_the_names_of_its_files(image, tmp_path):
    paths = [tmp_path / "first.take.png", tmp_path / "{frame}.png"]
    for path in paths:
        pixfuse.write(path, image)
    wanted = [Chain(f"text('{path.stem}', 14, fields=false)")(image) for path in paths]
    np.testing.assert_array_equal(Chain("text('{name}', 14)").batch(paths), wanted)
    with pytest.raises(pixfuse.Error, match="this input has none"):
        Chain("text('{name}')")(image)
