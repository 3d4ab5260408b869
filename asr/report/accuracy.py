"""Word accuracy: hypotheses aligned with their references, and the errors counted."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

from rapidfuzz.distance import Levenshtein

from asr.errors import AsrError
from asr.formats.alternations import Tokens
from asr.report.edits import Pair, Words, align, mistakes, spelled
from asr.report.statistics import error_rate_interval, sign_flip_p_value

UNKNOWN_SPEAKER = "(unknown)"
SIGNIFICANT = 0.05


class ScoredSentence(NamedTuple):
    id: str
    speaker: str | None
    reference: Words
    hypothesis: Words
    mistakes: tuple[Pair, ...]
    pairs: tuple[Pair, ...] = ()  # the alignment, if it is not the one that `align` gives

    @property
    def errors(self) -> int:
        return len(self.mistakes)

    @property
    def alignment(self) -> list[Pair]:
        return list(self.pairs) or align(self.reference, self.hypothesis)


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

    @cached_property
    def characters(self) -> int:
        """Spaces are not counted, so it makes no difference where words were divided."""
        return sum(len(word) for result in self.results for word in result.reference)

    @cached_property
    def character_errors(self) -> int:
        texts = (("".join(r.reference), "".join(r.hypothesis)) for r in self.wrong)
        return sum(Levenshtein.distance(*pair, score_hint=31) for pair in texts)

    @property
    def cer(self) -> float:
        return self.character_errors / max(self.characters, 1)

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
        names = ["words", "substitutions", "deletions", "insertions", "errors", "wer"]
        names += ["word_accuracy", "sentences", "correct_sentences", "sentence_accuracy"]
        names += ["characters", "character_errors", "cer"]
        return {name: getattr(self, name) for name in names}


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
    results = [
        score_sentence(name, speakers.get(name), spelled(words), spelled(hyps.get(name, ())))
        for name, words in refs.items()
    ]
    missing = tuple(name for name in refs if name not in hyps)
    extra = tuple(name for name in hyps if name not in refs)
    return Score(tuple(results), missing, extra, seed)


def score_sentence(
    name: str, speaker: str | None, ref: Tokens, hyp: Tokens, *, as_sclite: bool = False
) -> ScoredSentence:
    """For canonical words. Alternatives and optional words are always aligned as in sclite."""
    if not as_sclite and {*map(type, ref + hyp)} <= {str}:
        ref, hyp = cast(Words, ref), cast(Words, hyp)
        return ScoredSentence(name, speaker, ref, hyp, mistakes(ref, hyp))
    from asr.report.sclite import align_tokens

    pairs = tuple(align_tokens(ref, hyp))
    said, heard = (tuple(word for pair in pairs if (word := pair[side])) for side in (0, 1))
    wrong = tuple(pair for pair in pairs if pair[0] != pair[1])
    return ScoredSentence(name, speaker, said, heard, wrong, pairs)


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
    return Levenshtein.distance(spelled(ref), spelled(hyp))


def correct_words(ref: Sequence[str], hyp: Sequence[str]) -> list[bool]:
    """For each word of the hypothesis, whether it is aligned with the same word."""
    return [said == heard for said, heard in align(ref, hyp) if heard is not None]
