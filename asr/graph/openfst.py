"""The one place that imports pynini, and machines to and from AT&T text."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from asr.errors import AsrError, InputError
from asr.formats.att import TextFst, parse_att
from asr.formats.symbols import EPSILON
from asr.formats.text import StrPath, canonical, read_text

try:
    import pynini
except ImportError:
    raise AsrError(
        "this step builds a graph, which needs pynini; "
        "install it with `conda install -c conda-forge pynini`"
    ) from None

Arc = tuple[int, int, int, int, float]  # source, target, input id, output id, cost
_EXACT = 2.0**149  # makes every float32 a whole number, so that sums of costs are not rounded


def symbol_ids(names: Sequence[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(names, 1)}


def symbol_table(names: Sequence[str]) -> pynini.SymbolTable:
    table = pynini.SymbolTable()
    for number, name in enumerate([EPSILON, *names]):
        table.add_symbol(name, number)
    return table


def make_fst(arcs: Iterable[Arc], finals: Mapping[int, float]) -> pynini.Fst:
    """The machine that starts in state 0. Arcs of infinite cost are left out."""
    fst = pynini.Fst()
    fst.add_states(max(finals, default=0) + 1)
    fst.set_start(0)
    for source, target, read, written, cost in arcs:
        if (lacking := max(source, target) + 1 - fst.num_states()) > 0:
            fst.add_states(lacking)
        if cost < math.inf:
            fst.add_arc(source, pynini.Arc(read, written, cost, target))
    for state, cost in finals.items():
        fst.set_final(state, cost)
    return fst


def read_fst(
    path: StrPath, in_names: Sequence[str], out_names: Sequence[str] | None = None
) -> pynini.Fst:
    """An AT&T text file as a machine over the names' ids: an acceptor without `out_names`."""
    parsed = parse_att(read_text(path), path, acceptor=out_names is None)
    return compile_text(parsed, path, in_names, out_names)


def compile_text(
    parsed: TextFst,
    source: StrPath,
    in_names: Sequence[str],
    out_names: Sequence[str] | None = None,
) -> pynini.Fst:
    inputs = _label_ids([(arc.input, arc.line) for arc in parsed.arcs], in_names, source)
    outputs = inputs
    if out_names is not None:
        outputs = _label_ids([(arc.output, arc.line) for arc in parsed.arcs], out_names, source)
    arcs = (
        (arc.source, arc.target, read, written, arc.cost)
        for arc, read, written in zip(parsed.arcs, inputs, outputs, strict=True)
    )
    fst = make_fst(arcs, parsed.finals)
    if fst.copy().connect().num_states() == 0:
        raise InputError(source, "no path leads from the first line's state to a final state")
    check_no_negative_cycle(fst, source)
    return fst


def format_fst(
    fst: pynini.Fst, in_names: Sequence[str], out_names: Sequence[str] | None = None
) -> str:
    """Text for `fstcompile`, start state first; for `--acceptor` without `out_names`."""
    inputs = symbol_table(in_names)
    outputs = inputs if out_names is None else symbol_table(out_names)
    return fst.print(isymbols=inputs, osymbols=outputs, acceptor=out_names is None)


def check_no_negative_cycle(fst: pynini.Fst, source_name: StrPath) -> None:
    """Refuse a machine on which a shortest-path search would never end."""
    if fst.properties(pynini.ACYCLIC, True) == pynini.ACYCLIC:
        return
    arcs = [(s, arc.nextstate, float(arc.weight)) for s in fst.states() for arc in fst.arcs(s)]
    if any(cost < 0 for _, _, cost in arcs) and _has_negative_cycle(arcs, fst.num_states()):
        cause = "has a cycle whose costs add up to less than 0, so no path is the cheapest"
        raise InputError(source_name, cause)


def _has_negative_cycle(arcs: list[tuple[int, int, float]], states: int) -> bool:
    """Bellman-Ford from every state at once, stopping when the best predecessors form a loop."""
    leaving: list[list[tuple[int, int]]] = [[] for _ in range(states)]
    for source, target, cost in arcs:
        if cost < math.inf:
            leaving[source].append((target, int(cost * _EXACT)))
    distance = [0] * states
    predecessor: dict[int, int] = {}
    changed = set(range(states))
    work = 0
    while changed:
        sources, changed = sorted(changed), set()
        for source in sources:
            changed.discard(source)
            for target, cost in leaving[source]:
                if distance[source] + cost < distance[target]:
                    distance[target], predecessor[target] = distance[source] + cost, source
                    changed.add(target)
        work += len(sources)
        if work >= states:  # looking any more often would cost more than the search
            work = 0
            if _has_loop(predecessor):
                return True
    return _has_loop(predecessor)


def _has_loop(predecessor: dict[int, int]) -> bool:
    reached_from: dict[int, int] = {}
    for first in predecessor:
        state = first
        while state in predecessor and state not in reached_from:
            reached_from[state] = first
            state = predecessor[state]
            if reached_from.get(state) == first:
                return True
    return False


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
