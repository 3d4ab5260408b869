import random

import pytest

from asr.formats.words import Spelling, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("One, two;three.", "ONE TWO THREE"),
        ("<s> yes <sil> no(2) </s>", "YES NO"),
        ("<s>yes</s>", "YES"),
        ("don’t tell 'em the dogs' names", "DON'T TELL 'EM THE DOGS' NAMES"),
        ("\"go\" 'left' ‘turn right’ «là»", "GO LEFT TURN RIGHT LÀ"),
        ("cafe\u0301 caf\u00e9", "CAFÉ CAFÉ"),
        ("x-ray - stop--go — now…", "X-RAY STOP GO NOW"),
        ("¿Sí? да! 你好，世界。 नमस्ते।", "SÍ ДА 你好 世界 नमस्ते"),
        ("<unk> [noise] lights_on c# 3.5 1,2", "<UNK> [NOISE] LIGHTS_ON C# 3.5 1 2"),
        ("one\u00a0two\u200bthree\tfo\u00adur", "ONE TWO THREE FOUR"),
        (" ... ", ""),
        ("Dr. Zoë's wi-fi, 50% of 70.", "DR ZOË'S WI-FI 50% OF 70"),
        ("At 7:30pm, or 8 a.m. (U.S time)", "AT 7:30PM OR 8 A.M. U.S. TIME"),
        ("$1,000.50, -5, 1/2 and/or example.com.", "$1,000.50 -5 1/2 AND OR EXAMPLE.COM"),
        ("one...two. Three: 4", "ONE TWO THREE 4"),
    ],
)
def test_written_text_becomes_spoken_words(text, words):
    assert split_words(text) == tuple(words.split())


def test_splitting_twice_changes_nothing():
    pieces = [*"ab1 .,:'’‘-()[]<>/\"_é\u0301ßΐıIİ\u00ad", "<s>", "</s>", "<unk>", "(2)"]
    rng = random.Random(0)
    for _ in range(5000):
        words = split_words("".join(rng.choices(pieces, k=rng.randrange(10))))
        assert split_words(" ".join(words)) == words


def test_words_are_found_in_a_vocabulary_of_plain_capitals():
    written = ["Maße", "kır", "İki", "Dr.", "Mr", "new"]
    spell = Spelling({"MASSE", "KIR", "İKI", "DR.", "MR"})
    found = [spell(word) for word in split_words(" ".join(written))]
    assert found == ["MASSE", "KIR", "İKI", "DR.", "MR", "NEW"]
    assert spell("MR.") == "MR"


def test_a_vocabulary_that_keeps_letters_apart_is_taken_at_its_word():
    assert Spelling({"MASSE", "STRAẞE"})("MAẞE") == "MAẞE"
