"""A model's units and their states: what the duration transducer is made from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from asr.formats.lexicon import SILENCE

EDGE = "#"  # the neighbour of a word's first or last phone


class State(NamedTuple):
    """After a frame here the unit stays, is left, or with the remaining chance moves on."""

    label: str
    stay: float
    leave: float
    enter: float = 0.0  # the chance that the unit starts here, and not in its first state


@dataclass(frozen=True)
class Topology:
    units: dict[str, tuple[State, ...]]  # each one's states, from left to right
    phones: dict[str, str]  # the phone that each unit stands for
    silence: str = SILENCE  # the unit that is not speech, if the model has it

    @classmethod
    def of_phones(cls, units: dict[str, tuple[State, ...]]) -> "Topology":
        """Where each unit is a phone, whatever its context."""
        return cls(units, {unit: unit for unit in units})

    @property
    def silent_labels(self) -> set[str]:
        return {state.label for state in self.units.get(self.silence, ())}

    @property
    def speech_units(self) -> list[str]:
        return [unit for unit in self.units if unit != self.silence]

    def symbols(self, labels: Sequence[str]) -> list[str]:
        """The scorer's labels, then the units that are not labels themselves."""
        return list(dict.fromkeys([*labels, *self.units]))

    def lacking(self, phones: Sequence[str]) -> list[str]:
        """Those that no unit stands for."""
        return [p for p in phones if p not in self.units and p not in self._units_of]

    def spell(self, phones: Sequence[str]) -> tuple[str, ...]:
        """For each of a word's phones: its triphone, the plain phone, or the nearest triphone."""
        contexts = zip((EDGE, *phones), phones, (*phones[1:], EDGE), strict=False)
        return tuple(self._unit(*context) for context in contexts)

    def _unit(self, left: str, phone: str, right: str) -> str:
        for unit in (triphone(left, phone, right), phone):
            if unit in self.units:
                return unit
        return max(
            self._units_of[phone],
            key=lambda unit: unit.startswith(f"{left}-") + unit.endswith(f"+{right}"),
        )

    @cached_property
    def _units_of(self) -> dict[str, list[str]]:
        units = defaultdict(list)
        for unit in self.units:
            units[self.phones[unit]].append(unit)
        return dict(units)


def triphone(left: str, phone: str, right: str) -> str:
    return f"{left}-{phone}+{right}"


def chain(labels: list[str], stay: float = 0.5) -> tuple[State, ...]:
    """States that must all be passed, in order."""
    return (*(State(label, stay, 0.0) for label in labels[:-1]), State(labels[-1], stay, 1 - stay))
