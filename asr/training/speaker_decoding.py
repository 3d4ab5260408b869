"""Decoding one speaker twice: the first pass's confident results adapt the model for the second."""

from collections.abc import Sequence
from dataclasses import replace

from asr.acoustic.scorer import Options
from asr.corpus.inputs import ArcFile, Frames, Input, Unreadable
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

LEAST_CONFIDENCE = 0.5
MOST_UTTERANCES = 500  # more add little


def decode_speaker(
    vocabulary: Vocabulary, decoder: Transcriber, utterances: Sequence[Input]
) -> list[Result]:
    model, sample, heard = decoder.model, utterances[:MOST_UTTERANCES], []
    for utterance, result in zip(
        sample, replace(decoder, options=DecodeOptions())(sample), strict=True
    ):
        if isinstance(utterance, Frames | ArcFile):
            raise AsrError(f"{utterance.path}: adaptation needs audio")
        if isinstance(utterance, Unreadable):
            continue
        words = tuple(word.word for word in result.words)
        if (
            words
            and result.confidence >= LEAST_CONFIDENCE
            and len(vocabulary.lexicon(words)) == len({*words})
        ):
            try:
                samples = read_input(model, utterance, LONGEST_SECONDS)
            except TooLong:
                continue
            heard.append(
                Recording(utterance.id, audio_front_end(model).spectra([samples])[0], words, None)
            )
    if heard:
        decoder = replace(decoder, model=adapt_model(vocabulary, heard, Options()))
    return decoder(utterances)
