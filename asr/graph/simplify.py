"""Making a user's acceptor smaller, by steps that always end and cannot make it explode."""

from asr.errors import InputError
from asr.formats.text import StrPath
from asr.graph.openfst import make_fst, pynini

MOST_ARCS = 2_000_000


def simplify(fst: pynini.Fst, source: StrPath) -> pynini.Fst:
    """The same sentences at the same costs, with no cycle of epsilons.

    Epsilons stay if removing them would more than double the arcs, as it would a back-off
    model's. Nothing is determinized: on a weighted cycle that need not end.
    """
    fst = fst.copy().connect()
    epsilons = [[arc.nextstate for arc in fst.arcs(s) if not arc.ilabel] for s in fst.states()]
    sizes = [fst.num_arcs(state) for state in fst.states()]
    skeleton = make_fst(((s, t, 0, 0, 0.0) for s, ends in enumerate(epsilons) for t in ends), {})
    cyclic = skeleton.properties(pynini.CYCLIC, True) == pynini.CYCLIC
    if _closures_fit(epsilons, sizes, MOST_ARCS if cyclic else 4 * sum(sizes) + 10_000):
        without = pynini.rmepsilon(fst)
        if cyclic or sum(map(without.num_arcs, without.states())) <= 2 * sum(sizes):
            fst = without
    elif cyclic:
        cause = f"removing its cycles of empty steps would take more than {MOST_ARCS:,} arcs"
        raise InputError(source, cause)
    # With label and cost as one symbol, minimizing just merges states that have the same future.
    encoder = pynini.EncodeMapper(fst.arc_type(), encode_labels=True, encode_weights=True)
    return fst.encode(encoder).minimize(allow_nondet=True).decode(encoder).arcsort()


def _closures_fit(epsilons: list[list[int]], sizes: list[int], budget: int) -> bool:
    """Whether removing epsilons would visit at most `budget` arcs."""
    for first in range(len(sizes)):
        reached, waiting = {first}, [first]
        while waiting:
            state = waiting.pop()
            budget -= sizes[state]
            if budget < 0:
                return False
            new = set(epsilons[state]) - reached
            reached |= new
            waiting += new
    return True
