"""Manifests: a table with a row an utterance, as a spreadsheet saves it."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from asr.corpus.times import parse_times
from asr.corpus.utterance import Report, Utterance
from asr.errors import InputError
from asr.formats.audio_names import is_audio
from asr.formats.text import StrPath, read_text
from asr.formats.transcripts import split_words

# Each column's names, best first, in lower case and with letters only.
_COLUMN_NAMES = {
    "id": "id uttid utteranceid",
    "path": "path filepath audiopath audiofilepath wavfilename filename file audio wav",
    "text": "text transcript transcription sentence words word label",
    "speaker": "speaker speakerid spk spkid clientid",
    "start": "start starttime begin",
    "end": "end endtime stop",
}
_MOST_TITLE_LINES = 20
# A spreadsheet would take these for a formula, number or date; an apostrophe keeps them text.
_NOT_TEXT = re.compile(r"'*([=+\-@]|[\d.][\d.,:/\-Ee%]*$)")


class _Header(NamedTuple):
    lines: int  # those above the first utterance
    separator: str
    names: list[str]
    columns: dict[str, int]


def is_manifest(path: str) -> bool:
    if not os.path.isfile(path):  # looking into a pipe would use up its content
        return False
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            # Without its zeros UTF-16 is recognized too, and reading it then names the remedy.
            return _find_header(file.read(16384).replace("\0", "").split("\n")) is not None
    except OSError:
        return False


def read_manifest(path: str, report: Report) -> Iterator[Utterance]:
    lines = read_text(path).split("\n")
    if (header := _find_header(lines)) is None:
        cause = "a manifest needs a header row with `path`, `text` and optionally `speaker`"
        raise InputError(path, f"{cause}, separated by tabs, commas or semicolons", 1)
    for name in (header.names[index] for index in header.columns.values()):
        if header.names.count(name) > 1:
            raise InputError(path, f"two columns are called {name}; rename one", header.lines)
    folder = os.path.dirname(path)
    first_seen: dict[str, int] = {}
    for number, row in _rows(path, lines, header):
        try:
            utterance = _utterance(row, header, folder)
            if (earlier := first_seen.setdefault(utterance.id, number)) != number:
                raise ValueError(f"{utterance.id} is also on line {earlier}")
        except ValueError as fault:
            report(InputError(path, str(fault), number))
        else:
            yield utterance


def write_manifest(path: StrPath, utterances: Sequence[Utterance]) -> None:
    """CSV if the name ends in .csv, else TSV. Audio paths are relative to the manifest."""
    from asr.formats.output import write_text

    folder = os.path.realpath(os.path.dirname(path))
    has_times = any(u.start or u.end is not None for u in utterances)
    table = io.StringIO()
    separator = "," if os.fspath(path).lower().endswith(".csv") else "\t"
    writer = csv.writer(table, delimiter=separator, lineterminator="\n")
    writer.writerow(["path", "text", "speaker", "id", *(["start", "end"] if has_times else [])])
    for u in utterances:
        audio_folder, name = os.path.split(u.path)
        audio = os.path.relpath(os.path.join(os.path.realpath(audio_folder), name), folder)
        text = "" if u.words is None else " ".join(u.words) or "<s> </s>"
        cells = [_guard(cell) for cell in (audio, text, u.speaker or "", u.id)]
        writer.writerow([*cells, *([u.start, u.end] if has_times else [])])
    content = table.getvalue()
    if separator == "," and not content.isascii():
        content = "\ufeff" + content  # without which Excel garbles accents
    try:
        write_text(path, content)
    except UnicodeEncodeError as error:
        row = error.object[: error.end].rpartition("\n")[2]
        raise InputError(path, f"a file's name is not UTF-8; rename {row!a}") from None


def _guard(cell: str) -> str:
    return "'" + cell if _NOT_TEXT.match(cell) else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell) else cell


def _find_header(lines: list[str]) -> _Header | None:
    """The top line that names the most columns, so that a title such as `Audio` is passed over."""
    headers = []
    for number, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
        for separator in "\t,;":
            names = _names(line.split(separator))
            columns = {
                column: names.index(found[0])
                for column, known in _COLUMN_NAMES.items()
                if (found := [name for name in known.split() if name in names])
            }
            # One name alone could be a word in a transcript, unless recordings are listed below.
            if (
                "path" in columns
                and (
                    (len(columns) > 1 and "frame" not in names)  # which would make it a frame table
                    or _lists_audio(lines[number : number + 5], separator, columns["path"])
                )
            ):
                headers.append(_Header(number, separator, names, columns))
    return max(headers, key=lambda header: (len(header.columns), len(header.names)), default=None)


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]


def _lists_audio(lines: list[str], separator: str, column: int) -> bool:
    cells = (cell for line in lines for cell in line.split(separator)[column : column + 1])
    return any(is_audio(cell.strip('" ')) for cell in cells)


def _rows(path: str, lines: list[str], header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, with their line numbers."""
    body = (line + "\n" for line in lines[header.lines :])
    reader = csv.reader(body, delimiter=header.separator, skipinitialspace=True)
    number, column = header.lines + 1, header.columns["path"]
    try:
        for row in reader:
            last = header.lines + reader.line_num
            if last > number and _lists_audio(lines[number:last], header.separator, column):
                raise csv.Error("a quotation mark opens here and is not closed on this line")
            row = [cell.strip() for cell in row]
            is_header = _names(row[column : column + 1]) == [header.names[column]]  # joined files
            if any(row) and not is_header:
                yield number, row
            number = last + 1
    except csv.Error as error:
        raise InputError(path, str(error), number) from None


def _utterance(row: list[str], header: _Header, folder: str) -> Utterance:
    """Raises ValueError for a faulty row."""
    if any(row[len(header.names) :]):
        cause = f"{len(row)} cells under {len(header.names)} column names"
        raise ValueError(f"{cause}; put quotes around a cell that holds {header.separator!r}")
    cell = {
        name: _unguard(row[index]) for name, index in header.columns.items() if index < len(row)
    }
    if not (audio := cell.get("path")):
        raise ValueError("this row has no path")
    if len(row) == 1 < len(header.names) and not is_audio(audio):
        raise ValueError(f"expected cells separated by {header.separator!r}, as in the header")
    start, end = parse_times(cell.get("start", ""), cell.get("end", ""))
    return Utterance(
        cell.get("id") or (f"{audio}@{start}" if start or end else audio),
        _locate(os.path.join(folder, audio)),
        split_words(cell["text"]) if cell.get("text") else None,
        unicodedata.normalize("NFC", cell.get("speaker", "")) or None,
        start,
        end,
    )


def _locate(path: str) -> str:
    """The file, also when Windows wrote its separators or macOS its accents."""
    if path.isascii() and "\\" not in path:
        return path
    slashed = path.replace("\\", "/")
    spellings = (path, unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed))
    return next(filter(os.path.exists, spellings), path)
