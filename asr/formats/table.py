"""The one reader of tables: their separator, header, quotes and empty rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

SPACE = " "  # as a separator, any run of white space
SEPARATORS = "\t,;|" + SPACE
MOST_TITLE_LINES = 20

_VOTERS = 1000  # lines that decide on the separator
_AFTER_FIRST_CELL = re.compile(r'[\s,;|]*+(?:"[^"]*+"(?![^\s,;|])|[^\s,;|]++) *+([\t,;|]?)(.?)')
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*+)"(?!\S)|(\S+)')
_TOTALS = re.compile(
    r"(grand |sub-?)?(totals?|sum|average|mean|count)\b[\d.,:\s()]*", re.IGNORECASE
)
_AMOUNT = re.compile(r"[-\d.,:%\s]*(?: [^\W\d]+)?")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_EXCEL_HINT = re.compile(r"\Asep=.$", re.MULTILINE)


class Row(NamedTuple):
    line: int
    cells: list[str]  # without their quotes, or spaces around them


class Table(NamedTuple):
    separator: str
    header: Row | None  # its cells are spelled by `heading`
    rows: list[Row]  # those below the header that are neither empty nor totals


HeaderTest = Callable[[list[str]], int]


def parse_table(
    text: str, is_header: HeaderTest | None = None, separators: str = SEPARATORS
) -> Table:
    """The rows of a table. Blank out comments beforehand, so that the lines keep their numbers.

    `is_header` rates a line's headings, with 0 or False if they are no header. The best of the
    first lines is the header and decides the separator, and the lines above it are a title.
    """
    text = _EXCEL_HINT.sub("", text)
    if is_header and (found := _find_header(text, is_header, separators)):
        separator, header = found
        body = "".join(text.split("\n", header.line)[header.line :])
        rows = _rows(body, separator, header.line + 1, len(header.cells))
        repeats = _repeat_test(header)
        data = [row for row in rows if not (repeats(row) or _is_totals(row))]
        return Table(separator, header, data)
    separator = guess_separator(text.split("\n", 10 * _VOTERS)[: 10 * _VOTERS], separators)
    return Table(separator, None, list(_rows(text, separator, 1, 2)))


def heading(cell: str) -> str:
    """In lower case, and with only letters and digits: `Start time (s)` is `starttimes`."""
    return _NOT_ALPHANUMERIC.sub("", cell.lower())


def guess_separator(lines: Iterable[str], separators: str = SEPARATORS) -> str:
    """What ends the first cell of most lines, or else SPACE."""
    votes = Counter(islice(filter(None, map(_first_separator, lines)), _VOTERS))
    return next((mark for mark in separators if 2 * votes[mark] > votes.total()), SPACE)


def split_cells(line: str, separator: str) -> list[str]:
    """Quotes count only around a whole cell: Common Voice and SAMPA leave others unescaped."""
    if '"' not in line:
        return line.split() if separator == SPACE else [c.strip() for c in line.split(separator)]
    if separator == SPACE:
        return [plain or quoted.replace('""', '"') for quoted, plain in _SPACED_CELL.findall(line)]
    return _cells_from(line, 0, separator)[0]


def _first_separator(line: str) -> str:
    """Nothing if the line has only one cell."""
    if not (found := _AFTER_FIRST_CELL.match(line)):
        return ""
    mark, following = found.groups()
    is_padding = following == "\t" and line.count(mark + "\t") > 1  # as in `1,<TAB>2,<TAB>3`
    if "\t" in line.strip() and not is_padding:  # between tabs, a cell may hold anything
        return "\t"
    return mark or (following and SPACE)


def _find_header(text: str, is_header: HeaderTest, separators: str) -> tuple[str, Row] | None:
    best, found = (0, 0), None
    for number, line in enumerate(text.split("\n", MOST_TITLE_LINES)[:MOST_TITLE_LINES], 1):
        for separator in separators:
            names = list(map(heading, split_cells(line[:10_000], separator)))
            rating = (
                is_header(names) if any(names) else 0,
                separator != SPACE and separator in line,
            )
            if rating[0] and rating > best:
                best, found = rating, (separator, Row(number, names))
    return found


def _repeat_test(header: Row) -> Callable[[Row], bool]:
    """Joined files have their header several times. Most rows fail at their first letters."""
    begins_alike = re.compile(r"[\W_]*+".join(["", *header.cells[0][:4]])).match
    return lambda row: (
        bool(begins_alike(row.cells[0].lower())) and [*map(heading, row.cells)] == header.cells
    )


def _is_totals(row: Row) -> bool:
    """A label such as `Total`, and then amounts. `total` alone could be an id or a word."""
    cells = filter(None, row.cells)
    if not _TOTALS.fullmatch(next(cells)):
        return False
    return all(map(_AMOUNT.fullmatch, cells)) and any(map(str.isdigit, "".join(row.cells)))


def _rows(text: str, separator: str, number: int, width: int) -> Iterator[Row]:
    start = 0
    while start < len(text):
        end = found if (found := text.find("\n", start)) >= 0 else len(text)
        line = text[start:end]
        cells, breaks = split_cells(line, separator), 0
        if separator != SPACE and line.count('"') % 2:  # a quoted cell may hold line breaks
            joined, stop = _cells_from(text, start, separator)
            lines = text[start:stop].split("\n")
            # If these lines are whole rows already, their quotes are stray and do not join them.
            if separator in ",;" or sum(s.count(separator) >= width - 1 for s in lines) < 2:
                cells, end, breaks = joined, stop, len(lines) - 1
        if any(cells):
            yield Row(number, cells)
        start, number = end + 1, number + 1 + breaks


def _cells_from(text: str, start: int, separator: str) -> tuple[list[str], int]:
    """The cells of the row that begins at `start`, and where it ends."""
    cells = []
    while found := _cell_pattern(separator).match(text, start):
        quoted, plain, mark = found.groups()
        cells.append((plain if quoted is None else quoted.replace('""', '"')).strip())
        start = found.end()
        if not mark:
            break
    return cells, start


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    return re.compile(rf'(?: *+"((?:[^"]|"")*+)" *+(?![^{mark}\n])|([^{mark}\n]*+))({mark}?)')
