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
        # The running sums are left unnormalised; this factor does it for both.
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
