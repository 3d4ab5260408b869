"""Sounds that are like a speaker's words but are none, to teach the network what to reject."""

from collections.abc import Sequence

import numpy as np

GARBAGE = "<garbage>"  # their label
FADE = 3  # frames in which one scrap turns into the next; a sharp join would give them away
LONGEST_WORD = 60  # frames


def non_word(speeches: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """A scrap of each of the log spectra, some backwards, faded into one another."""
    sound, alone = speeches[0][:0], len(speeches) == 1
    for place, logs in enumerate(speeches):
        share = rng.uniform(0.35, 0.55)
        if rng.random() < (0.7 if alone else 0.25):
            logs, share = logs[::-1], rng.uniform(0.8, 1) / len(speeches) ** 0.7
        size = max(int(share * min(len(logs), LONGEST_WORD)), 2 * FADE)
        # Beginnings tend to come first and endings last, as in real words.
        where = rng.random() if alone else place / (len(speeches) - 1) + rng.normal(0, 0.25)
        scrap = logs[int(min(max(where, 0), 1) * (len(logs) - size)) :][:size].copy()
        if len(sound):
            rising = np.arange(1, FADE + 1, dtype=np.float32)[:, None] / (FADE + 1)
            scrap[:FADE] = rising * scrap[:FADE] + (1 - rising) * sound[-FADE:]
        sound = np.concatenate([sound[:-FADE], scrap])
    return sound
