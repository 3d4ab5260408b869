"""Decoding a test set, and measuring the results against its transcripts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from asr.corpus import Utterance
from asr.corpus.inputs import Input
from asr.corpus.references import References, references, respelled
from asr.errors import AsrError
from asr.parallel import Workers
from asr.pipeline.alignment import align_inputs
from asr.pipeline.options import DecodeOptions
from asr.pipeline.results import Result
from asr.pipeline.scoring import read_input
from asr.recognizer import Recognizer
from asr.report.accuracy import Score, correct_words, score
from asr.report.clip import Clip
from asr.report.rejection import Rejection, measure_rejection


@dataclass(frozen=True)
class Evaluation:
    results: list[Result]
    score: Score
    rejection: Rejection


def evaluate(
    recognizer: Recognizer,
    items: Sequence[Input],
    truths: References | None = None,
    options: DecodeOptions = DecodeOptions(reject=False),  # noqa: B008 (it is frozen)
    workers: Workers = Workers(None),  # noqa: B008
    *,
    adapt: bool = False,
    false_accept_rate: float | None = None,
) -> Evaluation:
    """A rejected utterance has no words, so its reference words count as deletions."""
    truths = respelled(truths or references(items), set(recognizer.decoder.words))
    results = list(recognizer.results(items, options, workers, adapt))
    heard = {r.id: [word.word for word in r.words] for r in results if r.status != "error"}
    judged = [result for result in results if result.id in truths and result.id in heard]
    allowed = {words: recognizer.decoder.allows(words) for words in set(truths.values())}
    decisions = [(_deciding_confidence(r), r.status == "ok", allowed[truths[r.id]]) for r in judged]
    words = [
        (word.confidence, right)
        for r in judged
        for word, right in zip(r.words, correct_words(truths[r.id], heard[r.id]), strict=True)
    ]
    speakers = {item.id: item.speaker for item in items if isinstance(item, Utterance)}
    return Evaluation(
        results,
        score(truths, heard, speakers=speakers),
        measure_rejection(decisions, words, false_accept_rate=false_accept_rate),
    )


def _deciding_confidence(result: Result) -> float | None:
    """A threshold above this rejects the recording; None if no threshold would accept it."""
    if result.cost is None:
        return None
    return max(part.confidence for part in result.utterances or [result])


def clip_of(recognizer: Recognizer, item: Input, result: Result) -> Clip | None:
    """The sound with the decoded words and phones, if the input is readable audio."""
    if not isinstance(item, Utterance) or result.status == "error":
        return None
    model = recognizer.model
    try:
        clip = Clip(read_input(model, item), model.rate, result.words)
    except AsrError:
        return None
    with suppress(AsrError):  # the page is of use without the phones too
        [alignment] = align_inputs(
            recognizer.vocabulary, [(item, [word.word for word in result.words])]
        )
        clip = clip._replace(phones=alignment.phones)
    return clip
