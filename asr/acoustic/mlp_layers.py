"""The network's shape: filters slid along the spectrum, then residual layers over time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asr.frontend.spectra import BANDS
from asr.learn.network import Dense, Layer, Network, Patches, Regroup, Relu, Residual, Splice

# The neighbours that each hidden layer reads. They reach ten frames ahead in all.
CONTEXTS = ((-1, 0, 1), (-1, 0, 1), (-1, 0, 1), (-1, 0, 1), (-2, 0, 2), (-2, 0, 2), (-4, 0, 2))
ENCODER_CONTEXTS = ((0,),)  # the encoder has looked at the neighbours already
SHARPNESS, LIFT = 15.0, 1.0  # the factor on cosines; in standard deviations
FILTERS, FILTER_BANDS, FILTER_STEP = 32, 8, 2


class Shape(NamedTuple):
    inputs: int
    outputs: int
    width: int
    contexts: Sequence[Sequence[int]]
    filters: int  # 0 unless the inputs are spectra; sharing them across bands spans voices

    @property
    def patches(self) -> np.ndarray:
        """For each place of the filters, its columns of the spliced input."""
        spectra = np.arange(0, len(self.contexts[0]) * self.inputs, BANDS)
        lowest = np.arange(0, BANDS - FILTER_BANDS + 1, FILTER_STEP)
        return lowest[:, None] + (spectra[:, None] + np.arange(FILTER_BANDS)).ravel()

    @property
    def matrices(self) -> list[tuple[int, int]]:
        first = [(len(self.contexts[0]) * self.inputs, self.width)]
        if self.filters:
            places, size = self.patches.shape
            first = [(size, self.filters), (places * self.filters, self.width)]
        hidden = [(len(context) * self.width, self.width) for context in self.contexts[1:]]
        return [*first, *hidden, (self.width, self.outputs)]

    def random_weights(self, rng: "np.random.Generator") -> np.ndarray:
        gains = [*[1.4] * bool(self.filters), 1.0, *[0.5] * (len(self.contexts) - 1), 0.3]
        sizes = zip(self.matrices, gains, strict=True)
        return weights_of(Network([Dense.random(*size, rng, gain) for size, gain in sizes]))

    def imprinted_weights(self, sums: np.ndarray) -> np.ndarray:
        """It starts by comparing a frame with each label's mean, which a few takes can tell.

        The hidden layers pass their input on, lifted into the range where the ReLU is linear.
        """
        means = SHARPNESS * sums.T / (np.linalg.norm(sums, axis=1) * self.width**0.5 + 1e-9)
        first = Dense(np.eye(self.width), np.full(self.width, LIFT))
        hidden = [Dense(np.zeros(size), np.zeros(self.width)) for size in self.matrices[1:-1]]
        return weights_of(Network([first, *hidden, Dense(means, -LIFT * means.sum(axis=0))]))

    def network(self, weights: np.ndarray) -> Network:
        rest, dense = weights, []
        for rows, columns in self.matrices:
            matrix, bias, rest = np.split(rest, [rows * columns, (rows + 1) * columns])
            dense.append(Dense(matrix.reshape(rows, columns), bias))
        layers: list[Layer] = [Splice(self.contexts[0])]
        if self.filters:
            patches = self.patches
            layers += [Patches(patches, FILTER_STEP), dense.pop(0)]
            layers += [Regroup(len(patches) * self.filters), Relu()]
        blocks = zip(self.contexts[1:], dense[1:-1], strict=True)
        hidden = [Residual([Relu(), Splice(context), layer]) for context, layer in blocks]
        return Network([*layers, dense[0], *hidden, Relu(), dense[-1]])


def weights_of(network: Network) -> np.ndarray:
    """Every matrix and bias in a row, in half precision."""
    return network.flattened().astype(np.float16)
