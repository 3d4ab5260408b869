"""The one place where a word gets its phones."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from asr.errors import warn
from asr.formats.lexicon import Lexicon, Pronunciation
from asr.formats.words import Spelling
from asr.pronunciation import numerals
from asr.pronunciation.dictionary import Dictionary
from asr.pronunciation.readings import (
    ABBREVIATIONS,
    MOST_READINGS,
    joined,
    plain,
    readings,
    spelled,
)

if TYPE_CHECKING:
    from asr.pronunciation.guesser import Guesser

LONGEST_WORD = 100  # characters
LONGEST_INITIALISM = 4  # an unknown word this short may be said letter by letter
MOST_NAMED = 20  # words in one message

_SIBILANTS = {"S", "Z", "SH", "ZH", "CH", "JH"}
_VOICELESS = {"P", "T", "K", "F", "TH"}
_LETTERS = re.compile(r"[A-Z]+('[A-Z]+)*")

Phones = tuple[str, ...]

_cmudict = cache(Dictionary)
_announced: set[str] = set()


class Spoken(NamedTuple):
    ways: list[Phones]  # none, if the word cannot be pronounced
    guessed: bool = False


@dataclass(frozen=True)
class Pronouncer:
    """Looks in the lexicons and then, for English, in CMUdict; reads what is left, or guesses."""

    lexicons: Sequence[Lexicon]  # earlier ones win
    english: bool

    def lexicon(self, words: Iterable[str]) -> Lexicon:
        """The canonical words that can be pronounced, in their order. Others are left out."""
        lexicon, guessed = self.lexicon_and_guesses(words)
        if new := [word for word in guessed if word not in _announced]:
            _announced.update(new)
            guesses = [f"{word} ({' '.join(lexicon[word][0].phones)})" for word in new]
            warn("not in the dictionary, so guessed: %s", _some(guesses))
        return lexicon

    def lexicon_and_guesses(self, words: Iterable[str]) -> tuple[Lexicon, list[str]]:
        """As `lexicon`, but it returns the guessed words and logs nothing."""
        lexicon, guessed = {}, []
        for word in dict.fromkeys(words):
            if listed := self._listed(word):
                lexicon[word] = listed
            elif self.english and len(word) <= LONGEST_WORD and (spoken := self._say(word)).ways:
                lexicon[word] = tuple(map(Pronunciation, spoken.ways))
                guessed += [word] * spoken.guessed
        return lexicon, guessed

    def refusal(self, words: Iterable[str]) -> str:
        """The message for words that `lexicon` left out."""
        causes: dict[str, list[str]] = {}
        for word in dict.fromkeys(words):
            name = word if len(word) <= LONGEST_WORD else f"{word[:20]}…"
            causes.setdefault(self._cause(word), []).append(name)
        return ". ".join(cause.format(_some(names)) for cause, names in causes.items())

    def _cause(self, word: str) -> str:
        if not self.english:
            return "the model has no pronunciation for {}; give one in a lexicon, or train with it"
        if len(word) > LONGEST_WORD:
            return f"cannot pronounce {{}}: a word has at most {LONGEST_WORD} characters"
        if any(character.isalnum() and not character.isascii() for character in plain(word)):
            return (
                "cannot pronounce {}: the model reads only English in the Latin alphabet; "
                "for another language, train a model on your own recordings"
            )
        return "cannot pronounce {}: write what is said in letters, or give its phones in a lexicon"

    def _listed(self, word: str) -> tuple[Pronunciation, ...]:
        for lexicon, spell in zip(self.lexicons, self._spellings, strict=True):
            if found := lexicon.get(spell(word)):
                return found
        return ()

    @cached_property
    def _spellings(self) -> list[Spelling]:
        return [Spelling(lexicon) for lexicon in self.lexicons]

    def _own(self, word: str) -> list[Phones]:
        return [entry.phones for entry in self._listed(word) or self._listed(plain(word))]

    def _known(self, word: str) -> list[Phones]:
        return self._own(word) or [entry.phones for entry in _cmudict().look_up(plain(word))]

    def _say(self, word: str) -> Spoken:
        """Any English word, or a part of one."""
        bare = plain(word)
        if bare == "A.":  # the letter, which a lexicon's word A need not sound like
            return Spoken([("EY",)])
        if own := self._own(word):
            return Spoken(own)
        if re.fullmatch(r"[B-Z]\.", bare):
            return Spoken(self._known(bare[0]))
        if bare.endswith("'S") and (own := self._own(word[:-2])):
            return Spoken([_with_s(phones) for phones in own])
        expansions = ABBREVIATIONS.get(bare) or numerals.roman(bare)
        if expansions and len(bare) == 2:
            expansions = [*expansions, spelled(bare)]
        spoken = [Spoken(self._known(word)), *(self._say_all(text.split()) for text in expansions)]
        if (found := _either(spoken)).ways:
            return found
        if re.search(r"[^']'S$", bare):
            ways, guessed = self._say(word[:-2])
            return Spoken([_with_s(phones) for phones in ways], guessed)
        if _LETTERS.fullmatch(bare):
            return self._say_unknown(word, bare)
        return _either([self._say_all(parts) for parts in readings(word) if parts != (word,)])

    def _say_all(self, words: Sequence[str]) -> Spoken:
        parts = [self._say(word) for word in words]
        return Spoken(joined(part.ways for part in parts), any(part.guessed for part in parts))

    def _say_unknown(self, word: str, bare: str) -> Spoken:
        """Letters that no dictionary lists: a plural, an initialism, or a word to guess."""
        has_vowel = bool(re.search("[AEIOUY]", bare))
        may_be_letters = bare.isalpha() and (len(bare) <= LONGEST_INITIALISM or not has_vowel)
        letters = self._say_all(spelled(bare).split()).ways if may_be_letters else []
        if plurals := self._plurals(word):
            return _either([Spoken(plurals), Spoken(letters)])
        if letters and (len(bare) <= 2 or not has_vowel):
            return Spoken(letters, guessed=len(bare) > 2)
        return _either([Spoken(_guess(bare), guessed=True), Spoken(letters)])

    def _plurals(self, word: str) -> list[Phones]:
        if re.search("[^S]S$", word) and len(word) > 2 and (ways := self._known(word[:-1])):
            return [_with_s(phones) for phones in ways]
        if re.search("([SXZO]|[CS]H|I)ES$", word):
            return [_with_s(phones) for phones in self._known(re.sub("I$", "Y", word[:-2]))]
        return []


def _with_s(phones: Phones) -> Phones:
    """The ending of BUSES, CATS or DOGS."""
    if phones[-1] in _SIBILANTS:
        return (*phones, "IH", "Z")
    return (*phones, "S" if phones[-1] in _VOICELESS else "Z")


def _either(readings: Sequence[Spoken]) -> Spoken:
    """Every reading's first pronunciation is kept before any reading's second."""
    in_turn = filter(None, chain(*zip_longest(*(reading.ways for reading in readings))))
    ways = list(dict.fromkeys(in_turn))[:MOST_READINGS]
    return Spoken(ways, any(reading.guessed for reading in readings))


@lru_cache(10_000)
def _guess(spelling: str) -> list[Phones]:
    return _guesser().guess(spelling)


@cache
def _guesser() -> "Guesser":
    from asr.pronunciation.guesser import read_guesser

    return read_guesser()


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
