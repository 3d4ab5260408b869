from itertools import product

import numpy as np
import pytest
from scipy.stats import binomtest

from asr.report.statistics import error_rate_interval, sign_flip_p_value


@pytest.mark.parametrize(("errors", "words"), [(0, 22), (1, 22), (0, 300), (30, 300), (22, 22)])
def test_on_single_words_the_interval_is_clopper_pearsons(errors, words):
    interval = error_rate_interval([(1, 1)] * errors + [(0, 1)] * (words - errors))
    assert interval == pytest.approx(binomtest(errors, words).proportion_ci(), rel=0.1, abs=1e-3)


@pytest.mark.parametrize("rate", [0.005, 0.2])
def test_the_interval_covers_the_truth_when_errors_come_in_bursts(rate):
    random, covered = np.random.default_rng(0), 0
    for _ in range(100):
        words = random.integers(2, 7, 60)
        errors = random.binomial(words, 0.5 * (random.random(60) < 2 * rate))
        low, high = error_rate_interval(zip(errors, words, strict=True))
        covered += low <= rate <= high
    assert covered >= 93


def test_the_order_of_sentences_does_not_move_the_interval():
    sentences = [(n % 3, 2 + n % 5) for n in range(50)]
    assert error_rate_interval(sentences) == error_rate_interval(reversed(sentences))


@pytest.mark.parametrize("seed", range(12))
def test_the_p_value_is_the_share_of_all_sign_patterns(seed):
    gaps = np.random.default_rng(seed).integers(-2, 5, seed).tolist()
    sums = [sum(signed) for signed in product(*((gap, -gap) for gap in gaps))]
    assert sign_flip_p_value(gaps) == pytest.approx(np.mean(np.abs(sums) >= abs(sum(gaps))))


def test_on_single_words_the_test_is_mcnemars():
    expected = binomtest(5100, 10_000).pvalue
    assert sign_flip_p_value([1] * 5100 + [-1] * 4900) == pytest.approx(expected)
