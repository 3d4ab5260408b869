"""What an acceptor allows, found by walking its arcs and not by OpenFst."""

import math
from collections import defaultdict


def walk(graph, words, choices):
    """The cost of each sentence, up to their length, whose i-th word is among `choices[i]`."""
    leaving = defaultdict(list)
    columns = graph.sources, graph.labels, graph.targets, graph.costs
    for source, label, *onward in zip(*(column.tolist() for column in columns), strict=True):
        leaving[source, words[label - 1] if label else None].append(onward)
    best, waiting = {}, [((), graph.start, 0.0)]
    while waiting:
        said, state, cost = waiting.pop()
        if cost < best.get((said, state), math.inf):
            best[said, state] = cost
            for word in (None, *(choices[len(said)] if len(said) < len(choices) else ())):
                longer = (*said, word) if word else said
                waiting += [(longer, to, cost + step) for to, step in leaving[state, word]]
    found = {}
    for (said, state), cost in best.items():
        if (total := cost + float(graph.finals[state])) < found.get(" ".join(said), math.inf):
            found[" ".join(said)] = total
    return found


def sentences(grammar, longest=4):
    return walk(grammar.acceptor, grammar.words, [grammar.words] * longest)


def cost_of(graph, words, sentence):
    return walk(graph, words, [[word] for word in sentence]).get(" ".join(sentence), math.inf)


def accepts(grammar, text):
    return cost_of(grammar.acceptor, grammar.words, text.upper().split()) < math.inf


def random_sentences(grammar, rng, count):
    graph = grammar.acceptor
    firsts = graph.sources.searchsorted(range(len(graph.finals) + 1)).tolist()
    for _ in range(count):
        state, words = graph.start, []
        while (
            arc := rng.randrange(
                firsts[state], firsts[state + 1] + int(graph.finals[state] < math.inf)
            )
        ) < firsts[state + 1]:
            words += [grammar.words[graph.labels[arc] - 1]] if graph.labels[arc] else []
            state = graph.targets[arc]
        yield words


def slots(grammar, text):
    return {name: slot.value for name, slot in grammar.meaning(text.upper().split()).slots.items()}
