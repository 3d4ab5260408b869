"""Aligning two sequences of words with the fewest errors."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import cast

from rapidfuzz.distance import Levenshtein

from asr.formats.text import canonical

LONGEST_TIE_BREAK = 100  # words; longer sentences get any alignment with the fewest errors

# A substitution costs a hair more, so `A B` heard as `B C` keeps B right.
_COST = {"insert": 1000, "delete": 1000, "replace": 1001}

Words = tuple[str, ...]
Edit = tuple[str, int, int]  # its kind, and where it is in the reference and in the hypothesis
Pair = tuple[str | None, str | None]  # (reference, hypothesis); None faces an inserted or lost word


def align(ref: Sequence[str], hyp: Sequence[str]) -> list[Pair]:
    """The words of both in pairs, with the fewest errors and then, like sclite, the most right."""
    ref, hyp = spelled(ref), spelled(hyp)
    pairs: list[Pair] = []
    done = 0
    for edit in _edits(ref, hyp):
        kind, i, _ = edit
        pairs += zip(ref[done:i], ref[done:i], strict=True)
        pairs.append(_pair(ref, hyp, edit))
        done = i + (kind != "insert")
    return [*pairs, *zip(ref[done:], ref[done:], strict=True)]


def mistakes(ref: Words, hyp: Words) -> tuple[Pair, ...]:
    return () if ref == hyp else tuple(_pair(ref, hyp, edit) for edit in _edits(ref, hyp))


def _pair(ref: Words, hyp: Words, edit: Edit) -> Pair:
    kind, i, j = edit
    return None if kind == "insert" else ref[i], None if kind == "delete" else hyp[j]


def _edits(ref: Words, hyp: Words) -> list[Edit]:
    edits = cast(list[Edit], Levenshtein.editops(ref, hyp).as_list())
    if len(edits) > 1 and max(len(ref), len(hyp)) <= LONGEST_TIE_BREAK:
        cost = sum(_COST[kind] for kind, _, _ in edits)
        if (least := _least_cost(ref, hyp)) < cost:
            return list(_cheapest_edits(ref, hyp, least))
    return edits


def _cheapest_edits(ref: Words, hyp: Words, left: int) -> Iterator[Edit]:
    """Walk along both, taking at each difference an edit after which the least cost is in reach."""
    i = j = 0
    while left:
        if ref[i : i + 1] == hyp[j : j + 1]:
            i, j = i + 1, j + 1
            continue
        for kind, a, b in ("replace", i + 1, j + 1), ("delete", i + 1, j), ("insert", i, j + 1):
            inside = a <= len(ref) and b <= len(hyp)
            if inside and _least_cost(ref[a:], hyp[b:]) == left - _COST[kind]:
                yield kind, i, j
                i, j, left = a, b, left - _COST[kind]
                break


def _least_cost(ref: Words, hyp: Words) -> int:
    weights = _COST["insert"], _COST["delete"], _COST["replace"]
    return Levenshtein.distance(ref, hyp, weights=weights)


_canonical = lru_cache(maxsize=1 << 16)(canonical)


def spelled(words: Iterable[str]) -> Words:
    return tuple(map(_canonical, words.split() if isinstance(words, str) else words))
