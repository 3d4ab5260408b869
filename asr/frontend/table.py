"""The front end for coefficients that another program made. They are used as given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from asr.formats.frame_table import MOST_COEFFICIENTS
from asr.frontend import check_ranges
from asr.frontend.spectra import HOP_SECONDS, with_deltas


@dataclass(frozen=True)
class TableFrontEnd:
    width: int
    deltas: int = 2
    name: ClassVar[str] = "table"
    whole_seconds: ClassVar[float] = np.inf
    rate = lowest_rate = None
    frame_seconds = HOP_SECONDS

    @property
    def description(self) -> str:
        return f"frame tables of {self.width} coefficients"

    def extract(self, inputs: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        lengths = np.array([len(table) for table in inputs])
        return with_deltas(np.concatenate(inputs), lengths, self.deltas), lengths

    def example(self) -> np.ndarray:
        check_ranges((self.width, 1, MOST_COEFFICIENTS), (self.deltas, 0, 2))
        return np.ones((1, self.width), np.float32)
