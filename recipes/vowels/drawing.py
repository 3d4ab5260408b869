"""Pictures in the F1-F2 plane."""

from typing import Any

import numpy as np
from formants import IPA
from matplotlib.patches import Ellipse

from asr.learn.mixture import Mixture

MARKERS = "o^svD<P>X*"


def draw_phoneme(axes: Any, points: np.ndarray, phoneme: int) -> None:
    label = f"{phoneme} /{IPA[phoneme - 1]}/"
    style = {"color": f"C{phoneme - 1}", "marker": MARKERS[phoneme - 1]}
    axes.scatter(points[:, 0], points[:, 1], s=12, linewidths=0, label=label, **style)
    axes.set(xlabel="F1 (Hz)", ylabel="F2 (Hz)")


def draw_mixture(axes: Any, mixture: Mixture) -> None:
    """Each full-covariance component at two standard deviations; a heavier one is thicker."""
    for weight, mean, covariance in zip(
        mixture.weights, mixture.means, mixture.covariances, strict=True
    ):
        variances, directions = np.linalg.eigh(covariance)
        angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
        width, height = 4 * np.sqrt(variances)
        axes.add_patch(Ellipse(mean, width, height, angle=angle, fill=False, lw=0.5 + 3 * weight))
    axes.plot(*mixture.means.T, "k+")
