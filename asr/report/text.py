"""The word accuracy report as plain text."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from asr.report.accuracy import Pair, Score, ScoredSentence, compare

CONFUSIONS_SHOWN = 10
IDS_SHOWN = 10
LINE_WIDTH = 90


def format_report(scores: Mapping[str, Score]) -> str:
    """One system's report, or several side by side. It does not end with a line break."""
    sections = [_summary(scores), _notes(scores), _comparisons(scores)]
    sections += [_speakers(scores), _confusions(scores)]
    for name, score in scores.items():
        if score.wrong:
            title = "Wrong sentences" + (f" of {_printable(name)}" if len(scores) > 1 else "")
            sections.append([title, *(line for r in score.wrong for line in _aligned(r))])
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def percent(fraction: float) -> str:
    return f"{fraction:.2%}"


def summary_rows(score: Score) -> dict[str, str]:
    """The headline figures, by name."""
    low, high = score.interval
    return {
        "Word accuracy": percent(score.word_accuracy),
        "Word error rate": percent(score.wer),
        "95% interval": f"{percent(low)} to {percent(high)}",
        "Character error rate": percent(score.cer),
        "Words": f"{score.words:,}",
        "Substitutions": f"{score.substitutions:,}",
        "Deletions": f"{score.deletions:,}",
        "Insertions": f"{score.insertions:,}",
        "Correct sentences": f"{score.correct_sentences:,} of {score.sentences:,}",
        "Sentence accuracy": percent(score.sentence_accuracy),
    }


def unmatched_notes(score: Score) -> Iterator[str]:
    """What to tell the reader about ids that only one side has."""
    for ids, what in (
        (score.missing, "Missing hypotheses, counted as deletions"),
        (score.extra, "Hypotheses with no reference, not counted"),
    ):
        if ids:
            more = ", ..." if len(ids) > IDS_SHOWN else ""
            yield f"{what} ({len(ids):,}): {', '.join(map(str, ids[:IDS_SHOWN]))}{more}"


def verdicts(scores: Mapping[str, Score]) -> Iterator[str]:
    """The system with the fewest errors against each other one, a sentence each."""
    best = min(scores, key=lambda name: scores[name].errors)
    for name, other in scores.items():
        if name != best:
            result = compare(scores[best], other)
            p = "p < 0.001" if result.p_value < 0.001 else f"p = {result.p_value:.3f}"
            verdict = "is better than" if result.significant else "is not significantly better than"
            yield (
                f"{best} {verdict} {name} ({p}; sentences won {result.first_better:,}, "
                f"lost {result.second_better:,})"
            )


def _summary(scores: Mapping[str, Score]) -> list[str]:
    columns = [summary_rows(score) for score in scores.values()]
    rows = [[figure, *(column[figure] for column in columns)] for figure in columns[0]]
    return _table([["", *scores], *rows] if len(scores) > 1 else rows)


def _notes(scores: Mapping[str, Score]) -> list[str]:
    return [
        _printable(f"{name}: {note}" if len(scores) > 1 else note)
        for name, score in scores.items()
        for note in unmatched_notes(score)
    ]


def _comparisons(scores: Mapping[str, Score]) -> list[str]:
    lines = [_printable(verdict) for verdict in verdicts(scores)]
    return ["Paired test", *lines] if lines else []


def _speakers(scores: Mapping[str, Score]) -> list[str]:
    parts = [score.by_speaker for score in scores.values()]
    rows = [
        [name, f"{own.words:,}", *(percent(p[name].wer) if name in p else "" for p in parts)]
        for name, own in parts[0].items()
    ]
    heads = [f"WER {name}" for name in scores] if len(scores) > 1 else ["WER"]
    return _table([["Speaker", "Words", *heads], *rows]) if rows else []


def _confusions(scores: Mapping[str, Score]) -> list[str]:
    pooled: Counter[Pair] = Counter()
    for score in scores.values():
        pooled.update(score.confusions)
    rows = [
        [describe(pair), *(f"{score.confusions[pair]:,}" for score in scores.values())]
        for pair, _ in pooled.most_common(CONFUSIONS_SHOWN)
    ]
    heads = list(scores) if len(scores) > 1 else ["Count"]
    return _table([["Commonest confusions", *heads], *rows]) if rows else []


def describe(pair: Pair) -> str:
    """A mistake in words."""
    said, heard = pair
    if said is None:
        return f"{heard} inserted"
    return f"{said} deleted" if heard is None else f"{said} -> {heard}"


def _aligned(result: ScoredSentence) -> Iterator[str]:
    """Reference over hypothesis, with S, D or I under each error; long ones are wrapped."""
    yield _printable(str(result.id))
    top = middle = marks = ""
    for said, heard in result.alignment:
        if len(marks) > LINE_WIDTH:
            yield from _three_lines(top, middle, marks)
            top = middle = marks = ""
        if said == heard and said and said.isascii() and said.isprintable():  # the common case
            top, middle, marks = f"{top} {said}", f"{middle} {said}", marks + " " * (len(said) + 1)
            continue
        mark = " " if said == heard else "I" if said is None else "D" if heard is None else "S"
        upper, lower = _printable(said or ""), _printable(heard or "")
        width = max(_width(upper), _width(lower), 1)
        top += " " + _pad(upper or "*" * width, width)
        middle += " " + _pad(lower or "*" * width, width)
        marks += " " + mark.ljust(width)
    yield from _three_lines(top, middle, marks)


def _three_lines(top: str, middle: str, marks: str) -> list[str]:
    return [f"  REF{top}".rstrip(), f"  HYP{middle}".rstrip(), f"     {marks}".rstrip()]


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column flush left, the others flush right."""
    cells = [[_printable(cell) for cell in row] for row in rows]
    first, *others = (max(map(_width, column)) for column in zip(*cells, strict=True))
    return [
        _pad(name, first)
        + "".join(" " * (2 + w - _width(cell)) + cell for cell, w in zip(rest, others, strict=True))
        for name, *rest in cells
    ]


def _pad(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _width(text: str) -> int:
    """Terminal columns: accents take none, and Chinese characters take two."""
    if text.isascii():
        return len(text)
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def _printable(text: str) -> str:
    """Control characters spelled out, so that a transcript cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(repr(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)
