"""A JSGF grammar and its imports, expanded into a transducer."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.expansions import Choice, Expansion, Reference, Repeat, Series, Tagged, Word
from asr.formats.jsgf import JsgfFile, Rule, parse_jsgf
from asr.formats.text import StrPath
from asr.formats.words import split_words
from asr.graph.imports import Library
from asr.graph.transducer import (
    CLOSING,
    FINAL,
    MOST_PARTS,
    OPEN,
    OTHER_SPEECH,
    START,
    Arc,
    Lists,
    Mark,
    Marks,
    Transducer,
    WordClass,
    entries_of,
    mark_of,
)

DEEPEST_NESTING = 1_000


def expand_jsgf(text: str, path: StrPath, lists: Lists) -> Transducer:
    """The sentences of all the file's public rules. Lists replace the rules of their names."""
    file = parse_jsgf(text, path)
    public = [rule for rule in file.rules.values() if rule.public]
    if not public:
        raise InputError(path, "has no public rule; write `public` before the one to recognize")
    expander, cost = _Expander(Library(file), lists), math.log(len(public))
    for rule in public:
        use, intent = Reference(rule.name, rule.line), Mark("intent", rule.name)
        expander.run(_Task(use, file, rule.line, START, FINAL, cost, (intent,)))
    if unused := lists.keys() - expander.classes.keys():
        raise InputError(path, f"uses no rule <{min(unused)}> for the list to replace")
    return expander.transducer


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

    def __init__(self, library: Library, lists: Lists) -> None:
        self.library, self.lists = library, lists
        self.transducer = Transducer([], [], {})
        self.classes: dict[str, int] = {}
        self.states, self.parts = 2, 0
        self.entries: dict[tuple[Rule, int, Marks], int] = {}
        self.open_rules: dict[Rule, _Task] = {}

    def run(self, top: _Task) -> None:
        stack = [self._expand(top)]  # of generators, to avoid Python's recursion limit
        while stack:
            if (task := next(stack[-1], None)) is None:
                stack.pop()
                continue
            stack.append(self._expand(task))
            self.parts += max(1, len(task.tags))
            if len(stack) > DEEPEST_NESTING:
                cause = f"rules and brackets are nested more than {DEEPEST_NESTING:,} deep"
                raise InputError(task.file.source, cause, task.line)
            if self.parts > MOST_PARTS:
                cause = f"with its rules written out, the grammar has over {MOST_PARTS:,} parts"
                raise InputError(task.file.source, cause, task.line)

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
                if (mark := mark_of(tag)).kind in CLOSING:
                    add(Arc(source, source := self._new_state(), None, (OPEN,), cost))
                    cost = 0.0
                yield _Task(tagged, file, line, source, target, cost, (mark, *tags))
            case Reference(name, word_line) if (
                f"<{name}>" == OTHER_SPEECH and name not in file.rules
            ):
                add(Arc(source, target, None, tags, cost))
                yield task._replace(body=Word(OTHER_SPEECH, word_line))
            case Reference(name) if name in self.lists and not self.library.is_packaged(file):
                add(Arc(source, target, self._word_class(body, file), tags, cost))
            case Reference():
                yield from self._use_rule(body, task)

    def _word_class(self, use: Reference, file: JsgfFile) -> int:
        if use.name not in self.classes:
            phrases: WordClass = {}
            for phrase, value in entries_of(self.lists, use.name):
                if words := split_words(phrase):
                    phrases.setdefault(words, value)
                for word in words:
                    self.transducer.places.setdefault(word, (file.source, use.line))
            self.classes[use.name] = len(self.classes)
            self.transducer.classes.append(phrases)
        return self.classes[use.name]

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
            # A finite-state loop cannot count its rounds, so each round writes its tags on entry.
            entry, tags = outer.source, task.tags[: len(task.tags) - len(outer.tags)]
            if any(mark.kind == "slot" and mark.value is None for mark in tags):
                cause = f"a slot cannot hold <{rule.name}> within that rule; tag a use of it"
                raise InputError(task.file.source, cause, reference.line)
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
