"""Pronunciation dictionaries, as CMUdict, Sphinx, Kaldi, HTK and MFA spell them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.lexicon_rows import NUMBER, Entry, read_entries
from asr.formats.text import StrPath, canonical
from asr.formats.words import split_words

SILENCE = "SIL"
GARBAGE = "<garbage>"  # a scorer's label for sounds that are no word; no pronunciation has it

_SILENCES = {SILENCE, "<SIL>", "H#", "PAU", "SP"}
_VOWEL = "AA|AE|AH|AO|AW|AX|AY|EH|ER|EY|IH|IX|IY|OW|OY|UH|UW|UX"
_STRESS = re.compile(rf"(?<=^(?:{_VOWEL}))[012]$")
_ARPABET_VOWEL = re.compile(rf"({_VOWEL})[012]?")
_ARPABET = re.compile(rf"({_VOWEL})[012]?|[CDJSTZ]H|HH|NG|[BDFGKLMNPRSTVWYZ]|SIL")
# ARPAbet writes every vowel with two letters; SAMPA, IPA and pinyin do not.
_OTHER_ALPHABET = re.compile(r"[AEIOU@][:\d]?|[ -~]*[^ -~].*")
_DECIMAL = re.compile(r"-?\d+[.,]\d+")
_NOT_SPELLING = re.compile(r"^\\(?=['\"])|(?<=.)\(\d+\)$")  # HTK's escape, and a variant's number
_FILLER = re.compile(r"<.+>|\[.+\]|\+\+.+\+\+|!(SIL|SILENCE|ENTER|EXIT|NULL)")


class Pronunciation(NamedTuple):
    phones: tuple[str, ...]
    probability: float = 1.0


Lexicon = dict[str, tuple[Pronunciation, ...]]


def homophones(lexicon: Lexicon) -> list[list[str]]:
    """Groups of words that have the same pronunciations."""
    words = defaultdict(list)
    for word in sorted(lexicon):
        words[frozenset(entry.phones for entry in lexicon[word])].append(word)
    return [group for group in words.values() if len(group) > 1]


def canonical_phones(labels: Iterable[str]) -> dict[str, str]:
    """Each label's one spelling: upper case, without ARPAbet stress, and SILENCE for silence.

    In other alphabets a digit is a tone and `s` may differ from `S`, so those stay apart.
    """
    upper = {label: canonical(label) for label in labels}
    foreign = set(filter(_OTHER_ALPHABET.fullmatch, upper.values()))
    if len(foreign) > len(set(filter(_ARPABET_VOWEL.fullmatch, upper.values()))):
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
    rows = list(_entries(read_entries(path), path))
    # A whole number is a phone in SAMPA, so it is a probability only in a column of them.
    numbers = [row.fields[0] for row in rows if NUMBER.fullmatch(row.fields[0])]
    is_column = len(numbers) == len(rows) and all(row.fields[1:] for row in rows)
    weighted = is_column or not all(map(str.isdigit, numbers))
    entries = [(row.word, _pronunciation(row, weighted, path)) for row in rows]
    spelling = canonical_phones({phone for _, entry in entries for phone in entry.phones})
    _check_title(rows, [[spelling[phone] for phone in entry.phones] for _, entry in entries], path)
    words: dict[str, dict[tuple[str, ...], float]] = {}
    for word, (written, probability) in entries:
        if phones := _without_outer_silence([spelling[phone] for phone in written]):
            known = words.setdefault(word, {})
            known[phones] = max(probability, known.get(phones, 0.0))
    if not words:
        raise InputError(path, "has no words; each line needs a word and then its phones")
    return {
        _as_in_transcripts(word, words): tuple(map(Pronunciation._make, known.items()))
        for word, known in words.items()
    }


def format_lexicon(lexicon: Lexicon) -> str:
    """One line a pronunciation, with a column of probabilities unless all are 1."""
    entries = [(word, entry) for word, entries in lexicon.items() for entry in entries]
    if all(entry.probability == 1 for _, entry in entries):
        return "".join(f"{word}\t{' '.join(entry.phones)}\n" for word, entry in entries)
    return "".join(
        f"{word}\t{float(entry.probability)}\t{' '.join(entry.phones)}\n" for word, entry in entries
    )


def _entries(rows: list[Entry], path: StrPath) -> Iterator[Entry]:
    """The rows of real words, each in its one spelling."""
    phones = {field for row in rows if row.word[0] not in "#;" for field in row.fields}
    for line, written, fields in rows:
        word = canonical(_NOT_SPELLING.sub("", written))
        if word[0] in "#;" and not (fields and all(map(_ARPABET.fullmatch, {*fields} - phones))):
            continue  # a comment, unlike CMUdict's #HASH-MARK and ;SEMI-COLON
        if _FILLER.fullmatch(word) or fields[:1] == ["[]"]:
            continue
        if fields and re.fullmatch(r"\[.+\]", fields[0]):  # HTK's output symbol
            fields = fields[1:]
        if not fields:
            raise InputError(path, f"{written} has no phones", line)
        yield Entry(line, word, fields)


def _as_in_transcripts(word: str, others: Container[str]) -> str:
    """DR. is DR, since a transcript's full stops are dropped, unless DR is a word of its own."""
    if "." not in word[1:] or len(split := split_words(word)) != 1:
        return word
    return split[0] if split[0].rstrip(".") == word.rstrip(".") and split[0] not in others else word


def _check_title(rows: list[Entry], phones: list[list[str]], path: StrPath) -> None:
    """Above an ARPAbet lexicon, a line of prose would pass for a word with strange phones."""
    strange = {phone for phone in set(chain(*phones)) if not _ARPABET.fullmatch(phone)}
    odd = [index for index, entry in enumerate(phones) if strange.intersection(entry)]
    if odd and odd[-1] < min(5, len(phones) - 2):
        for index in odd:
            if prose := next((p for p in phones[index] if len(p) > 3 and p.isalpha()), None):
                cause = f"{prose} is not a phone; start a title or comment with ;;;"
                raise InputError(path, cause, rows[index].line)


def _pronunciation(row: Entry, weighted: bool, path: StrPath) -> Pronunciation:
    line, word, fields = row
    if fields[1:] and _DECIMAL.fullmatch(fields[-1]):
        raise InputError(path, f"{fields[-1]} is not a phone; a probability follows the word", line)
    if not (weighted and NUMBER.fullmatch(fields[0])):
        return Pronunciation(tuple(fields))
    probability = float(fields[0].replace(",", "."))
    if not 0 < probability <= 1:
        raise InputError(path, f"a probability is above 0 and at most 1, not {fields[0]}", line)
    # MFA follows the probability with three more numbers, about silence.
    extra = fields[1:4]
    has_extra = len(extra) == 3 and all(map(NUMBER.fullmatch, extra)) and "." in "".join(extra)
    phones = fields[4 if has_extra else 1 :]
    if not phones:
        raise InputError(path, f"{word} has no phones", line)
    return Pronunciation(tuple(phones), probability)


def _without_outer_silence(phones: list[str]) -> tuple[str, ...]:
    """HTK ends each word with a pause; here the graph adds the silence between words."""
    spoken = [index for index, phone in enumerate(phones) if phone != SILENCE]
    return tuple(phones[spoken[0] : spoken[-1] + 1]) if spoken else ()
