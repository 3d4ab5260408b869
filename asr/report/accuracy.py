"""Word accuracy: hypotheses aligned with their references, and the errors counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, cast

from rapidfuzz.distance import Levenshtein

from asr.errors import AsrError
from asr.formats.text import canonical
from asr.report.statistics import error_rate_interval, sign_flip_p_value

UNKNOWN_SPEAKER = "(unknown)"
SIGNIFICANT = 0.05
LONGEST_TIE_BREAK = 100  # words; longer sentences get any alignment with the fewest errors

# A substitution costs a hair more, so `A B` heard as `B C` keeps B right.
_COST = {"insert": 1000, "delete": 1000, "replace": 1001}

Words = tuple[str, ...]
Edit = tuple[str, int, int]  # its kind, and where it is in the reference and in the hypothesis
Pair = tuple[str | None, str | None]  # (reference, hypothesis); None faces an inserted or lost word


class ScoredSentence(NamedTuple):
    id: str
    speaker: str | None
    reference: Words
    hypothesis: Words
    mistakes: tuple[Pair, ...]

    @property
    def errors(self) -> int:
        return len(self.mistakes)

    @property
    def alignment(self) -> list[Pair]:
        return align(self.reference, self.hypothesis)


@dataclass(frozen=True, repr=False)
class Score:
    """The result of a test. Rates are fractions; `wer` can pass 1, because insertions count."""

    results: tuple[ScoredSentence, ...]
    missing: tuple[str, ...] = ()  # ids with no hypothesis; their words count as deletions
    extra: tuple[str, ...] = ()  # ids with no reference; not counted
    seed: int = 0

    def __repr__(self) -> str:
        return f"Score(errors={self.errors}, words={self.words}, wer={self.wer:.4f})"

    @property
    def sentences(self) -> int:
        return len(self.results)

    @cached_property
    def words(self) -> int:
        return sum(len(result.reference) for result in self.results)

    @cached_property
    def wrong(self) -> list[ScoredSentence]:
        return [result for result in self.results if result.mistakes]

    @cached_property
    def confusions(self) -> Counter[Pair]:
        """How often each mistake was made."""
        return Counter(pair for result in self.wrong for pair in result.mistakes)

    @cached_property
    def errors(self) -> int:
        return self.confusions.total()

    @cached_property
    def deletions(self) -> int:
        return sum(count for (_, heard), count in self.confusions.items() if heard is None)

    @cached_property
    def insertions(self) -> int:
        return sum(count for (said, _), count in self.confusions.items() if said is None)

    @property
    def substitutions(self) -> int:
        return self.errors - self.deletions - self.insertions

    @property
    def wer(self) -> float:
        return self.errors / max(self.words, 1)

    @property
    def word_accuracy(self) -> float:
        return 1 - self.wer

    @property
    def correct_sentences(self) -> int:
        return self.sentences - len(self.wrong)

    @property
    def sentence_accuracy(self) -> float:
        return self.correct_sentences / max(self.sentences, 1)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for `wer`, on more sentences like these."""
        return error_rate_interval(((r.errors, len(r.reference)) for r in self.results), self.seed)

    @cached_property
    def by_speaker(self) -> dict[str, "Score"]:
        """Sorted by name; empty if no speaker is known."""
        if not any(result.speaker for result in self.results):
            return {}
        groups = defaultdict(list)
        for result in self.results:
            groups[result.speaker or UNKNOWN_SPEAKER].append(result)
        return {name: Score(tuple(groups[name]), seed=self.seed) for name in sorted(groups)}

    def as_dict(self) -> dict[str, Any]:
        return {
            **self._totals(),
            "wer_interval": list(self.interval),
            "missing": list(self.missing),
            "extra": list(self.extra),
            "speakers": {name: part._totals() for name, part in self.by_speaker.items()},
            "confusions": [
                {"reference": said, "hypothesis": heard, "count": count}
                for (said, heard), count in self.confusions.most_common()
            ],
            "wrong": [
                {"id": result.id, "errors": result.errors, "alignment": result.alignment}
                for result in self.wrong
            ],
        }

    def _totals(self) -> dict[str, float]:
        names = ("words", "substitutions", "deletions", "insertions", "errors", "wer")
        names_too = ("word_accuracy", "sentences", "correct_sentences", "sentence_accuracy")
        return {name: getattr(self, name) for name in (*names, *names_too)}


class Comparison(NamedTuple):
    """Two systems on the same sentences."""

    first_better: int  # sentences on which the first makes fewer errors
    second_better: int
    p_value: float  # the chance of so large a gap in errors between equally good systems

    @property
    def significant(self) -> bool:
        return self.p_value < SIGNIFICANT


def score(
    refs: Mapping[str, Sequence[str]],
    hyps: Mapping[str, Sequence[str]],
    *,
    speakers: Mapping[str, str | None] | None = None,
    seed: int = 0,
) -> Score:
    """Score each id's words against its reference, ignoring letter case."""
    speakers = speakers or {}
    results = []
    for name, words in refs.items():
        ref, hyp = _spelled(words), _spelled(hyps.get(name, ()))
        results.append(ScoredSentence(name, speakers.get(name), ref, hyp, _mistakes(ref, hyp)))
    missing = tuple(name for name in refs if name not in hyps)
    extra = tuple(name for name in hyps if name not in refs)
    return Score(tuple(results), missing, extra, seed)


def compare(first: Score, second: Score) -> Comparison:
    """A paired significance test on the errors in each sentence."""
    errors = {result.id: result.errors for result in second.results}
    if errors.keys() != {result.id for result in first.results}:
        raise AsrError("two systems can be compared only on the same sentences")
    gaps = [result.errors - errors[result.id] for result in first.results]
    wins, losses = sum(gap < 0 for gap in gaps), sum(gap > 0 for gap in gaps)
    return Comparison(wins, losses, sign_flip_p_value(gaps))


def count_errors(ref: Sequence[str], hyp: Sequence[str]) -> int:
    """Substitutions, deletions and insertions together."""
    return Levenshtein.distance(_spelled(ref), _spelled(hyp))


def correct_words(ref: Sequence[str], hyp: Sequence[str]) -> list[bool]:
    """For each word of the hypothesis, whether it is aligned with the same word."""
    return [said == heard for said, heard in align(ref, hyp) if heard is not None]


def align(ref: Sequence[str], hyp: Sequence[str]) -> list[Pair]:
    """The words of both in pairs, with the fewest errors and then, like sclite, the most right."""
    ref, hyp = _spelled(ref), _spelled(hyp)
    pairs: list[Pair] = []
    done = 0
    for edit in _edits(ref, hyp):
        kind, i, _ = edit
        pairs += zip(ref[done:i], ref[done:i], strict=True)
        pairs.append(_pair(ref, hyp, edit))
        done = i + (kind != "insert")
    return [*pairs, *zip(ref[done:], ref[done:], strict=True)]


def _mistakes(ref: Words, hyp: Words) -> tuple[Pair, ...]:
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


def _spelled(words: Iterable[str]) -> Words:
    return tuple(map(_canonical, words.split() if isinstance(words, str) else words))
