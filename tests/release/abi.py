#!/usr/bin/env python3
"""Checks the library's functions, struct layouts and enum values against every release.

Both sets of headers are described by abidw, here and with one compiler. The growth that the API
allows is then taken out of the new description, and abidiff, with no suppressions, must find the
two alike. Its own suppressions would not do: one that lets a struct grow hides its other changes.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

HERE = Path(__file__).resolve().parent
CC = os.environ.get("CC", "cc")

# The headers say of these that only the library makes them, and that they may grow at their end.
LIBRARY_OWNED = {
    "pxf_filter_info",
    "pxf_kernel_info",
    "pxf_notice_info",
    "pxf_param_info",
    "pxf_array",
    "pxf_pass_info",
    "pxf_preview_info",
    "pxf_step_sizes",
    "pxf_progress",
    "pxf_variable_info",
}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def declared_functions(include: Path) -> set[str]:
    text = output_of(CC, "-E", "-P", f"-I{include}", include / "pixfuse/pixfuse.h")
    return set(re.findall(r"\b(pxf_\w+)\((?!\*)", text))


def exported_functions(library: Path) -> set[str]:
    return set(re.findall(r"\bpxf_\w+", output_of("nm", "--dynamic", "--defined-only", library)))


def describe(include: Path, functions: set[str], work: Path) -> Element:
    """Describes a stub with a pointer to each function, which reaches every public type."""
    pointers = "".join(f"__typeof__({name}) *to_{name};\n" for name in sorted(functions))
    (work / "stub.c").write_text("#include <pixfuse/pixfuse.h>\n" + pointers)
    output_of(CC, "-g", "-shared", "-fPIC", f"-I{include}", work / "stub.c", "-o", work / "stub.so")
    return ElementTree.fromstring(output_of("abidw", "--no-show-locs", work / "stub.so"))


def by_name(description: Element, tag: str) -> dict[str, Element]:
    return {element.attrib["name"]: element for element in description.iter(tag)}


def offset_of(member: Element) -> int:
    return int(member.attrib["layout-offset-in-bits"])


def drop_members(struct: Element, from_offset: int) -> None:
    for member in struct.findall("data-member"):
        if offset_of(member) >= from_offset:
            struct.remove(member)


def drop_new_members(old: Element, new: Element) -> None:
    offsets = {item[0].attrib["name"]: offset_of(item) for item in old.findall("data-member")}
    is_options = offsets.get("size") == 0
    if "reserved" in offsets:
        drop_members(old, offsets["reserved"])
        drop_members(new, offsets["reserved"])
    elif is_options or old.attrib["name"] in LIBRARY_OWNED:
        # An old caller's options have rubbish in their tail padding, so no member may start there.
        size = int(old.attrib["size-in-bits"])
        drop_members(new, size if is_options else max(offsets.values()) + 1)
        new.attrib["size-in-bits"] = str(min(size, int(new.attrib["size-in-bits"])))


def drop_new_enumerators(old: Element, new: Element) -> None:
    known = by_name(old, "enumerator")
    for name, enumerator in by_name(new, "enumerator").items():
        if name not in known:
            new.remove(enumerator)


def drop_growth(old: Element, new: Element) -> None:
    for tag, drop in ("class-decl", drop_new_members), ("enum-decl", drop_new_enumerators):
        new_types = by_name(new, tag)
        for name, old_type in by_name(old, tag).items():
            if name in new_types:
                drop(old_type, new_types[name])


def breaks(released: Path, include: Path, exported: set[str]) -> str:
    """abidiff's report of what the headers in `include` break, or nothing."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        promised = declared_functions(released)
        old = describe(released, promised, work)
        new = describe(include, promised & declared_functions(include) & exported, work)
        drop_growth(old, new)
        for name, description in ("old.abi", old), ("new.abi", new):
            # libabigail knows its own files by their single quotes.
            text = ElementTree.tostring(description, encoding="unicode")
            (work / name).write_text(text.replace('"', "'"))
        # A renamed member counts as harmless, but stops programs from compiling.
        command = ["abidiff", "--no-default-suppression", "--harmless", "old.abi", "new.abi"]
        result = subprocess.run(command, cwd=work, capture_output=True, text=True)
        if result.returncode == 0:
            return ""
        return f"{result.stdout}{result.stderr}abidiff exited with {result.returncode}\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the shared library")
    exported = exported_functions(parser.parse_args().library)
    releases = sorted(HERE.glob("*/include"))
    failed = not releases
    for released in releases:
        report = breaks(released, HERE.parents[1] / "include", exported)
        print(f"{report}ABI of {released.parent.name}: {'BROKEN' if report else 'kept'}")
        failed |= bool(report)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
