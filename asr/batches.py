"""Utterances travel in batches: their frames end to end in one matrix, with their lengths."""

import numpy as np


def starts_of(lengths: np.ndarray) -> np.ndarray:
    return np.cumsum(lengths) - lengths


def positions(lengths: np.ndarray) -> np.ndarray:
    """Each frame's number within its own utterance."""
    return np.arange(lengths.sum()) - np.repeat(starts_of(lengths), lengths)


def around(lengths: np.ndarray, reach: int) -> np.ndarray:
    """For each frame, the rows from `reach` before it to `reach` after, within its utterance."""
    before = positions(lengths)[:, None]
    after = lengths.repeat(lengths)[:, None] - 1 - before
    return np.arange(len(before))[:, None] + np.clip(np.arange(-reach, reach + 1), -before, after)


def split(frames: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
    return np.split(frames, np.cumsum(lengths)[:-1])


def windows(
    lengths: np.ndarray, size: int, margin: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Utterances as overlapping pieces of at most `size` frames and two margins.

    Returns the pieces' rows, their lengths, and which of those rows are not in a margin.
    """
    counts = -(-lengths // size)
    whole, count, number = lengths.repeat(counts), counts.repeat(counts), positions(counts)
    first, stop = whole * number // count, whole * (number + 1) // count
    start = np.maximum(first - margin, 0)
    sizes = np.minimum(stop + margin, whole) - start
    places = start.repeat(sizes) + positions(sizes)
    kept = (first.repeat(sizes) <= places) & (places < stop.repeat(sizes))
    return starts_of(lengths).repeat(counts).repeat(sizes) + places, sizes, kept
