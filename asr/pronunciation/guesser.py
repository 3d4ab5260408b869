"""Phones from spelling alone, by a joint-sequence model: n-grams of letters with their phones.

The model is a transducer. A state is a history of graphones, and an arc reads a letter and writes
its phones. A state that has no arc for a graphone backs off to a shorter history, at a cost. A
guess is the shortest path through the composition of the spelling with this transducer. Words are
read from the end, since an ending such as -ITY decides the vowels before it.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from math import inf
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asr.formats.output import atomic_write
from asr.formats.text import StrPath
from asr.pronunciation.ngrams import Ngrams, pack, unpack

ENGLISH = Path(__file__).parent / "english" / "guesser.npz"
BEAM = 8.0
MOST_PATHS = 20
NEARLY_AS_LIKELY = 1.0  # in cost, so a second guess is at least a third as likely

Phones = tuple[str, ...]


class Graphone(NamedTuple):
    letter: str
    phones: Phones


EDGE = Graphone("", ())  # label 0, which comes before and after each word


class Guesser:
    """Each n-gram is an arc, from its history. One that has extensions is also a state."""

    def __init__(self, graphones: Sequence[Graphone], ngrams: Ngrams) -> None:
        """The graphones are sorted, and a label is an index into them."""
        self.graphones = graphones
        first = ngrams.first_extensions()
        labels = np.arange(-1, len(ngrams.costs) - 1, dtype=np.int32)
        targets = labels + 1
        is_state = np.diff(first) > 0
        for n, order in enumerate(ngrams.orders(), 1):
            suffixes = ngrams.suffixes[order]
            targets[order] = np.where(is_state[order], targets[order], targets[suffixes])
            if n > 1:
                labels[order] = labels[suffixes]
        # The search reads one number at a time, which is far quicker from a memoryview.
        self.first_arcs, self.labels, self.targets = first.data, labels.data, targets.data
        self.costs = ngrams.costs.data
        self.back_offs, self.back_off_costs = ngrams.suffixes.data, ngrams.back_off_costs.data
        self.start = self.targets[1]
        self._letters = [graphone.letter for graphone in graphones]

    def guess(self, spelling: str) -> list[Phones]:
        """The likeliest phones, and the next if they are nearly as likely."""
        paths = [path for path in self.shortest_paths(spelling) if path[0]][:2]
        return [phones for phones, cost in paths if cost <= paths[0][1] + NEARLY_AS_LIKELY]

    def shortest_paths(
        self, spelling: str, beam: float = BEAM, most: int = MOST_PATHS
    ) -> list[tuple[Phones, float]]:
        """Different phones with their costs, best first. Only states within the beam are built."""
        paths: dict[tuple[int, Phones], float] = {(self.start, ()): 0.0}
        for letter in [*reversed(spelling), EDGE.letter]:
            low = bisect_left(self._letters, letter)
            labels = range(low, low + self._letters.count(letter))
            longer: dict[tuple[int, Phones], float] = {}
            limit = inf
            for (state, phones), cost in nsmallest(most, paths.items(), itemgetter(1)):
                for arc, total in self._arcs(state, labels, cost, limit):
                    target = self.targets[arc] if letter else 0
                    path = target, self.graphones[self.labels[arc]].phones + phones
                    if total < min(limit, longer.get(path, inf)):
                        longer[path] = total
                        limit = min(limit, total + beam)
            paths = longer
        return sorted(((phones, cost) for (_, phones), cost in paths.items()), key=itemgetter(1))

    def _arcs(
        self, state: int, labels: range, cost: float, limit: float
    ) -> Iterator[tuple[int, float]]:
        """Each label's first arc on the way back to the empty history, and the cost after it."""
        found = set()
        while cost < limit:
            arc, end = self.first_arcs[state], self.first_arcs[state + 1]
            arc = bisect_left(self.labels, labels.start, arc, end)
            while arc < end and (label := self.labels[arc]) < labels.stop:
                if label not in found:
                    found.add(label)
                    if (total := cost + self.costs[arc]) < limit:
                        yield arc, total
                arc += 1
            if not state:
                return
            state, cost = self.back_offs[state], cost + self.back_off_costs[state]


def write_guesser(path: StrPath, graphones: Sequence[Graphone], ngrams: Ngrams) -> None:
    names = [" ".join([graphone.letter, *graphone.phones]) for graphone in graphones]
    with atomic_write(path) as file:
        np.savez_compressed(file, allow_pickle=False, graphones=names, **pack(ngrams))


def read_guesser(path: StrPath = ENGLISH) -> Guesser:
    with np.load(path) as arrays:
        names = [name.split(" ") for name in arrays["graphones"].tolist()]
        graphones = [Graphone(letter, tuple(phones)) for letter, *phones in names]
        return Guesser(graphones, unpack(arrays))
