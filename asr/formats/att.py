"""AT&T text machines: arc lines `from to input [output] [cost]` and final lines `state [cost]`."""

import math
import re
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.symbols import EPSILON, is_epsilon
from asr.formats.table import parse_table
from asr.formats.text import StrPath, canonical

LARGEST_COST = 1e30  # OpenFst's weights are float32

_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)


class TextArc(NamedTuple):
    source: int
    target: int
    input: str
    output: str
    cost: float
    line: int


class TextFst(NamedTuple):
    """States are numbered in order of appearance, so 0 is the start."""

    arcs: list[TextArc]
    finals: dict[int, float]


def parse_att(text: str, source: StrPath, *, acceptor: bool) -> TextFst:
    """An acceptor may also be written as a transducer whose two labels are equal."""
    table = parse_table(_COMMENT.sub("", text))
    rows = [(line, " ".join(cells).split()) for line, cells in table.rows]
    labels = 1 if acceptor and not _has_two_labels([fields for _, fields in rows]) else 2
    states: dict[str, int] = {}
    fst = TextFst([], {})

    def state(field: str, line: int) -> int:
        if not field.isdecimal():
            cause = f"{field[:40]!r} is not a state number; start a title or comment with #"
            raise InputError(source, cause, line)
        return states.setdefault(field.lstrip("0"), len(states))

    for line, fields in rows:
        origin = state(fields[0], line)
        if len(fields) <= 2:
            fst.finals[origin] = _cost(fields[1:], source, line)
            continue
        if len(fields) not in (2 + labels, 3 + labels):
            form = "from to label [cost]" if labels == 1 else "from to input output [cost]"
            raise InputError(source, f"expected `{form}`, but found {len(fields)} fields", line)
        target = state(fields[1], line)
        read, written = _label(fields[2]), _label(fields[1 + labels])
        if acceptor and read != written and canonical(read) != canonical(written):
            cause = f"an acceptor has one label an arc, but this one has {read} and {written}"
            raise InputError(source, cause, line)
        cost = _cost(fields[2 + labels :], source, line)
        fst.arcs.append(TextArc(origin, target, read, written, cost, line))
    if not any(map(math.isfinite, fst.finals.values())):
        raise InputError(source, "has no final state; add a line with just that state's number")
    return fst


def _has_two_labels(rows: list[list[str]]) -> bool:
    """Whether the fourth column holds labels, not costs."""
    arcs = [fields for fields in rows if len(fields) > 2 and fields[0].isdecimal()]
    if any(len(fields) == 3 for fields in arcs):
        return False
    return any(len(fields) == 5 for fields in arcs) or all(
        fields[2] == fields[3] or _number(fields[3]) is None for fields in arcs
    )


def _label(field: str) -> str:
    return EPSILON if is_epsilon(field) or field == "#0" else field  # #0 is Kaldi's back-off


def _number(field: str) -> float | None:
    try:
        return float(field.replace(",", "."))
    except ValueError:
        return None


def _cost(fields: list[str], source: StrPath, line: int) -> float:
    cost = _number(fields[0]) if fields else 0.0
    if cost is None or not (abs(cost) <= LARGEST_COST or cost == math.inf):
        raise InputError(source, f"{fields[0]!r} is not a usable cost", line)
    return cost
