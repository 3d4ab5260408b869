"""Pairing and aligning words by the rules of NIST's sclite, so that its figures can be quoted.

sclite weighs errors unequally, lets a transcript offer alternatives, and forgives optional words.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from asr.errors import AsrError
from asr.formats.alternations import Choice, OptionalWord, Tokens
from asr.formats.entries import Timed
from asr.report.edits import Pair

# The costs of a substitution, and of passing over a word, an optional word and an empty option.
SUBSTITUTION, GAP, OPTIONAL_GAP, EMPTY_GAP = 4000, 3000, 2000, 1
CHUNK_WORDS = 50
MOST_CELLS = 250_000_000  # 1 GB, or two texts of 15,000 words with no time to cut them at


class Arc(NamedTuple):
    word: str | None
    gap: int
    before: list[int]  # the arcs that it can follow


def into_segments(segments: Sequence[Timed], words: Sequence[Timed]) -> Iterator[Sequence[Timed]]:
    """The words of each segment: those left whose middle is before its end. The last takes all."""
    taken = 0
    for segment in segments[:-1]:
        first = taken
        while taken < len(words) and words[taken].middle < segment.end:
            taken += 1
        yield words[first:taken]
    yield words[taken:]


def into_chunks(
    ref: Sequence[Timed], hyp: Sequence[Timed]
) -> Iterator[tuple[Sequence[Timed], Sequence[Timed]]]:
    """Two lists of words, cut where both are silent into pieces of about CHUNK_WORDS."""
    i = j = 0
    while i < len(ref) or j < len(hyp):
        most = CHUNK_WORDS
        while not (cut := _last_cut(ref[i : i + most + 2], hyp[j : j + most + 2], most)):
            most *= 2
        yield ref[i : i + cut[0]], hyp[j : j + cut[1]]
        i, j = i + cut[0], j + cut[1]


def _last_cut(ref: Sequence[Timed], hyp: Sequence[Timed], most: int) -> tuple[int, int] | None:
    """How many words of each lie before the last silence that they share, near word `most`."""
    if max(len(ref), len(hyp)) <= most:
        return len(ref), len(hyp)
    if not ref or not hyp:
        return None
    sides, counts = (ref, hyp), [min(len(ref), most + 1), min(len(hyp), most + 1)]

    def last(side: int) -> Timed:
        return sides[side][max(counts[side] - 1, 0)]

    def drop_words_after_the_other(side: int) -> None:
        while counts[side] and last(side).start > last(1 - side).end:
            counts[side] -= 1

    drop_words_after_the_other(int(last(0).start <= last(1).start))
    while min(counts) > 1:
        following = [word.start for s in (0, 1) for word in sides[s][counts[s] : counts[s] + 1]]
        if max(last(0).end, last(1).end) <= min(following, default=np.inf):
            break
        later = int(last(0).start <= last(1).start)
        counts[later] -= 1
        drop_words_after_the_other(1 - later)
    return (counts[0], counts[1]) if max(counts) > 1 else None


def align_tokens(ref: Tokens, hyp: Tokens) -> list[Pair]:
    """The cheapest pairing over all alternatives. An optional word that faces none is right."""
    if ref == hyp and all(isinstance(token, str) for token in ref):
        return [(str(token), str(token)) for token in ref]
    (rows, last_rows), (columns, last_columns) = _network(ref), _network(hyp)
    if len(rows) * len(columns) > MOST_CELLS:
        raise AsrError(f"{len(rows):,} words are too many to align at once; cut them into segments")
    cost = _least_costs(rows, columns).item

    def cheapest(from_rows: list[int], from_columns: list[int]) -> tuple[int, int, int]:
        cells = ((cost(a, b), a, b) for a in from_rows for b in from_columns)
        return min(cells, key=lambda cell: cell[0])

    pairs: list[Pair] = []
    total, i, j = cheapest(last_rows, last_columns)
    while i or j:  # of equally cheap steps, sclite takes a match first, and a deletion last
        said, heard = rows[i], columns[j]
        step = 0 if said.word == heard.word else SUBSTITUTION
        to = cheapest(said.before, heard.before) if said.word and heard.word else None
        if to and to[0] + step == total:
            pairs.append((said.word, heard.word))
        elif j and (to := cheapest([i], heard.before))[0] + heard.gap == total:
            pairs.append((heard.word if heard.gap == OPTIONAL_GAP else None, heard.word))
        else:
            to = cheapest(said.before, [j])
            pairs.append((said.word, said.word if said.gap == OPTIONAL_GAP else None))
        assert to
        total, i, j = to
    return [pair for pair in reversed(pairs) if pair != (None, None)]


def _network(tokens: Tokens) -> tuple[list[Arc], list[int]]:
    """Arcs that each come after those they can follow, and the final ones. Arc 0 is the start."""
    arcs = [Arc(None, 0, [])]

    def add(sequence: Tokens, ends: list[int]) -> list[int]:
        for token in sequence:
            if isinstance(token, Choice):
                ends = [end for option in token.options for end in add(option or ("",), ends)]
                continue
            if isinstance(token, OptionalWord):
                arcs.append(Arc(token.word, OPTIONAL_GAP, ends))
            else:
                arcs.append(Arc(token or None, GAP if token else EMPTY_GAP, ends))
            ends = [len(arcs) - 1]
        return ends

    return arcs, add(tokens, [0])


def _least_costs(rows: list[Arc], columns: list[Arc]) -> np.ndarray:
    """The cost of the cheapest alignment that ends with each pair of arcs."""
    numbers = {arc.word: number for number, arc in enumerate(columns)}
    words = np.array([numbers[arc.word] for arc in columns])
    gaps = np.cumsum([arc.gap for arc in columns])
    # Within a run each column follows the one before, so numpy can take the run at once.
    starts = [j for j, arc in enumerate(columns) if j == 1 or (j and arc.before != [j - 1])]
    runs = list(zip(starts, [*starts[1:], len(columns)], strict=False))
    costs = np.zeros((len(rows), len(columns)), np.int32)
    for i, (word, gap, before) in enumerate(rows):
        if i == 0:
            above = np.full(len(columns), 2**30)
        else:
            above = costs[before[0]] if len(before) == 1 else costs[before].min(axis=0)
        steps = SUBSTITUTION * (words != (numbers.get(word, -1) if word else -1))
        row = above + gap
        row[0] = row[0] if i else 0
        for start, stop in runs:
            entries = columns[start].before
            row[start] = min(
                row[start],
                *(min(above[j] + steps[start], row[j] + columns[start].gap) for j in entries),
            )
            rest, run = slice(start + 1, stop), slice(start, stop)
            row[rest] = np.minimum(row[rest], above[start : stop - 1] + steps[rest])
            row[run] = np.minimum.accumulate(row[run] - gaps[run]) + gaps[run]
        costs[i] = row
    return costs
