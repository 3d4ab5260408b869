"""`asr serve`"""

from importlib.util import find_spec

import click

from asr.cli import options
from asr.errors import AsrError


@click.command()
@click.option(
    "--uri",
    metavar="ADDRESS",
    default="tcp://127.0.0.1:10300",
    show_default=True,
    help="Where to listen. The protocol has no authentication.",
)
@options.model
@options.grammar
@options.lists
@options.lexicon
@options.wake
@options.sensitivity
@click.option("--language", metavar="CODE", default="en", show_default=True, help="To announce.")
@options.reject
@options.threshold
def serve(
    uri: str,
    model: str | None,
    grammar: str | None,
    lists: dict[str, list[str]],
    lexicon: str | None,
    wake: tuple[str, ...],
    sensitivity: float,
    language: str,
    reject: bool,
    threshold: float | None,
) -> None:
    """Serve speech to text and wake words over the Wyoming protocol."""
    if not find_spec("wyoming"):
        raise AsrError("the server needs `pip install 'fsm-asr[server]'`")
    from asr.recognizer import Recognizer
    from asr.server.network import address_of, run
    from asr.server.service import Service

    address_of(uri)
    recognizer = Recognizer.load(model, grammar, lexicon=lexicon, lists=lists)
    spotter = recognizer.spotter(wake, sensitivity=sensitivity) if wake else None
    service = Service(recognizer, spotter, language, reject=reject, threshold=threshold)
    run(service, uri, lambda address: click.echo(f"Serving on {address}", err=True))
