"""ARPA back-off n-gram models."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from asr.errors import InputError
from asr.formats.text import StrPath, canonical

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
IMPOSSIBLE = -99.0  # the format's log of zero
MOST_NGRAMS = 5_000_000
HIGHEST_ORDER = 20

# A prose header may mention the mark too; the real one is alone on its line.
DATA_MARK = re.compile(r"^[ \t]*\\data\\[ \t\r]*$", re.IGNORECASE | re.MULTILINE)
_FIELD = re.compile(r"[^ \t]+")  # a word may hold any other space, such as a no-break one
_IRSTLM = re.compile(r"\s*([iq]ARPA)\b")
_COUNT = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})", re.IGNORECASE)
_SECTION = re.compile(r"\\(\d{1,9})-grams:", re.IGNORECASE)

NGram = tuple[str, ...]


@dataclass(frozen=True)
class NGramModel:
    """Both tables hold base-10 logarithms, as the file does."""

    probabilities: dict[NGram, float] = field(default_factory=dict)
    backoffs: dict[NGram, float] = field(default_factory=dict)

    @property
    def words(self) -> list[str]:
        """The vocabulary, without the sentence marks and the unknown word."""
        seen = dict.fromkeys(word for ngram in self.probabilities for word in ngram)
        return [word for word in seen if word not in (START, END, UNKNOWN)]

    def log10(self, word: str, history: Sequence[str]) -> float:
        """log10 P(word | history), backing off as far as needed."""
        penalty = 0.0
        for skipped in range(len(history) + 1):
            context = tuple(history[skipped:])
            if (*context, word) in self.probabilities:
                return penalty + self.probabilities[*context, word]
            penalty += self.backoffs.get(context, 0.0)
        return -math.inf


def parse_arpa(
    text: str, source: StrPath = "the n-gram model", *, as_written: bool = False
) -> NGramModel:
    """Of n-grams that differ only in letter case, the likeliest is kept.

    With `as_written`, words are not respelled: a model's own bigram must agree with its lexicon.
    """
    if form := _IRSTLM.match(text):  # it looks the same, but its numbers mean something else
        cause = f"is in IRSTLM's own {form[1]} form; convert it with `compile-lm --text=yes`"
        raise InputError(source, cause, 1)
    mark = DATA_MARK.search(text)
    if mark is None:
        raise InputError(source, "is not an ARPA model: it has no \\data\\ line")
    model = NGramModel()
    declared: dict[int, tuple[int, int]] = {}  # order: count and line
    found: Counter[int] = Counter()
    spell = cache(str if as_written else _spell)
    order = 0
    first_line = text.count("\n", 0, mark.end()) + 1
    for line, row in enumerate(text[mark.end() :].split("\n"), first_line):
        row = row.strip(" \t\r")
        if not row or row.startswith("#"):
            continue
        if row.lower() == "\\end\\":
            break
        if section := _SECTION.fullmatch(row):
            order = int(section[1])
            if order not in declared:
                raise InputError(source, f"the header has no `ngram {order}=COUNT` line", line)
        elif order:
            fields = _FIELD.findall(row)
            if len(fields) not in (order + 1, order + 2):
                cause = f"expected a log probability, {order} word(s) and perhaps a back-off weight"
                raise InputError(source, cause, line)
            ngram = tuple(map(spell, fields[1 : order + 1]))
            probability = _logarithm(fields[0], 0.001, source, line)  # some tools round past 0
            backoff = _logarithm(fields[-1], 100, source, line) if fields[order + 1 :] else None
            found[order] += 1
            if found[order] > declared[order][0]:
                raise InputError(source, f"more {order}-grams than the header's count", line)
            if probability > model.probabilities.get(ngram, -math.inf):
                model.probabilities[ngram] = probability
                model.backoffs.pop(ngram, None)
                if backoff is not None:
                    model.backoffs[ngram] = backoff
        elif (count := _COUNT.fullmatch(row)) and int(count[1]) > 0:
            declared[int(count[1])] = int(count[2]), line
            if max(declared) > HIGHEST_ORDER or sum(n for n, _ in declared.values()) > MOST_NGRAMS:
                cause = f"the limit is {MOST_NGRAMS:,} n-grams, up to order {HIGHEST_ORDER}"
                raise InputError(source, f"{cause}; prune the model", line)
        else:
            raise InputError(source, "expected `ngram N=COUNT` or `\\1-grams:`", line)
    else:
        raise InputError(source, "ends before its \\end\\ line; the file is cut short")
    for order, (promised, line) in declared.items():
        if found[order] != promised:
            cause = f"the header counts {promised} {order}-grams, but the file has {found[order]}"
            raise InputError(source, cause, line)
    return model


def format_arpa(model: NGramModel) -> str:
    counts = Counter(map(len, model.probabilities))
    orders = range(1, max(counts) + 1)
    lines = ["\\data\\", *(f"ngram {order}={counts[order]}" for order in orders)]
    for order in orders:
        lines += ["", f"\\{order}-grams:"]
        for ngram, probability in model.probabilities.items():
            if len(ngram) == order:
                backoff = f"\t{model.backoffs[ngram]:.6f}" if ngram in model.backoffs else ""
                lines.append(f"{probability:.6f}\t{' '.join(ngram)}{backoff}")
    return "\n".join([*lines, "", "\\end\\", ""])


def _spell(word: str) -> str:
    return word.lower() if word.lower() in (START, END, UNKNOWN) else canonical(word)


def _logarithm(text: str, most: float, source: StrPath, line: int) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not value <= most:
        raise InputError(source, f"{text!r} is not the base-10 logarithm of a probability", line)
    return max(value, IMPOSSIBLE)
