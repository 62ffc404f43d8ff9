"""A chain on its way to the workers."""

import functools
import pickle

from ..chain import Chain


def wrap(chain: Chain) -> bytes:
    """As bytes it is fixed at this moment, and the scheduler never opens a device for it."""
    return pickle.dumps(chain)


@functools.lru_cache(maxsize=8)
def unwrap(parcel: bytes) -> Chain:
    """Once in each worker, which so keeps its device and its plans from task to task."""
    chain: Chain = pickle.loads(parcel)
    return chain
