from asr.report.accuracy import score
from asr.report.confusion import confusion_matrix

RESULT = score(
    {"1": "a a b", "2": "a", "3": "a", "4": "c", "5": "d", "6": ""},
    {"1": "a a b", "2": "b", "3": "b", "4": "a", "5": "", "6": "b"},
)


def test_every_word_of_a_small_vocabulary_has_a_row():
    matrix = confusion_matrix(RESULT)
    assert matrix.words == ["A", "B", "C", "D"]
    assert matrix.counts[:4].sum(axis=1).tolist() == [4, 1, 1, 1]
    assert matrix.counts.sum() - matrix.counts.trace() == RESULT.errors


def test_a_large_vocabulary_keeps_the_most_confused_words():
    matrix = confusion_matrix(RESULT, most_words=2)
    assert (matrix.words, matrix.vocabulary, matrix.largest_mistake) == (["A", "B"], 4, 2)
    assert matrix.counts.tolist() == [[2, 2, 0, 0], [0, 1, 0, 0], [1, 0, 0, 1], [0, 1, 0, 0]]
