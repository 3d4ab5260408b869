from asr.pronunciation.guesser import read_guesser


def test_the_packaged_model_reads_made_up_words():
    guesser = read_guesser()
    for word, phones in {
        "BLIMPING": "B L IH M P IH NG",
        "SNAPE": "S N EY P",
        "PHLOXES": "F L AA K S IH Z",
        "KNIGHTFUL": "N AY T F AH L",
    }.items():
        assert tuple(phones.split()) in guesser.guess(word)
    assert guesser.guess("ЖУК") == []


def test_a_second_guess_is_offered_only_where_the_spelling_leaves_doubt():
    guesser = read_guesser()
    assert len(guesser.guess("BLIMPING")) == 1
    first, second = guesser.guess("ZORBLAX")
    assert first != second
