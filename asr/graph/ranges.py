"""Rules narrowed to a range: `<number:1..100>` by its value, and `<digits:4>` by its length."""

import math
import re
from itertools import product

from asr.errors import InputError
from asr.formats.expansions import (
    NULL,
    VOID,
    Choice,
    Expansion,
    Reference,
    Series,
    Tagged,
    choice,
    series,
)
from asr.formats.jsgf import JsgfFile, Rule
from asr.formats.text import StrPath
from asr.graph.transducer import mark_of

MOST_DIGITS = 100
RANGED = ("number", "ordinal", "digits")


def in_range(rule: Rule, file: JsgfFile, use: Reference, user: StrPath) -> Rule:
    """The part of `rule`, of `file`, that the name in `use` asks for."""
    limits = re.fullmatch(r".*:(-?\d{1,15})(?:\.\.(-?\d{1,15}))?", use.name)
    if not limits or (low := int(limits[1])) > (high := int(limits[2] or low)):
        raise InputError(user, f"<{use.name}> needs a range such as 1..100", use.line)
    if rule.name == "digits":
        if low < 1 or high > MOST_DIGITS:
            raise InputError(user, f"a digit string has 1 to {MOST_DIGITS} digits", use.line)
        return Rule(use.name, True, _digit_string(file, low, high), rule.line)
    numbers = _Numbers(file)
    least, most = numbers.bounds(rule.body)
    if not least <= low <= high <= most:
        raise InputError(user, f"<{rule.name}> goes from {least:,} to {most:,}", use.line)
    return Rule(use.name, True, numbers.within(rule.body, low, high), rule.line)


def _digit_string(file: JsgfFile, low: int, high: int) -> Expansion:
    """Adds a rule to the file for each number of digits said so far."""
    runs = file.rules["run"].body
    assert isinstance(runs, Choice)
    after = [Reference(f"{said} of {low}..{high}", 0) for said in range(high + 1)]
    for said, name in enumerate(after):
        ways: list[tuple[float, Expansion]] = [(1.0, NULL)] if said >= low else []
        for (cost, run), rest in zip(runs.alternatives, after[said + 1 :], strict=False):
            ways.append((math.exp(-cost), Series((run, rest))))
        file.rules[name.name] = Rule(name.name, False, choice(ways), 0)
    return Tagged(after[0], ":digits")


class _Numbers:
    """Arithmetic on a file's rules, whose tags add and multiply and in which nothing repeats."""

    def __init__(self, file: JsgfFile) -> None:
        self.rules = file.rules
        self.known: dict[str, tuple[int, int]] = {}

    def bounds(self, body: Expansion) -> tuple[int, int]:
        match body:
            case Reference(name):
                if name not in self.known:
                    self.known[name] = self.bounds(self.rules[name].body)
                return self.known[name]
            case Series(parts):
                ends = [self.bounds(part) for part in parts]
                return sum(low for low, _ in ends), sum(high for _, high in ends)
            case Choice(alternatives):
                ends = [self.bounds(part) for _, part in alternatives]
                return min(low for low, _ in ends), max(high for _, high in ends)
            case Tagged(part, tag):
                times, plus = _arithmetic(tag)
                low, high = sorted(times * end + plus for end in self.bounds(part))
                return low, high
        return 0, 0

    def values(self, body: Expansion) -> set[int]:
        match body:
            case Reference(name):
                return self.values(self.rules[name].body)
            case Series(parts):
                return set(map(sum, product(*map(self.values, parts))))
            case Choice(alternatives):
                return {value for _, part in alternatives for value in self.values(part)}
            case Tagged(part, tag):
                times, plus = _arithmetic(tag)
                return {times * value + plus for value in self.values(part)}
        return {0}

    def within(self, body: Expansion, low: int, high: int) -> Expansion:
        """Just those of its phrases whose value is from `low` to `high`."""
        least, most = self.bounds(body)
        if max(low, least) > min(high, most):
            return VOID
        if low <= least and most <= high:
            return body
        match body:
            case Reference(name):
                return self.within(self.rules[name].body, low, high)
            case Choice(alternatives):
                kept = ((math.exp(-c), self.within(part, low, high)) for c, part in alternatives)
                return choice((weight, part) for weight, part in kept if part is not VOID)
            case Tagged(part, tag):
                times, plus = _arithmetic(tag)
                low, high = sorted([low - plus, high - plus], reverse=times < 0)
                inner = self.within(part, -(-low // times), high // times)
                return VOID if inner is VOID else Tagged(inner, tag)
        assert isinstance(body, Series)
        return self._sum_within(body.parts[0], series(body.parts[1:]), low, high)

    def _sum_within(self, first: Expansion, rest: Expansion, low: int, high: int) -> Expansion:
        """Most values of the first part allow any rest. Those at the range's ends allow some."""
        least, most = self.bounds(rest)
        ways = [(self.within(first, low - least, high - most), rest)]
        for value in sorted(self.values(first)):
            if low - most <= value <= high - least and not low - least <= value <= high - most:
                some = self.within(rest, low - value, high - value)
                ways.append((self.within(first, value, value), some))
        return choice((1.0, Series(way)) for way in ways if all(p is not VOID for p in way))


def _arithmetic(tag: str) -> tuple[int, int]:
    """What a tag multiplies by, and what it adds."""
    mark = mark_of(tag)
    number = mark.value if isinstance(mark.value, int) else 0
    return number if mark.kind == "times" else 1, number if mark.kind == "plus" else 0
