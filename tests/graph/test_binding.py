"""pynini and kaldifst give the same words and costs."""

import json
from pathlib import Path

import pytest

WITHOUT = "import sys; sys.modules.update(dict.fromkeys({!r}.split()))"
GRAMMARS = {
    "jsgf": "public <r> = [oh] (/3/ four | three | two)+ [one five] {end};",
    "att": "0 1 four 0.5\n0 1 three\n1 2 one -1\n2 3 five\n1 0 <eps> 2\n1\n3 0.25\n",
}


@pytest.mark.parametrize(("kind", "engine"), [("jsgf", "viterbi"), ("att", "openfst")])
def test_both_give_the_same_results(spawn, kind, engine):
    pytest.importorskip("pynini")
    pytest.importorskip("kaldifst")
    Path("g").write_text(GRAMMARS[kind])
    line = f"decode samples -g g --engine {engine} --nbest 4 --no-reject --format json --jobs 1"
    runs = [spawn(line, WITHOUT.format(absent)) for absent in ("kaldifst", "pynini pywrapfst")]
    ours, theirs = ([*map(json.loads, run.communicate()[0].splitlines())] for run in runs)
    assert "FOUR ONE FIVE" in [result["text"] for result in ours]
    for one, other in zip(ours, theirs, strict=True):
        assert one["words"] == other["words"]
        assert one["cost"] == pytest.approx(other["cost"], abs=0.01)
        assert dict(map(dict.values, one["nbest"])) == pytest.approx(
            dict(map(dict.values, other["nbest"])), abs=0.01
        )


def test_with_neither_the_remedy_is_named(spawn):
    errors = spawn("graph -o graph", WITHOUT.format("pynini kaldifst")).communicate()[1]
    assert errors.startswith("Error: ")
    assert "pip install kaldifst" in errors
