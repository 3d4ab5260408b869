import random

import pytest

from asr.formats.words import split_words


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
    ],
)
def test_written_text_becomes_spoken_words(text, words):
    assert split_words(text) == tuple(words.split())


def test_splitting_twice_changes_nothing():
    pieces = [*"ab1 .,:'’‘-()[]<>/\"_é\u0301ßΐ\u00ad", "<s>", "</s>", "<unk>", "(2)"]
    rng = random.Random(0)
    for _ in range(5000):
        words = split_words("".join(rng.choices(pieces, k=rng.randrange(10))))
        assert split_words(" ".join(words)) == words
