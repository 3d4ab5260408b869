"""Frames that are no word, made from the encoder's own frames, which costs no run of it.

Without them a scorer takes whatever has the user's voice for the nearest of the user's words.
"""

import numpy as np

from asr.formats.lexicon import GARBAGE
from asr.frontend.encoder import equally_long
from asr.training.alignment.inventory import Inventory

SHARE = 0.3  # of each kind, against the frames of the words


def blends(
    frames: np.ndarray, targets: np.ndarray, inventory: Inventory, rng: np.random.Generator
) -> np.ndarray:
    """Other speech moved to the user's voice and microphone, and halves of two different words."""
    words = _word_of_labels(inventory)[targets]
    own, others = np.flatnonzero(words), np.flatnonzero(targets == inventory.labels.index(GARBAGE))
    count, shift = int(SHARE * len(own)), frames[own].mean(axis=0) - frames[others].mean(axis=0)
    moved = (
        frames[rng.choice(others, count)] + rng.uniform(0.5, 1.5, (count, 1)).astype("f4") * shift
    )
    pairs = rng.choice(own, (2, count))
    first, second = frames[pairs[:, words[pairs[0]] != words[pairs[1]]]]
    mixed = first + rng.uniform(0.4, 0.6, (len(first), 1)).astype("f4") * (second - first)
    return equally_long(np.vstack([moved, mixed]))


def _word_of_labels(inventory: Inventory) -> np.ndarray:
    """A number from 1 up for each word, where words share no units; 0 for other labels."""
    numbers = {
        state.label: number
        for number, (entry, *_) in enumerate(inventory.lexicon.values(), 1)
        for unit in entry.phones
        for state in inventory.topology.units[unit]
    }
    return np.array([numbers.get(label, 0) for label in inventory.labels])
