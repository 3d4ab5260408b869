"""A corpus as MFCCs or log mel bands, aligned from a flat start."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from asr.acoustic.frames import LabelledFrames
from asr.corpus import Utterance
from asr.formats.lexicon import GARBAGE, SILENCE
from asr.frontend import AudioFrontEnd
from asr.frontend.spectra import SpectralFrontEnd, stacked_rows
from asr.models.vocabulary import Vocabulary
from asr.search.paths import NO_LABEL
from asr.training.alignment.flat_start import align_from_scratch
from asr.training.alignment.realignment import aligned_labels
from asr.training.alignment.units import loud_frames
from asr.training.augmentation.augmenter import Augmenter
from asr.training.augmentation.distortion import AugmentationConfig, Distorter
from asr.training.labelling import LabelledCorpus, Units, fitting, stages_for
from asr.training.plan import Plan
from asr.training.recordings import (
    Recording,
    common_rate,
    features_of,
    have_few_speakers,
    read_recordings,
    usual_spectrum,
)

ALIGNER_EFFORT = 0.3  # of the network that is trained only to realign
ONE_ROOM_SPREAD = 0.75  # of log spectra, among speakers who share a microphone


class SpectralCorpus(LabelledCorpus):
    @classmethod
    def of(cls, utterances: Sequence[Utterance], plan: Plan) -> "SpectralCorpus":
        own_rate = common_rate(utterances)  # which also refuses audio of too low a rate
        rate, defaults = plan.rate or own_rate, plan.defaults
        recordings = read_recordings(utterances, SpectralFrontEnd(rate), plan.workers)
        augmentation = plan.augmentation or AugmentationConfig(
            _augmentation_strength(recordings), have_few_speakers(recordings)
        )
        stages = stages_for(plan, recordings, rate)
        cepstral = SpectralFrontEnd(rate, usual_spectrum=usual_spectrum(recordings))
        deltas = defaults.deltas if plan.deltas is None else plan.deltas
        front_end = replace(
            cepstral,
            cepstra=defaults.cepstra,
            deltas=deltas,
            stack=defaults.stack,
            narrow_band=defaults.augmentation,
        )
        units = Units.of(recordings, plan, (loud_frames(r).sum() for r in recordings))
        arguments = units.spoken, units.names, units.phones_of, cepstral, plan.workers
        alignments = stages.alignments(
            "alignments",
            lambda: align_from_scratch(recordings, *arguments, not defaults.realignment),
        )
        fits = fitting(recordings, alignments)
        inventory = units.inventory([*compress(alignments, fits)], plan)
        corpus = cls([*compress(recordings, fits)], inventory, front_end, augmentation, stages)
        if not defaults.realignment:
            return corpus
        targets = stages.alignments("realignments", lambda: corpus._realigned(plan))
        return replace(corpus, inventory=replace(corpus.inventory, targets=targets))

    def frames(self, plan: Plan, groups: Sequence[np.ndarray]) -> LabelledFrames:
        inventory, defaults, chosen = self.inventory, plan.defaults, np.any(groups, axis=0)
        own, targets = [*compress(self.recordings, chosen)], [*compress(inventory.targets, chosen)]
        augmentation = self.augmentation if defaults.augmentation else None
        copies = 1 + defaults.voices
        own, targets = own + self._in_other_voices(own * defaults.voices, plan), targets * copies
        frames = labelled_frames(
            own, targets, inventory.labels, inventory.backoff, self.front_end, augmentation
        )
        return replace(frames, copies=copies)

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
