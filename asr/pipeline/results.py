"""What recognition returns. Times are in seconds from the start of the utterance."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Status = Literal["ok", "rejected", "no-path", "error"]


class Word(NamedTuple):
    word: str
    start: float
    end: float
    confidence: float

    def shifted(self, seconds: float) -> "Word":
        return self._replace(start=round(self.start + seconds, 3), end=round(self.end + seconds, 3))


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
    confidence: float = 0.0
    cost: float | None = None  # of the best path: acoustics, durations and grammar together
    tags: tuple[str, ...] = ()
    nbest: tuple[Alternative, ...] = ()
    reason: str | None = None

    @property
    def text(self) -> str:
        return " ".join([word.word for word in self.words])

    @property
    def failed(self) -> bool:
        return self.status in ("no-path", "error")

    def as_dict(self) -> dict[str, Any]:
        always = {
            "id": self.id,
            "status": self.status,
            "text": self.text,
            "confidence": self.confidence,
            "words": [word._asdict() for word in self.words],
        }
        nbest = [alternative._asdict() for alternative in self.nbest]
        extra = {"cost": self.cost, "tags": self.tags, "nbest": nbest, "reason": self.reason}
        return always | {name: value for name, value in extra.items() if value or value == 0}
