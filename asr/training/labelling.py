"""From audio and word transcripts to frames with labels, for a scorer to learn from."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from asr.acoustic.frames import LabelledFrames
from asr.acoustic.scorer import Scorer
from asr.corpus import Utterance
from asr.errors import AsrError
from asr.formats.lexicon import GARBAGE, SILENCE, Lexicon
from asr.frontend import AudioFrontEnd
from asr.frontend.spectra import HOP_SECONDS, SpectralFrontEnd, stacked_rows
from asr.models.model import Model
from asr.models.vocabulary import Vocabulary
from asr.search.paths import NO_LABEL
from asr.training.alignment.flat_start import align_from_scratch
from asr.training.alignment.inventory import Inventory, take_inventory, topology_for
from asr.training.alignment.realignment import aligned_labels
from asr.training.alignment.units import in_context, units_of, whole_word_lexicon
from asr.training.augmentation.augmenter import Augmenter
from asr.training.augmentation.distortion import AugmentationConfig, Distorter
from asr.training.plan import Plan
from asr.training.recordings import (
    Recording,
    common_rate,
    features_of,
    have_few_speakers,
    read_recordings,
    usual_spectrum,
)
from asr.training.stages import Stages

ALIGNER_EFFORT = 0.3  # of the network that is trained only to realign
ONE_ROOM_SPREAD = 0.75  # of log spectra, among speakers who share a microphone


@dataclass(frozen=True, eq=False)
class LabelledCorpus:
    recordings: list[Recording]  # those that fit their transcripts
    inventory: Inventory
    front_end: SpectralFrontEnd
    augmentation: AugmentationConfig
    stages: Stages

    @classmethod
    def of(cls, utterances: Sequence[Utterance], plan: Plan) -> "LabelledCorpus":
        _check_words(utterances, plan.lexicon)
        own_rate = common_rate(utterances)  # which also refuses audio of too low a rate
        rate, defaults = plan.rate or own_rate, plan.defaults
        recordings = read_recordings(utterances, SpectralFrontEnd(rate), plan.workers)
        augmentation = plan.augmentation or AugmentationConfig(
            _augmentation_strength(recordings), have_few_speakers(recordings)
        )
        settings = (
            rate,
            augmentation,
            plan.backend,
            plan.lexicon,
            plan.deltas,
            plan.fixed_durations,
        )
        choices = (replace(plan.options, threads=1), plan.from_scratch, plan.fewest_examples)
        contents = [(r.words, r.speaker, len(r.spectra)) for r in recordings]
        described = repr((settings, choices, contents))
        stages = Stages(plan.output, [described.encode(), *(r.spectra.data for r in recordings)])

        cepstral = SpectralFrontEnd(rate, usual_spectrum=usual_spectrum(recordings))
        deltas = defaults.deltas if plan.deltas is None else plan.deltas
        front_end = replace(
            cepstral,
            cepstra=defaults.cepstra,
            deltas=deltas,
            stack=defaults.stack,
            narrow_band=defaults.augmentation,
        )
        corpus = cls(*_aligned(recordings, cepstral, plan, stages), front_end, augmentation, stages)
        if not defaults.realignment:
            return corpus
        targets = stages.alignments("realignments", lambda: corpus._realigned(plan))
        return replace(corpus, inventory=replace(corpus.inventory, targets=targets))

    @property
    def _card(self) -> dict[str, float]:
        frames = sum(len(recording.spectra) for recording in self.recordings)
        return {
            "utterances": len(self.recordings),
            "speakers": len({recording.speaker for recording in self.recordings} - {None}),
            "seconds": round(HOP_SECONDS * frames, 1),
        }

    def fit(
        self, plan: Plan, chosen: np.ndarray | None = None, earlier: Scorer | None = None
    ) -> Model:
        """An untuned model of every word, from the `chosen` recordings or from all."""
        inventory, defaults = self.inventory, plan.defaults
        chosen = np.ones(len(self.recordings), bool) if chosen is None else chosen
        own, targets = [*compress(self.recordings, chosen)], [*compress(inventory.targets, chosen)]
        augmentation = self.augmentation if defaults.augmentation else None
        copies = 1 + defaults.voices
        own, targets = own + self._in_other_voices(own * defaults.voices, plan), targets * copies
        frames = labelled_frames(
            own, targets, inventory.labels, inventory.backoff, self.front_end, augmentation
        )
        scorer = plan.fit(replace(frames, copies=copies), earlier, self.front_end.rate)
        return Model(
            self.front_end,
            scorer,
            topology_for(scorer, inventory.topology, plan.fixed_durations),
            inventory.lexicon,
            grammar="one-word",
            language_weight=defaults.language_weight / defaults.stack,
            card=self._card,
        )

    def _in_other_voices(self, recordings: list[Recording], plan: Plan) -> list[Recording]:
        if not recordings:
            return []
        warp = Distorter(self.front_end, self.augmentation).in_another_voice
        rng = np.random.default_rng(plan.options.seed)
        return [replace(r, spectra=np.exp(warp(r.spectra, rng))) for r in recordings]

    def _realigned(self, plan: Plan) -> list[np.ndarray]:
        """The flat start takes clicks and noise for parts of words; a network seldom does."""
        options = replace(plan.options, effort=ALIGNER_EFFORT)
        aligner = self.fit(replace(plan, options=options))
        pairs = zip(
            aligned_labels(Vocabulary(aligner), self.recordings),
            self.inventory.targets,
            strict=True,
        )
        return [old if new[0] == NO_LABEL else new for new, old in pairs]


def labelled_frames(
    recordings: Sequence[Recording],
    targets: Sequence[np.ndarray],
    labels: Sequence[str],
    backoff: np.ndarray | None,
    front_end: AudioFrontEnd,
    augmentation: AugmentationConfig | None,
) -> LabelledFrames:
    """`targets` has a label for every 10 ms of each recording."""
    features, lengths = features_of(recordings, front_end)
    rows, _ = stacked_rows(np.array([len(part) for part in targets]), front_end.stack)
    middles = np.concatenate(targets)[rows[:, front_end.stack // 2]]
    augment = None
    if augmentation:
        special = labels.index(SILENCE), labels.index(GARBAGE)
        augment = Augmenter(recordings, targets, front_end, *special, augmentation)
    return LabelledFrames(labels, features, middles, lengths, backoff, augment)


def _augmentation_strength(recordings: Sequence[Recording]) -> float:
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
    recordings: list[Recording], front_end: SpectralFrontEnd, plan: Plan, stages: Stages
) -> tuple[list[Recording], Inventory]:
    """The recordings that fit their transcripts, and their labels."""
    if plan.lexicon:
        lexicon, phones_of = in_context(plan.lexicon)
    else:
        lexicon = whole_word_lexicon(recordings, plan.defaults.unit_frames)
        phones_of = {unit: unit for unit in [SILENCE, *units_of(lexicon)]}
    spoken = {word: lexicon[word] for word in sorted({w for r in recordings for w in r.words})}
    units = list(dict.fromkeys([SILENCE, *units_of(spoken)]))
    alignments = stages.alignments(
        "alignments",
        lambda: align_from_scratch(
            recordings,
            spoken,
            units,
            phones_of,
            front_end,
            plan.workers,
            not plan.defaults.realignment,
        ),
    )
    fits = [labels[0] != NO_LABEL for labels in alignments]
    if unfit := [recording.id for recording, fit in zip(recordings, fits, strict=True) if not fit]:
        message = "left out %d recording(s) that are too short for their words: %s"
        logging.getLogger("asr").warning(message, len(unfit), ", ".join(unfit))
    recordings, alignments = list(compress(recordings, fits)), list(compress(alignments, fits))
    if unheard := spoken.keys() - {word for recording in recordings for word in recording.words}:
        raise AsrError(f"no recording is long enough for these words: {' '.join(sorted(unheard))}")
    return recordings, take_inventory(alignments, units, phones_of, lexicon, plan)
