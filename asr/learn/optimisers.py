"""Rules that move parameters, in place, against their gradients."""

import numpy as np


class GradientDescent:
    def __init__(self, parameters: list[np.ndarray]) -> None:
        self.parameters = parameters

    def step(self, gradients: list[np.ndarray], rate: float) -> None:
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            parameter -= rate * gradient


class Adam:
    """Adam (Kingma and Ba, 2015), with decoupled weight decay on the matrices."""

    MEAN_MEMORY, SQUARE_MEMORY = 0.9, 0.99

    def __init__(self, parameters: list[np.ndarray], decay: float = 0.0) -> None:
        self.parameters, self.decay, self.steps = parameters, decay, 0
        self.means = [np.zeros_like(parameter) for parameter in parameters]
        self.squares = [np.zeros_like(parameter) for parameter in parameters]

    def step(self, gradients: list[np.ndarray], rate: float) -> None:
        self.steps += 1
        # This factor normalises both running sums, which are stored unnormalised.
        size = rate * (1 - self.MEAN_MEMORY) / (1 - self.MEAN_MEMORY**self.steps)
        size *= ((1 - self.SQUARE_MEMORY**self.steps) / (1 - self.SQUARE_MEMORY)) ** 0.5
        for parameter, gradient, mean, square in zip(
            self.parameters, gradients, self.means, self.squares, strict=True
        ):
            work = gradient + 1e-12  # keeps a dead unit's sums from decaying into denormals
            mean *= self.MEAN_MEMORY
            mean += work
            square *= self.SQUARE_MEMORY
            square += np.square(work, out=work)
            np.sqrt(square, out=work)
            work += 1e-7
            np.divide(mean, work, out=work)
            work *= size
            if self.decay and parameter.ndim > 1:
                parameter *= 1 - rate * self.decay
            parameter -= work


class Muon:
    """Momentum made about orthogonal (Jordan et al., 2024), for matrices.

    Every direction then learns at one pace, which needs far fewer passes over correlated inputs.
    """

    MEMORY = 0.9
    # Odd polynomials that, one after the other, lift small singular values towards 1.
    # Each must stay under 1.26, beyond which the next one diverges.
    LIFTS = ((3.87, -6.84, 3.69), (3.4445, -4.775, 2.0315), (3.4445, -4.775, 2.0315))

    def __init__(self, parameters: list[np.ndarray], decay: float = 0.0) -> None:
        self.parameters, self.decay = parameters, decay
        self.means = [np.zeros_like(parameter) for parameter in parameters]

    def step(self, gradients: list[np.ndarray], rate: float) -> None:
        for parameter, gradient, mean in zip(self.parameters, gradients, self.means, strict=True):
            mean *= self.MEMORY
            mean += gradient + 1e-12
            ahead = gradient + self.MEMORY * mean
            size = 0.2 * rate * max(parameter.shape) ** 0.5  # as large as a step of Adam's
            parameter *= 1 - rate * self.decay
            if len(ahead) >= ahead.shape[1]:
                parameter -= ahead @ (size * self._whitener(ahead.T @ ahead))
            else:
                parameter -= (size * self._whitener(ahead @ ahead.T)) @ ahead

    def _whitener(self, gram: np.ndarray) -> np.ndarray:
        """About the inverse square root. Only these small square matrices are multiplied."""
        norm = float(np.linalg.norm(gram.astype(float))) + 1e-30
        gram, identity = gram / norm, np.eye(len(gram), dtype=gram.dtype)
        whitener = None
        for number, (a, b, c) in enumerate(self.LIFTS, 1):
            lift = a * identity + b * gram + c * (gram.T @ gram)
            whitener = lift if whitener is None else whitener @ lift
            if number < len(self.LIFTS):
                gram = gram @ (lift.T @ lift)
        return whitener / norm**0.5
