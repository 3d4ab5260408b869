"""Default settings on real speech. Rounding differs between machines, so bounds leave some room."""

from pathlib import Path

import numpy as np
import pytest

import asr
from asr.acoustic import BACKENDS
from asr.corpus import read_corpus
from asr.formats.transcripts import read_transcripts
from asr.report.accuracy import count_errors


def errors(recognizer, data, truths=None, **options):
    results = recognizer.decode_all(data, reject=False, **options)
    if truths:
        return sum(count_errors(truths[result.id], result.text.split()) for result in results)
    heard = [
        result.text.replace("OH", "ZERO").split() for result in results
    ]  # as the prompts have it
    return sum(map(count_errors, [utterance.words for utterance in data], heard))


def accepted(recognizer, data):
    return np.mean([result.status == "ok" for result in recognizer.decode_all(data)])


def takes(corpora, numbers, speaker=""):
    corpus = read_corpus(corpora / "fsdd/recordings")
    parts = [Path(utterance.path).stem.split("_") for utterance in corpus]
    return [
        u for u, p in zip(corpus, parts, strict=True) if int(p[2]) in numbers and speaker in p[1]
    ]


@pytest.mark.parametrize("backend", BACKENDS)
def test_isolated_digits_from_frame_tables(corpora, backend):
    recognizer = asr.train(corpora / "isoword/train.ascii", backend, jobs=1)
    small, large = (
        errors(recognizer, path, read_transcripts(path.with_suffix(".ref")))
        for path in (corpora / "isoword/test.ascii", corpora / "isoword/test-large.ascii")
    )
    assert small <= {"vq": 2, "mog": 0}.get(backend, 1)
    assert large <= {"gaussian": 8, "vq": 8, "gmmhmm": 3}.get(backend, 4)


def test_eight_digits_are_learned_and_the_other_two_rejected(corpora):
    def known(utterance):
        return utterance.words[0] not in ("EIGHT", "NINE")

    recognizer = asr.train([*filter(known, takes(corpora, range(5, 10)))], jobs=1)
    test = takes(corpora, range(5))
    assert errors(recognizer, [*filter(known, test)]) <= 3
    assert accepted(recognizer, [*filter(known, test)]) >= 0.92
    assert accepted(recognizer, [u for u in test if not known(u)]) <= 0.2


def test_one_speakers_arabic_commands_work_for_strangers(corpora):
    own = [u for u in read_corpus(corpora / "arabic/train") if "s00_" in u.path]
    recognizer, test = asr.train(own, jobs=1), read_corpus(corpora / "arabic/test")
    assert errors(recognizer, test) <= 4
    assert accepted(recognizer, test) >= 0.9
    assert accepted(recognizer, corpora / "arabic/other-words") <= 0.12


def test_tones_survive_the_encoder(corpora):
    recognizer = asr.train(corpora / "mandarin/train", jobs=1)
    test = [u for u in read_corpus(corpora / "mandarin/test") if u.words[0] in ("北京", "背景")]
    assert errors(recognizer, test) <= 0.3 * len(test)  # both are beijing


def test_adapting_the_built_in_model_removes_errors(corpora):
    recognizer, test = asr.Recognizer.load(), takes(corpora, range(10, 25), "george")
    adapted = recognizer.adapt(takes(corpora, range(5, 8), "george"))
    assert errors(adapted, test) <= 0.6 * errors(recognizer, test)


def test_a_small_network_from_three_examples_a_word(corpora):
    recognizer = asr.train(takes(corpora, range(5, 8), "jackson"), large=False, jobs=1)
    assert errors(recognizer, takes(corpora, range(10, 50), "jackson")) <= 14


def test_adapting_to_a_new_speaker_removes_errors(corpora):
    others = [u for u in takes(corpora, range(5, 20)) if u.speaker != "nicolas"]
    recognizer, test = asr.train(others, "mog", jobs=1), takes(corpora, range(10, 30), "nicolas")
    before = errors(recognizer, test)
    assert errors(recognizer.adapt(takes(corpora, range(5, 8), "nicolas")), test) < 0.6 * before
    assert errors(recognizer, test, adapt=True) < before


def test_adapting_without_transcripts_helps_strangers_who_spell(corpora):
    """Few letters come twice, so a step for each label would only learn the first pass's errors."""
    corpus = read_corpus(corpora / "an4/etc/an4_train.fileids")
    speakers = sorted({utterance.speaker for utterance in corpus})
    known, test = ([u for u in corpus if u.speaker in speakers[at::5]] for at in (0, 1))
    recognizer = asr.train(known, "gaussian", lexicon=corpora / "an4/etc/an4.dic", jobs=1)
    truths = {utterance.id: utterance.words for utterance in test}
    assert errors(recognizer, test, truths, adapt=True) < 0.95 * errors(recognizer, test, truths)
