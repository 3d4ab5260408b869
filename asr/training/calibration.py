"""Fitting the confidences to held-out speech, and to sounds that should be rejected."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asr.corpus import Utterance
from asr.graph.grammar import build_grammar
from asr.models.model import Calibration, Model
from asr.models.vocabulary import Vocabulary
from asr.pipeline.decoder import Decoder
from asr.pipeline.rejection import Evidence
from asr.report.accuracy import correct_words
from asr.training.alignment.units import loud_frames
from asr.training.augmentation.distortion import relative_logs
from asr.training.augmentation.negatives import FOR_CALIBRATION, machine_noises, negatives
from asr.training.augmentation.non_words import SHORTEST_SOURCE, non_word
from asr.training.plan import Plan
from asr.training.recordings import Recording, audio_front_end
from asr.training.scored import ScoredRecordings

PRIORS = Path(__file__).with_name("priors.json")
NOISES = 24
USUAL_TAKES = 4  # of a word, by one speaker
# How much each kind of recording counts: clean, distorted, and no word of the model's.
CLEAN, DISTORTED, WRONG = 1.0, 0.5, 0.25
OTHER_GRAMMARS = 0.25  # against the default one
KEPT_WORDS = 0.75  # the share of the words in a grammar that lacks the rest


class Outcomes(NamedTuple):
    """The arguments of `Evidence.calibrated`."""

    evidence: Evidence
    words_right: np.ndarray
    utterances_right: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, scored: ScoredRecordings, decoder: Decoder, counts: np.ndarray) -> "Outcomes":
        paths, heard = scored.search(decoder.engine.graph, decoder.words)
        right = [flag for flags in map(correct_words, scored.truths, heard) for flag in flags]
        whole = [truth == tuple(words) for truth, words in zip(scored.truths, heard, strict=True)]
        evidence = decoder.evidence(paths, scored.costs, scored.lengths)
        return cls(
            evidence, np.array(right, bool), np.array(whole), counts * np.isfinite(paths.costs)
        )

    @classmethod
    def join(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        evidence, *arrays = zip(*parts, strict=True)
        return cls(Evidence.join(list(evidence)), *map(np.concatenate, arrays))

    def calibrated(self, prior: Calibration) -> Calibration:
        return self.evidence.calibrated(prior, self.words_right, self.utterances_right, self.counts)


def prior_name(plan: Plan) -> str:
    """A scorer of the user's own is taken to be like `gaussian`."""
    backend = plan.backend if isinstance(plan.backend, str) else "gaussian"
    return f"{backend}, {'large' if plan.large else 'small'}"


def prior_for(plan: Plan, voices: float) -> Calibration:
    """What such models need for strangers, whom a few takes cannot stand in for.

    The fewer voices a model has learned from, the worse a stranger's right word fits it.
    """
    prior = json.loads(PRIORS.read_text("utf-8")).get(prior_name(plan), {})
    for name, lenience in prior.pop("lenience", {}).items():
        prior[name][0] += lenience / voices
    return Calibration(plan.defaults.acoustic_scale, **prior)


def count_voices(recordings: Sequence[Recording | Utterance]) -> float:
    """Where speakers are not named, each is taken to have said a word a few times."""
    if speakers := {recording.speaker for recording in recordings} - {None}:
        return len(speakers)
    return max(len(recordings) / len({r.words for r in recordings}) / USUAL_TAKES, 1)


def wrong_sounds(
    model: Model, own: Sequence[Recording], rng: np.random.Generator
) -> list[Recording]:
    """Other people's other words, noises, and non-words in the voices of the `own` recordings."""
    front_end = audio_front_end(model)
    others = negatives(front_end, model.words, FOR_CALIBRATION)
    sounds = [*(other.recording for other in others), *machine_noises(front_end, NOISES, rng)]
    speeches = [relative_logs(r.spectra)[loud_frames(r)] for r in own]
    speeches = [logs for logs in speeches if len(logs) >= SHORTEST_SOURCE]
    for _ in speeches:
        sources = [speeches[at] for at in rng.integers(len(speeches), size=rng.integers(1, 4))]
        sounds.append(Recording("", np.exp(non_word(sources, rng)), (), None))
    return [replace(sound, words=("",)) for sound in sounds]


def under_many_grammars(
    scored: ScoredRecordings, counts: np.ndarray, rng: np.random.Generator
) -> Outcomes:
    """The default grammar, a word loop, and a grammar that lacks some of the words."""
    model, vocabulary = scored.model, Vocabulary(scored.model)
    some = rng.permutation(model.words)[: max(int(KEPT_WORDS * len(model.words)), 1)].tolist()
    fewer = build_grammar("one-word" if model.grammar == "one-word" else "word-loop", some)
    return Outcomes.join(
        [
            Outcomes.of(scored, Decoder.of(vocabulary), counts),
            Outcomes.of(scored, Decoder.of(vocabulary, "word-loop"), OTHER_GRAMMARS * counts),
            Outcomes.of(scored, Decoder.of_grammar(vocabulary, fewer), OTHER_GRAMMARS * counts),
        ]
    )


def fit_confidences(scored: ScoredRecordings, sizes: Sequence[int]) -> Calibration:
    """`sizes` counts the clean recordings, the distorted ones and the wrong sounds, in order."""
    counts, decoder = (
        np.repeat([CLEAN, DISTORTED, WRONG], sizes),
        Decoder.of(Vocabulary(scored.model)),
    )
    return Outcomes.of(scored, decoder, counts).calibrated(scored.model.calibration)
