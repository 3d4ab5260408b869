"""From a grammar's transducer to its acceptor, with each word class written out seldom.

The acceptor is made small while a class is still one symbol. Then one copy of a class serves all
the arcs that lead to the same state.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asr.errors import InputError
from asr.formats.text import StrPath
from asr.graph.binary import to_fst, to_graph, trimmed
from asr.graph.binding import minimize
from asr.graph.compiled import Graph
from asr.graph.openfst import symbol_ids
from asr.graph.simplify import MOST_ARCS, simplify
from asr.graph.transducer import FINAL, Transducer, WordClass


def acceptor_of(transducer: Transducer, words: Sequence[str], source: StrPath) -> Graph:
    ids, first_class = symbol_ids(words), len(words) + 1
    labels: dict[str | int | None, int] = {None: 0}
    labels.update(ids.items())
    labels |= {n: first_class + n for n, phrases in enumerate(transducer.classes) if phrases}
    arcs = [
        (arc.source, arc.target, label, label, arc.cost * transducer.weighted)
        for arc in transducer.arcs
        if (label := labels.get(arc.word)) is not None
    ]
    if (outline := trimmed(Graph.of_arcs(arcs, {FINAL: 0.0}))) is None:
        cause = "every path meets <VOID> or an empty list, or recurs for ever"
        raise InputError(source, f"allows no sentence: {cause}")
    outline = simplify(outline, source)
    if not transducer.weighted:
        outline = _equally_likely(outline)
    used = set(outline.labels[outline.labels >= first_class].tolist())
    classes = {label: _any_phrase(transducer.classes[label - first_class], ids) for label in used}
    return _written_out(outline, classes, source) if classes else outline


def _equally_likely(acceptor: Graph) -> Graph:
    """Every way on from a state gets the same chance."""
    ways = np.bincount(acceptor.sources, minlength=len(acceptor.finals)) + (acceptor.finals == 0)
    costs = np.log(ways, dtype=np.float32)
    return replace(acceptor, costs=costs[acceptor.sources], finals=acceptor.finals + costs)


def _any_phrase(phrases: WordClass, ids: dict[str, int]) -> Graph:
    """The minimal acceptor of equally likely phrases."""
    children: dict[tuple[int, int], int] = {}
    finals = {}
    for phrase in phrases:
        node = 0
        for word in phrase:
            node = children.setdefault((node, ids[word]), len(children) + 1)
        finals[node] = 0.0
    arcs = [(node, child, word, word, 0.0) for (node, word), child in children.items()]
    graph = to_graph(minimize(to_fst(Graph.of_arcs(arcs, finals))))
    return replace(graph, costs=(graph.sources == graph.start) * np.float32(math.log(len(phrases))))


def _written_out(outline: Graph, classes: dict[int, Graph], source: StrPath) -> Graph:
    inner = np.flatnonzero(np.isin(outline.labels, list(classes)))
    uses = list(zip(outline.labels[inner].tolist(), outline.targets[inner].tolist(), strict=True))
    if sum(len(classes[label].costs) for label, _ in set(uses)) > MOST_ARCS:
        raise InputError(source, f"with its lists written out, it has over {MOST_ARCS:,} arcs")
    states, entries = len(outline.finals), {}
    targets, labels = outline.targets.copy(), outline.labels.copy()
    parts: list[tuple[np.ndarray, ...]] = [(outline.sources, targets, labels, outline.costs)]
    for label, onward in dict.fromkeys(uses):
        graph = classes[label]
        entries[label, onward] = states + graph.start
        going_on = np.isin(graph.targets, graph.sources)
        ending = graph.finals[graph.targets] == 0
        for kept, ends in (
            (going_on, states + graph.targets),
            (ending, np.full_like(graph.targets, onward)),
        ):
            columns = states + graph.sources, ends, graph.labels, graph.costs
            parts.append(tuple(column[kept] for column in columns))
        states += len(graph.finals)
    targets[inner], labels[inner] = [entries[use] for use in uses], 0
    sources, targets, labels, costs = map(np.concatenate, zip(*parts, strict=True))
    finals = np.append(outline.finals, np.full(states - len(outline.finals), np.inf, np.float32))
    order = np.argsort(sources, kind="stable")
    sources, targets, labels, costs = (each[order] for each in (sources, targets, labels, costs))
    return Graph(sources, targets, labels, labels, costs, finals, outline.start)
