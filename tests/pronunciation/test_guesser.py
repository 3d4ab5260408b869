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
    assert len(guesser.guess("BLIMPING")) == 1
    assert {phones[2] for phones in guesser.guess("SLOWTHER")} == {"OW", "AW"}
    assert guesser.guess("ЖУК") == []
