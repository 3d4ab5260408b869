"""Pronunciation dictionaries, as CMUdict, Sphinx, Kaldi, HTK and MFA spell them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.text import StrPath, canonical, numbered_lines

SILENCE = "SIL"

_SILENCES = {SILENCE, "<SIL>", "H#", "PAU", "SP"}
_STRESS = re.compile(r"(?<=^(AA|AE|AH|AO|AW|AX|AY|EH|ER|EY|IH|IX|IY|OW|OY|UH|UW|UX))[012]$")
# ARPAbet writes every vowel with two letters; SAMPA, IPA and pinyin do not.
_OTHER_ALPHABET = re.compile(r"[AEIOU@][:\d]?|.*[^\x00-\x7f].*")
_FILLER = re.compile(r"<.+>|\[.+\]|\+\+.+\+\+|!(SIL|SILENCE|ENTER|EXIT|NULL)")
_COMMENT = re.compile(r";;|//|##|[#;](\s|$)")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")


class Pronunciation(NamedTuple):
    phones: tuple[str, ...]
    probability: float = 1.0


Lexicon = dict[str, tuple[Pronunciation, ...]]


def canonical_phones(labels: Iterable[str]) -> dict[str, str]:
    """Each label's one spelling: upper case, without ARPAbet stress, and SILENCE for silence.

    In other alphabets a digit is a tone and `s` may differ from `S`, so those stay apart.
    """
    upper = {label: canonical(label) for label in labels}
    if any(map(_OTHER_ALPHABET.fullmatch, upper.values())):
        written = {label: unicodedata.normalize("NFC", label) for label in upper}
        uses = Counter(map(canonical, set(written.values())))
        spelled = {
            label: name if uses[name] == 1 else written[label] for label, name in upper.items()
        }
    else:
        spelled = {label: _STRESS.sub("", name) for label, name in upper.items()}
    return {label: SILENCE if upper[label] in _SILENCES else spelled[label] for label in upper}


def read_lexicon(path: StrPath) -> Lexicon:
    """The words in file order. Silence and noise entries are not words, and are left out."""
    rows = _rows(path)
    # A whole number is a phone in SAMPA, so it is a probability only in a column of them.
    numbers = [fields[0] for _, _, fields in rows if fields[1:] and _NUMBER.fullmatch(fields[0])]
    weighted = len(numbers) == len(rows) or not all(map(str.isdigit, numbers))
    entries = [
        (word, _pronunciation(fields, weighted, word, path, line)) for line, word, fields in rows
    ]
    spelling = canonical_phones({phone for _, entry in entries for phone in entry.phones})
    words: dict[str, dict[tuple[str, ...], float]] = {}
    for word, (written, probability) in entries:
        if phones := _without_outer_silence([spelling[phone] for phone in written]):
            known = words.setdefault(word, {})
            known[phones] = max(probability, known.get(phones, 0.0))
    if not words:
        raise InputError(path, "has no words; each line needs a word and then its phones")
    return {word: tuple(map(Pronunciation._make, known.items())) for word, known in words.items()}


def format_lexicon(lexicon: Lexicon) -> str:
    """One line a pronunciation, with a column of probabilities unless all are 1."""
    entries = [(word, entry) for word, entries in lexicon.items() for entry in entries]
    if all(entry.probability == 1 for _, entry in entries):
        return "".join(f"{word}\t{' '.join(entry.phones)}\n" for word, entry in entries)
    return "".join(
        f"{word}\t{float(entry.probability)}\t{' '.join(entry.phones)}\n" for word, entry in entries
    )


def _rows(path: StrPath) -> list[tuple[int, str, list[str]]]:
    """Line number, word and remaining fields of each entry that is not a filler."""
    rows = []
    for line, text in numbered_lines(path):
        if _COMMENT.match(text):
            continue
        written, *fields = re.split(r"\s(?:#|;;|//)", text)[0].split()
        word = canonical(re.sub(r"^\\(?=['\"])|(?<=.)\(\d+\)$", "", written))
        if _FILLER.fullmatch(word) or fields[:1] == ["[]"]:
            continue
        if fields and re.fullmatch(r"\[.+\]", fields[0]):  # HTK's output symbol
            del fields[0]
        if not fields:
            raise InputError(path, f"{written} has no phones", line)
        rows.append((line, word, fields))
    return rows


def _pronunciation(
    fields: list[str], weighted: bool, word: str, path: StrPath, line: int
) -> Pronunciation:
    if not (weighted and _NUMBER.fullmatch(fields[0])):
        return Pronunciation(tuple(fields))
    probability = float(fields[0].replace(",", "."))
    if not 0 < probability <= 1:
        raise InputError(path, f"a probability is above 0 and at most 1, not {fields[0]}", line)
    # MFA follows the probability with three more numbers, about silence.
    extra = fields[1:4]
    has_extra = len(extra) == 3 and all(map(_NUMBER.fullmatch, extra)) and "." in "".join(extra)
    phones = fields[4 if has_extra else 1 :]
    if not phones:
        raise InputError(path, f"{word} has no phones", line)
    return Pronunciation(tuple(phones), probability)


def _without_outer_silence(phones: list[str]) -> tuple[str, ...]:
    """HTK ends each word with a pause; here the graph adds the silence between words."""
    spoken = [index for index, phone in enumerate(phones) if phone != SILENCE]
    return tuple(phones[spoken[0] : spoken[-1] + 1]) if spoken else ()
