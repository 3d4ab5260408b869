"""From the flat start's alignments to a scorer's labels and the duration model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from asr.acoustic.scorer import Backend, Scorer
from asr.batches import positions
from asr.formats.lexicon import GARBAGE, SILENCE, Lexicon
from asr.graph.topology import State, Topology, chain
from asr.training.alignment.flat_start import STATES
from asr.training.alignment.units import pronounceable, renamed, units_of
from asr.training.plan import Plan

EARLY_EXIT = 0.2  # of the chance to move on, where a frame is as long as a short phone
GARBAGE_STAY = 0.8


@dataclass(frozen=True, eq=False)
class Inventory:
    lexicon: Lexicon  # in phones
    labels: list[str]
    backoff: np.ndarray
    topology: Topology
    targets: list[np.ndarray]  # a label for every 10 ms of each utterance

    def word_of_labels(self) -> np.ndarray:
        """For whole-word units: a number from 1 up for each label's word, or 0 if it has none."""
        words = np.zeros(len(self.labels), int)
        for number, row in enumerate(self._rows, 1):
            words[row] = number
        return words

    def neighbours(self) -> np.ndarray:
        """For whole-word units: the labels before and after each, or at an edge itself."""
        found = np.tile(np.arange(len(self.labels)), (2, 1))
        for row in self._rows:
            found[0, row[1:]], found[1, row[:-1]] = row[:-1], row[1:]
        return found

    @property
    def _rows(self) -> list[list[int]]:
        """Each word's labels, in order."""
        ids, units = {label: at for at, label in enumerate(self.labels)}, self.topology.units
        return [
            [ids[state.label] for unit in entry.phones for state in units[unit]]
            for entry, *_ in self.lexicon.values()
        ]


def take_inventory(
    alignments: Sequence[np.ndarray],
    units: Sequence[str],
    phones_of: Mapping[str, str],
    lexicon: Lexicon,
    plan: Plan,
) -> Inventory:
    """`units` are those of the alignments. `lexicon` may have more, which then back off."""
    defaults = plan.defaults
    path, ends = np.concatenate(alignments), np.cumsum([len(part) for part in alignments])
    frame_units, states = np.divmod(path, STATES)
    begins = np.append(True, (np.diff(frame_units) != 0) | (np.diff(states) < 0))
    begins[ends[:-1]] = True
    examples = dict(zip(units, np.bincount(frame_units[begins], minlength=len(units)), strict=True))
    common = {unit for unit, count in examples.items() if count >= plan.fewest_examples}
    tied = {u: u if u in common else p for u, p in phones_of.items()}
    heard = {name for unit in units for name in (tied[unit], phones_of[unit])}
    lexicon = pronounceable(renamed(lexicon, tied), heard, needed=())
    # Plain phones are units too, so that a lexicon can add words later.
    kept = {*units_of(lexicon), *(phones_of[unit] for unit in units)} - {SILENCE}
    phones = {unit: phones_of.get(unit, unit) for unit in sorted(kept)} | {SILENCE: SILENCE}

    def label(unit: str, state: int) -> str:
        return unit if unit == SILENCE or defaults.states == 1 else f"{unit}_{state + 1}"

    general = {
        label(unit, state): label(phone, state)
        for unit, phone in phones.items()
        for state in range(defaults.states)
    }
    general |= {GARBAGE: GARBAGE} if defaults.garbage else {}
    ids = {name: number for number, name in enumerate(general)}
    if defaults.states != STATES:
        spans = np.diff([*np.flatnonzero(begins), len(path)])
        states = defaults.states * positions(spans) // spans.repeat(spans)
    table = np.array(
        [[ids[label(tied[u], state)] for state in range(defaults.states)] for u in units]
    )
    targets, backoff = table[frame_units, states], np.array([ids[g] for g in general.values()])
    stays = mean_stays(targets, begins, backoff)
    topology = {}
    for unit in phones:
        names = list(dict.fromkeys(label(unit, state) for state in range(defaults.states)))
        topology[unit] = unit_states(names, stays[[ids[name] for name in names]], defaults.stack)
    if defaults.garbage:  # a grammar's other speech can use it
        topology[GARBAGE], phones[GARBAGE] = chain([GARBAGE], GARBAGE_STAY), GARBAGE
    lexicon, targets_of_each = renamed(lexicon, phones), np.split(targets, ends[:-1])
    return Inventory(lexicon, list(ids), backoff, Topology(topology, phones), targets_of_each)


def mean_stays(targets: np.ndarray, begins: np.ndarray, backoff: np.ndarray) -> np.ndarray:
    """How many frames in a row each label lasts. `begins` marks frames that must start anew."""
    entered = targets[begins | np.append(True, np.diff(targets) != 0)]
    frames, visits = (np.bincount(part, minlength=len(backoff)) for part in (targets, entered))
    shared = backoff != np.arange(len(backoff))
    for counts in (frames, visits):
        np.add.at(counts, backoff[shared], counts[shared])
    return (frames + len(targets) / len(entered)) / (visits + 1)


def unit_states(labels: list[str], stays: np.ndarray, stack: int = 1) -> tuple[State, ...]:
    """At 10 ms a frame, a unit with one label still has three states, and so lasts 30 ms."""
    if len(labels) == 1 and stack == 1:
        labels, stays = labels * STATES, stays.repeat(STATES) / STATES
    loops = np.clip(1 - stack / stays, 0.1, 0.95).round(4).tolist()
    exits = [*[EARLY_EXIT * (stack > 1)] * (len(labels) - 1), 1]
    return tuple(State(n, p, (1 - p) * e) for n, p, e in zip(labels, loops, exits, strict=True))


def topology_for(scorer: Scorer, topology: Topology, fixed: bool, stack: int = 1) -> Topology:
    """With the scorer's own states, if it has any, and with self-loops of 0.5 if `fixed`."""
    units = topology.units
    if isinstance(scorer, Backend) and (loops := scorer.state_loops()) is not None:
        names = np.reshape(scorer.labels, loops.shape).tolist()
        units = {
            unit: unit_states(own, stack / (1 - stay), stack)
            for unit, own, stay in zip(units, names, loops, strict=True)
        }
    if fixed:
        units = {unit: chain([state.label for state in states]) for unit, states in units.items()}
    return Topology(units, topology.phones)
