"""The choices that a training run is given."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import cast

from asr.acoustic import backend_class
from asr.acoustic.frames import LabelledFrames
from asr.acoustic.scorer import Backend, Defaults, Options, Scorer
from asr.formats.lexicon import Lexicon
from asr.formats.text import StrPath
from asr.models.file import load_model, starter_path
from asr.parallel import Workers
from asr.training.augmentation.distortion import AugmentationConfig

Fit = Callable[[LabelledFrames], Scorer]
# The encoder's frames last 40 ms. That leaves room for two states in a phone, and three in a part
# of a word. A unit takes at least one frame, so a word may be said three times as fast as usual.
PHONE_STATES, PART_STATES, PART_FRAMES = 2, 3, 12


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
    large: bool = False  # whether the scorer reads the encoder's frames
    fewest_examples: int = 5  # of a triphone; a rarer one is replaced by its phone
    augmentation: AugmentationConfig | None = None  # by default, what the data calls for
    rate: int | None = None  # by default, the highest that every recording has

    @property
    def defaults(self) -> Defaults:
        own = backend_class(self.backend).defaults if isinstance(self.backend, str) else Defaults()
        if not self.large:
            return own
        states = min(own.states, PHONE_STATES if self.lexicon else PART_STATES)
        return replace(
            own, states=states, unit_frames=PART_FRAMES, stack=4, garbage=True, starter=False
        )

    def fit(
        self, data: LabelledFrames, earlier: Scorer | None = None, rate: int | None = None
    ) -> Scorer:
        """A network for audio of some `rate` builds on a packaged one, which reads no deltas."""
        if not isinstance(self.backend, str):
            return self.backend(data)
        if isinstance(earlier, Backend):
            return earlier.refitted(data, self.options)
        if rate and self.defaults.starter and not (self.deltas or self.from_scratch):
            starter = cast(Backend, load_model(starter_path(rate)).scorer)
            return starter.transferred(data, self.options)
        return backend_class(self.backend).fit(data, self.options)
