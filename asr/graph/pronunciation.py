"""The pronunciation transducer, from units to one or more words with optional silences."""

from collections.abc import Sequence
from math import log

from asr.formats.lexicon import SILENCE, Lexicon
from asr.graph.compiled import Graph

START, BEFORE_FIRST, AFTER_WORD, BEFORE_NEXT = range(4)
SILENCE_CHANCE = 0.5


def pronunciation(lexicon: Lexicon, symbols: Sequence[str]) -> Graph:
    """A word is put out on its first unit, which is how search learns where it starts."""
    ids = {symbol: number for number, symbol in enumerate(symbols, 1)}
    arcs = []
    for source, target in ((START, BEFORE_FIRST), (AFTER_WORD, BEFORE_NEXT)):
        arcs.append((source, target, 0, 0, -log(1 - SILENCE_CHANCE)))
        if SILENCE in ids:
            arcs.append((source, target, ids[SILENCE], 0, -log(SILENCE_CHANCE)))
    fresh = BEFORE_NEXT + 1
    for word, alternatives in enumerate(lexicon.values(), 1):
        for units, probability in alternatives:
            states = [*range(fresh, fresh + len(units) - 1), AFTER_WORD]
            fresh += len(units) - 1
            for source in (BEFORE_FIRST, BEFORE_NEXT):
                arcs.append((source, states[0], ids[units[0]], word, -log(probability)))
            for source, target, unit in zip(states, states[1:], units[1:], strict=False):
                arcs.append((source, target, ids[unit], 0, 0.0))
    return Graph.of_arcs(arcs, {BEFORE_NEXT: 0.0})
