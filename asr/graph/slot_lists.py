"""The lists, ranges and wildcards of Home Assistant's sentences, as word classes."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice

import hassil
from hassil.errors import HassilError
from hassil.numbers import get_rbnf_engine
from hassil.util import remove_punctuation

from asr.errors import InputError
from asr.formats.text import StrPath, canonical
from asr.formats.words import split_words
from asr.graph.transducer import OTHER_SPEECH, Lists, Transducer, WordClass, entries_of

MOST_NUMBERS = MOST_WORDINGS = 20_000  # of one range, and of one value

_Entries = Iterator[tuple[str, object]]


def spoken_words(text: str) -> tuple[str, ...]:
    """Words keep the punctuation that hassil needs to match them."""
    return tuple(canonical(word) for word in remove_punctuation(text).split() if split_words(word))


class SlotLists:
    """Adds word classes to a transducer as they are needed, and notes the names that it meets."""

    def __init__(
        self, intents: hassil.Intents, given: Lists, transducer: Transducer, path: StrPath
    ) -> None:
        self.intents, self.transducer, self.path = intents, transducer, path
        self.given = {name: _given_list(given, name) for name in given}
        self.used, self.missing, self.wildcards = set[str](), set[str](), set[str]()
        self.numbers: dict[object, int] = {}

    def word_class(
        self, name: str, block: hassil.IntentData, before: str, after: str
    ) -> int | None:
        """The class of a list's phrases, with letters joined on; None if there is no such list."""
        self.used.add(name)
        found = (self.intents.slot_lists | block.slot_lists | self.given).get(name)
        if found is None and (limits := hassil.ListReference(f"{name}:slot").get_inline_range()):
            found = self.intents.slot_lists[name] = hassil.RangeSlotList(name, *limits)
        if found is None:
            self.missing.add(name)
            return None
        key = id(found), before, after, repr((block.requires_context, block.excludes_context))
        if key not in self.numbers:
            phrases: WordClass = {}
            if isinstance(found, hassil.WildcardSlotList):
                self.wildcards.add(name)
                phrases[OTHER_SPEECH,] = None
            for text, value in self._entries(found, block):
                if words := spoken_words(before + text.strip() + after):
                    phrases.setdefault(words, value)
            if phrases not in (classes := self.transducer.classes):
                classes.append(phrases)
                for word in (word for phrase in phrases for word in phrase):
                    self.transducer.places.setdefault(word, (self.path, None))
            self.numbers[key] = classes.index(phrases)
        return self.numbers[key]

    def _entries(self, found: hassil.SlotList, block: hassil.IntentData) -> _Entries:
        if isinstance(found, hassil.RangeSlotList):
            yield from self._numbers(found)
        for value in found.values if isinstance(found, hassil.TextSlotList) else ():
            required = hassil.check_required_context(block.requires_context, value.context, True)
            if required and hassil.check_excluded_context(block.excludes_context, value.context):
                for text in self._wordings(value.text_in, found, block):
                    yield text, value.value_out

    def _wordings(
        self, template: hassil.Expression, found: hassil.SlotList, block: hassil.IntentData
    ) -> list[str]:
        rules = self.intents.expansion_rules | block.expansion_rules
        try:
            texts = hassil.sample_expression(template, self.intents.slot_lists, rules)
            wordings = list(islice(texts, MOST_WORDINGS + 1))
        except (HassilError, ValueError) as error:
            raise InputError(self.path, f"in the list {{{found.name}}}: {error}") from None
        if len(wordings) > MOST_WORDINGS:
            cause = f"a value of {{{found.name}}} has over {MOST_WORDINGS:,} wordings"
            raise InputError(self.path, cause)
        return wordings

    def _numbers(self, found: hassil.RangeSlotList) -> _Entries:
        """In the words that hassil reads, or in digits if it reads no words."""
        numbers = list(islice(found.get_numbers(), MOST_NUMBERS + 1))
        if len(numbers) > MOST_NUMBERS:
            raise InputError(self.path, f"{{{found.name}}} has over {MOST_NUMBERS:,} numbers")
        language = found.words_language or self.intents.language
        for number in numbers:
            value = number if found.multiplier is None else number * found.multiplier
            for text in (found.words and _in_words(number, language)) or [str(number)]:
                yield text, int(value) if value == int(value) else value


def _given_list(lists: Lists, name: str) -> hassil.TextSlotList:
    """A value with a context is written as in the YAML file: `{"out": …, "context": {…}}`."""
    values = []
    for phrase, value in entries_of(lists, name):
        context = None
        if isinstance(value, Mapping) and "context" in value:
            value, context = value.get("out", phrase), value["context"]
        values.append(hassil.TextSlotValue(hassil.TextChunk(phrase), value, context))
    return hassil.TextSlotList(name, values)


@lru_cache(4096)
def _in_words(number: float, language: str) -> list[str]:
    try:
        texts = get_rbnf_engine(language).format_number(number).text_by_ruleset.values()
    except ValueError:
        return []
    return [text.replace("-", " ") for text in texts]
