"""Sounds that are like a speaker's words but are none, to teach the network what to reject."""

from collections.abc import Sequence

import numpy as np

GARBAGE = "<garbage>"  # their label
FADE = 3  # frames in which one scrap turns into the next; a sharp join would give them away
LONGEST_WORD = 60  # frames
OWN_LABELS = 0.2  # this share keeps its label, so that a forced choice still has something to go by

Example = tuple[np.ndarray, np.ndarray]  # spectra, and a label for each frame


def non_word(speeches: Sequence[Example], garbage: int, rng: np.random.Generator) -> Example:
    """A scrap of each of the speeches, in log spectra, some backwards, faded into one another."""
    sound, labels = speeches[0][0][:0], speeches[0][1][:0]
    for place, (logs, own) in enumerate(speeches):
        alone, share = len(speeches) == 1, rng.uniform(0.35, 0.55)
        if rng.random() < (0.7 if alone else 0.25):
            logs, own = logs[::-1], np.full_like(own, garbage)
            share = rng.uniform(0.8, 1) / len(speeches) ** 0.7
        size = max(int(share * min(len(logs), LONGEST_WORD)), 2 * FADE)
        # Beginnings tend to come first and endings last, as in real words.
        where = rng.random() if alone else place / (len(speeches) - 1) + rng.normal(0, 0.25)
        first = int(min(max(where, 0), 1) * (len(logs) - size))
        scrap = logs[first : first + size].copy()
        if len(sound):
            rising = np.arange(1, FADE + 1, dtype=np.float32)[:, None] / (FADE + 1)
            scrap[:FADE] = rising * scrap[:FADE] + (1 - rising) * sound[-FADE:]
        sound = np.concatenate([sound[:-FADE], scrap])
        labels = np.concatenate([labels[:-FADE], own[first : first + size]])
    return sound, np.where(rng.random(len(labels)) < OWN_LABELS, labels, garbage)
