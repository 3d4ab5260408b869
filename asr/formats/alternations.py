"""sclite's notation in transcripts: `{ OH / ZERO / @ }` is a choice, and `(UH)` may be left out."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.text import StrPath

DEEPEST = 20  # choices within choices


class Choice(NamedTuple):
    options: tuple["Tokens", ...]


class OptionalWord(NamedTuple):
    word: str


Token = str | OptionalWord | Choice
Tokens = tuple[Token, ...]


def parse_token(text: str) -> Tokens:
    """Nothing for the null word, `@`."""
    if len(text) > 2 and text[0] == "(" and text[-1] == ")":
        return (OptionalWord(text[1:-1]),)
    return () if text == "@" else (text,)


def parse_alternations(text: str, path: StrPath, line: int) -> Tokens:
    """Words stay as they are written. Braces with no slash, as in `{NOISE}`, make no choice."""
    open_choices: list[list[list[Token]]] = [[[]]]  # each has its options so far
    for piece in re.findall(r"\{[^\s{}/]+\}|[{}]|[^\s{}]+", text):
        is_inside = len(open_choices) > 1
        if piece == "{":
            if len(open_choices) > DEEPEST:
                raise InputError(path, f"alternatives are nested more than {DEEPEST} deep", line)
            open_choices.append([[]])
        elif piece == "}" and is_inside:
            choice = Choice(tuple(map(tuple, open_choices.pop())))
            open_choices[-1][-1].append(choice)
        else:
            for index, word in enumerate(piece.split("/") if is_inside else [piece]):
                open_choices[-1] += [[]] if index else []
                open_choices[-1][-1] += parse_token(word) if word else ()
    if len(open_choices) > 1:
        raise InputError(path, "the alternatives that `{` begins have no `}`", line)
    return tuple(open_choices[0][0])


def respelled(tokens: Tokens, spell: Callable[[str], Iterable[str]]) -> Tokens:
    """With each word replaced by the words that `spell` gives for it."""

    def each() -> Iterator[Token]:
        for token in tokens:
            if isinstance(token, str):
                yield from spell(token)
            elif isinstance(token, OptionalWord):
                yield from map(OptionalWord, spell(token.word))
            else:
                yield Choice(tuple(respelled(option, spell) for option in token.options))

    return tuple(each())


def plain_words(tokens: Tokens, path: StrPath, line: int) -> tuple[str, ...]:
    """For uses other than scoring, which need one sequence of words."""
    words: list[str] = []
    for token in tokens:
        if not isinstance(token, Choice):
            words.append(token if isinstance(token, str) else token.word)
        elif len(token.options) == 1:
            words += plain_words(token.options[0], path, line)
        else:
            cause = "only `asr score` reads alternatives, { A / B }; choose one"
            raise InputError(path, cause, line)
    return tuple(words)
