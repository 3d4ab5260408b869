"""Finished stages of a training run, kept on disk so that a stopped run can go on."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from asr.errors import InputError
from asr.formats.bundle import read_bundle, write_bundle
from asr.formats.text import StrPath
from asr.models.file import load_model, save_model
from asr.models.model import Model

NAMES = ("alignments", "realignments", "first-pass")


class Stages:
    """Hidden files beside the model. Their names hold a digest of all that went into them."""

    def __init__(self, model_path: StrPath | None, inputs: Iterable[bytes | memoryview]) -> None:
        self.target, digest = Path(model_path) if model_path else None, hashlib.sha256()
        if self.target and self.target.exists() and not self.target.is_file():
            self.target = None  # a pipe or device has no folder of ours around it
        if self.target:
            for source in sorted(Path(__file__).parents[1].rglob("*.py")):
                digest.update(source.read_bytes())  # another version may train differently
            for content in inputs:
                digest.update(content)
        self.digest = digest.hexdigest()[:16]

    def alignments(self, stage: str, compute: Callable[[], list[np.ndarray]]) -> list[np.ndarray]:
        if (path := self._path(stage)) and self._finished(path):
            with suppress(InputError):
                ends, arrays = read_bundle(path)
                return np.split(arrays["labels"], ends[:-1])
        alignments = compute()
        if path:
            ends = np.cumsum([len(labels) for labels in alignments]).tolist()
            write_bundle(path, ends, {"labels": np.concatenate(alignments)})
        return alignments

    def first_pass(self, compute: Callable[[], Model]) -> Model:
        if (path := self._path("first-pass")) and self._finished(path):
            with suppress(InputError):
                return load_model(path)
        model = compute()
        if path:
            save_model(model, path)
        return model

    def _path(self, stage: str) -> Path | None:
        return self.target and self.target.with_name(f".{self.target.name}.{self.digest}.{stage}")

    def _finished(self, path: Path) -> bool:
        if found := path.is_file():
            logging.getLogger("asr").warning("resuming: found the finished %s", path.suffix[1:])
        return found


def discard_stages(model_path: StrPath) -> None:
    """Once the model is saved, also those of earlier runs on other inputs."""
    from glob import escape

    target = Path(model_path)
    for stage in NAMES:
        for path in target.parent.glob(f".{escape(target.name)}.{'[0-9a-f]' * 16}.{stage}"):
            path.unlink(missing_ok=True)
