import pytest

from asr.pronunciation.readings import MOST_READINGS, joined, plain, readings

# The first reading given must come first, and the others must be among the rest.
READINGS = """
70: SEVENTY
0: ZERO | OH
105: ONE HUNDRED FIVE | A HUNDRED AND FIVE | ONE OH FIVE | ONE ZERO FIVE
1984: NINETEEN EIGHTY FOUR | ONE THOUSAND NINE HUNDRED AND EIGHTY FOUR | ONE NINE EIGHT FOUR
2005: TWO THOUSAND FIVE | TWENTY OH FIVE
1,500: ONE THOUSAND FIVE HUNDRED | FIFTEEN HUNDRED
2,000,001: TWO MILLION ONE
90210: NINETY THOUSAND TWO HUNDRED TEN | NINE OH TWO ONE OH
007: ZERO ZERO SEVEN | OH OH SEVEN | DOUBLE OH SEVEN
555-0123: FIVE FIVE FIVE ZERO ONE TWO THREE | FIVE FIVE FIVE OH ONE TWO THREE
1111111111111111: ONE ONE ONE ONE ONE ONE ONE ONE ONE ONE ONE ONE ONE ONE ONE ONE
21ST: TWENTY FIRST
1,000TH: ONE THOUSANDTH
3.5: THREE POINT FIVE | THREE AND A HALF
3.14: THREE POINT ONE FOUR
.5: ZERO POINT FIVE | POINT FIVE
1.2.10: ONE POINT TWO POINT TEN | ONE DOT TWO DOT TEN
-5°C: MINUS FIVE DEGREES CELSIUS | NEGATIVE FIVE DEGREES
2-3: TWO THREE | TWO TO THREE
7:30: SEVEN THIRTY | HALF PAST SEVEN
7:00: SEVEN | SEVEN O'CLOCK
07:05: SEVEN OH FIVE | FIVE PAST SEVEN
12:45: TWELVE FORTY FIVE | QUARTER TO ONE
23:50: TWENTY THREE FIFTY | TEN TO TWELVE
7.30PM: SEVEN THIRTY P. M.
50%: FIFTY PERCENT
$1: ONE DOLLAR
$5: FIVE DOLLARS
$0.01: ONE CENT
£2.05: TWO OH FIVE | TWO POUNDS AND FIVE PENCE
5€: FIVE EUROS
3/4: THREE QUARTERS | THREE FOURTHS
1½: ONE AND ONE HALF | ONE AND A HALF
24/7: TWENTY FOUR SEVEN
80S: EIGHTY'S
1KG: ONE KILOGRAM
5G: FIVE GRAMS | FIVE G.
4X4: FOUR BY FOUR
MP3: M. P. THREE
R2D2: R. TWO D. TWO
U.S.A.: U. S. A.
FOUR-ONE: FOUR ONE
CAFÉ–BAR: CAFÉ BAR
R&B: R AND B
EXAMPLE.ORG: EXAMPLE DOT ORG
“WHAT?”: WHAT
"""


@pytest.mark.parametrize("line", READINGS.strip().split("\n"))
def test_a_word_is_read_as_people_say_it(line):
    word, expected = line.split(": ")
    first, *others = expected.split(" | ")
    found = [" ".join(reading) for reading in readings(word)]
    assert found[0] == first
    assert set(others) <= set(found)


def test_no_two_numbers_share_a_reading():
    found = [reading for number in range(2200) for reading in readings(str(number))]
    assert len(set(found)) == len(found) > 2200


@pytest.mark.parametrize("word", ["", "-", "...", "<UNK>", "[NOISE]", "A😀"])
def test_bare_punctuation_and_nameless_marks_have_no_reading(word):
    assert readings(word) == []


def test_accents_and_ligatures_come_off():
    assert plain("ZOË’S") == "ZOE'S"
    assert plain("ÆRØSKØBING") == "AEROSKOBING"


def test_only_the_earliest_combinations_are_kept():
    found = joined([[("a",), ("b",)]] * 50)
    assert len(found) == MOST_READINGS
    assert [way.count("b") for way in found] == [0] + [1] * (MOST_READINGS - 1)
