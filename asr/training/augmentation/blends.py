"""Frames that are no word, made from the encoder's own frames, which costs no run of it.

Without them a scorer takes whatever has the user's voice for the nearest of the user's words.
"""

import numpy as np

from asr.frontend.encoder import equally_long

SHARE = 0.5  # of each kind, against the frames of the words


def blends(
    frames: np.ndarray, words: np.ndarray, garbage: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Other speech moved to the user's voice and microphone, and halves of two different words.

    `words` numbers each frame's word from 1, or is 0. `garbage` marks the other speech.
    """
    own, others = np.flatnonzero(words), np.flatnonzero(garbage)
    count, shift = int(SHARE * len(own)), frames[own].mean(axis=0) - frames[others].mean(axis=0)
    moved = (
        frames[rng.choice(others, count)] + rng.uniform(0.5, 1.5, (count, 1)).astype("f4") * shift
    )
    pairs = rng.choice(own, (2, count))
    first, second = frames[pairs[:, words[pairs[0]] != words[pairs[1]]]]
    mixed = first + rng.uniform(0.4, 0.6, (len(first), 1)).astype("f4") * (second - first)
    return equally_long(np.vstack([moved, mixed]))
