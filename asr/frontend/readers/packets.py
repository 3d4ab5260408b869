"""Decoding one container's packets with PyAV, and noticing when some are missing."""

from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

from asr.errors import InputError
from asr.formats.audio_names import ID3_TAG
from asr.formats.text import StrPath
from asr.formats.wav import is_placeholder
from asr.frontend.readers.parts import Part
from asr.frontend.readers.reader import TRUNCATED

LONGEST_GAP = 0.15  # seconds that may be missing: a codec's padding, or a damaged packet
# Playlists are left out, since they would make FFmpeg open other files and addresses.
_CONTAINERS = "aac,aiff,amr,asf,au,caf,flac,matroska,mov,mp3,nistsphere,ogg,shn,w64,wav,ircam,voc"


class UnknownFormat(InputError):
    """FFmpeg cannot make sense of the file's header."""


class Place(NamedTuple):
    """What tells a packet from the others."""

    time: int  # in the stream's own unit
    byte: int | None


def decode_part(
    path: StrPath, part: Part, start: Place | None = None, lead_in: Place | None = None
) -> Generator[tuple[Place | None, Any], None, None]:
    """The frames from the packet at `start` on. A packet's first frame comes with its place."""
    import av

    options = {"format_whitelist": _CONTAINERS}
    # Before version 19, PyAV refuses tags that are not UTF-8 unless it is told otherwise.
    lenient: Any = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    try:
        container = av.open(part, "r", container_options=options, **lenient)
    except av.FFmpegError:
        part.seek(0)
        if ID3_TAG.match(part.read(10)) and not part.is_whole_file:
            return  # a second tag, with no audio of its own
        cause = "is truncated or damaged, or is not WAV, FLAC, Ogg, MP3, m4a or other known audio"
        raise UnknownFormat(path, f"{cause}; copy or export it again") from None
    with container:
        if not container.streams.audio or not container.streams.audio[0].codec_context:
            raise InputError(path, "has no audio track that can be decoded")
        stream = container.streams.audio[0]
        try:
            if lead_in:
                container.seek(lead_in.time, stream=stream)
            for place, frame in _frames(path, container, stream, None if lead_in else len(part)):
                if start and place == start:
                    start = None
                if start is None:
                    yield place, frame
                elif lead_in and place and place.time > start.time:
                    break
        except av.FFmpegError:
            if start is None or not lead_in:
                raise InputError(path, TRUNCATED) from None
    if start and lead_in:  # the format does not allow exact seeking
        part.seek(0)
        yield from decode_part(path, part, start)


def _frames(
    path: StrPath, container: Any, stream: Any, size: int | None
) -> Iterator[tuple[Place | None, Any]]:
    """Given the container's `size` in bytes, it also checks that the audio is all there."""
    import av

    # In AMR's pauses, packets stand for comfort noise, which older FFmpeg does not make.
    has_pauses = stream.codec_context.name.startswith("amr")
    unit, gap, end = float(stream.time_base), 0.0, 0
    first_byte = None
    for packet in container.demux(stream):
        try:
            frames, gap = packet.decode(), 0.0
        except av.FFmpegError:
            seconds = (packet.duration or 0) * unit
            gap += seconds
            if gap > LONGEST_GAP and not has_pauses:
                raise InputError(path, TRUNCATED) from None
            frames = _silence(stream, seconds)
        # FFmpeg fits these formats' length to the file, and flags the packet that was cut.
        if packet.is_corrupt and container.format.name in ("w64", "caf"):
            raise InputError(path, TRUNCATED)
        first_byte = packet.pos if first_byte is None else first_byte
        place = None if packet.pts is None else Place(packet.pts, packet.pos)
        end = place.time + (packet.duration or 0) if place else end
        for frame in frames:
            yield place, frame
            place = None
    if size is not None:
        missing = _stated_seconds(container, stream, size - (first_byte or 0)) - end * unit
        if missing > (0.001 if stream.codec_context.name.startswith("pcm") else LONGEST_GAP):
            raise InputError(path, TRUNCATED)


def _stated_seconds(container: Any, stream: Any, audio_bytes: int) -> float:
    """The length by the header, or 0 if it gives none."""
    import av

    if stream.duration:
        seconds = float(stream.duration * stream.time_base)
    else:
        seconds = (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0
    stated_bytes, name = seconds * (stream.codec_context.bit_rate or 0) / 8, container.format.name
    # Where these formats state no length, FFmpeg guesses one that fits the file's size.
    is_guess = name in ("mp3", "aac", "amr") and stated_bytes < 1.02 * audio_bytes + 100
    is_checked = name == "wav"  # by its header, before FFmpeg is asked
    return 0 if is_guess or is_checked or is_placeholder(stated_bytes) else seconds


def _silence(stream: Any, seconds: float) -> list[Any]:
    import av

    codec = stream.codec_context
    if not codec.format or not 0 < seconds <= 1 or not (count := round(seconds * codec.rate)):
        return []
    frame = av.AudioFrame(codec.format.name, codec.layout, count)
    frame.sample_rate = codec.rate
    for plane in frame.planes:
        plane.update(bytes(plane.buffer_size))
    return [frame]
