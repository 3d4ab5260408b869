"""Square arrays, one half of which repeats the other. Direction 0 is side to side."""

from collections.abc import Callable, Sequence

import numpy as np

from recipes.classifier import Examples

# Turns left halves (count, 2 * size, size) into whole arrays that repeat from side to side.
Layout = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def mirrored(left: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """a b b a"""
    return np.dstack([left, left[:, :, ::-1]])


def copied(left: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """a b a b"""
    return np.dstack([left, left])


def doubled(left: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """a a b b, the only other way to pair four columns."""
    return left.repeat(2, axis=2)


def alternating(left: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Mirrored and copied rows in turn."""
    arrays = mirrored(left, rng)
    arrays[:, 1::2] = copied(left[:, 1::2], rng)
    return arrays


def balanced(left: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Nothing repeats, but the two halves of each row have the same sum."""
    right = rng.random(left.shape)
    return np.dstack([left, right + (left - right).mean(axis=2, keepdims=True)])


def rescaled(offset: float, scale: float, *, decoy: bool = False) -> Layout:
    """The mirror image gets an offset within ±`offset` and a factor from 1/`scale` to `scale`.

    A decoy has such an offset and factor too, but on new values, so it has no symmetry at all.
    """

    def layout(left: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        image = rng.random(left.shape) if decoy else left[:, :, ::-1]
        shift, power = rng.uniform(-1, 1, (2, len(left), 1, 1))
        return np.dstack([left, offset * shift + scale**power * image])

    return layout


def arrays(
    layout: Layout, size: int, directions: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """An array for each direction. The free values are independent and uniform on [0, 1)."""
    whole = layout(rng.random((len(directions), 2 * size, size)), rng)
    return np.where(directions[:, None, None] == 0, whole, whole.transpose(0, 2, 1))


def rmirror(size: int, direction: int, rng: np.random.Generator) -> np.ndarray:
    return arrays(mirrored, size, np.array([direction]), rng)[0]


def cmirror(size: int, direction: int, rng: np.random.Generator) -> np.ndarray:
    return arrays(copied, size, np.array([direction]), rng)[0]


def examples(
    layouts: Sequence[Layout], size: int, count: int, rng: np.random.Generator, noise: float = 0.0
) -> Examples:
    """Flattened arrays, in equal parts of each layout and direction. True is side to side."""
    directions = np.arange(count // len(layouts)) % 2
    clean = np.vstack([arrays(layout, size, directions, rng) for layout in layouts])
    noisy = clean + noise * rng.random(clean.shape)
    return noisy.reshape(len(noisy), -1), np.tile(directions == 0, len(layouts)), None
