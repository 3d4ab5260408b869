"""Front ends: from samples to the frames that a scorer reads."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar, Protocol, runtime_checkable

if TYPE_CHECKING:
    import numpy as np

# By the name in a model file, which is also that of the module.
FRONT_ENDS = {"table": "TableFrontEnd", "spectra": "SpectralFrontEnd", "encoder": "EncoderFrontEnd"}


class FrontEnd(Protocol):
    """A frozen dataclass, whose fields are arrays or values for JSON."""

    name: ClassVar[str]
    # A recording longer than this has its pauses cut short first, where that saves time.
    whole_seconds: ClassVar[float]

    @property
    def rate(self) -> int | None:
        """Of the samples that it takes; None if it takes a table's coefficients instead."""

    @property
    def lowest_rate(self) -> int | None:
        """Of recordings that the model can make sense of."""

    @property
    def frame_seconds(self) -> float: ...

    @property
    def deltas(self) -> int: ...

    @property
    def description(self) -> str: ...

    def extract(self, inputs: Sequence["np.ndarray"]) -> tuple["np.ndarray", "np.ndarray"]:
        """The inputs' features (T, D) end to end, and their lengths."""

    def example(self) -> "np.ndarray":
        """A short input, with which to check a model. Raises ValueError if a setting is unsound."""


@runtime_checkable
class AudioFrontEnd(FrontEnd, Protocol):
    """One that works in two steps, so that training can distort the spectra in between."""

    @property
    def rate(self) -> int: ...

    @property
    def stack(self) -> int:
        """This many spectra make one frame for the scorer."""

    @property
    def band_edges(self) -> "np.ndarray":
        """In hertz; band `b` peaks at edge `b + 1`."""

    def spectra(self, recordings: Sequence["np.ndarray"]) -> tuple["np.ndarray", "np.ndarray"]:
        """Mel power spectra, every 10 ms, and their lengths."""

    def features(
        self, frames: "np.ndarray", lengths: "np.ndarray"
    ) -> tuple["np.ndarray", "np.ndarray"]: ...


def front_end_class(name: str) -> type[FrontEnd]:
    title = FRONT_ENDS[name]
    return getattr(import_module(f"asr.frontend.{name}"), title)


def check_ranges(*ranges: tuple[object, int, int]) -> None:
    """Each is a setting, and the least and the most that it may be."""
    if not all(isinstance(value, int) and low <= value <= high for value, low, high in ranges):
        raise ValueError("a setting of its front end is out of range")
