"""One client's conversation: an event in, and the events that answer it out."""

import numpy as np
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.event import Event, Eventable
from wyoming.info import Describe
from wyoming.ping import Ping, Pong
from wyoming.wake import Detect, Detection, NotDetected

from asr.errors import AsrError
from asr.frontend.pcm import MOST_CHANNELS, PcmFormat, decode_pcm
from asr.frontend.samples import Resampler, RunningMix, check_rate_range, to_float
from asr.pipeline.scoring import check_rate
from asr.pipeline.spotting.spotter import Hit
from asr.server.service import Service

LONGEST_SECONDS = 60  # of the audio for one transcript
ENCODINGS = {1: "u8", 2: "s16le", 3: "s24le", 4: "s32le"}  # by width, as in a WAV file


class Session:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._wanted: list[str] = []  # wake words, from a `detect` until the next `transcribe`
        self._request: _Transcription | _Detection | None = None

    def answer(self, event: Event) -> list[Eventable]:
        """Raises `AsrError` if the client is at fault. Unknown events are dropped."""
        if AudioChunk.is_type(event.type):
            self._request = self._request or self._begin()
            return self._request.feed(event)
        if AudioStop.is_type(event.type):
            request, self._request = self._request or self._begin(), None
            return request.finish()
        if AudioStart.is_type(event.type):
            self._request = self._begin()
        elif Transcribe.is_type(event.type):
            self._wanted, self._request = [], None
        elif Detect.is_type(event.type):
            self._wanted, self._request = self._service.wake_words(event.data.get("names")), None
        elif Describe.is_type(event.type):
            return [self._service.info()]
        elif Ping.is_type(event.type):
            return [Pong(Ping.from_event(event).text)]
        return []

    def _begin(self) -> "_Transcription | _Detection":
        service = self._service
        return _Detection(service, self._wanted) if self._wanted else _Transcription(service)


class _Audio:
    """From chunks in any one format to mono samples at the model's rate."""

    def __init__(self, service: Service) -> None:
        self._model, self._rest = service.recognizer.model, b""
        self._format: PcmFormat | None = None

    def feed(self, event: Event) -> np.ndarray:
        form = _format_of(event)
        if self._format is None:
            check_rate_range(form.rate, "the audio")
            check_rate(self._model, form.rate, "the audio")
            self._format, self._mix = form, RunningMix(form.channels, form.rate)
            self._resample = Resampler(form.rate, self._model.rate)
        elif form != self._format:
            raise AsrError("the audio's format changes midway; send audio-start first")
        data = self._rest + (event.payload or b"")
        whole = len(data) - len(data) % form.frame_bytes
        self._rest = data[whole:]
        return self._resample(
            self._mix(to_float(decode_pcm(data[:whole], form.encoding, form.channels)))
        )

    def finish(self) -> np.ndarray:
        nothing = np.empty(0, np.float32)
        return self._resample(nothing, last=True) if self._format else nothing


class _Transcription:
    """The client finds the end of the command, so the audio is decoded whole, as a file is."""

    def __init__(self, service: Service) -> None:
        self._service, self._audio, self._samples = service, _Audio(service), bytearray()
        self._rate = service.recognizer.model.rate

    def feed(self, event: Event) -> list[Eventable]:
        self._samples += self._audio.feed(event).tobytes()
        if len(self._samples) > 4 * LONGEST_SECONDS * self._rate:
            raise AsrError(f"a transcript is of at most {LONGEST_SECONDS} s of audio")
        return []

    def finish(self) -> list[Eventable]:
        samples = np.frombuffer(self._samples + self._audio.finish().tobytes(), np.float32)
        text = self._service.transcribe(samples, self._rate)
        return [Transcript(text, language=self._service.language)]


class _Detection:
    def __init__(self, service: Service, wanted: list[str]) -> None:
        assert service.spotter
        self._audio, self._wanted, self._has_detected = _Audio(service), wanted, False
        self._stream = service.spotter.stream(service.recognizer.model.rate)
        self._timestamp: int | None = None  # of the latest chunk, on the client's clock

    def feed(self, event: Event) -> list[Eventable]:
        stamp = event.data.get("timestamp")
        self._timestamp = stamp if isinstance(stamp, int) else None
        return self._detections(self._stream.feed(self._audio.feed(event)))

    def finish(self) -> list[Eventable]:
        found = self._detections(self._stream.feed(self._audio.finish()) + self._stream.finish())
        return found if self._has_detected else [NotDetected()]

    def _detections(self, hits: list[Hit]) -> list[Eventable]:
        hits = [hit for hit in hits if hit.keyword in self._wanted]
        self._has_detected |= bool(hits)
        stamp = self._timestamp
        return [Detection(h.keyword, round(1000 * h.end) if stamp is None else stamp) for h in hits]


def _format_of(event: Event) -> PcmFormat:
    rate, width, channels = values = [event.data.get(n) for n in ("rate", "width", "channels")]
    if not (isinstance(rate, int) and isinstance(width, int) and isinstance(channels, int)):
        raise AsrError(f"rate, width and channels are whole numbers, not {values!r:.80}")
    if width not in ENCODINGS or not 1 <= channels <= MOST_CHANNELS:
        raise AsrError(f"audio has a width of 1 to 4 bytes, and 1 to {MOST_CHANNELS} channels")
    return PcmFormat(rate, ENCODINGS[width], channels)
