"""Every kind of grammar as a weighted acceptor of word sequences."""

import logging
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from asr.errors import AsrError, InputError
from asr.formats.arpa import DATA_MARK, NGramModel, parse_arpa
from asr.formats.att import TextFst, parse_att
from asr.formats.symbols import EPSILON
from asr.formats.text import StrPath, canonical, read_text
from asr.graph import ngram
from asr.graph.openfst import compile_text, make_fst, pynini, symbol_ids
from asr.graph.simplify import simplify

if TYPE_CHECKING:
    from asr.graph.jsgf import Network, Tags

BUILT_IN = ("one-word", "word-loop", "bigram")
LARGEST_UNZIPPED = 300_000_000  # characters


@dataclass(frozen=True)
class _Tagger:
    """A transducer from words to tags, whose output id i + 1 stands for `groups[i]`."""

    fst: pynini.Fst
    word_ids: dict[str, int]
    groups: list["Tags"]

    def __call__(self, words: Sequence[str]) -> tuple[str, ...]:
        ids = [self.word_ids.get(canonical(word), 0) for word in words]
        if not all(ids):
            return ()
        arcs = [(at, at + 1, label, label, 0.0) for at, label in enumerate(ids)]
        parse = pynini.shortestpath(pynini.compose(make_fst(arcs, {len(ids): 0.0}), self.fst))
        labels = [arc.olabel for state in parse.topsort().states() for arc in parse.arcs(state)]
        return tuple(tag for label in labels if label for tag in self.groups[label - 1])


@dataclass(frozen=True)
class Grammar:
    """`fst` is an acceptor over word ids, sorted by label, with no cycle of epsilons."""

    fst: pynini.Fst
    _tagger: _Tagger | None = None

    def tags(self, words: Sequence[str]) -> tuple[str, ...]:
        """The JSGF tags on the cheapest parse of a sentence, in order."""
        return self._tagger(words) if self._tagger else ()


def build_grammar(spec: StrPath, words: Sequence[str], *, bigram: str | None = None) -> Grammar:
    """`spec` is one of BUILT_IN or a file. `bigram` is the ARPA text that "bigram" stands for."""
    if not words:
        raise AsrError("a grammar needs a lexicon with at least one word")
    if spec in ("one-word", "word-loop"):
        arcs = [(0, 1, label, label, math.log(len(words))) for label in range(1, len(words) + 1)]
        again = [(1, 0, 0, 0, 0.0)] if spec == "word-loop" else []
        return Grammar(make_fst(arcs + again, {1: 0.0}).arcsort())
    if spec == "bigram":
        if bigram is None:
            raise AsrError("this model has no bigram; use one-word, word-loop or a grammar file")
        return _from_ngrams(parse_arpa(bigram, spec), words, spec)
    content = _read(spec)
    if isinstance(content, NGramModel):
        return _from_ngrams(content, words, spec)
    _check_words(_places(content, spec), words)
    if isinstance(content, TextFst):
        return Grammar(simplify(compile_text(content, spec, words), spec))
    return _from_network(content, words, spec)


def grammar_words(path: StrPath) -> list[str]:
    """The words of a JSGF, ARPA or AT&T text file, sorted."""
    content = _read(path)
    return sorted(content.words if isinstance(content, NGramModel) else _places(content, path))


def _read(path: StrPath) -> "NGramModel | TextFst | Network":
    """The format is told from the content, since people name these files freely."""
    if not os.path.exists(path):
        raise InputError(path, f"no such file; a grammar is {', '.join(BUILT_IN)} or a file")
    text = _unzip(path) if str(path).lower().endswith(".gz") else read_text(path)
    if DATA_MARK.search(text):
        return parse_arpa(text, path)
    if re.search(r"#JSGF|<[^<>\s]+>\s*=", text, re.IGNORECASE):
        from asr.graph.jsgf import expand_jsgf

        return expand_jsgf(text, path)
    if re.search(r"^[ \t]*\d", text, re.MULTILINE):
        return parse_att(text, path, acceptor=True)
    raise InputError(path, "is not a JSGF grammar, an ARPA model or an AT&T text acceptor")


def _unzip(path: StrPath) -> str:
    import gzip
    import zlib

    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(LARGEST_UNZIPPED + 1)
    except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
        raise InputError(path, f"is not gzipped UTF-8 text: {error}") from None
    if len(text) > LARGEST_UNZIPPED:
        raise InputError(path, f"unpacks to more than {LARGEST_UNZIPPED:,} characters")
    return text


def _places(content: "TextFst | Network", path: StrPath) -> dict[str, tuple[StrPath, int]]:
    """The file and line where each word first occurs."""
    if not isinstance(content, TextFst):
        return content.places
    places: dict[str, tuple[StrPath, int]] = {}
    for arc in content.arcs:
        if arc.input != EPSILON:
            places.setdefault(canonical(arc.input), (path, arc.line))
    return places


def _check_words(places: dict[str, tuple[StrPath, int]], words: Sequence[str]) -> None:
    if missing := places.keys() - set(words):
        file, line = next(place for word, place in places.items() if word in missing)
        raise InputError(file, f"words that the lexicon lacks: {' '.join(sorted(missing))}", line)


def _from_ngrams(model: NGramModel, words: Sequence[str], source: StrPath) -> Grammar:
    vocabulary = set(model.words)
    missing = sorted(vocabulary - set(words))
    if len(missing) == len(vocabulary):
        raise InputError(source, "none of its words is in the lexicon")
    if missing:
        message = "%s: left out %d word(s) that the lexicon lacks: %s"
        logging.getLogger("asr").warning(message, source, len(missing), " ".join(missing))
    fst = ngram.acceptor(model, words)
    if fst.num_states() == 0:
        raise InputError(source, "no sentence can end; the model needs a probability for </s>")
    return Grammar(fst)


def _from_network(network: "Network", words: Sequence[str], source: StrPath) -> Grammar:
    from asr.graph.jsgf import FINAL

    ids = symbol_ids(words)
    groups: dict[Tags, int] = {(): 0}
    arcs = (
        (origin, target, ids[word] if word else 0, groups.setdefault(tags, len(groups)), cost)
        for origin, target, word, tags, cost in network.steps
    )
    tagging = make_fst(arcs, {FINAL: 0.0}).connect().arcsort()
    if tagging.num_states() == 0:
        raise InputError(source, "allows no sentence: every path meets <VOID> or recurs for ever")
    tagger = _Tagger(tagging, ids, list(groups)[1:]) if len(groups) > 1 else None
    return Grammar(simplify(pynini.project(tagging, "input"), source), tagger)
