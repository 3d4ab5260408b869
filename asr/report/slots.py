"""Intent and slot accuracy: whether a program would have done what was asked."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from asr.formats.table import heading
from asr.formats.text import canonical
from asr.report.text import percent

INTENT = "intent"
MOST_SHOWN = 20  # mistakes, in text
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::00)?")

Values = Mapping[str, object]  # by the slots' names, and INTENT; None or "" if there is none


class Mistake(NamedTuple):
    id: str
    name: str
    expected: object
    found: object


@dataclass(frozen=True)
class Understanding:
    utterances: int
    understood: int  # with the intent and all slots right
    right: dict[str, int]  # for the intent and each slot, in how many utterances
    mistakes: list[Mistake]

    @property
    def accuracy(self) -> float:
        return self.understood / self.utterances

    @property
    def intent_accuracy(self) -> float | None:
        return self.right[INTENT] / self.utterances if INTENT in self.right else None

    @property
    def slot_accuracy(self) -> dict[str, float]:
        return {name: n / self.utterances for name, n in self.right.items() if name != INTENT}

    def as_dict(self) -> dict[str, Any]:
        shares = {n: getattr(self, n) for n in ("accuracy", "intent_accuracy", "slot_accuracy")}
        return asdict(self) | shares | {"mistakes": [each._asdict() for each in self.mistakes]}

    def as_text(self) -> str:
        rows = [("Understood", self.understood), *((f"  {k}", n) for k, n in self.right.items())]
        width, total = max(18, *(len(name) for name, _ in rows)), self.utterances
        lines = [f"{k:{width}} {percent(n / total)} ({n:,} of {total:,})" for k, n in rows]
        for name, slot, *values in self.mistakes[:MOST_SHOWN]:
            expected, found = ("nothing" if v in (None, "") else repr(v) for v in values)
            lines.append(f"{name}: {slot} is {expected}, and {found} was heard")
        if (more := len(self.mistakes) - MOST_SHOWN) > 0:
            lines.append(f"and {more:,} more mistakes, which --format json lists")
        return "\n".join(lines)


def expected_values(columns: Mapping[str, str], slots: Iterable[str]) -> dict[str, str]:
    """From a manifest's row. A slot's column has its name, or `slot` and its name."""
    names = {name: heading(name) for name in (INTENT, *slots)}
    found = {name: columns.get(f"slot{own}", columns.get(own)) for name, own in names.items()}
    return {name: cell for name, cell in found.items() if cell is not None}


def mistakes(name: str, expected: Values, found: Values) -> list[Mistake]:
    wrong = (slot for slot in expected if _plain(expected[slot]) != _plain(found.get(slot)))
    return [Mistake(name, slot, expected[slot], found.get(slot)) for slot in wrong]


def measure_understanding(
    expected: Mapping[str, Values], found: Mapping[str, Values]
) -> Understanding:
    """Both are by the utterances' ids. A slot that was not said is right if none is heard."""
    wrong = [m for name, own in expected.items() for m in mistakes(name, own, found.get(name, {}))]
    right = dict.fromkeys((slot for own in expected.values() for slot in own), len(expected))
    for mistake in wrong:
        right[mistake.name] -= 1
    return Understanding(len(expected), len(expected) - len({m.id for m in wrong}), right, wrong)


def _plain(value: object) -> object:
    """Without the differences that typing or a spreadsheet makes."""
    text = " ".join(canonical("" if value is None else str(value)).split())
    if _THOUSANDS.fullmatch(text):
        text = text.replace(",", "")
    if _NUMBER.fullmatch(text):
        return Decimal(text.replace(",", "."))
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1]), int(clock[2])
    return text
