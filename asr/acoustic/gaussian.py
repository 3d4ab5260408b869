"""One Gaussian density a label, diagonal or full."""

from typing import TYPE_CHECKING, Any

from asr.acoustic.densities import SMOOTHING, DensityScorer, frames_of, pack
from asr.acoustic.scorer import Options
from asr.learn.mixture import single_gaussian

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames


class GaussianScorer(DensityScorer):
    @classmethod
    def estimate(cls, data: "LabelledFrames", options: Options) -> dict[str, Any]:
        full = options.covariance == "full"
        return pack(
            [single_gaussian(own, full=full, smoothing=SMOOTHING) for own in frames_of(data)]
        )
