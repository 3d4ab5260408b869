"""The choices that a training run is given."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, cast

from asr.acoustic import backend_class
from asr.acoustic.frames import LabelledFrames
from asr.acoustic.scorer import Backend, Options, Scorer, Style
from asr.formats.lexicon import Lexicon
from asr.formats.text import StrPath
from asr.model_file import load_model, starter_path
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
    from_scratch: bool = False  # whether the network does without a starter
    fewest_examples: int = 5  # of a triphone; a rarer one is replaced by its phone
    roughness: float | None = None  # of the augmentation; by default, as varied as the data
    rate: int | None = None  # by default, the highest that every recording has
    # Other words only teach the scorer what to turn away. The default grammar is then a loop.
    vocabulary: Collection[str] | None = None
    starter: "MlpScorer | None" = None  # a trained network to build on

    @property
    def style(self) -> Style:
        return backend_class(self.backend).style if isinstance(self.backend, str) else Style()

    def with_starter(self, rate: int) -> "Plan":
        """A network for audio builds on a packaged one, which reads no deltas."""
        if self.backend != "mlp" or self.deltas or self.from_scratch:
            return self
        return replace(self, starter=cast("MlpScorer", load_model(starter_path(rate)).scorer))

    def fit(self, data: LabelledFrames, earlier: Scorer | None = None) -> Scorer:
        if not isinstance(self.backend, str):
            return self.backend(data)
        if isinstance(earlier, Backend):
            return earlier.refitted(data, self.options)
        if self.starter:
            return self.starter.transferred(data, self.options)
        return backend_class(self.backend).fit(data, self.options)
