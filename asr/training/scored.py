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

SHARD = 32  # recordings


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
        self.costs = np.empty((len(features), len(model.scorer.labels)), np.float32)
        _score_into(self.costs, model, features, self.lengths)

    def under(self, model: Model, more: Sequence[Recording]) -> "ScoredRecordings":
        """For a model with the same scorer, and with `more` recordings after these."""
        joined, (features, lengths) = copy(self), features_of(more, audio_front_end(model))
        joined.model, joined.truths = model, self.truths + [recording.words for recording in more]
        joined.costs = np.pad(self.costs, ((0, len(features)), (0, 0)))
        joined.lengths = np.append(self.lengths, lengths)
        _score_into(joined.costs[len(self.costs) :], model, features, lengths)
        return joined

    def search(self, graph: Graph, words: Sequence[str]) -> tuple[Paths, list[list[str]]]:
        paths = Engine(graph).search(self.costs, self.lengths)
        return paths, [[words[word] for word in own] for own in paths.sentences]

    def errors(self, graph: Graph) -> int:
        return sum(map(count_errors, self.truths, self.search(graph, self.model.words)[1]))


def _score_into(costs: np.ndarray, model: Model, features: np.ndarray, lengths: np.ndarray) -> None:
    """A few recordings at a time, since a copy of all the costs may be hundreds of megabytes."""
    bounds = np.append(0, np.cumsum(lengths))
    for at in range(0, len(lengths), SHARD):
        own = lengths[at : at + SHARD]
        rows = slice(bounds[at], bounds[at + len(own)])
        costs[rows] = relative(score_batch(model.scorer, features[rows], own))[0]
