"""Frames of video on a GPU, letterboxed to NCHW f16, beside torch.compile and CV-CUDA."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import crops
import jobs
import numpy as np
from jobs import Target
from library import Array
from measure import API_NAMES, Peer, Row, add_peers, milliseconds
from peers_batches import cvcuda, torch

import pixfuse
from pixfuse import Chain

COUNT, SIDE, GRAY = 32, 640, 114


class Case(NamedTuple):
    job: str
    width: int
    height: int
    antialias: bool = False
    target: Target | None = None

    @property
    def chain(self) -> str:
        scaling = f"method=linear, antialias={str(self.antialias).lower()}"
        colour = "#" + f"{GRAY:02x}" * 3
        return f"fit({SIDE}, {SIDE}, contain, color={colour}, {scaling}) | standardize(imagenet)"

    @property
    def scaled_height(self) -> int:
        return round(self.height * SIDE / self.width)


CASES = (
    Case("letterbox, 32 of 1080p", 1920, 1080, target=Target(2.5, 3.5)),
    Case("letterbox, 32 of 720p", 1280, 720),
    Case("letterbox, antialiased", 1920, 1080, antialias=True),
)


def as_codes(tensor: Array) -> Array:
    codes: Array = (tensor.astype(np.float32) * crops.DEVIATION + crops.MEAN) * 255
    return codes.reshape(-1, SIDE)


def time_on(device: str, case: Case, frames: Array, expected: Array) -> tuple[float, float]:
    """Milliseconds for a call in a queue of them, and for one that is waited for."""
    chain, resident = Chain(case.chain, device=device), pixfuse.upload(list(frames), device)
    out = pixfuse.empty((len(frames), 3, SIDE, SIDE), np.float16, device, order="chw")

    def run(wait: bool = False) -> None:
        chain.batch(resident, out=out, order="chw", wait=wait)

    run()
    worst = np.abs(as_codes(out.numpy()) - expected).max()
    if not worst <= crops.TOLERANCE:
        raise SystemExit(f"{case.job}: a GPU and the CPU differ by {worst} codes")
    return milliseconds(run, out.wait), milliseconds(lambda: run(wait=True))


def peers(case: Case, frames: Array) -> Iterator[Peer]:
    """CV-CUDA scales into a buffer that is made ahead, and torch.compile does the rest."""
    if not torch or not torch.cuda.is_available():
        return
    functional, source = torch.nn.functional, torch.from_numpy(frames).cuda()
    mean, deviation = (torch.from_numpy(one).cuda() for one in (crops.MEAN, crops.DEVIATION))
    size, top = (case.scaled_height, SIDE), (SIDE - case.scaled_height) // 2

    def finish(planes: Any) -> Any:
        padded = functional.pad(planes.float(), (0, 0, top, SIDE - size[0] - top), value=GRAY)
        return ((padded / 255 - mean) / deviation).half().contiguous()

    def whole(pixels: Any) -> Any:
        planes = pixels.permute(0, 3, 1, 2).float()
        return finish(
            functional.interpolate(planes, size, mode="bilinear", antialias=case.antialias)
        )

    def peer(name: str, run: Callable[[], Any]) -> Peer:
        return Peer(name, run, lambda: as_codes(run().cpu().numpy()), torch.cuda.synchronize)

    compiled = torch.compile(whole, dynamic=False)
    yield peer("torch.compile", lambda: compiled(source))
    if not cvcuda:
        return
    scaled = torch.empty((len(frames), *size, 3), dtype=torch.uint8, device="cuda")
    ends = [cvcuda.as_tensor(tensor, "NHWC") for tensor in (scaled, source)]
    stream, linear = cvcuda.as_stream(torch.cuda.current_stream()), cvcuda.Interp.LINEAR
    last_step = torch.compile(lambda pixels: finish(pixels.permute(0, 3, 1, 2)), dynamic=False)

    def with_cvcuda() -> Any:
        if case.antialias:
            cvcuda.hq_resize_into(*ends, antialias=True, interpolation=linear, stream=stream)
        else:
            cvcuda.resize_into(*ends, interp=linear, stream=stream)
        return last_step(scaled)

    yield peer("CV-CUDA", with_cvcuda)


def case_row(case: Case, gpus: dict[str, pixfuse.Device]) -> Row:
    sheet = jobs.picture(case.width + COUNT, case.height)
    frames = np.stack([sheet[:, i : i + case.width] for i in range(COUNT)])
    expected = as_codes(Chain(case.chain, device="cpu").batch(frames, order="chw"))
    times = {api: time_on(gpu.id, case, frames, expected) for api, gpu in gpus.items()}
    queued, waiting = next(iter(times.values()))
    row = Row("batches", case.job, queued, target=case.target, others={"waiting": waiting})
    row.others |= {name: times[api][0] for api, name in API_NAMES.items() if api in times}
    others = list(peers(case, frames))
    add_peers(row, expected, others, confirmed=not others)
    return row


def rows(wanted: Callable[[str], bool], gpus: dict[str, pixfuse.Device]) -> Iterator[Row]:
    """`gpus` has a device for each API, and ours is the first."""
    return (case_row(case, gpus) for case in CASES if wanted(case.job))
