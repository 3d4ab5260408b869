"""Trains the digit model that comes with the package."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import click
from voices import synthesize

from asr.acoustic.scorer import Options
from asr.corpus import Utterance, read_corpus
from asr.corpus.download import fetch
from asr.decoding.plain_digits import digit_lexicon
from asr.formats.lexicon import Lexicon, read_lexicon
from asr.model_file import save_model
from asr.parallel import Workers
from asr.report.experiment import Experiment, recipe
from asr.training.from_audio import train_from_audio
from asr.training.plan import Plan

CREDITS = (
    "Free Spoken Digit Dataset (Zohar Jackson and contributors, CC BY-SA 4.0); "
    "AN4 (Carnegie Mellon University, BSD-style); Speech Commands (Pete Warden, CC BY 4.0); "
    "synthetic voices from Piper and flite"
)


def training_data(voices: Path) -> list[Utterance]:
    fsdd = read_corpus(fetch("fsdd") / "recordings")
    an4 = read_corpus(fetch("an4") / "etc" / "an4_train.fileids")
    synthetic = read_corpus(synthesize(voices)) + read_corpus(voices / "others.tsv")
    return [
        *(u for u in fsdd if int(Path(u.path).stem.split("_")[2]) >= 5),
        # The letter O is the digit OH.
        *(replace(u, words=tuple({"O": "OH"}.get(w, w) for w in u.words or ())) for u in an4),
        *read_corpus(fetch("speech-commands") / "train"),
        *(u for u in synthetic if not str(u.speaker).startswith("espeak")),
    ]


def pronunciations(words: set[str]) -> Lexicon:
    """The digits' are ours. The other words only teach what to reject; CMUdict spells them."""
    cmudict = read_lexicon(str(files("pocketsphinx") / "model/en-us/cmudict-en-us.dict"))
    lexicon = {word: cmudict[word] for word in sorted(words & cmudict.keys())} | digit_lexicon()
    # OH is one vowel, which any hesitation or drawl resembles, so it must be heard clearly.
    return lexicon | {"OH": tuple(entry._replace(probability=1e-4) for entry in lexicon["OH"])}


@recipe("builtin_model")
@click.option(
    "--voices", type=Path, help="Where the synthetic speech is kept. Default: with the output."
)
def main(experiment: Experiment, voices: Path | None) -> None:
    """The built-in digit model.

    Copy the resulting digits.model into the asr folder to ship it.
    """
    utterances = training_data(voices or experiment.folder / "voices")
    lexicon = pronunciations({word for u in utterances for word in u.words or ()})
    utterances = [u for u in utterances if lexicon.keys() >= {*(u.words or ())}]
    workers = Workers(None)
    options = Options(experiment.seed, threads=workers.cores)
    plan = Plan(
        "mlp",
        lexicon,
        None,
        options,
        workers=workers,
        roughness=2.0,
        rate=8000,
        vocabulary=[*digit_lexicon()],
    )
    model = train_from_audio(utterances, plan)
    model = replace(model, card=model.card | {"trained on": CREDITS})
    save_model(model, experiment.folder / "digits.model")
    experiment.results.update(model.card)
    experiment.table(["fact", "value"], model.card.items())


if __name__ == "__main__":
    main()
