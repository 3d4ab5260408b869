"""Synthetic speakers for the built-in model: digits to learn, and other words to reject.

    python -m recipes.builtin_model.voices FOLDER

Needs the `voices` extra and the program flite. Piper's voices are downloaded.
A speaker here is one of a few source voices at its own pitch, pace and accent, so two speakers
may share a source: never measure accuracy on them.
"""

import argparse
import io
import json
import random
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from asr.errors import AsrError
from asr.formats.lexicon import Lexicon, read_lexicon
from asr.formats.output import make_folder, write_text
from asr.progress import progress

SEED = 0
RATE = 16000
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "oh"]
OTHER_WORDS = Path(__file__).with_name("other_words.txt")
DIGIT_UTTERANCES, OTHER_UTTERANCES = 7, 11  # from each speaker

NEAR_WORDS = 600

PIPER_FILES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}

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


@dataclass(frozen=True)
class Voice:
    engine: str
    name: str
    warp: float = 1.0  # multiplies pitch and formants, as a shorter vocal tract would


def synthesize(folder: Path) -> Path:
    """Fill `folder` unless it is finished, and return the digits' `manifest.tsv`.

    The utterances to reject are listed beside it, in `others.tsv`.
    """
    manifest = folder / "manifest.tsv"
    if manifest.exists():
        return manifest
    if not shutil.which("flite"):
        raise AsrError("the synthetic voices need the program flite; install it")
    rng = random.Random(SEED)
    others = shuffled_forever(other_prompts(rng), rng)
    rows = {kind: ["path\ttext\tspeaker\n"] for kind in ("others", "digits")}
    for speaker, voice in progress(list(speakers(rng)), "synthesizing"):
        accent, pace = draw_accent(rng), rng.uniform(0.8, 1.25)
        prompts = [("digits", draw_digits(rng)) for _ in range(DIGIT_UTTERANCES)]
        prompts += [("others", [next(others).split()]) for _ in range(OTHER_UTTERANCES)]
        make_folder(folder / speaker)
        for number, (kind, phrases) in enumerate(prompts):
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
    """Everyday words, three times, and short words that begin or end as some digit does."""
    digits = {entry.phones for word in DIGITS for entry in cmudict()[word.upper()]}
    starts, ends = {phones[:2] for phones in digits}, {phones[-2:] for phones in digits}
    near = {
        phones: word.lower()
        for word, [(phones, _), *more] in cmudict().items()
        if word.isalpha() and not more and 2 <= len(phones) <= 4 and len(word) >= len(phones)
        if (phones[:2] in starts or phones[-2:] in ends) and phones not in digits
    }
    everyday = OTHER_WORDS.read_text(encoding="utf-8").splitlines()
    return 3 * everyday + rng.sample(sorted(near.values()), NEAR_WORDS)


def speakers(rng: random.Random) -> Iterator[tuple[str, Voice]]:
    for engine, source, count, warps in SOURCES:
        for number, warp in enumerate(np.geomspace(*warps, count)):
            yield f"{source}-{number:02}", Voice(engine, source, float(warp))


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


class GarbledError(AsrError):
    """A neural voice said something else, on every try."""


def read_aloud(voice: Voice, phrases: list[str], stretch: float, rng: random.Random) -> np.ndarray:
    """The phrases at `RATE`, with pauses around them; a `stretch` above 1 is slower."""

    def pause() -> np.ndarray:
        return np.zeros(int(rng.uniform(0.05, 0.25) * RATE))

    parts = [pause()]
    for number, phrase in enumerate(phrases, 1):
        text = phrase + ("." if number == len(phrases) else ",")
        parts += [say(voice, text, stretch, rng), pause()]
    audio = np.concatenate(parts)
    # No microphone gives digital silence.
    hiss = np.random.default_rng(rng.getrandbits(32)).normal(0, 2e-4, len(audio))
    return 0.5 * audio / np.abs(audio).max() + hiss


def say(voice: Voice, text: str, stretch: float, rng: random.Random) -> np.ndarray:
    engine = {"piper": run_piper, "flite": run_flite}[voice.engine]
    for _ in range(4):
        # Warping also speeds the speech up, so the engine slows down by as much.
        audio, rate = engine(voice.name, text, stretch * voice.warp, rng)
        audio = soxr.resample(audio, rate * voice.warp, RATE)
        if voice.engine != "piper" or has_plausible_length(audio, text, stretch):
            return audio
    raise GarbledError(f"{voice.name} cannot say {text!r}")


def has_plausible_length(audio: np.ndarray, text: str, stretch: float) -> bool:
    """A garbled prompt shows as extra syllables or as swallowed ones."""
    loud = np.flatnonzero(np.abs(audio) > 0.03 * np.abs(audio).max())
    letters = sum(character.isalpha() for character in text)
    usual = 0.1 + 0.18 * len(text.split()) + 0.035 * letters
    return bool(0.5 < (loud[-1] - loud[0]) / RATE / (usual * stretch) < 1.55)


def run_piper(name: str, text: str, stretch: float, rng: random.Random) -> tuple[np.ndarray, int]:
    from piper import SynthesisConfig

    settings = SynthesisConfig(
        length_scale=stretch,
        noise_scale=rng.uniform(0.4, 0.8),
        noise_w_scale=rng.uniform(0.3, 0.8),
        normalize_audio=False,
    )
    (sentence,) = load_piper(name).synthesize(text, settings)
    return sentence.audio_float_array, sentence.sample_rate


@cache
def load_piper(name: str) -> Any:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from piper import PiperConfig, PiperVoice

    weights, config = (
        hf_hub_download("rhasspy/piper-voices", PIPER_FILES[name] + end) for end in ("", ".json")
    )
    onnxruntime.set_seed(SEED)  # the network draws its own noise
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return PiperVoice(
        onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"]),
        PiperConfig.from_dict(json.loads(Path(config).read_bytes())),
    )


def run_flite(name: str, text: str, stretch: float, rng: random.Random) -> tuple[np.ndarray, int]:
    settings = ["--setf", f"duration_stretch={stretch}"]
    settings += ["--setf", f"f0_shift={rng.uniform(0.85, 1.2)}"]
    command = ["flite", "-voice", name, *settings, "-t", text, "-o", "/dev/stdout"]
    wav = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return soundfile.read(io.BytesIO(wav))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Synthesize digits and other words.")
    parser.add_argument("folder", type=Path)
    print(synthesize(parser.parse_args().folder))
