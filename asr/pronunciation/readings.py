"""English as people type it: from 7:30, 50% or R2D2 to the plain words that are said."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import TypeVar

from asr.pronunciation import numerals

MOST_READINGS = 12

Item = TypeVar("Item")

# An empty reading is silence.
SYMBOLS = {
    "&": ["AND"],
    "%": ["PERCENT"],
    "+": ["PLUS"],
    "=": ["EQUALS"],
    "@": ["AT"],
    "°": ["DEGREES"],
    "×": ["TIMES", "BY"],
    "*": ["STAR", "TIMES"],
    "#": ["NUMBER", "HASH", "POUND", "SHARP"],
    "/": ["", "SLASH"],
    "¢": ["CENTS"],
    **{sign: [names[0], names[1]] for sign, names in numerals.CURRENCIES.items()},
    **{mark: [""] for mark in " -_.,:;!?'\"“”„«»()·—¡¿"},
}
UNITS = {
    "°": "DEGREE",
    "¢": "CENT",
    "MG": "MILLIGRAM",
    "G": "GRAM",
    "KG": "KILOGRAM",
    "OZ": "OUNCE",
    "LB": "POUND",
    "ML": "MILLILITER",
    "L": "LITER",
    "TSP": "TEASPOON",
    "TBSP": "TABLESPOON",
    "MM": "MILLIMETER",
    "CM": "CENTIMETER",
    "M": "METER",
    "KM": "KILOMETER",
    "SEC": "SECOND",
    "MIN": "MINUTE",
    "H": "HOUR",
    "HR": "HOUR",
    "V": "VOLT",
    "W": "WATT",
    "MB": "MEGABYTE",
    "GB": "GIGABYTE",
}
# What CMUdict lacks, or has only as another word.
ABBREVIATIONS = {
    "AVE": ["AVENUE"],
    "RD": ["ROAD"],
    "FT": ["FEET", "FOOT", "FORT"],
    "PROF": ["PROFESSOR"],
    "DEPT": ["DEPARTMENT"],
    "VS": ["VERSUS"],
    "LED": ["L. E. D."],
    **{unit: [f"{name}S", name] for unit, name in UNITS.items() if len(unit) > 1},
    **{f"{unit}S": [f"{UNITS[unit]}S"] for unit in ("SEC", "MIN", "HR")},
}

_LETTER = r"[^\W\d_]"
_END = rf"(?!{_LETTER}|\d)"
_WHOLE = r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+"
_NUMBER = rf"(?:{_WHOLE})(?:\.\d+)?|(?<![\w.])\.\d+"
_SIGN = f"[{''.join(numerals.CURRENCIES)}]"
_SCALES = {"C": "CELSIUS", "F": "FAHRENHEIT"}
_FRACTION = r"(?<![\d/])(\d{1,2})/(\d{1,2})(?![\d/])"
# Accents come off by Unicode's own rules, which leave these alone.
_PLAIN = str.maketrans(
    {"Æ": "AE", "Œ": "OE", "Ø": "O", "Ł": "L", "Đ": "D", "Ð": "TH", "Þ": "TH", "ẞ": "SS"}
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("‘’ʼʻ`´", "'")
    | {"⁄": "/"}
)


def plain(word: str) -> str:
    """Without accents, ligatures and typographer's marks."""
    if word.isascii():
        return word.replace("`", "'")
    word = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", "_", word.translate(_PLAIN))  # 1½ is not 11/2
    marked = unicodedata.normalize("NFKD", word).translate(_PLAIN)
    return re.sub("[\u0300-\u036f]", "", marked).upper()


def readings(word: str) -> list[tuple[str, ...]]:
    """The ways to say a word that has digits or marks in it; none, if a mark has no name.

    Runs of letters keep their accents, so that a lexicon can list them. `B.` is a letter's name.
    """
    if plain(word) != word:
        word = re.sub(r"[^A-ZÀ-ÖØ-ɏḀ-ỿ]+", lambda found: plain(found[0]), word)
    choices, position = [], 0
    while position < len(word):
        for pattern, read in _RULES.items():
            found = re.compile(pattern).match(word, position)
            if found and (ways := read(*found.groups())):
                choices.append([tuple(way.split()) for way in dict.fromkeys(ways)])
                position = found.end()
                break
        else:
            return []
    return [reading for reading in joined(choices) if reading]


def joined(choices: Iterable[Sequence[tuple[Item, ...]]]) -> list[tuple[Item, ...]]:
    """One choice from each list, end to end. Early choices come first, and the first are kept."""
    ranked: list[tuple[int, tuple[Item, ...]]] = [(0, ())]
    for ways in choices:
        longer = [
            (rank + step, start + way) for rank, start in ranked for step, way in enumerate(ways)
        ]
        ranked = sorted(longer, key=lambda pair: pair[0])[:MOST_READINGS]
    return list(dict.fromkeys(whole for _, whole in ranked))


def spelled(letters: str) -> str:
    return " ".join(f"{letter}." for letter in letters)


def _measure(text: str, unit: str) -> list[str]:
    by_name = numerals.counted(text, UNITS[unit], f"{UNITS[unit]}S")
    if not unit.isalpha():
        return by_name
    by_letters = [f"{reading} {spelled(unit)}" for reading in numerals.number(text)]
    return [*by_name[:1], *by_letters[:1], *chain(by_name, by_letters)]


def _fraction(above: str, below: str) -> list[str]:
    first, second = numerals.number(above)[0], numerals.number(below)[0]
    return [*numerals.fraction(above, below), f"{first} {second}", f"{first} SLASH {second}"]


def _version(text: str) -> list[str]:
    parts = [numerals.number(part)[0] for part in text.split(".")]
    return [" POINT ".join(parts), " DOT ".join(parts)]


def _mixed_number(whole: str, above: str, below: str) -> list[str]:
    ends = [end for end in numerals.fraction(above, below) if end != "HALF"]
    return [f"{numerals.amount(whole)[0]} AND {end}" for end in ends]


# At each place in a word, the first rule that matches and has a reading is taken.
_RULES: dict[str, Callable[..., list[str]]] = {
    rf"({_SIGN})({_NUMBER})": numerals.money,
    rf"({_NUMBER})({_SIGN})": lambda text, sign: numerals.money(sign, text),
    r"([01]?\d|2[0-4]):([0-5]\d)(?!\d)": numerals.clock,
    r"(1[0-2]|0?\d)\.([0-5]\d)(?=[AP]\.?M)": numerals.clock,
    rf"({_WHOLE})(?:ST|ND|RD|TH){_END}": numerals.ordinal,
    rf"(\d*0)'?S{_END}": lambda text: [f"{way}'S" for way in numerals.number(text)[:1]],
    r"((?:\d+-)*\d{3}-\d{4})(?!\d)": lambda phone: numerals.digits(phone.replace("-", "")),
    r"(\d+(?:\.\d+){2,})": _version,
    rf"(\d+)[-_]{_FRACTION}": _mixed_number,
    _FRACTION: _fraction,
    rf"({_NUMBER})%": lambda text: numerals.counted(text, "PERCENT", "PERCENT"),
    rf"({_NUMBER})(°|(?:{'|'.join(UNITS)}){_END})": _measure,
    rf"({_NUMBER})": numerals.number,
    rf"(?<=°)([CF]){_END}": lambda scale: [_SCALES[scale], "", spelled(scale)],
    r"^-(?=[.$€£]?\d)": lambda: ["MINUS", "NEGATIVE"],
    r"(?<=\d)-(?=\d)": lambda: ["", "TO", "DASH"],
    r"(?<=\d)X(?=\d)": lambda: ["BY", "TIMES", "X."],
    r"(?<![A-Z'])((?:[A-Z]\.)+[A-Z])(?![A-Z'])": lambda text: [spelled(text[::2])],
    r"(?<=\w)\.(?=\w)": lambda: ["DOT", ""],
    # Letters beside a digit are most often a code, as in B52 or BA249.
    rf"((?<=\d)[A-Z]{{1,2}}(?!{_LETTER})|[A-Z]{{1,2}}(?=\d))": lambda text: [
        spelled(text),
        *([text] if len(text) > 1 else []),
    ],
    r"([A-Z]{3})(?=\d)": lambda text: [text, spelled(text)],
    rf"({_LETTER}+(?:'{_LETTER}+)*)": lambda text: [text],
    r"(.)": lambda mark: SYMBOLS.get(mark, []),
}
