"""Sounds that a model should reject: a packaged sample of English words and noises, and tones."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from asr.batches import split
from asr.formats.lexicon import SILENCE
from asr.frontend import AudioFrontEnd
from asr.frontend.samples import resample
from asr.training.recordings import Recording

AUDIO, LABELS = (Path(__file__).with_name(f"negatives.{kind}") for kind in ("opus", "tsv"))
RATE = 16_000
SPEAKER = "<others>"
# Calibration needs sounds that the scorer has not learned from.
FOR_CALIBRATION, FOR_TRAINING = slice(100), slice(100, None)


class Negative(NamedTuple):
    recording: Recording  # of one word, or of a noise
    phones: np.ndarray  # for each spectrum, as the built-in model aligned them


def negatives(front_end: AudioFrontEnd, vocabulary: Collection[str], part: slice) -> list[Negative]:
    """Those of this part of the sample whose words are not in `vocabulary`."""
    rows = [line.split("\t") for line in LABELS.read_text("utf-8").splitlines()[part]]
    known = {piece for word in vocabulary for piece in word.upper().replace("_", " ").split()}
    audio, _ = soundfile.read(AUDIO, round(float(rows[-1][1]) * RATE), dtype="float32")
    audio, rate, found = resample(audio, RATE, front_end.rate), front_end.rate, []
    for start, end, word, timed in (row for row in rows if row[2] not in known):
        samples = audio[round(float(start) * rate) : round(float(end) * rate)]
        spectra, pairs = front_end.spectra([samples])[0], [p.split(":") for p in timed.split()]
        phones = [phone for phone, count in pairs for _ in range(int(count))]
        phones = (phones + [SILENCE] * len(spectra))[: len(spectra)]
        found.append(Negative(Recording("", spectra, (*word.split(),), SPEAKER), np.array(phones)))
    return found


def machine_noises(
    front_end: AudioFrontEnd, count: int, rng: np.random.Generator
) -> list[Recording]:
    """Hiss of any colour, hums, beeps and buzzes."""
    sounds, rate = [], front_end.rate
    for number in range(count):
        times = np.arange(int(rate * rng.uniform(0.4, 1.5))) / rate
        if number % 2:
            hertz = np.exp(rng.uniform(np.log(50), np.log(3_000)))
            harmonics = np.arange(1, min(rng.choice([1, 1, 3, 40]), rate / 2 // hertz) + 1)
            sound = np.sin(2 * np.pi * hertz * np.outer(times, harmonics)) @ (1 / harmonics)
        else:
            spectrum = np.fft.rfft(rng.standard_normal(len(times)))
            sound = np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** rng.uniform(-0.2, 1))
        sound = np.pad(sound / np.abs(sound).max(), rng.choice([0, rate // 5]))
        sounds.append((sound + 1e-4 * rng.standard_normal(len(sound))).astype(np.float32))
    return [Recording("", spectra, (), SPEAKER) for spectra in split(*front_end.spectra(sounds))]
