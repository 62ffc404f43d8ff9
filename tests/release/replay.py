#!/usr/bin/env python3
"""Runs a release's cases, and compares their results with those that the release gave.

A case is a line that starts with how its result is compared:
  =  exactly
  ~  within the accuracy promise: one code for samples, 1e-4 for other fractions
  ?  by form alone: the status, and the keys and types of JSON
Objects may gain keys. The wording of messages is never compared.
"""

import argparse
import base64
import contextlib
import json
import math
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
KINDS = ("chains", "kernels", "commands", "program", "calls", "pickles")

Results = dict[str, Any]


class Programs(NamedTuple):
    command: Path
    caller: Path
    """The release's program.c, built."""


def results_path(release: Path, kind: str) -> Path:
    return release / "results" / f"{kind}.json"


def write_inputs() -> None:
    """Noise of 7 by 5 pixels. The results depend on it, so it can never change."""
    state = 1
    for name, kind, depth in [
        ("gray", "GRAYSCALE", 1),
        ("graya", "GRAYSCALE_ALPHA", 2),
        ("rgb", "RGB", 3),
        ("rgba", "RGB_ALPHA", 4),
    ]:
        samples = [(state := state * 75 % 65537) % 256 for _ in range(7 * 5 * depth)]
        header = f"P7\nWIDTH 7\nHEIGHT 5\nDEPTH {depth}\nMAXVAL 255\nTUPLTYPE {kind}\nENDHDR\n"
        Path(f"{name}.pam").write_bytes(header.encode() + bytes(samples))


@contextlib.contextmanager
def scratch_folder(release: Path) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(release / "files", folder, dirs_exist_ok=True)
        write_inputs()
        yield


def picture(shape: list[int], samples: bytes, sample_bytes: int) -> Results:
    return {"shape": shape, f"u{8 * sample_bytes}": samples.hex()}


def outcome(*command: str | Path) -> Results:
    """A command's status, and its output as a picture, JSON or text."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=300)
    result: Results = {"status": done.returncode}
    if done.returncode not in (0, 1, 2):
        result["messages"] = done.stderr.decode(errors="replace")
    if done.stdout.startswith(b"P7\n"):
        header, samples = done.stdout.split(b"ENDHDR\n", 1)
        width, height, depth, largest = map(int, re.findall(rb" (\d+)\n", header))
        return result | picture([height, width, depth], samples, 1 + (largest > 255))
    if done.stdout.startswith((b"{", b"[")):
        return result | {"json": json.loads(done.stdout)}
    return (result | {"text": done.stdout.decode()}) if done.stdout else result


def run_chain(case: str) -> Results:
    image, text = case.split(maxsplit=1)
    options = ["--input", "top=rgba.pam", "--format", "pam", "-o", "-"]
    return outcome("pixfuse", "run", f"{image}.pam", "-f", text, *options)


def run_command(case: str) -> Results:
    show = 'show() { pixfuse run "$@" --format pam -o -; }'
    return outcome("bash", "-eo", "pipefail", "-c", f"{show}\n{case}")


def plain(value: Any) -> Any:
    """A Python call's result as JSON's types."""
    if hasattr(value, "dtype") and value.dtype.kind == "u" and value.ndim:
        samples = value.astype(value.dtype.newbyteorder(">")).tobytes()
        return picture(list(value.shape), samples, value.itemsize)
    if hasattr(value, "dtype"):
        return {"dtype": value.dtype.name, "values": value.astype(float).round(6).tolist()}
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value


def evaluate(case: str, **given: object) -> Any:
    """The value of the last of some statements, which "; " joins."""
    names: dict[str, Any] = dict(given)
    exec(Path("prelude.py").read_text(), names)
    statements, _, last = case.rpartition("; ")
    exec(statements, names)
    return eval(last, names)


def run_call(case: str, **given: object) -> Any:
    try:
        return plain(evaluate(case, **given))
    except Exception as error:
        return {"raises": {kind.__name__: True for kind in type(error).__mro__[:-3]}}


def run_pickle(case: str, recorded: Results | None) -> Results:
    """Loads the recorded pickle, where there is one."""
    parcel = (
        recorded["pickle"] if recorded else base64.b64encode(pickle.dumps(evaluate(case))).decode()
    )
    chain = pickle.loads(base64.b64decode(parcel))
    result = run_call("chain.steps, chain(rgb, inputs=inputs_of(chain))", chain=chain)
    return {"result": result, "pickle": parcel}


def run(release: Path, kind: str, programs: Programs, recorded: Results) -> Results:
    os.environ.pop("PIXFUSE_DEVICE", None)
    os.environ["PATH"] = f"{programs.command.parent}{os.pathsep}{os.environ['PATH']}"
    results: Results = {}
    if kind == "program":
        with scratch_folder(release):
            output = subprocess.run(programs.caller, stdout=subprocess.PIPE, check=True, text=True)
        return {case: json.loads(text) for case, text in re.findall("(.*)\t(.*)", output.stdout)}
    for line in (release / f"{kind}.txt").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        with scratch_folder(release):
            if kind == "pickles":
                results[line] = run_pickle(line[2:], recorded.get(line))
            else:
                runners = {"commands": run_command, "calls": run_call}
                results[line] = runners.get(kind, run_chain)(line[2:])
        if line.startswith("?"):
            results[line] = {key: form(key, value) for key, value in results[line].items()}
    return results


def form(key: str, value: Any) -> Any:
    """What is left of a result without the values that depend on the machine or the wording."""
    if key == "status":
        return value
    if isinstance(value, dict):
        return {name: form("", item) for name, item in value.items()}
    if isinstance(value, list):
        return {"first": form("", value[0])} if value else {}
    return "number" if type(value) in (int, float) else type(value).__name__


def codes(text: str, digits: int) -> list[int]:
    return [int(text[at : at + digits], 16) for at in range(0, len(text), digits)]


def agrees(old: Any, new: Any, exact: bool, key: str = "") -> bool:
    if isinstance(old, dict):
        return isinstance(new, dict) and all(
            name in new and agrees(item, new[name], exact, name) for name, item in old.items()
        )
    if isinstance(old, list):
        alike = isinstance(new, list) and len(old) == len(new)
        return alike and all(agrees(a, b, exact) for a, b in zip(old, new, strict=True))
    if not exact and key in ("u8", "u16") and len(old) == len(new):
        digits = int(key[1:]) // 4
        pairs = zip(codes(old, digits), codes(new, digits), strict=True)
        return all(abs(a - b) <= 1 for a, b in pairs)
    if not exact and isinstance(old, float) and isinstance(new, int | float):
        return math.isclose(old, new, rel_tol=1e-4, abs_tol=1e-4)
    return bool(old == new)


def check(release: Path, kind: str, programs: Programs) -> bool:
    recorded = json.loads(results_path(release, kind).read_text())
    results = run(release, kind, programs, recorded)
    failures = 0
    for case in recorded | results:
        old, new = recorded.get(case, "no record"), results.get(case, "no such case")
        if not agrees(old, new, exact=not case.startswith("~")):
            print(f"{case}\n  was: {json.dumps(old)}\n  now: {json.dumps(new)}")
            failures += 1
    print(f"{kind} of {release.name}: {len(recorded)} cases, {failures} differ")
    return failures == 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kinds", nargs="+", choices=KINDS)
    parser.add_argument("--release", default="*", help="a version; by default all")
    parser.add_argument("--command", type=Path, default="build/pixfuse")
    parser.add_argument("--program", type=Path, default="", help="the release's program.c, built")
    arguments = parser.parse_args()
    programs = Programs(arguments.command.resolve(), arguments.program.resolve())
    passed = [
        check(path.parents[1], kind, programs)
        for kind in arguments.kinds
        for path in sorted(HERE.glob(f"{arguments.release}/results/{kind}.json"))
    ]
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
