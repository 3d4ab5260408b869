"""Principal components in the feature space of a Gaussian (RBF) kernel. Points are (n, D)."""

from dataclasses import dataclass

import numpy as np


def rbf_kernel(left: np.ndarray, right: np.ndarray, width: float) -> np.ndarray:
    """exp(-|x - y|² / width²) for each x in `left` and y in `right`."""
    from scipy.spatial.distance import cdist

    return np.exp(-cdist(left, right, "sqeuclidean") / width**2)


@dataclass(frozen=True)
class KernelPca:
    points: np.ndarray
    width: float
    eigenvalues: np.ndarray  # (count,), largest first
    axes: np.ndarray  # (n, count); each has length 1 in feature space
    kernel_means: np.ndarray | None  # (n,), if the feature space is centred

    @classmethod
    def fit(
        cls, points: np.ndarray, count: int, *, width: float, centred: bool = True
    ) -> "KernelPca":
        """The `count` leading components. One that has no variance maps everything to 0."""
        from scipy.linalg import eigh

        kernel = rbf_kernel(points, points, width)
        means = kernel.mean(axis=0) if centred else None
        leading = (len(points) - count, len(points) - 1)
        values, vectors = eigh(_centre(kernel, means), subset_by_index=leading)
        values, vectors = values[::-1], vectors[:, ::-1]
        # An eigenvector's sign is arbitrary; fixing it gives every machine the same features.
        vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
        lengths = np.sqrt(np.where(values > 1e-12 * len(points), values, np.inf))
        return cls(points, width, values, vectors / lengths, means)

    def transform(self, points: np.ndarray) -> np.ndarray:
        return _centre(rbf_kernel(points, self.points, self.width), self.kernel_means) @ self.axes


def _centre(kernel: np.ndarray, means: np.ndarray | None) -> np.ndarray:
    if means is None:
        return kernel
    return kernel - kernel.mean(axis=1, keepdims=True) - means + means.mean()
