"""Fitting the confidences to held-out speech, and to sounds that should be rejected."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asr.models.model import Calibration, Model
from asr.pipeline.decoder import Decoder
from asr.report.accuracy import correct_words
from asr.training.alignment.units import loud_frames
from asr.training.augmentation.distortion import relative_logs
from asr.training.augmentation.non_words import SHORTEST_SOURCE, non_word
from asr.training.recordings import Recording
from asr.training.scored import ScoredRecordings


def calibrate(
    model: Model,
    clean: Sequence[Recording],
    harder: Sequence[Recording],
    rng: np.random.Generator,
) -> Calibration:
    backwards = [replace(r, spectra=r.spectra[::-1], words=()) for r in clean[::4]]
    wrong = [*backwards, *_non_words(clean, rng)]
    scored = ScoredRecordings(model, [*clean, *harder, *wrong])
    return fit_confidences(scored, [len(clean), len(harder), len(wrong)])


def fit_confidences(scored: ScoredRecordings, sizes: Sequence[int]) -> Calibration:
    """`sizes` counts the clean recordings, the distorted ones and the wrong sounds, in order."""
    model = scored.model
    paths, heard = scored.search(model.graph)
    decoder = Decoder.of_graph(model, model.graph, model.words)
    evidence = decoder.evidence(paths, scored.costs, scored.lengths)
    right = [flag for flags in map(correct_words, scored.truths, heard) for flag in flags]
    whole = [truth == tuple(words) for truth, words in zip(scored.truths, heard, strict=True)]
    counts = np.repeat([1.0, 0.5, 0.25], sizes)
    counts *= np.isfinite(paths.costs)
    return evidence.calibrated(model.calibration, np.array(right), np.array(whole), counts)


def _non_words(recordings: Sequence[Recording], rng: np.random.Generator) -> list[Recording]:
    speeches = [relative_logs(r.spectra)[loud_frames(r)] for r in recordings]
    speeches = [logs for logs in speeches if len(logs) >= SHORTEST_SOURCE]
    picks = (rng.integers(len(speeches), size=rng.integers(1, 4)) for _ in speeches)
    sounds = [non_word([speeches[number] for number in pick], rng) for pick in picks]
    return [Recording("", np.exp(sound), (), None) for sound in sounds]
