"""Two concentric circles, and the two ways to tell them apart. Points are (n, 2)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from asr.errors import InputError
from asr.learn.losses import squared_error
from asr.learn.network import Dense, Layer, Network, Sigmoid
from asr.learn.optimisers import GradientDescent

INNER, OUTER = 51, 101
MOST_POINTS = 2000


def make_circles(rng: np.random.Generator) -> np.ndarray:
    """51 points about radius 1, then 101 about radius 3."""
    rings = []
    for count, radius in (INNER, 1), (OUTER, 3):
        angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
        rings.append(radius * np.column_stack([np.cos(angles), np.sin(angles)]))
    return np.vstack(rings) + rng.normal(0, 0.1, (INNER + OUTER, 2))


def read_circles(path: str) -> np.ndarray:
    """The variable X of a MATLAB file, with the points as its columns or as its rows."""
    from scipy.io import loadmat

    try:
        variables = {name.upper(): value for name, value in loadmat(path).items()}
    except Exception:  # scipy raises half a dozen kinds for a damaged file
        raise InputError(path, "cannot be read as a MATLAB file; save it with -v7") from None
    x = np.asarray(variables.get("X"))
    if x.ndim != 2 or 2 not in x.shape or x.dtype.kind not in "fiu":
        raise InputError(path, "needs a variable X of real numbers, 2 by the number of points")
    points = (x.T if len(x) == 2 else x).astype(float)
    if len(points) > MOST_POINTS:
        raise InputError(path, f"has {len(points)} points, and the limit is {MOST_POINTS}")
    if not np.isfinite(points).all():
        raise InputError(path, "X holds a value that is missing or infinite")
    if len(np.unique(points, axis=0)) < 3:
        raise InputError(path, "X needs at least three different points")
    return points


def spread(points: np.ndarray) -> float:
    """The root mean square distance from the mean."""
    return float(np.sqrt(points.var(axis=0).sum()))


@dataclass(frozen=True)
class Fit:
    network: Network
    losses: list[float]  # the sum of ½(y - t)², before each step
    correct: int


def fit(
    inputs: np.ndarray,
    labels: np.ndarray,
    hidden: tuple[int, ...],
    rng: np.random.Generator,
    *,
    rate: float,
    deviation: float,
    steps: int,
) -> Fit:
    """Logistic units, trained on squared error by plain gradient descent over all the points."""
    dense = [
        Dense(rng.normal(0, deviation, shape), rng.normal(0, deviation, shape[1]))
        for shape in pairwise([inputs.shape[1], *hidden, 1])
    ]
    layers: list[Layer] = [part for layer in dense for part in (layer, Sigmoid())]
    network, loss, losses = Network(layers), squared_error(labels[:, None]), []
    optimiser = GradientDescent(network.parameters)

    # Descending in standard units lets one learning rate suit data of any scale ...
    centre, unit = inputs.mean(axis=0), spread(inputs) or 1.0
    standard = (inputs - centre) / unit
    for _ in range(steps):
        value, gradients = network.gradients(standard, loss)
        optimiser.step(gradients, rate)
        losses.append(value * len(inputs))
    # ... and the first layer then absorbs them, so that the network takes the raw inputs.
    dense[0].weights /= unit
    dense[0].bias -= centre @ dense[0].weights

    return Fit(network, losses, int(((network.predict(inputs)[:, 0] > 0.5) == labels).sum()))
