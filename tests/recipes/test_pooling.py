import numpy as np
import pytest

from asr.learn.network import Network
from recipes.pitch_ramp.pooling import MeanPool

ROWS = np.array([[1.0, 0], [3, 4], [7, 8]])


def test_one_mean_a_sequence():
    assert Network([MeanPool()]).predict(ROWS, np.array([2, 1])).tolist() == [[2, 2], [7, 8]]


def test_an_empty_sequence_is_refused():
    with pytest.raises(ValueError, match="empty"):
        Network([MeanPool()]).predict(ROWS, np.array([2, 0, 1]))
