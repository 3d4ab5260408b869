"""One backend's recognizer: trained, written out as files, and tested from those files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

import asr
from asr.corpus.inputs import ArcFile, Frames
from asr.errors import AsrError
from asr.evaluation import References, evaluate
from asr.formats.lexicon import canonical_phones
from asr.formats.output import file_for_id, make_folder
from asr.graph.folder import write_folder
from asr.models.model import Model
from asr.models.vocabulary import Vocabulary
from asr.pipeline.alignment import label_phones
from asr.pipeline.export import score_input, write_arc_files
from asr.report.accuracy import Score
from asr.report.error_table import timed


class Table(NamedTuple):
    path: Path
    sentences: list[Frames]
    truths: References


@dataclass(frozen=True)
class System:
    backend: str
    model: Model
    seconds: float  # of training
    frame_accuracy: float  # on the training frames
    scores: dict[str, Score]  # by the test table's name
    # For each mistake, by table and sentence: every word with its cost, cheapest first.
    rankings: dict[tuple[str, str], dict[str, float]]


def build(backend: str, training: Table, tests: Sequence[Table], output: Path, seed: int) -> System:
    path, folder = output / f"{backend}.model", output / backend
    trained, seconds = timed(asr.train, training.path, backend, seed=seed, output=path)
    model = trained.model
    write_graph(model, folder / "graph")
    # From here on, only the files count: arcs, composed with the graph, then the best path.
    recognizer = asr.Recognizer(model, graph=folder / "graph", engine="openfst")
    scores, rankings = {}, {}
    for test in tests:
        name = test.path.stem
        arcs = write_arcs(model, test.sentences, folder / f"{name}-arcs")
        scores[name] = evaluate(recognizer, list(arcs.values()), test.truths).score
        for wrong in scores[name].wrong:
            result = recognizer.decode(arcs[wrong.id].path, reject=False, nbest=len(model.words))
            rankings[name, wrong.id] = dict(result.nbest)
    accuracy = frame_accuracy(model, training.sentences)
    return System(backend, model, seconds, accuracy, scores, rankings)


def write_graph(model: Model, folder: Path, drawing: str | None = None) -> None:
    vocabulary, step = Vocabulary(model), model.front_end.frame_seconds
    grammar = vocabulary.weighted(vocabulary.grammar(model.grammar))
    write_folder(folder, vocabulary.composer(model.words), grammar, model.words, step, drawing)


def write_arcs(model: Model, sentences: Sequence[Frames], folder: Path) -> dict[str, ArcFile]:
    if failures := write_arc_files(model, make_folder(folder), sentences):
        raise AsrError(failures[0][1])
    return {s.id: ArcFile(s.id, str(file_for_id(folder, s.id, ".arcs"))) for s in sentences}


def frame_phones(sentences: Sequence[Frames]) -> list[str]:
    """Every frame's label, spelled as the lexicon spells it."""
    written = [label for sentence in sentences for label in sentence.labels or ()]
    spelling = canonical_phones(set(written))
    return [spelling[label] for label in written]


def frame_accuracy(model: Model, sentences: Sequence[Frames]) -> float:
    """The share of frames whose cheapest label belongs to the right phone."""
    phones = np.array(label_phones(model))
    cheapest = np.concatenate([score_input(model, one).costs.argmin(axis=1) for one in sentences])
    return float(np.mean(phones[cheapest] == frame_phones(sentences)))
