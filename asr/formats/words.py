"""From written text to the words that were spoken."""

import re
import unicodedata

from asr.formats.text import canonical

_UNSPOKEN = re.compile(r"</?S>|<SIL>|(?<=\w)\(\d+\)|[\u00ad\ufeff]")  # A(2) is a pronunciation of A
_QUOTED = re.compile(r"‘([^‘]*?)’(?!\w)")
# A tag such as <UNK> or [NOISE] and a number such as 3.5 are single words.
_WHOLE = re.compile(r"(<[\w-]+>|\[[\w-]+\]|(?<![\w.:])\d+[.:]\d+(?![.:]?\w))")
_PART_OF_WORDS = "'-_#&%@*·"
_LOOK_ALIKES = {"’": "'", "‘": "'", "‐": "-", "‑": "-", "\u200b": " "}


def split_words(text: str) -> tuple[str, ...]:
    """Canonical words, without punctuation or sentence marks. DON'T and X-RAY stay whole."""
    text = canonical(_QUOTED.sub(r" \1 ", text))
    if text.replace(" ", "").isalnum():
        return tuple(text.split())
    text = _UNSPOKEN.sub(lambda found: " " if found[0][0] in "<(" else "", text)
    words: list[str] = []
    for index, piece in enumerate(_WHOLE.split(text)):
        if index % 2:
            words.append(piece)
        else:
            words += map(_trim, "".join(map(_plain, piece)).replace("--", " ").split())
    return tuple(canonical(word) for word in words if word)


def _plain(character: str) -> str:
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    category = unicodedata.category(character)
    is_break = category[0] == "P" or category in ("Cc", "Cs")
    return " " if is_break and character not in _PART_OF_WORDS else character


def _trim(word: str) -> str:
    """Without dashes at its ends, or quotes around it; 'EM and DOGS' keep their apostrophe."""
    word = word.strip("-")
    return word.strip("'-") if word.startswith("'") and word.endswith("'") else word
