"""English numerals in words. Each function gives the usual readings, the commonest first."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

MOST_DIGITS = 15  # a longer number is read digit by digit
CURRENCIES = {
    "$": ("DOLLAR", "DOLLARS", "CENT", "CENTS"),
    "€": ("EURO", "EUROS", "CENT", "CENTS"),
    "£": ("POUND", "POUNDS", "PENNY", "PENCE"),
}
_ROMAN = re.compile(r"(X{0,3})(IX|IV|V?I{0,3})")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


def number(text: str) -> list[str]:
    """An amount, or else a year or a code: 70, 3.5, 1984, 007."""
    if not text.isdigit():
        return amount(text)
    if len(text) > MOST_DIGITS:
        return digits(text)
    if text[0] == "0":
        doubled = [f"DOUBLE OH {_spell(int(text[2]))}"] if re.fullmatch("00[1-9]", text) else []
        return digits(text) + (doubled or amount(text))
    if len(text) <= 2:
        return amount(text)
    if len(text) > 4:
        return amount(text) + digits(text)
    pairs = [] if int(text) % 1000 == 0 or text[1:] == "00" else _in_pairs(text[:-2], text[-2:])
    is_year = 1100 <= int(text) < 2100 and text[1:3] != "00"
    return (pairs + amount(text) if is_year else amount(text) + pairs) + digits(text)


def amount(text: str) -> list[str]:
    """How much of something: 105, 1,000, 3.5, .5."""
    whole, _, decimals = text.replace(",", "").partition(".")
    if decimals:
        if not whole.strip("0"):
            starts = ["ZERO POINT", "POINT", "OH POINT"]
        else:
            starts = [f"{start} POINT" for start in amount(whole)]
        halves = [f"{amount(whole)[0]} AND A HALF"] if decimals == "5" and whole.strip("0") else []
        return [f"{start} {end}" for start in starts for end in digits(decimals)] + halves
    if len(whole) > MOST_DIGITS:
        return digits(whole)
    readings = _spell_both_ways(int(whole), "numbering")
    if re.fullmatch("[1-9][1-9]00", whole):
        readings += _in_pairs(whole[:2], "00")
    return readings


def digits(text: str) -> list[str]:
    spoken = " ".join(_spell(int(digit)) for digit in text)
    return [spoken, spoken.replace("ZERO", "OH")]


def ordinal(text: str) -> list[str]:
    text = text.replace(",", "")
    return _spell_both_ways(int(text), "ordinal") if len(text) <= MOST_DIGITS else []


def fraction(above: str, below: str) -> list[str]:
    """A proper fraction; 24/7 has no readings here."""
    count, parts = int(above), int(below)
    if not 0 < count < parts:
        return []
    names = {2: ["HALF"], 4: ["QUARTER", "FOURTH"]}.get(parts) or ordinal(below)[:1]
    if count > 1:
        return [f"{_spell(count)} {name}S" for name in names]
    article = "AN" if names[0][0] == "E" else "A"
    readings = [f"{start} {name}" for name in names for start in ("ONE", article)]
    return readings + ["HALF"] * (parts == 2)


def clock(hours: str, minutes: str) -> list[str]:
    hour, minute = int(hours), int(minutes)
    readings = _in_pairs(hours, minutes)
    if hours[0] == "0" and hour:
        readings.append(f"OH {readings[0]}")
    this, following = _spell((hour - 1) % 12 + 1), _spell(hour % 12 + 1)
    if minute == 0:
        return [_spell(hour), f"{_spell(hour)} O'CLOCK", *readings, f"{this} O'CLOCK"]
    gap = min(minute, 60 - minute)
    spans = {30: ["HALF"], 15: ["QUARTER", "A QUARTER"]}.get(gap, [_spell(gap)] * (gap % 5 == 0))
    side = f"PAST {this}" if minute <= 30 else f"TO {following}"
    return readings + [f"{span} {side}" for span in spans]


def money(sign: str, text: str) -> list[str]:
    one, many, one_coin, many_coins = CURRENCIES[sign]
    whole, _, decimals = text.partition(".")
    if len(decimals) != 2:
        return counted(text, one, many)
    if decimals == "00":
        return counted(whole or "0", one, many)
    coins, bare = counted(decimals.lstrip("0"), one_coin, many_coins)[0], _pair(decimals)
    if not whole.strip("0"):
        return [coins]
    endings = (f"AND {coins}", bare, coins)
    readings = [f"{notes} {end}" for notes in counted(whole, one, many) for end in endings]
    return [f"{amount(whole)[0]} {bare}", *readings]


def counted(text: str, one: str, many: str) -> list[str]:
    return [f"{reading} {one if text == '1' else many}" for reading in amount(text)]


def roman(text: str) -> list[str]:
    """As in CHAPTER IV and HENRY VIII, from II to XXXIX."""
    if len(text) < 2 or not (found := _ROMAN.fullmatch(text)):
        return []
    value = 10 * len(found[1]) + _ROMAN_UNITS.index(found[2])
    return [_spell(value), f"THE {_spell(value, 'ordinal')}"]


def _in_pairs(first: str, second: str) -> list[str]:
    return [f"{_spell(int(first))} {_pair(second)}"]


def _pair(text: str) -> str:
    """The last two digits of a year, a time or a price."""
    return "HUNDRED" if text == "00" else "OH " * (text[0] == "0") + _spell(int(text))


def _spell_both_ways(value: int, rules: str) -> list[str]:
    """With and without AND, and with A HUNDRED for ONE HUNDRED."""
    readings = [_spell(value, rules), _spell(value, f"{rules}-verbose")]
    return readings + [f"A {reading[4:]}" for reading in readings if reading.startswith("ONE ")]


def _spell(value: int, rules: str = "numbering") -> str:
    text = _engine().format_number(value, ruleset_names=[f"spellout-{rules}"]).text
    return " ".join(re.findall("[A-Z]+", text.upper()))


@cache
def _engine() -> "RbnfEngine":
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language("en")
