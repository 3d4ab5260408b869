"""Packs CMUdict, and trains and tests the model that guesses other words."""

import re
import time
import zlib
from pathlib import Path

import click
from alignment import align
from rapidfuzz.distance import Levenshtein
from smoothing import count, smooth

from asr.errors import InputError
from asr.formats.lexicon import Lexicon, read_lexicon
from asr.pronunciation.dictionary import write_dictionary
from asr.pronunciation.guesser import Guesser, read_guesser, write_guesser
from asr.report.experiment import Experiment, recipe

EXAMPLES = 15


def split(lexicon: Lexicon) -> dict[str, Lexicon]:
    """A twentieth of the words for testing, and another for choosing settings."""
    parts: dict[str, Lexicon] = {"test": {}, "development": {}, "training": {}}
    for word, pronunciations in lexicon.items():
        if re.fullmatch("[A-Z']+", word):
            part = {0: "test", 1: "development"}.get(zlib.crc32(word.encode()) % 20, "training")
            parts[part][word] = pronunciations
    return parts


def measure(guesser: Guesser, lexicon: Lexicon) -> dict[str, float]:
    """Errors in percent. A guess is compared with the nearest of its word's pronunciations."""
    errors = phones = wrong = all_wrong = seconds = 0
    start = time.process_time()
    for word, pronunciations in lexicon.items():
        guesses, right = guesser.guess(word) or [()], [entry.phones for entry in pronunciations]
        distance, length = min((Levenshtein.distance(guesses[0], way), len(way)) for way in right)
        errors, phones, wrong = errors + distance, phones + length, wrong + (distance > 0)
        all_wrong += not set(guesses) & set(right)
        seconds += len(guesses) > 1
    return {
        "words": len(lexicon),
        "phone errors, %": 100 * errors / phones,
        "words wrong, %": 100 * wrong / len(lexicon),
        "words with a second guess, %": 100 * seconds / len(lexicon),
        "words with no guess right, %": 100 * all_wrong / len(lexicon),
        "CPU ms a word": 1000 * (time.process_time() - start) / len(lexicon),
    }


def pocketsphinx_dictionary() -> Path:
    from pocketsphinx import get_model_path

    return Path(get_model_path("en-us/cmudict-en-us.dict"))


@recipe("pronunciation")
@click.option("--dictionary", metavar="FILE", help="Default: PocketSphinx's copy of CMUdict.")
@click.option("--order", type=click.IntRange(1, 20), default=10, help="Graphones in an n-gram.")
@click.option("--discount-scale", default=1.15, help="Multiplies the Kneser-Ney discounts.")
@click.option("--threshold", default=0.1, help="N-grams that gain less than this are pruned.")
@click.option("--development", is_flag=True, help="Measure on the development words instead.")
def main(
    experiment: Experiment,
    dictionary: str | None,
    order: int,
    discount_scale: float,
    threshold: float,
    development: bool,
) -> None:
    """Pronunciations guessed from spelling."""
    source = dictionary or pocketsphinx_dictionary()
    lexicon = read_lexicon(source)
    parts = split(lexicon)
    if not all(parts.values()):
        raise InputError(source, "has too few words in the letters A to Z to train and test on")
    write_dictionary(experiment.folder / "cmudict.zip", lexicon)
    name = "development" if development else "test"
    training = parts["training"] if development else parts["training"] | parts["development"]

    experiment.heading("Training")
    words = align([(word, entry.phones) for word in training for entry in training[word]])
    counts = count([word[::-1] for word in words], order)  # the guesser reads from the end
    ngrams = smooth(counts, discount_scale, threshold)
    write_guesser(path := experiment.folder / "guesser.npz", counts.graphones, ngrams)
    experiment.say(
        f"{len(training):,} words gave {len(counts.graphones)} graphones and "
        f"{len(ngrams.costs):,} n-grams, which take {path.stat().st_size:,} bytes in "
        "[guesser.npz](guesser.npz). The whole dictionary is in [cmudict.zip](cmudict.zip)."
    )

    experiment.heading(f"The {name} words")
    guesser, held_out = read_guesser(path), parts[name]
    experiment.results[name] = figures = measure(guesser, held_out)
    experiment.table(list(figures), [[round(figure, 2) for figure in figures.values()]])
    experiment.table(
        ["word", "in the dictionary", "guessed"],
        [
            [
                word,
                " ".join(held_out[word][0].phones),
                "; ".join(map(" ".join, guesser.guess(word))),
            ]
            for word in list(held_out)[:: max(1, len(held_out) // EXAMPLES)]
        ],
    )


if __name__ == "__main__":
    main()
