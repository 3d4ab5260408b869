"""The larger of the network's two shapes, that of Whisper's encoder."""

from typing import NamedTuple

import numpy as np

from asr.frontend.spectra import BANDS
from asr.learn.network import Dense, Layer, Network, Patches, Regroup, Residual, Splice
from asr.learn.transformer import Attention, Gelu, Norm, Positions

TAPS, HEAD_WIDTH, INNER_FACTOR = 3, 64, 4
WINDOW, MARGIN = 270, 30  # frames; over longer spans, attention is slow and blurs the words' edges


class TransformerShape(NamedTuple):
    inputs: int  # several spectra side by side
    outputs: int
    width: int
    blocks: int

    def network(self, weights: np.ndarray) -> Network:
        rest, width = weights, self.width

        def take(count: int) -> np.ndarray:
            nonlocal rest
            taken, rest = np.split(rest, [count])
            return taken.reshape(count)

        def dense(rows: int, columns: int) -> Dense:
            return Dense(take(rows * columns).reshape(rows, columns), take(columns))

        def norm() -> Norm:
            return Norm(take(width), take(width))

        # Each of a frame's spectra is filtered with the one before it and the one after it.
        firsts = np.arange(self.inputs, 2 * self.inputs, BANDS) - BANDS
        joined, inner = len(firsts) * width, INNER_FACTOR * width
        layers: list[Layer] = [
            Splice((-1, 0, 1)),
            Patches(firsts[:, None] + np.arange(TAPS * BANDS), BANDS),
            *(dense(TAPS * BANDS, width), Gelu(), Regroup(joined)),
            *(dense(joined, width), Gelu(), Positions()),
        ]
        attention = Attention(max(width // HEAD_WIDTH, 1))
        for _ in range(self.blocks):
            layers += [
                Residual([norm(), dense(width, 3 * width), attention, dense(width, width)]),
                Residual([norm(), dense(width, inner), Gelu(), dense(inner, width)]),
            ]
        return Network([*layers, norm(), dense(width, self.outputs)])
