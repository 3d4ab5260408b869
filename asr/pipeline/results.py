"""What recognition returns. Times are in seconds from the start of the recording or stream."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any, Literal, NamedTuple

Status = Literal["ok", "rejected", "no-path", "no-input", "error"]


class Word(NamedTuple):
    word: str
    start: float
    end: float
    confidence: float


class Slot(NamedTuple):
    value: Any
    start: float
    end: float
    confidence: float


class Phone(NamedTuple):
    phone: str
    start: float
    end: float
    confidence: None = None


class Alternative(NamedTuple):
    text: str
    cost: float


@dataclass(frozen=True)
class Result:
    """Only an `ok` result has words. `reason` says why there was no path, or what the error is."""

    id: str
    status: Status
    words: tuple[Word, ...] = ()
    confidence: float = 0.0  # the chance that all of the best sentence is right
    cost: float | None = None  # of the best path: acoustics, durations and grammar together
    tags: tuple[str, ...] = ()
    nbest: tuple[Alternative, ...] = ()
    reason: str | None = None
    intent: str | None = None
    slots: Mapping[str, Slot] = field(default_factory=dict, hash=False)
    guess: str | None = None  # the best sentence, if it was rejected
    utterances: tuple["Result", ...] = ()  # if the recording holds several accepted ones

    @classmethod
    def of_utterances(cls, name: str, parts: Sequence["Result"]) -> "Result":
        """A recording's accepted utterances in turn, or else the one that came nearest."""
        if len(accepted := tuple(part for part in parts if part.status == "ok")) < 2:
            nothing = cls(name, "rejected")
            return replace(max(accepted or parts, key=_confidence, default=nothing), id=name)
        return cls(
            name,
            "ok",
            tuple(word for part in accepted for word in part.words),
            round(prod(map(_confidence, accepted)), 3),
            round(sum(part.cost or 0.0 for part in accepted), 3),
            tuple(tag for part in accepted for tag in part.tags),
            utterances=accepted,
        )

    @property
    def text(self) -> str:
        return " ".join([word.word for word in self.words])

    @property
    def failed(self) -> bool:
        return self.status in ("no-path", "error")

    def retimed(self, clock: Callable[[float], float]) -> "Result":
        """With each time turned into another, as when the audio was a part of something longer."""

        def moved(span: Any) -> Any:
            start, end = clock(span.start + 1e-6), clock(max(span.end - 1e-6, span.start + 1e-6))
            return span._replace(start=round(start, 3), end=round(end, 3))

        slots = {name: moved(slot) for name, slot in self.slots.items()}
        return replace(self, words=tuple(map(moved, self.words)), slots=slots)

    def as_dict(self) -> dict[str, Any]:
        always = {
            "id": self.id,
            "status": self.status,
            "text": self.text,
            "confidence": self.confidence,
            "words": [word._asdict() for word in self.words],
        }
        extra = {
            "cost": self.cost,
            "tags": self.tags,
            "intent": self.intent,
            "slots": {name: slot._asdict() for name, slot in self.slots.items()},
            "guess": self.guess,
            "nbest": [alternative._asdict() for alternative in self.nbest],
            "utterances": [part.as_dict() for part in self.utterances],
            "reason": self.reason,
        }
        return always | {name: value for name, value in extra.items() if value or value == 0}


def _confidence(result: Result) -> float:
    return result.confidence
