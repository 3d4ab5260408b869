"""Settings that need speech the scorer has not heard: grammar weights and confidences."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import log

import numpy as np

from asr.graph.compose import weighted
from asr.models.model import Model
from asr.models.vocabulary import Vocabulary
from asr.training.augmentation.distortion import AugmentationConfig, Distorter
from asr.training.calibration import CLEAN, DISTORTED, WRONG, under_many_grammars, wrong_sounds
from asr.training.recordings import Recording, audio_front_end, have_few_speakers
from asr.training.scored import ScoredRecordings

HELD_OUT_SHARE, FEWEST_HELD_OUT, MOST_HELD_OUT_FRAMES = 0.1, 12, 30_000
MOST_HELD_OUT_SCORES = 25_000_000  # frames × labels
SINGLE_WORD_COPIES = 3  # they are scored alone, strung together, and as non-words of like length
# A few held-out takes say little about strangers. With this many words, each counts a quarter.
TRUSTED_WORDS = 300
WORD_COSTS = (0, 1.5, 3, 4.5, 6.5, 9, 12, 16)  # in units of the backend's language weight
LANGUAGE_WEIGHTS = (0.5, 0.7, 1, 1.4, 2)  # likewise


def hold_out(recordings: Sequence[Recording], rng: np.random.Generator) -> np.ndarray:
    """Which to hold out: whole speakers if there are enough, and never most of a word."""
    groups, few = defaultdict(list), have_few_speakers(recordings)
    for number, recording in enumerate(recordings):
        groups[number if few else recording.speaker or number].append(number)
    total = Counter(word for recording in recordings for word in recording.words)
    taken, held, frames = Counter[str](), np.zeros(len(recordings), bool), 0
    wanted, candidates = max(HELD_OUT_SHARE * len(held), FEWEST_HELD_OUT), list(groups.values())
    for group in (candidates[at] for at in rng.permutation(len(candidates))):
        if held.sum() >= wanted or frames > MOST_HELD_OUT_FRAMES:
            break
        words = Counter(word for number in group for word in recordings[number].words)
        if all(2 * (taken[word] + count) <= total[word] for word, count in words.items()):
            held[group], taken = True, taken + words
            frames += sum(len(recordings[number].spectra) for number in group)
    return held


def tuned(
    model: Model,
    held: Sequence[Recording],
    rng: np.random.Generator,
    augmentation: AugmentationConfig,
) -> Model:
    """Clean speech alone has too few errors to go by, so distorted copies are added."""
    if not (held := [r for r in held if r.words]):
        return model
    copies = SINGLE_WORD_COPIES if model.grammar == "one-word" else 1
    held = _affordable(held, copies * len(model.scorer.labels))
    distort = Distorter(audio_front_end(model), augmentation)
    harder = [replace(recording, spectra=distort(recording.spectra, rng)) for recording in held]
    parts = [held, harder]
    if model.grammar == "one-word":
        parts = [strung_together(held), strung_together(harder), *parts]
    scored = ScoredRecordings(model, [*parts[0], *parts[1]])
    model = _with_weights(model, scored)

    parts.append(wrong_sounds(model, held, rng))
    scored = scored.under(model, [recording for part in parts[2:] for recording in part])
    weights = [*[CLEAN, DISTORTED] * (len(parts) // 2), WRONG]
    counts = np.repeat(weights, [len(part) for part in parts])
    words = sum(len(recording.words) for recording in held)
    counts *= (words / (words + TRUSTED_WORDS)) ** 2
    outcomes = under_many_grammars(scored, counts, rng)
    return replace(model, calibration=outcomes.calibrated(model.calibration))


def _affordable(held: Sequence[Recording], labels: int) -> list[Recording]:
    """An even sample. Every label is scored in every frame, and more words bring more of both."""
    scores = labels * sum(len(recording.spectra) for recording in held)
    count = min(len(held), max(len(held) * MOST_HELD_OUT_SCORES // scores, FEWEST_HELD_OUT))
    return [held[number * len(held) // count] for number in range(count)]


def strung_together(recordings: Sequence[Recording]) -> list[Recording]:
    ordered = sorted(recordings, key=lambda recording: recording.speaker or "")[:150]
    groups = [ordered[at : at + 3] for at in range(0, len(ordered), 3)]
    return [
        Recording("", np.concatenate([r.spectra for r in g]), sum((r.words for r in g), ()), None)
        for g in groups
    ]


def _with_weights(model: Model, scored: ScoredRecordings) -> Model:
    """The word loop settles what a word costs; the bigram, how much of that is the grammar's."""
    vocabulary, unit, flat = Vocabulary(model), model.language_weight, log(len(model.words))
    composer = vocabulary.composer(model.words)

    def errors(grammar: str, weights: list[float], costs: list[float]) -> list[int]:
        fst = vocabulary.grammar(grammar).acceptor
        pairs = zip(weights, costs, strict=True)
        return [scored.errors(composer.compose(weighted(fst, w, c - w * flat))) for w, c in pairs]

    costs = [unit * factor for factor in WORD_COSTS]
    cost, weight = _least(costs, errors("word-loop", [unit] * len(costs), costs)), unit
    if model.grammar == "bigram":
        weights = [unit * factor for factor in LANGUAGE_WEIGHTS]
        weight = _least(weights, errors("bigram", weights, [cost] * len(weights)))
    return replace(
        model, language_weight=round(weight, 3), word_penalty=round(cost - weight * flat, 3)
    )


def _least(values: Sequence[float], errors: Sequence[int]) -> float:
    """The middle of the values that do about best, which is steadier than the very best."""
    shares = np.exp((min(errors) - np.array(errors)) / (0.5 + 0.3 * min(errors) ** 0.5))
    return float(shares @ values / shares.sum())
