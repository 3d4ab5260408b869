"""Scorers: from features to a cost for every frame and label."""

from importlib import import_module
from typing import TYPE_CHECKING

from asr.errors import AsrError

if TYPE_CHECKING:
    from asr.acoustic.scorer import Backend

# Each backend is the named class in the module of its own name.
BACKENDS = {
    "gaussian": "GaussianScorer",
    "mog": "MogScorer",
    "mlp": "MlpScorer",
    "vq": "VqScorer",
    "gmmhmm": "GmmHmmScorer",
}
DEFAULT_BACKEND = "mlp"


def backend_class(name: str) -> "type[Backend]":
    if name not in BACKENDS:
        raise AsrError(f"there is no backend {name!r}; choose from {', '.join(BACKENDS)}")
    return getattr(import_module(f"asr.acoustic.{name}"), BACKENDS[name])
