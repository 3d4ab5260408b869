"""The Java Speech Grammar Format: one file's text as a tree of expansions."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import lark

from asr.errors import InputError
from asr.formats.text import StrPath, canonical

_SYNTAX = r"""
start: [HEADER] ["grammar"i WORD ";"] (imported | rule)*
imported: "import"i NAME ";"
rule: [PUBLIC] NAME "=" choice ";"
choice: alternative ("|" alternative)*
alternative: [WEIGHT] item+
?item: (WORD | QUOTED) -> words
     | NAME -> reference
     | "(" choice ")"
     | "[" choice "]" -> optional
     | item "*" -> star
     | item "+" -> plus
     | item TAG -> tagged

HEADER.2: /#JSGF[^;\n]*;?/i
PUBLIC: "public"i
NAME: /<[^<>\s]+>/
WORD: /[^\s;=|*+<>()\[\]{}"\/]+/
QUOTED: /"(\\.|[^"\\\n])*"/
TAG: /\{(\\.|[^{}\\]|\{[^{}]*\})*\}/s
WEIGHT: /\/[^\/*\n][^\/\n]*\//
%ignore /\s+/
%ignore /\/\/[^\n]*/
%ignore /\/\*.*?\*\//s
"""


@dataclass(frozen=True)
class Word:
    text: str
    line: int


@dataclass(frozen=True)
class Reference:
    name: str
    line: int


@dataclass(frozen=True)
class Series:
    """Parts in turn. With none it is <NULL>."""

    parts: tuple[Expansion, ...]


@dataclass(frozen=True)
class Choice:
    """Alternatives, each with its cost. With none it is <VOID>."""

    alternatives: tuple[tuple[float, Expansion], ...]


@dataclass(frozen=True)
class Repeat:
    """Once or more."""

    body: Expansion


@dataclass(frozen=True)
class Tagged:
    body: Expansion
    tag: Any


Expansion = Word | Reference | Series | Choice | Repeat | Tagged
NULL, VOID = Series(()), Choice(())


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


def parse_jsgf(text: str, source: StrPath) -> JsgfFile:
    try:
        _, name, *statements = _parser().parse(text).children
    except lark.UnexpectedInput as error:
        raise InputError(source, _explain(error), error.line) from None
    except InputError as error:
        raise InputError(source, error.cause, error.line) from None
    rules: dict[str, Rule] = {}
    for rule in statements:
        if isinstance(rule, Rule) and rules.setdefault(rule.name, rule) is not rule:
            raise InputError(source, f"<{rule.name}> is defined twice", rule.line)
    imports = [statement for statement in statements if isinstance(statement, Reference)]
    return JsgfFile(source, name and str(name), imports, rules)


@cache
def _parser() -> Any:
    return lark.Lark(_SYNTAX, parser="lalr", transformer=_Builder())


def _explain(error: Any) -> str:
    found = str(error.token) if isinstance(error, lark.UnexpectedToken) else error.char
    if not found:
        return "the file ends inside a rule; is a `;` missing?"
    if found == "=":
        return "unexpected `=`; is the `;` after the rule before it missing?"
    if found in ('"', "{", "<", "/"):
        return f"this `{found}` is not closed"
    if found in (";", "|", ")", "]"):
        return f"unexpected `{found}`; is a bracket unmatched, or an alternative empty?"
    return f"unexpected `{found[:40]}`; a rule looks like `public <name> = yes | no;`"


def _series(parts: list[Expansion]) -> Expansion:
    parts = [part for part in parts if part != NULL]
    return parts[0] if len(parts) == 1 else Series(tuple(parts))


def _unescape(text: str) -> str:
    return re.sub(r'\\([\\"{}])', r"\1", text)


@lark.v_args(inline=True)
class _Builder(lark.Transformer[Any, Any]):
    """Called while parsing, so that deep brackets cause no recursion."""

    def imported(self, name: Any) -> Reference:
        return Reference(name[1:-1], name.line)

    def rule(self, public: Any, name: Any, body: Expansion) -> Rule:
        if name in ("<NULL>", "<VOID>"):
            raise InputError("", f"{name} is built in and cannot be defined", name.line)
        return Rule(name[1:-1], public is not None, body, name.line)

    def choice(self, *weighted: tuple[float, Expansion]) -> Expansion:
        possible = [(weight, body) for weight, body in weighted if weight > 0]
        if len(possible) < 2:
            return possible[0][1] if possible else VOID
        total = math.log(sum(weight for weight, _ in possible))
        return Choice(tuple((total - math.log(weight), body) for weight, body in possible))

    def alternative(self, token: Any, *parts: Expansion) -> tuple[float, Expansion]:
        try:
            weight = 1.0 if token is None else float(token.strip("/ \tfF").replace(",", "."))
        except ValueError:
            weight = math.nan
        if not 0 <= weight < 1e100:
            raise InputError("", f"the weight {token} is not a number from 0 up", token.line)
        return weight, _series(list(parts))

    def words(self, token: Any) -> Expansion:
        text = _unescape(token[1:-1]) if token.type == "QUOTED" else token
        return _series([Word(canonical(word), token.line) for word in text.split()])

    def reference(self, name: Any) -> Expansion:
        special: dict[str, Expansion] = {"<NULL>": NULL, "<VOID>": VOID}
        return special.get(name) or Reference(name[1:-1], name.line)

    def optional(self, body: Expansion) -> Expansion:
        return Choice(((0.0, body), (0.0, NULL)))

    def star(self, body: Expansion) -> Expansion:
        return self.optional(Repeat(body))

    def plus(self, body: Expansion) -> Expansion:
        return Repeat(body)

    def tagged(self, body: Expansion, tag: Any) -> Expansion:
        return Tagged(body, _unescape(tag[1:-1].strip()))
