"""The right-hand side of a grammar's rule, as a tree."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Word:
    text: str
    line: int


@dataclass(frozen=True)
class Reference:
    name: str
    line: int


@dataclass(frozen=True)
class Series:
    """Parts in turn. With none it is <NULL>."""

    parts: tuple[Expansion, ...]


@dataclass(frozen=True)
class Choice:
    """Alternatives, each with its cost. With none it is <VOID>."""

    alternatives: tuple[tuple[float, Expansion], ...]


@dataclass(frozen=True)
class Repeat:
    """Once or more."""

    body: Expansion


@dataclass(frozen=True)
class Tagged:
    body: Expansion
    tag: str


Expansion = Word | Reference | Series | Choice | Repeat | Tagged
NULL, VOID = Series(()), Choice(())


def series(parts: Iterable[Expansion]) -> Expansion:
    kept = [part for part in parts if part != NULL]
    return kept[0] if len(kept) == 1 else Series(tuple(kept))


def choice(weighted: Iterable[tuple[float, Expansion]]) -> Expansion:
    """Each alternative is as likely as its share of the weights."""
    possible = [(weight, body) for weight, body in weighted if weight > 0]
    if len(possible) < 2:
        return possible[0][1] if possible else VOID
    total = math.log(sum(weight for weight, _ in possible))
    return Choice(tuple((total - math.log(weight), body) for weight, body in possible))


def optional(body: Expansion) -> Expansion:
    return Choice(((0.0, body), (0.0, NULL)))
