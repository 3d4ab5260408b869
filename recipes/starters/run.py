"""Trains the two networks that a small `mlp` builds on."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from asr.acoustic.scorer import Options
from asr.corpus import Utterance, read_corpus
from asr.corpus.download import fetch
from asr.formats.lexicon import Lexicon
from asr.frontend.audio import audio_info
from asr.models.digits import digit_lexicon
from asr.models.file import save_model
from asr.models.model import Model
from asr.parallel import Workers
from asr.report.experiment import Experiment, recipe
from asr.training.augmentation.distortion import AugmentationConfig
from asr.training.plan import Plan
from asr.training.spectral_corpus import SpectralCorpus
from recipes.starters.voices import cmudict, synthesize

CREDITS = (
    "AN4 (Carnegie Mellon University, BSD-defaults); Speech Commands (Pete Warden, CC BY 4.0); "
    "synthetic voices from Piper, Kokoro and flite"
)
NOISE_COPIES, COMMAND_COPIES = 6, 2  # real rooms and microphones are scarce
STARTER_TRIPHONE_EXAMPLES = 60  # a few hundred labels, which keeps the last layer cheap


def speech(voices: Path, kokoro: Path) -> list[Utterance]:
    """Without any test set, and without the few words that CMUdict lacks."""
    an4 = read_corpus(fetch("an4") / "etc" / "an4_train.fileids")
    utterances = [
        # The letter O is the digit OH.
        *(replace(u, words=tuple({"O": "OH"}.get(w, w) for w in u.words or ())) for u in an4),
        *COMMAND_COPIES * read_corpus(fetch("speech-commands") / "train"),
        *read_corpus(synthesize(voices, kokoro)),
        *read_corpus(voices / "others.tsv"),
    ]
    return [u for u in utterances if all(word in cmudict() for word in u.words or ())]


def noise() -> list[Utterance]:
    """Every other clip; the rest are kept for testing."""
    clips = read_corpus(fetch("speech-commands") / "noise")[::2]
    return NOISE_COPIES * [replace(clip, words=()) for clip in clips]


def other_words(utterances: Sequence[Utterance]) -> Lexicon:
    words = {word for u in utterances for word in u.words or ()} - digit_lexicon().keys()
    return {word: cmudict()[word] for word in sorted(words)}


def narrow_starter(utterances: Sequence[Utterance], plan: Plan) -> Model:
    """It hears no digit, so that results on FSDD show what it does for new words."""
    digits, options = digit_lexicon().keys(), replace(plan.options, width=128, effort=2.0)
    utterances = [u for u in utterances if digits.isdisjoint(u.words or ())]
    return starter(utterances, replace(plan, options=options, rate=8000))


def wide_starter(utterances: Sequence[Utterance], plan: Plan) -> Model:
    utterances = [u for u in utterances if audio_info(u.path).rate >= 16000]
    options = replace(plan.options, effort=1.5)
    return starter(utterances, replace(plan, options=options, rate=16000))


def starter(utterances: Sequence[Utterance], plan: Plan) -> Model:
    """Only its hidden layers are ever used, so it needs no tuning and knows just one word."""
    lexicon = digit_lexicon() | other_words(utterances)
    plan = replace(plan, lexicon=lexicon, fewest_examples=STARTER_TRIPHONE_EXAMPLES)
    plan = replace(plan, from_scratch=True, augmentation=AugmentationConfig(strength=2.0))
    model = SpectralCorpus.of(utterances, plan).fit(plan)
    card = model.card | {"trained on": CREDITS}
    return replace(model, lexicon={"GO": model.lexicon["GO"]}, card=card)


MODELS = {"starter-8k": narrow_starter, "starter-16k": wide_starter}


@recipe("starters")
@click.option("--kokoro", type=Path, required=True, help="A folder of Kokoro's voice files.")
@click.option("--voices", type=Path, help="Where to keep the synthetic speech.")
@click.option("--model", "names", type=click.Choice(MODELS), multiple=True, default=[*MODELS])
def main(experiment: Experiment, kokoro: Path, voices: Path | None, names: tuple[str, ...]) -> None:
    """The starters of small networks.

    Copy the resulting files into asr/models to ship them.
    """
    utterances = speech(voices or experiment.folder / "voices", kokoro) + noise()
    workers = Workers(None)
    options = Options(experiment.seed, threads=workers.cores)
    plan = Plan("mlp", options=options, workers=workers)
    for name in names:
        experiment.heading(f"{name}.model")
        model = MODELS[name](utterances, plan)
        save_model(model, experiment.folder / f"{name}.model")
        experiment.results[name] = model.card
        experiment.table(["fact", "value"], model.card.items())


if __name__ == "__main__":
    main()
