"""Live samples from an input device, through PortAudio."""

import threading
from collections.abc import Iterator
from itertools import product
from queue import Empty, Full, Queue
from typing import Any, NamedTuple, Self

import numpy as np

from asr.errors import AsrError, warn
from asr.frontend.pcm import decode_pcm
from asr.frontend.samples import RunningMix, to_float

CHUNK_SECONDS = 0.05
BACKLOG_SECONDS = 60  # this much audio is kept while the reader is busy
STALL_SECONDS = 3.0  # some drivers never report a lost device, so a stall this long counts


class Device(NamedTuple):
    number: int
    name: str
    rate: int
    channels: int
    is_default: bool


def input_devices() -> list[Device]:
    sounddevice = _sounddevice()
    default = sounddevice.default.device[0]
    return [
        Device(number, each["name"], round(each["default_samplerate"]), channels, number == default)
        for number, each in enumerate(sounddevice.query_devices())
        if (channels := each["max_input_channels"])
    ]


def find_device(wanted: str | None) -> Device:
    """By its number, its name or a part of that. None is the system's default."""
    if not (devices := input_devices()):
        raise AsrError("no microphone was found")
    if wanted is None:
        return next((device for device in devices if device.is_default), devices[0])
    found = [device for device in devices if wanted in (str(device.number), device.name)]
    if not found and not wanted.isdigit():
        found = [device for device in devices if wanted.casefold() in device.name.casefold()]
    # Windows lists one microphone under the same name for each of its audio systems.
    if len({device.name for device in found}) != 1:
        choices = ", ".join(f"{device.number} ({device.name})" for device in found or devices)
        cause = "several microphones match" if found else "no microphone matches"
        raise AsrError(f"{cause} {wanted!r}; choose from {choices}")
    return found[0]


class Microphone:
    """Iterate over it for mono float32 chunks at `rate`: the wanted one if the device has it."""

    def __init__(self, device: str | None = None, rate: int = 16_000, channels: int = 1) -> None:
        self.device, self._overflowed = find_device(device), False
        self._chunks: Queue[bytes] = Queue(round(BACKLOG_SECONDS / CHUNK_SECONDS))
        sounddevice, errors = _sounddevice(), []
        rates = dict.fromkeys([rate, self.device.rate, 48_000, 44_100])
        for settings in product(rates, [channels, min(self.device.channels, 2)]):
            self.rate, self._channels = settings
            try:
                self._stream = sounddevice.RawInputStream(
                    self.rate,
                    round(CHUNK_SECONDS * self.rate),
                    device=self.device.number,
                    channels=self._channels,
                    dtype="int16",
                    callback=self._receive,
                )
                return
            except sounddevice.PortAudioError as error:
                errors.append(error)
        raise AsrError(f"the microphone {self.device.name} cannot be opened: {errors[0]}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Closing a device that has gone can block for ever.
        closing = threading.Thread(target=self._stream.close, daemon=True)
        closing.start()
        closing.join(STALL_SECONDS)

    def __iter__(self) -> Iterator[np.ndarray]:
        try:
            self._stream.start()
        except _sounddevice().PortAudioError as error:
            raise AsrError(f"the microphone {self.device.name} cannot start: {error}") from None
        mix, quiet_until, elapsed = RunningMix(self._channels, self.rate), 0.0, 0.0
        while True:
            try:
                data = self._chunks.get(timeout=STALL_SECONDS)
            except Empty:
                cause = "has stopped sending audio; is it unplugged?"
                raise AsrError(f"the microphone {self.device.name} {cause}") from None
            elapsed += CHUNK_SECONDS
            if self._overflowed and elapsed > quiet_until:
                self._overflowed, quiet_until = False, elapsed + 10
                message = "Input overflow: some audio was lost, because the machine is too busy."
                warn(message)
            yield mix(to_float(decode_pcm(data, "s16le", self._channels)))

    def _receive(self, data: Any, frames: int, time: Any, status: Any) -> None:
        """Runs on PortAudio's thread, which must never wait."""
        if status and status.input_overflow:
            self._overflowed = True
        try:
            self._chunks.put_nowait(bytes(data))
        except Full:
            self._overflowed = True


def _sounddevice() -> Any:
    try:
        import sounddevice
    except (ImportError, OSError) as error:
        remedy = "pip install 'fsm-asr[microphone]', and on Linux the PortAudio library"
        raise AsrError(f"no microphone support ({error}); {remedy}") from None
    return sounddevice
