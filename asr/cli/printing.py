"""Results as lines of output."""

import json
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from asr.pipeline.results import Result

LINE_BREAKS = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})


def formatted(result: "Result", form: str) -> str:
    """Ends with a line break. An n-best list in text has a line for each entry, with its cost."""
    if form == "json":
        return json.dumps(result.as_dict(), ensure_ascii=False) + "\n"
    if form == "ctm":
        from asr.formats.ctm import format_ctm

        return format_ctm(result.id, result.words)
    name = result.id.translate(LINE_BREAKS)
    if form == "trn":
        return f"{result.text} ({name})\n".lstrip()
    if result.nbest:
        return "".join(f"{name}\t{text}\t{cost}\n" for text, cost in result.nbest)
    return f"{name}\t{result.text}\n"


def complain(name: str, reason: object) -> None:
    text = str(reason) if str(reason).startswith(f"{name}:") else f"{name}: {reason}"
    print(text.translate(LINE_BREAKS), file=sys.stderr)


def rejection(result: "Result") -> str:
    nearest = f" (nearest: {result.guess}, at {result.confidence})" if result.guess else ""
    return f"rejected{nearest}; --no-reject forces a choice"
