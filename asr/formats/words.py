"""From written text to the words that were spoken."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache, cached_property

from asr.formats.text import canonical

_UNSPOKEN = re.compile(r"</?S>|<SIL>|(?<=\w)\(\d+\)|[\u00ad\ufeff]")  # A(2) is a pronunciation of A
_QUOTED = re.compile(r"‘([^‘]*?)’(?!\w)")
_TAG = re.compile(r"(<[\w-]+>|\[[\w-]+\])")  # <UNK> and [NOISE] are single words
# The marks in A.M, 7:30, 1/2 and 1,000 belong to the word.
_INNER_MARK = re.compile(r"((?<=[^\W_])\.(?=[^\W_])|(?<=\d)[:/](?=\d)|(?<=\d),(?=\d{3}(?!\d)))")
_ABBREVIATION = re.compile(r"([^\W\d_]{1,2}\.)+[^\W\d_]")
_PART_OF_WORDS = "'-_#&%@*·"
_LOOK_ALIKES = {"’": "'", "‘": "'", "‐": "-", "‑": "-", "\u200b": " "}


def split_words(text: str) -> tuple[str, ...]:
    """Canonical words, without punctuation or sentence marks.

    DON'T, X-RAY, A.M. and 7:30 stay whole. The full stop of DR. goes, like any other.
    """
    text = canonical(_QUOTED.sub(r" \1 ", text))
    if text.replace(" ", "").isalnum():
        return tuple(text.split())
    text = _UNSPOKEN.sub(lambda found: " " if found[0][0] in "<(" else "", text)
    words: list[str] = []
    for index, piece in enumerate(_TAG.split(text)):
        if index % 2:
            words.append(piece)
        else:
            parts = enumerate(_INNER_MARK.split(piece))
            plain = "".join(part if at % 2 else "".join(map(_plain, part)) for at, part in parts)
            words += map(_trim, plain.replace("--", " ").split())
    return tuple(canonical(word) for word in words if word)


class Spelling:
    """Turns a canonical word into a vocabulary's spelling of it, and leaves others as they are.

    A final dot makes no difference. Nor do ß and ı, if the vocabulary has neither: then it was
    typed in plain capitals, or stored by a version that wrote them as SS and I.
    """

    def __init__(self, vocabulary: Collection[str]) -> None:
        self.vocabulary = vocabulary

    def __call__(self, word: str) -> str:
        return word if word in self.vocabulary else self._loose.get(self._key(word), word)

    @cached_property
    def _loose(self) -> dict[str, str]:
        return {self._key(word): word for word in self.vocabulary}

    @cached_property
    def _merged(self) -> dict[int, str]:
        keeps_apart = any("ı" in word or "ẞ" in word for word in self.vocabulary)
        return {} if keeps_apart else str.maketrans({"ı": "I", "İ": "I", "ẞ": "SS"})

    def _key(self, word: str) -> str:
        return word.rstrip(".").translate(self._merged)


@cache
def _plain(character: str) -> str:
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    category = unicodedata.category(character)
    is_break = category[0] == "P" or category in ("Cc", "Cs")
    return " " if is_break and character not in _PART_OF_WORDS else character


def _trim(word: str) -> str:
    """Without dashes at its ends, or quotes around it; 'EM and DOGS' keep their apostrophe."""
    if not (word[0] == "-" and word[1:2].isdigit() and word[-1] != "-"):  # a minus sign stays
        word = word.strip("-")
    if word.startswith("'") and word.endswith("'"):
        word = word.strip("'-")
    return word + "." if _ABBREVIATION.fullmatch(word) else word
