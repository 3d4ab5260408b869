"""A mixture of Gaussians a label, grown by splitting as far as its frames allow."""

from typing import TYPE_CHECKING, Self

from asr.acoustic.densities import DensityScorer, centred_frames, smoothing_for
from asr.acoustic.scorer import Options
from asr.learn.mixture import grow_mixture

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames

MOST_COMPONENTS = {"diag": 8, "full": 2}
FRAMES_A_COMPONENT = {"diag": 60, "full": 400}


class MogScorer(DensityScorer):
    @classmethod
    def fit(cls, data: "LabelledFrames", options: Options) -> Self:
        kind, smoothing, mixtures = options.covariance, smoothing_for(data.variance), []
        for label in range(len(data.labels)):
            points = centred_frames(data, label)
            count = min(MOST_COMPONENTS[kind], len(points) // FRAMES_A_COMPONENT[kind])
            mixtures.append(grow_mixture(points, count, full=kind == "full", smoothing=smoothing))
        return cls.of(data.labels, data.centre, mixtures)
