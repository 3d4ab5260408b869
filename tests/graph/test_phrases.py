import math

import pytest

from asr.errors import InputError
from tests.graph.acceptors import sentences

CLEAN = {"TURN ON", "TURN ON THE LIGHT", "10 MINUTES"}


@pytest.mark.parametrize(
    "text",
    [
        "turn on\nturn on the light\n10 minutes",
        "\ufeffTurn on!\r\n\r\n  Turn on, the light.\r\n10 minutes?\r\nturn on\r\n",
        'Commands:\n# a note\n"turn on",,\n,,\n"turn on the light",,\n10 minutes,,\n',
        "1. Turn on\n2. Turn on the light\n3. 10 minutes\n",
        "* turn on\n- turn on the light\n• 10 minutes\n",
    ],
)
def test_a_list_as_people_save_it(grammar_of, text):
    assert sentences(grammar_of(text)) == pytest.approx(dict.fromkeys(CLEAN, math.log(3)))


@pytest.mark.parametrize(
    "text",
    [
        "911\n112",
        "7 30 PM\n911",
        "1 2 3\n4 5 6",
        "7 30 PM\n8 15 AM",
        "1 YES\n2 NO",
        "24 7 HELP\n0\nA\nB\nC",
        '"0 1 2"\n"2"',
    ],
)
def test_lines_that_start_with_a_number_are_phrases(grammar_of, text):
    assert set(sentences(grammar_of(text))) == set(text.replace('"', "").split("\n"))


@pytest.mark.parametrize("form", ["{}", "public <r> = {};"])
def test_words_as_people_type_them_stay_whole(grammar_of, form):
    typed = "70 21st 7:30 50% wi-fi Zoë's 1/2 3.5 1,000 a.m."
    assert grammar_of(form.format(typed)).words == sorted(typed.upper().split())
    assert [word.rstrip(".") for word in grammar_of(form.format("Dr. No")).words] == ["DR", "NO"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no phrase"),
        ("public <r> yes no;", ":1: a list of phrases has no `<`"),
        ("grammar g;\nyes;", ":1: a list of phrases has no"),
        ("stop\n[please] go", ":2: a list of phrases has no `\\[`"),
        ("\\1-grams:\n-1 yes\n\\end\\", ":1: a list of phrases has no"),
        ("0 1 yes\n0 1 no", "no final state.*put each in quotes"),
        ("1 2 yes\n2 3 sir", "no final state"),
        ("0;1;yes\n0;1;no", "no final state"),
        ("my grammar\n0 1 yes\n1", ":1: 'my' is not a state"),
        ("0 1 yes\n0 no\n1", ":2: 'no' is not a usable cost"),
    ],
)
def test_a_broken_grammar_is_not_taken_for_phrases(grammar_of, text, message):
    with pytest.raises(InputError, match=message):
        grammar_of(text)


def test_phrases_share_their_beginnings_and_endings(grammar_of):
    text = "\n".join(f"set a{i} to b{j} now" for i in range(30) for j in range(30))
    assert (grammar_of(text).acceptor.labels > 0).sum() == 63
