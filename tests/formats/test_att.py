import pytest

from asr.errors import InputError
from asr.formats.att import parse_att


@pytest.mark.parametrize(
    "text",
    [
        "0 1 A 0.5\n1 0 <eps>\n1 2\n",
        "# a comment\n7\t3\tA\t.5\r\n\r\n3\t7\t<epsilon>\r\n3\t2.0\r\n",
        "0 1 A A 0.5\n1 0 #0 <eps>\n1 2\n",
        "0;1;A;0,5\n1;0;<eps>;\n1;2;;\n",
        "0,1,A,0.5\n1,0,<EPS>\n1,2\n",
    ],
)
def test_spellings_of_one_acceptor(text):
    fst = parse_att(text, "g", acceptor=True)
    assert [arc[:5] for arc in fst.arcs] == [(0, 1, "A", "A", 0.5), (1, 0, "<eps>", "<eps>", 0)]
    assert fst.finals == {1: 2.0}


@pytest.mark.parametrize(
    ("text", "costs"), [("0 1 5 5\n1 2 7 7\n2", [0, 0]), ("0 1 5 5\n1 2 7 1\n2", [5, 1])]
)
def test_the_whole_file_tells_numeric_labels_from_costs(text, costs):
    assert [arc.cost for arc in parse_att(text, "g", acceptor=True).arcs] == costs


@pytest.mark.parametrize(
    ("text", "acceptor", "message"),
    [
        ("0 1 A nan\n1", True, "g:1: 'nan'"),
        ("0 1 A\n1 -inf", True, "g:2: '-inf'"),
        ("0 1 A -1e300\n1", True, "g:1: '-1e300'"),
        ("0 1 A\n", True, "no final state"),
        ("0 1 A\n1 Infinity", True, "no final state"),
        ("0 1 A B\n1", True, "g:1: an acceptor has one label"),
        ("0 1 A\n1", False, "g:1: expected `from to input output"),
        ("from to label\n0 1 A\n1", True, "g:1: 'from' is not a state"),
        ("0 -1 A\n1", True, "g:1: '-1' is not a state"),
    ],
)
def test_faults_are_named(text, acceptor, message):
    with pytest.raises(InputError, match=message):
        parse_att(text, "g", acceptor=acceptor)
