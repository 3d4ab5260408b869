"""The pronunciation transducer, from units to one or more words with optional silences."""

from collections.abc import Sequence
from math import log

from asr.formats.lexicon import Lexicon
from asr.graph.compiled import Graph
from asr.graph.transducer import OTHER_SPEECH

START, BEFORE_FIRST, AFTER_WORD, BEFORE_NEXT, WITHIN_OTHER, PAUSE_IN_OTHER = range(6)
SILENCE_CHANCE = 0.5


def pronunciation(lexicon: Lexicon, symbols: Sequence[str], silence: str) -> Graph:
    """A word is put out on its first unit, which is how search learns where it starts.

    The pronunciations of OTHER_SPEECH are single units, of which it is any sequence.
    """
    ids = {symbol: number for number, symbol in enumerate(symbols, 1)}
    arcs = []
    for source, target in ((START, BEFORE_FIRST), (AFTER_WORD, BEFORE_NEXT)):
        arcs.append((source, target, 0, 0, -log(1 - SILENCE_CHANCE)))
        if silence in ids:
            arcs.append((source, target, ids[silence], 0, -log(SILENCE_CHANCE)))
    fresh = WITHIN_OTHER + 2 * (OTHER_SPEECH in lexicon)
    if OTHER_SPEECH in lexicon:
        loops = [(ids[unit], -log(chance)) for (unit,), chance in lexicon[OTHER_SPEECH]]
        for source in (WITHIN_OTHER, PAUSE_IN_OTHER):
            arcs += [(source, WITHIN_OTHER, unit, 0, cost) for unit, cost in loops]
        if silence in ids:  # one at a time, since many short silences cost less than a long one
            arcs.append((WITHIN_OTHER, PAUSE_IN_OTHER, ids[silence], 0, -log(SILENCE_CHANCE)))
        arcs.append((WITHIN_OTHER, AFTER_WORD, 0, 0, 0.0))
    for word, (name, alternatives) in enumerate(lexicon.items(), 1):
        end = WITHIN_OTHER if name == OTHER_SPEECH else AFTER_WORD
        for units, probability in alternatives:
            states = [*range(fresh, fresh + len(units) - 1), end]
            fresh += len(units) - 1
            for source in (BEFORE_FIRST, BEFORE_NEXT):
                arcs.append((source, states[0], ids[units[0]], word, -log(probability)))
            for source, target, unit in zip(states, states[1:], units[1:], strict=False):
                arcs.append((source, target, ids[unit], 0, 0.0))
    return Graph.of_arcs(arcs, {BEFORE_NEXT: 0.0})
