import random

import pytest
from unicode_rbnf import FormatPurpose, RbnfEngine

from asr.errors import InputError
from tests.graph.acceptors import accepts, random_sentences, sentences, slots

ENGLISH = RbnfEngine.for_language("en")
DIGITS = {"OH": "0"} | {ENGLISH.format_number(n).text.upper(): str(n) for n in range(10)}


def spelled(number, purpose=FormatPurpose.CARDINAL):
    return ENGLISH.format_number(number, purpose).text.replace("-", " ").replace(",", "")


@pytest.fixture
def rule(grammar_of):
    imports = "import <numbers.*>; import <times.*>;"
    return lambda name: grammar_of(f"{imports}\npublic <r> = <{name}> {{x=}};")


def test_numbers_as_the_unicode_rules_spell_them(rule):
    grammar, rng = rule("number"), random.Random(0)
    for number in [*range(-3, 130), *(rng.randrange(10 ** rng.randint(3, 9)) for _ in range(100))]:
        assert accepts(grammar, spelled(number))
        assert slots(grammar, spelled(number)) == {"x": number}
    assert grammar.tags(["FIVE"]) == ("x=",)


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (0, 0),
        (1, 100),
        (25, 27),
        (-20, 40),
        (-7, -3),
        (95, 1213),
        (1990, 2030),
        (999_990, 1_000_015),
    ],
)
def test_a_range_has_all_its_numbers_and_no_other(rule, low, high):
    grammar = rule(f"number:{low}..{high}")
    for number in {*range(low - 12, low + 30), *range(high - 30, high + 12), *range(low, high, 37)}:
        assert accepts(grammar, spelled(number)) == (low <= number <= high), number
    for words in random_sentences(grammar, random.Random(0), 100):
        assert low <= grammar.meaning(words).slots["x"].value <= high


def test_ordinals(rule):
    days = {spelled(day, FormatPurpose.ORDINAL).upper() for day in range(1, 32)}
    assert set(sentences(rule("ordinal:1..31"))) == days
    grammar = rule("ordinal")
    for number in [*range(1, 125), 300, 999]:
        assert slots(grammar, spelled(number, FormatPurpose.ORDINAL)) == {"x": number}


@pytest.mark.parametrize(("name", "lengths"), [("digits:4", {4}), ("digits:2..5", {2, 3, 4, 5})])
def test_digit_strings(rule, name, lengths):
    grammar, seen = rule(name), set()
    for words in random_sentences(grammar, random.Random(0), 200):
        times = [{"DOUBLE": 2, "TRIPLE": 3}.get(word, 1) for word in ["", *words]]
        written = "".join(DIGITS.get(word, "") * n for word, n in zip(words, times, strict=False))
        assert grammar.meaning(words).slots["x"] == (written, 0, len(words))
        seen.add(len(written))
    assert seen == lengths


VALUES = {
    "number": {"a hundred and five": 105, "fifteen hundred": 1500, "two thousand and one": 2001},
    "digits": {"oh double seven triple zero one": "0770001"},
    "time": {
        "seven": "07:00", "seven oh five p.m.": "19:05", "twelve a.m.": "00:00",
        "twelve thirty p.m.": "12:30", "twelve o'clock": "12:00",
        "half past six in the evening": "18:30",
        "quarter to eight": "07:45", "ten to one": "12:50", "ten to one in the morning": "00:50",
        "five to twelve in the morning": "11:55", "twenty five minutes past twelve p.m.": "12:25",
        "noon": "12:00", "ten to midnight": "23:50", "twenty one fifteen": "21:15",
        "oh six hundred hours": "06:00",
    },
    "duration": {
        "twenty five minutes": 1500, "ninety seconds": 90, "an hour and a half": 5400,
        "half an hour": 1800, "two and a half minutes": 150, "three quarters of an hour": 2700,
        "two hours five minutes and a second": 7501,
    },
}  # fmt: skip


@pytest.mark.parametrize("name", VALUES)
def test_values(rule, name):
    grammar = rule(name)
    for text, value in VALUES[name].items():
        assert accepts(grammar, text), text
        assert repr(slots(grammar, text)["x"]) == repr(value), text


def test_numbers_within_a_slot_stay_apart(grammar_of):
    grammar = grammar_of("public <r> = (<numbers.number:1..30> by <numbers.number:1..30>) {x=};")
    assert slots(grammar, "twenty one by four") == {"x": "21 BY 4"}


def test_a_users_names_do_not_reach_into_the_ready_rules(grammar_of, tmp_path):
    grammar = grammar_of("public <r> = <numbers.digits:1> | <digit>;", digit=["thumb"])
    assert set(sentences(grammar)) == {*DIGITS, "THUMB"}
    (tmp_path / "numbers.gram").write_text("public <number> = many;")
    assert grammar_of("public <r> = <numbers.number>;").words == ["MANY"]
    assert accepts(grammar_of("public <r> = <times.duration>;"), "two hours")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("number:5..1", "needs a range"),
        ("number:1-5", "needs a range"),
        ("ordinal:0..5", "goes from 1 to 999"),
        ("digits:101", "1 to 100 digits"),
        ("time:1..5", "take a range"),
    ],
)
def test_faults_are_named(rule, name, message):
    with pytest.raises(InputError, match=f"g:2: .*{message}"):
        rule(name)
