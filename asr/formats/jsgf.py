"""The Java Speech Grammar Format: one file's text as a tree of expansions.

A parser generator would take longer to start than a short recording takes to decode.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from asr.errors import InputError
from asr.formats.expansions import (
    NULL,
    VOID,
    Expansion,
    Reference,
    Repeat,
    Tagged,
    Word,
    choice,
    optional,
    series,
)
from asr.formats.text import StrPath, canonical

_TOKEN = re.compile(
    r"""(?P<skip> \s+ | //[^\n]* | /\*.*?\*/ | \#(?i:JSGF)[^;\n]*;? )
      | (?P<name> <[^<>\s]+> )
      | (?P<word> (?: [^\s;=|*+<>()\[\]{}"/] | (?<=\d)/(?=\d) )+ )
      | (?P<quoted> "(?: \\[^\n] | [^"\\\n] )*" )
      | (?P<tag> \{(?: \\. | [^{}\\] | \{[^{}]*\} )*+\} )
      | (?P<weight> /[^/*\n][^/\n]*/ )
      | .""",
    re.VERBOSE | re.DOTALL,
)
_CLOSING = {"(": ")", "[": "]", "=": ";"}
_SPECIAL: dict[str, Expansion] = {"<NULL>": NULL, "<VOID>": VOID}


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    public: bool
    body: Expansion
    line: int


@dataclass(frozen=True, eq=False)
class JsgfFile:
    source: StrPath
    name: str | None
    imports: list[Reference]
    rules: dict[str, Rule]


class _Token(NamedTuple):
    kind: str  # a group of _TOKEN, or else the text itself, which is empty at the end of the file
    text: str
    line: int


class _Group:
    """A bracket or rule that is still open, with the alternative that is being read."""

    def __init__(self, opening: str) -> None:
        self.closing = _CLOSING[opening]
        self.alternatives: list[tuple[float, Expansion]] = []
        self.weight: float | None = None
        self.parts: list[Expansion] = []

    def end_alternative(self) -> None:
        self.alternatives.append((1.0 if self.weight is None else self.weight, series(self.parts)))
        self.weight, self.parts = None, []


def parse_jsgf(text: str, source: StrPath) -> JsgfFile:
    tokens, name = _tokens(text), None
    imports: list[Reference] = []
    rules: dict[str, Rule] = {}

    def expect(kind: str, token: _Token | None = None) -> _Token:
        token = token or next(tokens)
        return token if token.kind == kind else _refuse(token, source)

    while (token := next(tokens)).kind:
        if (keyword := token.text.lower()) == "grammar" and not (name or imports or rules):
            name = expect("word").text
            expect(";")
        elif keyword == "import":
            imports.append(Reference(expect("name").text[1:-1], token.line))
            expect(";")
        else:
            _, head, line = expect("name", None if keyword == "public" else token)
            if head in _SPECIAL:
                raise InputError(source, f"{head} is built in and cannot be defined", line)
            if head[1:-1] in rules:
                raise InputError(source, f"{head} is defined twice", line)
            expect("=")
            rules[head[1:-1]] = Rule(head[1:-1], keyword == "public", _body(tokens, source), line)
    return JsgfFile(source, name, imports, rules)


def _tokens(text: str) -> Iterator[_Token]:
    line = last = 1
    for found in _TOKEN.finditer(text):
        if found.lastgroup != "skip":
            yield _Token(found.lastgroup or found[0], found[0], last := line)
        line += found[0].count("\n")
    yield _Token("", "", last)


def _body(tokens: Iterator[_Token], source: StrPath) -> Expansion:
    """Reads up to the rule's `;`. Open brackets wait on a list, so depth causes no recursion."""
    groups = [_Group("=")]
    while True:
        kind, text, line = token = next(tokens)
        group, parts = groups[-1], groups[-1].parts
        if kind in ("word", "quoted"):
            words = _unescape(text[1:-1]).split() if kind == "quoted" else [text]
            parts.append(series(Word(canonical(word), line) for word in words))
        elif kind == "name":
            parts.append(_SPECIAL.get(text) or Reference(text[1:-1], line))
        elif kind in ("(", "["):
            groups.append(_Group(kind))
        elif kind == "weight" and not parts and group.weight is None:
            group.weight = _weight(token, source)
        elif kind == "tag" and parts:
            parts[-1] = Tagged(parts[-1], _unescape(text[1:-1].strip()))
        elif kind in ("*", "+") and parts:
            parts[-1] = optional(Repeat(parts[-1])) if kind == "*" else Repeat(parts[-1])
        elif kind == "|" and parts:
            group.end_alternative()
        elif kind == group.closing and parts:
            groups.pop().end_alternative()
            body = choice(group.alternatives)
            if not groups:
                return body
            groups[-1].parts.append(optional(body) if kind == "]" else body)
        else:
            _refuse(token, source)


def _weight(token: _Token, source: StrPath) -> float:
    try:
        weight = float(token.text.strip("/ \tfF").replace(",", "."))
    except ValueError:
        weight = math.nan
    if not 0 <= weight < 1e100:
        raise InputError(source, f"the weight {token.text} is not a number from 0 up", token.line)
    return weight


def _unescape(text: str) -> str:
    return re.sub(r'\\([\\"{}])', r"\1", text)


def _refuse(token: _Token, source: StrPath) -> NoReturn:
    if not (found := token.text):
        cause = "the file ends inside a rule; is a `;` missing?"
    elif found == "=":
        cause = "unexpected `=`; is the `;` after the rule before it missing?"
    elif found in ('"', "{", "<", "/"):
        cause = f"this `{found}` is not closed"
    elif found in (";", "|", ")", "]"):
        cause = f"unexpected `{found}`; is a bracket unmatched, or an alternative empty?"
    else:
        cause = f"unexpected `{found[:40]}`; a rule looks like `public <name> = yes | no;`"
    raise InputError(source, cause, token.line)
