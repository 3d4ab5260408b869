"""Trains the three models that come with the package."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import click
from voices import cmudict, synthesize
from whisper_encoder import RATE, whisper_starter

from asr.acoustic.mlp import MlpScorer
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
from asr.training.alignment.units import renamed, units_of
from asr.training.augmentation.distortion import AugmentationConfig
from asr.training.from_audio import train_from_audio
from asr.training.labelling import LabelledCorpus
from asr.training.plan import Plan
from asr.training.recordings import features_of, read_recordings

FSDD = "Free Spoken Digit Dataset (Zohar Jackson and contributors, CC BY-SA 4.0)"
WHISPER = "the encoder of Whisper tiny (OpenAI, Apache 2.0)"
OTHERS = (
    "AN4 (Carnegie Mellon University, BSD-defaults); Speech Commands (Pete Warden, CC BY 4.0); "
    "synthetic voices from Piper, Kokoro and flite"
)
NOISE_COPIES, COMMAND_COPIES = 6, 2  # real rooms and microphones are scarce
STARTER_TRIPHONE_EXAMPLES = 60  # a few hundred labels, which keeps the last layer cheap
FINENESS = 7  # of the rounded weights; this keeps the digit model under 5 MB
# Chosen on the phone-number recordings and AN4's training set. A higher penalty drops one of two
# equal digits in quick speech. OH is one vowel, which any drawl resembles.
WORD_PENALTY, OH_PROBABILITY = 0.0, 1e-4
# Held-out speakers are easier than strangers, whose log odds of being right need this much more.
STRANGERS_ODDS, THRESHOLD = 2.5, 0.5
# Hundreds more people said these four, so the network is surer of them, even when it is wrong.
# The figures come from models that were trained without those people's FIVE, and half of FSDD's.
FAMILIAR, FAMILIAR_ODDS, FAMILIAR_PROBABILITY = ("ZERO", "ONE", "FIVE", "EIGHT"), 1.5, 1e-3


def speech(voices: Path, kokoro: Path) -> list[Utterance]:
    """Without any test set, and without the few words that CMUdict lacks."""
    fsdd = read_corpus(fetch("fsdd") / "recordings")
    an4 = read_corpus(fetch("an4") / "etc" / "an4_train.fileids")
    utterances = [
        *(u for u in fsdd if int(Path(u.path).stem.split("_")[2]) >= 5),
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


def digit_model(utterances: Sequence[Utterance], plan: Plan) -> Model:
    """Other words get phones of their own, so that no part of one passes for part of a digit."""
    digits, others = less_likely(digit_lexicon(), ["OH"], OH_PROBABILITY), other_words(utterances)
    lexicon = digits | renamed(others, {phone: phone.lower() for phone in units_of(others)})
    plan = replace(
        plan,
        lexicon=lexicon,
        vocabulary=[*digits],
        rate=RATE,
        starter=whisper_starter(),
        augmentation=AugmentationConfig(
            strength=1.5, non_word_chance=0.05
        ),  # other words do most of that job
    )
    model = compressed(train_from_audio(utterances, plan), utterances[::30], plan.workers)
    credits = {"built on": WHISPER, "trained on": f"{FSDD}; {OTHERS}"}
    return for_strangers(replace(model, card=model.card | credits))


def compressed(model: Model, sample: Sequence[Utterance], workers: Workers) -> Model:
    features, lengths = features_of(read_recordings(sample, RATE, workers), model.listener)
    scorer = cast(MlpScorer, model.scorer).compressed(features, lengths, FINENESS)
    return replace(model, scorer=scorer)


def for_strangers(model: Model) -> Model:
    odds = {w: STRANGERS_ODDS - FAMILIAR_ODDS * (w in FAMILIAR) for w in model.words}
    calibration = replace(model.calibration, word_odds=odds, threshold=THRESHOLD)
    model = replace(model, lexicon=less_likely(model.lexicon, FAMILIAR, FAMILIAR_PROBABILITY))
    return replace(model, word_penalty=WORD_PENALTY, calibration=calibration, compiled=None)


def less_likely(lexicon: Lexicon, words: Sequence[str], probability: float) -> Lexicon:
    return lexicon | {
        word: tuple(entry._replace(probability=probability) for entry in lexicon[word])
        for word in words
    }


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
    model = LabelledCorpus.of(utterances, plan).fit(plan)
    card = model.card | {"trained on": OTHERS}
    return replace(model, lexicon={"GO": model.lexicon["GO"]}, card=card)


MODELS = {"digits": digit_model, "starter-8k": narrow_starter, "starter-16k": wide_starter}


@recipe("builtin_model")
@click.option("--kokoro", type=Path, required=True, help="A folder of Kokoro's voice files.")
@click.option("--voices", type=Path, help="Where to keep the synthetic speech.")
@click.option("--model", "names", type=click.Choice(MODELS), multiple=True, default=[*MODELS])
def main(experiment: Experiment, kokoro: Path, voices: Path | None, names: tuple[str, ...]) -> None:
    """The models that come with the package.

    Copy the resulting files into the asr folder to ship them.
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
