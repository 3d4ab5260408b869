"""A time-delay network's P(label | frames), divided by the prior P(label)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from asr.acoustic.scorer import Backend, Options, Style
from asr.learn.losses import log_softmax
from asr.learn.network import Dense, Dropout, Layer, Network, Normalise, Relu, Residual, Splice

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames
    from asr.acoustic.mlp_training import Schedule

# The neighbours that each hidden layer reads. They reach ten frames ahead in all.
CONTEXTS = ((-1, 0, 1), (-1, 0, 1), (-2, 0, 2), (-3, 0, 3), (-6, 0, 3))
DROPOUT = 0.0
NORM = 0
BLOCK_FRAMES = 768  # scored at once, so that activations stay in the cache


@dataclass(frozen=True, eq=False)
class MlpScorer(Backend):
    centre: np.ndarray
    scale: np.ndarray
    contexts: tuple[tuple[int, ...], ...]
    width: int
    weights: np.ndarray  # every layer's matrix and bias in a row, in half precision
    priors: np.ndarray
    style = Style(
        states=2,
        cepstra=0,
        deltas=0,
        stack=3,
        augmented=True,
        language_weight=6.0,
        posterior_scale=1.0,
    )

    @classmethod
    def fit(cls, data: "LabelledFrames", options: Options) -> Self:
        from asr.acoustic.mlp_training import Schedule

        schedule, rng = Schedule.from_scratch(data), np.random.default_rng(options.seed)
        sizes = _layer_sizes(CONTEXTS, len(data.centre), schedule.width, len(data.labels))
        gains = [1.0, *[0.5] * (len(CONTEXTS) - 1), 0.3]
        layers = [Dense.random(*size, rng, gain) for size, gain in zip(sizes, gains, strict=True)]
        weights, priors = _flatten(Network(layers)), np.ones(len(data.labels), np.float32)
        scale = data.variance**-0.5
        untrained = cls(data.labels, data.centre, scale, CONTEXTS, schedule.width, weights, priors)
        return untrained._trained(data, schedule, options, new_priors=True)

    def refitted(self, data: "LabelledFrames", options: Options) -> Self:
        from asr.acoustic.mlp_training import Schedule

        return self._trained(data, Schedule.finishing(data), options, new_priors=True)

    def adapted(self, data: "LabelledFrames", options: Options) -> Self:
        from asr.acoustic.mlp_training import Schedule

        return self._trained(data, Schedule.adapting(data), options, new_priors=False)

    def batch_costs(self, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        costs, ends = np.empty((len(features), len(self.labels)), np.float32), np.cumsum(lengths)
        for block in np.split(
            np.arange(len(ends)), np.flatnonzero(np.diff(ends // BLOCK_FRAMES)) + 1
        ):
            rows = slice(ends[block[0]] - lengths[block[0]], ends[block[-1]])
            outputs = self._network.predict(self.standardised(features[rows]), lengths[block])
            np.subtract(np.log(self.priors), log_softmax(outputs), out=costs[rows])
        return costs

    def standardised(self, features: np.ndarray) -> np.ndarray:
        return (features - self.centre) * self.scale

    @cached_property
    def _network(self) -> Network:
        return self._build()

    def _build(self) -> Network:
        rest, dense = self.weights.astype(np.float32), []
        for rows, columns in _layer_sizes(
            self.contexts, len(self.centre), self.width, len(self.labels)
        ):
            matrix, bias, rest = np.split(rest, [rows * columns, (rows + 1) * columns])
            dense.append(Dense(matrix.reshape(rows, columns), bias))
        layers: list[Layer] = [Splice(self.contexts[0]), dense[0]]
        for context, layer in zip(self.contexts[1:], dense[1:-1], strict=True):
            layers.append(
                Residual([*[Normalise()] * NORM, Relu(), Dropout(DROPOUT), Splice(context), layer])
            )
        return Network([*layers, *[Normalise()] * NORM, Relu(), Dropout(DROPOUT), dense[-1]])

    def _trained(
        self, data: "LabelledFrames", schedule: "Schedule", options: Options, *, new_priors: bool
    ) -> Self:
        from asr.acoustic.mlp_training import train_network

        network = self._build()
        priors = train_network(network, self.standardised, data, schedule, options)
        return replace(
            self, weights=_flatten(network), priors=priors if new_priors else self.priors
        )


def _layer_sizes(
    contexts: tuple[tuple[int, ...], ...], inputs: int, width: int, outputs: int
) -> list[tuple[int, int]]:
    hidden = [(len(context) * width, width) for context in contexts[1:]]
    return [(len(contexts[0]) * inputs, width), *hidden, (width, outputs)]


def _flatten(network: Network) -> np.ndarray:
    return np.concatenate([p.ravel() for p in network.parameters]).astype(np.float16)
