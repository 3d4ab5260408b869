"""A corpus as frames of the built-in model's encoder, which stays frozen."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from typing import cast

import numpy as np

from asr.acoustic.frames import LabelledFrames
from asr.batches import split
from asr.corpus import Utterance
from asr.formats.lexicon import GARBAGE, SILENCE
from asr.frontend.encoder import EncoderFrontEnd
from asr.learn.pca import principal_components
from asr.models.file import load_model
from asr.models.model import Model
from asr.progress import progress
from asr.search.engine import relative
from asr.training.alignment.inventory import Inventory
from asr.training.alignment.on_encoder import (
    align_by_means,
    align_by_phones,
    in_states,
    speech_frames,
)
from asr.training.alignment.units import units_of
from asr.training.augmentation.blends import blends
from asr.training.augmentation.distortion import AugmentationConfig
from asr.training.augmentation.examples import Examples, draw_examples, middle_labels
from asr.training.augmentation.negatives import FOR_TRAINING, Negative, negatives
from asr.training.labelling import LabelledCorpus, Units, fitting, stages_for
from asr.training.plan import Plan
from asr.training.recordings import Recording, common_rate, features_of, in_shards, read_recordings

# The encoder's outputs, and their weights. The lower ones keep the tones, and the upper ones tell
# English words apart best. `phones` must come last.
OUTPUTS = {"block2": 1.0, "block3": 1.0, "block4": 0.5, "phones": 0.5}
SAMPLE_FRAMES = 3_000  # of own speech, and as many of others'
# The fewest and the most directions that are kept, and how many for each square root of the frames.
# With a few takes, the weak directions would only tell the user's voice from a stranger's.
DIMENSIONS, DIMENSIONS_PER_ROOT = (192, 384), 4
TELEPHONE_HERTZ = 3_900
AUGMENTATION = AugmentationConfig(speaking_styles=True, non_word_chance=0.1, gate_chance=0.3)
OWN_FRAMES = 520  # distorted ones, for each square root of the frames in the data
NEGATIVE_SHARE, FEWEST_NEGATIVE_FRAMES = 0.2, 6_000


@dataclass(frozen=True, eq=False)
class EncodedCorpus(LabelledCorpus):
    encoded: list[np.ndarray]  # each recording's frames
    others: list[tuple[Recording, np.ndarray]]  # the negatives, and their labels
    _drawn: dict[bytes, Examples] = field(default_factory=dict)  # by group

    @classmethod
    def of(cls, utterances: Sequence[Utterance], plan: Plan) -> "EncodedCorpus":
        built_in, rate = load_model(), common_rate(utterances)
        encoder = replace(cast(EncoderFrontEnd, built_in.front_end), outputs=[*OUTPUTS])
        if rate < encoder.rate:
            encoder = replace(encoder, highest_hertz=TELEPHONE_HERTZ)
        recordings = read_recordings(utterances, encoder, plan.workers)
        words = plan.lexicon or {word for recording in recordings for word in recording.words}
        others = negatives(encoder, words, FOR_TRAINING)
        front_end = _projected(encoder, recordings, [other.recording for other in others], plan)

        shards = in_shards(recordings)
        done = plan.workers.map(partial(_encode, built_in, encoder, front_end), shards)
        pairs = [pair for shard in progress(done, "Encoding", len(shards)) for pair in shard]
        encoded, costs = [frames for frames, _ in pairs], [own for _, own in pairs]
        speech = [
            speech_frames(built_in, c, r.spectra) for c, r in zip(costs, recordings, strict=True)
        ]
        units = Units.of(recordings, plan, (encoder.stack * own.sum() for own in speech))
        arguments = units.spoken, units.names, units.phones_of
        english = plan.lexicon and not built_in.topology.lacking(units_of(plan.lexicon))
        if english:
            alignments = align_by_phones(built_in, recordings, costs, *arguments)
        else:
            alignments = align_by_means(recordings, encoded, speech, *arguments)
        fits = fitting(recordings, alignments)
        label = _with_phones if english else _with_garbage
        inventory, labels = label(units, [*compress(alignments, fits)], others, plan)
        return cls(
            [*compress(recordings, fits)],
            inventory,
            front_end,
            plan.augmentation or AUGMENTATION,
            stages_for(plan, recordings, rate),
            [*compress(encoded, fits)],
            [(other.recording, own) for other, own in zip(others, labels, strict=True)],
        )

    def features(self) -> list[np.ndarray]:
        return self.encoded

    def frames(self, plan: Plan, groups: Sequence[np.ndarray]) -> LabelledFrames:
        """The encoder is slow beside the scorer, so distorted copies are made once and kept."""
        chosen, inventory = np.any(groups, axis=0), self.inventory
        clean = [
            (frames, middle_labels(labels, self.front_end.stack), np.array([len(frames)]))
            for frames, labels in compress(
                zip(self.encoded, inventory.targets, strict=True), chosen
            )
        ]
        parts = [*clean, *(self._distorted(plan, group) for group in groups)]
        features, targets, lengths = map(np.concatenate, zip(*parts, strict=True))
        copies = round(len(features) / sum(len(frames) for frames, *_ in clean))
        data = LabelledFrames(
            inventory.labels, features, targets, lengths, inventory.backoff, None, copies, True
        )
        if plan.lexicon:
            return data
        words, garbage = inventory.word_of_labels(), inventory.labels.index(GARBAGE)
        rng = np.random.default_rng(plan.options.seed)
        odd = blends(features, words[targets], targets == garbage, rng)
        return replace(
            data,
            features=np.vstack([features, odd]),
            targets=np.append(targets, np.full(len(odd), garbage)),
            lengths=np.append(lengths, len(odd)),
            neighbours=inventory.neighbours(),
        )

    def _distorted(self, plan: Plan, group: np.ndarray) -> Examples:
        if (key := group.tobytes()) not in self._drawn:
            frames = OWN_FRAMES * sum(map(len, self.encoded)) ** 0.5
            amounts = group.mean() * np.array(
                [frames, max(NEGATIVE_SHARE * frames, FEWEST_NEGATIVE_FRAMES)]
            )
            own = [*compress(zip(self.recordings, self.inventory.targets, strict=True), group)]
            self._drawn[key] = draw_examples(
                [own, self.others],
                amounts,
                self.front_end,
                self.inventory.labels,
                self.augmentation,
                np.random.default_rng([plan.options.seed, int(group.argmax())]),
                plan.workers,
            )
        return self._drawn[key]


def _projected(
    encoder: EncoderFrontEnd, own: Sequence[Recording], others: Sequence[Recording], plan: Plan
) -> EncoderFrontEnd:
    """With the principal components of some speech, the strongest of them toned down."""
    rng, samples = np.random.default_rng(plan.options.seed), []
    for recordings in (own, others):
        shuffled = [recordings[at] for at in rng.permutation(len(recordings))]
        ends = np.cumsum([len(recording.spectra) for recording in shuffled]) / encoder.stack
        samples.append(shuffled[: np.searchsorted(ends, SAMPLE_FRAMES) + 1])
    points = np.concatenate(
        [f for f, _ in plan.workers.map(partial(features_of, front_end=encoder), samples)]
    )
    weights = np.repeat(np.array([*OUTPUTS.values()], np.float32), points.shape[1] // len(OUTPUTS))
    centre, spread = points.mean(axis=0), (points.std(axis=0) + 1e-6) / weights
    frames = sum(len(recording.spectra) for recording in own) / encoder.stack
    count = int(np.clip(DIMENSIONS_PER_ROOT * frames**0.5, *DIMENSIONS))
    variances, directions = principal_components((points - centre) / spread, count, rng)
    projection = directions / spread[:, None] * (variances + variances.mean()) ** -0.25
    return replace(encoder, centre=centre, projection=projection.astype(np.float32))


def _encode(
    built_in: Model,
    encoder: EncoderFrontEnd,
    front_end: EncoderFrontEnd,
    shard: Sequence[Recording],
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each recording's frames, and from the same run the built-in model's costs for every 20 ms."""
    width = built_in.front_end.extract([built_in.front_end.example()])[0].shape[1]
    frames, lengths = features_of(shard, encoder)
    costs, _ = relative(built_in.scorer.costs(frames[:, -2 * width :].reshape(-1, width)))
    return [*zip(split(front_end.project(frames), lengths), split(costs, 2 * lengths), strict=True)]


def _with_garbage(
    units: Units, alignments: list[np.ndarray], others: Sequence[Negative], plan: Plan
) -> tuple[Inventory, list[np.ndarray]]:
    """The inventory, and the negatives' labels. Their words are garbage, with the pauses beside."""
    inventory = units.inventory(alignments, plan)
    silence, garbage = map(inventory.labels.index, (SILENCE, GARBAGE))
    return inventory, [np.full(len(p), garbage if r.words else silence) for r, p in others]


def _with_phones(
    units: Units, alignments: list[np.ndarray], others: Sequence[Negative], plan: Plan
) -> tuple[Inventory, list[np.ndarray]]:
    """The negatives teach the plain English phones, from which a lexicon can make any word."""
    phones = {str(phone): str(phone) for other in others for phone in np.unique(other.phones)}
    names = list(dict.fromkeys([*units.names, *sorted(phones)]))
    ids = {name: number for number, name in enumerate(names)}
    paths = [in_states(np.array([ids[phone] for phone in other.phones])) for other in others]
    units = units._replace(names=names, phones_of=units.phones_of | phones)
    inventory, count = units.inventory([*alignments, *paths], plan), len(alignments)
    return replace(inventory, targets=inventory.targets[:count]), inventory.targets[count:]
