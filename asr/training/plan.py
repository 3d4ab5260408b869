"""The choices that a training run is given."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from asr.acoustic import backend_class
from asr.acoustic.frames import LabelledFrames
from asr.acoustic.scorer import Backend, Options, Scorer, Style
from asr.formats.lexicon import Lexicon
from asr.formats.text import StrPath
from asr.parallel import Workers

if TYPE_CHECKING:
    from asr.acoustic.mlp import MlpScorer

Fit = Callable[[LabelledFrames], Scorer]


@dataclass(frozen=True)
class Plan:
    backend: str | Fit  # a name in the registry, or a function that makes a user's own scorer
    lexicon: Lexicon | None = None
    deltas: int | None = None  # by default, what suits the backend
    options: Options = field(default_factory=Options)
    fixed_durations: bool = False
    workers: Workers = field(default_factory=Workers)
    output: StrPath | None = None  # finished stages are kept beside it
    roughness: float | None = None  # of the augmentation; by default, as varied as the data
    rate: int | None = None  # by default, the highest that every recording has
    # Other words only teach the scorer what to turn away. The default grammar is then a loop.
    vocabulary: Collection[str] | None = None
    starter: "MlpScorer | None" = None  # a trained network to build on

    @property
    def style(self) -> Style:
        return backend_class(self.backend).style if isinstance(self.backend, str) else Style()

    def fit(self, data: LabelledFrames, earlier: Scorer | None = None) -> Scorer:
        if not isinstance(self.backend, str):
            return self.backend(data)
        if isinstance(earlier, Backend):
            return earlier.refitted(data, self.options)
        if self.starter:
            return self.starter.transferred(data, self.options)
        return backend_class(self.backend).fit(data, self.options)
