"""The ragged batches in torchvision and CV-CUDA, from images that are on the GPU already."""

import importlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import crops
from crops import SIDE, Task, Values
from library import Array
from measure import Peer, nothing


def optional(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


torch, torchvision, cvcuda = map(optional, ("torch", "torchvision", "cvcuda"))


def versions() -> dict[str, str]:
    modules = {"PyTorch": torch, "torchvision": torchvision, "CV-CUDA": cvcuda}
    return {name: module.__version__ for name, module in modules.items() if module}


def _standardise(pixels: Any) -> Any:
    return (pixels.half() / 255 - crops.MEAN) / crops.DEVIATION


def _rows(values: Values) -> list[tuple[int, ...]]:
    return list(zip(*(column.tolist() for column in values.values()), strict=True))


def _torchvision(task: Task, tensors: list[Any]) -> Callable[[int], Any]:
    functional = importlib.import_module("torchvision.transforms.v2.functional")
    cubic = torchvision.transforms.InterpolationMode.BICUBIC
    planes = [tensor.permute(2, 0, 1) for tensor in tensors]
    draws = [_rows(values) for values in task.draws]

    def random_crop(image: Any, x: int, y: int, width: int, height: int) -> Any:
        return functional.resized_crop(image, y, x, height, width, [SIDE, SIDE], antialias=True)

    def centre_crop(image: Any, width: int, height: int, x: int, y: int) -> Any:
        scaled = functional.resize(image, [height, width], cubic, antialias=True)
        return scaled[:, y : y + SIDE, x : x + SIDE]

    def run(draw: int) -> Any:
        crop = centre_crop if task.cubic else random_crop
        stack = torch.stack([crop(one, *row) for one, row in zip(planes, draws[draw], strict=True)])
        return _standardise(stack if task.cubic else stack.flip(3))

    return run


def _regions(task: Task, values: Values, tensors: list[Any]) -> list[tuple[float, ...]]:
    """Top, left, bottom and right in each source. A left beyond the right flips."""
    if not task.cubic:
        return [(y, x + width, y + height, x) for x, y, width, height in _rows(values)]
    regions: list[tuple[float, ...]] = []
    for tensor, (width, height, x, y) in zip(tensors, _rows(values), strict=True):
        down, across = tensor.shape[0] / height, tensor.shape[1] / width
        regions.append((y * down, x * across, (y + SIDE) * down, (x + SIDE) * across))
    return regions


def _cvcuda(task: Task, tensors: list[Any], new_list: bool) -> Callable[[int], Any]:
    """Into buffers that are made ahead, with torch.compile for the last step."""

    def wrap(images: Any) -> Any:
        batch = cvcuda.ImageBatchVarShape(len(images))
        batch.pushback([cvcuda.as_image(image) for image in images])
        return batch

    scaled = torch.empty((len(tensors), SIDE, SIDE, 3), dtype=torch.uint8, device="cuda")
    source, target = wrap(tensors), wrap(scaled)
    regions = [_regions(task, values, tensors) for values in task.draws]
    stream = cvcuda.as_stream(torch.cuda.current_stream())
    finish = torch.compile(lambda pixels: _standardise(pixels.permute(0, 3, 1, 2)).contiguous())

    def run(draw: int) -> Any:
        cvcuda.hq_resize_into(
            target,
            wrap(tensors) if new_list else source,
            antialias=True,
            roi=regions[draw],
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

    def peer(name: str, run: Callable[[int], Any]) -> Peer:
        draws = itertools.cycle(range(len(task.draws)))
        return Peer(
            name,
            lambda: run(next(draws)),
            lambda: crops.as_codes(run(0).cpu().numpy()),
            torch.cuda.synchronize if on_gpu else nothing,
        )

    if torchvision:
        yield peer("torchvision", _torchvision(task, tensors))
    if cvcuda and on_gpu:
        yield peer("CV-CUDA", _cvcuda(task, tensors, new_list))
