"""A finite-state speech recognizer: English from a grammar, any language from recordings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from asr.errors import AsrError

if TYPE_CHECKING:
    from asr.pipeline.results import Result, Word
    from asr.recognizer import Recognizer, train

__all__ = ["AsrError", "Recognizer", "Result", "Word", "train"]


def __getattr__(name: str) -> Any:
    """Imports on first use, which keeps `asr --help` quick."""
    if name not in __all__:
        raise AttributeError(f"module 'asr' has no attribute {name!r}")
    home = "asr.pipeline.results" if name in ("Result", "Word") else "asr.recognizer"
    return getattr(import_module(home), name)
