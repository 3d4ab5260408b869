"""What a user should check: words that sound alike, and takes that seem mislabelled."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from asr.acoustic.scorer import score_batch
from asr.formats.lexicon import SILENCE, homophones
from asr.models.model import Model
from asr.models.vocabulary import Vocabulary
from asr.pipeline.alignment import align_scored
from asr.pipeline.scoring import Scored
from asr.training.augmentation.examples import middle_labels
from asr.training.labelling import LabelledCorpus
from asr.training.recordings import MOST_LISTED

PARTS = 6  # a take is compared by the mean frames of so many equal parts
# Shares of the usual lead of a take's own word: too little for it, and enough for another word.
BARELY, CLEARLY = 0.4, 0.5
CONFUSED_SHARE = 0.3  # of two words' takes barely lead the other word, if they sound alike
STEADY = 4  # the usual lead, in median deviations from it
FEWEST_TAKES = 3  # of a word, for the rest to outvote one
SHARD = 50


@dataclass(frozen=True)
class Review:
    pairs: list[tuple[str, str]] = field(default_factory=list)
    takes: dict[int, str] = field(default_factory=dict)  # what is wrong, by the recording's number

    def report(self, corpus: LabelledCorpus, model: Model, left_out: bool) -> None:
        warn = logging.getLogger("asr").warning
        same = [pair for group in homophones(model.lexicon) for pair in combinations(group, 2)]
        if pairs := sorted({*self.pairs, *same}):
            warn(
                "these words are hard to tell apart: %s",
                _some([f"{a} and {b}" for a, b in pairs], "; "),
            )
        if takes := [f"{corpus.recordings[n].id}: {cause}" for n, cause in self.takes.items()]:
            fate = ", and were left out" * left_out
            warn("these takes seem mislabelled%s:\n  %s", fate, _some(takes, "\n  "))


def review_words(corpus: LabelledCorpus, encoded: bool) -> Review:
    """For single words. A scorer learns a wrong take by heart, so takes are compared directly."""
    numbers = [n for n, recording in enumerate(corpus.recordings) if recording.words]
    words, own = np.unique([corpus.recordings[n].words[0] for n in numbers], return_inverse=True)
    if not 1 < len(words) < len(own):
        return Review()
    takes, sizes, rows = _summaries(corpus, numbers), np.bincount(own), np.arange(len(own))
    sums = np.array([takes[own == word].sum(axis=0) for word in range(len(words))])
    likeness = takes @ sums.T / sizes  # the mean cosine with each word's takes, but for itself
    to_own = (likeness[rows, own] * sizes[own] - 1) / np.maximum(sizes[own] - 1, 1)
    likeness[rows, own] = -np.inf
    leads, judged = to_own[:, None] - likeness, sizes[own] > 1
    rivals, least = leads.argmin(axis=1), leads.min(axis=1)
    usual = np.median(least[judged])

    confusions = np.zeros((len(words), len(words)))
    np.add.at(confusions, own[judged], leads[judged] < BARELY * max(usual, 0))
    alike = confusions + confusions.T >= CONFUSED_SHARE * (sizes + sizes[:, None])
    alike &= (confusions > 0) & (confusions.T > 0)
    # Spectra often tell voices apart better than words. Then their leads say nothing.
    if not encoded and usual < STEADY * np.median(np.abs(least[judged] - usual)):
        return Review()
    clearly = usual * (CLEARLY if encoded else 2 * CLEARLY)
    wrong = (least < -clearly) & (usual > 0) & (sizes[own] >= FEWEST_TAKES) & ~alike[own, rivals]
    wrong &= 2 * np.bincount(own, wrong)[own] < sizes[own]
    worst_first = [n for n in np.argsort(least) if wrong[n]]
    return Review(
        [(str(words[a]), str(words[b])) for a, b in np.argwhere(np.triu(alike))],
        {
            numbers[n]: f"it sounds like {words[rivals[n]]}, not {words[own[n]]}"
            for n in worst_first
        },
    )


def review_sentences(corpus: LabelledCorpus, model: Model) -> Review:
    """The transcripts that `asr align` would doubt."""
    vocabulary, features, problems = Vocabulary(model), corpus.features(), dict[int, str]()
    for at in range(0, len(features), SHARD):
        own, recordings = features[at : at + SHARD], corpus.recordings[at : at + SHARD]
        lengths = np.array([len(frames) for frames in own])
        costs = score_batch(model.scorer, np.concatenate(own), lengths)
        scored = Scored(costs, lengths, (lengths * model.front_end.frame_seconds).tolist())
        found = align_scored(
            vocabulary, [r.id for r in recordings], [r.words for r in recordings], scored
        )
        problems |= {n: each.problem for n, each in enumerate(found, at) if each.problem}
    return Review(takes=problems)


def _summaries(corpus: LabelledCorpus, numbers: Sequence[int]) -> np.ndarray:
    """A row of length one for each of these takes."""
    features, silence, takes = corpus.features(), corpus.inventory.labels.index(SILENCE), []
    for number in numbers:
        labels = middle_labels(corpus.inventory.targets[number], corpus.front_end.stack)
        frames = features[number][(labels != silence) | (labels == silence).all()]
        takes.append(frames.repeat(PARTS, axis=0).reshape(PARTS, len(frames), -1).mean(axis=1))
    parts = np.array(takes) - np.mean(takes, axis=0)
    rows = (parts / (parts.std(axis=(0, 1)) + 1e-6)).reshape(len(parts), -1)
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)


def _some(items: Sequence[str], separator: str) -> str:
    more = [f"and {len(items) - MOST_LISTED} more"] * (len(items) > MOST_LISTED)
    return separator.join([*items[:MOST_LISTED], *more])
