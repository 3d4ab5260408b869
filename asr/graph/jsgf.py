"""A JSGF grammar and its imports, expanded into a transducer."""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.jsgf import (
    Choice,
    Expansion,
    JsgfFile,
    Reference,
    Repeat,
    Rule,
    Series,
    Tagged,
    Word,
    parse_jsgf,
)
from asr.formats.text import StrPath, read_text
from asr.graph.transducer import (
    FINAL,
    OPEN,
    OTHER_SPEECH,
    START,
    Arc,
    Mark,
    Marks,
    Transducer,
    mark_of,
)

MOST_PARTS = 500_000  # words, groups and references, with every rule written out where it is used
DEEPEST_NESTING = 1_000
SUFFIXES = (".gram", ".jsgf", ".jgram")


def expand_jsgf(text: str, path: StrPath) -> Transducer:
    """The sentences of all the file's public rules."""
    file = parse_jsgf(text, path)
    public = [Reference(rule.name, rule.line) for rule in file.rules.values() if rule.public]
    if not public:
        raise InputError(path, "has no public rule; write `public` before the one to recognize")
    intents = [Tagged(reference, Mark("intent", reference.name)) for reference in public]
    top = Choice(tuple((math.log(len(public)), intent) for intent in intents))
    return _Expander(_Library(file)).run(_Task(top, file, public[0].line, START, FINAL))


class _Library:
    """Finds the rule that a name means. Other grammars are files in the first one's folder."""

    def __init__(self, main: JsgfFile) -> None:
        self.folder = Path(main.source).parent
        self.files = {os.path.realpath(main.source): main}
        self.found: dict[tuple[JsgfFile, str], tuple[JsgfFile, Rule]] = {}

    def find(self, reference: Reference, file: JsgfFile) -> tuple[JsgfFile, Rule]:
        key = file, reference.name
        if key not in self.found:
            self.found[key] = self._search(reference, file)
        return self.found[key]

    def _search(self, reference: Reference, file: JsgfFile) -> tuple[JsgfFile, Rule]:
        grammar, _, name = reference.name.rpartition(".")
        local = name if _names(grammar, file.name or "") else reference.name
        if local in file.rules:
            return file, file.rules[local]
        imports = [statement.name.rpartition(".") for statement in file.imports]
        if grammar:
            grammars = [full for full, _, _ in imports if _names(grammar, full)] or [grammar]
        else:
            grammars = [full for full, _, rule in imports if rule in (name, "*")]
        others = dict.fromkeys(self._load(full, file, reference.line) for full in grammars)
        owners = [other for other in others if name in other.rules]
        public = [other for other in owners if other.rules[name].public]
        if len(public) == 1:
            return public[0], public[0].rules[name]
        if public:
            cause = f"is imported from several grammars; write <GRAMMAR.{name}>"
        else:
            cause = f"is not public in {owners[0].source}" if owners else "is not defined"
        raise InputError(file.source, f"<{reference.name}> {cause}", reference.line)

    def _load(self, grammar: str, importer: JsgfFile, line: int) -> JsgfFile:
        parts = grammar.split(".")
        if not all(parts) or set(grammar) & set("/\\:\0"):
            raise InputError(importer.source, "an import looks like <grammar.rule>", line)
        stems = ["/".join(parts), grammar, parts[-1]]
        folders = [Path(importer.source).parent, self.folder]
        paths = (f / (stem + suffix) for f in folders for stem in stems for suffix in SUFFIXES)
        path = next(filter(os.path.isfile, paths), None)
        if path is None:
            cause = f"cannot find the grammar {grammar}; put {parts[-1]}.gram beside this file"
            raise InputError(importer.source, cause, line)
        key = os.path.realpath(path)
        if key not in self.files:
            self.files[key] = parse_jsgf(read_text(path), path)
        return self.files[key]


def _names(qualifier: str, grammar: str) -> bool:
    """Whether `qualifier` is the grammar's full name or its last part."""
    return qualifier in (grammar, grammar.rpartition(".")[2])


class _Task(NamedTuple):
    """Join `source` to `target` by `body`, paying `cost` first and emitting `tags` last."""

    body: Expansion
    file: JsgfFile
    line: int
    source: int
    target: int
    cost: float = 0.0
    tags: Marks = ()


class _Expander:
    """Writes each rule out once for each place that it continues to.

    A right-recursive use continues where the outer use does, so it becomes a loop.
    """

    def __init__(self, library: _Library) -> None:
        self.library = library
        self.transducer = Transducer([], {})
        self.states = 2
        self.entries: dict[tuple[Rule, int, Marks], int] = {}
        self.open_rules: dict[Rule, _Task] = {}

    def run(self, top: _Task) -> Transducer:
        stack = [self._expand(top)]  # of generators, so that depth is not Python's recursion
        parts = 0
        while stack:
            if (task := next(stack[-1], None)) is None:
                stack.pop()
                continue
            stack.append(self._expand(task))
            parts += 1 + len(task.tags)
            if len(stack) > DEEPEST_NESTING:
                cause = f"rules and brackets are nested more than {DEEPEST_NESTING:,} deep"
                raise InputError(task.file.source, cause, task.line)
            if parts > MOST_PARTS:
                cause = f"with its rules written out, the grammar has over {MOST_PARTS:,} parts"
                raise InputError(task.file.source, cause, task.line)
        return self.transducer

    def _expand(self, task: _Task) -> Iterator[_Task]:
        """Add this task's own steps, and yield the tasks for what it contains."""
        body, file, line, source, target, cost, tags = task
        add = self.transducer.arcs.append
        match body:
            case Word(word, word_line):
                self.transducer.places.setdefault(word, (file.source, word_line))
                add(Arc(source, target, word, tags, cost))
            case Series(()):
                add(Arc(source, target, None, tags, cost))
            case Series(parts):
                for part in parts[:-1]:
                    middle = self._new_state()
                    yield _Task(part, file, line, source, middle, cost)
                    source, cost = middle, 0.0
                yield _Task(parts[-1], file, line, source, target, cost, tags)
            case Choice(alternatives):
                for share, alternative in alternatives:
                    yield _Task(alternative, file, line, source, target, cost + share, tags)
            case Repeat(repeated):
                before, after = self._new_state(), self._new_state()
                add(Arc(source, before, None, (), cost))
                add(Arc(after, before, None, (), 0.0))
                add(Arc(after, target, None, tags, 0.0))
                yield _Task(repeated, file, line, before, after)
            case Tagged(tagged, tag):
                mark = tag if isinstance(tag, Mark) else mark_of(tag)
                if mark.kind == "slot":
                    add(Arc(source, source := self._new_state(), None, (OPEN,), cost))
                    cost = 0.0
                yield _Task(tagged, file, line, source, target, cost, (mark, *tags))
            case Reference(name, word_line) if (
                f"<{name}>" == OTHER_SPEECH and name not in file.rules
            ):
                add(Arc(source, target, None, tags, cost))
                yield task._replace(body=Word(OTHER_SPEECH, word_line))
            case Reference():
                yield from self._use_rule(body, task)

    def _use_rule(self, reference: Reference, task: _Task) -> Iterator[_Task]:
        file, rule = self.library.find(reference, task.file)
        key = rule, task.target, task.tags
        tags: Marks = ()
        if key in self.entries:
            entry = self.entries[key]
        elif outer := self.open_rules.get(rule):
            if outer.target != task.target:
                cause = (
                    f"<{rule.name}> uses itself with more to follow, but a finite-state grammar "
                    "allows recursion only at the end of a rule; repeat with * or + instead"
                )
                raise InputError(task.file.source, cause, reference.line)
            # A loop cannot count the tags that it owes, so they are emitted on the way in.
            entry, tags = outer.source, task.tags[: len(task.tags) - len(outer.tags)]
        else:
            entry = self.entries[key] = self._new_state()
            self.open_rules[rule] = _Task(
                rule.body, file, rule.line, entry, task.target, 0.0, task.tags
            )
            yield self.open_rules[rule]
            del self.open_rules[rule]
        self.transducer.arcs.append(Arc(task.source, entry, None, tags, task.cost))

    def _new_state(self) -> int:
        self.states += 1
        return self.states - 1
