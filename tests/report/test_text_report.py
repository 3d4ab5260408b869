import re

from asr.report.accuracy import score
from asr.report.text import format_report

REFS = {"a": ["one", "two", "three", "four"], "b": ["six"], "c": ["oh"]}
HYPS = {"a": ["two", "tree", "four", "five"], "b": ["six"], "z": []}


def test_one_system():
    report = format_report({"m": score(REFS, HYPS, speakers={"a": "s1", "b": "s2", "c": "s2"})})
    for row in "Word accuracy +33.33%", "Deletions +2", "s1 +4 +75.00%", "THREE -> TREE +1":
        assert re.search(f"^{row}$", report, re.MULTILINE)
    assert "counted as deletions (1): c" in report and "not counted (1): z" in report
    assert (
        "a\n"
        "  REF ONE TWO THREE FOUR ****\n"
        "  HYP *** TWO TREE  FOUR FIVE\n"
        "      D       S          I\n"
    ) in report


def test_systems_side_by_side():
    report = format_report({"poor": score(REFS, HYPS), "good": score(REFS, REFS)})
    assert re.search(r"poor +good\nWord accuracy +33.33% +100.00%", report)
    assert "good is not significantly better than poor (p = 0.500" in report


def test_wide_letters_line_up_and_control_codes_are_spelled_out():
    report = format_report({"m": score({"\x1b[2J": ["你好", "a"]}, {"\x1b[2J": ["x", "b"]})})
    assert "\\x1b[2J\n  REF 你好 A\n  HYP X    B\n" in report


def test_a_long_sentence_is_wrapped_and_loses_no_word():
    report = format_report({"m": score({"a": ["word"] * 500}, {"a": ["word"] * 499})})
    assert max(map(len, report.splitlines())) < 110
    assert " ".join(re.findall("REF.*", report)).count("WORD") == 500
