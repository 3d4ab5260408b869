"""Principal component analysis."""

import numpy as np

SPARE_DIRECTIONS, ITERATIONS = 32, 3


def principal_components(
    points: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The largest variances of centred points, and their directions (D, count).

    They are found by subspace iteration, which is quick where only a few of many are wanted.
    """
    covariance = points.T @ points / len(points)
    size = min(count + SPARE_DIRECTIONS, len(covariance))
    basis = rng.standard_normal((len(covariance), size)).astype(points.dtype)
    for _ in range(ITERATIONS):
        basis = np.linalg.qr(covariance @ basis).Q
    variances, directions = np.linalg.eigh(basis.T @ covariance @ basis)
    return variances[::-1][:count].clip(0), basis @ directions[:, ::-1][:, :count]
