"""The word accuracy report as one self-contained web page."""

from collections.abc import Callable, Mapping
from pathlib import Path

from asr.formats.output import atomic_write
from asr.formats.text import StrPath
from asr.report.accuracy import Score, ScoredSentence
from asr.report.clip import Clip, sound_address, spectrogram_address
from asr.report.confusion import confusion_matrix
from asr.report.text import describe, percent, summary_rows, unmatched_notes, verdicts

__all__ = ["Clip", "write_html"]

CLIPS = 6


def write_html(
    path: StrPath,
    scores: Mapping[str, Score],
    listen: Callable[[str], Clip | None] | None = None,
) -> None:
    """Write the page. `listen` is asked for the first system's worst few utterances."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("page")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"describe": describe, "percent": percent, "thousands": "{:,}".format}
    first = next(iter(scores.values()))
    heard = [(result, listen(result.id)) for result in _worst_first(first)[:CLIPS] if listen]
    page = environment.get_template("report.html").stream(
        scores=scores,
        clips=[(result, clip) for result, clip in heard if clip and len(clip.samples)],
        speakers=sorted(first.by_speaker, key=lambda name: -first.by_speaker[name].wer),
        verdicts=list(verdicts(scores)),
        summary_rows=summary_rows,
        unmatched_notes=unmatched_notes,
        confusion_matrix=confusion_matrix,
        worst_first=_worst_first,
        sound_address=sound_address,
        spectrogram_address=spectrogram_address,
    )
    page.enable_buffering(1000)
    with atomic_write(path) as file:
        page.dump(file, "utf-8", errors="replace")  # a file name may not be valid Unicode


def _worst_first(score: Score) -> list[ScoredSentence]:
    return sorted(score.wrong, key=lambda result: (-result.errors, len(result.reference)))
