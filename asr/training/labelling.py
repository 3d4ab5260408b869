"""From audio and word transcripts to frames with labels, for a scorer to learn from."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from asr.acoustic.frames import LabelledFrames
from asr.acoustic.scorer import Scorer
from asr.batches import split
from asr.errors import AsrError
from asr.formats.lexicon import SILENCE, Lexicon
from asr.frontend import AudioFrontEnd
from asr.frontend.spectra import HOP_SECONDS
from asr.models.model import Model
from asr.parallel import Workers
from asr.search.paths import NO_LABEL
from asr.training.alignment.inventory import Inventory, take_inventory, topology_for
from asr.training.alignment.units import in_context, units_of, whole_word_lexicon
from asr.training.augmentation.distortion import AugmentationConfig
from asr.training.plan import Plan
from asr.training.recordings import (
    Recording,
    features_of,
)
from asr.training.stages import Stages


@dataclass(frozen=True, eq=False)
class LabelledCorpus:
    recordings: list[Recording]  # those that fit their transcripts
    inventory: Inventory
    front_end: AudioFrontEnd
    augmentation: AugmentationConfig
    stages: Stages

    def frames(self, plan: Plan, groups: Sequence[np.ndarray]) -> LabelledFrames:
        """What a scorer learns from. Each group is a mask over the recordings."""
        raise NotImplementedError

    def features(self) -> list[np.ndarray]:
        """Each recording's, undistorted."""
        return split(*features_of(self.recordings, self.front_end))

    def fit(
        self, plan: Plan, groups: Sequence[np.ndarray] = (), earlier: Scorer | None = None
    ) -> Model:
        """An untuned model of every word, from these groups of recordings or from all."""
        frames = self.frames(plan, groups or [np.ones(len(self.recordings), bool)])
        scorer, stack = plan.fit(frames, earlier, self.front_end.rate), self.front_end.stack
        return Model(
            self.front_end,
            scorer,
            topology_for(scorer, self.inventory.topology, plan.fixed_durations, stack),
            self.inventory.lexicon,
            grammar="one-word",
            language_weight=plan.defaults.language_weight / stack,
            card=self._card,
        )

    @property
    def _card(self) -> dict[str, float]:
        frames = sum(len(recording.spectra) for recording in self.recordings)
        return {
            "utterances": len(self.recordings),
            "speakers": len({recording.speaker for recording in self.recordings} - {None}),
            "seconds": round(HOP_SECONDS * frames, 1),
        }


class Units(NamedTuple):
    """What the transcripts are aligned in."""

    lexicon: Lexicon  # in units
    spoken: Lexicon  # the part of it that the transcripts need
    names: list[str]  # of the units in that part
    phones_of: dict[str, str]

    @classmethod
    def of(cls, recordings: Sequence[Recording], plan: Plan, speech: Iterable[int]) -> "Units":
        """`speech` counts the 10 ms frames that are speech in each recording."""
        if plan.lexicon:
            lexicon, phones_of = in_context(plan.lexicon)
        else:
            lexicon = whole_word_lexicon(recordings, speech, plan.defaults.unit_frames)
            phones_of = {unit: unit for unit in [SILENCE, *units_of(lexicon)]}
        spoken = {word: lexicon[word] for word in sorted({w for r in recordings for w in r.words})}
        return cls(lexicon, spoken, list(dict.fromkeys([SILENCE, *units_of(spoken)])), phones_of)

    def inventory(self, alignments: Sequence[np.ndarray], plan: Plan) -> Inventory:
        return take_inventory(alignments, self.names, self.phones_of, self.lexicon, plan)


def fitting(recordings: Sequence[Recording], alignments: Sequence[np.ndarray]) -> list[bool]:
    """Which recordings could be aligned with their transcripts."""
    fits = [labels[0] != NO_LABEL for labels in alignments]
    if unfit := [recording.id for recording, fit in zip(recordings, fits, strict=True) if not fit]:
        message = "left out %d recording(s) that are too short for their words: %s"
        logging.getLogger("asr").warning(message, len(unfit), ", ".join(unfit))
    heard = {word for recording in compress(recordings, fits) for word in recording.words}
    if unheard := {word for recording in recordings for word in recording.words} - heard:
        raise AsrError(f"no recording is long enough for these words: {' '.join(sorted(unheard))}")
    return fits


def stages_for(plan: Plan, recordings: Sequence[Recording], rate: int) -> Stages:
    options = replace(plan.options, threads=1)
    settings = replace(plan, options=options, workers=Workers(), output=None)
    described = repr((settings, rate, [(r.words, r.speaker, len(r.spectra)) for r in recordings]))
    return Stages(plan.output, [described.encode(), *(r.spectra.data for r in recordings)])
