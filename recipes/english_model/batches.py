"""Examples as the network trains on them: spectra, after what devices and programs do to speech."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from asr.frontend.encoder import in_quiet
from asr.frontend.mels import BANDS, HOP, RATE, mel_powers, scaled_logs
from recipes.english_model.examples import Example, Examples
from recipes.english_model.labels import Clip

BATCH_SECONDS = 32
SECONDS, SHARES = (0.8, 1.04, 1.6, 2.8, 4.4, 6.4, 10.4), (0.12, 0.16, 0.14, 0.18, 0.2, 0.14, 0.06)
SHORT_SECONDS = 1.6  # up to here, an example is a word or two
SPLICED_SHARE, SUPPRESSED_SHARE, TRIMMED_SHARE = 0.3, 0.12, 0.3
SHORTEST_PHONE = 2 * HOP  # less than this is not heard


class Batch(NamedTuple):
    mels: np.ndarray
    labels: np.ndarray  # the phone in each 20 ms
    tokens: np.ndarray  # every example's phones, end to end
    counts: np.ndarray
    taught: np.ndarray  # the frames of 40 ms that lie in a phone, counted through the batch
    targets: np.ndarray  # the teacher's frames for those


def numbered(speech: Mapping[str, Sequence[Clip]]) -> dict[str, list[Clip]]:
    """Each phone gets a fourth column: its row in the teacher's table."""
    done, at = dict[str, list[Clip]](), 0
    for kind, clips in speech.items():
        for clip in clips:
            rows = np.arange(at, at := at + len(clip.phones))
            done.setdefault(kind, []).append(clip._replace(phones=np.c_[clip.phones, rows]))
    return done


class Batches:
    """A step's examples are equally long, and depend only on the seed and the step."""

    def __init__(self, examples: Examples, teacher: np.ndarray, seed: int) -> None:
        self.examples, self.teacher, self.seed = copy(examples), teacher, seed
        self.examples.spliced_share = SPLICED_SHARE

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng([self.seed, step])
        seconds = rng.choice(SECONDS, p=SHARES)
        count, size = round(100 * seconds), round(BATCH_SECONDS / seconds)
        examples, mels = zip(*(self._heard(seconds, rng) for _ in range(size)), strict=True)
        inside, rows, late = zip(*(own.in_phones(count // 4) for own in examples), strict=True)
        return Batch(
            np.stack([_masked(own[np.arange(count) * len(own) // count], rng) for own in mels]),
            np.stack([own.frame_labels(count // 2) for own in examples]),
            np.concatenate([own.phones[:, 0] for own in examples]),
            np.array([len(own.phones) for own in examples]),
            np.concatenate([own + n * (count // 4) for n, own in enumerate(inside)]),
            self.teacher[np.vstack(rows)[:, 3], np.concatenate(late)].astype(np.float32),
        )

    def _heard(self, seconds: float, rng: np.random.Generator) -> tuple[Example, np.ndarray]:
        """Its spectra are then stretched to `seconds`. A word said alone is often drawn out."""
        is_short = seconds <= SHORT_SECONDS
        tempo = np.exp(rng.uniform(-0.45 if is_short else -0.25, 0.25)) if rng.random() < 0.4 else 1
        example = self.examples.draw(round(seconds * tempo * 25) * RATE // 25, rng)
        powers = mel_powers(example.samples)
        if rng.random() < SUPPRESSED_SHARE:
            powers = _suppressed(powers, rng)
        if is_short and len(example.phones) > 1 and rng.random() < TRIMMED_SHARE:
            example, powers = _trimmed(example, powers, rng)
        return example, scaled_logs(powers)


def _suppressed(powers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spectral subtraction, as in a browser. It takes faint consonants with the noise."""
    noise = rng.uniform(2, 12) * np.quantile(powers, 0.25, axis=0)
    return np.maximum(powers - noise, 10 ** rng.uniform(-2.5, -0.7) * powers)


def _trimmed(
    example: Example, powers: np.ndarray, rng: np.random.Generator
) -> tuple[Example, np.ndarray]:
    """Cut close to its words or into them, and then lengthened as the front end does."""
    phones = example.phones.copy()
    first, end = phones[0, 1] // HOP + rng.integers(-6, 7), phones[-1, 2] // HOP
    first, end = max(first, 0), min(end + rng.integers(-9, 7), len(powers))
    if end - first < 14:
        return example, powers
    phones[:, 1:3] = phones[:, 1:3].clip(first * HOP, end * HOP)
    padded = in_quiet(powers[first:end], len(powers))[len(powers) - first :][: len(powers)]
    return example._replace(phones=phones[phones[:, 2] - phones[:, 1] >= SHORTEST_PHONE]), padded


def _masked(spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """SpecAugment, kept light since the noise hides much already."""
    for _ in range(rng.integers(3)):
        bands = slice(low := rng.integers(BANDS), low + rng.integers(10))
        spectra[:, bands] = spectra[:, bands].mean() if bands.stop > low else 0
    for _ in range(rng.poisson(len(spectra) / 400)):
        spectra[rng.integers(len(spectra)) :][: rng.integers(6)] = spectra.mean(axis=0)
    return spectra
