"""The one path from words to a graph: pronounce them, spell the phones in units, compose."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from math import exp
from typing import TYPE_CHECKING

from asr.errors import AsrError, warn
from asr.formats.lexicon import Lexicon, Pronunciation, read_lexicon
from asr.formats.text import StrPath
from asr.graph.compiled import Graph
from asr.graph.transducer import OTHER_SPEECH
from asr.models.model import Model

if TYPE_CHECKING:
    from asr.graph.compose import Composer
    from asr.graph.grammar import Grammar, Lists
    from asr.pronunciation.pronouncer import Pronouncer

# The negative log chance of each unit of other speech. A word that the grammar has wins over it
# unless its own units fit worse than the best ones by this much each.
OTHER_UNIT_COST = 3.0
MOST_LOOPED_WORDS = 20_000
MOST_RIVAL_WORDS = 50  # a loop of more pays so much for each word that it hardly ever wins


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words that a model can hear."""

    model: Model
    added: Lexicon = field(default_factory=dict)  # the user's, which win over the model's

    @classmethod
    def of(cls, model: Model, lexicon: StrPath | None = None) -> "Vocabulary":
        return cls(model, read_lexicon(lexicon) if lexicon else {})

    @cached_property
    def pronouncer(self) -> "Pronouncer":
        from asr.pronunciation.pronouncer import Pronouncer

        return Pronouncer([self.added, self.model.lexicon], self.model.english)

    def lexicon(self, words: Iterable[str]) -> Lexicon:
        """In the model's units and in the words' order, without the words that it cannot say."""
        words, topology, spelled = list(dict.fromkeys(words)), self.model.topology, {}
        pronounced = self.pronouncer.lexicon(word for word in words if word != OTHER_SPEECH)
        for word in words:
            if word == OTHER_SPEECH:
                chance = exp(-OTHER_UNIT_COST / self.model.calibration.scale)
                spelled[word] = tuple(Pronunciation((u,), chance) for u in topology.speech_units)
            elif usable := [e for e in pronounced.get(word, ()) if not topology.lacking(e.phones)]:
                spelled[word] = tuple(e._replace(phones=topology.spell(e.phones)) for e in usable)
        return spelled

    def refusal(self, words: list[str]) -> str:
        """Why `lexicon` left these out."""
        pronounced, lacking = self.pronouncer.lexicon(words), self.model.topology.lacking
        causes = [
            f"{word} needs {' '.join(dict.fromkeys(lacking(entries[0].phones)))}"
            for word, entries in pronounced.items()
        ]
        message = [f"the model has not learned these phones: {'; '.join(causes[:20])}"] * bool(
            causes
        )
        if unknown := [word for word in words if word not in pronounced]:
            message.append(self.pronouncer.refusal(unknown))
        return ". ".join(message)

    def check(self, words: Iterable[str]) -> None:
        words = set(words)
        if missing := words - self.lexicon(sorted(words)).keys():
            raise AsrError(self.refusal(sorted(missing)))

    def grammar(self, spec: StrPath, lists: "Lists | None" = None) -> "Grammar":
        """A file's, or one of the named grammars over the model's words and the added ones."""
        from asr.graph.grammar import BUILT_IN, build_grammar, read_grammar

        if spec not in BUILT_IN:
            source = read_grammar(spec, lists=lists)
            return source.build(list(self.lexicon(source.words)), self.refusal)
        if lists:
            raise AsrError(f"lists replace rules of a grammar file, and {spec} has none")
        words = list(dict.fromkeys([*self.model.words, *self.added]))
        if len(words) > max(MOST_LOOPED_WORDS, len(self.model.words)):
            raise AsrError(
                f"{spec} would hold all {len(words):,} words of the lexicon, and the limit is "
                f"{MOST_LOOPED_WORDS:,}; give a grammar file, or a smaller lexicon"
            )
        self.check(self.added)
        if spec == "bigram" and (unseen := [w for w in self.added if w not in self.model.lexicon]):
            message = "the model's bigram lacks %s; use word-loop or a grammar file to hear them"
            warn(message, " ".join(unseen[:20]))
        return build_grammar(spec, words, bigram=self.model.bigram)

    def composer(self, words: Iterable[str]) -> "Composer":
        """For grammars over these words, which must all be pronounceable."""
        from asr.graph.compose import Composer

        return Composer(self.model.scorer.labels, self.model.topology, self.lexicon(words))

    def weighted(self, grammar: "Grammar") -> Graph:
        """The grammar on the scale of the acoustic costs."""
        from asr.graph.compose import weighted

        return weighted(grammar.acceptor, self.model.language_weight, self.model.word_penalty)

    def graph(self, grammar: "Grammar") -> Graph:
        return self.composer(grammar.words).compose(self.weighted(grammar))

    def rival_loop(self, grammar: "Grammar") -> Graph | None:
        """The word loop over a small grammar's words, unless the grammar is much like it."""
        from asr.graph.grammar import build_grammar

        words = grammar.words
        if len(words) > MOST_RIVAL_WORDS or OTHER_SPEECH in words or grammar.takes_any_order:
            return None
        return self.graph(build_grammar("word-loop", words))
