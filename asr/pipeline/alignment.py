"""Forced alignment: where in a recording the words of its transcript are."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from asr.batches import split
from asr.corpus.inputs import ArcFile, Input, Unreadable
from asr.errors import AsrError
from asr.models.model import Model
from asr.models.vocabulary import Vocabulary
from asr.pipeline.decoder import Decoder
from asr.pipeline.evidence import WORD_SHORTFALL
from asr.pipeline.results import Phone, Word
from asr.pipeline.rivals import NO_RIVALS
from asr.pipeline.scoring import Scored, read_input, score
from asr.search.engine import relative, search_each
from asr.search.paths import NO_LABEL

BATCH_VALUES = 2_000_000  # samples or coefficients
SWALLOWED = 30  # a word whose whole shortfall is less may only have been said carelessly
MOST_UNTRANSCRIBED_SECONDS = 0.3  # of plain speech, within one second
MOST_NAMED = 5  # places in one message


@dataclass(frozen=True)
class Alignment:
    id: str
    seconds: float
    words: tuple[Word, ...] = ()
    phones: tuple[Phone, ...] = ()
    labels: np.ndarray | None = None  # for each frame, its place in the scorer's labels
    problem: str | None = None  # why the transcript does not fit


def align_inputs(
    vocabulary: Vocabulary, pairs: Sequence[tuple[Input, Sequence[str]]]
) -> list[Alignment]:
    """Each input with its words. What cannot be read or said gets a `problem` and 0 seconds."""
    known = vocabulary.lexicon(word for _, words in pairs for word in words)
    found, batch = {}, {}
    for at, (item, words) in enumerate(pairs):
        try:
            if isinstance(item, ArcFile | Unreadable):
                raise AsrError(getattr(item, "reason", "alignment needs audio or a frame table"))
            vocabulary.check(word for word in words if word not in known)
            batch[at] = read_input(vocabulary.model, item)
        except AsrError as error:
            found[at] = Alignment(item.id, 0.0, problem=str(error))
        if batch and (at == len(pairs) - 1 or sum(map(np.size, batch.values())) > BATCH_VALUES):
            ids, transcripts = [pairs[n][0].id for n in batch], [tuple(pairs[n][1]) for n in batch]
            scored = score(vocabulary.model, list(batch.values()))
            found.update(
                zip(batch, align_scored(vocabulary, ids, transcripts, scored), strict=True)
            )
            batch.clear()
    return [found[at] for at in range(len(pairs))]


def align_scored(
    vocabulary: Vocabulary,
    ids: Sequence[str],
    transcripts: Sequence[tuple[str, ...]],
    scored: Scored,
) -> list[Alignment]:
    model, spoken = vocabulary.model, sorted({word for words in transcripts for word in words})
    composer = vocabulary.composer(spoken)
    graphs = {words: composer.for_sentence(words) for words in set(transcripts)}
    costs, _ = relative(scored.costs)
    paths = search_each([graphs[words] for words in transcripts], costs, scored.lengths)
    decoder = Decoder.of_graph(model, graphs[transcripts[0]], spoken)
    evidence, alignments = decoder.evidence(paths, costs, scored.lengths, NO_RIVALS), []
    wrong = evidence.of_words_alone(model.calibration) < model.calibration.threshold
    wrong &= np.expm1(evidence.words[:, WORD_SHORTFALL]) > SWALLOWED
    for name, seconds, words, own_wrong, labels, unexplained in zip(
        ids,
        scored.seconds,
        decoder.timed_words(paths, scored, evidence.confidences(model.calibration)[0]),
        split(wrong, np.bincount(evidence.owners, minlength=len(ids))),
        split(paths.labels, scored.lengths),
        split(evidence.unexplained, scored.lengths),
        strict=True,
    ):
        if labels[0] == NO_LABEL:
            alignments.append(Alignment(name, seconds, problem="it is too short for its words"))
        else:
            phones = phones_on(model, labels, words, seconds)
            problem = _wrong_words([*compress(words, own_wrong)]) or _untranscribed(
                unexplained, decoder.frame_seconds
            )
            alignments.append(Alignment(name, seconds, words, phones, labels, problem))
    return alignments


def label_phones(model: Model) -> list[str]:
    """The phone of each of the scorer's labels."""
    topology = model.topology
    phones = {s.label: topology.phones[unit] for unit, own in topology.units.items() for s in own}
    return [phones.get(label, topology.silence) for label in model.scorer.labels]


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
        if names[first] != model.topology.silence
    )


def _wrong_words(words: Sequence[Word]) -> str | None:
    wrong = [
        f"{word.start:.2f} to {word.end:.2f} s does not sound like {word.word}" for word in words
    ]
    more = [f"and {len(wrong) - MOST_NAMED} more"] * (len(wrong) > MOST_NAMED)
    return "; ".join(wrong[:MOST_NAMED] + more) or None


def _untranscribed(unexplained: np.ndarray, step: float) -> str | None:
    """Looks for a second that is largely speech, but had to be taken as silence."""
    within_a_second = step * np.convolve(unexplained > 3, np.ones(round(1 / step)))
    if within_a_second.max() <= MOST_UNTRANSCRIBED_SECONDS:
        return None
    return (
        f"there is speech near {max(step * within_a_second.argmax() - 0.5, 0):.1f} s that it lacks"
    )
