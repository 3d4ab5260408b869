"""Decoding one speaker in passes: the accepted results of each adapt the model for the next."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from asr.acoustic.scorer import Options
from asr.corpus.inputs import ArcFile, Frames, Input, Sound
from asr.corpus.utterance import Utterance
from asr.errors import AsrError
from asr.frontend.audio import TooLong
from asr.models.vocabulary import Vocabulary
from asr.pipeline.endpointing import LONGEST_SECONDS
from asr.pipeline.options import DecodeOptions
from asr.pipeline.results import Result
from asr.pipeline.scoring import read_input
from asr.pipeline.transcriber import Transcriber
from asr.training.adaptation import adapt_model
from asr.training.recordings import Recording, audio_front_end

MOST_UTTERANCES = 500  # more add little
ROUNDS = 2  # an adapted model accepts more, and mends some of its first guesses


def decode_speaker(
    vocabulary: Vocabulary, decoder: Transcriber, utterances: Sequence[Input]
) -> list[Result]:
    sample, heard = utterances[:MOST_UTTERANCES], list[Recording]()
    for utterance in sample:
        if isinstance(utterance, Frames | ArcFile):
            raise AsrError(f"{utterance.path}: adaptation needs audio")
    for _ in range(ROUNDS):
        results, before = replace(decoder, options=DecodeOptions())(sample), heard
        heard = [*filter(None, map(partial(_recording, vocabulary), sample, results))]
        if not heard or [(r.id, r.words) for r in heard] == [(r.id, r.words) for r in before]:
            break
        decoder = replace(decoder, model=adapt_model(vocabulary, heard, Options(supervised=False)))
    return decoder(utterances)


def _recording(vocabulary: Vocabulary, utterance: Input, result: Result) -> Recording | None:
    """With the accepted words as its transcript, if it can be learned from."""
    model, words = vocabulary.model, tuple(word.word for word in result.words)
    if not words or len(vocabulary.lexicon(words)) < len({*words}):
        return None
    assert isinstance(utterance, Utterance | Sound)
    try:
        samples = read_input(model, utterance, LONGEST_SECONDS)
    except TooLong:
        return None
    return Recording(utterance.id, audio_front_end(model).spectra([samples])[0], words, None)
