"""Manifests: a row an utterance, in a table or in JSON lines, as NeMo has them."""

import csv
import io
import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial

from asr.corpus.manifest_rows import find_columns, guard, read_rows
from asr.corpus.utterance import Layout, Report, Utterance
from asr.errors import InputError
from asr.formats.audio_names import is_audio
from asr.formats.table import Row, Table, heading, parse_table, split_cells
from asr.formats.text import StrPath, numbered_lines, peek_text, read_text

_SEPARATORS = "\t,;|"
_JSON_LINES = re.compile(r'\s*\{\s*"')


def is_manifest(path: str) -> bool:
    text = peek_text(path)
    if _JSON_LINES.match(text):
        record = _record(text.lstrip().partition("\n")[0]) or {}
        return "path" in find_columns(list(map(heading, record)))
    return _parse(text) is not None


def manifest_layout(path: str) -> Layout:
    text = peek_text(path)
    if _JSON_LINES.match(text):
        return Layout("a manifest of JSON lines", [path], partial(_read_json_lines, path))
    name = "Common Voice" if re.match(r"client_id\t", text) else "a manifest"
    return Layout(name, [path], partial(_read_table, path))


def write_manifest(path: StrPath, utterances: Sequence[Utterance]) -> None:
    """CSV if the name ends in .csv, else TSV. Audio paths are relative to the manifest."""
    from asr.formats.output import write_text

    folder = os.path.realpath(os.path.dirname(path))
    has_channels = any(u.channel is not None for u in utterances)
    extra = 3 if has_channels else 0 if all(u.is_whole for u in utterances) else 2
    table = io.StringIO()
    separator = "," if os.fspath(path).lower().endswith(".csv") else "\t"
    writer = csv.writer(table, delimiter=separator, lineterminator="\n")
    writer.writerow(["path", "text", "speaker", "id", *["start", "end", "channel_index"][:extra]])
    for u in utterances:
        audio_folder, name = os.path.split(u.path)
        audio = os.path.relpath(os.path.join(os.path.realpath(audio_folder), name), folder)
        text = "" if u.words is None else " ".join(u.words) or "<s> </s>"
        cells = [guard(cell) for cell in (audio, text, u.speaker or "", u.id)]
        writer.writerow([*cells, *[u.start, u.end, u.channel][:extra]])
    content = table.getvalue()
    if separator == "," and not content.isascii():
        content = "\ufeff" + content  # without which Excel garbles accents
    try:
        write_text(path, content)
    except UnicodeEncodeError as error:
        row = error.object[: error.end].rpartition("\n")[2]
        raise InputError(path, f"a file's name is not UTF-8; rename {row!a}") from None


def _count_columns(names: list[str]) -> int:
    """The header names the most columns, so that a title such as `Audio` is passed over."""
    columns = find_columns(names)
    if "path" not in columns or "frame" in names:  # which would make it a frame table
        return 0
    return 2 * len(columns) + (len(names) > 1)


def _parse(text: str) -> Table | None:
    table = parse_table(text, _count_columns, _SEPARATORS)
    if table.header is None:
        return None
    columns = find_columns(table.header.cells)
    paths = (cell for row in table.rows[:5] for cell in row.cells[columns["path"] :][:1])
    # One name alone could be a word in a transcript, unless recordings are listed below.
    return table if len(columns) > 1 or any(map(is_audio, paths)) else None


def _read_table(path: str, report: Report) -> Iterator[Utterance]:
    text = read_text(path)
    if (table := _parse(text)) is None or table.header is None:
        cause = "a manifest needs a header row with `path`, `text` and optionally `speaker`"
        cause += ", separated by tabs, commas or semicolons, or else one JSON object a line"
        raise InputError(path, cause, 1)
    number, names = table.header
    written = split_cells(text.split("\n", number)[number - 1], table.separator)
    column = find_columns(names)["path"]
    rows = []
    for row in table.rows:
        if fault := _misshapen(row.cells, len(names), column, table.separator):
            report(InputError(path, fault, row.line))
        else:
            rows.append(row)
    folder = os.path.dirname(path)
    bases = [folder, os.path.join(folder, "clips")]  # where Common Voice keeps its audio
    return read_rows(path, Row(number, written), rows, bases, report)


def _misshapen(cells: list[str], width: int, path_column: int, separator: str) -> str | None:
    if any(cells[width:]):
        cause = f"{len(cells)} cells under {width} column names"
        return f"{cause}; put quotes around a cell that holds {separator!r}"
    if len(cells) == 1 < width and not is_audio(cells[0]):
        return f"expected cells separated by {separator!r}, as in the header"
    swallowed = (line for cell in cells if "\n" in cell for line in cell.split("\n")[1:])
    if any(is_audio("".join(line.split(separator)[path_column:][:1])) for line in swallowed):
        return "a quotation mark opens here and is not closed on this line"
    return None


def _read_json_lines(path: str, report: Report) -> Iterator[Utterance]:
    records = []
    for number, line in numbered_lines(path):
        if (record := _record(line)) is not None:
            records.append((number, record))
        else:
            report(InputError(path, "expected one JSON object on each line", number))
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    if "path" not in find_columns(list(map(heading, keys))):
        raise InputError(path, 'each line needs "audio_filepath" or "path"', 1)
    rows = [Row(n, [_as_cell(record.get(key)) for key in keys]) for n, record in records]
    # NeMo's paths start at the manifest or at the current folder.
    return read_rows(path, Row(1, keys), rows, [os.path.dirname(path), ""], report)


def _record(line: str) -> dict[str, object] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _as_cell(value: object) -> str:
    if isinstance(value, dict):  # Hugging Face's {"audio": {"path": ...}}
        value = value.get("path")
    if isinstance(value, list):
        value = " ".join(item for item in value if isinstance(item, str))
    return "" if value is None else str(value).strip()
