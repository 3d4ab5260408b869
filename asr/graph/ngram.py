"""Estimating a bigram from transcripts, and any back-off n-gram model as an acceptor."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from asr.formats.arpa import END, IMPOSSIBLE, START, NGram, NGramModel
from asr.graph.binary import trimmed
from asr.graph.compiled import Graph
from asr.graph.openfst import symbol_ids

DISCOUNT = 0.75  # taken from each pair's count; chosen on held-out speakers of AN4's training set
UNIGRAM_PRIOR = 1.0  # added to each word's count, so that unseen words are possible


def estimate_bigram(transcripts: Iterable[Sequence[str]], vocabulary: Iterable[str]) -> NGramModel:
    """Interpolated Kneser-Ney. Each transcript is a sequence of words.

    Any string of vocabulary words is possible. The discount is fixed, because the usual
    estimate from counts of counts breaks down on a few sentences.
    """
    pairs = Counter(pair for words in transcripts for pair in pairwise([START, *words, END]))
    predecessors = Counter(word for _, word in pairs)
    words = dict.fromkeys([END, *vocabulary, *predecessors])
    total = len(pairs) + UNIGRAM_PRIOR * len(words)
    unigram = {word: (predecessors[word] + UNIGRAM_PRIOR) / total for word in words}

    seen = Counter(history for history, _ in pairs.elements())
    followers = Counter(history for history, _ in pairs)
    spared = {history: DISCOUNT * followers[history] / seen[history] for history in seen}

    probabilities: dict[NGram, float] = {(START,): IMPOSSIBLE}
    probabilities |= {(word,): math.log10(share) for word, share in unigram.items()}
    for (history, word), count in sorted(pairs.items()):
        share = (count - DISCOUNT) / seen[history] + spared[history] * unigram[word]
        probabilities[history, word] = math.log10(share)
    return NGramModel(probabilities, {(history,): math.log10(spared[history]) for history in seen})


def acceptor(model: NGramModel, words: Sequence[str]) -> Graph | None:
    """One state a history, with an epsilon arc that backs off to a shorter history.

    N-grams with a word that is not in `words` are left out. A path may back off although the
    longer n-gram exists, so a sentence's cost can be below the model's, never above it.
    Returns None if no sentence can end.
    """
    ids = symbol_ids(words)
    ngrams = {
        ngram: probability
        for ngram, probability in model.probabilities.items()
        if all(word in ids for word in ngram[ngram[0] == START : len(ngram) - (ngram[-1] == END)])
    }
    states: dict[NGram, int] = {(START,): 0, (): 1}
    for ngram in list(ngrams):
        history = ngram[:-1]
        while history not in states:
            states[history] = len(states)
            if history not in ngrams:  # pruning can remove an n-gram yet keep its continuations
                ngrams[history] = model.log10(history[-1], history[:-1])
            history = history[:-1]
    longest_history = max(map(len, model.probabilities), default=1) - 1

    def backoff(history: NGram) -> float:
        return _cost(model.backoffs.get(history, 0.0)) if len(history) <= longest_history else 0.0

    def arc(
        source: int, label: int, cost: float, history: NGram
    ) -> tuple[int, int, int, int, float]:
        while history not in states:  # nothing follows it, so back off at once
            cost, history = cost + backoff(history), history[1:]
        return source, states[history], label, label, cost

    arcs = [
        arc(state, 0, backoff(history), history[1:]) for history, state in states.items() if history
    ]
    finals = {}
    for ngram, probability in ngrams.items():
        if ngram[-1] == END:
            finals[states[ngram[:-1]]] = _cost(probability)
        elif ngram[-1] != START:
            arcs.append(arc(states[ngram[:-1]], ids[ngram[-1]], _cost(probability), ngram))
    return trimmed(Graph.of_arcs(arcs, finals)) if finals else None


def _cost(log10: float) -> float:
    return math.inf if log10 <= IMPOSSIBLE else -log10 * math.log(10)
