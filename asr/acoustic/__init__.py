"""Scorers: from features to a cost for every frame and label."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

from asr.errors import AsrError

if TYPE_CHECKING:
    from asr.acoustic.scorer import Backend, StoredScorer

# Each scorer is the named class in the module of its own name.
BACKENDS = {
    "gaussian": "GaussianScorer",
    "mog": "MogScorer",
    "mlp": "MlpScorer",
    "vq": "VqScorer",
    "gmmhmm": "GmmHmmScorer",
}
# These are stored in models, but `asr train` does not make them.
PRETRAINED = {"ctc": "CtcScorer", "transformer": "TransformerScorer"}
DEFAULT_BACKEND = "mlp"


def backend_class(name: str) -> "type[Backend]":
    if name not in BACKENDS:
        raise AsrError(f"there is no backend {name!r}; choose from {', '.join(BACKENDS)}")
    return cast("type[Backend]", scorer_class(name))


def scorer_class(name: str) -> "type[StoredScorer]":
    title = (BACKENDS | PRETRAINED)[name]
    return getattr(import_module(f"asr.acoustic.{name}"), title)


def scorer_name(scorer: object) -> str | None:
    """None for a scorer that is not in the registry."""
    names = (
        name for name, title in (BACKENDS | PRETRAINED).items() if type(scorer).__name__ == title
    )
    return next(names, None)
