"""`asr listen`"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from asr.cli import options
from asr.errors import AsrError

if TYPE_CHECKING:
    from asr.pipeline.results import Result

CHUNK_SECONDS, PARTIAL_SECONDS = 0.05, 0.25


@click.command()
@click.argument("source", metavar="[-]", type=click.Choice(["-"]), required=False)
@options.model
@options.grammar
@options.lexicon
@click.option(
    "--rate",
    type=click.IntRange(8_000, 192_000),
    default=16_000,
    show_default=True,
    help="Samples a second.",
)
@options.form("text", "json", "ctm")
@options.reject
@options.threshold
def listen(
    source: str | None,
    model: str | None,
    grammar: str | None,
    lexicon: str | None,
    rate: int,
    form: str,
    reject: bool,
    threshold: float | None,
) -> None:
    """Recognize the microphone, or raw PCM, as it arrives.

    With `-`, standard input is 16-bit little-endian mono. On a terminal, the words so far are
    shown while you speak.
    """
    from asr.cli.printing import formatted
    from asr.recognizer import Recognizer

    stream = Recognizer.load(model, grammar, lexicon=lexicon).stream(
        rate, reject=reject, threshold=threshold
    )
    live, frames = sys.stderr.isatty(), round(CHUNK_SECONDS * rate)

    def show(results: "Iterable[Result]") -> None:
        for result in results:
            if live:
                click.echo("\r\033[K", err=True, nl=False)
            if result.status == "ok" or form == "json":
                click.echo(formatted(result, form), nl=False)

    with suppress(KeyboardInterrupt):
        for number, chunk in enumerate(
            _piped(rate, frames) if source else _microphone(rate, frames)
        ):
            show(stream.feed(chunk))
            if live and number % round(PARTIAL_SECONDS / CHUNK_SECONDS) == 0:
                guess = stream.partial()
                click.echo(f"\r\033[K{guess.text[-70:] if guess else ''}", err=True, nl=False)
    show(stream.finish())


def _piped(rate: int, frames: int) -> Iterator[bytes]:
    first = sys.stdin.buffer.read(2 * frames)
    if first[:4] in (b"RIFF", b"fLaC", b"OggS", b"NIST"):
        raise AsrError(
            "standard input is an audio file, not raw PCM; use `asr decode`, or convert it: "
            f"sox FILE -t raw -r {rate} -c 1 -b 16 -e signed -"
        )
    yield first
    yield from iter(lambda: sys.stdin.buffer.read(2 * frames), b"")


def _microphone(rate: int, frames: int) -> Iterator[bytes]:
    from queue import SimpleQueue

    try:
        import sounddevice
    except (ImportError, OSError) as error:
        remedy = "pip install 'fsm-asr[microphone]', and on Linux the PortAudio library"
        raise AsrError(f"no microphone support ({error}); {remedy}") from None
    chunks: SimpleQueue[bytes] = SimpleQueue()  # so that nothing is lost while we decode
    try:
        with sounddevice.RawInputStream(
            rate,
            frames,
            channels=1,
            dtype="int16",
            callback=lambda data, *_: chunks.put(bytes(data)),
        ):
            click.echo("Listening; Ctrl-C stops.", err=True)
            yield from iter(chunks.get, b"")
    except sounddevice.PortAudioError as error:
        raise AsrError(f"the microphone cannot be opened: {error}") from None
