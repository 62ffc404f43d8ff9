"""Checking, timing, and the rows that come of it."""

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from jobs import Target
from library import Array

# Peers round between steps and treat borders in their own ways.
AGREEMENT_CODES = 1.0
BORDER = 32
# The APIs whose times stand beside CUDA's.
API_NAMES = {"opencl": "OpenCL", "opengl": "OpenGL"}


def nothing() -> None:
    pass


class Peer(NamedTuple):
    name: str
    run: Callable[[], object]
    result: Callable[[], Array]
    wait: Callable[[], object] = nothing
    named: bool = False
    """It counts although its maths differ, being what people would use for the job."""
    caveat: str = ""
    """Why it does not count, although its result is close."""


@dataclass
class Row:
    """Times are in milliseconds."""

    section: str
    job: str
    ours: float
    peers: dict[str, float] = field(default_factory=dict)
    target: Target | None = None
    ceiling: float | None = None
    others: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    confirmed: bool = True

    @property
    def ratio(self) -> float | None:
        return min(self.peers.values()) / self.ours if self.peers else None

    @property
    def verdict(self) -> str:
        if not self.confirmed:
            return "WRONG"
        if self.target is None or self.ratio is None:
            return ""
        if self.ratio >= self.target.goal:
            return "goal"
        return "must" if self.ratio >= self.target.must else "SHORT"

    def __str__(self) -> str:
        times = {"pixfuse": self.ours, **self.peers, **self.others}
        if self.ceiling:
            times["ceiling"] = self.ceiling
        listed = ", ".join(f"{name} {value:.4g}" for name, value in times.items())
        ratio = f"{self.ratio:6.2f}x" if self.ratio else " " * 7
        return f"{self.job:16} {ratio} {self.verdict:5} {'; '.join([listed, *self.notes])}"


class Timer:
    """Batches of runs, after a warm-up. A batch is long enough to hide one wait."""

    def __init__(
        self, run: Callable[[], object], wait: Callable[[], object], seconds: float
    ) -> None:
        self.run, self.wait, self.count = run, wait, 1
        self.batch()
        once = self.batch()
        self.count = max(1, min(200, round(0.01 / once)))
        self.batches = max(5, min(31, round(seconds / (once * self.count))))

    def batch(self) -> float:
        start = time.perf_counter()
        for _ in range(self.count):
            self.run()
        self.wait()
        return (time.perf_counter() - start) / self.count


def milliseconds(
    run: Callable[[], object], wait: Callable[[], object] = nothing, seconds: float = 0.25
) -> float:
    timer = Timer(run, wait, seconds)
    return 1e3 * statistics.median(timer.batch() for _ in range(timer.batches))


def in_turns(runs: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Milliseconds for each, with their batches mixed: a shared processor's speed drifts."""
    timers = {name: Timer(run, nothing, 0.3) for name, run in runs.items()}
    turns = [((i + 0.5) / t.batches, name) for name, t in timers.items() for i in range(t.batches)]
    times: dict[str, list[float]] = {name: [] for name in runs}
    for _, name in sorted(turns):
        times[name].append(timers[name].batch())
    return {name: 1e3 * statistics.median(spent) for name, spent in times.items()}


def difference(ours: Array, theirs: Array) -> float:
    """The mean difference in codes, away from the borders, over a spread of rows."""
    if ours.size != theirs.size:
        return float("inf")
    inside = np.s_[BORDER:-BORDER:7, BORDER:-BORDER]
    return float(np.abs(ours[inside] - theirs.reshape(ours.shape)[inside].astype("f4")).mean())


def check_same(job: str, ours: Array, other: Array) -> None:
    """Two of our own devices: each is within a code of the definition."""
    limit = 2e-4 if ours.dtype == np.float32 else 2
    worst = float((np.maximum(ours, other) - np.minimum(ours, other)).max())
    if not worst <= limit:
        raise SystemExit(f"{job}: two devices differ by {worst}")


def add_peers(
    row: Row,
    ours: Array,
    peers: Iterable[Peer],
    confirmed: bool = False,
    time_of: Callable[[Peer], float] = lambda peer: milliseconds(peer.run, peer.wait),
) -> None:
    """Counts the peers whose results agree with ours. One must, unless ours is `confirmed`."""
    for peer in peers:
        peer.run()
        peer.wait()
        apart = difference(ours, peer.result())
        agrees = apart <= AGREEMENT_CODES
        confirmed |= agrees
        spent = time_of(peer)
        if (agrees or peer.named) and not peer.caveat:
            row.peers[peer.name] = spent
        else:
            row.others[peer.name] = spent
        if peer.caveat:
            row.notes.append(f"{peer.name} {peer.caveat}")
        elif not agrees:
            row.notes.append(f"{peer.name} computes something else ({apart:.1f} codes apart)")
    row.confirmed = confirmed
    if not confirmed:
        row.notes.append("no peer confirms the result")
