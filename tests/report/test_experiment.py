import json
from pathlib import Path

import click
import numpy as np
from click.testing import CliRunner

from asr.errors import InputError
from asr.report.experiment import Experiment, recipe


@recipe("toy")
@click.option("--fail", is_flag=True)
def toy(experiment, fail):
    """A toy."""
    if fail:
        raise InputError("in.txt", "is wrong", 3)
    experiment.results |= {"array": np.arange(2), "missing": np.float32("nan")}
    experiment.table(["word"], [["a|<b>\n*c*"]])


def test_the_default_folder_gets_strict_json_and_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = Path(CliRunner().invoke(toy, ["--seed", "4"]).stdout.strip())
    assert report == Path("output/toy/report.md")
    assert report.read_text() == "# A toy\n\n| word |\n| --- |\n| a\\|\\<b> \\*c\\* |\n"
    results = json.loads(report.with_name("results.json").read_text())
    assert results == {"seed": 4, "array": [0, 1], "missing": None}


def test_faults_are_messages(tmp_path):
    outcome = CliRunner().invoke(toy, ["--output", str(tmp_path), "--fail"])
    assert (outcome.exit_code, outcome.stderr) == (1, "Error: in.txt:3: is wrong\n")
    (tmp_path / "file").touch()
    assert "cannot be written" in CliRunner().invoke(toy, ["-o", str(tmp_path / "file")]).stderr


def test_random_streams_repeat_and_differ(tmp_path):
    def draws():
        runs = [Experiment(tmp_path, "", seed) for seed in (0, 1)]
        return [run.rng(*stream).random() for run in runs for stream in [(), (0,), (1,)]]

    assert draws() == draws()
    assert len(set(draws())) == 6
