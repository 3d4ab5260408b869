"""Synthetic speakers who say what audiobooks lack: modern words, single words and numbers.

The words are drawn at random from Whisper's own vocabulary. Short ones get more than their share,
and so do those within one phone of a digit, since a word said alone has little else to tell it by.
"""

import json
import random
from collections.abc import Iterator, Sequence
from functools import cache, partial
from importlib.resources import files
from pathlib import Path

import numpy as np
import soundfile
from rapidfuzz.distance import Levenshtein

from asr.corpus import Utterance
from asr.errors import AsrError
from asr.formats.lexicon import Lexicon, read_lexicon
from asr.formats.output import make_folder
from asr.parallel import Workers
from asr.progress import progress
from recipes.english_model.synthesizers import RATE, GarbledError, Voice, read_aloud

WHISPER = "openai/whisper-base"
# Engine, voice, speakers, and the range of their warps. Women's voices go further down.
SOURCES = [
    ("piper", "ljspeech", 24, (0.78, 1.10)),
    ("piper", "john", 24, (0.90, 1.25)),
    ("flite", "awb", 8, (0.90, 1.20)),
    ("flite", "rms", 8, (0.92, 1.22)),
    ("flite", "slt", 8, (0.80, 1.10)),
]
PROMPTS = {"piper": 44, "flite": 44, "kokoro": 10}  # for each speaker; Kokoro is slow
DIGITS = "zero one two three four five six seven eight nine oh"
LARGER_NUMBERS = (
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty "
    "forty fifty sixty seventy eighty ninety hundred thousand first second third"
)
SHARES = {"digits": 0.1, "numbers": 0.05, "near digits": 0.15, "short": 0.3, "any": 0.4}
SHORT_WORD = 4  # phones


def synthetic_speech(folder: Path, kokoro_voices: Path, workers: Workers) -> list[Utterance]:
    speakers = list(_speakers(kokoro_voices))
    done = workers.map(partial(_speak, folder), speakers)
    return [u for own in progress(done, "Synthesizing", len(speakers)) for u in own]


def _speakers(kokoro_voices: Path) -> Iterator[tuple[str, Voice]]:
    rng = random.Random(0)
    for engine, source, count, warps in SOURCES:
        for number, warp in enumerate(np.geomspace(*warps, count)):
            yield f"{source}-{number:02}", Voice(engine, source, float(warp))
    if not (voices := sorted(kokoro_voices.glob("*_*.bin"))):
        raise AsrError(f"{kokoro_voices} has none of Kokoro's voice files, such as af_heart.bin")
    for file in voices:
        spelling = "cori" if file.name.startswith("b") else "john"  # British or American
        yield file.stem, Voice("kokoro", spelling, rng.uniform(0.94, 1.06), ((file, 1.0),))


def _speak(folder: Path, speaker: tuple[str, Voice]) -> list[Utterance]:
    name, voice = speaker
    rng, utterances = random.Random(name), []
    prompts = [_prompt(voice, rng) for _ in range(PROMPTS[voice.engine])]
    for number, words in enumerate(prompts):
        path = make_folder(folder / name) / f"{number}.wav"
        if not path.exists():
            try:
                audio = read_aloud(voice, [" ".join(words)], rng.uniform(0.8, 1.2), rng)
            except GarbledError:
                continue
            soundfile.write(path, audio, RATE)
        spoken = tuple(word.upper() for word in words)
        utterances.append(Utterance(f"{name}-{number}", str(path), spoken, name))
    return utterances


def _prompt(voice: Voice, rng: random.Random) -> Sequence[str]:
    count = 7 if voice.engine == "kokoro" else rng.choice([1, 1, 2, 3, 4, 5, 6])
    [kind] = rng.choices([*SHARES], [*SHARES.values()])
    words = _words()[kind]
    skew = 1.7 if kind in ("short", "any") else 1  # towards the commonest
    return [words[int(len(words) * rng.random() ** skew)] for _ in range(count)]


@cache
def _words() -> dict[str, list[str]]:
    """For each kind of prompt."""
    known = read_lexicon(str(files("pocketsphinx") / "model/en-us/cmudict-en-us.dict"))
    everyday, digits = _everyday_words(known), DIGITS.split()
    phones = {word: known[word.upper()][0].phones for word in everyday + digits}
    return {
        "digits": digits,
        "numbers": digits + LARGER_NUMBERS.split(),
        "near digits": [
            word
            for word in everyday
            if min(Levenshtein.distance(phones[word], phones[digit]) for digit in digits) == 1
        ],
        "short": [word for word in everyday if len(phones[word]) <= SHORT_WORD],
        "any": everyday,
    }


def _everyday_words(known: Lexicon) -> list[str]:
    """The commonest first. A token that follows a space and is in CMUdict is taken for a word."""
    from huggingface_hub import hf_hub_download

    tokens = json.loads(Path(hf_hub_download(WHISPER, "vocab.json")).read_bytes())
    words = [token[1:].lower() for token in sorted(tokens, key=tokens.get) if token[:1] == "Ġ"]
    # Shorter tokens are mostly fragments and initials, which synthesizers read unpredictably.
    short = set(Path(__file__).with_name("short_words.txt").read_text("utf-8").split())
    usable = (w for w in words if w.upper() in known and w.isalpha() and (len(w) > 3 or w in short))
    return list(dict.fromkeys(usable))
