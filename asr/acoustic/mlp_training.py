"""How long and how the network is trained."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import repeat
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from asr.acoustic.frames import LabelledFrames
from asr.acoustic.scorer import Options
from asr.batches import positions, starts_of
from asr.learn.losses import cross_entropy
from asr.learn.network import Network
from asr.learn.optimisers import Adam, Muon
from asr.progress import progress

SHARDS = 2  # of each batch; fixed, so that the number of cores does not change the model
BACKOFF_SHARE = 0.2  # of each frame's target goes to its label's more general label
NEIGHBOUR_SHARE = 0.1  # goes to each state beside it, since a word's parts have no sharp edges
WEIGHT_DECAY = 0.1
EFFORT = 12_000  # frames trained on, for each square root of the frames in the data
RATE = 8e-3
TRANSFER_EFFORT, TRANSFER_RATE = 6_000, 3e-3  # on top of a starter
ENCODER_EFFORT, ENCODER_RATE = 2.2, 2e-3  # passes over frames that were distorted beforehand
# Dividing by the whole prior would favour rare triphones, which are the least well learned.
PRIOR_POWER, ENCODER_PRIOR_POWER = 0.6, 0.3

Examples = tuple[np.ndarray, np.ndarray, np.ndarray]


class Size(NamedTuple):
    most_frames: float  # in the data
    width: int
    batch_frames: int


SIZES = (Size(5_000, 96, 256), Size(60_000, 128, 1024), Size(np.inf, 192, 1024))
ENCODER_BATCH = 256


def size_for(data: LabelledFrames) -> Size:
    """Frames that cannot be varied get the smallest network, however many they are."""
    return next(s for s in SIZES if len(data.features) <= s.most_frames or data.augment is None)


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_frames: int
    rate: float

    @classmethod
    def from_scratch(cls, data: LabelledFrames) -> "Schedule":
        """Work grows with the square root of the data, from seconds to a few minutes."""
        frames = len(data.features)
        if data.encoded:
            return cls(int(ENCODER_EFFORT * frames / ENCODER_BATCH), ENCODER_BATCH, ENCODER_RATE)
        if data.augment is None:  # without fresh distortions, more passes only learn by heart
            return cls(12 * frames // 512 + 60, 512, RATE / 2)
        batch = size_for(data).batch_frames
        return cls(int(EFFORT * frames**0.5 / batch), batch, RATE)

    @classmethod
    def finishing(cls, data: LabelledFrames) -> "Schedule":
        whole = cls.from_scratch(data)
        return replace(whole, steps=whole.steps // 5, rate=whole.rate / 4)

    @classmethod
    def transferring(cls, data: LabelledFrames) -> "Schedule":
        whole = cls.from_scratch(data)
        return replace(whole, steps=whole.steps * TRANSFER_EFFORT // EFFORT, rate=TRANSFER_RATE)

    @classmethod
    def adapting(cls, data: LabelledFrames) -> "Schedule":
        return cls(int(2 * len(data.features) ** 0.5), 512, RATE / 20)

    def rate_at(self, step: int) -> float:
        done = (step + 0.5) / self.steps
        return self.rate * min(done / 0.05, (1 - done) / 0.95)


def train_network(
    network: Network,
    standardise: Callable[[np.ndarray], np.ndarray],
    data: LabelledFrames,
    schedule: Schedule,
    options: Options,
) -> np.ndarray:
    """Trains in place, and returns how often each label was the target."""
    schedule = replace(schedule, steps=round(options.effort * schedule.steps))
    rngs = np.random.default_rng([options.seed, schedule.steps]).spawn(SHARDS)
    streams = [_examples(data, schedule.batch_frames // SHARDS, rng) for rng in rngs]
    # Muon pays over many steps on correlated inputs, and the encoder's frames give neither.
    matrix_rule = Adam if data.encoded else Muon
    optimisers = [
        (matrix_rule if p.ndim > 1 else Adam)([p], WEIGHT_DECAY) for p in network.parameters
    ]
    seen = np.ones((SHARDS, len(data.labels)))

    def gradients(shard: int) -> list[np.ndarray]:
        features, labels, lengths = next(streams[shard])
        targets = _soft_targets(labels, data)
        seen[shard] += targets.sum(axis=0)
        loss = cross_entropy(targets)
        return network.gradients(standardise(features), loss, lengths)[1]

    def update(optimiser: Adam | Muon, rate: float, *parts: np.ndarray) -> None:
        optimiser.step([sum(parts[1:], parts[0])], rate)

    with threadpool_limits(1), ThreadPoolExecutor(min(options.threads, SHARDS)) as pool:
        spread = pool.map if options.threads > 1 else map
        for step in progress(range(schedule.steps), "Training the network"):
            parts = list(spread(gradients, range(SHARDS)))
            list(spread(update, optimisers, repeat(schedule.rate_at(step)), *parts))
    priors = seen.sum(axis=0) ** (
        ENCODER_PRIOR_POWER if data.encoded else PRIOR_POWER if data.augment else 1
    )
    return (priors / priors.sum()).astype(np.float32)


def _examples(data: LabelledFrames, frames: int, rng: np.random.Generator) -> Iterator[Examples]:
    """Batches of exactly `frames` frames. An utterance may be cut, and go on in the next."""
    pieces = _pieces(data, frames, rng)
    features, labels, lengths = next(pieces)
    while True:
        while len(features) < 2 * frames:
            more = next(pieces)
            features, labels, lengths = map(
                np.concatenate, zip((features, labels, lengths), more, strict=True)
            )
        ends = np.cumsum(lengths)
        yield features[:frames], labels[:frames], np.diff([0, *ends[ends < frames], frames])
        features, labels = features[frames:], labels[frames:]
        lengths = np.diff([frames, *ends[ends > frames]])


def _pieces(data: LabelledFrames, frames: int, rng: np.random.Generator) -> Iterator[Examples]:
    """A few utterances at a time, in a new order on each pass."""
    if data.encoded and not data.augment:  # frames that stand alone can be shuffled one by one
        data = replace(data, lengths=np.ones(len(data.features), int))
    starts = starts_of(data.lengths)
    while True:
        order = rng.permutation(len(data.lengths))
        for chosen in np.array_split(order, np.clip(len(data.features) // frames, 1, len(order))):
            if data.augment:
                yield data.augment(chosen, rng)
            else:
                rows = starts[chosen].repeat(data.lengths[chosen]) + positions(data.lengths[chosen])
                yield data.features[rows], data.targets[rows, None], data.lengths[chosen]


def _soft_targets(labels: np.ndarray, data: LabelledFrames) -> np.ndarray:
    targets, rows = np.zeros((len(labels), len(data.labels)), np.float32), np.arange(len(labels))
    if data.neighbours is None:
        related, share = data.general[None], BACKOFF_SHARE
    else:
        related, share = data.neighbours, NEIGHBOUR_SHARE
    for column in labels.T:
        targets[rows, column] += (1 - share * len(related)) / labels.shape[1]
        for others in related:
            targets[rows, others[column]] += share / labels.shape[1]
    return targets
