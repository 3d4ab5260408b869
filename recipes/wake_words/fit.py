"""Fits the spotter's confidences and thresholds to the built-in model, on held-out speakers.

python -m recipes.wake_words.fit WORK, where WORK is the output folder of the model's own recipe
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from asr.formats.output import write_text
from asr.learn.logistic import fit_logistic
from asr.models.file import load_model
from asr.parallel import Workers
from asr.pipeline.spotting.confidence import FITTED, Fit
from recipes.english_model.corpora import is_held_out, noise_files
from recipes.english_model.examples import SHARES, Examples
from recipes.english_model.labels import labelled
from recipes.english_model.noises import Noises
from recipes.wake_words.trials import Event, Trial, run_trials

SAID_AN_HOUR = 10  # how often a phrase is taken to be said, in an hour of other speech
FOUND_SHARE = 0.8  # of the true phrases that the search finds, the least that a threshold keeps
THRESHOLDS = range(-2, 5)  # in log odds: those at which false alarms are counted
MOMENTS_AN_HOUR = 10_000


def fit(trials: Sequence[Trial]) -> Fit:
    rows, outcomes, counts = [], [], []
    for trial in trials:
        for events, is_said in (trial.false, False), (trial.true, True):
            weight = SAID_AN_HOUR / len(trial.true) if is_said else 1 / trial.hours
            for event in events:
                rows += list(event)
                outcomes += [is_said] * len(event)
                counts += [weight / max(len(event), 1)] * len(event)
    x = np.array(rows)
    weights = fit_logistic(x, np.array(outcomes), np.array(counts), [0.0] * x.shape[1])
    return Fit(weights, _false_alarms(trials, weights), _highest(trials, weights))


def _false_alarms(trials: Sequence[Trial], weights: Sequence[float]) -> list[float]:
    """Poisson regression, as the logistic one of whether a moment holds a false alarm."""
    rows, counts = [], []
    for trial in trials:
        false = log_odds(trial.false, weights)
        for threshold in THRESHOLDS:
            rows += 2 * [[1, np.log(trial.seconds), threshold]]
            counts += [(false >= threshold).sum() / trial.hours, MOMENTS_AN_HOUR]
    outcomes, offset = np.tile([True, False], len(rows) // 2), np.log(MOMENTS_AN_HOUR)
    base, *rest = fit_logistic(np.array(rows), outcomes, np.array(counts), [-offset, 0, -1])
    return [round(float(base + offset), 4), *rest]


def _highest(trials: Sequence[Trial], weights: Sequence[float]) -> list[float]:
    sizes, quantiles = [], []
    for seconds, own in _by_length(trials).items():
        true = np.concatenate([log_odds(trial.true, weights) for trial in own])
        sizes.append(np.log(seconds))
        quantiles.append(np.quantile(true[np.isfinite(true)], 1 - FOUND_SHARE))
    return np.polyfit(sizes, quantiles, 1)[::-1].round(4).tolist()


def _by_length(trials: Sequence[Trial]) -> dict[float, list[Trial]]:
    lengths = sorted({round(trial.seconds, 2) for trial in trials})
    return {own: [t for t in trials if round(t.seconds, 2) == own] for own in lengths}


def log_odds(events: Sequence[Event], weights: Sequence[float]) -> np.ndarray:
    """Each event's best, of the windows that hold it."""
    return np.array([max((row @ weights for row in event), default=-np.inf) for event in events])


def summary(trials: Sequence[Trial], fitted: Fit) -> str:
    lines = ["seconds  phrases  missed alone  missed within  false alarms an hour  expected"]
    for seconds, own in _by_length(trials).items():
        threshold, weights = fitted.threshold(seconds), fitted.confidence
        alone, within = np.mean([log_odds(t.true, weights) < threshold for t in own], axis=0)
        rate = np.mean([(log_odds(t.false, weights) >= threshold).sum() / t.hours for t in own])
        rates = f"{rate:21.2f} {fitted.rate(seconds, threshold):9.2f}"
        lines.append(f"{seconds:7.2f} {len(own):8} {alone:13.0%} {within:14.0%} {rates}")
    return "\n".join(lines)


def write(fitted: Fit) -> None:
    write_text(FITTED, json.dumps(fitted._asdict(), indent=2) + "\n")


def held_out_examples(work: Path) -> Examples:
    from recipes.english_model.run import examples_of

    files = {kind: work / f"{kind}.clips" for kind in SHARES if kind != "digits"}
    if absent := [file.name for file in files.values() if not file.exists()]:
        raise SystemExit(f"{work} lacks {', '.join(absent)}; run recipes/english_model first")
    speech = {kind: labelled([], file, Workers()) for kind, file in files.items()}
    talkers = [clip for clip in speech["audiobooks"] if not is_held_out(clip.speaker)]
    noises = Noises(noise_files(), talkers, np.random.default_rng(0))
    return examples_of(speech, noises, held_out=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    trials = run_trials(load_model(None), held_out_examples(parser.parse_args().work))
    write(fitted := fit(trials))
    print(summary(trials, fitted))
