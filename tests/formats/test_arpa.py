import itertools
import random

import pytest

from asr.errors import InputError
from asr.formats.arpa import NGramModel, format_arpa, parse_arpa

TEXT = r"""\data\
ngram 1=3
ngram 2=1

\1-grams:
-99 <s> -0.5
-0.25 yes -0.125
-0.75 </s>

\2-grams:
-0.1 <s> yes
\end\
"""


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.upper(),
        TEXT.replace("\n", " \r\n"),
        TEXT.replace(" ", "\t").replace("=", " = "),
        TEXT.replace("-99", "-inf").replace(".", ","),
        "The mark is: \\data\\\nngram 1=nr\n\\1-grams:\nand then \\end\\\n" + TEXT,
    ],
)
def test_spellings_of_one_model(text):
    assert parse_arpa(text) == NGramModel(
        {("<s>",): -99, ("YES",): -0.25, ("</s>",): -0.75, ("<s>", "YES"): -0.1},
        {("<s>",): -0.5, ("YES",): -0.125},
    )


def test_backing_off():
    model = parse_arpa(TEXT)
    assert model.words == ["YES"]
    assert model.log10("YES", ["<s>"]) == -0.1
    assert model.log10("</s>", ["YES"]) == -0.875


def test_the_likeliest_letter_case_is_kept():
    model = parse_arpa(TEXT.replace("1=3", "1=5").replace("-0.75", "-0.2 Yes\n-3 YES -1\n-0.75"))
    assert model.probabilities["YES",] == -0.2
    assert ("YES",) not in model.backoffs


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\", "", "cut short"),
        ("\\data\\", "", "not an ARPA model"),
        ("1=3", "1=4", ":2: the header counts 4 1-grams, but the file has 3"),
        ("1=3", "1=2", ":8: more 1-grams"),
        ("1=3", "1=900000000", ":2: the limit"),
        ("2=1", "999999=1", ":3: the limit"),
        ("ngram 2=1", "", ":10: the header has no"),
        ("-0.25", "nan", ":7: 'nan'"),
        ("-0.25", "0.25", ":7: '0.25' is not the base-10 logarithm"),
        ("<s> yes", "yes", ":11: expected"),
    ],
)
def test_faults_are_named(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_arpa(TEXT.replace(old, new))


@pytest.mark.parametrize("seed", range(10))
def test_round_trip(seed):
    rng = random.Random(seed)
    ngrams = [g for n in (1, 2, 3) for g in itertools.product(["A", "É", "1", "#"], repeat=n)]
    model = NGramModel({g: round(-5 * rng.random(), 6) for g in rng.sample(ngrams, 30)})
    model.backoffs.update({g: round(rng.uniform(-2, 1), 6) for g in list(model.probabilities)[:9]})
    assert parse_arpa(format_arpa(model)) == model


@pytest.mark.parametrize("space", "\u00a0\u3000\u2028\x85\x0c")
def test_only_spaces_and_tabs_separate_fields(space):
    text = f"\\data\\\nngram 1=2\n\\1-grams:\n-1\ta{space}1\n-2 {space}\n\\end\\\n"
    model = parse_arpa(text)
    assert (model.probabilities, model.backoffs) == ({(f"A{space}1",): -1, (space,): -2}, {})


def test_irstlm_intermediate_form_is_refused_by_name():
    with pytest.raises(InputError, match=r"iARPA.*compile-lm"):
        parse_arpa("iARPA\n\n\\data\\\nngram 1=1\n\\1-grams:\n-1 a\n\\end\\\n")


def test_a_stored_bigram_keeps_the_spelling_of_its_model():
    text = "\\data\\\nngram 1=1\n\\1-grams:\n-1 İKİ\n\\end\\\n"
    assert (parse_arpa(text).words, parse_arpa(text, as_written=True).words) == (["IKI"], ["İKİ"])
