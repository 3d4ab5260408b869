"""One Gaussian density a label, diagonal or full."""

from typing import TYPE_CHECKING, Self

from asr.acoustic.densities import DensityScorer, centred_frames, smoothing_for
from asr.acoustic.scorer import Options
from asr.learn.mixture import single_gaussian

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames


class GaussianScorer(DensityScorer):
    @classmethod
    def fit(cls, data: "LabelledFrames", options: Options) -> Self:
        full, smoothing = options.covariance == "full", smoothing_for(data.variance)
        gaussians = [
            single_gaussian(centred_frames(data, label), full=full, smoothing=smoothing)
            for label in range(len(data.labels))
        ]
        return cls.of(data.labels, data.centre, gaussians)
