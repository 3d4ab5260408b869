"""Read sentences: word times against PocketSphinx's aligner, and how few pass for commands."""

from collections.abc import Iterator, Mapping

import numpy as np

from asr import Recognizer
from asr.corpus import read_corpus
from asr.corpus.inputs import Sound
from recipes.english_model.corpora import corpus_folder
from recipes.english_results.sounds import Row, accepted, corpus, out_of, sounds_of


def word_starts(recognizer: Recognizer) -> Iterator[Row]:
    """Over the sentences whose words are all in PocketSphinx's dictionary."""
    sentences, gaps, doubted = read_corpus(corpus("librispeech-sample")), [], 0
    for sentence, sound in zip(sentences, sounds_of(sentences), strict=True):
        text = " ".join(sentence.words or ())
        ours, theirs = recognizer.align(sound, text), _pocketsphinx_starts(sound, text)
        doubted += ours.problem is not None
        if len(theirs) == len(ours.words):
            gaps += [
                round(1000 * abs(w.start - s)) for w, s in zip(ours.words, theirs, strict=True)
            ]
    near = out_of(sum(gap <= 100 for gap in gaps), len(gaps))
    yield (
        "Word starts within 100 ms of PocketSphinx's",
        near,
        f"median gap {np.median(gaps):.0f} ms",
    )
    yield "Right transcripts reported as not fitting", out_of(doubted, len(sentences)), ""


def false_accepts(recognizers: Mapping[str, Recognizer], every: int) -> Iterator[Row]:
    sentences = read_corpus(corpus_folder("librispeech-test-clean"))[::every]
    for name, recognizer in recognizers.items():
        results = recognizer.decode_all(sentences, jobs=None)
        yield f"LibriSpeech test-clean accepted by {name}", accepted(results), ""


def _pocketsphinx_starts(sound: Sound, text: str) -> list[float]:
    from pocketsphinx import Decoder

    aligner = Decoder(lm=None, bestpath=False, loglevel="FATAL")
    if not all(aligner.lookup_word(word) for word in text.lower().split()):
        return []
    aligner.set_align_text(text.lower())
    aligner.start_utt()
    aligner.process_raw((sound.samples * 32_767).astype(np.int16).tobytes(), full_utt=True)
    aligner.end_utt()
    return [part.start_frame / 100 for part in aligner.seg() or () if part.word[0].isalpha()]
