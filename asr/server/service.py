"""What the server offers: one recognizer, which all clients share, and its description."""

from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
from wyoming.info import AsrModel, AsrProgram, Attribution, Info, WakeModel, WakeProgram

from asr.errors import AsrError
from asr.pipeline.spotting.spotter import Spotter
from asr.recognizer import Recognizer

NAME = "fsm-asr"


class Service:
    def __init__(
        self,
        recognizer: Recognizer,
        spotter: Spotter | None = None,
        language: str = "en",
        *,
        reject: bool = True,
        threshold: float | None = None,
    ) -> None:
        self.recognizer, self.spotter, self.language = recognizer, spotter, language
        self._reject, self._threshold = reject, threshold
        # The searches are prepared at their first use, which no client should have to wait for.
        rate = recognizer.model.rate
        self.transcribe(np.random.default_rng(0).normal(0, 0.01, rate), rate)

    def transcribe(self, samples: np.ndarray, rate: int) -> str:
        """In lower case; empty if the speech is rejected, or if a wildcard has swallowed a slot."""
        if not len(samples):
            return ""
        options: dict[str, Any] = {"reject": self._reject, "threshold": self._threshold}
        result = self.recognizer.decode(samples, rate, **options)
        # The client gets only the text, and without the wildcard's words that is another sentence.
        is_whole = all(slot.value != "" for slot in result.slots.values())
        return result.text.lower() if is_whole else ""

    def wake_words(self, names: object) -> list[str]:
        """Those that a client names, or all if it names none."""
        known = self.spotter.keywords if self.spotter else []
        if not known:
            raise AsrError("this server has no wake word; start it with --wake PHRASE")
        if names and not (isinstance(names, list) and all(name in known for name in names)):
            raise AsrError(f"the wake words of this server are {known}")
        return names if names and isinstance(names, list) else known

    def info(self) -> Info:
        languages, keywords = [self.language], self.spotter.keywords if self.spotter else []
        model = AsrModel(**_artifact(NAME), languages=languages)
        wake = [WakeModel(**_artifact(k), languages=languages, phrase=k) for k in keywords]
        # The front end sets the level itself, and noise reduction distorts speech.
        raw: dict[str, Any] = {
            "prefers_auto_gain_enabled": False,
            "prefers_noise_reduction_enabled": False,
        }
        return Info(
            asr=[AsrProgram(**_artifact(NAME), models=[model], **raw)],
            wake=[WakeProgram(**_artifact(NAME), models=wake)] if wake else [],
        )


@cache
def _artifact(name: str) -> dict[str, Any]:
    about = {"attribution": Attribution(NAME, ""), "installed": True, "version": version(NAME)}
    return {"name": name, "description": name, **about}
