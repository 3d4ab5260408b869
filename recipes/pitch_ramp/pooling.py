"""Layers that summarise a whole sequence."""

import numpy as np

from asr.learn.network import Backward, Batch, Fixed


class MeanPool(Fixed):
    """One row a sequence: the mean of its rows. No layer after it may look at neighbours."""

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        lengths = batch.lengths
        if not lengths.all():
            raise ValueError("an empty sequence has no mean")
        sizes = lengths[:, None].astype(x.dtype)
        means = np.add.reduceat(x, np.cumsum(lengths) - lengths) / sizes
        return means, lambda g: (np.repeat(g / sizes, lengths, axis=0), [])
