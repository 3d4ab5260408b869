import json
import random
import re
import shutil
import subprocess
from functools import cache

import pytest

from asr.errors import AsrError
from asr.report.accuracy import align, compare, correct_words, count_errors, score


def random_sentences(seed, count=400, longest=7):
    chance = random.Random(seed)
    return {f"s-{n}": chance.choices("ABCD", k=chance.randint(0, longest)) for n in range(count)}


@cache
def fewest(ref, hyp):
    """(errors, substitutions), by trying everything."""
    if not ref or not hyp:
        return len(ref + hyp), 0
    differs = ref[0] != hyp[0]
    moves = [(1, 1, differs, differs), (1, 0, 1, 0), (0, 1, 1, 0)]
    return min(
        (fewest(ref[i:], hyp[j:])[0] + e, fewest(ref[i:], hyp[j:])[1] + s) for i, j, e, s in moves
    )


def test_alignments_have_the_fewest_errors_and_then_the_most_right_words():
    for ref, hyp in zip(random_sentences(0).values(), random_sentences(1).values(), strict=True):
        pairs, result = align(ref, hyp), score({"a": ref}, {"a": hyp})
        assert [said for said, _ in pairs if said] == ref
        assert [heard for _, heard in pairs if heard] == hyp
        assert (result.errors, result.substitutions) == fewest(tuple(ref), tuple(hyp))
        assert count_errors(ref, hyp) == sum(a != b for a, b in pairs) == result.errors
        assert sum(correct_words(ref, hyp)) == len(hyp) - result.substitutions - result.insertions


def test_totals_agree_with_jiwer():
    jiwer = pytest.importorskip("jiwer")
    refs, hyps = random_sentences(2, 100, 150), random_sentences(3, 100, 150)
    expected = jiwer.wer(*([" ".join(w) for w in side.values()] for side in (refs, hyps)))
    assert score(refs, hyps).wer == pytest.approx(expected)


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs sctk")
def test_each_kind_of_error_agrees_with_sclite(tmp_path):
    refs, hyps = random_sentences(4, longest=4), random_sentences(5, longest=4)
    for name, side in ("ref", refs), ("hyp", hyps):
        (tmp_path / name).write_text("".join(f"{' '.join(w)} ({i})\n" for i, w in side.items()))
    command = "sctk sclite -r ref trn -h hyp trn -i spu_id -o rsum stdout"
    output = subprocess.check_output(command.split(), cwd=tmp_path, text=True)
    _, words, _, *errors = map(int, re.findall(r"\d+", re.search(r"\| Sum .*", output)[0])[:6])
    result = score(refs, hyps)
    assert [words, *errors] == [
        result.words,
        result.substitutions,
        result.deletions,
        result.insertions,
    ]


def test_case_and_accent_spelling_do_not_count():
    assert count_errors(["café", "One"], ["CAFE\u0301", "oNE"]) == 0
    assert correct_words(["a", "b"], ["B", "C"]) == [True, False]


def test_missing_extra_and_speakers():
    refs = {"a": ["ONE", "TWO"], "b": ["SIX"], "c": ["OH"], "d": []}
    hyps = {"b": ["TEN"], "c": ["oh"], "d": ["UM"], "z": ["NINE"]}
    result = score(refs, hyps, speakers={"a": "x", "b": "x", "c": "y"})
    found = json.loads(json.dumps(result.as_dict()))
    names = "words", "substitutions", "deletions", "insertions", "wer", "sentence_accuracy"
    assert [found[name] for name in names] == [4, 1, 2, 1, 1.0, 0.25]
    assert (found["missing"], found["extra"]) == (["a"], ["z"])
    errors = {name: part["errors"] for name, part in found["speakers"].items()}
    assert errors == {"x": 3, "y": 0, "(unknown)": 1}
    assert found["wrong"][1] == {"id": "b", "errors": 1, "alignment": [["SIX", "TEN"]]}


def test_an_empty_test_claims_nothing():
    assert score({}, {}).interval == (0, 1)


def test_a_comparison_pairs_sentences_by_id():
    refs = {str(n): ["A"] for n in range(10)}
    worse = score(dict(reversed(refs.items())), {"0": ["A"], "1": ["A"]})
    assert compare(score(refs, refs), worse) == (8, 0, pytest.approx(2 / 2**8))
    with pytest.raises(AsrError, match="same sentences"):
        compare(worse, score({"0": ["A"]}, {}))
