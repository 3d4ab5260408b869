"""Frame tables: one line `sent# frame# label C0 C1 …` for each frame."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from asr.errors import AsrError, InputError
from asr.formats.arcs import is_arc_file
from asr.formats.columns import is_number, is_whole, not_a_number, peek, read_rows
from asr.formats.output import atomic_write
from asr.formats.text import StrPath

MOST_COEFFICIENTS = 4096
LAYOUT = "`sent# frame# label C0 C1 ...`"


class Sentence(NamedTuple):
    id: str  # the sentence number
    features: np.ndarray  # (T, D) float32
    labels: tuple[str, ...]  # one for each frame, as written


def is_table(path: StrPath) -> bool:
    """Whether the file begins like a frame table. Reads only its first lines."""
    header, rows = peek(path)
    if re.search(r"\bpath\b.*\btext\b|\btext\b.*\bpath\b", header.lower()):  # a manifest
        return False
    rows = [row for row in rows if len(row) > 3 and is_whole(row[0]) and is_whole(row[1])]
    return any(is_number(row[3].replace(",", ".")) for row in rows) and not is_arc_file(path)


def read_table(path: StrPath) -> list[Sentence]:
    """The sentences in file order. Frames count up from 0 in each, or from 1 in all of them."""
    rows = read_rows(path)
    table = _parse(path, rows)
    ids, labels = table["sentence"], table["label"].tolist()
    features = np.ascontiguousarray(table["features"])
    bounds = [0, *(np.flatnonzero(ids[1:] != ids[:-1]) + 1).tolist(), len(table)]
    for index, cause in _faults(table, bounds):
        lines = [number for number, row in enumerate(rows, 1) if row.strip()]
        raise InputError(path, cause, lines[index])
    return [Sentence(ids[a], features[a:b], tuple(labels[a:b])) for a, b in pairwise(bounds)]


def write_table(path: StrPath, sentences: Iterable[Sentence]) -> None:
    """Write one sentence at a time, with enough digits to read back the same float32 values."""
    with atomic_write(path) as file:
        for number, features, labels in sentences:
            if not is_whole(number):
                raise AsrError(f"a frame table needs sentence numbers, not {number!r}")
            for label in set(labels):
                if label.split() != [label]:
                    raise AsrError(f"a frame table cannot hold the label {label!r}")
            line = "%s %d %s" + " %.9g" * features.shape[1] + "\n"
            frames = enumerate(zip(labels, features.tolist(), strict=True))
            text = "".join(line % (number, t, label, *values) for t, (label, values) in frames)
            file.write(text.encode())


def _parse(path: StrPath, rows: list[str]) -> np.ndarray:
    first = next((number for number, row in enumerate(rows, 1) if row.strip()), None)
    if first is None:
        raise InputError(path, f"has no frames; each line should be {LAYOUT}")
    width = len(rows[first - 1].split()) - 3
    if width < 1:
        raise InputError(path, f"too few fields; each line should be {LAYOUT}", first)
    if width > MOST_COEFFICIENTS:
        raise InputError(path, f"{width} coefficients; the limit is {MOST_COEFFICIENTS}", first)
    names = [("sentence", "O"), ("frame", "i8"), ("label", "O"), ("features", "f4", (width,))]
    try:
        # Rows are checked before numpy sets memory aside for them: one may be far the widest.
        if sum(map(len, rows)) >= width * sum(1 for row in rows if row.strip()):
            return np.loadtxt(rows, dtype=np.dtype(names), comments=None, ndmin=1)
    except ValueError:
        pass
    for number, row in enumerate(rows, 1):
        if row.strip() and (cause := _row_fault(row.split(), width, first)):
            raise InputError(path, f"{cause}; each line should be {LAYOUT}", number)
    raise InputError(path, f"each line should be {LAYOUT}")


def _row_fault(fields: list[str], width: int, first: int) -> str | None:
    if len(fields) != width + 3:
        return f"line {first} has {width + 3} fields, and this has {len(fields)}"
    if not is_whole(fields[1]):
        return f"{fields[1][:40]!r} is not a frame number"
    return next((not_a_number(field) for field in fields[3:] if not is_number(field)), None)


def _faults(table: np.ndarray, bounds: list[int]) -> Iterator[tuple[int, str]]:
    """What is wrong with a table that has the right shape, as (row index, cause)."""
    ids, frames, labels = table["sentence"], table["frame"], table["label"].tolist()
    for index in np.flatnonzero(~np.isfinite(table["features"]).all(axis=1)).tolist():
        yield index, "a coefficient is NaN, infinite or too large"
    for label in dict.fromkeys(labels):
        if is_number(label) and "." in label:
            yield labels.index(label), f"the label is missing before {label}; write _ for none"
    seen = set()
    for start in bounds[:-1]:
        if not is_whole(ids[start]):
            yield start, f"{ids[start][:40]!r} is not a sentence number"
        if ids[start] in seen:
            yield start, f"sentence {ids[start]} occurs twice; keep its lines together"
        seen.add(ids[start])
    origin = int(frames.min() == 1)
    expected = np.arange(len(table)) - np.repeat(bounds[:-1], np.diff(bounds)) + origin
    for index in np.flatnonzero(frames != expected).tolist():
        found = f"frame {frames[index]} of sentence {ids[index]}"
        yield index, f"{found} stands where frame {expected[index]} should be"
