"""An equal graph in which words that begin alike share their first states.

A back-off state leads into every word at its full cost, so a beam would drop a rare word before
hearing any of it. In a tree, a branch costs what its cheapest word does, and the rest falls due
where the words part. The word is known only there; `WORD_START` marks where it began.
"""

import numpy as np

from asr.graph.compiled import Graph
from asr.search.paths import Steps

WORD_START = -1
MOST_SHARED_ARCS = 40  # along one word


def share_prefixes(graph: Graph, fewest_words: int) -> Graph:
    """Only at states that lead into more than `fewest_words`. Old states keep their numbers."""
    arcs = [graph.sources, graph.targets, graph.labels, graph.words, graph.costs]
    states, entries = len(graph.finals), (graph.words > 0) & np.isfinite(graph.costs)
    entries &= np.bincount(graph.sources[entries], minlength=states)[graph.sources] > fewest_words
    if not entries.any():
        return graph
    loops, onward = _links(graph)
    loop_labels = np.where(loops < 0, 0, graph.labels[loops])
    loop_costs = np.where(loops < 0, np.inf, graph.costs[loops])
    done, arcs = [[column[~entries] for column in arcs]], [column[entries] for column in arcs]
    for depth in range(MOST_SHARED_ARCS):
        sources, targets, labels, _, _ = arcs
        alone = np.where(onward[targets] < 0, np.arange(len(targets)), -1)
        groups = _groups(sources, labels, loop_labels[targets], loop_costs[targets], alone)
        shared = np.bincount(groups)[groups] > 1
        done.append([column[~shared] for column in arcs])
        sources, targets, labels, words, costs = (column[shared] for column in arcs)
        _, first, groups = np.unique(groups[shared], return_index=True, return_inverse=True)
        new, least = states + np.arange(len(first)), np.full(len(first), np.inf)
        states += len(new)
        np.minimum.at(least, groups, costs)
        marks, like = np.full(len(new), 0 if depth else WORD_START), targets[first]
        done.append([sources[first], new, labels[first], marks, least])
        own_loops = [new, new, loop_labels[like], np.zeros_like(new), loop_costs[like]]
        done.append([column[loops[like] >= 0] for column in own_loops])
        step = onward[targets]
        rest = costs - least[groups] + graph.costs[step]
        arcs = [new[groups], graph.targets[step], graph.labels[step], words, rest]
        if not len(new):
            break
    columns = [np.concatenate(parts) for parts in zip(*done, arcs, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    sources, targets, labels, words = (column[order].astype(np.int32) for column in columns[:4])
    finals = np.pad(graph.finals, (0, states - len(graph.finals)), constant_values=np.inf)
    return Graph(sources, targets, labels, words, columns[4][order], finals, graph.start)


def words_at_their_starts(steps: Steps) -> Steps:
    """Paths through a graph from `share_prefixes`, as they would be in the old one."""
    at = np.flatnonzero(steps.words)
    at = at[np.argsort(steps.utterances[at], kind="stable")]
    marks, words = np.flatnonzero(steps.words[at] == WORD_START), steps.words.copy()
    words[at[marks]], words[at[marks + 1]] = words[at[marks + 1]], 0
    return steps._replace(words=words)


def _links(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """For a state in a plain chain, its self-loop and its one arc onward; -1 where it has none."""
    states, looping = len(graph.finals), graph.sources == graph.targets
    loops, onward = np.full(states, -1), np.full(states, -1)
    loops[graph.sources[looping]] = np.flatnonzero(looping)
    onward[graph.sources[~looping]] = np.flatnonzero(~looping)
    plain = np.bincount(graph.sources, minlength=states) == 1 + (loops >= 0)
    plain[graph.sources[(graph.words > 0) | np.isinf(graph.costs)]] = False
    return loops, np.where(plain & np.isinf(graph.finals), onward, -1)


def _groups(*keys: np.ndarray) -> np.ndarray:
    """A number for each row, the same where all its keys are."""
    order = np.lexsort(keys)
    changes = np.any([key[order][1:] != key[order][:-1] for key in keys], axis=0)
    groups = np.zeros(len(order), np.intp)
    groups[order[1:]] = np.cumsum(changes)
    return groups
