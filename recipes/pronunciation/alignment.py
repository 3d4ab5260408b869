"""Which phones each letter of a word stands for, found by expectation maximization.

A graphone is a letter with up to two phones: the X of BOX is K S, and the E of CAKE has none.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from asr.pronunciation.guesser import Graphone

Entry = tuple[str, tuple[str, ...]]  # a spelling and its phones

SIZES = range(3)  # how many phones a letter may have
ITERATIONS = 10


def align(entries: Sequence[Entry]) -> list[list[Graphone]]:
    """The likeliest graphones of each entry. One with too many phones, such as W, is left out."""
    letters = sorted({letter for spelling, _ in entries for letter in spelling})
    phones = sorted({phone for _, spoken in entries for phone in spoken})
    sounds = [(), *((one,) for one in phones), *((one, two) for one in phones for two in phones)]
    graphones = [Graphone(letter, sound) for letter in letters for sound in sounds]
    shapes = defaultdict(list)
    for spelling, spoken in entries:
        if len(spoken) <= SIZES[-1] * len(spelling):
            shapes[len(spelling), len(spoken)].append((spelling, spoken))
    lattices = [_lattice(group, letters, phones) for group in shapes.values()]

    chances = np.array([1.0 if len(graphone.phones) == 1 else 0.1 for graphone in graphones])
    for _ in range(ITERATIONS):
        counts = np.sum([_expected_counts(lattice, chances) for lattice in lattices], axis=0)
        chances = (counts + 1e-6) / counts.sum()
    # Whole numbers add up exactly, so a tie, as between the two Ls of BELL, always falls one way.
    costs = np.round(-1000 * np.log(chances))
    paths = (path for lattice in lattices for path in _best_paths(lattice, costs).tolist())
    return [[graphones[index] for index in path] for path in paths]


def _lattice(group: list[Entry], letters: list[str], phones: list[str]) -> list[np.ndarray]:
    """For each size, [letter, first phone, entry]: the graphone that starts there."""
    written = np.searchsorted(letters, [list(spelling) for spelling, _ in group]).T
    spoken = np.searchsorted(phones, [sounds for _, sounds in group]).T
    count = len(phones)
    silent = np.zeros((len(spoken) + 1, len(group)), int)
    pairs = 1 + count + spoken[:-1] * count + spoken[1:]
    first = written[:, None] * (1 + count + count**2)
    return [(first + sound).astype(np.int32) for sound in (silent, 1 + spoken, pairs)]


def _expected_counts(lattice: list[np.ndarray], chances: np.ndarray) -> np.ndarray:
    """The forward-backward algorithm, over entries of one shape at once."""
    length, places, entries = lattice[0].shape
    arcs = [chances[graphones] for graphones in lattice]
    forward, backward = np.zeros((2, length + 1, places, entries))
    forward[0, 0] = backward[-1, -1] = 1
    for letter, last in zip(range(length), reversed(range(length)), strict=True):
        for size in SIZES:
            forward[letter + 1, size:] += forward[letter, : places - size] * arcs[size][letter]
            backward[last, : places - size] += backward[last + 1, size:] * arcs[size][last]
    counts = np.zeros(len(chances))
    for size in SIZES:
        shares = forward[:-1, : places - size] * arcs[size] * backward[1:, size:] / backward[0, 0]
        counts += np.bincount(lattice[size].ravel(), shares.ravel(), len(chances))
    return counts


def _best_paths(lattice: list[np.ndarray], costs: np.ndarray) -> np.ndarray:
    """The Viterbi algorithm. Gives [entry, letter]: the graphone."""
    length, places, entries = lattice[0].shape
    best = np.full((places, entries), np.inf)
    best[0] = 0
    sizes = []
    for letter in range(length):
        ways = np.full((len(SIZES), places, entries), np.inf)
        for size in SIZES:
            ways[size, size:] = best[: places - size] + costs[lattice[size][letter]]
        sizes.append(ways.argmin(0))
        best = ways.min(0)
    paths, place = np.zeros((entries, length), int), np.full(entries, places - 1)
    for letter in reversed(range(length)):
        chosen = sizes[letter][place, np.arange(entries)]
        place -= chosen
        for size in SIZES:
            own = np.flatnonzero(chosen == size)
            paths[own, letter] = lattice[size][letter, place[own], own]
    return paths
