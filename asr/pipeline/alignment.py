"""Forced alignment: where in a recording the words of its transcript are."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from asr.corpus.inputs import ArcFile, Input, Unreadable
from asr.errors import AsrError
from asr.formats.lexicon import SILENCE
from asr.models.model import Model
from asr.pipeline.decoder import Decoder
from asr.pipeline.results import Phone, Word
from asr.pipeline.scoring import Scored, read_input, score
from asr.search.engine import relative, search_each
from asr.search.paths import NO_LABEL

BATCH_VALUES = 2_000_000  # samples or coefficients
LEAST_CONFIDENCE = 0.5  # of a transcript that fits, as a mean over each of its stretches
STRETCH_WORDS = 8
NOT_SILENCE = 4.0  # a frame is plainly speech if silence is worse than the best label by this much
MOST_UNTRANSCRIBED_SECONDS = 0.3


@dataclass(frozen=True)
class Alignment:
    id: str
    seconds: float
    words: tuple[Word, ...] = ()
    phones: tuple[Phone, ...] = ()
    labels: np.ndarray | None = None  # for each frame, its place in the scorer's labels
    problem: str | None = None  # why the transcript does not fit


def align_inputs(model: Model, pairs: Sequence[tuple[Input, Sequence[str]]]) -> list[Alignment]:
    """Each input with its words. One that cannot be read gets a `problem`, and 0 seconds."""
    check_vocabulary(model, [words for _, words in pairs])
    found, batch = {}, {}
    for at, (item, _) in enumerate(pairs):
        try:
            if isinstance(item, ArcFile | Unreadable):
                raise AsrError(getattr(item, "reason", "alignment needs audio or a frame table"))
            batch[at] = read_input(model, item)
        except AsrError as error:
            found[at] = Alignment(item.id, 0.0, problem=str(error))
        if batch and (at == len(pairs) - 1 or sum(map(np.size, batch.values())) > BATCH_VALUES):
            ids, transcripts = [pairs[n][0].id for n in batch], [pairs[n][1] for n in batch]
            scored = score(model, list(batch.values()))
            found.update(zip(batch, _align(model, ids, transcripts, scored), strict=True))
            batch.clear()
    return [found[at] for at in range(len(pairs))]


def _align(
    model: Model, ids: Sequence[str], transcripts: Sequence[Sequence[str]], scored: Scored
) -> list[Alignment]:
    composer, searcher = model.composer(), Decoder.of(model)
    graphs = {words: composer.for_sentence(words) for words in set(map(tuple, transcripts))}
    costs, _ = relative(scored.costs)
    paths = search_each([graphs[tuple(words)] for words in transcripts], costs, scored.lengths)
    shortfalls = model.calibration.scale * costs[np.arange(len(costs)), paths.labels]
    missed = model.silent[paths.labels] & (shortfalls > NOT_SILENCE)
    cuts, step = np.cumsum(scored.lengths)[:-1], searcher.frame_seconds
    alignments = []
    for name, seconds, words, labels, own_missed in zip(
        ids,
        scored.seconds,
        searcher.timed_words(paths, costs, scored),
        np.split(paths.labels, cuts),
        np.split(missed, cuts),
        strict=True,
    ):
        if labels[0] == NO_LABEL:
            alignments.append(Alignment(name, seconds, problem="it is too short for its words"))
        else:
            phones = phones_on(model, labels, words, seconds)
            problem = _doubtful_words(words) or _untranscribed_speech(own_missed, step)
            alignments.append(Alignment(name, seconds, words, phones, labels, problem))
    return alignments


def check_vocabulary(model: Model, transcripts: Sequence[Sequence[str]]) -> None:
    if missing := {word for words in transcripts for word in words} - model.lexicon.keys():
        raise AsrError(f"words that the model's lexicon lacks: {' '.join(sorted(missing))}")


def label_phones(model: Model) -> list[str]:
    """The phone of each of the scorer's labels."""
    phones = {
        s.label: model.phones[unit] for unit, states in model.topology.items() for s in states
    }
    return [phones.get(label, SILENCE) for label in model.scorer.labels]


def phones_on(
    model: Model, labels: np.ndarray, words: Sequence[Word], seconds: float
) -> tuple[Phone, ...]:
    step, names = model.front_end.frame_seconds, np.array(label_phones(model))[labels]
    changes = np.flatnonzero(names[1:] != names[:-1]) + 1
    bounds = sorted({0, len(names), *changes.tolist(), *(round(w.start / step) for w in words)})
    last = int(1000 * seconds + 1e-6) / 1000
    return tuple(
        Phone(str(names[first]), round(first * step, 3), min(round(end * step, 3), last))
        for first, end in pairwise(bounds)
        if names[first] != SILENCE
    )


def _doubtful_words(words: Sequence[Word]) -> str | None:
    for at in range(max(len(words) - STRETCH_WORDS, 0) + 1 if words else 0):
        stretch = words[at : at + STRETCH_WORDS]
        if sum(word.confidence for word in stretch) < LEAST_CONFIDENCE * len(stretch):
            text = " ".join(word.word for word in stretch)
            return f"{stretch[0].start:.1f} to {stretch[-1].end:.1f} s does not sound like {text}"
    return None


def _untranscribed_speech(missed: np.ndarray, step: float) -> str | None:
    """Looks for a second that is largely speech, but had to be taken as silence."""
    within_a_second = step * np.convolve(missed, np.ones(round(1 / step)))
    if within_a_second.max() <= MOST_UNTRANSCRIBED_SECONDS:
        return None
    return (
        f"there is speech near {max(step * within_a_second.argmax() - 0.5, 0):.1f} s that it lacks"
    )
