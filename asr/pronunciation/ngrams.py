"""A back-off n-gram model as arrays, and its packing into about a byte and a half an n-gram."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

COST_STEP = 0.125  # packed costs are multiples of this


class Ngrams(NamedTuple):
    """Number 0 is the empty n-gram. The rest are sorted by history, and then by last label.

    Every label has a unigram, and the history and suffix of every n-gram are in the model too.
    """

    histories: np.ndarray  # the n-gram without its last label
    suffixes: np.ndarray  # the n-gram without its first label
    costs: np.ndarray  # of the last label, after the history
    back_off_costs: np.ndarray  # of going on from the suffix instead

    def first_extensions(self) -> np.ndarray:
        """The n-grams with history `h` are those from `first[h]` up to `first[h + 1]`."""
        return _starts(np.bincount(self.histories[1:], minlength=len(self.histories)))

    def orders(self) -> list[slice]:
        """Where the unigrams are, the bigrams, and so on."""
        return _orders(self.first_extensions())


def pack(ngrams: Ngrams) -> dict[str, np.ndarray]:
    """Small numbers, which compress well.

    The suffix of ABC extends the suffix of AB, so its rank among those extensions names it.
    """
    first = ngrams.first_extensions()
    extensions = np.diff(first)
    ranks = ngrams.suffixes - first[ngrams.suffixes[ngrams.histories]]
    return {
        "extensions": extensions.astype(np.uint16),
        "ranks": ranks[first[1] :].astype(np.uint16),
        "costs": _steps(ngrams.costs),
        "back_off_costs": _steps(ngrams.back_off_costs[extensions > 0]),
    }


def unpack(arrays: Mapping[str, np.ndarray]) -> Ngrams:
    extensions = arrays["extensions"]
    first = _starts(extensions)
    histories, suffixes = np.zeros((2, len(extensions)), np.int32)
    histories[1:] = np.repeat(np.arange(len(extensions), dtype=np.int32), extensions)
    suffixes[first[1] :] = arrays["ranks"]
    for order in _orders(first)[1:]:
        suffixes[order] += first[suffixes[histories[order]]]
    step = np.float32(COST_STEP)
    back_off_costs = np.zeros(len(extensions), np.float32)
    back_off_costs[extensions > 0] = arrays["back_off_costs"] * step
    return Ngrams(histories, suffixes, arrays["costs"] * step, back_off_costs)


def _starts(extensions: np.ndarray) -> np.ndarray:
    return np.concatenate([[1], extensions], dtype=np.int32).cumsum(dtype=np.int32)


def _orders(first: np.ndarray) -> list[slice]:
    orders = [slice(1, first[1])]
    while orders[-1].stop < first[-1]:
        orders.append(slice(orders[-1].stop, first[orders[-1].stop]))
    return orders


def _steps(costs: np.ndarray) -> np.ndarray:
    return np.round(costs / COST_STEP).clip(0, 255).astype(np.uint8)
