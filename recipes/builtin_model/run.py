"""Trains the two models that come with the package."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
from voices import cmudict, synthesize

from asr.acoustic.scorer import Options
from asr.corpus import Utterance, read_corpus
from asr.corpus.download import fetch
from asr.decoding.plain_digits import digit_lexicon
from asr.formats.lexicon import Lexicon
from asr.model import Model
from asr.model_file import save_model
from asr.parallel import Workers
from asr.report.experiment import Experiment, recipe
from asr.training.from_audio import train_from_audio
from asr.training.plan import Plan
from asr.training.units import renamed, units_of

FSDD = "Free Spoken Digit Dataset (Zohar Jackson and contributors, CC BY-SA 4.0)"
OTHERS = (
    "AN4 (Carnegie Mellon University, BSD-style); Speech Commands (Pete Warden, CC BY 4.0); "
    "synthetic voices from Piper and flite"
)
NOISE_COPIES = 6
# Strangers hesitate and breathe more than the training speakers do. These figures were chosen on
# the phone-number recordings. OH is one vowel, which any drawl resembles. The threshold would lose
# one in twenty of the digits that were heard rightly there.
EXTRA_WORD_PENALTY, OH_PROBABILITY, THRESHOLD = 3.0, 1e-4, 0.88


def speech(voices: Path) -> list[Utterance]:
    """Without any test set, and without the few words that CMUdict lacks."""
    fsdd = read_corpus(fetch("fsdd") / "recordings")
    an4 = read_corpus(fetch("an4") / "etc" / "an4_train.fileids")
    utterances = [
        *(u for u in fsdd if int(Path(u.path).stem.split("_")[2]) >= 5),
        # The letter O is the digit OH.
        *(replace(u, words=tuple({"O": "OH"}.get(w, w) for w in u.words or ())) for u in an4),
        *read_corpus(fetch("speech-commands") / "train"),
        *read_corpus(synthesize(voices)),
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


def digit_model(utterances: Sequence[Utterance], plan: Plan) -> Model:
    """Other words get phones of their own, so that no part of one passes for part of a digit."""
    digits, others = digit_lexicon(), other_words(utterances)
    digits["OH"] = tuple(entry._replace(probability=OH_PROBABILITY) for entry in digits["OH"])
    lexicon = digits | renamed(others, {phone: phone.lower() for phone in units_of(others)})
    plan = replace(plan, lexicon=lexicon, roughness=2.0, vocabulary=[*digits])
    model = train_from_audio([*utterances, *noise()], plan)
    card = model.card | {"trained on": f"{FSDD}; {OTHERS}"}
    calibration = replace(model.calibration, threshold=THRESHOLD)
    penalty = model.word_penalty + EXTRA_WORD_PENALTY
    return replace(model, word_penalty=penalty, calibration=calibration, card=card)


def starter_model(utterances: Sequence[Utterance], plan: Plan) -> Model:
    """It hears no digit, so that results on digits show what it does for new words."""
    digits = digit_lexicon().keys()
    utterances = [u for u in utterances if digits.isdisjoint(u.words or ())]
    # Only its hidden layers are ever used, so a vocabulary of one word keeps the file small.
    plan = replace(plan, lexicon=other_words(utterances), roughness=1.5, vocabulary=["GO"])
    model = train_from_audio(utterances, plan)
    return replace(model, card=model.card | {"trained on": OTHERS})


MODELS = {"digits": digit_model, "starter": starter_model}


@recipe("builtin_model")
@click.option("--voices", type=Path, help="Where to keep the synthetic speech.")
@click.option("--model", "names", type=click.Choice(MODELS), multiple=True, default=[*MODELS])
def main(experiment: Experiment, voices: Path | None, names: tuple[str, ...]) -> None:
    """The models that come with the package.

    Copy the resulting files into the asr folder to ship them.
    """
    utterances, workers = speech(voices or experiment.folder / "voices"), Workers(None)
    options = Options(experiment.seed, threads=workers.cores)
    for name in names:
        experiment.heading(f"{name}.model")
        model = MODELS[name](utterances, Plan("mlp", options=options, workers=workers, rate=8000))
        save_model(model, experiment.folder / f"{name}.model")
        experiment.results[name] = model.card
        experiment.table(["fact", "value"], model.card.items())


if __name__ == "__main__":
    main()
