"""NIST's CTM format: one line `id channel start duration word [confidence]` for each word."""

import re
from collections.abc import Iterable
from urllib.parse import quote

Span = tuple[str, float, float, float | None]  # name, start and end in seconds, confidence


def format_ctm(utterance_id: str, spans: Iterable[Span]) -> str:
    """The lines of one utterance, each ended by a line break."""
    lines = []
    for name, start, end, confidence in spans:
        duration = round(end, 3) - round(start, 3)  # so that neighbours still meet after rounding
        tail = "" if confidence is None else f" {confidence:.3f}"
        lines.append(f"{_field(utterance_id)} 1 {start:.3f} {duration:.3f} {_field(name)}{tail}\n")
    return "".join(lines)


def _field(text: str) -> str:
    """White space would split the field, and `;;` would turn the line into a comment."""
    unsafe = r"\s|^;|%(?=[0-9A-F]{2})|[\udc80-\udcff]"  # the last are a file name's raw bytes
    return re.sub(unsafe, lambda found: quote(found[0], errors="surrogateescape"), text)
