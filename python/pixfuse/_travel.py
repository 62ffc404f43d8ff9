"""The files that a pickled chain carries."""

import contextlib
import hashlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from pathlib import Path


def pack(root: str, paths: Iterable[str]) -> dict[str, bytes]:
    """Those of the files that can be read again, which a pipe cannot."""
    files = {}
    for path in paths:
        with contextlib.suppress(OSError):
            if os.path.isfile(root + path):
                files[path] = Path(root + path).read_bytes()
    return files


def _remove(folder: str, process: int) -> None:
    if os.getpid() == process:
        shutil.rmtree(folder, ignore_errors=True)


class Root:
    """A temporary folder that stands for "/", and goes with the last chain that uses it."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        folder = os.path.realpath(tempfile.mkdtemp(prefix="pixfuse-"))
        weakref.finalize(self, _remove, folder, os.getpid())
        # Deep enough that no ".." leads out of the folder.
        self.path = folder + "/r" * max(path.count("..") for path in files)
        for path, content in files.items():
            os.makedirs(os.path.dirname(self.path + path), exist_ok=True)
            Path(self.path + path).write_bytes(content)


_roots: weakref.WeakValueDictionary[tuple[int, bytes], Root] = weakref.WeakValueDictionary()


def unpack(files: Mapping[str, bytes]) -> Root:
    digest = hashlib.sha256()
    for path, content in files.items():
        digest.update(os.fsencode(path) + b"\0" + hashlib.sha256(content).digest())
    key = (os.getpid(), digest.digest())
    root = _roots.get(key)
    if root is None:
        root = _roots[key] = Root(files)
    return root
