"""The built-in model on real speech. Processors round differently, so bounds leave some room."""

import numpy as np
import pytest

import asr
from asr.corpus import read_corpus
from asr.report.accuracy import count_errors
from recipes.english_results import digits, sentences
from recipes.english_results.coffee import Orders

pytestmark = pytest.mark.usefixtures("corpora")


@pytest.fixture(scope="module")
def recognizer():
    return asr.Recognizer.load()


def counts(rows):
    return [int(figure.split()[0]) for _, figure, _ in rows]


def test_coffee_orders(recognizer, tmp_path):
    orders = Orders(recognizer, np.random.default_rng(0))
    assert np.less_equal(counts(orders.errors(with_peer=False)), [3, 6, 18]).all()
    assert np.greater_equal(counts(orders.understood()), [196, 187, 150]).all()
    assert counts([orders.without_their_drink(tmp_path)])[0] <= 24


def test_words_and_digits(recognizer, tmp_path):
    assert np.less_equal(counts(digits.errors(recognizer, tmp_path)), [13, 7, 3, 2]).all()
    own, others, noises = counts(digits.single_words(recognizer))
    assert (own >= 55, others <= 16, noises) == (True, True, 0)


def test_oh_is_told_from_zero(recognizer, corpora):
    an4 = read_corpus(corpora / "an4/etc/an4_test.fileids")
    strings = [u for u in an4 if {*u.words} <= {*recognizer.model.words}]
    for word in ("OH", "ZERO"):
        own = [u for u in strings if word in u.words]
        heard = [result.text.split() for result in recognizer.decode_all(own, reject=False)]
        assert len(own) >= 2
        assert sum(map(count_errors, [u.words for u in own], heard)) <= 1


def test_numbers_of_the_wrong_length_are_rejected(recognizer, tmp_path):
    numbers = digits.Numbers(recognizer, tmp_path, np.random.default_rng(0))
    rows = numbers.rows()
    nine, eleven, (_, right, note) = next(rows), next(rows), next(rows)
    assert max(counts([nine, eleven])) <= 4
    assert int(right.split()[0]) >= 26
    assert int(note.split()[3].rstrip(";")) >= 24  # as a stream


def test_word_times_agree_with_pocketsphinx(recognizer):
    (_, near, median), doubted = sentences.word_starts(recognizer)
    within, _, total = near.split(",")[0].split()
    assert int(within) >= 0.97 * int(total) > 500
    assert int(median.split()[2]) <= 25
    assert counts([doubted])[0] <= 1
