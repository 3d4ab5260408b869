"""The scorer of format 3's large models: a transformer on log mel bands. No new one is trained."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from asr.acoustic.scorer import Options, StoredScorer
from asr.batches import split, windows
from asr.frontend.spectra import BANDS
from asr.learn.losses import log_softmax
from asr.learn.network import Dense

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames

TAPS, HEAD_WIDTH, INNER_FACTOR = 3, 64, 4
WINDOW, MARGIN = 270, 30  # frames; over longer spans, attention is slow and blurs the words' edges
SLOWEST_TURN = 10_000  # frames for a radian, of the slowest wave that marks positions

Layer = tuple[np.ndarray, np.ndarray]  # a matrix, or a normalisation's gains, and then a bias


@dataclass(frozen=True, eq=False)
class TransformerScorer(StoredScorer):
    centre: np.ndarray
    scale: np.ndarray
    width: int
    blocks: int
    weights: np.ndarray  # every layer's, in a row
    priors: np.ndarray

    def batch_costs(self, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        outputs = _dense(self._hidden(features, lengths), self._layers[-1])
        return np.log(self.priors) - log_softmax(outputs)

    def adapted(self, data: "LabelledFrames", options: Options) -> Self:
        from asr.acoustic.output_layer import adapted_layer

        hidden = self._hidden(data.features, data.lengths)
        last = adapted_layer(Dense(*self._layers[-1]), hidden, data.targets[:, None], options.seed)
        new = np.append(last.weights, last.bias).astype(self.weights.dtype)
        return replace(self, weights=np.append(self.weights[: -len(new)], new))

    def _hidden(self, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """What the last layer reads."""
        rows, sizes, kept = windows(lengths, WINDOW, MARGIN)
        standardised = (features[rows] - self.centre) * self.scale
        return np.concatenate([self._encode(part) for part in split(standardised, sizes)])[kept]

    def _encode(self, frames: np.ndarray) -> np.ndarray:
        layers, spectra = iter(self._layers), np.pad(frames.reshape(-1, BANDS), ((1, 1), (0, 0)))
        x = _gelu(_dense(np.hstack([spectra[:-2], spectra[1:-1], spectra[2:]]), next(layers)))
        x = _gelu(_dense(x.reshape(len(frames), -1), next(layers)))
        speeds = np.geomspace(1, 1 / SLOWEST_TURN, self.width // 2, dtype=x.dtype)
        angles = np.outer(np.arange(len(x), dtype=x.dtype), speeds)
        x += np.hstack([np.sin(angles), np.cos(angles)])
        for _ in range(self.blocks):
            inner = _dense(_normalised(x, next(layers)), next(layers))
            x += _dense(_attention(inner, max(self.width // HEAD_WIDTH, 1)), next(layers))
            x += _dense(_gelu(_dense(_normalised(x, next(layers)), next(layers))), next(layers))
        return _normalised(x, next(layers))

    def _shapes(self) -> Iterator[tuple[int, ...]]:
        width, inner = self.width, INNER_FACTOR * self.width
        yield from ((TAPS * BANDS, width), (len(self.centre) // BANDS * width, width))
        for _ in range(self.blocks):
            yield from ((width,), (width, 3 * width), (width, width))
            yield from ((width,), (width, inner), (inner, width))
        yield from ((width,), (width, len(self.labels)))

    @cached_property
    def _layers(self) -> list[Layer]:
        rest, layers = self.weights.astype(np.float32, copy=False), []
        for shape in self._shapes():
            weights, bias, rest = np.split(rest, np.cumsum([np.prod(shape), shape[-1]]))
            layers.append((weights.reshape(shape), bias.reshape(shape[-1])))
        return layers


def _dense(x: np.ndarray, layer: Layer) -> np.ndarray:
    return x @ layer[0] + layer[1]


def _normalised(x: np.ndarray, layer: Layer) -> np.ndarray:
    x = x - x.mean(axis=1, keepdims=True)
    return x / np.sqrt(np.square(x).mean(axis=1, keepdims=True) + 1e-5) * layer[0] + layer[1]


def _gelu(x: np.ndarray) -> np.ndarray:
    return x * (0.5 + 0.5 * np.tanh(0.851 * x))


def _attention(x: np.ndarray, heads: int) -> np.ndarray:
    """Each row of `x` holds a query, a key and a value, which are shared out among the heads."""
    queries, keys, values = x.reshape(len(x), 3, heads, -1).transpose(1, 2, 0, 3)
    fits = keys.shape[2] ** -0.5 * queries @ keys.mT
    shares = np.exp(np.maximum(fits - fits.max(axis=2, keepdims=True), -30))  # denormals are slow
    return (shares / shares.sum(axis=2, keepdims=True) @ values).swapaxes(0, 1).reshape(len(x), -1)
