"""Decoding a test set, and measuring the results against its transcripts and slots."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from asr.corpus import Utterance
from asr.corpus.inputs import Input
from asr.corpus.references import References, references, respelled
from asr.errors import AsrError, warn
from asr.parallel import Workers
from asr.pipeline.alignment import align_inputs
from asr.pipeline.decoder import Decoder
from asr.pipeline.options import DecodeOptions
from asr.pipeline.results import Result
from asr.pipeline.scoring import read_input
from asr.recognizer import Recognizer
from asr.report.accuracy import Score, correct_words, score
from asr.report.clip import Clip
from asr.report.rejection import Rejection, measure_rejection
from asr.report.slots import (
    INTENT,
    Understanding,
    Values,
    expected_values,
    measure_understanding,
    mistakes,
)


@dataclass(frozen=True)
class Evaluation:
    results: list[Result]
    score: Score  # of no words, if the data has slots and no transcripts
    rejection: Rejection
    understanding: Understanding | None = None  # if the data has intents or slots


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
    decoder, meanings = recognizer.decoder, _expected_meanings(recognizer.decoder, items)
    utterances = [item for item in items if isinstance(item, Utterance)]
    has_text = len(meanings) < len(items) or any(u.words is not None for u in utterances)
    truths = truths or (references(items) if has_text or not meanings else {})
    truths = respelled(truths, set(decoder.words))
    results = list(recognizer.results(items, options, workers, adapt))
    heard = {r.id: [word.word for word in r.words] for r in results if r.status != "error"}
    allowed = {words: decoder.allows(words) for words in set(truths.values())}
    decisions, words, sentences = [], list[tuple[float, bool]](), []
    for result in (result for result in results if result.id in heard):
        best = heard[result.id] or (result.guess or "").split()
        if (truth := truths.get(result.id)) is not None:
            is_allowed, is_right = allowed[truth], tuple(best) == truth
            confidences = [word.confidence for word in result.words]
            words += zip(confidences, correct_words(truth, heard[result.id]), strict=True)
        elif expected := meanings.get(result.id):
            is_allowed = any(expected.values()) or INTENT not in expected
            is_right = not mistakes(result.id, expected, _meaning(decoder, result))
        else:
            continue
        decisions.append((_deciding_confidence(result), result.status == "ok", is_allowed))
        sentences += [(result.confidence, is_right)] * bool(best)
    accepted = {r.id: _meaning(decoder, r) for r in results if r.status == "ok"}
    return Evaluation(
        results,
        score(truths, heard if truths else {}, speakers={u.id: u.speaker for u in utterances}),
        measure_rejection(decisions, words, sentences, false_accept_rate=false_accept_rate),
        measure_understanding(meanings, accepted) if meanings else None,
    )


def _expected_meanings(decoder: Decoder, items: Sequence[Input]) -> Mapping[str, Values]:
    """From the manifests that have a column for the intent, or for a slot of the grammar."""
    if not decoder.answers:
        return {}
    slots = sorted(decoder.answers.meaning.slot_names)
    rows = ((u.id, expected_values(u.columns, slots)) for u in items if isinstance(u, Utterance))
    meanings = {name: values for name, values in rows if values}
    if meanings and (absent := set(slots).difference(*meanings.values())):
        message = "not scored, as the manifest has no column such as `slot %s`: %s"
        warn(message, min(absent), " ".join(sorted(absent)))
    return meanings


def _meaning(decoder: Decoder, result: Result) -> Values:
    """That of the best sentence, also if it was rejected."""
    if result.guess and decoder.answers:
        intent, _, spans = decoder.answers.meaning(result.guess.split())
        return {INTENT: intent} | {name: span.value for name, span in spans.items()}
    return {INTENT: result.intent} | {name: slot.value for name, slot in result.slots.items()}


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
