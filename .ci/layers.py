#!/usr/bin/env python3
"""Checks that includes and calls point down the layers of layers.txt, that the front ends use the
public API alone, that the viewer's files call each other one way, and that no type name has two
definitions.

Calls are read from the object files, since one through a public header shows in no include.
"""

import argparse
import graphlib
import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SRC = ROOT / "src"
FRONT_ENDS = (ROOT / "apps", ROOT / "python", ROOT / "examples")
VIEWER = ROOT / "apps/viewer"
# The folders that each of the viewer's may call, besides itself.
VIEWER_CALLS = {"ui": {"model", "shared"}, "model": {"shared"}, "worker": {"shared"}, "shared": ()}


def sources(*folders: Path) -> list[Path]:
    return sorted(path for folder in folders for path in folder.rglob("*.[ch]"))


def shown(path: Path) -> str:
    return str(path.relative_to(ROOT))


class Layers:
    def __init__(self, text: str) -> None:
        lines = [line.split() for line in text.splitlines() if not line.startswith("#")]
        self.depth = {SRC / name: depth for depth, line in enumerate(lines) for name in line}

    def mismatches(self) -> Iterator[str]:
        folders = {path.parent for path in sources(SRC)}
        for folder in folders - self.depth.keys():
            yield f"{shown(folder)} is not in .ci/layers.txt"
        for folder in self.depth.keys() - folders:
            yield f"{shown(folder)} is in .ci/layers.txt, but holds no code"

    def allows(self, user: Path, used: Path) -> bool:
        if not used.is_relative_to(SRC):
            return not user.is_relative_to(SRC) or used.is_relative_to(ROOT / "include")
        if not user.is_relative_to(SRC):
            return False
        upper, lower = user.parent, used.parent
        return upper == lower or self.depth[upper] < self.depth[lower]


def wrong_includes(layers: Layers) -> Iterator[str]:
    for path in sources(SRC, ROOT / "include", *FRONT_ENDS):
        # Front ends have folders of their own that are named like those of src/.
        folders = [folder for folder in path.parents if folder.is_relative_to(ROOT)] + [SRC]
        for name in re.findall(r'^ *# *include *["<](.*?)[">]', path.read_text(), re.MULTILINE):
            found = next((folder / name for folder in folders if (folder / name).is_file()), None)
            if found and not layers.allows(path, found.resolve()):
                yield f"{shown(path)} includes {shown(found.resolve())}"


def symbols(build: Path) -> Iterator[tuple[Path, str, str]]:
    """Each source's global symbols, with nm's letters for their kinds."""
    checked = set(sources(SRC, *FRONT_ENDS))
    source_of = {}
    for unit in json.loads((build / "compile_commands.json").read_text()):
        words = unit["command"].split()
        target = Path(unit["directory"], words[words.index("-o") + 1])
        source = Path(unit["file"]).resolve()
        if source in checked and (target.exists() or source.is_relative_to(SRC)):
            source_of[str(target)] = source
    command = ["nm", "--print-file-name", "--portability", "--extern-only", *source_of]
    for line in subprocess.check_output(command, text=True).splitlines():
        target_name, rest = line.split(": ")
        name, kind = rest.split()[:2]
        yield source_of[target_name], name, kind


def wrong_calls(layers: Layers, build: Path) -> Iterator[str]:
    public = set((ROOT / "tests/symbols/exported.txt").read_text().split())
    table = list(symbols(build))
    defined = {
        name: (path, kind) for path, name, kind in table if kind != "U" and path.is_relative_to(SRC)
    }
    for path, name, use in table:
        if use != "U" or name not in defined:
            continue
        home, kind = defined[name]
        is_api = name in public and not path.is_relative_to(SRC)
        is_listed = path.name == "registry.c" and kind != "T" and home.is_relative_to(path.parent)
        if not (is_api or is_listed or layers.allows(path, home)):
            yield f"{shown(path)} uses {name} of {shown(home)}"


def wrong_viewer_calls(build: Path) -> Iterator[str]:
    table = [row for row in symbols(build) if row[0].is_relative_to(VIEWER)]
    homes = {name: path for path, name, kind in table if kind != "U"}
    calls = defaultdict(set)
    for path, name, kind in table:
        if kind != "U" or name not in homes:
            continue
        home = homes[name]
        calls[path].add(home)
        beside = path.parent in (VIEWER, home.parent)
        if not beside and home.parent.name not in VIEWER_CALLS[path.parent.name]:
            yield f"{shown(path)} uses {name} of {shown(home)}"
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as circle:
        yield "calls go in a circle: " + " > ".join(map(shown, reversed(circle.args[1])))


def defined_types(text: str) -> set[str]:
    """Tags that get a body, and typedefs other than those that only declare their own tag."""
    text = re.sub(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', "", text, flags=re.DOTALL)
    names = set(re.findall(r"\b(?:struct|union|enum)\s+(\w+)\s*\{", text))
    text = re.sub(r"__attribute__\(\(.*\)\)|\[[^][]*\]", "", text)
    bodies = 1
    while bodies:
        text, bodies = re.subn(r"\{[^{}]*\}|\b[A-Z_]+\([^()]*\)", " body ", text)
    for declaration in re.findall(r"\btypedef\b([^;]*);", text):
        function = re.search(r"\(\s*\w*\s*\*\s*(\w+)\)\s*\(|(\w+)\((?!\*)", declaration)
        words = re.findall(r"\w+", declaration)
        if function:
            names.add(function[1] or function[2])
        elif words[-1] != words[-2]:
            names.add(words[-1])
    return names


def types_defined_twice() -> Iterator[str]:
    homes = defaultdict(list)
    for path in sources(SRC, ROOT / "include"):
        for name in defined_types(path.read_text()):
            homes[name].append(path)
    for name, paths in homes.items():
        if len(paths) > 1:
            yield f"the type {name} is defined in {' and '.join(map(shown, paths))}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder in which the library has been built")
    build = parser.parse_args().build
    layers = Layers((ROOT / ".ci/layers.txt").read_text())
    problems = list(layers.mismatches()) or [
        *wrong_includes(layers),
        *wrong_calls(layers, build),
        *wrong_viewer_calls(build),
        *types_defined_twice(),
    ]
    print("\n".join(sorted(set(problems))) or "Includes and calls point down.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
