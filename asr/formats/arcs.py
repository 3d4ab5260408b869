"""Arc files: a cost matrix as an acceptor, in lines `t t+1 LABEL cost` and then the final state."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from asr.errors import AsrError, InputError
from asr.formats.columns import is_number, is_whole, not_a_number, peek, read_rows
from asr.formats.output import atomic_write
from asr.formats.text import StrPath

MOST_COSTS = 250_000_000  # frames times labels
LAYOUT = "`t t+1 LABEL cost`"

_BLOCK = 1 << 16  # arcs formatted at a time
_ARC = np.dtype([("source", "i8"), ("target", "i8"), ("label", "O"), ("cost", "f4")])


def is_arc_file(path: StrPath) -> bool:
    """Whether the file begins like an arc file. Reads only its first lines."""
    arcs = [row for row in peek(path)[1] if len(row) > 2 and all(map(is_whole, row[:2]))]
    # A majority is enough, so that `read_arcs` can report the faulty lines.
    fitting = sum(len(_as_acceptor(row)) <= 4 and int(row[1]) == int(row[0]) + 1 for row in arcs)
    return 2 * fitting > len(arcs)


def write_arcs(path: StrPath, labels: Sequence[str], costs: np.ndarray) -> None:
    """Write `costs` (T, N) with enough digits to read back the same float32 values."""
    if costs.ndim != 2 or costs.shape[1] != len(labels):
        raise ValueError(f"costs of shape {costs.shape} do not fit {len(labels)} labels")
    if not (costs > -np.inf).all():
        raise AsrError("an arc file cannot hold a cost that is NaN or minus infinity")
    for label in labels:
        if label.split() != [label]:
            raise AsrError(f"an arc file cannot hold the label {label!r}")
    tails = ["", *(label.replace("%", "%%") + " %.9g\n" for label in labels)]
    step = _BLOCK // len(tails) + 1
    with atomic_write(path) as file:
        for start in range(0, len(costs), step):
            block = costs[start : start + step]
            lines = "".join(f"{t} {t + 1} ".join(tails) for t in range(start, start + len(block)))
            file.write((lines % tuple(block.ravel().tolist())).encode())
        file.write(b"%d\n" % len(costs))


def read_arcs(path: StrPath) -> tuple[list[str], np.ndarray]:
    """The labels in order of appearance, and float32 costs (T, N), infinite where no arc is."""
    rows = read_rows(path)
    arcs, final, final_cost = _parse(path, rows)
    names = arcs["label"].tolist()
    column_of = dict(zip(dict.fromkeys(names), count()))
    columns = np.fromiter(map(column_of.__getitem__, names), np.int64, len(names))
    origin = int(arcs["source"].min() == 1)  # MATLAB's users count from 1
    frames, length = arcs["source"] - origin, final - origin
    for index, cause in _faults(arcs, final):
        lines = [number for number, row in enumerate(rows, 1) if len(row.split()) > 2]
        raise InputError(path, cause, lines[index])
    # There are no more frames than arcs, so a gap shows within that many.
    arcs_in_frame = np.bincount(frames[frames <= len(arcs)], minlength=min(length, len(arcs) + 1))
    if not arcs_in_frame.all():
        state = arcs_in_frame.argmin() + origin
        raise InputError(path, f"no arc leaves state {state}, so no path reaches state {final}")
    if length * len(column_of) > MOST_COSTS:
        size = f"{length} frames by {len(column_of)} labels"
        raise InputError(path, f"{size} is past the limit of {MOST_COSTS:,} costs")
    costs = np.full((length, len(column_of)), np.inf, np.float32)
    # Of two arcs with the same label a shortest path takes the cheaper.
    np.minimum.at(costs.reshape(-1), frames * len(column_of) + columns, arcs["cost"])
    costs[-1] += final_cost
    return list(column_of), costs


def _parse(path: StrPath, rows: list[str]) -> tuple[np.ndarray, int, float]:
    """The arcs, the final state and its cost."""
    while rows and not rows[-1].strip():
        rows.pop()
    if rows and is_whole(final := rows[-1].strip()) and any(map(str.strip, rows[:-1])):
        try:
            return _load(rows[:-1]), int(final), 0.0
        except ValueError:
            pass
    return _parse_line_by_line(path, rows)


def _parse_line_by_line(path: StrPath, rows: list[str]) -> tuple[np.ndarray, int, float]:
    """Also takes what `fstprint` leaves out or adds, and finds the line of a fault."""
    arcs: list[str] = []
    finals: list[tuple[int, str, str]] = []
    for number, row in enumerate(rows, 1):
        fields = row.split()
        if len(fields) == 4 and fields[2] != fields[3]:
            arcs.append(row)
        elif len(fields) > 2:
            fields = _as_acceptor(fields)
            if len(fields) == 3 and row[-1].isspace():  # an empty cell, not an omitted zero
                raise InputError(path, "the cost is empty; write a number", number)
            arcs.append(" ".join(fields) + (" 0" if len(fields) == 3 else ""))
        elif fields:
            finals.append((number, fields[0], fields[1] if fields[1:] else "0"))
    if not arcs:
        raise InputError(path, f"has no arcs; each line should be {LAYOUT}")
    try:
        table = _load(arcs)
    except ValueError:
        raise _bad_line(path, rows) from None
    if not finals:
        raise InputError(path, "ends without its final state; is it cut short?", len(rows))
    for _, state, cost in finals:
        if not (is_whole(state) and is_number(cost) and abs(float(cost)) < 1e30):
            raise _bad_line(path, rows)
    if len(finals) > 1:
        raise InputError(path, "a second final state; a file holds one utterance", finals[1][0])
    return table, int(finals[0][1]), float(finals[0][2])


def _load(rows: list[str]) -> np.ndarray:
    return np.loadtxt(rows, dtype=_ARC, comments=None, ndmin=1)


def _as_acceptor(fields: list[str]) -> list[str]:
    """An arc without its output label, if it has one that repeats the input label."""
    repeated = len(fields) > 3 and fields[2] == fields[3]
    if repeated and (len(fields) == 5 or not is_number(fields[3])):
        return fields[:3] + fields[4:]
    return fields


def _bad_line(path: StrPath, rows: list[str]) -> InputError:
    for number, row in enumerate(rows, 1):
        fields = _as_acceptor(row.split())
        is_arc = len(fields) > 2
        states, cost = (fields[:2], fields[3:]) if is_arc else (fields[:1], fields[1:])
        if len(fields) > 4 or not all(map(is_whole, states)):
            return InputError(path, f"expected {LAYOUT} or the final state", number)
        if cost and not is_number(cost[0]):
            return InputError(path, not_a_number(cost[0]), number)
        if cost and not is_arc and not abs(float(cost[0])) < 1e30:
            return InputError(path, "the final state's cost is not finite", number)
    return InputError(path, f"each line should be {LAYOUT}")


def _faults(arcs: np.ndarray, final: int) -> Iterator[tuple[int, str]]:
    """What is wrong with well-formed arcs, as (arc index, cause)."""
    source, target = arcs["source"], arcs["target"]
    for index in np.flatnonzero((target - 1 != source) | (source < 0) | (target < 0)).tolist():
        yield index, f"an arc from {source[index]} to {target[index]}; each must go from t to t+1"
    for index in np.flatnonzero(target > final).tolist():
        yield index, f"this arc goes past the final state, {final}"
    for index in np.flatnonzero(~(arcs["cost"] > -np.inf)).tolist():
        yield index, "the cost is NaN or minus infinity"
