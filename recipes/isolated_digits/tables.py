"""Frame tables of isolated digits, cut out of AN4's connected speech by forced alignment."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from asr.acoustic.scorer import Options
from asr.corpus import Utterance, read_corpus
from asr.formats.frame_table import Sentence, write_table
from asr.formats.lexicon import SILENCE, read_lexicon
from asr.formats.output import write_text
from asr.frontend.audio import read_audio
from asr.frontend.spectra import HOP_SECONDS
from asr.models.digits import digit_lexicon
from asr.models.model import Model
from asr.models.vocabulary import Vocabulary
from asr.pipeline.alignment import align_inputs
from asr.pipeline.export import DUMMY_LABEL, cepstra, table_front_end
from asr.training.from_audio import train_from_audio
from asr.training.plan import Plan

DIGITS = ("ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE", "OH", "ZERO")
WANTED = {*DIGITS, "O"}  # the letter sounds as the digit OH does, and is far commoner in AN4
RATE, SILENT_FRAMES, TRAINING_SENTENCES = 16_000, 10, 600

Cut = tuple[str, np.ndarray, tuple[str, ...]]  # a word, its frames and their labels


def make_tables(an4: Path, folder: Path, seed: int) -> tuple[Path, list[Path]]:
    """Writes the training table and two test tables, each with a `.ref` file of its words."""
    training, test = (
        [u for u in read_corpus(an4 / f"etc/an4_{part}.fileids") if WANTED & {*(u.words or ())}]
        for part in ("train", "test")
    )
    # Digits get our pronunciations: AN4's HH W AH N would take frames that the W of ONE needs.
    lexicon = read_lexicon(an4 / "etc/an4.dic") | digit_lexicon()
    aligner = train_from_audio(training, Plan("gaussian", lexicon, options=Options(seed)))
    rng = np.random.default_rng(seed)

    def by_digit(utterances: Sequence[Utterance]) -> list[list[Cut]]:
        cuts = list(cut_digits(aligner, utterances))
        shuffled = [cuts[at] for at in rng.permutation(len(cuts))]
        return [[cut for cut in shuffled if cut[0] == digit] for digit in DIGITS]

    # Digits take turns, so that rare ones are not crowded out.
    ranked = [(rank, cut) for own in by_digit(training) for rank, cut in enumerate(own)]
    seen = [cut for _, cut in sorted(ranked, key=lambda pair: pair[0])[:TRAINING_SENTENCES]]
    unseen = by_digit(test)
    return write(folder / "train.ascii", seen, labelled=True), [
        write(folder / "test.ascii", [cut for own in unseen for cut in own[:2]]),
        write(folder / "test-large.ascii", [cut for own in unseen for cut in own]),
    ]


def cut_digits(aligner: Model, utterances: Sequence[Utterance]) -> Iterator[Cut]:
    """Each spoken digit, between two stretches of its own recording's silence."""
    front_end = table_front_end(RATE)
    utterances = [u for u in utterances if aligner.lexicon.keys() >= {*(u.words or ())}]
    alignments = align_inputs(Vocabulary(aligner), [(u, u.words or ()) for u in utterances])
    for utterance, alignment in zip(utterances, alignments, strict=True):
        frames = cepstra(read_audio(utterance.path, RATE)[0], front_end)
        labels = np.full(len(frames), SILENCE, object)
        for phone in alignment.phones:
            labels[_frame(phone.start) : _frame(phone.end)] = phone.phone
        silence = np.flatnonzero(labels == SILENCE)
        for word in alignment.words:
            if word.word in WANTED:
                spoken = np.arange(len(frames))[_frame(word.start) : _frame(word.end)]
                rows = np.concatenate([silence[:SILENT_FRAMES], spoken, silence[-SILENT_FRAMES:]])
                yield "OH" if word.word == "O" else word.word, frames[rows], tuple(labels[rows])


def write(path: Path, cuts: Sequence[Cut], labelled: bool = False) -> Path:
    write_table(
        path,
        (
            Sentence(str(number), frames, labels if labelled else (DUMMY_LABEL,) * len(frames))
            for number, (_, frames, labels) in enumerate(cuts)
        ),
    )
    write_text(path.with_suffix(".ref"), "".join(f"{n} {cut[0]}\n" for n, cut in enumerate(cuts)))
    return path


def _frame(seconds: float) -> int:
    return round(seconds / HOP_SECONDS)
