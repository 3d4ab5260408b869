import json
import os
import random

import pytest

from asr.errors import InputError
from asr.formats.transcripts import label_words, read_transcripts

WRITERS = {
    "tab": lambda name, words: f"{name}\t{' '.join(words)}",
    "space": lambda name, words: f"{name}  {' '.join(words)}",
    "comma": lambda name, words: f'{name},"{" ".join(words)}"',
    "semicolon": lambda name, words: f"{name};{' '.join(words)}",
    "trn": lambda name, words: f"{' '.join(words)} ({name})",
    "sphinx": lambda name, words: f"<s> {' '.join(words)} </s> ({name} -512)",
    "json": lambda name, words: json.dumps({"id": name, "text": " ".join(words)}),
    "mlf": lambda name, words: "\n".join([f'"*/{name}.lab"', *words, "."]),
}


def written(style, transcripts):
    lines = [WRITERS[style](name, words) for name, words in transcripts.items()]
    return "\n".join(["#!MLF!#"] * (style == "mlf") + lines) + "\n"


@pytest.fixture
def read(tmp_path):
    def read_content(text):
        (tmp_path / "ref").write_bytes(text.encode())
        return read_transcripts(tmp_path / "ref")

    return read_content


@pytest.mark.parametrize("style", WRITERS)
def test_random_transcripts_read_back_however_they_are_saved(read, style):
    rng = random.Random(0)
    for _ in range(60):
        names = rng.sample(["7", "a-1", "Émile_2", "x.wav", "B"], rng.randint(1, 5))
        expected = {
            name: tuple(rng.choices(["ONE", "DON'T", "ДА", "É", "2"], k=rng.randrange(4)))
            for name in names
        }
        line_end = rng.choice(["\n", "\r\n", "\r", " \n\n"])
        text = rng.choice(["", "\ufeff"]) + written(style, expected).replace("\n", line_end)
        assert list(read(text).items()) == list(expected.items())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my take.wav\tone\nb 1\t\nb 2", {"my take.wav": "ONE", "b 1": "", "b 2": ""}),
        ('# by Monday\n"a"\t"one two"\nb\tthree\tfour', {"a": "ONE TWO", "b": "THREE FOUR"}),
        ("speaker;text;id\nann;one, two;a", {"a": "ONE TWO"}),
        ("sent# word\n1 one", {"1": "ONE"}),
        ("a\tone\nb two", {"a": "ONE", "b": "TWO"}),
        ("Monday's test\n\nID\tText\na\tone", {"a": "ONE"}),
        ("id,text\na,one\n,\n", {"a": "ONE"}),
        ("a one, two\nb three, four", {"a": "ONE TWO", "b": "THREE FOUR"}),
        ("a zero(2)", {"a": "ZERO"}),
        ("a.wav\tone (laughs)", {"a.wav": "ONE LAUGHS"}),
        ("one\t(a)\ntwo\t(b)", {"a": "ONE", "b": "TWO"}),
        (";; a comment\n(uh) one (take (1).wav)", {"take (1).wav": "UH ONE"}),
        ("a 1 0.50 0.20 two\na 1 0.10 0.30 one 0.9", {"a": "ONE TWO"}),
        ('#!MLF!#\n"*/a.rec"\n0 100000 sil -5.0\n100000 900000 one -81.5\n.', {"a": "ONE"}),
        ('#!MLF!#\n"a.rec"\n0 100000 w -5.0 one\n100000 200000 ah -8.5\n.', {"a": "ONE"}),
        ('#!MLF!#\n"/x/a.lab"\none\n.\n"/y/b.lab"\ntwo\n.', {"a": "ONE", "b": "TWO"}),
        ('{"id": 3, "status": "error", "text": null}', {"3": ""}),
        ("\n", {}),
    ],
)  # fmt: skip
def test_particular_files(read, text, expected):
    assert read(text) == {name: tuple(words.split()) for name, words in expected.items()}


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("a one\n\na two", 3, "also on line 1"),
        ("a\tone\n\ttwo", 2, "no id"),
        ("a\tann\tone two", 1, "more than two columns"),
        ("one (a)\ntwo (b)\nthree", 3, "does not"),
        ("one (a)\ntwo", 2, "does not"),
        ("{ oh / zero } (a)", 1, "alternatives"),
        ('#!MLF!#\n"a.lab"\none\n"b.lab"\ntwo\n.', 2, "do not end"),
        ("#!MLF!#\none", 2, "name in quotes"),
        ('{"id": "a", "text": ""}\n{"id": "b"', 2, "JSON"),
        ('{"id": ' + "[" * 100_000, 1, "JSON"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named_with_their_line(read, text, line, message):
    with pytest.raises(InputError, match=message) as caught:
        read(text)
    assert caught.value.line == line


def test_times_in_label_files_are_not_words():
    assert label_words(["0 46797 She had it."]) == ("SHE", "HAD", "IT")
    assert label_words(["1 2024 3"]) == ("1", "2024", "3")


@pytest.mark.parametrize("style", WRITERS)
def test_damaged_files_give_transcripts_or_an_input_error(read, style):
    whole, rng = written(style, {"a": ("ONE", "TWO"), "b": (), "c": ("É",)}), random.Random(0)
    for _ in range(int(os.environ.get("ASR_FUZZ_ROUNDS", 150))):
        text = list(whole)
        for _ in range(rng.randint(1, 4)):
            text[rng.randrange(len(text))] = rng.choice(["", *'\0\t\n\x1c\u2028 "(),;.{}[]1'])
        try:
            transcripts = read("".join(text))
        except InputError as error:
            assert error.line
        else:
            assert all(transcripts)
            assert all(w.split() == [w] for words in transcripts.values() for w in words)


def test_real_transcripts(corpora, toolkit_files):
    an4 = read_transcripts(corpora / "an4/etc/an4_test.transcription")
    assert (len(an4), sum(map(len, an4.values()))) == (130, 773)
    assert len(read_transcripts(corpora / "isoword/test-large.ref")) == 176
    kaldi = read_transcripts(toolkit_files / "lhotse/kaldi_data_dir/text")
    assert kaldi["lbi-1272-141231-0000"][:3] == ("A", "MAN", "SAID")
