"""Real sounds that a model should reject: a packaged sample of English words and of noises."""

from collections.abc import Collection
from pathlib import Path

import soundfile

from asr.batches import split
from asr.frontend import AudioFrontEnd
from asr.frontend.samples import resample
from asr.training.recordings import Recording

AUDIO, LABELS = (Path(__file__).with_name(f"negatives.{kind}") for kind in ("opus", "tsv"))
RATE = 16_000


def negatives(front_end: AudioFrontEnd, vocabulary: Collection[str], most: int) -> list[Recording]:
    """Each holds one word that is not in `vocabulary`, or a noise and no word."""
    rows = [line.split("\t") for line in LABELS.read_text("utf-8").splitlines()[:most]]
    samples, _ = soundfile.read(AUDIO, round(float(rows[-1][1]) * RATE), dtype="float32")
    samples, rate = resample(samples, RATE, front_end.rate), front_end.rate
    known = {part for word in vocabulary for part in word.upper().replace("_", " ").split()}
    rows = [row for row in rows if row[2] not in known]
    clips = [samples[round(float(start) * rate) : round(float(end) * rate)] for start, end, _ in rows]
    pairs = zip(rows, split(*front_end.spectra(clips)), strict=True)
    return [Recording("", spectra, tuple(text.split()), None) for (*_, text), spectra in pairs]
