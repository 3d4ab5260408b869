"""Costs that come under other labels than a graph's, as from another program's arc file."""

import logging
from collections.abc import Sequence

import numpy as np

from asr.errors import InputError
from asr.formats.lexicon import canonical_phones
from asr.graph.compiled import Graph


class Columns:
    def __init__(self, graph: Graph, labels: Sequence[str], silent: np.ndarray) -> None:
        self.labels, self.used = labels, np.flatnonzero(np.bincount(graph.labels)[1:])
        self.spoken, spelled = self.used[~silent[self.used]], canonical_phones(labels)
        loose = {spelled[label]: at for at, label in enumerate(labels)}
        self.places = loose | {label: at for at, label in enumerate(labels)}

    def arrange(self, labels: Sequence[str], costs: np.ndarray, source: str) -> np.ndarray:
        """In the graph's order. Absent labels cost infinity."""
        own, spelled = self.places, canonical_phones(labels)
        arranged = np.full((len(costs), len(self.labels)), np.inf, np.float32)
        for label, column in zip(labels, costs.T, strict=True):
            if (at := own.get(label, own.get(spelled[label]))) is not None:
                np.minimum(arranged[:, at], column, out=arranged[:, at])
        if np.isinf(arranged[:, self.spoken]).all():
            raise InputError(source, f"its labels ({' '.join(labels[:5])} …) are not the graph's")
        if lacking := [
            self.labels[at] for at in self.used[np.isinf(arranged[:, self.used]).all(0)]
        ]:
            message = "%s: no costs for %s, which the graph uses"
            logging.getLogger("asr").warning(message, source, " ".join(lacking))
        return arranged
