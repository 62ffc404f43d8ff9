"""Many files, each on whichever worker is free."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import dask
import distributed

from ..chain import Chain
from ..errors import ArgumentError
from ..files import Path, split_inputs
from . import _parcel


@dataclass
class Report:
    """Every input is in exactly one of these."""

    done: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Their outputs were there already."""
    failed: dict[str, str] = field(default_factory=dict)
    """With the cause of each."""


@dataclass
class _Task:
    source: str
    target: str
    save: dict[str, str]
    inputs: dict[str, str]
    index: int


def _filter_file(parcel: bytes, task: _Task, resume: bool, options: dict[str, Any]) -> bool | str:
    """Whether it wrote the outputs, or why it failed."""
    # An output appears whole or not at all, so one that exists is finished.
    targets = [task.target, *task.save.values()]
    if resume and all(map(os.path.exists, targets)):
        return False
    try:
        for target in targets:
            os.makedirs(os.path.dirname(target), exist_ok=True)
        own = {"save": task.save, "index": task.index, "inputs": options["inputs"] | task.inputs}
        _parcel.unwrap(parcel).run_file(task.source, task.target, literal=True, **options | own)
    except Exception as error:
        return str(error)
    return True


def _fill(pattern: Path, source: str) -> str:
    name, extension = os.path.splitext(os.path.basename(source))
    try:
        return os.path.realpath(os.fspath(pattern).format(name=name, ext=extension[1:]))
    except (LookupError, AttributeError, ValueError) as error:
        raise ArgumentError(f"{pattern}: only {{name}} and {{ext}} may be in braces") from error


def _check_targets(sources: list[str], tasks: list[_Task]) -> None:
    writer_of: dict[str, str] = {}
    readers = {
        *map(os.path.realpath, sources),
        *(p for task in tasks for p in task.inputs.values()),
    }
    for source, task in zip(sources, tasks, strict=True):
        for target in (task.target, *task.save.values()):
            if target in writer_of:
                raise ArgumentError(
                    f"{writer_of[target]} and {source} would both be written to {target}"
                )
            if target in readers:
                raise ArgumentError(f"{source} would be written over the input {target}")
            writer_of[target] = source


def filter_files(
    chain: Chain,
    sources: Iterable[Path],
    output: Path,
    *,
    client: Any = None,
    resume: bool = True,
    save: Mapping[str, Path] | None = None,
    inputs: Mapping[str, Any] | None = None,
    index: int = 0,
    **options: Any,
) -> Report:
    """Filters each file into `output`, a pattern with {name} and {ext}, and waits for all.

    The workers must see the files under the same paths. With `resume`, outputs that exist are left
    alone. One failure does not stop the rest. The paths in `save` and `inputs` are patterns too.
    A file draws by `index` plus its place in `sources`. `options` go to `Chain.run_file`.
    """
    if isinstance(sources, str | os.PathLike):
        raise ArgumentError(f"sources must be a list of files, not the one path {sources}")
    names = [os.fspath(source) for source in sources]
    images, files = split_inputs(inputs)
    tasks = [
        _Task(
            os.path.abspath(name),
            _fill(output, name),
            {picture: _fill(pattern, name) for picture, pattern in (save or {}).items()},
            {picture: _fill(pattern, name) for picture, pattern in files.items()},
            index + place,
        )
        for place, name in enumerate(names)
    ]
    _check_targets(names, tasks)
    client = client or distributed.get_client()
    parcel = dask.delayed(_parcel.wrap(chain), pure=True, traverse=False)
    # Images among `inputs` are sent once, rather than with each file.
    shared = dask.delayed(options | {"inputs": images}, traverse=False)
    futures = client.compute(
        [dask.delayed(_filter_file)(parcel, task, resume, shared) for task in tasks]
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
