"""Each unit's left-to-right states: what the duration transducer is made from."""

from collections.abc import Sequence
from typing import NamedTuple


class State(NamedTuple):
    """After a frame here the unit stays, is left, or with the remaining chance moves on."""

    label: str
    stay: float
    leave: float


Topology = dict[str, tuple[State, ...]]


def chain(labels: list[str], stay: float = 0.5) -> tuple[State, ...]:
    """States that must all be passed, in order."""
    return (*(State(label, stay, 0.0) for label in labels[:-1]), State(labels[-1], stay, 1 - stay))


def phone_symbols(labels: Sequence[str], topology: Topology) -> list[str]:
    """The scorer's labels, then the units that are not labels themselves."""
    return list(dict.fromkeys([*labels, *topology]))
