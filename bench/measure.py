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


def milliseconds(
    run: Callable[[], object], wait: Callable[[], object] = nothing, seconds: float = 0.25
) -> float:
    """The median over batches, after a warm-up. A batch is long enough to hide one wait."""

    def batch(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            run()
        wait()
        return (time.perf_counter() - start) / count

    batch(1)
    once = batch(1)
    count = max(1, min(200, round(0.01 / once)))
    batches = max(5, min(31, round(seconds / (once * count))))
    return 1e3 * statistics.median(batch(count) for _ in range(batches))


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


def add_peers(row: Row, ours: Array, peers: Iterable[Peer], confirmed: bool = False) -> None:
    """Times the peers whose results agree with ours. One must, unless ours is `confirmed`."""
    for peer in peers:
        peer.run()
        peer.wait()
        apart = difference(ours, peer.result())
        agrees = apart <= AGREEMENT_CODES
        confirmed |= agrees
        spent = milliseconds(peer.run, peer.wait)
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
