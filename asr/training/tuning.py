"""Settings that need speech the scorer has not heard: grammar weights and confidences."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import log

import numpy as np

from asr.acoustic.scorer import score_batch
from asr.graph.compiled import Graph
from asr.graph.compose import weighted
from asr.models.model import Calibration, Model
from asr.models.vocabulary import Vocabulary
from asr.pipeline.decoder import Decoder
from asr.report.accuracy import correct_words, count_errors
from asr.search.engine import Engine, relative
from asr.search.paths import Paths
from asr.training.distortion import Distorter, Variety, relative_logs
from asr.training.non_words import SHORTEST_SOURCE, non_word
from asr.training.recordings import Recording, features_of, have_few_speakers
from asr.training.units import loud_frames

HELD_OUT_SHARE, FEWEST_HELD_OUT, MOST_HELD_OUT_FRAMES = 0.1, 12, 30_000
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


class Trial:
    """Some recordings, scored once so that they can be searched with many graphs."""

    def __init__(self, model: Model, recordings: Sequence[Recording]) -> None:
        self.model, self.truths = model, [recording.words for recording in recordings]
        features, self.lengths = features_of(recordings, model.front_end)
        self.costs, _ = relative(score_batch(model.scorer, features, self.lengths))

    def search(self, graph: Graph) -> tuple[Paths, list[list[str]]]:
        paths = Engine(graph).search(self.costs, self.lengths)
        heard: list[list[str]] = [[] for _ in self.truths]
        for owner, word in zip(paths.word_utterances, paths.words, strict=True):
            heard[owner].append(self.model.words[word])
        return paths, heard

    def errors(self, graph: Graph) -> int:
        return sum(map(count_errors, self.truths, self.search(graph)[1]))


def tuned(
    model: Model, held: Sequence[Recording], rng: np.random.Generator, variety: Variety
) -> Model:
    """Clean speech alone has too few errors to go by, so distorted copies are added."""
    others = [replace(r, words=()) for r in held if model.lexicon.keys().isdisjoint(r.words)]
    if not (held := [r for r in held if r.words and model.lexicon.keys() >= {*r.words}]):
        return model
    distort = Distorter(model.front_end, variety)
    harder = [replace(recording, spectra=distort(recording.spectra, rng)) for recording in held]
    sentences = [*held, *harder]
    if model.grammar == "one-word":
        sentences = _strung_together(held) + _strung_together(harder)
    model = _with_weights(model, Trial(model, sentences))
    backwards = [replace(r, spectra=r.spectra[::-1], words=()) for r in held[::4]]
    wrong = [*others, *backwards, *_non_words(held, rng)]
    return replace(model, calibration=_calibrate(model, held, harder, wrong))


def _non_words(recordings: Sequence[Recording], rng: np.random.Generator) -> list[Recording]:
    speeches = [relative_logs(r.spectra)[loud_frames(r)] for r in recordings]
    speeches = [logs for logs in speeches if len(logs) >= SHORTEST_SOURCE]
    picks = (rng.integers(len(speeches), size=rng.integers(1, 4)) for _ in speeches)
    sounds = [non_word([speeches[number] for number in pick], rng) for pick in picks]
    return [Recording("", np.exp(sound), (), None) for sound in sounds]


def _strung_together(recordings: Sequence[Recording]) -> list[Recording]:
    ordered = sorted(recordings, key=lambda recording: recording.speaker or "")[:150]
    groups = [ordered[at : at + 3] for at in range(0, len(ordered), 3)]
    return [
        Recording("", np.concatenate([r.spectra for r in g]), sum((r.words for r in g), ()), None)
        for g in groups
    ]


def _with_weights(model: Model, trial: Trial) -> Model:
    """The word loop settles what a word costs; the bigram, how much of that is the grammar's."""
    vocabulary, unit, flat = Vocabulary(model), model.language_weight, log(len(model.words))
    composer = vocabulary.composer(model.words)

    def errors(grammar: str, weights: list[float], costs: list[float]) -> list[int]:
        fst = vocabulary.grammar(grammar).acceptor
        pairs = zip(weights, costs, strict=True)
        return [trial.errors(composer.compose(weighted(fst, w, c - w * flat))) for w, c in pairs]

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


def _calibrate(
    model: Model,
    clean: Sequence[Recording],
    harder: Sequence[Recording],
    wrong: Sequence[Recording],
) -> Calibration:
    trial = Trial(model, [*clean, *harder, *wrong])
    paths, heard = trial.search(model.graph)
    decoder = Decoder.of_graph(model, model.graph, model.words)
    evidence = decoder.evidence(paths, trial.costs, trial.lengths)
    right = [flag for flags in map(correct_words, trial.truths, heard) for flag in flags]
    whole = [truth == tuple(words) for truth, words in zip(trial.truths, heard, strict=True)]
    counts = np.repeat([1.0, 0.5, 0.25], [len(clean), len(harder), len(wrong)])
    counts *= np.isfinite(paths.costs)
    return evidence.calibrated(model.calibration, np.array(right), np.array(whole), counts)
