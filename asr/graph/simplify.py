"""Making a user's acceptor smaller, by steps that always end and cannot make it explode."""

from collections import defaultdict

from asr.errors import InputError
from asr.formats.text import StrPath
from asr.graph.openfst import make_fst, pynini

MOST_ARCS = 2_000_000


def simplify(fst: pynini.Fst, source: StrPath) -> pynini.Fst:
    """The same sentences at the same costs, with no cycle of epsilons."""
    return _minimized(_with_few_epsilons(fst.copy().connect(), source)).arcsort()


def _with_few_epsilons(fst: pynini.Fst, source: StrPath) -> pynini.Fst:
    """Epsilons stay if removing them would more than double the arcs, as in a back-off model."""
    epsilons = [[arc.nextstate for arc in fst.arcs(s) if not arc.ilabel] for s in fst.states()]
    skeleton = make_fst(((s, t, 0, 0, 0.0) for s, ends in enumerate(epsilons) for t in ends), {})
    cyclic = skeleton.properties(pynini.CYCLIC, True) == pynini.CYCLIC
    if _closures_fit(fst, epsilons, MOST_ARCS if cyclic else _budget(fst)):
        without = pynini.rmepsilon(fst)
        return without if cyclic or _size(without) <= 2 * _size(fst) else fst
    if cyclic:
        cause = f"removing its cycles of empty steps would take more than {MOST_ARCS:,} arcs"
        raise InputError(source, cause)
    return fst


def _minimized(fst: pynini.Fst) -> pynini.Fst:
    """Shares the beginnings and endings of sentences, where that is cheap and saves arcs.

    Label and cost count as one symbol, because weighted determinization need not end. Do not
    skip it with `minimize(allow_nondet=True)`, which can change the sentences.
    """
    encoder = pynini.EncodeMapper(fst.arc_type(), encode_labels=True, encode_weights=True)
    encoded = fst.copy().encode(encoder)
    if not _subsets_fit(encoded, _budget(fst)):
        return fst
    return min(pynini.determinize(encoded).minimize().decode(encoder), fst, key=_size)


def _size(fst: pynini.Fst) -> int:
    return sum(map(fst.num_arcs, fst.states()))


def _budget(fst: pynini.Fst) -> int:
    return 4 * _size(fst) + 10_000


def _closures_fit(fst: pynini.Fst, epsilons: list[list[int]], budget: int) -> bool:
    """Whether removing epsilons would visit at most `budget` arcs."""
    for first in fst.states():
        reached, waiting = {first}, [first]
        while waiting:
            state = waiting.pop()
            budget -= fst.num_arcs(state)
            if budget < 0:
                return False
            new = set(epsilons[state]) - reached
            reached |= new
            waiting += new
    return True


def _subsets_fit(fst: pynini.Fst, budget: int) -> bool:
    """Whether determinizing would visit at most `budget` arcs."""
    waiting = [frozenset([fst.start()])]
    reached = set(waiting)
    while waiting:
        targets = defaultdict(set)
        for state in waiting.pop():
            budget -= fst.num_arcs(state)
            for arc in fst.arcs(state):
                targets[arc.ilabel].add(arc.nextstate)
        if budget < 0:
            return False
        new = set(map(frozenset, targets.values())) - reached
        reached |= new
        waiting += new
    return True
