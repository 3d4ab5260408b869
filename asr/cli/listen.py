"""`asr listen`"""

import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from asr.cli import options
from asr.errors import AsrError, InputError

if TYPE_CHECKING:
    import numpy as np

    from asr.frontend.pcm import PcmFormat
    from asr.pipeline.results import Result
    from asr.pipeline.spotting.wake import WakeStream
    from asr.pipeline.stream import Stream

PARTIAL_SECONDS = 0.25
AUDIBLE = 0.01  # of full scale
DOUBT_SECONDS = 10  # of raw input that is audible but gives no result, before its format is doubted
# Those of asr.frontend.pcm, which `asr --help` should not have to load.
ENCODINGS = "s16le s16be s24le s32le u8 s8 f32le f64le mulaw alaw"
NOTICES = {"rejected": "Speech was heard but rejected.", "no-input": "No command followed."}

Chunks = Generator[tuple["np.ndarray", int], None, None]  # samples and their rate


@click.command()
@click.argument("source", metavar="[-]", type=click.Choice(["-"]), required=False)
@options.model
@options.grammar
@options.lists
@options.lexicon
@click.option("--device", metavar="NAME", help="The microphone's number, or part of its name.")
@click.option("--list-devices", is_flag=True, help="List the microphones, and stop.")
@click.option(
    "--rate",
    type=click.IntRange(8_000, 192_000),
    default=16_000,
    show_default=True,
    help="Samples a second.",
)
@click.option("--channels", type=click.IntRange(1, 256), default=1, show_default=True)
@click.option(
    "--encoding",
    type=click.Choice(ENCODINGS.split(), case_sensitive=False),
    default="s16le",
    show_default=True,
    help="Of raw input.",
)
@click.option("--pause", type=float, metavar="SECONDS", help="Silence that ends a whole sentence.")
@click.option("--wait", type=float, metavar="SECONDS", help="Silence that ends an unfinished one.")
@click.option("--timeout", type=float, metavar="SECONDS", help="The longest wait for speech.")
@options.wake
@options.sensitivity
@options.form("text", "json", "ctm")
@options.reject
@options.threshold
def listen(
    source: str | None,
    model: str | None,
    grammar: str | None,
    lists: dict[str, list[str]],
    lexicon: str | None,
    device: str | None,
    list_devices: bool,
    rate: int,
    channels: int,
    encoding: str,
    wake: tuple[str, ...],
    sensitivity: float,
    form: str,
    reject: bool,
    threshold: float | None,
    **endpointing: float | None,
) -> None:
    """Recognize the microphone, or standard input, as it arrives.

    With `-`, the input is a WAV stream, or raw PCM as --rate, --channels and --encoding say.
    On a terminal, the words so far are shown while you speak.
    """
    if list_devices:
        return _list_devices()
    if source and device:
        raise click.UsageError("give either - or --device")
    from asr.frontend.pcm import PcmFormat
    from asr.recognizer import Recognizer

    recognizer = Recognizer.load(model, grammar, lexicon=lexicon, lists=lists)
    given: dict[str, Any] = {
        name: seconds for name, seconds in endpointing.items() if seconds is not None
    }
    given |= {"reject": reject, "threshold": threshold, "sensitivity": sensitivity}
    start = partial(recognizer.stream, wake=wake or None, **given)
    display, wanted = Display(form, has_wake=bool(wake)), PcmFormat(rate, encoding, channels)
    start(rate=recognizer.model.rate)  # refuses faulty options and models before audio is awaited
    with closing(_piped(wanted, display) if source else _recorded(device, wanted)) as chunks:
        _follow(chunks, start, display)


class TimedOut(click.ClickException):
    """Ends the command, since nothing is left to wait for."""


class Display:
    """Results go to standard output, and all that is only for the speaker to standard error."""

    def __init__(self, form: str, has_wake: bool) -> None:
        self.form, self.has_wake, self.is_live = form, has_wake, sys.stderr.isatty()
        self.doubt = ""  # about the input's format, until it is voiced or a result dispels it

    def show(self, results: "Iterable[Result]") -> None:
        from asr.cli.printing import formatted

        for result in results:
            self.guess("")
            if result.status == "ok" or self.form == "json":
                click.echo(formatted(result, self.form), nl=False)
            if result.status == "ok":
                self.doubt = ""
            elif result.status == "no-input" and not self.has_wake:
                raise TimedOut(f"no speech was heard before the timeout. {self.doubt}".strip())
            else:
                self.warn(NOTICES.get(result.status, f"{result.reason}."))

    def warn(self, message: str) -> None:
        click.echo(f"{message} {self.doubt}".strip(), err=True)
        self.doubt = ""

    def guess(self, text: str) -> None:
        if self.is_live:
            click.echo(f"\r\033[K{text[-70:]}", err=True, nl=False)


def _follow(
    chunks: Chunks, start: "Callable[[int], Stream | WakeStream]", display: Display
) -> None:
    stream, failure, since_guess, audible = None, None, 0.0, 0.0
    unrecognized = "Sound was heard but rejected, as it does not seem to be speech."
    if display.has_wake:
        unrecognized = "Sound was heard, but no wake word so far."
    try:
        with suppress(KeyboardInterrupt):
            for samples, rate in chunks:
                stream = stream or start(rate)
                display.show(stream.feed(samples))
                since_guess += len(samples) / rate
                if display.is_live and since_guess >= PARTIAL_SECONDS:
                    awake = getattr(stream, "awake", None)
                    prompt = f"{awake.keyword}: " if awake else ""
                    display.guess(prompt + (guess.text if (guess := stream.partial()) else ""))
                    since_guess = 0
                if display.doubt and samples.std() > AUDIBLE:
                    audible += len(samples) / rate
                    if audible > DOUBT_SECONDS and not stream.partial():
                        display.warn(unrecognized)
    except AsrError as error:  # what was said before the input failed still counts
        failure = error
    display.show(stream.finish() if stream else [])
    if failure:
        raise failure
    if display.doubt and audible:
        display.warn(unrecognized)


def _piped(wanted: "PcmFormat", display: Display) -> Chunks:
    from asr.frontend.pcm import PcmDecoder

    if sys.stdin is None:
        raise InputError("standard input", "is closed")
    decoder, has_begun = PcmDecoder(wanted, "standard input"), False
    # read1 returns whatever has arrived, and does not wait for a full block.
    while chunk := sys.stdin.buffer.read1(1 << 14):  # type: ignore[union-attr]
        if len(samples := decoder.feed(chunk)):
            if not has_begun and decoder.format is wanted:
                display.doubt = (
                    f"The input was read as {wanted.rate} Hz, {wanted.encoding}, "
                    f"{wanted.channels} channel(s). If that rate or sample format is wrong, "
                    "set --rate, --encoding and --channels."
                )
            has_begun = True
            yield samples, decoder.format.rate


def _recorded(device: str | None, wanted: "PcmFormat") -> Chunks:
    from asr.frontend.microphone import Microphone

    with Microphone(device, wanted.rate, wanted.channels) as microphone:
        click.echo(f"Listening to {microphone.device.name}; Ctrl-C stops.", err=True)
        for samples in microphone:
            yield samples, microphone.rate


def _list_devices() -> None:
    from asr.frontend.microphone import input_devices

    for device in (devices := input_devices()):
        default = "\tdefault" * device.is_default
        click.echo(f"{device.number}\t{device.name}\t{device.rate} Hz{default}")
    if not devices:
        click.echo("No microphone was found.", err=True)
