"""From cost matrices to results: search a graph, time the words, accept or reject."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from asr.batches import starts_of
from asr.errors import InputError
from asr.formats.lexicon import SILENCE, canonical_phones
from asr.formats.text import StrPath
from asr.graph.compiled import Graph
from asr.models.model import Model
from asr.pipeline.results import Alternative, Result, Word
from asr.pipeline.scoring import Scored
from asr.search.confidence import Calibration, WordFrames, overall
from asr.search.engine import Engine, relative
from asr.search.lattices import LATTICE_SENTENCES, check_count, lattice, n_best
from asr.search.paths import NO_LABEL, Paths

SHORTEST_SECONDS = 0.08  # of audio that can hold a word
SILENCE_MARGIN = 10.0  # the log odds by which words must beat silence, over a whole utterance
NO_PATH = "no sentence of the grammar fits; the utterance is too short for one"


@dataclass(frozen=True)
class DecodeOptions:
    """What to find out about each utterance."""

    reject: bool = True
    threshold: float | None = None  # instead of the model's own
    nbest: int = 0
    lattices: str | None = None  # a folder to write them to
    confidences: bool = True  # if neither these nor rejection are wanted, they are all 0
    speech_only: bool = False  # even a forced choice passes over what the scorer takes for silence

    def __post_init__(self) -> None:
        check_count(self.nbest)


@dataclass(frozen=True, eq=False)
class Decoder:
    engine: Engine
    labels: Sequence[str]  # of the graph's input symbols, and so of the costs' columns
    words: Sequence[str]
    silent: np.ndarray
    frame_seconds: float
    calibration: Calibration = field(default_factory=Calibration)
    tags: Callable[[Sequence[str]], tuple[str, ...]] | None = None

    @classmethod
    def of(cls, model: Model, grammar: StrPath | None = None, engine: str = "viterbi") -> "Decoder":
        graph, tags = model.graph, None
        if grammar and grammar != model.grammar:
            compiled = model.read_grammar(grammar)
            graph, tags = model.graph_for(compiled), compiled.tags
        step, labels = model.front_end.frame_seconds, model.scorer.labels
        return cls(
            Engine(graph, engine), labels, model.words, model.silent, step, model.calibration, tags
        )

    @classmethod
    def of_folder(cls, path: StrPath, model: Model, engine: str = "viterbi") -> "Decoder":
        """The model counts only if the folder has its labels."""
        from asr.graph.folder import read_folder

        graph, labels, words, step = read_folder(path)
        spelled = canonical_phones(label.split("_")[0] for label in labels)
        silent = np.array([spelled[label.split("_")[0]] == SILENCE for label in labels])
        own = set(labels) >= set(model.scorer.labels)
        calibration = model.calibration if own else Calibration()
        return cls(Engine(graph, engine), labels, words, silent, step, calibration)

    def results(self, ids: Sequence[str], scored: Scored, wanted: DecodeOptions) -> list[Result]:
        costs, least = relative(scored.costs)
        paths = self.engine.search(costs, scored.lengths)
        starts = starts_of(scored.lengths)
        offsets = np.add.reduceat(least, starts, dtype=float)
        reject = wanted.reject and scored.steady is not None
        spoken = self.timed_words(paths, costs, scored, reject or wanted.confidences)
        threshold = self.calibration.threshold if wanted.threshold is None else wanted.threshold
        totals, results = (paths.costs + offsets).round(3).tolist(), []
        empty = np.zeros(len(ids), bool)
        if scored.steady is not None and (reject or wanted.speech_only):
            empty = scored.steady | self._like_silence(paths, costs, starts)
        for at, (name, words, total) in enumerate(zip(ids, spoken, totals, strict=True)):
            confidence = overall([word.confidence for word in words])
            if empty[at]:
                result = Result(name, "rejected")
            elif total == np.inf or (
                scored.steady is not None and scored.seconds[at] < SHORTEST_SECONDS
            ):
                result = Result(name, "no-path", reason=NO_PATH)
            elif reject and confidence < threshold:
                result = Result(name, "rejected", (), confidence, total)
            else:
                tags = self.tags([word.word for word in words]) if self.tags else ()
                result = Result(name, "ok", words, confidence, total, tags)
                if wanted.nbest or wanted.lattices:
                    own = costs[starts[at] :][: scored.lengths[at]]
                    result = self._with_alternatives(result, own, offsets[at], wanted)
            results.append(result)
        return results

    def timed_words(
        self, paths: Paths, costs: np.ndarray, scored: Scored, confidences: bool = True
    ) -> list[tuple[Word, ...]]:
        """Each utterance's words. `costs` are relative."""
        frames, owners = WordFrames(paths, scored.lengths, self.silent), paths.word_utterances
        names = [self.words[number] for number in paths.words.tolist()]
        sureness = np.zeros(len(owners))
        if confidences:
            evidence = frames.evidence(costs, self.labels, self.calibration.scale)
            sureness = self.calibration.confidences(evidence, names)
        first = starts_of(scored.lengths)[owners]
        times = self.frame_seconds * (np.stack([paths.word_frames, frames.ends]) - first)
        last = np.floor(1000 * np.array(scored.seconds) + 1e-6)[owners] / 1000
        starts, ends = np.minimum(times.round(3), last).tolist()
        words = tuple(map(Word, names, starts, ends, sureness.round(3).tolist()))
        bounds = np.searchsorted(owners, np.arange(len(scored.lengths) + 1)).tolist()
        return [words[part] for part in map(slice, bounds, bounds[1:])]

    def in_own_columns(self, labels: Sequence[str], costs: np.ndarray, source: str) -> np.ndarray:
        """Costs under other labels, rearranged for this graph. Absent labels cost infinity."""
        if labels is self.labels or list(labels) == list(self.labels):
            return costs
        own, spelled = self._columns, canonical_phones(labels)
        arranged = np.full((len(costs), len(self.labels)), np.inf, np.float32)
        for label, column in zip(labels, costs.T, strict=True):
            if (at := own.get(label, own.get(spelled[label]))) is not None:
                np.minimum(arranged[:, at], column, out=arranged[:, at])
        used = self._used_columns
        lacking = " ".join(self.labels[at] for at in used[np.isinf(arranged[:, used]).all(axis=0)])
        if np.isinf(arranged[:, used[~self.silent[used]]]).all():
            raise InputError(source, f"its labels ({' '.join(labels[:5])} …) are not the graph's")
        if lacking:
            logging.getLogger("asr").warning(
                "%s: no costs for %s, which the graph uses", source, lacking
            )
        return arranged

    def read_arcs(self, path: str) -> Scored:
        from asr.formats.arcs import read_arcs

        costs = self.in_own_columns(*read_arcs(path), path)
        return Scored(costs, np.array([len(costs)]), [len(costs) * self.frame_seconds])

    def allows(self, words: Sequence[str]) -> bool:
        """Whether the graph has a path with these words."""
        graph, ids = self.engine.graph, {word: n for n, word in enumerate(self.words, 1)}
        reached = np.arange(len(graph.finals)) == graph.start
        for word in words:
            arcs = _without_words(graph, reached)[graph.sources] & (
                graph.words == ids.get(word, -1)
            )
            reached = np.bincount(graph.targets[arcs], minlength=len(reached)) > 0
        return bool(np.isfinite(graph.finals[_without_words(graph, reached)]).any())

    @cached_property
    def _columns(self) -> dict[str, int]:
        spelled = canonical_phones(self.labels)
        loose = {spelled[label]: at for at, label in enumerate(self.labels)}
        return loose | {label: at for at, label in enumerate(self.labels)}

    @cached_property
    def _used_columns(self) -> np.ndarray:
        return np.flatnonzero(np.bincount(self.engine.graph.labels)[1:])

    def _like_silence(self, paths: Paths, costs: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The utterances that silence explains about as well as their best path does."""
        silence = costs[:, self.silent].min(axis=1, initial=np.inf)
        along = np.where(paths.labels == NO_LABEL, 0, costs[np.arange(len(costs)), paths.labels])
        gains = self.calibration.scale * np.add.reduceat(silence - along, starts)
        return (gains < SILENCE_MARGIN) & np.isfinite(paths.costs)

    def _with_alternatives(
        self, result: Result, costs: np.ndarray, offset: float, wanted: DecodeOptions
    ) -> Result:
        from asr.formats.output import file_for_id, write_text
        from asr.graph.openfst import format_fst

        found = n_best(self.engine.graph, costs, wanted.nbest or LATTICE_SENTENCES)
        found = [(words, cost + float(offset)) for words, cost in found]
        if wanted.lattices:
            path = file_for_id(wanted.lattices, result.id, ".lattice")
            write_text(path, format_fst(lattice(found), self.words))
        nbest = [
            Alternative(" ".join(self.words[word] for word in words), round(cost, 3))
            for words, cost in found[: wanted.nbest]
        ]
        return replace(result, nbest=tuple(nbest))


def _without_words(graph: Graph, reached: np.ndarray) -> np.ndarray:
    """These states, and all that they lead to without a word."""
    reached, quiet = reached.copy(), graph.words == 0
    while (new := quiet & reached[graph.sources] & ~reached[graph.targets]).any():
        reached[graph.targets[new]] = True
    return reached
