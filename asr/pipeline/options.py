"""What a caller wants of decoding."""

from dataclasses import dataclass
from numbers import Real

from asr.errors import AsrError
from asr.models.model import Calibration
from asr.search.lattices import check_count


@dataclass(frozen=True)
class DecodeOptions:
    reject: bool = True
    threshold: float | None = None  # instead of the model's own
    nbest: int = 0
    lattices: str | None = None  # a folder to write them to
    confidences: bool = True  # if neither these nor rejection are wanted, they are all 0

    def __post_init__(self) -> None:
        check_count(self.nbest)
        threshold = self.threshold
        if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise AsrError(f"a threshold lies between 0 and 1, and {threshold!r} does not")

    def least_confidence(self, calibration: Calibration) -> float:
        """That of an accepted result."""
        if not self.reject:
            return 0.0
        return calibration.threshold if self.threshold is None else self.threshold
