"""Training from a frame table, whose labels say which phone each frame belongs to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, groupby

import numpy as np

from asr.acoustic.frames import LabelledFrames
from asr.batches import positions
from asr.corpus.inputs import Frames
from asr.errors import AsrError, InputError, OptionError
from asr.formats.lexicon import SILENCE, Lexicon, canonical_phones
from asr.frontend.table import TableFrontEnd
from asr.graph.topology import Topology
from asr.models.digits import digit_lexicon
from asr.models.model import Calibration, Model
from asr.pipeline.scoring import usable_coefficients
from asr.training.alignment.inventory import mean_stays, topology_for, unit_states
from asr.training.alignment.units import pronounceable
from asr.training.calibration import fit_confidences
from asr.training.plan import Plan
from asr.training.recordings import Recording
from asr.training.scored import ScoredRecordings
from asr.training.tuning import hold_out

STRETCHES = 25  # a table names no speakers, so runs of neighbouring sentences are held out together
NOISE = 0.5  # of each coefficient's standard deviation
LEXICON_ADVICE = "Give a lexicon of just the words to recognize, spelled in the table's labels"


def train_from_table(sentences: Sequence[Frames], plan: Plan) -> Model:
    for sentence in sentences:
        if sentence.labels is None:
            raise InputError(sentence.path, "has no labels; training needs a labelled frame table")
        if sentence.features.shape[1] != sentences[0].features.shape[1]:
            raise InputError(sentence.path, f"has other coefficients than {sentences[0].path}")
    written = [label for sentence in sentences for label in sentence.labels or ()]
    spelling = canonical_phones(set(written))
    labels = sorted(set(spelling.values()))
    if len(labels) == 1:
        raise AsrError(f"every frame has the label {written[0]}; training needs phone labels")
    lexicon = plan.lexicon or digit_lexicon()
    try:
        lexicon = pronounceable(lexicon, set(labels), needed=lexicon)
    except AsrError as error:
        raise OptionError(f"{error}\n{LEXICON_ADVICE}", "lexicon") from None
    ids = {label: labels.index(name) for label, name in spelling.items()}
    targets = [np.array([ids[label] for label in sentence.labels or ()]) for sentence in sentences]
    tables = [usable_coefficients(sentence) for sentence in sentences]
    front_end = TableFrontEnd(tables[0].shape[1], 2 if plan.deltas is None else plan.deltas)

    def fit(chosen: np.ndarray) -> Model:
        features, lengths = front_end.extract([*compress(tables, chosen)])
        own = np.concatenate([*compress(targets, chosen)])
        scorer = plan.fit(LabelledFrames(labels, features, own, lengths))
        stays = mean_stays(own, positions(lengths) == 0, np.arange(len(labels)))
        units = {label: unit_states([label], stays[n : n + 1]) for n, label in enumerate(labels)}
        return Model(
            front_end,
            scorer,
            topology_for(scorer, Topology.of_phones(units), plan.fixed_durations),
            lexicon,
            grammar="one-word",
            language_weight=plan.defaults.language_weight,
            calibration=Calibration(plan.defaults.acoustic_scale),
            card={"sentences": len(lengths), "frames": len(own), "seed": plan.options.seed},
        )

    model, rng = fit(np.ones(len(tables), bool)), np.random.default_rng(plan.options.seed)
    words = _words([[labels[n] for n in own] for own in targets], lexicon)
    spoken = [
        Recording("", table, own, str(STRETCHES * n // len(tables)))
        for n, (table, own) in enumerate(zip(tables, words, strict=True))
    ]
    known = np.array([bool(own) for own in words])
    if not known.any():
        return model
    held = known.copy()
    held[known] = hold_out([*compress(spoken, known)], rng)
    # If no word can be spared, the sentences that the model has learned must do.
    judge, chosen = (fit(~held), held) if held.any() else (model, known)
    return replace(model, calibration=_calibrate(judge, [*compress(spoken, chosen)], rng))


def _words(sentences: Sequence[Sequence[str]], lexicon: Lexicon) -> list[tuple[str, ...]]:
    """The word that each sentence's frame labels spell; nothing where they spell none, or two."""

    def phones(labels: Sequence[str]) -> tuple[str, ...]:
        return tuple(phone for phone, _ in groupby(label for label in labels if label != SILENCE))

    spelled = defaultdict(set)
    for word, entries in lexicon.items():
        for entry in entries:
            spelled[phones(entry.phones)].add(word)
    found = (spelled[phones(labels)] for labels in sentences)
    return [tuple(words) if len(words) == 1 else () for words in found]


def _calibrate(model: Model, clean: Sequence[Recording], rng: np.random.Generator) -> Calibration:
    """Clean sentences have too few errors to go by, so noisy and reversed copies are added."""
    spread = NOISE * np.concatenate([r.spectra for r in clean]).std(axis=0)

    def noisy(table: np.ndarray) -> np.ndarray:
        voice, frames = rng.normal(size=len(spread)), rng.normal(size=table.shape)
        return (table + spread * (voice + frames)).astype(table.dtype)

    harder = [replace(r, spectra=noisy(r.spectra)) for r in clean]
    backwards = [replace(r, spectra=r.spectra[::-1], words=()) for r in clean[::4]]
    every = [*clean, *harder, *backwards]
    scored = ScoredRecordings(model, every, model.front_end.extract([r.spectra for r in every]))
    return fit_confidences(scored, [len(clean), len(harder), len(backwards)])
