"""The confusion matrix, cut down to a size that can be read."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from asr.report.accuracy import Score

MOST_WORDS = 20


class ConfusionMatrix(NamedTuple):
    """Rows are what was said, columns what was heard.

    After the words come two more of each: all other words, and no word (insertions in that row,
    deletions in that column). Other words that were heard correctly are not counted.
    """

    words: list[str]
    counts: np.ndarray
    vocabulary: int  # how many words there are in all

    @property
    def largest_mistake(self) -> int:
        """The highest count off the diagonal, leaving aside the sums over other words."""
        named = np.delete(np.delete(self.counts, -2, axis=0), -2, axis=1)
        np.fill_diagonal(named, 0)
        return int(named.max())


def confusion_matrix(score: Score, most_words: int = MOST_WORDS) -> ConfusionMatrix:
    """Of a large vocabulary, the words of the commonest mistakes, then the commonest words."""
    said = Counter(word for result in score.results for word in result.reference)
    confused = (word for pair, _ in score.confusions.most_common() for word in pair if word)
    ranked = list(dict.fromkeys([*confused, *(word for word, _ in said.most_common())]))
    words = sorted(ranked[:most_words])
    other = len(words)
    place: dict[str | None, int] = {word: index for index, word in enumerate(words)}
    place[None] = other + 1
    counts = np.zeros((other + 2, other + 2), int)
    for (reference, hypothesis), count in score.confusions.items():
        counts[place.get(reference, other), place.get(hypothesis, other)] += count
    for index, word in enumerate(words):
        counts[index, index] = said[word] - counts[index].sum()
    return ConfusionMatrix(words, counts, len(ranked))
