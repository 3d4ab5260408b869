import json

import numpy as np
import pytest

from asr.errors import AsrError
from asr.report.rejection import calibration_error, find_threshold, measure_rejection


def test_rates_and_threshold():
    inside = [(0.9, True, True), (0.7, True, True), (0.6, True, True), (None, False, True)]
    outside = [(0.65, True, False), (0.2, False, False)]
    result = measure_rejection(inside + outside, [(0.9, True)], false_accept_rate=0)
    found = json.loads(json.dumps(result.as_dict()))
    assert (found["false_accept_rate"], found["false_reject_rate"]) == (0.5, 0.25)
    assert (found["threshold"], found["false_reject_rate_at_threshold"]) == (0.651, 0.5)
    assert "50.00% (1 of 2 utterances outside the grammar)" in result.as_text()


def test_what_was_not_measured_is_not_zero():
    result = measure_rejection([(0.9, True, True)], false_accept_rate=0.1)
    assert result.false_accept_rate is result.threshold is result.calibration_error is None
    assert "not measured" in result.as_text()


@pytest.mark.parametrize("seed", range(20))
def test_no_threshold_accepts_more_within_the_rate(seed):
    random = np.random.default_rng(seed)
    confidence = 1 - random.integers(0, 12, 40) / 10.0 ** random.integers(2, 9)  # with ties
    inside, wanted = random.random(40) < 0.5, random.choice([0, 0.1, 0.3, 1])
    threshold = find_threshold(list(zip(confidence, inside, inside, strict=True)), wanted)
    allowed = [t for t in [*confidence, 2] if np.mean(confidence[~inside] >= t) <= wanted]
    np.testing.assert_array_equal(confidence >= threshold, confidence >= min(allowed))


def test_a_percentage_is_not_a_rate():
    with pytest.raises(AsrError, match="between 0 and 1"):
        find_threshold([], 5)


def test_calibration_gaps_in_different_bins_do_not_cancel():
    assert calibration_error([(0.75, True)] * 3 + [(0.75, False)]) == 0
    assert calibration_error([(1.0, False), (0.0, True)]) == 1
    assert calibration_error([(0.95, True)] * 3 + [(0.25, False)]) == pytest.approx(0.1)
