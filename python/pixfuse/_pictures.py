"""The argument `outputs`: which of a chain's pictures a run makes, and where each goes."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from .errors import ArgumentError

if TYPE_CHECKING:
    from .chain import Chain

Name = str | None
"""A picture's, with or without its "$"; None for the chain's own result."""
Outputs = Iterable[Name]
Arrays = dict[str, list[Any]]
"""The kernels' buffers among the outputs, with the numbers that each run has left in them."""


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
    chain: "Chain", outputs: Outputs | None, out: Any, image: Any
) -> tuple[tuple[Target, ...], dict[Name, Any], Arrays]:
    """The targets in the extension's order, a dict in the caller's order, and the arrays.

    The library writes the first one last. Only that may be the chain's result, or overlap `image`.
    """
    if out is not None and not isinstance(out, dict):
        raise ArgumentError("with outputs, out must be a dict from their names to arrays")
    results = dict.fromkeys(check_names(list(out or ()) if outputs is None else outputs))
    for name in out or ():
        if name not in results:
            raise ArgumentError(f"out has {name!r}, which is not among outputs, {list(results)}")
    pool = chain._current_pool()
    arrays: Arrays = {name: [] for name in results if name and pool.has_array(name)}
    for name in arrays:
        if out and name in out:
            raise ArgumentError(f"out has {name!r}, but a kernel's numbers come in a new array")
    # Arrays come of the run for the chain's result, whether that is wanted or not.
    pictures = [name for name in results | ({None: None} if arrays else {}) if name not in arrays]
    targets = [Target(name, out.get(name) if out else None) for name in pictures]
    targets.sort(key=lambda target: (target.name is not None, target.out is not image))
    return tuple(targets), results, arrays
