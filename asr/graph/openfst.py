"""Machines to and from OpenFst's AT&T text."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from asr.errors import InputError
from asr.formats.att import TextFst, parse_att
from asr.formats.symbols import EPSILON
from asr.formats.text import StrPath, canonical, read_text
from asr.graph.binary import to_graph, trimmed
from asr.graph.binding import Fst
from asr.graph.compiled import Graph
from asr.graph.cycles import check_no_negative_cycle


def symbol_ids(names: Sequence[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(names, 1)}


def read_fst(
    path: StrPath, in_names: Sequence[str], out_names: Sequence[str] | None = None
) -> Graph:
    """An AT&T text file as a machine over the names' ids: an acceptor without `out_names`."""
    parsed = parse_att(read_text(path), path, acceptor=out_names is None)
    return compile_text(parsed, path, in_names, out_names)


def compile_text(
    parsed: TextFst,
    source: StrPath,
    in_names: Sequence[str],
    out_names: Sequence[str] | None = None,
) -> Graph:
    inputs = _label_ids([(arc.input, arc.line) for arc in parsed.arcs], in_names, source)
    outputs = inputs
    if out_names is not None:
        outputs = _label_ids([(arc.output, arc.line) for arc in parsed.arcs], out_names, source)
    arcs = [
        (arc.source, arc.target, read, written, arc.cost)
        for arc, read, written in zip(parsed.arcs, inputs, outputs, strict=True)
    ]
    graph = Graph.of_arcs(arcs, parsed.finals)
    if (useful := trimmed(graph)) is None:
        raise InputError(source, "no path leads from the first line's state to a final state")
    check_no_negative_cycle(useful, source)
    return useful


def format_fst(
    fst: Fst | Graph, in_names: Sequence[str], out_names: Sequence[str] | None = None
) -> str:
    """Text for `fstcompile`, start state first; for `--acceptor` without `out_names`."""
    graph = fst if isinstance(fst, Graph) else to_graph(fst)
    columns = [graph.sources, graph.targets, np.array([EPSILON, *in_names], object)[graph.labels]]
    if out_names is not None:
        columns.append(np.array([EPSILON, *out_names], object)[graph.words])
    lines: list[list[str]] = [[] for _ in graph.finals]
    for *fields, cost in zip(*(column.tolist() for column in (*columns, graph.costs)), strict=True):
        lines[fields[0]].append(_line(fields, cost))
    for state in np.flatnonzero(graph.finals < np.inf).tolist():
        lines[state].append(_line([state], graph.finals[state]))
    lines.insert(0, lines.pop(graph.start))
    return "".join(line for own in lines for line in own)


def _line(fields: list[object], cost: float) -> str:
    """Nine digits are what a float32 needs to be read back exactly."""
    return "\t".join(map(str, fields)) + (f"\t{cost:.9g}\n" if cost else "\n")


def _label_ids(labels: list[tuple[str, int]], names: Sequence[str], source: StrPath) -> list[int]:
    """The id of each (label, line). Letter case counts only where it tells two names apart."""
    exact = {**symbol_ids(names), EPSILON: 0}
    uses = Counter(map(canonical, names))
    loose = {canonical(name): exact[name] for name in names if uses[canonical(name)] == 1}
    ids = {
        label: exact.get(label, loose.get(canonical(label), -1))
        for label in dict.fromkeys(label for label, _ in labels)
    }
    if unknown := [label for label, number in ids.items() if number < 0]:
        line = next(line for label, line in labels if label == unknown[0])
        raise InputError(source, f"unknown symbols: {' '.join(unknown)}", line)
    return [ids[label] for label, _ in labels]
