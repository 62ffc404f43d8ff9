#!/usr/bin/env python3
"""Records a built release: its headers, and what it gives for the cases in its folder here."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

import abi
import replay


def joined(include: Path, name: str, seen: set[str]) -> str:
    """A header with those that it includes in their places, and without comments."""
    if name in seen:
        return ""
    seen.add(name)
    text = re.sub(r"[ \t]*/\*.*?\*/", "", (include / name).read_text(), flags=re.DOTALL)
    text = re.sub(r"#include <(pixfuse/.*)>", lambda found: joined(include, found[1], seen), text)
    return re.sub(r"\n+", "\n", text)


def record_headers(include: Path, release: Path) -> None:
    header = release / "include/pixfuse/pixfuse.h"
    header.parent.mkdir(parents=True, exist_ok=True)
    title = f"/* The public headers of release {release.name}, joined by record.py. */"
    header.write_text(title + joined(include, "pixfuse/pixfuse.h", set()))
    subprocess.run(["clang-format", "-i", header], check=True)


def record_results(release: Path, kind: str, programs: replay.Programs) -> None:
    results = replay.run(release, kind, programs, {})
    lines = [f"{json.dumps(case)}:\n  {json.dumps(result)}" for case, result in results.items()]
    path = replay.results_path(release, kind)
    path.parent.mkdir(exist_ok=True)
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"{kind}: {len(results)} results")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the release's sources, built in build/")
    source = parser.parse_args().source.resolve()
    build = source / "build"
    release = replay.HERE / abi.output_of(build / "pixfuse", "--version").split()[-1]
    record_headers(source / "include", release)
    with tempfile.TemporaryDirectory() as work:
        programs = replay.Programs(build / "pixfuse", Path(work, "program"))
        if (release / "program.c").exists():
            link = [f"-L{build}", "-lpixfuse", f"-Wl,-rpath,{build}", "-o", str(programs.caller)]
            abi.output_of(abi.CC, f"-I{release}/include", release / "program.c", *link)
        for kind in replay.KINDS:
            if any(release.glob(f"{kind}.*")):
                record_results(release, kind, programs)


if __name__ == "__main__":
    main()
