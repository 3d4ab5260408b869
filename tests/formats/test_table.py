import csv
import io
import random

import pytest

from asr.formats.table import parse_table


def has_id(names):
    return "id" in names


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_what_the_csv_module_writes_is_read_back(separator, quoting):
    rng = random.Random(0)
    pieces = ["a", "é", '"', ",", ";", "x y", "x\ny", "x|y"]
    rows = [["".join(rng.choices(pieces, k=3)) for _ in range(3)] for _ in range(300)]
    if separator == "|":  # where broken lines look like whole rows, they are taken for rows
        rows = [row for row in rows if not {"\n", "|"} <= set("".join(row))]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([["A title"], [], ["ID", "Start (s)", "x"], *rows])
    table = parse_table(file.getvalue(), has_id)
    assert (table.separator, table.header) == (separator, (3, ["id", "starts", "x"]))
    assert [row.cells for row in table.rows] == rows


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a one, two\nb three", [["a", "one,", "two"], ["b", "three"]]),
        ("sep=;\na;one, two\n;\nb;", [["a", "one, two"], ["b", ""]]),
        ("my take, 2\tone\nb\t", [["my take, 2", "one"], ["b", ""]]),
        ('"my take",one\n"b", "two"', [["my take", "one"], ["b", "two"]]),
        ('"a" "one two" 3', [["a", "one two", "3"]]),
        ('a\t"one\nb\ttwo"', [["a", '"one'], ["b", 'two"']]),
        ('a|"One," he said\nb|5" nail', [["a", '"One," he said'], ["b", '5" nail']]),
    ],
)
def test_tables_without_a_header(text, rows):
    assert [row.cells for row in parse_table(text).rows] == rows


def test_rows_know_their_lines_and_a_repeated_header_is_no_row():
    rows = parse_table('id,text\na,"one\ntwo"\n\nID,Text\nb,three', has_id).rows
    assert rows == [(2, ["a", "one\ntwo"]), (6, ["b", "three"])]


def test_a_row_of_totals_is_no_data():
    text = "id,text,n\ntotal,one,1\nsum,1.wav,\nTotal:,2 files,3.5\n,Grand total,0:03"
    assert [row.line for row in parse_table(text, has_id).rows] == [2, 3]
