"""Training from audio and word transcripts: align, fit, tune on held-out speech, fit on all."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from asr.corpus import Utterance
from asr.formats.arpa import format_arpa
from asr.graph.ngram import estimate_bigram
from asr.models.model import Model
from asr.training.calibration import count_voices, prior_for
from asr.training.encoded_corpus import EncodedCorpus
from asr.training.plan import Plan
from asr.training.recordings import are_single_words
from asr.training.review import Review, review_sentences, review_words
from asr.training.spectral_corpus import SpectralCorpus
from asr.training.tuning import hold_out, tuned

MOSTLY_SEEN = 0.85  # a first pass on less of the data than this is not built on


def train_from_audio(utterances: Sequence[Utterance], plan: Plan) -> Model:
    corpus = (EncodedCorpus if plan.large else SpectralCorpus).of(utterances, plan)
    recordings, lexicon = corpus.recordings, corpus.inventory.lexicon
    rng, single = np.random.default_rng(plan.options.seed), are_single_words(recordings)
    review = review_words(corpus, plan.large) if single else Review()
    # Only the encoder's frames tell words apart surely enough to overrule the user.
    used = ~np.isin(np.arange(len(recordings)), [*review.takes] * plan.large)
    held = used.copy()
    held[used] = hold_out([*compress(recordings, used)], rng)
    rest = used & ~held

    def bigram(chosen: np.ndarray) -> str:
        return format_arpa(
            estimate_bigram([r.words for r in compress(recordings, chosen)], lexicon)
        )

    def first_pass() -> Model:
        model = replace(
            corpus.fit(plan, [rest]),
            grammar="one-word" if single else "bigram",
            bigram=bigram(rest),
            calibration=prior_for(plan, count_voices(recordings)),
        )
        return tuned(model, list(compress(recordings, held)), rng, corpus.augmentation)

    model = final = corpus.stages.first_pass(first_pass)
    if held.any():
        final = corpus.fit(
            plan, [rest, held], model.scorer if 1 - held.mean() >= MOSTLY_SEEN else None
        )
    model = replace(
        model,
        scorer=final.scorer,
        topology=final.topology,
        bigram=bigram(used),
        compiled=None,
        card=model.card | {"held out for tuning": int(held.sum()), "seed": plan.options.seed},
    )
    (review if single else review_sentences(corpus, model)).report(corpus, model, not used.all())
    return model
