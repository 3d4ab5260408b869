"""Every kind of grammar as a weighted acceptor of word sequences."""

import math
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from asr.errors import AsrError, InputError, warn
from asr.formats.arpa import DATA_MARK, NGramModel, parse_arpa
from asr.formats.att import TextFst, parse_att
from asr.formats.phrases import is_att, parse_phrases
from asr.formats.symbols import EPSILON
from asr.formats.text import StrPath, canonical, decode_text, read_text
from asr.graph import ngram
from asr.graph.binary import to_fst
from asr.graph.binding import Fst, arcsort
from asr.graph.classes import acceptor_of
from asr.graph.compiled import Graph
from asr.graph.meaning import Interpreter
from asr.graph.openfst import compile_text
from asr.graph.simplify import simplify
from asr.graph.transducer import FINAL, MOST_PARTS, START, Arc, Lists, Places, Transducer
from asr.graph.transducer import OTHER_SPEECH as OTHER_SPEECH

BUILT_IN = ("one-word", "word-loop", "bigram")
LARGEST_UNZIPPED = 300_000_000  # bytes
_INTENTS = re.compile(r'^[ \t-]*(intents|sentences) *:|"intents" *:', re.MULTILINE)


Refusal = Callable[[list[str]], str]


@dataclass(frozen=True, eq=False)
class Grammar:
    """`acceptor` has no cycle of epsilons, and reads `words[i]` as i + 1."""

    acceptor: Graph
    words: Sequence[str]
    meaning: Interpreter = field(default_factory=Interpreter)
    takes_any_order: bool = False  # as the word loop and n-gram models do

    @property
    def fst(self) -> Fst:
        """The acceptor as OpenFst holds it, sorted by label."""
        return arcsort(to_fst(self.acceptor))

    def tags(self, words: Sequence[str]) -> tuple[str, ...]:
        """The JSGF tags on the cheapest parse of a sentence, in order."""
        return self.meaning(words).tags


def _lacking(missing: list[str]) -> str:
    return f"words that the lexicon lacks: {' '.join(missing)}"


@dataclass(frozen=True, eq=False)
class GrammarSource:
    """A grammar file, parsed, whose words have no ids yet."""

    path: StrPath
    content: NGramModel | TextFst | Transducer

    @property
    def words(self) -> list[str]:
        content = self.content
        return sorted(
            content.words if isinstance(content, NGramModel) else _places(content, self.path)
        )

    def build(self, words: Sequence[str], refusal: Refusal = _lacking) -> Grammar:
        """Refuses the grammar if it has other words than these; an n-gram model drops them."""
        content, path = self.content, self.path
        if isinstance(content, NGramModel):
            return _from_ngrams(content, words, path)
        places = _places(content, path)
        if missing := places.keys() - set(words):
            file, line = next(place for word, place in places.items() if word in missing)
            raise InputError(file, refusal(sorted(missing)), line)
        if isinstance(content, TextFst):
            return Grammar(simplify(compile_text(content, path, words), path), words)
        meaning = Interpreter(content.arcs, content.classes)
        return Grammar(acceptor_of(content, words, path), words, meaning)


def read_grammar(path: StrPath, *, lists: Lists | None = None) -> GrammarSource:
    """`lists` gives phrases, or a value for each phrase, in place of the rules of these names."""
    return GrammarSource(path, _read(path, lists or {}))


def build_grammar(spec: StrPath, words: Sequence[str], *, bigram: str | None = None) -> Grammar:
    """`spec` is one of BUILT_IN or a file. `bigram` is the ARPA text that "bigram" stands for."""
    if not words:
        raise AsrError("a grammar needs a lexicon with at least one word")
    if spec in ("one-word", "word-loop"):
        arcs = [(0, 1, label, label, math.log(len(words))) for label in range(1, len(words) + 1)]
        again = [(1, 0, 0, 0, 0.0)] if spec == "word-loop" else []
        return Grammar(Graph.of_arcs(arcs + again, {1: 0.0}), words, takes_any_order=bool(again))
    if spec == "bigram":
        if bigram is None:
            raise AsrError("this model has no bigram; use one-word, word-loop or a grammar file")
        return _from_ngrams(parse_arpa(bigram, spec, as_written=True), words, spec)
    return read_grammar(spec).build(words)


def grammar_words(path: StrPath) -> list[str]:
    """The words of a grammar file, sorted."""
    return read_grammar(path).words


def _read(path: StrPath, lists: Lists) -> NGramModel | TextFst | Transducer:
    """The format is told from the content, since people name these files freely."""
    if not os.path.exists(path):
        raise InputError(path, f"no such file; a grammar is {', '.join(BUILT_IN)} or a file")
    text = _unzip(path) if str(path).lower().endswith(".gz") else read_text(path)
    is_arpa = DATA_MARK.search(text)
    if not is_arpa and _INTENTS.search(text):
        from asr.formats.intents import parse_intents

        intents = parse_intents(text, path)  # first, as it says what to do if hassil is missing
        from asr.graph.templates import expand_templates

        return expand_templates(intents, path, lists)
    if not is_arpa and re.search(r"#JSGF|<[^<>\s]+>\s*=", text, re.IGNORECASE):
        from asr.graph.jsgf import expand_jsgf

        return expand_jsgf(text, path, lists)
    if lists:
        raise InputError(path, "only JSGF and Home Assistant's sentences take lists")
    if is_arpa:
        return parse_arpa(text, path)
    if is_att(text):
        return _read_att(text, path)
    return _from_phrases(parse_phrases(text, path), path)


def _read_att(text: str, path: StrPath) -> TextFst:
    try:
        return parse_att(text, path, acceptor=True)
    except InputError as error:
        hint = "This was read as AT&T text; if its lines are phrases, put each in quotes"
        raise InputError(path, f"{error.cause}. {hint}", error.line) from None


def _from_phrases(lines: dict[tuple[str, ...], int], path: StrPath) -> Transducer:
    if sum(map(len, lines)) > MOST_PARTS:
        raise InputError(path, f"a list of phrases has at most {MOST_PARTS:,} words")
    places: Places = {}
    for phrase, line in lines.items():
        for word in phrase:
            places.setdefault(word, (path, line))
    return Transducer([Arc(START, FINAL, 0, (), 0.0)], [dict.fromkeys(lines)], places)


def _unzip(path: StrPath) -> str:
    import gzip
    import zlib

    try:
        with gzip.open(path) as file:
            data = file.read(LARGEST_UNZIPPED + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(path, f"is not gzipped text: {error}") from None
    if len(data) > LARGEST_UNZIPPED:
        raise InputError(path, f"unpacks to more than {LARGEST_UNZIPPED:,} bytes")
    return decode_text(data, path)


def _places(content: TextFst | Transducer, path: StrPath) -> Places:
    """The file and line where each word first occurs."""
    if not isinstance(content, TextFst):
        return content.places
    places: Places = {}
    for arc in content.arcs:
        if arc.input != EPSILON:
            places.setdefault(canonical(arc.input), (path, arc.line))
    return places


def _from_ngrams(model: NGramModel, words: Sequence[str], source: StrPath) -> Grammar:
    vocabulary = set(model.words)
    missing = sorted(vocabulary - set(words))
    if len(missing) == len(vocabulary):
        raise InputError(source, "none of its words is in the lexicon")
    if missing:
        message = "%s: left out %d word(s) that the lexicon lacks: %s"
        warn(message, source, len(missing), " ".join(missing))
    if (acceptor := ngram.acceptor(model, words)) is None:
        raise InputError(source, "no sentence can end; the model needs a probability for </s>")
    return Grammar(acceptor, words, takes_any_order=True)
