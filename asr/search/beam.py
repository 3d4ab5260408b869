"""Viterbi search that follows only the promising states, so that large graphs stay cheap.

A token is one utterance's best way into one state. The tokens of all utterances advance together.
"""

from typing import NamedTuple

import numpy as np

from asr.batches import starts_of
from asr.graph.compiled import Graph
from asr.search.paths import Steps
from asr.search.prefixes import share_prefixes, words_at_their_starts
from asr.search.trellis import ranges

MOST_TOKENS = 2_500  # for one utterance and frame, in the first attempt
WIDE = 32  # a state with more arcs, such as a back-off state, follows only the cheap ones
MOST_SLOTS = 4_000_000  # states × utterances in one batch
# Frames in one batch, which bound the memory for the way back. Alignment needs few tokens.
MOST_FRAMES, MOST_ALIGNED_FRAMES = 6_000, 40_000
WIDENING = (1, 4, 16, np.inf)  # each is tried on the utterances that still have no path


class Tokens(NamedTuple):
    owners: np.ndarray
    states: np.ndarray
    scores: np.ndarray
    traces: np.ndarray  # where in the history the last arc is; -1 at the start

    def pick(self, chosen: np.ndarray) -> "Tokens":
        return Tokens(*(column[chosen] for column in self))


class Fan:
    """Some of a graph's arcs, by source state and then by cost."""

    def __init__(self, graph: Graph, chosen: np.ndarray) -> None:
        arcs = np.flatnonzero(chosen & np.isfinite(graph.costs))
        self.arcs = arcs[np.lexsort((graph.costs[arcs], graph.sources[arcs]))].astype(np.int32)
        self.costs = graph.costs[self.arcs].astype(float)
        self.targets = graph.targets[self.arcs].astype(np.intp)
        sources = graph.sources[self.arcs]
        self.counts = np.bincount(sources, minlength=len(graph.finals))
        self.firsts = starts_of(self.counts)
        self.wide = self.counts.max(initial=0) > WIDE
        self._keys = sources + 1j * self.costs  # complex numbers sort as pairs do

    def leaving(
        self, tokens: Tokens, limits: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each arc from these tokens: its token's number, its place here, and the new score.

        A state with many arcs follows only those that keep within its utterance's limit.
        """
        counts, firsts = self.counts[tokens.states], self.firsts[tokens.states]
        if self.wide and limits is not None:
            wide = tokens.pick(at := np.flatnonzero(counts > WIDE))
            dearest = wide.states.astype(complex)
            dearest.imag = limits[wide.owners] - wide.scores
            counts[at] = np.searchsorted(self._keys, dearest) - firsts[at]
        parents = np.arange(len(counts)).repeat(counts)
        places = ranges(firsts, counts)
        return parents, places, tokens.scores[parents] + self.costs[places]


class BeamSearch:
    def __init__(self, graph: Graph, columns: np.ndarray | None = None) -> None:
        word_costs = np.sort(graph.costs[graph.words > 0])
        self.word_cost = max(0.0, word_costs[len(word_costs) * 9 // 10]) if len(word_costs) else 0
        self.graph = graph = share_prefixes(graph, WIDE)
        self.emitting, self.epsilon = Fan(graph, graph.labels > 0), Fan(graph, graph.labels == 0)
        labels = graph.labels[self.emitting.arcs].astype(np.intp) - 1
        self.columns = labels if columns is None else columns[labels]

    def search(
        self,
        costs: np.ndarray,
        firsts: np.ndarray,
        lengths: np.ndarray,
        starts: np.ndarray | None = None,
        beam: float | None = None,
    ) -> tuple[np.ndarray, Steps]:
        """As `Viterbi.search`, for costs whose least in each frame is 0.

        With `starts`, each utterance searches its own separate part of the graph.
        """
        beams = np.full(len(lengths), beam) if beam else self._beams(costs, firsts, lengths)
        totals, steps = np.full(len(lengths), np.inf), []
        room, frames = len(lengths), MOST_ALIGNED_FRAMES
        if starts is None:
            room, frames = MOST_SLOTS // len(self.graph.finals) + 1, MOST_FRAMES
        for widening in WIDENING:
            waiting = np.flatnonzero(np.isinf(totals))
            while len(waiting):
                count = min(room, np.searchsorted(np.cumsum(lengths[waiting]), frames) + 1)
                batch, waiting = waiting[:count], waiting[count:]
                run = _Pass(self, beams[batch] * widening, MOST_TOKENS * widening, starts is None)
                begin = np.full(len(batch), self.graph.start) if starts is None else starts[batch]
                totals[batch], owners, arcs = run.search(
                    costs, firsts[batch], lengths[batch], begin
                )
                steps.append(Steps(batch[owners], self.graph.labels[arcs], self.graph.words[arcs]))
        return totals, words_at_their_starts(Steps.join(steps))

    def _beams(self, costs: np.ndarray, firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Scorers differ in scale, so the beam is what a few frames of a wrong label cost."""
        sampled = costs[firsts[:, None] + lengths[:, None] * np.arange(16) // 16]
        middle = sampled.shape[2] // 2
        wrong = np.partition(sampled, middle, axis=2)[:, :, middle].mean(axis=1)
        return 4 * wrong + self.word_cost + 10


class _Pass:
    """One batch, with one beam for each utterance."""

    def __init__(self, search: BeamSearch, beams: np.ndarray, most: float, shared: bool) -> None:
        self.graph, self.emitting, self.epsilon = search.graph, search.emitting, search.epsilon
        self.columns, self.beams, self.most = search.columns, beams, most
        self.stride = len(self.graph.finals) if shared else 0
        slots = len(self.graph.finals) + self.stride * (len(beams) - 1)
        self.best, self.holder = np.full(slots, np.inf), np.empty(slots, np.intp)
        self.arcs: list[np.ndarray] = []
        self.previous: list[np.ndarray] = []
        self.recorded = 0

    def search(
        self, costs: np.ndarray, firsts: np.ndarray, lengths: np.ndarray, starts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        count, graph = len(lengths), self.graph
        totals, last_traces = np.full(count, np.inf), np.full(count, -1)
        tokens = Tokens(np.arange(count), starts, np.zeros(count), np.full(count, -1))
        self.best[self._slots(tokens)] = 0
        tokens = self._follow_epsilons(tokens)
        flat, width, endings = costs.reshape(-1), costs.shape[1], set(lengths.tolist())
        limits = None
        for frame in range(lengths.max()):
            parents, places, scores = self.emitting.leaving(tokens, limits)
            owners = tokens.owners[parents]
            scores += flat[((firsts + frame) * width)[owners] + self.columns[places]]
            limits = self._limits(owners, scores)
            kept = np.flatnonzero(scores < limits[owners])
            tokens = self._follow_epsilons(
                self._enter(self.emitting, tokens, parents[kept], places[kept], scores[kept])
            )
            if frame + 1 in endings:
                ending = lengths[tokens.owners] == frame + 1
                ended, tokens = tokens.pick(ending), tokens.pick(~ending)
                scores = ended.scores + graph.finals[ended.states]
                np.minimum.at(totals, ended.owners, scores)
                won = np.isfinite(scores) & (scores == totals[ended.owners])
                last_traces[ended.owners[won]] = ended.traces[won]
        return totals, *self._trace(last_traces)

    def _slots(self, tokens: Tokens) -> np.ndarray:
        return tokens.owners * self.stride + tokens.states

    def _limits(self, owners: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """For each utterance, the score below which a token lives. `owners` is sorted."""
        bounds = np.searchsorted(owners, np.arange(len(self.beams) + 1))
        sizes, limits = np.diff(bounds), self.beams.astype(float)
        limits[sizes > 0] += np.minimum.reduceat(scores, bounds[:-1][sizes > 0])
        for owner in np.flatnonzero(sizes > self.most):
            own, most = scores[bounds[owner] : bounds[owner + 1]], int(self.most)
            limits[owner] = min(limits[owner], np.nextafter(np.partition(own, most)[most], np.inf))
        return limits

    def _enter(
        self, fan: Fan, tokens: Tokens, parents: np.ndarray, places: np.ndarray, scores: np.ndarray
    ) -> Tokens:
        """The tokens that these arcs make, where they beat all other ways into their state."""
        owners, states = tokens.owners[parents], fan.targets[places]
        slots = owners * self.stride + states
        before = self.best[slots]
        np.minimum.at(self.best, slots, scores)
        won = np.flatnonzero((scores < before) & (scores == self.best[slots]))
        self.holder[slots[won]] = won
        won = won[self.holder[slots[won]] == won]  # one of each tie
        self.arcs.append(fan.arcs[places[won]])
        self.previous.append(tokens.traces[parents[won]].astype(np.int32))
        self.recorded += len(won)
        traces = np.arange(self.recorded - len(won), self.recorded)
        return Tokens(owners[won], states[won], scores[won], traces)

    def _follow_epsilons(self, tokens: Tokens) -> Tokens:
        """Completes a frame's tokens, and clears the table of best scores for the next."""
        waves = [tokens]
        for _ in range(len(self.graph.finals)):  # no best path is longer; rounding cannot loop
            parents, places, scores = self.epsilon.leaving(tokens)
            if not len(places):
                break
            waves.append(tokens := self._enter(self.epsilon, tokens, parents, places, scores))
        tokens = Tokens(*map(np.concatenate, zip(*waves, strict=True)))
        slots = self._slots(tokens)
        current = np.flatnonzero(tokens.scores == self.best[slots])
        self.best[slots] = np.inf
        return tokens.pick(current[np.argsort(tokens.owners[current], kind="stable")])

    def _trace(self, traces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        arcs, previous = np.concatenate(self.arcs), np.concatenate(self.previous)
        owners = np.arange(len(traces))
        all_owners, all_arcs = [owners[:0]], [arcs[:0]]
        while len(owners := owners[traces >= 0]):
            traces = traces[traces >= 0]
            all_owners.append(owners)
            all_arcs.append(arcs[traces])
            traces = previous[traces]
        return np.concatenate(all_owners[::-1]), np.concatenate(all_arcs[::-1])
