"""Recordings that a model has scored."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from asr.acoustic.scorer import score_batch
from asr.graph.compiled import Graph
from asr.models.model import Model
from asr.report.accuracy import count_errors
from asr.search.engine import Engine, relative
from asr.search.paths import Paths
from asr.training.recordings import Recording, audio_front_end, features_of


class ScoredRecordings:
    """Some recordings, scored once so that they can be searched with many graphs."""

    def __init__(
        self,
        model: Model,
        recordings: Sequence[Recording],
        extracted: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> None:
        """`extracted` gives their features and lengths, if they are not made from audio."""
        self.model, self.truths = model, [recording.words for recording in recordings]
        features, self.lengths = extracted or features_of(recordings, audio_front_end(model))
        self.costs = np.asarray(score_batch(model.scorer, features, self.lengths), np.float32)
        for part in np.array_split(self.costs, 16):  # a whole copy may be hundreds of megabytes
            part[:] = relative(part)[0]

    def under(self, model: Model, more: Sequence[Recording]) -> "ScoredRecordings":
        """For a model with the same scorer, and with `more` recordings after these."""
        joined, extra = copy(self), ScoredRecordings(model, more)
        joined.model, joined.truths = model, self.truths + extra.truths
        joined.costs, joined.lengths = (
            np.vstack([self.costs, extra.costs]),
            np.append(self.lengths, extra.lengths),
        )
        return joined

    def search(self, graph: Graph, words: Sequence[str]) -> tuple[Paths, list[list[str]]]:
        paths = Engine(graph).search(self.costs, self.lengths)
        return paths, [[words[word] for word in own] for own in paths.sentences]

    def errors(self, graph: Graph) -> int:
        return sum(map(count_errors, self.truths, self.search(graph, self.model.words)[1]))
