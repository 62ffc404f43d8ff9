"""CV-CUDA's operators on one large image, into a buffer that is made ahead."""

import functools
from collections.abc import Iterator

from library import Array
from measure import Peer
from peers_batches import cvcuda, torch


def versions() -> dict[str, str]:
    return {"CV-CUDA": cvcuda.__version__} if cvcuda else {}


def peers(job: str, image: Array, shape: tuple[int, ...]) -> Iterator[Peer]:
    if not cvcuda:
        return
    edge = {"border": cvcuda.Border.REPLICATE}
    lanczos = {"antialias": True, "interpolation": cvcuda.Interp.LANCZOS}
    operators = {
        "blur(2)": ("gaussian", {"kernel_size": (13, 13), "sigma": (2, 2), **edge}),
        "blur(8)": ("gaussian", {"kernel_size": (49, 49), "sigma": (8, 8), **edge}),
        "median(1)": ("median_blur", {"ksize": (3, 3)}),
        "median(2)": ("median_blur", {"ksize": (5, 5)}),
        "bilateral": (
            "bilateral_filter",
            {"diameter": 9, "sigma_color": 25.5, "sigma_space": 2, **edge},
        ),
        "area 0.25": ("resize", {"interp": cvcuda.Interp.AREA}),
        "lanczos 0.37": ("hq_resize", lanczos),
        "lanczos 2": ("hq_resize", lanczos),
    }
    if job not in operators:
        return
    name, options = operators[job]
    source = torch.from_numpy(image).cuda()
    out = torch.empty(shape, dtype=torch.uint8, device="cuda")
    ends = (cvcuda.as_tensor(tensor, "HWC") for tensor in (out, source))
    stream = cvcuda.as_stream(torch.cuda.current_stream())
    run = functools.partial(getattr(cvcuda, f"{name}_into"), *ends, stream=stream, **options)
    # Its bilateral has a round window, and adds up the channels' differences.
    named = job == "bilateral"
    yield Peer("CV-CUDA", run, lambda: out.cpu().numpy(), torch.cuda.synchronize, named)
