"""Fits each kind of model's confidences to what a few takes cannot show: real strangers."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

import asr
from asr.acoustic import BACKENDS
from asr.corpus import Utterance, read_corpus
from asr.corpus.download import fetch
from asr.formats.output import write_text
from asr.models.model import Calibration, Model
from asr.parallel import Workers
from asr.report.error_table import backend_option, size_option
from asr.report.experiment import Experiment, recipe
from asr.training.calibration import (
    PRIORS,
    Outcomes,
    count_voices,
    prior_name,
    under_many_grammars,
    wrong_sounds,
)
from asr.training.plan import Plan
from asr.training.recordings import audio_front_end, read_recordings
from asr.training.scored import ScoredRecordings
from asr.training.tuning import strung_together
from recipes.few_takes.run import few_takes

# What the recordings of one task weigh in all: its own words, strings of them, other words, and
# the negatives and noises. So about one utterance in three is taken to be no command.
WEIGHTS = (200, 50, 70, 30)
MOST_TESTED = 200
REGRESSIONS = ("word_weights", "utterance_weights")


class Task(NamedTuple):
    training: list[Utterance]
    test: list[Utterance]
    others: list[Utterance]


def tasks(corpora: Sequence[Path], rng: random.Random) -> Iterator[Task]:
    """Each corpus with three speakers and with each alone; and some Speech Commands."""
    for corpus in corpora:
        takes, test, others = (read_corpus(corpus / p) for p in ("train", "test", "other-words"))
        yield Task(few_takes(takes, slice(3), 2), test, others)
        for speaker in range(3):
            yield Task(few_takes(takes, slice(speaker, speaker + 1), 3), test, others)
    clips = read_corpus(fetch("speech-commands") / "train")
    words = rng.sample(sorted({clip.words or () for clip in clips}), 5)
    training = [u for word in words for u in rng.sample([u for u in clips if u.words == word], 6)]
    heard = {clip.speaker for clip in training}
    test = [clip for clip in clips if clip.words in words and clip.speaker not in heard]
    yield Task(training, test, [clip for clip in clips if clip.words not in words])


def outcomes(model: Model, task: Task, rng: np.random.Generator) -> Outcomes:
    test, others = (
        read_recordings(
            [part[n] for n in rng.permutation(len(part))[:MOST_TESTED]],
            audio_front_end(model),
            Workers(),
        )
        for part in (task.test, task.others)
    )
    parts = [test, strung_together(test[:60]), others, wrong_sounds(model, test[:20], rng)]
    sizes = [len(part) for part in parts]
    scored = ScoredRecordings(model, [recording for part in parts for recording in part])
    return under_many_grammars(scored, np.repeat(np.divide(WEIGHTS, sizes), sizes), rng)


def fitted(parts: Sequence[Outcomes], voices: Sequence[float], scale: float) -> dict[str, object]:
    """Both regressions get one more regressor, which is 1 for a model of one voice."""

    def widened(part: Outcomes, count: float) -> Outcomes:
        own = part.evidence
        words, utterances = (
            np.pad(x, ((0, 0), (0, 1)), constant_values=1 / count)
            for x in (own.words, own.utterances)
        )
        return part._replace(evidence=replace(own, words=words, utterances=utterances))

    start = Calibration(
        scale, (*Calibration.word_weights, 0.0), (*Calibration.utterance_weights, 0.0)
    )
    found = Outcomes.join([*map(widened, parts, voices)]).calibrated(start)
    weights = {name: getattr(found, name) for name in REGRESSIONS}
    lenience = {name: own[-1] for name, own in weights.items()}
    return {name: own[:-1] for name, own in weights.items()} | {"lenience": lenience}


@recipe("priors")
@click.argument("corpora", nargs=-1, required=True, type=Path)
@backend_option(default=tuple(BACKENDS))
@size_option
def main(
    experiment: Experiment, corpora: tuple[Path, ...], backends: tuple[str, ...], large: bool | None
) -> None:
    """The confidences that trained models start from.

    The corpora are laid out as for few_takes. Copy priors.json into asr/training to ship it.
    """
    priors = json.loads(PRIORS.read_text("utf-8"))
    for backend in backends:
        for size in (True, False) if large is None else (large,):
            plan, parts, voices = Plan(backend, large=size), [], []
            experiment.heading(prior_name(plan))
            for task in tasks(corpora, random.Random(experiment.seed)):
                model = asr.train(task.training, backend, large=size, seed=experiment.seed).model
                parts.append(outcomes(model, task, experiment.rng()))
                voices.append(count_voices(task.training))
            weights = fitted(parts, voices, plan.defaults.acoustic_scale)
            priors[prior_name(plan)] = experiment.results[prior_name(plan)] = weights
            experiment.table(["regression", "weights"], weights.items())
    lines = (f" {json.dumps(name)}: {json.dumps(priors[name])}" for name in sorted(priors))
    write_text(experiment.folder / PRIORS.name, "{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
