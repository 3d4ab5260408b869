"""The graph of some phrases among other speech, and the places where its search finds them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from asr.batches import starts_of
from asr.formats.lexicon import Pronunciation
from asr.graph.compiled import Graph
from asr.graph.topology import State
from asr.graph.transducer import OTHER_SPEECH
from asr.models.vocabulary import Vocabulary
from asr.pipeline.decoder import Decoder
from asr.pipeline.rivals import NO_RIVALS
from asr.search.paths import Paths, WordFrames

# Both are for each state of a phrase. The bonus lets a phrase that fits badly win over other
# speech, so that its confidence decides. A window that no phrase fits at all is not searched.
BONUS, MOST_SHORTFALL = 1.0, 2.2
OTHER_UNIT_COST = 5.5  # more than in a grammar, or other speech takes the end of a long last phone
PHONE_SECONDS = 0.12  # the least for a unit, since the self-loops of CTC say nothing of durations


class Candidate(NamedTuple):
    """A phrase on the best path through a window."""

    phrase: int
    window: int
    frames: slice  # within the window
    costs: np.ndarray  # the window's, as log probabilities against each frame's best
    labels: np.ndarray  # the path through the window
    confidence: Callable[[], float]  # that it would have as an utterance by itself

    def seconds(self, step: float) -> tuple[float, float]:
        return step * self.frames.start, step * self.frames.stop


class Phrases:
    def __init__(self, vocabulary: Vocabulary, phrases: Sequence[Sequence[str]]) -> None:
        from asr.graph.compose import Composer

        model, words = vocabulary.model, [word for phrase in phrases for word in phrase]
        vocabulary.check(words)
        lexicon, sizes = vocabulary.lexicon([OTHER_SPEECH, *words]), [*map(len, phrases)]
        units, columns = model.topology.units, {x: n for n, x in enumerate(model.scorer.labels)}
        # For each phrase, word and pronunciation: the labels that every path through it takes.
        self._chains = [
            [
                [[columns[x] for u in way.phones for x in _required(units[u])] for way in ways]
                for ways in map(lexicon.__getitem__, phrase)
            ]
            for phrase in phrases
        ]
        self._states = [sum(min(map(len, ways)) for ways in own) for own in self._chains]
        step = model.front_end.frame_seconds
        times = {
            u: max(step * sum(1 / (1 - s.stay) for s in units[u]), PHONE_SECONDS) for u in units
        }
        # Each phrase's quickest pronunciation, and how long that usually takes.
        quickest = {
            word: min(
                (way.phones for way in ways), key=lambda own: sum(map(times.__getitem__, own))
            )
            for word, ways in lexicon.items()
        }
        self.units = [[unit for word in phrase for unit in quickest[word]] for phrase in phrases]
        self.seconds = [sum(times[unit] for unit in own) for own in self.units]

        # Each use of a word has a symbol of its own, so that a phrase's first word names it.
        chance = float(np.exp(-OTHER_UNIT_COST / model.calibration.scale))
        symbols = {OTHER_SPEECH: tuple(Pronunciation(u, chance) for u, _ in lexicon[OTHER_SPEECH])}
        symbols |= {f"{word} {at}": lexicon[word] for at, word in enumerate(words)}
        composer = Composer(model.scorer.labels, model.topology, symbols)
        costs = [-BONUS * states / model.calibration.scale for states in self._states]
        graph = composer.compose(_loop(sizes, costs))
        self._decoder = Decoder.of_graph(model, graph, list(symbols))
        self._sizes = sizes
        self._begun_by = {1 + at: n for n, at in enumerate(starts_of(np.array(sizes)).tolist())}

    def possible(self, costs: np.ndarray) -> np.ndarray:
        """Whether a window (T, labels), or each of several (T, labels, windows), is worth a search.

        A phrase costs at least as much as the best frame for each of its states, taken in order.
        """

        def after(best: np.ndarray, label: int) -> np.ndarray:
            return np.minimum.accumulate(best + costs[:, label])

        found = np.zeros(costs.shape[2:], bool)
        for words, states in zip(self._chains, self._states, strict=True):
            best = np.zeros_like(costs[:, 0])
            for ways in words:
                best = reduce(np.minimum, (reduce(after, chain, best) for chain in ways))
            found |= self._decoder.calibration.scale * best[-1] < MOST_SHORTFALL * states
        return found

    def candidates(self, costs: np.ndarray, lengths: np.ndarray) -> Iterator[Candidate]:
        """`costs` holds windows end to end, and is relative."""
        decoder, firsts = self._decoder, starts_of(lengths)
        paths = decoder.engine.search(costs, lengths)
        frames = WordFrames(paths, lengths, decoder.silent, wildcard=0)
        for at, word in enumerate(paths.words.tolist()):
            if (phrase := self._begun_by.get(word)) is not None:
                window, end = int(paths.word_utterances[at]), at + self._sizes[phrase]
                rows = slice(first := firsts[window], first + lengths[window])
                own = slice(int(paths.word_frames[at]), int(frames.ends[end - 1]))
                yield Candidate(
                    phrase,
                    window,
                    slice(own.start - int(first), own.stop - int(first)),
                    decoder.calibration.scale * costs[rows],
                    paths.labels[rows],
                    partial(self._confidence, paths, costs, own, slice(at, end)),
                )

    def _confidence(self, paths: Paths, costs: np.ndarray, rows: slice, words: slice) -> float:
        starts = paths.word_frames[words] - rows.start
        alone = Paths(np.zeros(1), paths.labels[rows], paths.words[words], 0 * starts, starts)
        evidence = self._decoder.evidence(
            alone, costs[rows], np.array([len(alone.labels)]), NO_RIVALS
        )
        return float(evidence.confidences(self._decoder.calibration)[1][0])


def _loop(sizes: Sequence[int], costs: Sequence[float]) -> Graph:
    """Any sequence of symbol 1, which is other speech, and of phrases of so many words."""
    arcs, word = [(0, 0, 1, 1, 0.0)], 2
    for size, cost in zip(sizes, costs, strict=True):
        states = [0, *range(word, word + size - 1), 0]
        arcs += [(states[n], states[n + 1], word + n, word + n, cost / size) for n in range(size)]
        word += size
    return Graph.of_arcs(arcs, {0: 0.0})


def _required(states: Sequence[State]) -> list[str]:
    """The labels of those states of a unit that cannot be skipped."""
    first = max((at for at, state in enumerate(states) if state.enter), default=0)
    last = min(at for at, state in enumerate(states) if state.leave)
    return [state.label for state in states[first : last + 1]]
