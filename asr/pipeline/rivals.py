"""Other words that fit the same speech, which the best path must beat to be trusted."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from asr.batches import around
from asr.search.paths import Paths, WordFrames

# The second search pays for each second in which it stays with the best path, and so finds rivals
# that come that near. A long sentence pays less, since rivals that win together share one margin.
HANDICAP, SHARED_HANDICAP = 30.0, 90.0  # for every word, and divided among a sentence's words
REACH_SECONDS = 0.08  # a label counts as the best path's for so long before and after it


class Rivals(NamedTuple):
    runner_up: Paths | None = None  # another sentence of the grammar, if one comes near
    looped: Paths | None = None  # the best paths when the same words may come in any order


NO_RIVALS = Rivals()  # for words that were given, and not chosen


def runner_up(
    search: Callable[[np.ndarray, np.ndarray], Paths],
    best: Paths,
    costs: np.ndarray,
    lengths: np.ndarray,
    scale: float,
    step: float,
    unjudged: np.ndarray,
) -> Paths:
    """Searches again with a handicap on the best paths' labels, and gives the true costs.

    A two-best search would be exact, but this one runs at the speed of the first, in any engine.
    """
    rows, owners = np.flatnonzero(~unjudged), np.arange(len(lengths)).repeat(lengths)[~unjudged]
    near = best.labels[around(lengths, max(round(REACH_SECONDS / step), 1))[rows]]
    sizes = np.bincount(best.word_utterances, minlength=len(lengths)).clip(1)
    handicaps = (step / scale * (HANDICAP + SHARED_HANDICAP / sizes)).astype(np.float32)[owners]
    harder = costs.copy()
    harder[rows[:, None], near] += handicaps[:, None]
    found = search(harder, lengths)
    paid = handicaps * (near == found.labels[rows, None]).any(axis=1)
    totals = np.bincount(owners, paid, len(lengths))
    return replace(found, costs=found.costs - totals)


def unless_same(best: Paths, rival: Paths, answer: Callable[[list[int]], object | None]) -> Paths:
    """Without the rival paths whose words give the same answer as the best path's."""
    costs = rival.costs.copy()
    for at in np.flatnonzero(np.isfinite(lead(best, rival))):
        if (own := answer(best.sentences[at])) and own == answer(rival.sentences[at]):
            costs[at] = np.inf
    return replace(rival, costs=costs)


def lead(best: Paths, rival: Paths) -> np.ndarray:
    """How much dearer each of the rival paths is; infinite where it has the same words."""
    differ = [one != other for one, other in zip(best.sentences, rival.sentences, strict=True)]
    leads = np.full(len(differ), np.inf)
    return np.subtract(rival.costs, best.costs, leads, where=differ & np.isfinite(best.costs))


def margins(best: Paths, frames: WordFrames, rival: Paths, rival_frames: WordFrames) -> np.ndarray:
    """For each word, its lead over the rival's. The words that are replaced share their path's."""
    theirs = np.full(len(best.labels), -1)
    theirs[rival_frames.rows] = rival.words[rival_frames.owners]
    votes = np.where(theirs[frames.rows] == best.words[frames.owners], 1, -1)
    replaced, owners = np.bincount(frames.owners, votes, len(best.words)) < 0, best.word_utterances
    shares = lead(best, rival) / np.bincount(owners, replaced, len(best.costs)).clip(1)
    return np.where(replaced, shares[owners].clip(0), np.inf)
