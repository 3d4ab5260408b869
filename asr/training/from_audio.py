"""Training from audio and word transcripts: align, fit, tune on held-out speech, fit on all."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import cast

import numpy as np

from asr.acoustic.frames import LabelledFrames
from asr.acoustic.mlp import MlpScorer
from asr.corpus import Utterance
from asr.errors import AsrError
from asr.formats.arpa import format_arpa
from asr.formats.lexicon import SILENCE, Lexicon
from asr.frontend.features import HOP_SECONDS, AudioFrontEnd, stacked_rows
from asr.graph.ngram import estimate_bigram
from asr.model import Model
from asr.model_file import STARTER_MODEL, load_model
from asr.search.confidence import Calibration
from asr.search.paths import NO_LABEL
from asr.training.augmentation import Augmenter
from asr.training.flat_start import align_from_scratch
from asr.training.inventory import Inventory, take_inventory, topology_for
from asr.training.non_words import GARBAGE
from asr.training.plan import Plan
from asr.training.recordings import (
    Recording,
    common_rate,
    features_of,
    read_recordings,
    usual_spectrum,
)
from asr.training.stages import Stages
from asr.training.tuning import hold_out, tuned
from asr.training.units import in_context, units_of, whole_word_lexicon

UNTUNED_THRESHOLD = 0.4  # for rejection, when there is too little speech to hold any out
FEW_SECONDS = 150  # with less audio, the network starts from one that has heard other speech
ONE_ROOM_SPREAD = 0.75  # of log spectra, among speakers who share a microphone
MOSTLY_SEEN = 0.85  # a first pass on less of the data than this is not built on


def train_from_audio(utterances: Sequence[Utterance], plan: Plan) -> Model:
    _check_words(utterances, plan.lexicon)
    rate, style = plan.rate or common_rate(utterances), plan.style
    recordings = read_recordings(utterances, rate, plan.workers)
    if (
        plan.backend == "mlp"
        and not (plan.deltas or plan.rate)
        and _seconds(recordings) < FEW_SECONDS
    ):
        starter = load_model(STARTER_MODEL)
        plan = replace(plan, starter=cast(MlpScorer, starter.scorer))
        if rate != starter.listener.rate:
            rate = starter.listener.rate
            recordings = read_recordings(utterances, rate, plan.workers)
    roughness = plan.roughness or _roughness(recordings)
    settings = (rate, roughness, plan.backend, plan.lexicon, plan.deltas, plan.fixed_durations)
    choices = (plan.options.seed, plan.options.covariance, sorted(plan.vocabulary or ()))
    described = repr(
        (settings, choices, [(r.words, r.speaker, len(r.spectra)) for r in recordings])
    )
    stages = Stages(plan.output, [described.encode(), *(r.spectra.data for r in recordings)])

    cepstral = AudioFrontEnd(rate, usual_spectrum=usual_spectrum(recordings))
    deltas = style.deltas if plan.deltas is None else plan.deltas
    front_end = replace(cepstral, cepstra=style.cepstra, deltas=deltas, stack=style.stack)
    recordings, inventory = _aligned(recordings, cepstral, plan, stages)
    lexicon = {word: inventory.lexicon[word] for word in plan.vocabulary or inventory.lexicon}
    rng = np.random.default_rng(plan.options.seed)
    held = hold_out(recordings, rng)

    def frames(chosen: np.ndarray) -> LabelledFrames:
        own, targets = [*compress(recordings, chosen)], [*compress(inventory.targets, chosen)]
        return labelled_frames(
            own, targets, inventory.labels, inventory.backoff, front_end, roughness
        )

    def bigram(chosen: np.ndarray) -> str:
        transcripts = [
            r.words for r in compress(recordings, chosen) if lexicon.keys() >= {*r.words}
        ]
        return format_arpa(estimate_bigram(transcripts, lexicon))

    def first_pass() -> Model:
        scorer = plan.fit(frames(~held))
        isolated = all(len(recording.words) <= 1 for recording in recordings)
        model = Model(
            front_end,
            scorer,
            topology_for(scorer, inventory.topology, plan.fixed_durations),
            lexicon,
            inventory.phones,
            grammar="word-loop" if plan.vocabulary else "one-word" if isolated else "bigram",
            language_weight=style.language_weight / style.stack,
            bigram=bigram(~held),
            calibration=Calibration(style.posterior_scale, threshold=UNTUNED_THRESHOLD),
        )
        return (
            tuned(model, list(compress(recordings, held)), rng, roughness) if held.any() else model
        )

    model = stages.first_pass(first_pass)
    scorer = model.scorer
    if held.any():
        earlier = scorer if 1 - held.mean() >= MOSTLY_SEEN else None
        scorer = plan.fit(frames(np.ones_like(held)), earlier)
    return replace(
        model,
        scorer=scorer,
        topology=topology_for(scorer, inventory.topology, plan.fixed_durations),
        bigram=bigram(np.ones_like(held)),
        compiled=None,
        card={
            "utterances": len(recordings),
            "speakers": len({recording.speaker for recording in recordings} - {None}),
            "seconds": round(_seconds(recordings), 1),
            "held out for tuning": int(held.sum()),
            "seed": plan.options.seed,
        },
    )


def labelled_frames(
    recordings: Sequence[Recording],
    targets: Sequence[np.ndarray],
    labels: Sequence[str],
    backoff: np.ndarray | None,
    front_end: AudioFrontEnd,
    roughness: float = 1.0,
) -> LabelledFrames:
    """`targets` has a label for every 10 ms of each recording."""
    features, lengths = features_of(recordings, front_end)
    rows, _ = stacked_rows(np.array([len(part) for part in targets]), front_end.stack)
    middles = np.concatenate(targets)[rows[:, front_end.stack // 2]]
    vary = None
    if GARBAGE in labels:
        vary = Augmenter(
            recordings, targets, front_end, labels.index(SILENCE), labels.index(GARBAGE), roughness
        )
    return LabelledFrames(labels, features, middles, lengths, backoff, vary)


def _seconds(recordings: Sequence[Recording]) -> float:
    return HOP_SECONDS * sum(len(recording.spectra) for recording in recordings)


def _roughness(recordings: Sequence[Recording]) -> float:
    """Speakers whose mean spectra lie far apart had their own rooms and microphones."""
    speakers = defaultdict(list)
    for recording in recordings:
        speakers[recording.speaker].append(recording)
    spectra = np.array([usual_spectrum(own) for own in speakers.values()])
    spread = (spectra - spectra.mean(axis=1, keepdims=True)).std(axis=0).mean()
    return round(float(np.clip(spread / ONE_ROOM_SPREAD, 1, 2)), 1)


def _check_words(utterances: Sequence[Utterance], lexicon: Lexicon | None) -> None:
    words = {word for utterance in utterances for word in utterance.words or ()}
    if not words:
        raise AsrError("training needs transcripts, and none of these recordings has one")
    if lexicon and (missing := words - lexicon.keys()):
        raise AsrError(f"words that the lexicon lacks: {' '.join(sorted(missing))}")


def _aligned(
    recordings: list[Recording], front_end: AudioFrontEnd, plan: Plan, stages: Stages
) -> tuple[list[Recording], Inventory]:
    """The recordings that fit their transcripts, and their labels."""
    if plan.lexicon:
        lexicon, phones_of = in_context(plan.lexicon)
    else:
        lexicon = whole_word_lexicon(recordings, plan.style.part_frames)
        phones_of = {unit: unit for unit in [SILENCE, *units_of(lexicon)]}
    spoken = {word: lexicon[word] for word in sorted({w for r in recordings for w in r.words})}
    units = list(dict.fromkeys([SILENCE, *units_of(spoken)]))
    alignments = stages.alignments(
        lambda: align_from_scratch(recordings, spoken, units, phones_of, front_end, plan.workers)
    )
    fits = [labels[0] != NO_LABEL for labels in alignments]
    if unfit := [recording.id for recording, fit in zip(recordings, fits, strict=True) if not fit]:
        message = "left out %d recording(s) that are too short for their words: %s"
        logging.getLogger("asr").warning(message, len(unfit), ", ".join(unfit))
    recordings, alignments = list(compress(recordings, fits)), list(compress(alignments, fits))
    if unheard := spoken.keys() - {word for recording in recordings for word in recording.words}:
        raise AsrError(f"no recording is long enough for these words: {' '.join(sorted(unheard))}")
    return recordings, take_inventory(alignments, units, phones_of, lexicon, plan.style)
