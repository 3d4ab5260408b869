"""A mixture of Gaussians a label, grown by splitting as far as its frames allow."""

from typing import TYPE_CHECKING, Any

from asr.acoustic.densities import SMOOTHING, DensityScorer, frames_of, pack
from asr.acoustic.scorer import Defaults, Options
from asr.learn.mixture import grow_mixture

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames

FRAMES_A_COMPONENT = {"diag": 40, "full": 400}
# More components than this power of a label's frames are not worth their time.
POWER = {"diag": 1 / 3, "full": 1 / 8}


def components_for(frames: float, kind: str) -> int:
    return int(min(frames / FRAMES_A_COMPONENT[kind], frames ** POWER[kind]))


class MogScorer(DensityScorer):
    defaults = Defaults(voices=2)

    @classmethod
    def estimate(cls, data: "LabelledFrames", options: Options) -> dict[str, Any]:
        kind, mixtures = options.covariance, []
        for points in frames_of(data):
            count = components_for(len(points) / data.copies, kind)
            mixtures.append(grow_mixture(points, count, full=kind == "full", smoothing=SMOOTHING))
        return pack(mixtures) | {"general": data.general, "shares": data.general_shares}
