"""Sounds that are like a speaker's words but are none, to teach the network what to reject.

All work on log spectra.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from asr.training.augmentation.distortion import ENVELOPE_CEPSTRA, cepstral_filter

FADE = 3  # frames in which one scrap turns into the next; a sharp join would give them away
SHORTEST_SOURCE, LONGEST_WORD = 4 * FADE, 60  # frames
BENT_SHARE, DRAWL_SHARE = 0.12, 0.1


def non_word(speeches: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    kind, first = rng.random(), speeches[0]
    word = first[rng.integers(max(len(first) - LONGEST_WORD, 0) + 1) :][:LONGEST_WORD]
    if kind < BENT_SHARE:
        return _bent(word, rng)
    if kind < BENT_SHARE + DRAWL_SHARE:
        return _drawl(word, rng)
    return _scraps(speeches, rng)


def faded_together(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """They overlap by `FADE` frames."""
    rising = np.arange(1, FADE + 1, dtype=np.float32)[:, None] / (FADE + 1)
    overlap = (1 - rising) * first[-FADE:] + rising * second[:FADE]
    return np.concatenate([first[:-FADE], overlap, second[FADE:]])


def _scraps(speeches: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """A scrap of each, some backwards."""
    scraps, alone = [], len(speeches) == 1
    for place, logs in enumerate(speeches):
        share = rng.uniform(0.35, 0.55)
        if rng.random() < (0.7 if alone else 0.25):
            logs, share = logs[::-1], rng.uniform(0.8, 1) / len(speeches) ** 0.7
        size = max(int(share * min(len(logs), LONGEST_WORD)), 2 * FADE)
        # Beginnings tend to come first and endings last, as in real words.
        where = rng.random() if alone else place / (len(speeches) - 1) + rng.normal(0, 0.25)
        scraps.append(logs[int(min(max(where, 0), 1) * (len(logs) - size)) :][:size])
    return reduce(faded_together, scraps)


def _bent(word: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With other vowels: the first two formants move by several bands, each its own way."""
    first = rng.choice([-1, 1]) * rng.uniform(2, 4)
    second = rng.choice([-1, -1, 1]) * np.sign(first) * rng.uniform(3, 6)
    bands, unit = np.arange(word.shape[1]), word.shape[1] / 40  # the numbers are for 40 bands
    places = bands + unit * np.interp(bands / unit, [0, 8, 14, 24, 32], [0, first, 0, second, 0])
    moved = np.maximum(1 - np.abs(bands[:, None] - places), 0, dtype=np.float32)
    envelope = word @ cepstral_filter(0, ENVELOPE_CEPSTRA, len(bands))
    return word - envelope + envelope @ moved


def _drawl(word: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One moment near the word's loudest, held like a hum or a hesitation."""
    size, frames = rng.integers(3, 10), rng.integers(15, 70)
    start = np.clip(np.exp(word).sum(axis=1).argmax() + rng.normal(0, 6), 0, len(word) - size)
    steps = np.arange(frames, dtype=np.float32)
    swell = np.minimum(np.minimum((steps + 1) / 3, (len(steps) - steps) / 6), 1)
    return word[(start + size * steps / frames).astype(int)] + 4 * np.log(swell)[:, None]
