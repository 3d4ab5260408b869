"""Three speech synthesizers behind one call. Piper's and Kokoro's networks are downloaded."""

import io
import json
import os
import random
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from asr.errors import AsrError

SEED = 0
RATE = 16000
KOKORO, KOKORO_RATE = "onnx-community/Kokoro-82M-v1.0-ONNX", 24000
PIPER_FILES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}


@dataclass(frozen=True)
class Voice:
    engine: str
    name: str  # for Kokoro, whose voices are files, the Piper voice that spells out its sounds
    warp: float = 1.0  # multiplies pitch and formants, as a shorter vocal tract would
    blend: tuple[tuple[Path, float], ...] = ()  # Kokoro's voice files, and the share of each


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
    engine = {"piper": run_piper, "flite": run_flite, "kokoro": run_kokoro}[voice.engine]
    for _ in range(4):
        # Warping also speeds the speech up, so the engine slows down by as much.
        audio, rate = engine(voice, text, stretch * voice.warp, rng)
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


def run_piper(
    voice: Voice, text: str, stretch: float, rng: random.Random
) -> tuple[np.ndarray, int]:
    from piper import SynthesisConfig

    settings = SynthesisConfig(
        length_scale=stretch,
        noise_scale=rng.uniform(0.4, 0.8),
        noise_w_scale=rng.uniform(0.3, 0.8),
        normalize_audio=False,
    )
    (sentence,) = load_piper(voice.name).synthesize(text, settings)
    return sentence.audio_float_array, sentence.sample_rate


@cache
def load_piper(name: str) -> Any:
    from piper import PiperConfig, PiperVoice

    network, config = load_network(
        "rhasspy/piper-voices", PIPER_FILES[name], f"{PIPER_FILES[name]}.json"
    )
    return PiperVoice(network, PiperConfig.from_dict(config))


def run_kokoro(
    voice: Voice, text: str, stretch: float, rng: random.Random
) -> tuple[np.ndarray, int]:
    network, tokenizer = load_network(KOKORO, "onnx/model.onnx", "tokenizer.json")
    *words, last = text.split()
    chance = rng.choice([0.2, 0.6, 1.0])  # of a break after a word
    text = " ".join([*(word + "," * (rng.random() < chance) for word in words), last])
    (sounds,), known = load_piper(voice.name).phonemize(text), tokenizer["model"]["vocab"]
    ids = [known[sound] for sound in sounds if sound in known]
    # A voice file has a style for each length of text.
    style = sum(
        share * np.fromfile(file, "<f4").reshape(-1, 1, 256)[len(ids)]
        for file, share in voice.blend
    )
    inputs = {
        "input_ids": [[0, *ids, 0]],
        "style": style,
        "speed": np.full(1, 1 / stretch, "f4"),
    }
    return network.run(None, inputs)[0][0], KOKORO_RATE


@cache
def load_network(repository: str, weights: str, settings: str) -> tuple[Any, Any]:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime
    from huggingface_hub import hf_hub_download

    onnxruntime.set_seed(SEED)  # the networks draw their own noise
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    network = onnxruntime.InferenceSession(
        hf_hub_download(repository, weights), options, providers=["CPUExecutionProvider"]
    )
    return network, json.loads(Path(hf_hub_download(repository, settings)).read_bytes())


def run_flite(
    voice: Voice, text: str, stretch: float, rng: random.Random
) -> tuple[np.ndarray, int]:
    settings = ["--setf", f"duration_stretch={stretch}"]
    settings += ["--setf", f"f0_shift={rng.uniform(0.85, 1.2)}"]
    command = ["flite", "-voice", voice.name, *settings, "-t", text, "-o", "/dev/stdout"]
    wav = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return soundfile.read(io.BytesIO(wav))
