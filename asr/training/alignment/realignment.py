"""Labels for transcribed recordings, from a trained model."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from asr.batches import split
from asr.models.vocabulary import Vocabulary
from asr.search.engine import search_each
from asr.training.recordings import Recording, audio_front_end, in_shards
from asr.training.scored import ScoredRecordings


def aligned_labels(vocabulary: Vocabulary, recordings: Sequence[Recording]) -> list[np.ndarray]:
    """For every 10 ms of each recording; NO_LABEL throughout where the words do not fit."""
    model, words = vocabulary.model, sorted({word for r in recordings for word in r.words})
    graph_for, aligned = cache(vocabulary.composer(words).for_sentence), []
    for shard in in_shards(recordings):
        scored = ScoredRecordings(model, shard)
        paths = search_each([*map(graph_for, scored.truths)], scored.costs, scored.lengths)
        parts = zip(shard, split(paths.labels, scored.lengths), strict=True)
        aligned += [
            labels.repeat(audio_front_end(model).stack)[: len(r.spectra)] for r, labels in parts
        ]
    return aligned
