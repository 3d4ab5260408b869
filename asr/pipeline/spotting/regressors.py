"""What speaks for or against a phrase that the built-in model finds: its fit and its context."""

from collections.abc import Mapping, Sequence

import numpy as np

from asr.pipeline.spotting.phrases import PHONE_SECONDS, Candidate
from asr.pipeline.spotting.windows import Window

MOST_PHONES = 13  # the fit has seen no longer phrase, so one that is longer counts as this long
NEAR, FAR = 0.12, 0.5  # the seconds on each side of a phrase in which a pause is looked for
STRETCH = 3  # phones, about a short word


def information(phones: Sequence[str], surprisals: Mapping[str, float]) -> float:
    """How unlikely these phones are to be said by chance, in nats."""
    return float(np.mean([surprisals[phone] for phone in phones])) * min(len(phones), MOST_PHONES)


def regressors(found: Candidate, window: Window, nats: float, step: float) -> np.ndarray:
    """`nats` is the phrase's information. The labels are laid out as by `CtcScorer`."""
    count = found.costs.shape[1] // 2  # of the phones and silence; the last label is a hesitation
    posteriors = np.exp(-found.costs[:, :-1]) + 1e-9
    posteriors /= posteriors.sum(axis=1, keepdims=True)
    spikes = np.zeros_like(posteriors[:, :count])
    spikes[:, 1:] = posteriors[:, count:]
    phones = posteriors[:, :count] + spikes
    labels = found.labels % (2 * count - 1)
    path = np.where(labels < count, labels, labels - count + 1)  # each frame's phone

    # A phone is doubted if it never spikes, and if its frames sound like others.
    rows = found.frames.start + np.flatnonzero(path[found.frames])
    firsts = np.flatnonzero(np.diff(path[rows], prepend=0))
    sizes, length = np.diff(firsts, append=len(rows)), min(len(firsts), MOST_PHONES)
    no_spike = -np.log(np.maximum.reduceat(spikes[rows, path[rows]], firsts))
    unlike = np.add.reduceat(-np.log(phones[rows, path[rows]]), firsts) / sizes
    fit = [
        *(doubt.mean() * times for doubt in (no_spike, unlike) for times in (1, length)),
        no_spike.max(),
        np.convolve(unlike, np.ones(STRETCH)).max(),
        found.costs[rows, found.labels[rows]].sum() / len(firsts),
        -(phones[rows] * np.log(phones[rows])).sum() / len(rows),  # high in noise, whatever is said
        np.log(step * len(rows) / (PHONE_SECONDS * len(firsts))),
        np.log1p(found.frames.stop - found.frames.start - len(rows)),  # pauses within it
    ]

    # Where a pause meets the phrase, it is not made of the parts of other words.
    silences, near, far = np.stack([phones[:, 0], path == 0]), round(NEAR / step), round(FAR / step)
    context = []
    for side, is_quiet_beyond in (
        (silences[:, : found.frames.start][:, ::-1], window.is_first),
        (silences[:, found.frames.stop :], window.is_last),
    ):
        whole = np.hstack([side, np.full((2, far), is_quiet_beyond)])
        context += [*whole[:, :near].mean(axis=1), *whole[:, :far].mean(axis=1)]
        context.append(1 if is_quiet_beyond else min(side.shape[1] / far, 1))  # how much is known
    return np.array([nats, *fit, *context], np.float32)
