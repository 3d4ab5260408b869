import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def blobs(rng):
    """Three overlapping, tilted clusters in three dimensions."""
    return np.vstack(
        [
            rng.normal(size=(n, 3)) @ rng.normal(size=(3, 3)) + 3 * rng.normal(size=3)
            for n in (40, 70, 90)
        ]
    )


@pytest.fixture
def finite_differences():
    """The gradient of `function()` for an array that it reads, by central differences."""

    def gradient(function, array, step=1e-6):
        slopes = np.empty_like(array)
        for index, value in np.ndenumerate(array.copy()):
            array[index] = value + step
            above = function()
            array[index] = value - step
            slopes[index] = (above - function()) / (2 * step)
            array[index] = value
        return slopes

    return gradient
