"""Linear maps that suit diagonal Gaussians. Each is a matrix that multiplies rows of points."""

import numpy as np


def lda(within: np.ndarray, between: np.ndarray, size: int) -> np.ndarray:
    """Linear discriminant analysis: the `size` directions that best tell classes apart, (D, size).

    Takes the covariance within classes, which becomes the identity, and that of their means.
    """
    whitener = np.linalg.inv(np.linalg.cholesky(within)).T
    directions = whitener @ np.linalg.eigh(whitener.T @ between @ whitener)[1][:, ::-1][:, :size]
    # An eigenvector's sign is arbitrary, and would otherwise depend on rounding.
    return directions * np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(size)])


def mllt(covariances: np.ndarray, weights: np.ndarray, iterations: int = 10) -> np.ndarray:
    """The maximum likelihood linear transform, (D, D), by Gales's update of a column at a time.

    It makes the classes' covariances (C, D, D) as nearly diagonal as one matrix can.
    """
    count, width, _ = covariances.shape
    flat, matrix, shares = covariances.reshape(count, -1), np.eye(width), weights / weights.sum()
    for _ in range(iterations):
        variances = flat @ (matrix[:, None] * matrix).reshape(-1, width).astype(flat.dtype)
        pooled = (shares[:, None] / variances).T.astype(flat.dtype) @ flat
        for column, scatter in enumerate(pooled.reshape(width, width, width)):
            cofactors = np.linalg.inv(matrix)[column]
            direction = np.linalg.solve(scatter, cofactors)
            matrix[:, column] = direction / np.sqrt(direction @ cofactors)
    return matrix
