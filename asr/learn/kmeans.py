"""k-means clustering. Points are (n, D) and centres are (K, D)."""

import numpy as np


def nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The index of each point's closest centre."""
    return (points @ centres.T - 0.5 * (centres**2).sum(axis=1)).argmax(axis=1)


def spread_centres(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """k-means++ seeds: fewer than `count` if there are fewer distinct points."""
    centres = [points[rng.integers(len(points))]]
    distances = np.full(len(points), np.inf)
    while len(centres) < count:
        distances = np.minimum(distances, ((points - centres[-1]) ** 2).sum(axis=1))
        if not distances.any():
            break
        centres.append(points[rng.choice(len(points), p=distances / distances.sum())])
    return np.array(centres)


def kmeans(
    points: np.ndarray, count: int, rng: np.random.Generator, *, iterations: int = 20
) -> np.ndarray:
    """Lloyd's algorithm. A centre that loses all its points stays where it is."""
    centres = spread_centres(points, count, rng)
    for _ in range(iterations):
        owners = nearest(points, centres)
        sizes = np.bincount(owners, minlength=len(centres))[:, None]
        sums = np.stack([np.bincount(owners, column, len(centres)) for column in points.T], axis=1)
        moved = np.where(sizes > 0, sums / np.maximum(sizes, 1), centres).astype(centres.dtype)
        if np.array_equal(moved, centres):
            break
        centres = moved
    return centres
