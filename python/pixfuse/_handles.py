"""A C chain serves one thread at a time, so a Python chain keeps a clone for each caller."""

import os
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from . import _arrays, _core, _devices, _travel
from ._arrays import Array

if TYPE_CHECKING:
    from ._core import ChainHandle


class Settings(NamedTuple):
    device: str | None
    threads: int
    max_memory: int
    directory: str
    root: str


class Worker:
    __slots__ = ("bound", "edits", "handle")

    def __init__(self, handle: "ChainHandle", edits: int) -> None:
        self.handle = handle
        self.edits = edits
        self.bound: dict[str, Array] = {}

    def bind(self, inputs: Mapping[str, Array], layout: str | None) -> None:
        for name, given in inputs.items():
            image = _arrays.with_channels(np.asarray(given))
            _arrays.type_of(image.dtype)
            self.bound[name] = image = _arrays.readable(image)
            _core.bind(self.handle, name, image, _arrays.layout_like(layout, image.shape[2]))


class Handles:
    """The handles of one chain in one process."""

    def __init__(self, text: str, settings: Settings) -> None:
        self.process = _devices.process
        device = _devices.open_device(settings.device, settings.threads, settings.max_memory)
        self._model = _core.create(device, *map(os.fsencode, (text, *settings[3:])))
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._edits = 0
        self.text = _core.text(self._model)
        self.steps = _core.steps(self._model)
        self._root = settings.root
        self.contents: dict[str, bytes] = {}
        """Each file as it was when the chain read it."""
        self._note_files()

    def _note_files(self) -> None:
        new = [path for path in self.files() if path not in self.contents]
        self.contents = self.contents | _travel.pack(self._root, new)

    def takes_file(self, step: int, name: str) -> bool:
        with self._lock:
            return _core.takes_file(self._model, step, name)

    def files(self) -> list[str]:
        return _core.files(self._model)

    def take(self, inputs: Mapping[str, Array]) -> Worker:
        with self._lock:
            worker = self._idle.pop() if self._idle else None
            # A name cannot be unbound, and must not outlive the call that bound it.
            if worker is None or (worker.bound and not worker.bound.keys() <= inputs.keys()):
                worker = Worker(_core.clone(self._model), self._edits)
            return worker

    def give_back(self, worker: Worker) -> None:
        with self._lock:
            if worker.edits == self._edits:
                self._idle.append(worker)

    def set(self, step: int, values: Mapping[str, bytes]) -> None:
        """All of the values or, if one is wrong, none."""
        with self._lock:
            model = _core.clone(self._model) if len(values) > 1 else self._model
            for name, value in values.items():
                _core.set_text(model, step, name, value)
            self._model = model
            self.text = _core.text(model)
            self._note_files()
            self._edits += 1
            idle, self._idle = self._idle, []
            for worker in idle:
                for name, value in values.items():
                    _core.set_text(worker.handle, step, name, value)
                worker.edits = self._edits
                self._idle.append(worker)
