"""A fixed set of distorted examples, for a front end that is too slow to run at every step."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from asr.formats.lexicon import GARBAGE, SILENCE
from asr.frontend import AudioFrontEnd
from asr.frontend.spectra import stacked_rows
from asr.parallel import Workers
from asr.progress import progress
from asr.training.augmentation.augmenter import Augmenter
from asr.training.augmentation.distortion import AugmentationConfig
from asr.training.recordings import Recording

KEPT_PAUSE = 40  # spectra before and after the speech; longer pauses cost time and teach little
SHARD_FRAMES = 2_000

Labelled = tuple[Recording, np.ndarray]  # with a label for each spectrum
Examples = tuple[np.ndarray, np.ndarray, np.ndarray]  # frames, their labels, and lengths


def middle_labels(labels: np.ndarray, stack: int) -> np.ndarray:
    """From a label for each spectrum, one for each frame."""
    return labels[stacked_rows(np.array([len(labels)]), stack)[0][:, stack // 2]]


def draw_examples(
    sources: Sequence[Sequence[Labelled]],
    amounts: Iterable[float],
    front_end: AudioFrontEnd,
    labels: Sequence[str],
    config: AugmentationConfig,
    rng: np.random.Generator,
    workers: Workers,
) -> Examples:
    """About so many frames from each source. The sources lend each other their backgrounds."""
    silence, garbage = labels.index(SILENCE), labels.index(GARBAGE)
    recordings, targets = zip(
        *(_trimmed(*pair, silence) for own in sources for pair in own), strict=True
    )
    sizes, first, chosen = np.array([len(own) for own in targets]) / front_end.stack, 0, []
    for source, amount in zip(sources, amounts, strict=True):
        passes = int(amount // sizes[first : first + len(source)].sum()) + 1
        order = first + np.concatenate([rng.permutation(len(source)) for _ in range(passes)])
        chosen.append(order[: np.searchsorted(np.cumsum(sizes[order]), amount) + 1])
        first += len(source)
    numbers = np.concatenate(chosen)
    parts = np.array_split(
        numbers, min(int(sizes[numbers].sum() // SHARD_FRAMES) + 1, len(numbers))
    )
    augment = Augmenter(recordings, targets, front_end, silence, garbage, config)
    done = workers.map(partial(_draw, augment), [*zip(parts, rng.spawn(len(parts)), strict=True)])
    features, within, lengths = map(
        np.concatenate, zip(*progress(done, "Augmenting", len(parts)), strict=True)
    )
    return features, within[:, front_end.stack // 2], lengths


def _draw(augment: Augmenter, shard: tuple[np.ndarray, np.random.Generator]) -> Examples:
    return augment(*shard)


def _trimmed(recording: Recording, labels: np.ndarray, silence: int) -> Labelled:
    if not len(spoken := np.flatnonzero(labels != silence)):
        return recording, labels
    kept = slice(max(spoken[0] - KEPT_PAUSE, 0), spoken[-1] + KEPT_PAUSE)
    return replace(recording, spectra=recording.spectra[kept]), labels[kept]
