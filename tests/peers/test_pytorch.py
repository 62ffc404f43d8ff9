"""Chains among PyTorch's tensors and data loaders."""

import numpy as np
import pytest
import torch
from torchvision import tv_tensors
from torchvision.transforms import v2

import pixfuse
from pixfuse import Chain


class Augmenting(torch.utils.data.Dataset):
    """Every item is the same picture, so only the draws tell the results apart."""

    def __init__(self, picture):
        self.picture = picture
        self.chain = Chain("random_crop(16) | flip(chance=0.5) | jitter(0.4, 0.4, 0.4, 0.1)")

    def __len__(self):
        return 4

    def __getitem__(self, index):
        mask = self.picture[..., 0]
        return self.chain(self.picture), self.chain.augment(self.picture, masks=mask).images


@pytest.mark.filterwarnings("ignore:.*(fork|worker)")
@pytest.mark.parametrize("persistent", [False, True])
def test_workers_and_epochs_draw_apart(persistent, pictures):
    data = Augmenting(pictures[4])
    seen = [np.asarray(image) for image in data[0]]  # The workers inherit a chain that has run.
    loader = torch.utils.data.DataLoader(
        data, None, num_workers=2, persistent_workers=persistent, multiprocessing_context="fork"
    )
    for _ in range(3):
        torch.manual_seed(0)
        seen += [image.numpy() for pair in loader for image in pair]
    assert len({image.tobytes() for image in seen}) == len(seen) == 26


def test_masks_and_boxes_equal_torchvisions(pictures):
    image = torch.from_numpy(pictures[4]).permute(2, 0, 1)
    mask = tv_tensors.Mask(torch.randint(-(2**40), 2**40, (2, 97, 131)))
    corners = [[10.0, 20, 60, 70], [0, 0, 5, 5], [100, 40, 131, 97]]
    boxes = tv_tensors.BoundingBoxes(corners, format="XYXY", canvas_size=(97, 131))
    transform = v2.Compose([v2.Pad(3), v2.CenterCrop((80, 101)), v2.RandomHorizontalFlip(1)])
    wanted = transform(tv_tensors.Image(image), mask, boxes)
    out = pixfuse.presets.torchvision(transform, given="bytes").augment(
        image, masks=mask, boxes=boxes, input_order="chw", order="chw"
    )
    for made, theirs in zip((out.images, out.masks, out.boxes), wanted, strict=True):
        assert made.dtype == theirs.dtype and torch.equal(made, theirs)
    assert torch.equal(out.kept, torch.tensor([True, False, True]))


def test_files_give_tensors_by_like(pictures):
    files = [pixfuse.encode(picture, "png") for picture in pictures[3:6]]
    masks = [pixfuse.encode(picture[..., 0], "png") for picture in pictures[3:6]]
    chain = Chain("random_crop(8, method=nearest)")
    out = chain.augment(files, masks=masks, like=torch.empty(0), order="chw")
    assert torch.equal(out.masks, out.images[:, 0])


def test_boxes_in_another_format_are_refused(pictures):
    boxes = tv_tensors.BoundingBoxes([[1, 1, 5, 5]], format="XYWH", canvas_size=(97, 131))
    with pytest.raises(pixfuse.ArgumentError, match="XYWH"):
        Chain("flip").augment(pictures[4], boxes=boxes)
