"""Neural network layers and backpropagation.

Data is a matrix with one example a row. Sequences are packed end to end, with their lengths.
A layer's `forward` returns its output and its own backward step, which turns the gradient of the
output into that of the input and those of the layer's parameters.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from asr.batches import positions

Backward = Callable[[np.ndarray], tuple[np.ndarray, list[np.ndarray]]]
Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]  # outputs -> value and gradient


@dataclass
class Batch:
    lengths: np.ndarray

    def __post_init__(self) -> None:
        self._neighbours: dict[tuple[int, ...], tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def places(self) -> np.ndarray:
        """How many rows of its sequence come before each row."""
        return positions(self.lengths)

    def neighbours(self, *offsets: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's neighbours in turn, and which of that list lie outside their sequence."""
        if offsets not in self._neighbours:
            shifts, sizes = np.array(offsets)[:, None], np.repeat(self.lengths, self.lengths)
            rows, places = np.arange(len(sizes)) + shifts, self.places + shifts
            outside = (places < 0) | (places >= sizes)
            self._neighbours[offsets] = rows.T.ravel(), np.flatnonzero(outside.T)
        return self._neighbours[offsets]


class Layer(Protocol):
    @property
    def parameters(self) -> list[np.ndarray]: ...

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]: ...


@dataclass
class Dense:
    weights: np.ndarray  # (inputs, outputs)
    bias: np.ndarray

    @classmethod
    def random(
        cls, inputs: int, outputs: int, rng: "np.random.Generator", gain: float = 2**0.5
    ) -> "Dense":
        weights = rng.normal(0, gain / inputs**0.5, (inputs, outputs))
        return cls(weights.astype(np.float32), np.zeros(outputs, np.float32))

    @property
    def parameters(self) -> list[np.ndarray]:
        return [self.weights, self.bias]

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        y = x @ self.weights
        y += self.bias
        return y, lambda g: (g @ self.weights.T, [x.T @ g, np.ones(len(g), g.dtype) @ g])


class Fixed:
    """A layer that has nothing to learn."""

    @property
    def parameters(self) -> list[np.ndarray]:
        return []


class Relu(Fixed):
    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        return x.clip(0, np.inf), lambda g: (g * (x > 0), [])  # `maximum` is slower


class Sigmoid(Fixed):
    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        y = 0.5 + 0.5 * np.tanh(0.5 * x)
        return y, lambda g: (g * y * (1 - y), [])


@dataclass
class Splice(Fixed):
    """Puts each row's neighbours side by side; before `Dense` that is a convolution in time."""

    offsets: Sequence[int]

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        rows, outside = batch.neighbours(*self.offsets)
        y = x.take(rows, axis=0, mode="clip")
        y[outside] = 0

        def backward(g: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
            g, total = g.reshape(y.shape), np.zeros_like(x)
            g[outside] = 0
            for tap, offset in enumerate(self.offsets):
                count = max(len(x) - abs(offset), 0)
                target, source = (slice(at, at + count) for at in (max(-offset, 0), max(offset, 0)))
                total[source] += g[tap :: len(self.offsets)][target]
            return total, []

        return y.reshape(len(x), -1), backward


@dataclass
class Patches(Fixed):
    """Cuts each row into several, of chosen columns. As a first layer only: it has no gradient."""

    columns: np.ndarray  # (patches, width)
    run: int = 1  # the columns come in aligned runs of this many, which are quicker to copy

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        places = self.columns[:, :: self.run] // self.run
        runs = x.view(f"V{self.run * x.itemsize}").take(places, 1, mode="wrap")  # the quickest mode
        patches = runs.view(x.dtype).reshape(-1, self.columns.shape[1])
        return patches, lambda g: (np.zeros_like(x), [])


@dataclass
class Regroup(Fixed):
    """The same numbers in rows of another width."""

    width: int

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        return x.reshape(-1, self.width), lambda g: (g.reshape(x.shape), [])


@dataclass
class Network:
    """Layers in a row."""

    layers: Sequence[Layer]

    @property
    def parameters(self) -> list[np.ndarray]:
        return [parameter for layer in self.layers for parameter in layer.parameters]

    def flattened(self) -> np.ndarray:
        """A copy of all its parameters, in a row."""
        return np.concatenate([array.ravel() for array in self.parameters])

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        steps = []
        for layer in self.layers:
            x, step = layer.forward(x, batch)
            steps.append(step)

        def backward(g: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
            gradients: list[np.ndarray] = []
            for step in reversed(steps):
                g, own = step(g)
                gradients[:0] = own
            return g, gradients

        return x, backward

    def predict(self, x: np.ndarray, lengths: np.ndarray | None = None) -> np.ndarray:
        batch = Batch(np.array([len(x)]) if lengths is None else lengths)
        for layer in self.layers:
            x = layer.forward(x, batch)[0]
        return x

    def gradients(
        self,
        x: np.ndarray,
        loss: Loss,
        lengths: np.ndarray | None = None,
    ) -> tuple[float, list[np.ndarray]]:
        """The loss, and its gradient for each of `parameters`."""
        batch = Batch(np.array([len(x)]) if lengths is None else lengths)
        outputs, backward = self.forward(x, batch)
        value, gradient = loss(outputs)
        return value, backward(gradient)[1]


class Residual(Network):
    """Layers in a row, whose output is added to their input."""

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        y, inner = super().forward(x, batch)

        def backward(g: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
            through, gradients = inner(g.copy())
            return g + through, gradients

        return x + y, backward

    def predict(self, x: np.ndarray, lengths: np.ndarray | None = None) -> np.ndarray:
        return x + super().predict(x, lengths)
