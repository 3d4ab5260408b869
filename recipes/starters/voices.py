"""Synthetic speakers for the starters, who say digits and other words.

Needs the `voices` extra, the program flite, and a folder of Kokoro's voice files.
A speaker here is a source voice, or a blend of two, at its own pitch, pace and accent, so two
speakers may share a source: never measure accuracy on them.
"""

import random
import shutil
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import islice, product
from pathlib import Path

import numpy as np
import soundfile
from rapidfuzz.distance import Levenshtein

from asr.errors import AsrError
from asr.formats.lexicon import Lexicon, read_lexicon
from asr.formats.output import make_folder, write_text
from asr.progress import progress
from recipes.english_model.synthesizers import RATE, SEED, GarbledError, Voice, read_aloud

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "oh"]
OTHER_WORDS = Path(__file__).with_name("other_words.txt")
DIGIT_UTTERANCES, OTHER_UTTERANCES = 7, 30  # from each speaker

NEAR_WORDS = 1800

# engine, voice, speakers, range of warps. Women's voices go further down, and men's further up.
SOURCES = [
    ("piper", "ljspeech", 56, (0.78, 1.08)),
    ("piper", "john", 56, (0.90, 1.22)),
    ("piper", "cori", 12, (0.78, 1.08)),  # takes seven times as long as the other two
    ("flite", "awb", 18, (0.90, 1.20)),
    ("flite", "rms", 18, (0.92, 1.22)),
    ("flite", "slt", 18, (0.80, 1.10)),
    ("flite", "kal16", 10, (0.92, 1.20)),
]
# Kokoro is slow, and quicker for each word if it says many at once.
BLENDS_A_VOICE, LONG_DIGIT_UTTERANCES, LONG_OTHER_UTTERANCES, LONG = 2, 2, 6, 8

# Sounds that non-native speakers often substitute, as spellings that every engine can read.
RESPELLINGS = {
    "zero": ["jeero", "seero"],
    "one": ["vun", "wahn"],
    "three": ["sree"],
    "four": ["faw"],
    "five": ["fife"],
    "six": ["seeks"],
    "seven": ["sebben"],
}

Prompt = tuple[str, list[list[str]]]  # its kind, and the phrases between its pauses


def synthesize(folder: Path, kokoro_voices: Path) -> Path:
    """Fill `folder` unless it is finished, and return the digits' `manifest.tsv`.

    The other words are listed beside it, in `others.tsv`.
    """
    manifest = folder / "manifest.tsv"
    if manifest.exists():
        return manifest
    if not shutil.which("flite"):
        raise AsrError("the synthetic voices need the program flite; install it")
    rng = random.Random(SEED)
    others = shuffled_forever(other_prompts(rng), rng)
    rows = {kind: ["path\ttext\tspeaker\n"] for kind in ("others", "digits")}
    for speaker, voice in progress(list(speakers(kokoro_voices, rng)), "synthesizing"):
        accent, pace = draw_accent(rng), rng.uniform(0.8, 1.25)
        make_folder(folder / speaker)
        for number, (kind, phrases) in enumerate(draw_prompts(voice, others, rng)):
            spelled = [" ".join(accent.get(word, word) for word in words) for words in phrases]
            try:
                audio = read_aloud(voice, spelled, pace * rng.uniform(0.9, 1.1), rng)
            except GarbledError:
                continue
            path = f"{speaker}/{speaker}-{number}.wav"
            soundfile.write(folder / path, audio, RATE)
            text = " ".join(word for words in phrases for word in words).upper()
            rows[kind].append(f"{path}\t{text}\t{speaker}\n")
    write_text(folder / "others.tsv", "".join(rows["others"]))
    write_text(manifest, "".join(rows["digits"]))  # last, since it marks the folder as finished
    return manifest


@cache
def cmudict() -> Lexicon:
    return read_lexicon(str(files("pocketsphinx") / "model/en-us/cmudict-en-us.dict"))


def other_prompts(rng: random.Random) -> list[str]:
    """Everyday words, and words that differ from some digit by one sound or by two."""
    spellings = [*DIGITS, *(way for ways in RESPELLINGS.values() for way in ways)]
    digits = {entry.phones for word in spellings for entry in cmudict().get(word.upper(), ())}
    words = {
        phones: word.lower()
        for word, [(phones, _), *more] in cmudict().items()
        if word.isalpha() and not more and 2 <= len(phones) <= min(len(word), 6)
    }
    near = defaultdict(list)
    for phones, word in words.items():
        near[min(Levenshtein.distance(phones, digit) for digit in digits)].append(word)
    everyday = OTHER_WORDS.read_text(encoding="utf-8").splitlines()
    return 4 * (everyday + near[1]) + rng.sample(near[2], NEAR_WORDS)


def speakers(kokoro_voices: Path, rng: random.Random) -> Iterator[tuple[str, Voice]]:
    for engine, source, count, warps in SOURCES:
        for number, warp in enumerate(np.geomspace(*warps, count)):
            yield f"{source}-{number:02}", Voice(engine, source, float(warp))
    if not (files := sorted(kokoro_voices.glob("*_*.bin"))):
        raise AsrError(f"{kokoro_voices} has none of Kokoro's voice files, such as af_heart.bin")
    for number, file in product(range(BLENDS_A_VOICE), files):
        share = rng.uniform(-0.25, 0.4)  # a negative share exaggerates the first voice
        blend = ((file, 1 - share), (rng.choice(files), share))
        spelling = "cori" if rng.random() < 0.35 else "john"  # British or American
        yield f"{file.stem}-{number:02}", Voice("kokoro", spelling, rng.uniform(0.92, 1.08), blend)


def draw_prompts(voice: Voice, others: Iterator[str], rng: random.Random) -> list[Prompt]:
    if voice.engine == "kokoro":
        digits = [[rng.choices(DIGITS, k=LONG)] for _ in range(LONG_DIGIT_UTTERANCES)]
        words = [" ".join(islice(others, LONG)) for _ in range(LONG_OTHER_UTTERANCES)]
    else:
        digits = [draw_digits(rng) for _ in range(DIGIT_UTTERANCES)]
        words = list(islice(others, OTHER_UTTERANCES))
    return [("digits", own) for own in digits] + [("others", [own.split()]) for own in words]


def draw_accent(rng: random.Random) -> dict[str, str]:
    """Half of the speakers have none; the rest change some digits, always in the same way."""
    share = rng.choice([0.0, 0.5])
    return {word: rng.choice(ways) for word, ways in RESPELLINGS.items() if rng.random() < share}


def draw_digits(rng: random.Random) -> list[list[str]]:
    """One digit or a string of them, as the phrases between its pauses."""
    words = rng.choices(DIGITS, k=1 if rng.random() < 1 / 3 else rng.randint(2, 7))
    size = rng.choice([1, 2, 3, 4, 7, 7])
    return [words[start : start + size] for start in range(0, len(words), size)]


def shuffled_forever(items: list[str], rng: random.Random) -> Iterator[str]:
    while True:
        yield from rng.sample(items, len(items))
