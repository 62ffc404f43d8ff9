"""The argument `outputs`: which of a chain's pictures a run makes, and where each goes."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from .errors import ArgumentError

Name = str | None
"""A picture's, with or without its "$"; None for the chain's own result."""
Outputs = Iterable[Name]


class Target(NamedTuple):
    name: Name
    out: Any


def _bare(name: Name) -> Name:
    return name and name.removeprefix("$")


def check_names(outputs: Outputs) -> list[Name]:
    if isinstance(outputs, str | bytes) or not isinstance(outputs, Iterable):
        example = outputs if isinstance(outputs, str) else "glow"
        raise ArgumentError(
            f"outputs must be a list of names, such as {[example]}, not {outputs!r}"
        )
    names, seen = list(outputs), set()
    if not names:
        raise ArgumentError("outputs is empty: name a picture, or give None for the chain's result")
    for name in names:
        if name is not None and not isinstance(name, str):
            raise ArgumentError(f"outputs has {name!r}, which is neither a picture's name nor None")
        if _bare(name) in seen:
            raise ArgumentError(f"outputs has {name!r} twice")
        seen.add(_bare(name))
    return names


def choose(
    outputs: Outputs | None, out: Any, image: Any
) -> tuple[tuple[Target, ...], dict[Name, Any]]:
    """The targets in the order that the extension takes them, and a dict in the caller's order.

    The library writes the first one last. Only that may be the chain's result, or overlap `image`.
    """
    if out is not None and not isinstance(out, dict):
        raise ArgumentError("with outputs, out must be a dict from their names to arrays")
    results = dict.fromkeys(check_names(list(out or ()) if outputs is None else outputs))
    for name in out or ():
        if name not in results:
            raise ArgumentError(f"out has {name!r}, which is not among outputs, {list(results)}")
    targets = [Target(name, out.get(name) if out else None) for name in results]
    targets.sort(key=lambda target: (target.name is not None, target.out is not image))
    return tuple(targets), results
