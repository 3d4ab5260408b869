"""What every reader of audio files offers."""

from typing import Protocol

import numpy as np

TRUNCATED = "the file is truncated or damaged; copy, download or record it again"


class Reader(Protocol):
    rate: int
    channels: int
    frames: int

    def read(self, first: int, count: int) -> np.ndarray:
        """(count, channels): floats, or integers that use their type's range."""

    def close(self) -> None: ...
