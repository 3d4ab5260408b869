"""An n-gram model of graphones, by modified Kneser-Ney smoothing, with pruning."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asr.pronunciation.guesser import EDGE, Graphone
from asr.pronunciation.ngrams import Ngrams

FEWEST_USES = 4  # rarer graphones come from abbreviations and slips in the dictionary


@dataclass(frozen=True)
class Counts:
    """The n-grams, numbered as in `Ngrams`."""

    graphones: list[Graphone]
    histories: np.ndarray  # the n-gram without its last graphone
    suffixes: np.ndarray  # the n-gram without its first
    orders: np.ndarray
    uses: np.ndarray


def count(words: Sequence[Sequence[Graphone]], order: int) -> Counts:
    uses = Counter(graphone for word in words for graphone in word)
    graphones = [EDGE, *sorted(graphone for graphone in uses if uses[graphone] >= FEWEST_USES)]
    ids = {graphone: label for label, graphone in enumerate(graphones)}
    kept = [[EDGE, *word, EDGE] for word in words if all(graphone in ids for graphone in word)]
    labels = np.array([ids[graphone] for word in kept for graphone in word])
    places = np.concatenate([np.arange(len(word)) for word in kept])

    columns = [np.zeros((4, 1), int)]
    ending = np.zeros(len(labels), int)  # the longest n-gram so far that ends at each position
    for n in range(1, order + 1):
        at = np.flatnonzero(places >= n - 1)
        keys = ending[at - 1] * len(ids) + labels[at]
        found, first, which, times = np.unique(keys, True, True, True)
        numbers = sum(column.shape[1] for column in columns) + which
        columns.append(np.stack([found // len(ids), ending[at[first]], 0 * found + n, times]))
        ending[at] = numbers
    return Counts(graphones, *np.hstack(columns))


def smooth(counts: Counts, discount_scale: float, threshold: float) -> Ngrams:
    """Keeps the n-grams that add at least `threshold` to the words' log likelihood."""
    histories, suffixes, orders = counts.histories, counts.suffixes, counts.orders
    chances, spare = _kneser_ney(counts, discount_scale)
    kept = counts.uses * np.log(chances / (spare[histories] * chances[suffixes])) >= threshold
    kept |= orders <= 1
    for n in range(orders[-1], 1, -1):
        own = kept & (orders == n)
        kept[histories[own]] = kept[suffixes[own]] = True

    numbers = np.cumsum(kept) - 1
    histories, suffixes = numbers[histories[kept]], numbers[suffixes[kept]]
    chances = chances[kept]
    # Backing off shares out what a history's own n-grams leave, among the graphones that it lacks.
    left = 1 - np.bincount(histories[1:], chances[1:], len(chances))
    lacking = 1 - np.bincount(histories[1:], chances[suffixes[1:]], len(chances))
    back_off = np.log(lacking.clip(1e-9) / left.clip(1e-9))
    return Ngrams(histories, suffixes, -np.log(chances), back_off)


def _kneser_ney(counts: Counts, discount_scale: float) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's probability, and the share that it leaves to its suffix as a history."""
    size = len(counts.uses)
    # A shorter n-gram counts once for each graphone that it follows, if there is any.
    contexts = np.bincount(counts.suffixes, minlength=size)
    weights = np.where(contexts > 0, contexts, counts.uses)
    chances, spare = np.full(size, 1 / len(counts.graphones)), np.ones(size)
    for n in range(1, counts.orders[-1] + 1):
        own = np.flatnonzero(counts.orders == n)
        histories, weight = counts.histories[own], weights[own]
        taken = _discounts(weight, discount_scale)[weight.clip(max=3) - 1]
        totals = np.bincount(histories, weight)[histories]
        spare[histories] = np.bincount(histories, taken)[histories] / totals
        chances[own] = (weight - taken) / totals + spare[histories] * chances[counts.suffixes[own]]
    return chances, spare


def _discounts(weights: np.ndarray, scale: float) -> np.ndarray:
    """Chen and Goodman's estimates for counts of 1, 2, and 3 or more."""
    seen = np.bincount(weights, minlength=5)[1:5] + 1
    sizes = np.arange(1, 4)
    estimates = sizes - (sizes + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
    return np.clip(scale * estimates, 0.1, 0.98 * sizes)
