"""A neural network's P(label | frames), divided by the prior P(label)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from asr.acoustic import mlp_layers
from asr.acoustic.mlp_layers import Shape, weights_of
from asr.acoustic.scorer import Backend, Defaults, Options
from asr.learn.losses import log_softmax
from asr.learn.network import Dense, Network

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames
    from asr.acoustic.mlp_training import Schedule

# Frames that pass through the network at once, and through the softmax, to stay in the cache.
BLOCK_FRAMES, SOFTMAX_FRAMES = 1024, 256


@dataclass(frozen=True, eq=False)
class MlpScorer(Backend):
    centre: np.ndarray
    scale: np.ndarray
    contexts: Sequence[Sequence[int]]
    width: int
    weights: np.ndarray
    priors: np.ndarray
    filters: int
    defaults = Defaults(
        states=2,
        unit_frames=6,
        cepstra=0,
        deltas=0,
        stack=3,
        augmentation=True,
        garbage=True,
        realignment=True,
        starter=True,
        language_weight=4.5,
        acoustic_scale=1.0,
    )

    @classmethod
    def fit(cls, data: "LabelledFrames", options: Options) -> Self:
        from asr.acoustic.mlp_training import Schedule, size_for

        count, flat = len(data.labels), np.ones(len(data.labels), np.float32)
        if data.encoded:
            shape = Shape(len(data.centre), count, len(data.centre), mlp_layers.ENCODER_CONTEXTS, 0)
            sums = np.array([data.features[rows].sum(axis=0) for rows in data.rows])
            weights = shape.imprinted_weights(sums)
            centre, scale = np.zeros_like(data.centre), np.ones_like(data.centre)
        else:
            width, filters = (
                options.width or size_for(data).width,
                mlp_layers.FILTERS if data.augment else 0,
            )
            shape = Shape(len(data.centre), count, width, mlp_layers.CONTEXTS, filters)
            weights = shape.random_weights(np.random.default_rng(options.seed))
            centre, scale = data.centre, data.variance**-0.5
        untrained = cls(
            data.labels, centre, scale, shape.contexts, shape.width, weights, flat, shape.filters
        )
        return untrained._trained(data, Schedule.from_scratch(data), options)

    def refitted(self, data: "LabelledFrames", options: Options) -> Self:
        from asr.acoustic.mlp_training import Schedule

        return self._trained(data, Schedule.finishing(data), options)

    def transferred(self, data: "LabelledFrames", options: Options) -> Self:
        """For new labels: keeps what the hidden layers know of speech, under a new last layer."""
        from asr.acoustic.mlp_training import Schedule

        last = Dense.random(self.width, len(data.labels), np.random.default_rng(options.seed), 0.1)
        weights = weights_of(Network([*self._network.layers[:-1], last]))
        start = replace(self, labels=data.labels, centre=data.centre, weights=weights)
        return start._trained(data, Schedule.transferring(data), options)

    def adapted(self, data: "LabelledFrames", options: Options) -> Self:
        from asr.acoustic.mlp_training import Schedule

        return replace(self._trained(data, Schedule.adapting(data), options), priors=self.priors)

    def batch_costs(self, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        costs, ends = np.empty((len(features), len(self.labels)), np.float32), np.cumsum(lengths)
        cuts = np.flatnonzero(np.diff(ends // BLOCK_FRAMES)) + 1
        for block in np.split(np.arange(len(ends)), cuts):
            rows = slice(ends[block[0]] - lengths[block[0]], ends[block[-1]])
            outputs = self._network.predict(self._standardised(features[rows]), lengths[block])
            for at in range(0, len(outputs), SOFTMAX_FRAMES):
                part = slice(at, at + SOFTMAX_FRAMES)
                np.subtract(np.log(self.priors), log_softmax(outputs[part]), out=costs[rows][part])
        return costs

    def _standardised(self, features: np.ndarray) -> np.ndarray:
        return (features - self.centre) * self.scale

    @cached_property
    def _network(self) -> Network:
        return self._new_network()

    def _new_network(self) -> Network:
        shape = Shape(len(self.centre), len(self.labels), self.width, self.contexts, self.filters)
        return shape.network(self.weights.astype(np.float32))

    def _trained(self, data: "LabelledFrames", schedule: "Schedule", options: Options) -> Self:
        from asr.acoustic.mlp_training import train_network

        network = self._new_network()
        priors = train_network(network, self._standardised, data, schedule, options)
        return replace(self, weights=weights_of(network), priors=priors)
