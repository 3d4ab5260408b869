import json
import os
import random

import pytest

from asr.errors import InputError
from asr.formats.htk_labels import label_words
from asr.formats.transcripts import read_transcripts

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
        ("a one two\tthree\nb four five", {"a": "ONE TWO THREE", "b": "FOUR FIVE"}),
        ("my take.wav one\nyour take.wav", {"my take.wav": "ONE", "your take.wav": ""}),
        ("a\tone two\t3.5\na\tone\t4.25\nb\t", {"a": "ONE TWO", "b": ""}),
        ("a 1 0 1 one\na 1 1 .5 two NA lex ann\nb%20c A 1e1 1 six", {"a": "ONE TWO", "b c": "SIX"}),
        ("a 1 2 3 4\nb 5 6 7 8", {"a": "1 2 3 4", "b": "5 6 7 8"}),
        ("a 1 ann 3 4.5 <o,f> two\na 1 ann 0 2 (uh) one", {"a": "UH ONE TWO"}),
        ("one (a -3012)\n(null) (b 0)\ntwo (c 45)", {"a": "ONE", "b": "", "c": "TWO"}),
        ("one (take 1)\ntwo (take 2)", {"take 1": "ONE", "take 2": "TWO"}),
        ("a S 0 T -9 A -7 L -2 0 -3 0 <s> 5 -2 -1 one(2) 9 -1 -1 ++UM++ 12", {"a": "ONE"}),
        ('{"audio_filepath": "a.wav", "text": "one", "pred_text": "two"}', {"a.wav": "TWO"}),
        ('#!MLF!#\n"*/x/a.lab"\none\n.\n"*/y/a.lab"\ntwo\n.', {"x/a": "ONE", "y/a": "TWO"}),
        ('#!MLF!#\n"C:\\data\\a.lab"\none\n.', {"a": "ONE"}),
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
        ("a 1 0.1 0.2 one\na 1 0.5 two\na 1 0.9 0.1 six", 2, "expected CTM"),
        ("a 1 * * <ALT_BEGIN>\na 1 0.5 0.1 two", 2, "no <ALT_END>"),
        ("a 1 ann 0.0 1.0 { one / two", 1, "have no `}`"),
        ("a 1 ann 2.0 1.0 one", 1, "before it starts"),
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


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ("0 2000 \\303\\274ber -3.5|2000 4000 gr\\374n -1", "ÜBER GRÜN"),
        ("0 2000 \\'em|2000 4000 \"'til\"|4000 6000 don't", "'EM 'TIL DON'T"),
        ("0 2000 g go|2000 4000 ow|4000 6000 n now|6000 8000 aw", "GO NOW"),
        ("0 2000 s2 -1.0 g -2.0 go|2000 4000 s3 -1.0|4000 6000 s2 -1.5 ow -3.0", "GO"),
        ("0 2000 go -5.0|///|0 2000 no -6.0", "GO"),
        ("0 2000 !ENTER -1.0|2000 4000 7 -2.0|4000 6000 enter -2e3|6000 8000 !EXIT", "7 ENTER"),
        ("0 2000 go ; a remark|2000 4000 now", "GO NOW"),
    ],
)
def test_labels_as_in_the_htk_book(read, labels, words):
    lines, expected = labels.split("|"), tuple(words.split())
    assert read("\n".join(["#!MLF!#", '"*/a.rec"', *lines, "."])) == {"a": expected}
    assert label_words(lines) == expected


@pytest.mark.parametrize("labels", ["0 go|200 7|400 now", "go -1.5|7 -2.5|now -3", "go|7|now"])
def test_times_and_scores_are_optional_in_an_mlf(read, labels):
    text = "\n".join(["#!MLF!#", '"*/a.rec"', *labels.split("|"), "."])
    assert read(text) == {"a": ("GO", "7", "NOW")}


def test_an_mlf_can_point_to_a_folder(read, tmp_path):
    (tmp_path / "labels/deep").mkdir(parents=True)
    (tmp_path / "labels/a.lab").write_text("0 2000 one\n")
    (tmp_path / "labels/deep/b.lab").write_text("two\n")
    assert read('#!MLF!#\n"*" -> "labels"') == {"a": ("ONE",)}
    assert read('#!MLF!#\n"*" => "labels"') == {"a": ("ONE",), "b": ("TWO",)}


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
