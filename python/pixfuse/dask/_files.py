"""Many files, each on whichever worker is free."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import dask
import distributed

from ..chain import Chain
from ..errors import ArgumentError
from ..files import Path
from . import _parcel


@dataclass
class Report:
    """Every input is in exactly one of these."""

    done: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Their outputs were there already."""
    failed: dict[str, str] = field(default_factory=dict)
    """With the cause of each."""


def _filter_file(
    parcel: bytes, source: str, target: str, resume: bool, options: dict[str, Any]
) -> bool | str:
    """Whether it wrote the output, or why it failed."""
    # An output appears whole or not at all, so one that exists is finished.
    if resume and os.path.exists(target):
        return False
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        _parcel.unwrap(parcel).run_file(source, target, literal=True, **options)
    except Exception as error:
        return str(error)
    return True


def _targets(sources: list[str], pattern: str) -> list[str]:
    writer_of: dict[str, str] = {}
    readers = set(map(os.path.realpath, sources))
    for source in sources:
        name, extension = os.path.splitext(os.path.basename(source))
        try:
            target = os.path.realpath(pattern.format(name=name, ext=extension[1:]))
        except (LookupError, AttributeError, ValueError) as error:
            raise ArgumentError(f"{pattern}: only {{name}} and {{ext}} may be in braces") from error
        if target in writer_of:
            raise ArgumentError(
                f"{writer_of[target]} and {source} would both be written to {target}"
            )
        if target in readers:
            raise ArgumentError(f"{source} would be written over the input {target}")
        writer_of[target] = source
    return list(writer_of)


def filter_files(
    chain: Chain,
    sources: Iterable[Path],
    output: Path,
    *,
    client: Any = None,
    resume: bool = True,
    **options: Any,
) -> Report:
    """Filters each file into `output`, a pattern with {name} and {ext}, and waits for all.

    The workers must see the files under the same paths. With `resume`, outputs that exist are left
    alone. One failure does not stop the rest. `options` go to `Chain.run_file`.
    """
    if isinstance(sources, str | os.PathLike):
        raise ArgumentError(f"sources must be a list of files, not the one path {sources}")
    names = [os.fspath(source) for source in sources]
    targets = _targets(names, os.fspath(output))
    client = client or distributed.get_client()
    parcel = dask.delayed(_parcel.wrap(chain), pure=True, traverse=False)
    # Images among `inputs` are sent once, rather than with each file.
    shared = dask.delayed(options, traverse=False)
    futures = client.compute(
        [
            dask.delayed(_filter_file)(parcel, os.path.abspath(name), target, resume, shared)
            for name, target in zip(names, targets, strict=True)
        ]
    )
    report = Report()
    for name, future in zip(names, futures, strict=True):
        try:
            outcome = future.result()
        except distributed.KilledWorker as error:
            outcome = f"{name}: {error}"
        if isinstance(outcome, str):
            report.failed[name] = outcome
        else:
            (report.done if outcome else report.skipped).append(name)
    return report
