"""Fits the spotter's confidences and thresholds to the built-in model, on held-out speakers.

python -m recipes.wake_words.fit WORK, where WORK is the output folder of the model's own recipe
"""

import argparse
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asr.formats.output import write_text
from asr.learn.logistic import fit_logistic
from asr.models.file import load_model
from asr.models.vocabulary import Vocabulary
from asr.parallel import Workers
from asr.pipeline.spotting.confidence import FITTED, Fit
from recipes.english_model.corpora import is_held_out, noise_files
from recipes.english_model.examples import SHARES, Examples
from recipes.english_model.labels import labelled
from recipes.english_model.noises import Noises
from recipes.wake_words.network import train
from recipes.wake_words.speech import SIZES, TAKES, hear_all, surprisals
from recipes.wake_words.trials import Event, Trial, run_trials

# What an hour of other speech is taken to come with: the phrase itself, other phrases that are said
# alone, and ones of those that differ from it by a word.
SAID, ALONE, NEAR = 10, 100, 0.5
FOUND_SHARE = 0.75  # of the true phrases that the search finds, the least that a threshold keeps
THRESHOLDS = range(-2, 4)  # in log odds: those at which false alarms are counted
MOMENTS_AN_HOUR, FOLDS = 10_000, 4


class Scores(NamedTuple):
    """A trial's events in log odds, from a network that has not learned from that trial."""

    trial: Trial
    true: np.ndarray
    false: np.ndarray
    near: np.ndarray


def fit(trials: Sequence[Trial], phones: Mapping[str, float]) -> tuple[Fit, list[Scores]]:
    # Phrases that have their longest word in common stay together.
    folds = np.array([zlib.crc32(max(t.phrase, key=len).encode()) % FOLDS for t in trials])
    scores = []
    for fold in range(FOLDS):
        network = Fit(phones, *_layers(compress(trials, folds != fold)), [], [])
        scores += [
            Scores(
                trial, *(log_odds(own, network) for own in (trial.true, trial.false, trial.near))
            )
            for trial in compress(trials, folds == fold)
        ]
    return Fit(phones, *_layers(trials), _false_alarms(scores), _highest(scores)), scores


def _layers(trials: Iterable[Trial]) -> tuple[np.ndarray, np.ndarray]:
    weighted = [
        (event, is_said, count)
        for trial in trials
        for events, is_said, count in (
            (trial.true, True, SAID / len(trial.true)),
            (trial.false, False, 1 / trial.hours),
            (trial.alone, False, ALONE / trial.others),
            (trial.near, False, NEAR),
        )
        for event in events
        if event
    ]
    events, are_said, counts = zip(*weighted, strict=True)
    hidden, output = train(events, np.array(are_said), np.array(counts))
    return hidden.astype(float).round(4), output.astype(float).round(4)


def _false_alarms(scores: Sequence[Scores]) -> list[float]:
    """Poisson regression, as the logistic one of whether a moment holds a false alarm."""
    rows, counts = [], []
    for trial, _, false, _ in scores:
        for threshold in THRESHOLDS:
            rows += 2 * [[1, trial.nats, threshold]]
            counts += [(false >= threshold).sum() / trial.hours, MOMENTS_AN_HOUR]
    outcomes, offset = np.tile([True, False], len(rows) // 2), np.log(MOMENTS_AN_HOUR)
    base, *rest = fit_logistic(np.array(rows), outcomes, np.array(counts), [-offset, 0, -1])
    return [round(float(base + offset), 4), *rest]


def _highest(scores: Sequence[Scores]) -> list[float]:
    sizes, quantiles = [], []
    for group in _by_length(scores).values():
        true = np.concatenate([own.true for own in group])
        sizes.append(np.mean([np.log(own.trial.nats) for own in group]))
        quantiles.append(np.quantile(true[np.isfinite(true)], 1 - FOUND_SHARE))
    return np.polyfit(sizes, quantiles, 1)[::-1].round(4).tolist()


def _by_length(scores: Sequence[Scores]) -> dict[int, list[Scores]]:
    return {size: [own for own in scores if own.trial.phones == size] for size in SIZES}


def log_odds(events: Sequence[Event], fitted: Fit) -> np.ndarray:
    """Each event's best, of the windows that hold it."""
    return np.array([fitted.log_odds(np.array(own)).max() if own else -np.inf for own in events])


def summary(fitted: Fit, scores: Sequence[Scores]) -> str:
    """The shares missed in each take; false alarms an hour; and the share of near misses taken."""
    names = ["phones", "phrases", *(name for name, *_ in TAKES), "false", "expected", "near"]
    lines = ["".join(f"{name:>9}" for name in names)]
    for phones, group in _by_length(scores).items():
        means = np.mean([_outcomes(own, fitted) for own in group], axis=0)
        lines.append(f"{phones:9}{len(group):9}" + "".join(f"{mean:9.2f}" for mean in means))
    return "\n".join(lines)


def _outcomes(scores: Scores, fitted: Fit) -> list[float]:
    trial, true, false, near = scores
    threshold = fitted.threshold(trial.nats)
    rates = (false >= threshold).sum() / trial.hours, fitted.rate(trial.nats, threshold)
    return [*(true < threshold), *rates, float((near >= threshold).any())]


def write(fitted: Fit) -> None:
    fields = (
        f"  {json.dumps(name)}: {json.dumps(value, default=np.ndarray.tolist)}"
        for name, value in fitted._asdict().items()
    )
    write_text(FITTED, "{\n" + ",\n".join(fields).replace("], [", "],\n    [") + "\n}\n")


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
    work, model = parser.parse_args().work, load_model(None)
    heard = hear_all(model, held_out_examples(work))
    trials = run_trials(Vocabulary(model), heard, phones := surprisals(heard))
    fitted, scores = fit(trials, phones)
    write(fitted)
    print(summary(fitted, scores))
