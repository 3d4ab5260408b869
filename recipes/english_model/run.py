"""Makes the built-in English model and the voice activity detector, from start to end."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import click
import numpy as np
import torch

from asr.formats.output import make_folder
from asr.frontend.mels import RATE
from asr.models.file import load_model, save_model
from asr.parallel import Workers
from asr.report.experiment import Experiment, recipe
from recipes.english_model.assembly import assemble, take_weights
from recipes.english_model.batches import BATCH_SECONDS, Batches, numbered
from recipes.english_model.calibration import calibrated
from recipes.english_model.corpora import is_held_out, noise_files, real_speech
from recipes.english_model.detector import train_detector
from recipes.english_model.examples import Examples
from recipes.english_model.labels import Clip, labelled
from recipes.english_model.network import PhoneNetwork
from recipes.english_model.noises import Noises
from recipes.english_model.teacher import teacher_table
from recipes.english_model.training import train
from recipes.english_model.voices import WHISPER, synthetic_speech

BUILT_ON = "the encoder of Whisper base, taught by Whisper small (OpenAI, Apache 2.0)"
TRAINED_ON = (
    "LibriSpeech and Speech Commands (CC BY 4.0); speechocean762; AN4 (BSD-style); "
    "synthetic voices from Piper, Kokoro and flite; noise from ESC-10 and Freesound (CC BY). "
    "See asr/models/NOTICE"
)


def examples_of(speech: Mapping[str, Sequence[Clip]], noises: Noises, held_out: bool) -> Examples:
    return Examples(
        {
            kind: [c for c in own if is_held_out(c.speaker) == held_out]
            for kind, own in speech.items()
        },
        noises,
    )


@recipe("english_model")
@click.option("--kokoro", type=Path, required=True, help="A folder of Kokoro's voice files.")
@click.option("--steps", type=click.IntRange(1), default=32_000, help="Of training.")
@click.option("--threads", type=click.IntRange(1), default=1, help="For PyTorch on a CPU.")
@click.option("--start", type=Path, help="A model of this recipe, to train further.")
def main(
    experiment: Experiment, kokoro: Path, steps: int, threads: int, start: Path | None
) -> None:
    """The built-in English model.

    Finished stages are kept in the output folder, so a stopped run goes on where it was.
    """
    folder, seed, workers = make_folder(experiment.folder), experiment.seed, Workers(None)
    experiment.heading("Speech")
    said = real_speech() | {"synthetic": synthetic_speech(folder / "voices", kokoro, workers)}
    speech = {kind: labelled(own, folder / f"{kind}.clips", workers) for kind, own in said.items()}
    hours = {kind: sum(len(c.samples) for c in own) / RATE / 3600 for kind, own in speech.items()}
    rows = [(k, f"{hours[k]:.1f}", len({c.speaker for c in own})) for k, own in speech.items()]
    experiment.table(["kind", "hours", "speakers"], rows)
    talkers = [clip for clip in speech["audiobooks"] if not is_held_out(clip.speaker)]
    noises = Noises(noise_files(), talkers, np.random.default_rng(seed))
    training = examples_of(numbered(speech), noises, held_out=False)

    experiment.heading("Training")
    teacher = teacher_table([*chain(*speech.values())], folder / "teacher.npy", workers)
    torch.set_num_threads(threads)
    if not (detector := folder / "activity.npy").exists():
        train_detector(training, seed, detector)
    torch.manual_seed(seed)
    network, hours_before = PhoneNetwork(), 0
    network.load_whisper(WHISPER)
    if start:
        take_weights(network, earlier := load_model(start))
        hours_before = earlier.card["hours of examples"]
    batches = Batches(training, teacher, seed)
    train(network, batches, steps, folder / "network.checkpoint")

    experiment.heading("Calibration")
    card = {
        "built on": BUILT_ON,
        "trained on": TRAINED_ON,
        "hours of speech": round(sum(hours.values()), 1),
        "hours of examples": hours_before + round(steps * BATCH_SECONDS / 3600),
        "seed": seed,
    }
    model = calibrated(assemble(network), examples_of(speech, noises, held_out=True), seed)
    save_model(replace(model, card=card), folder / "english.model")
    experiment.results.update(card)
    experiment.table(["fact", "value"], card.items())


if __name__ == "__main__":
    main()
