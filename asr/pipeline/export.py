"""The stages before search, as files: frame tables and arc files."""

from collections.abc import Sequence

import numpy as np

from asr.corpus import Utterance
from asr.corpus.inputs import ArcFile, Input, Unreadable
from asr.errors import AsrError
from asr.formats.arcs import write_arcs
from asr.formats.frame_table import Sentence
from asr.formats.output import file_for_id
from asr.formats.text import StrPath
from asr.frontend.spectra import HOP_SECONDS, SpectralFrontEnd
from asr.models.model import Model
from asr.models.vocabulary import Vocabulary
from asr.pipeline.alignment import align_inputs, label_phones
from asr.pipeline.scoring import Scored, read_input, read_whole, score

DUMMY_LABEL = "_"


def score_input(model: Model, item: Input) -> Scored:
    if isinstance(item, ArcFile | Unreadable):
        raise AsrError(
            getattr(item, "reason", f"{item.id} is an arc file, which is scored already")
        )
    return score(model, [read_input(model, item)])


def write_arc_files(model: Model, folder: StrPath, items: Sequence[Input]) -> list[tuple[str, str]]:
    """Returns the id and the reason of each input that failed."""
    failures = []
    for item in items:
        try:
            costs = score_input(model, item).costs
            write_arcs(file_for_id(folder, item.id, ".arcs"), model.scorer.labels, costs)
        except AsrError as error:
            failures.append((item.id, str(error)))
    return failures


def cepstra(samples: np.ndarray, front_end: SpectralFrontEnd) -> np.ndarray:
    """C0 to C12 every 10 ms, with the recording's level taken out."""
    return front_end.extract([samples])[0]


def table_front_end(rate: int) -> SpectralFrontEnd:
    """The same for every model and corpus, so that tables made apart still match."""
    return SpectralFrontEnd(rate, deltas=0, usual_frames=np.inf)


def table_sentences(
    vocabulary: Vocabulary | None, rate: int, numbered: Sequence[tuple[int, Utterance]]
) -> list[Sentence | tuple[str, str]]:
    """A sentence for each utterance, or its id and a reason. A model aligns those with words."""
    front_end, labelled = (
        table_front_end(rate),
        [(u, u.words) for _, u in numbered if u.words is not None],
    )
    model = vocabulary and vocabulary.model
    alignments = {a.id: a for a in align_inputs(vocabulary, labelled)} if vocabulary else {}
    phones = np.array(label_phones(model) if model else [])
    sentences: list[Sentence | tuple[str, str]] = []
    for number, utterance in numbered:
        try:
            samples, own_rate = read_whole(utterance, rate)
            if own_rate < rate:
                raise AsrError(f"{own_rate} Hz is below the table's {rate} Hz; choose rate 8000")
            frames = cepstra(samples, front_end)
            labels = [DUMMY_LABEL] * len(frames)
            if model and (alignment := alignments.get(utterance.id)):
                if alignment.problem or alignment.labels is None:
                    raise AsrError(f"the transcript does not fit: {alignment.problem}")
                steps = np.arange(len(frames)) // round(model.front_end.frame_seconds / HOP_SECONDS)
                labels = phones[alignment.labels.take(steps, mode="clip")].tolist()
            sentences.append(Sentence(str(number), frames, tuple(labels)))
        except AsrError as error:
            sentences.append((utterance.id, str(error)))
    return sentences
