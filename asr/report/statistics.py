"""How sure a word error rate is, and whether two of them differ."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

DRAWS = 4000


def error_rate_interval(sentences: Iterable[tuple[int, int]], seed: int = 0) -> tuple[float, float]:
    """A 95% interval from each sentence's (errors, words), by the Bayesian bootstrap.

    Resampling cannot invent errors that it has not seen, so a faultless test would claim 0% to 0%.
    Each bound therefore imagines one more sentence of average length: all right for the lower
    bound, all wrong for the upper. On one-word sentences this is the Clopper-Pearson interval.
    """
    kinds = sorted(Counter(sentences).items())  # sentences with equal counts share one draw
    counts = np.array([count for _, count in kinds], float)
    table = np.array([kind for kind, _ in kinds], float).reshape(-1, 2)
    errors, words = counts @ table
    rate = errors / max(words, 1)
    if not words:
        return 0.0, float(max(rate, 1))
    random = np.random.default_rng(seed)
    drawn_errors, drawn_words = (random.standard_gamma(counts, (DRAWS, len(counts))) @ table).T
    imagined = random.standard_exponential(DRAWS) * words / counts.sum()
    low = np.quantile(drawn_errors / (drawn_words + imagined), 0.025)
    high = np.quantile((drawn_errors + imagined * max(rate, 1)) / (drawn_words + imagined), 0.975)
    return float(min(low, rate)), float(max(high, rate))


def sign_flip_p_value(differences: Iterable[int]) -> float:
    """The chance of a sum this far from zero if each difference took its sign by a coin toss.

    This is the exact paired permutation test; with differences of one it is McNemar's.
    """
    differences = [difference for difference in differences if difference]
    sizes = Counter(map(abs, differences))
    total = sum(map(abs, differences))
    # The distribution of the sum of the positive ones is a convolution: a product of spectra.
    points = 1 << total.bit_length()
    angles = -2j * np.pi * np.fft.rfftfreq(points)
    spectrum = np.ones(len(angles), complex)
    for size, count in sizes.items():
        spectrum *= ((1 + np.exp(angles * size)) / 2) ** count
    chances = np.fft.irfft(spectrum, points) if total else np.ones(1)
    smaller_side = (total - abs(sum(differences))) // 2
    return float(np.clip(2 * chances[: smaller_side + 1].sum(), 0, 1))
