from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from asr.batches import windows
from asr.models.file import load_model

LARGE = Path(__file__).parents[1] / "models/format-3/large.model"


def test_windows_keep_every_frame_once_with_its_neighbours(monkeypatch):
    rng = np.random.default_rng(0)
    for _ in range(200):
        lengths = rng.integers(1, 40, rng.integers(1, 5))
        owners, (rows, sizes, kept) = (
            np.arange(len(lengths)).repeat(lengths),
            windows(lengths, 7, 2),
        )
        assert rows[kept].tolist() == [*range(lengths.sum())]
        assert sizes.max() <= 7 + 2 * 2
        cuts = np.cumsum(sizes)[:-1]
        for own, keep in zip(np.split(rows, cuts), np.split(kept, cuts), strict=True):
            utterance = np.flatnonzero(owners == owners[own[0]])
            near = np.abs(utterance[:, None] - own[keep]).min(axis=1) <= 2
            assert own.tolist() == utterance[near].tolist()


def test_a_long_utterance_does_not_depend_on_its_batch():
    rng = np.random.default_rng(0)
    scorer, lengths = load_model(LARGE).scorer, np.array([1, 450, 3, 30])
    features = scorer.centre + rng.normal(size=(lengths.sum(), len(scorer.centre))).astype("f4")
    alone = [scorer.costs(part) for part in np.split(features, np.cumsum(lengths)[:-1])]
    np.testing.assert_allclose(scorer.batch_costs(features, lengths), np.vstack(alone), atol=1e-2)


def test_too_few_weights_are_noticed():
    scorer = load_model(LARGE).scorer
    with pytest.raises(ValueError, match="reshape"):
        replace(scorer, blocks=10**9).costs(scorer.centre[None])
