"""The transducers as a folder of AT&T text, to be read, drawn, edited and searched."""

import hashlib
import json
import math
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from asr.errors import InputError, OptionError
from asr.formats.output import atomic_write, make_folder, write_text
from asr.formats.symbols import EPSILON, format_symbols, read_symbols
from asr.formats.text import StrPath, read_text
from asr.frontend.spectra import HOP_SECONDS
from asr.graph.binary import to_fst, to_graph, trimmed
from asr.graph.binding import arcsort
from asr.graph.compiled import Graph
from asr.graph.compose import Composer, compose
from asr.graph.cycles import check_no_negative_cycle
from asr.graph.openfst import format_fst, read_fst

PARTS, WHOLE = ("duration.txt", "pronunciation.txt", "grammar.txt"), "recognizer.txt"
NOTES = "graph.json"  # the frame length, and digests that tell which files were edited
MOST_DRAWN_STATES = 300


class GraphFolder(NamedTuple):
    graph: Graph
    phones: list[str]
    words: list[str]
    frame_seconds: float


def write_folder(
    path: StrPath,
    composer: Composer,
    grammar: Graph,
    words: Sequence[str],
    frame_seconds: float,
    drawing: str | None = None,
) -> list[str]:
    """`drawing` is dot, svg, png or pdf. Returns the files that were too large to draw."""
    if drawing not in (None, "dot") and not shutil.which("dot"):
        raise OptionError("pictures need Graphviz's `dot`; install it, or draw as dot", "draw")
    folder, phones, undrawn = make_folder(path), composer.symbols, []
    if edited := ", ".join(sorted(_edited(folder, _read_notes(folder / NOTES)[1]))):
        raise InputError(path, f"your own {edited} would be lost; choose another folder")
    machines = (
        (to_graph(composer.durations), phones, phones),
        (to_graph(composer.pronunciations), phones, words),
        (grammar, words, words),
        (composer.compose(grammar), phones, words),
    )
    write_text(folder / "phones.syms", format_symbols(phones))
    write_text(folder / "words.syms", format_symbols(words))
    for name, (graph, inputs, outputs) in zip((*PARTS, WHOLE), machines, strict=True):
        write_text(folder / name, format_fst(graph, inputs, outputs))
        if drawing and len(graph.finals) > MOST_DRAWN_STATES:
            undrawn.append(name)
        elif drawing:
            _draw(graph, inputs, outputs, (folder / name).with_suffix(f".{drawing}"))
    digests = {name: _digest(folder / name) for name in (*PARTS, WHOLE)}
    write_text(folder / NOTES, json.dumps({"frame_seconds": frame_seconds, "digests": digests}))
    return undrawn


def read_folder(path: StrPath) -> GraphFolder:
    """The composition of the three parts, unless it is `recognizer.txt` that was edited."""
    folder = Path(path)
    phones, words = read_symbols(folder / "phones.syms"), read_symbols(folder / "words.syms")
    frame_seconds, digests = _read_notes(folder / NOTES)
    edited = _edited(folder, digests) if digests else set()
    if WHOLE in edited and len(edited) > 1:
        others = ", ".join(sorted(edited - {WHOLE}))
        raise InputError(path, f"both {WHOLE} and {others} were edited; remove the one not meant")
    complete = all((folder / name).exists() for name in PARTS)
    if (folder / WHOLE).exists() and (WHOLE in edited or not complete):
        return GraphFolder(read_fst(folder / WHOLE, phones, words), phones, words, frame_seconds)
    durations = arcsort(to_fst(read_fst(folder / PARTS[0], phones, phones)), "olabel")
    pronunciations = arcsort(to_fst(read_fst(folder / PARTS[1], phones, words)), "olabel")
    grammar = to_fst(read_fst(folder / PARTS[2], words))
    if (graph := trimmed(compose(durations, pronunciations, grammar))) is None:
        raise InputError(path, "its three transducers have no path in common")
    check_no_negative_cycle(graph, path)
    return GraphFolder(graph, phones, words, frame_seconds)


def _edited(folder: Path, digests: dict[str, str]) -> set[str]:
    """The transducers that are not as they were written."""
    present = (name for name in (*PARTS, WHOLE) if (folder / name).is_file())
    return {name for name in present if _digest(folder / name) != digests.get(name)}


def _read_notes(path: Path) -> tuple[float, dict[str, str]]:
    if not path.exists():
        return HOP_SECONDS, {}
    try:
        notes = json.loads(read_text(path))
        return float(notes["frame_seconds"]), {n: notes["digests"][n] for n in (*PARTS, WHOLE)}
    except (ValueError, LookupError, TypeError):
        raise InputError(path, "is damaged; remove it, or write the folder again") from None


def _digest(path: Path) -> str:
    """Of the fields alone, so that an editor's line ends and spacing are no edit."""
    return hashlib.sha256(" ".join(read_text(path).split()).encode()).hexdigest()


def _dot(graph: Graph, inputs: Sequence[str], outputs: Sequence[str]) -> str:
    """Graphviz's text for a picture in the style of `fstdraw`."""

    def label(text: object, cost: float) -> str:
        escaped = str(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        return f'label="{escaped}/{cost:.3g}"' if 0 < abs(cost) < math.inf else f'label="{escaped}"'

    lines = ["digraph FST {", "rankdir=LR"]
    for state, cost in enumerate(graph.finals):
        shape = "doublecircle" if cost < math.inf else "circle"
        style = "bold" if state == graph.start else "solid"
        lines.append(f"{state} [{label(state, cost)}, shape={shape}, style={style}]")
    inputs, outputs = [EPSILON, *inputs], [EPSILON, *outputs]
    for source, target, read, written, cost in zip(
        graph.sources, graph.targets, graph.labels, graph.words, graph.costs, strict=True
    ):
        lines.append(f"{source} -> {target} [{label(f'{inputs[read]}:{outputs[written]}', cost)}]")
    return "\n".join([*lines, "}\n"])


def _draw(graph: Graph, inputs: Sequence[str], outputs: Sequence[str], path: Path) -> None:
    picture = _dot(graph, inputs, outputs).encode()
    if path.suffix != ".dot":
        command = ["dot", f"-T{path.suffix[1:]}"]
        picture = subprocess.run(command, input=picture, capture_output=True, check=True).stdout
    with atomic_write(path) as file:
        file.write(picture)
