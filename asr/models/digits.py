"""The eleven digits over plain ARPAbet phones: for tables and arc files that come with no more."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from asr.corpus.inputs import ArcFile, Input, Unreadable
from asr.errors import AsrError, InputError
from asr.formats.lexicon import SILENCE, Lexicon, canonical_phones, read_lexicon
from asr.formats.text import StrPath
from asr.frontend.table import TableFrontEnd
from asr.graph.topology import Topology, chain
from asr.models.file import load_model
from asr.models.model import Model

FILES_LOOKED_AT = 3


class _LabelsOnly(NamedTuple):
    labels: Sequence[str]

    def costs(self, features: np.ndarray) -> np.ndarray:
        raise AsrError("this model only searches arc files")


def digit_lexicon() -> Lexicon:
    from asr.graph.imports import PACKAGED

    return read_lexicon(PACKAGED / "digits.dict")


def model_for(items: Sequence[Input], path: StrPath | None) -> Model:
    """The named model, or the built-in one, unless the inputs are arc files over plain phones.

    Those get one digit, and three states a phone with self-loops of 0.5.
    """
    arc_files = [item for item in items if isinstance(item, ArcFile)]
    if path is None and arc_files and all(isinstance(i, ArcFile | Unreadable) for i in items):
        lexicon = digit_lexicon()
        phones = {p for entries in lexicon.values() for entry in entries for p in entry.phones}
        found = _first_labels(arc_files)
        # The built-in model's labels include the plain phones, but there they mean only spikes.
        if 2 * len(phones & found) > len(phones) and not any(f"{p}_" in found for p in phones):
            labels = sorted({SILENCE, *phones})
            topology = Topology.of_phones({label: chain([label] * 3) for label in labels})
            return Model(TableFrontEnd(0), _LabelsOnly(labels), topology, lexicon, "one-word", 1.0)
    return load_model(path)


def _first_labels(files: Sequence[ArcFile]) -> set[str]:
    from asr.formats.arcs import read_arcs

    labels: set[str] = set()
    for file in files[:FILES_LOOKED_AT]:
        with suppress(InputError):  # it gets its reason when it is decoded
            labels.update(canonical_phones(read_arcs(file.path)[0]).values())
    return labels
