import numpy as np
import pytest
from praatio.textgrid import openTextgrid

from asr.formats.textgrid import write_textgrid


def read(path):
    grid = openTextgrid(str(path), includeEmptyIntervals=True, reportingMode="error")
    return {tier.name: [tuple(entry) for entry in tier.entries] for tier in grid.tiers}


def test_gaps_are_blank_and_spans_stay_inside_the_recording(tmp_path):
    words = [('"É"', -0.01, 0.1 + 0.2, 0.9), ("B", 0.3, 0.5, None), ("C", 0.7, 1.02, None)]
    write_textgrid(tmp_path / "a", {"words": words, "phones": []}, 1)
    assert read(tmp_path / "a") == {
        "words": [(0, 0.3, '"É"'), (0.3, 0.5, "B"), (0.5, 0.7, ""), (0.7, 1, "C")],
        "phones": [(0, 1, "")],
    }


@pytest.mark.parametrize("seed", range(5))
def test_frame_times_are_read_back(tmp_path, seed):
    edges = np.cumsum(np.random.default_rng(seed).integers(1, 30, 40)) * np.float32(0.01)
    spans = [(f"P{i}", edges[i], edges[i + 1], None) for i in range(39)]
    write_textgrid(tmp_path / "a", {"phones": spans}, edges[-1] + 0.005)
    found = [entry for entry in read(tmp_path / "a")["phones"] if entry[2]]
    assert [entry[2] for entry in found] == [span[0] for span in spans]
    np.testing.assert_allclose([e[:2] for e in found], [s[1:3] for s in spans], atol=1e-6)
