"""Training from a frame table, whose labels say which phone each frame belongs to."""

from collections.abc import Sequence

import numpy as np

from asr.acoustic.frames import LabelledFrames
from asr.batches import positions
from asr.corpus.inputs import Frames
from asr.errors import AsrError, InputError
from asr.formats.lexicon import canonical_phones
from asr.frontend.table import TableFrontEnd
from asr.graph.topology import Topology
from asr.models.digits import digit_lexicon
from asr.models.model import Calibration, Model
from asr.pipeline.scoring import usable_coefficients
from asr.training.alignment.inventory import mean_stays, topology_for, unit_states
from asr.training.alignment.units import pronounceable
from asr.training.plan import Plan

LEXICON_ADVICE = "Give --lexicon just the words to recognize, spelled in the table's labels."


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
        raise AsrError(f"{error}\n{LEXICON_ADVICE}") from None
    ids = {label: labels.index(name) for label, name in spelling.items()}
    targets = np.array([ids[label] for label in written])

    frames = [usable_coefficients(sentence) for sentence in sentences]
    lengths = np.array([len(sentence.features) for sentence in sentences])
    front_end = TableFrontEnd(frames[0].shape[1], 2 if plan.deltas is None else plan.deltas)
    scorer = plan.fit(LabelledFrames(labels, front_end.extract(frames)[0], targets, lengths))

    stays = mean_stays(targets, positions(lengths) == 0, np.arange(len(labels)))
    topology = {label: unit_states([label], stays[n : n + 1]) for n, label in enumerate(labels)}
    return Model(
        front_end,
        scorer,
        topology_for(scorer, Topology.of_phones(topology), plan.fixed_durations),
        lexicon,
        grammar="one-word",
        language_weight=plan.defaults.language_weight,
        calibration=Calibration(plan.defaults.acoustic_scale),
        card={"sentences": len(sentences), "frames": len(targets), "seed": plan.options.seed},
    )
