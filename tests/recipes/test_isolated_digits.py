import os
import re
import shutil
import subprocess
import sys

import pytest

from asr.formats.frame_table import read_table


def test_your_own_tables(recipe, corpora, tmp_path):
    test = shutil.copy(corpora / "isoword/test.ascii", tmp_path)  # with no .ref beside it
    tables = "--train", corpora / "isoword/train.ascii", "--test", test
    [row] = recipe.results("--backend", "gaussian", *tables)["rows"]
    assert row["words"] == 22 and row["errors"] <= 1
    frames = len(read_table(test)[0].features)
    lines = (recipe.output / "gaussian/test-arcs/0.arcs").read_text().splitlines()
    assert (len(lines), lines[-1]) == (21 * frames + 1, str(frames))


@pytest.fixture(scope="module")
def report(recipe, corpora):
    """Of two backends, on 22 sentences whose first is falsely said to be NINE."""
    test = shutil.copy(corpora / "isoword/test.ascii", recipe.output / "my test.ascii")
    words = ["NINE", *(corpora / "isoword/test.ref").read_text().split()[3::2]]
    test.with_suffix(".ref").write_text("".join(f"{n} {word}\n" for n, word in enumerate(words)))
    tables = "--train", corpora / "isoword/train.ascii", "--test", test
    recipe.results("--backend", "gaussian", "--backend", "mog", *tables)
    return (recipe.output / "report.md").read_text(encoding="utf-8")


def test_the_report_explains_the_mistakes_of_its_own_run(report, recipe):
    assert "**NINE heard as ONE**: 2 times, in 1 sentence. Both words have N," in report
    assert "Every method misses 1 of those" in report
    assert re.search(r"\| my test \| mog \| 0 \| NINE \| ONE \| [2-9] \| [1-9]", report)
    assert "cannot be told from" in report and "is better than" not in report
    assert "`vq`" not in report
    links = re.findall(r"\]\((\S+)\)", report)
    assert {"confusions.png", "costs-mog.png", "gaussian/graph/duration.txt"} <= {*links}
    assert all((recipe.output / link).stat().st_size for link in links)


@pytest.mark.skipif(not shutil.which("fstcompile"), reason="OpenFst's programs are not installed")
def test_the_reports_instructions_work(report, tmp_path):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    ours, openfsts = (
        subprocess.check_output(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            text=True,
        )
        for script in re.findall(r"```sh\n(.*?)```", report, re.S)
    )
    assert len(re.findall(r"\t[A-Z]+$", ours, re.M)) == 22
    assert re.findall("[A-Z]+", openfsts) == ["ONE"]


def test_a_table_of_another_length_needs_its_words(recipe, corpora, tmp_path):
    test = shutil.copy(corpora / "isoword/test-large.ascii", tmp_path)
    assert "test-large.ref" in recipe.refusal("--train", test, "--test", test)


@pytest.mark.usefixtures("small_an4")
def test_tables_made_from_an4(recipe):
    rows = recipe.results("--backend", "gaussian")["rows"]
    assert [row["task"] for row in rows] == ["test", "test-large"]
    assert rows[1]["wer"] < 0.6  # chance is 0.9
    words = (recipe.output / "train.ref").read_text().split()[1::2]
    for word, sentence in zip(words, read_table(recipe.output / "train.ascii"), strict=True):
        assert sentence.labels[0] == sentence.labels[-1] == "SIL"
        assert word != "SIX" or {*sentence.labels} == {"SIL", "S", "IH", "K"}
    assert {*read_table(recipe.output / "test.ascii")[0].labels} == {"_"}
