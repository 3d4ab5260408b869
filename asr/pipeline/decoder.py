"""From cost matrices to results: search a graph, then time the words and weigh their evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from asr.acoustic.ctc import HESITATION
from asr.batches import starts_of
from asr.errors import AsrError
from asr.formats.lexicon import GARBAGE, canonical_phones
from asr.formats.text import StrPath
from asr.graph.compiled import Graph
from asr.graph.transducer import OTHER_SPEECH
from asr.models.model import Calibration, Model
from asr.pipeline.evidence import Trace
from asr.pipeline.options import DecodeOptions
from asr.pipeline.rejection import Evidence, judged
from asr.pipeline.results import Alternative, Result, Word
from asr.pipeline.rivals import Rivals, runner_up, unless_same
from asr.pipeline.scoring import Scored, score
from asr.search.engine import Engine, relative
from asr.search.paths import Paths, WordFrames

if TYPE_CHECKING:
    from asr.graph.grammar import Grammar, Lists
    from asr.models.vocabulary import Vocabulary
    from asr.pipeline.answers import Answers
    from asr.pipeline.columns import Columns

SHORTEST_SECONDS = 0.08  # of audio that can hold a word
NO_PATH = "no sentence of the grammar fits; the utterance is too short for one"


@dataclass(frozen=True, eq=False)
class Decoder:
    """A graph, and what its symbols stand for."""

    engine: Engine
    labels: Sequence[str]  # of the graph's input symbols, and so of the costs' columns
    words: Sequence[str]
    silent: np.ndarray  # which labels are not speech
    frame_seconds: float
    calibration: Calibration = field(default_factory=Calibration)
    answers: "Answers | None" = None
    loop: Engine | None = None  # any sequence of the same words, as a rival to the grammar

    @classmethod
    def of(
        cls,
        vocabulary: "Vocabulary",
        grammar: StrPath | None = None,
        engine: str = "viterbi",
        lists: "Lists | None" = None,
    ) -> "Decoder":
        model = vocabulary.model
        if grammar in (None, model.grammar) and not (vocabulary.added or lists):
            return cls.of_graph(model, model.graph, model.words, engine)
        return cls.of_grammar(
            vocabulary, vocabulary.grammar(grammar or model.grammar, lists), engine
        )

    @classmethod
    def of_grammar(
        cls, vocabulary: "Vocabulary", grammar: "Grammar", engine: str = "viterbi"
    ) -> "Decoder":
        from asr.pipeline.answers import Answers

        decoder = cls.of_graph(vocabulary.model, vocabulary.graph(grammar), grammar.words, engine)
        if grammar.meaning.arcs:
            answers = Answers.of(grammar.meaning, vocabulary.lexicon(grammar.words))
            decoder = replace(decoder, answers=answers)
        loop = vocabulary.rival_loop(grammar)
        return replace(decoder, loop=Engine(loop) if loop else None)

    @classmethod
    def of_graph(
        cls, model: Model, graph: Graph, words: Sequence[str], engine: str = "viterbi"
    ) -> "Decoder":
        step, labels = model.front_end.frame_seconds, model.scorer.labels
        return cls(Engine(graph, engine), labels, words, model.silent, step, model.calibration)

    @classmethod
    def of_folder(cls, path: StrPath, model: Model, engine: str = "viterbi") -> "Decoder":
        """The model counts only if the folder has its labels."""
        from asr.graph.folder import read_folder

        graph, labels, words, step = read_folder(path)
        if own := set(labels) >= set(model.scorer.labels):
            silent = [label in model.topology.silent_labels for label in labels]
        else:
            phones = canonical_phones(label.split("_")[0] for label in labels)
            silent = [phones[label.split("_")[0]] == model.topology.silence for label in labels]
        calibration = model.calibration if own else Calibration()
        return cls(Engine(graph, engine), labels, words, np.array(silent), step, calibration)

    @cached_property
    def of_prefixes(self) -> "Decoder":
        """For speech that may be only the beginning of a sentence."""
        graph = self.engine.graph
        unfinished = replace(graph, finals=np.zeros_like(graph.finals))
        return replace(self, engine=Engine(unfinished), answers=None, loop=None)

    def results(self, ids: Sequence[str], scored: Scored, options: DecodeOptions) -> list[Result]:
        costs, least = relative(scored.costs)
        paths, starts = self.engine.search(costs, scored.lengths), starts_of(scored.lengths)
        offsets = np.add.reduceat(least, starts, dtype=float)
        threshold = options.least_confidence(self.calibration) if scored.is_audio else 0.0
        judge = bool(threshold or options.confidences)
        sentences, confidences = self.chosen_words(paths, scored, costs if judge else None)
        totals, results = (paths.costs + offsets).round(3).tolist(), []
        for at, (name, words, total) in enumerate(zip(ids, sentences, totals, strict=True)):
            if total == np.inf or (scored.is_audio and scored.seconds[at] < SHORTEST_SECONDS):
                results.append(Result(name, "no-path", reason=NO_PATH))
                continue
            result = judged(self._result(name, words, confidences[at], total), threshold)
            if (options.nbest or options.lattices) and result.status == "ok":
                own = costs[starts[at] :][: scored.lengths[at]]
                result = self._with_alternatives(result, own, float(offsets[at]), options)
            results.append(result)
        return results

    def chosen_words(
        self, paths: Paths, scored: Scored, costs: np.ndarray | None
    ) -> tuple[list[tuple[Word, ...]], list[float]]:
        """Each utterance's words, and its confidence. Without relative `costs`, those are 0."""
        words, whole = np.zeros(1), np.zeros(len(scored.lengths))
        if costs is not None:
            evidence = self.evidence(paths, costs, scored.lengths)
            words, whole = evidence.confidences(self.calibration)
            words = evidence.with_blame(words, whole)
        return self.timed_words(paths, scored, words), whole.round(3).tolist()

    def timed_words(
        self, paths: Paths, scored: Scored, confidences: np.ndarray
    ) -> list[tuple[Word, ...]]:
        """The word for other speech has no place in `confidences`, and gets 1."""
        frames = WordFrames(paths, scored.lengths, self.silent, self._wildcard)
        sureness = np.ones(len(paths.words))
        sureness[~frames.wild] = confidences
        owners, names = paths.word_utterances, [self.words[n] for n in paths.words.tolist()]
        first = starts_of(scored.lengths)[owners]
        times = self.frame_seconds * (np.stack([paths.word_frames, frames.ends]) - first)
        last = np.floor(1000 * np.array(scored.seconds) + 1e-6)[owners] / 1000
        starts, ends = np.minimum(times.round(3), last).tolist()
        words = tuple(map(Word, names, starts, ends, sureness.round(3).tolist()))
        bounds = np.searchsorted(owners, np.arange(len(scored.lengths) + 1)).tolist()
        return [words[part] for part in map(slice, bounds, bounds[1:])]

    def evidence(
        self, paths: Paths, costs: np.ndarray, lengths: np.ndarray, rivals: Rivals | None = None
    ) -> Evidence:
        """`costs` are relative. Unless they are given, the rivals are sought in this graph."""
        frames = WordFrames(paths, lengths, self.silent, self._wildcard)
        rivals = rivals or self.rivals(paths, costs, lengths, frames.unjudged)
        garbage = self.labels.index(GARBAGE) if GARBAGE in self.labels else None
        scale, step = self.calibration.scale, self.frame_seconds
        kinds = self.silent, self.quiet, garbage
        trace = Trace(paths, frames, costs, lengths, scale, step, *kinds, rivals)
        return Evidence.of(trace, self._weak[paths.words])

    def rivals(
        self, paths: Paths, costs: np.ndarray, lengths: np.ndarray, unjudged: np.ndarray
    ) -> Rivals:
        scale, step = self.calibration.scale, self.frame_seconds
        second = runner_up(self.engine.search, paths, costs, lengths, scale, step, unjudged)
        if answers := self.answers:
            second = unless_same(paths, second, lambda own: answers([self.words[n] for n in own]))
        return Rivals(second, self.loop.search(costs, lengths) if self.loop else None)

    def score(self, model: Model, inputs: Sequence[np.ndarray]) -> Scored:
        """The model's costs, in this graph's columns."""
        scored, labels = score(model, inputs), model.scorer.labels
        if labels is not self.labels:
            known = set(self.labels)
            for unit in model.topology.speech_units:  # part of a unit means something else
                if len({state.label in known for state in model.topology.units[unit]}) > 1:
                    raise AsrError(f"the model's labels for {unit} are not the graph's")
        return replace(scored, costs=self._in_own_columns(labels, scored.costs, "the model"))

    def _in_own_columns(self, labels: Sequence[str], costs: np.ndarray, source: str) -> np.ndarray:
        if labels is self.labels or list(labels) == list(self.labels):
            return costs
        return self._columns.arrange(labels, costs, source)

    def read_arcs(self, path: str) -> Scored:
        from asr.formats.arcs import read_arcs

        costs = self._in_own_columns(*read_arcs(path), path)
        return Scored(costs, np.array([len(costs)]), [len(costs) * self.frame_seconds])

    def allows(self, words: Sequence[str]) -> bool:
        """Whether the graph has a path with these words."""
        ids = {word: number for number, word in enumerate(self.words, 1)}
        return self.engine.graph.writes([ids.get(w, -1) for w in words], ids.get(OTHER_SPEECH))

    @cached_property
    def quiet(self) -> np.ndarray:
        """Which labels are no voice at all."""
        return self.silent & (np.array(self.labels) != HESITATION)

    @cached_property
    def _weak(self) -> np.ndarray:
        return np.isin(self.words, self.calibration.weak_words)

    @cached_property
    def _wildcard(self) -> int | None:
        return self.words.index(OTHER_SPEECH) if OTHER_SPEECH in self.words else None

    @cached_property
    def _columns(self) -> "Columns":
        from asr.pipeline.columns import Columns

        return Columns(self.engine.graph, self.labels, self.silent)

    def _result(self, name: str, words: tuple[Word, ...], confidence: float, cost: float) -> Result:
        result = Result(name, "ok", words, confidence, cost)
        if self.answers and words:
            result = self.answers.understood(result)
        if self._wildcard is None or not words:
            return result
        spoken = tuple(word for word in result.words if word.word != OTHER_SPEECH)
        return replace(result, words=spoken) if spoken else Result(name, "rejected", cost=cost)

    def _with_alternatives(
        self, result: Result, costs: np.ndarray, offset: float, options: DecodeOptions
    ) -> Result:
        from asr.formats.output import file_for_id, write_text
        from asr.graph.openfst import format_fst
        from asr.search.lattices import LATTICE_SENTENCES, lattice, n_best

        found = n_best(self.engine.graph, costs, options.nbest or LATTICE_SENTENCES)
        found = [(words, cost + offset) for words, cost in found]
        if options.lattices:
            path = file_for_id(options.lattices, result.id, ".lattice")
            write_text(path, format_fst(lattice(found), self.words))
        nbest: dict[str, float] = {}
        for words, cost in found[: options.nbest]:
            text = " ".join(self.words[word] for word in words if word != self._wildcard)
            nbest.setdefault(text, round(cost, 3))
        return replace(result, nbest=tuple(map(Alternative._make, nbest.items())))
