"""Everything that is wrong with a corpus, found in one pass."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np

from asr.corpus import Utterance, find_layout, read_corpus
from asr.corpus.audio import utterance_blocks
from asr.corpus.utterance import TranscriptError
from asr.errors import InputError
from asr.formats.text import StrPath
from asr.formats.words import Spelling
from asr.frontend.audio import audio_info
from asr.progress import progress

SHORTEST_WORD = 0.08  # seconds
MOST_CLIPPED = 0.01  # of the samples


@dataclass
class Findings:
    """Errors keep an utterance from being used. Warnings are worth a look."""

    utterances: list[Utterance] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    warnings: list[InputError] = field(default_factory=list)
    seconds: float = 0.0
    layout: str | None = None


@dataclass(frozen=True)
class _Sound:
    rate: int
    seconds: float
    is_silent: bool
    clipped: float
    digest: bytes


def check_corpus(path: StrPath, vocabulary: Collection[str] | None = None) -> Findings:
    """Read every list and every sample. With a `vocabulary`, also name the words outside it."""
    found = Findings()
    try:
        found.layout = find_layout(path).name
        found.utterances = read_corpus(path, report=found.errors.append)
    except InputError as error:
        found.errors.append(error)
    _check_words(path, found, vocabulary)

    by_rate: dict[int, list[str]] = defaultdict(list)
    first_with: dict[bytes, str] = {}
    for utterance in progress(found.utterances, "checking"):
        try:
            sound = _measure(utterance)
        except InputError as error:
            found.errors.append(_about(utterance, error.cause))
            continue
        found.seconds += sound.seconds
        by_rate[sound.rate].append(utterance.id)
        found.warnings += (_about(utterance, doubt) for doubt in _doubts(utterance, sound))
        twin = first_with.setdefault(sound.digest, utterance.id)
        if twin != utterance.id and not sound.is_silent:
            found.warnings.append(_about(utterance, f"has the same audio as {twin}"))
    if len(by_rate) > 1:
        rates = (f"{len(ids)} at {rate} Hz ({ids[0]})" for rate, ids in sorted(by_rate.items()))
        found.warnings.append(InputError(path, f"sample rates are mixed: {', '.join(rates)}"))
    return found


def _check_words(path: StrPath, found: Findings, vocabulary: Collection[str] | None) -> None:
    problems = dict.fromkeys(u.problem for u in found.utterances if u.problem)
    found.errors += (problem for problem in problems if not isinstance(problem, TranscriptError))
    untranscribed = [u for u in found.utterances if u.words is None and not u.problem]
    if untranscribed and len(untranscribed) == len(found.utterances):
        cause = "has no transcripts, so it can be decoded but not trained on or scored"
        found.warnings.append(InputError(path, cause))
    else:
        found.errors += (_about(u, "has no transcript; write its words") for u in untranscribed)
    if vocabulary is not None:
        spell = Spelling(vocabulary)
        uses = Counter(word for u in found.utterances for word in set(u.words or ()))
        example = {word: u.id for u in reversed(found.utterances) for word in u.words or ()}
        for word in sorted(word for word in uses if spell(word) not in vocabulary):
            others = f" and {uses[word] - 1} more" if uses[word] > 1 else ""
            cause = f"{word} is not in the lexicon; it is said in {example[word]}{others}"
            found.errors.append(InputError(path, cause))


def _measure(utterance: Utterance) -> _Sound:
    rate = audio_info(utterance.path).rate
    digest, count, clipped, lowest, highest = hashlib.sha256(), 0, 0, 1.0, -1.0
    for block in utterance_blocks(utterance, rate, 30):
        digest.update(block.tobytes())
        count += len(block)
        clipped += int(np.count_nonzero(np.abs(block) > 0.99))
        lowest, highest = min(lowest, float(block.min())), max(highest, float(block.max()))
    return _Sound(rate, count / rate, lowest == highest, clipped / count, digest.digest())


def _doubts(utterance: Utterance, sound: _Sound) -> Iterator[str]:
    words = len(utterance.words or ())
    if sound.is_silent and utterance.words != ():
        yield "is silent; check the microphone"
    elif sound.clipped > MOST_CLIPPED:
        yield f"{sound.clipped:.0%} of its samples are clipped; record at a lower level"
    if sound.seconds < SHORTEST_WORD * words:
        yield f"{sound.seconds:.2f} s is too short for its transcript"


def _about(utterance: Utterance, cause: str) -> InputError:
    """Names the utterance as well as the file, when the file may hold several."""
    return InputError(utterance.path, cause if utterance.is_whole else f"{utterance.id}: {cause}")
