"""Finding the rule that a name in a JSGF grammar means, in its own file or another."""

import os
import re
from pathlib import Path

from asr.errors import InputError
from asr.formats.expansions import Reference
from asr.formats.jsgf import JsgfFile, Rule, parse_jsgf
from asr.formats.text import read_text

SUFFIXES = (".gram", ".jsgf", ".jgram")
_PACKAGE = Path(__file__).parents[1]
# A wheel has `lexicon/` inside the package.
PACKAGED = _PACKAGE / "lexicon" if (_PACKAGE / "lexicon").is_dir() else _PACKAGE.parent / "lexicon"


class Library:
    """Other grammars are files beside the importing one or the first one, or packaged ones."""

    def __init__(self, main: JsgfFile) -> None:
        self.folder = Path(main.source).parent
        self.files = {os.path.realpath(main.source): main}
        self.found: dict[tuple[JsgfFile, str], tuple[JsgfFile, Rule]] = {}

    def is_packaged(self, file: JsgfFile) -> bool:
        """Whether it is one of the ready grammars, and is imported."""
        return self.folder != PACKAGED == Path(file.source).parent

    def find(self, reference: Reference, file: JsgfFile) -> tuple[JsgfFile, Rule]:
        key = file, reference.name
        if key not in self.found:
            name, colon, limits = reference.name.rpartition(":")
            if colon and reference.name not in file.rules and re.match(r"[-\d]", limits):
                from asr.graph.ranges import RANGED, in_range

                owner, rule = self._search(Reference(name, reference.line), file)
                if Path(owner.source).parent != PACKAGED or rule.name not in RANGED:
                    cause = "only the packaged <number>, <ordinal> and <digits> take a range"
                    raise InputError(file.source, cause, reference.line)
                self.found[key] = owner, in_range(rule, owner, reference, file.source)
            else:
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
        folders = [Path(importer.source).parent, self.folder, PACKAGED]
        paths = (f / (stem + suffix) for f in folders for stem in stems for suffix in SUFFIXES)
        own = os.path.realpath(importer.source)  # a user's times.jsgf may import the packaged one
        found = [path for path in paths if os.path.isfile(path)]
        path = min(found, key=lambda path: os.path.realpath(path) == own, default=None)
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
