"""The ragged batches in torchvision and CV-CUDA, from images that are on the GPU already."""

import importlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import crops
from crops import SIDE, Region, Task
from library import Array
from measure import Peer, nothing

Regions = list[list[Region]]
"""For each seed, and each image."""


def optional(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


torch, torchvision, cvcuda = map(optional, ("torch", "torchvision", "cvcuda"))


def versions() -> dict[str, str]:
    modules = {"PyTorch": torch, "torchvision": torchvision, "CV-CUDA": cvcuda}
    return {name: module.__version__ for name, module in modules.items() if module}


def _standardiser(device: Any) -> Callable[[Any], Any]:
    gain, offset = (
        torch.from_numpy(numbers).to(device)
        for numbers in (1 / (255 * crops.DEVIATION), -crops.MEAN / crops.DEVIATION)
    )
    return lambda pixels: torch.addcmul(offset, pixels, gain).half()


def _torchvision(task: Task, tensors: list[Any], regions: Regions) -> Callable[[int], Any]:
    functional = importlib.import_module("torchvision.transforms.v2.functional")
    cubic = torchvision.transforms.InterpolationMode.BICUBIC
    planes = [tensor.permute(2, 0, 1) for tensor in tensors]
    standardise = _standardiser(tensors[0].device)

    def crop(image: Any, region: Region) -> Any:
        if task.cubic:
            return functional.center_crop(functional.resize(image, SIDE, cubic), SIDE)
        left, top, right, bottom = region.box
        part = functional.resized_crop(image, top, left, bottom - top, right - left, [SIDE, SIDE])
        return part.flip(2) if region.flipped else part

    return lambda seed: standardise(torch.stack(list(map(crop, planes, regions[seed]))))


def _cvcuda(
    task: Task, tensors: list[Any], regions: Regions, new_list: bool
) -> Callable[[int], Any]:
    """Into buffers that are made ahead, with torch.compile for the last step."""

    def wrap(images: Any) -> Any:
        batch = cvcuda.ImageBatchVarShape(len(images))
        batch.pushback([cvcuda.as_image(image) for image in images])
        return batch

    scaled = torch.empty((len(tensors), SIDE, SIDE, 3), dtype=torch.uint8, device="cuda")
    source, target = wrap(tensors), wrap(scaled)
    rois = [[tuple(region) for region in each] for each in regions]
    standardise = _standardiser("cuda")
    stream = cvcuda.as_stream(torch.cuda.current_stream())
    finish = torch.compile(lambda pixels: standardise(pixels.permute(0, 3, 1, 2)).contiguous())

    def run(seed: int) -> Any:
        cvcuda.hq_resize_into(
            target,
            wrap(tensors) if new_list else source,
            antialias=True,
            roi=rois[seed],
            interpolation=cvcuda.Interp.CUBIC if task.cubic else cvcuda.Interp.LINEAR,
            stream=stream,
        )
        return finish(scaled)

    return run


def peers(task: Task, images: list[Array], new_list: bool) -> Iterator[Peer]:
    """Those that are installed. Without a GPU, torchvision runs on the CPU."""
    if not torch:
        return
    on_gpu = torch.cuda.is_available()
    tensors = [torch.from_numpy(image).to("cuda" if on_gpu else "cpu") for image in images]
    seeds = range(1 if task.cubic else crops.SEEDS)
    regions = [crops.regions(task, images, seed) for seed in seeds]

    def peer(name: str, run: Callable[[int], Any]) -> Peer:
        turns = itertools.cycle(seeds)
        return Peer(
            name,
            lambda: run(next(turns)),
            lambda: crops.as_codes(run(0).cpu().numpy()),
            torch.cuda.synchronize if on_gpu else nothing,
        )

    if torchvision:
        yield peer("torchvision", _torchvision(task, tensors, regions))
    if cvcuda and on_gpu:
        yield peer("CV-CUDA", _cvcuda(task, tensors, regions, new_list))
