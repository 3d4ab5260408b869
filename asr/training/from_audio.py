"""Training from audio and word transcripts: align, fit, tune on held-out speech, fit on all."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from asr.corpus import Utterance
from asr.formats.arpa import format_arpa
from asr.graph.ngram import estimate_bigram
from asr.models.model import Model
from asr.training.calibration import prior_for
from asr.training.encoded_corpus import EncodedCorpus
from asr.training.plan import Plan
from asr.training.recordings import are_single_words
from asr.training.spectral_corpus import SpectralCorpus
from asr.training.tuning import hold_out, tuned

MOSTLY_SEEN = 0.85  # a first pass on less of the data than this is not built on


def train_from_audio(utterances: Sequence[Utterance], plan: Plan) -> Model:
    corpus = (EncodedCorpus if plan.large else SpectralCorpus).of(utterances, plan)
    recordings, lexicon = corpus.recordings, corpus.inventory.lexicon
    rng = np.random.default_rng(plan.options.seed)
    held = hold_out(recordings, rng)

    def bigram(chosen: np.ndarray) -> str:
        return format_arpa(
            estimate_bigram([r.words for r in compress(recordings, chosen)], lexicon)
        )

    def first_pass() -> Model:
        model = replace(
            corpus.fit(plan, [~held]),
            grammar="one-word" if are_single_words(recordings) else "bigram",
            bigram=bigram(~held),
            calibration=prior_for(plan),
        )
        return tuned(model, list(compress(recordings, held)), rng, corpus.augmentation)

    model = final = corpus.stages.first_pass(first_pass)
    if held.any():
        final = corpus.fit(
            plan, [~held, held], model.scorer if 1 - held.mean() >= MOSTLY_SEEN else None
        )
    return replace(
        model,
        scorer=final.scorer,
        topology=final.topology,
        bigram=bigram(np.ones_like(held)),
        compiled=None,
        card=model.card | {"held out for tuning": int(held.sum()), "seed": plan.options.seed},
    )
