"""fMLLR: the affine map under which some points are likeliest, given their Gaussians."""

import numpy as np

from asr.learn.mixture import Mixture

ITERATIONS = 5


def fmllr(
    points: np.ndarray, precisions: np.ndarray, scaled_means: np.ndarray, prior: Mixture
) -> tuple[np.ndarray, np.ndarray]:
    """The matrix and the shift of `points @ matrix + shift`.

    Each point comes with its diagonal Gaussian's precisions, and with its means times those.
    The weights of `prior` count imagined points that fit already, and hold the map near identity.
    """
    width, total = points.shape[1], len(points) + prior.weights.sum()
    real, imagined = (np.column_stack([x, np.ones(len(x))]) for x in (points, prior.means))
    weights = prior.weights[:, None] / prior.covariances
    linear = scaled_means.T @ real + (weights * prior.means).T @ imagined
    inverses = [
        np.linalg.inv(
            (real.T * own) @ real
            + (imagined.T * weight) @ imagined
            + np.diag(np.pad(weight @ prior.covariances, (0, 1)))
        )
        for own, weight in zip(precisions.T, weights.T, strict=True)
    ]
    rows = np.eye(width, width + 1)
    for row in [*range(width)] * ITERATIONS:  # with the others fixed, a row has a closed form
        cofactors = np.pad(np.linalg.inv(rows[:, :-1])[:, row], (0, 1))
        a, b = (cofactors @ inverses[row] @ other for other in (cofactors, linear[row]))
        scale = (np.sqrt(b * b + 4 * a * total) - b) / (2 * a)
        rows[row] = inverses[row] @ (scale * cofactors + linear[row])
    return rows[:, :-1].T, rows[:, -1]
