import importlib
import json
import re
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

RECIPES = Path(__file__).parents[2] / "recipes"


class Recipe:
    """Imports a recipe's modules as its script would, and runs its command."""

    def __init__(self, output):
        self.output = output

    def module(self, name):
        return importlib.import_module(name)

    def invoke(self, *arguments):
        arguments = ["--output", str(self.output), *map(str, arguments)]
        return CliRunner().invoke(self.module("run").main, arguments, catch_exceptions=False)

    def results(self, *arguments):
        """Of a run that must succeed and write every file that its report links to."""
        outcome = self.invoke(*arguments)
        assert outcome.exit_code == 0, outcome.output
        report = (self.output / "report.md").read_text(encoding="utf-8")
        links = re.findall(r"\]\(([\w.-]+)\)", report)
        assert links
        assert all((self.output / link).stat().st_size for link in links)
        return json.loads((self.output / "results.json").read_text())

    def refusal(self, *arguments):
        outcome = self.invoke(*arguments)
        assert outcome.exit_code == 1
        return outcome.stderr


@pytest.fixture(scope="module")
def recipe(request, tmp_path_factory):
    """The recipe that the test module is named after."""
    folder = RECIPES / request.path.stem.removeprefix("test_")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield Recipe(tmp_path_factory.mktemp(folder.name))
    for source in folder.glob("*.py"):
        sys.modules.pop(source.stem, None)


@pytest.fixture
def small_an4(corpora, tmp_path, monkeypatch):
    """Makes `fetch("an4")` give a twentieth of its training set and a tenth of its test set."""
    (lists := tmp_path / "an4/etc").mkdir(parents=True)
    (tmp_path / "an4/wav").symlink_to(corpora / "an4/wav")
    (lists / "an4.dic").symlink_to(corpora / "an4/etc/an4.dic")
    for part, step in (("train", 20), ("test", 10)):
        for name in (f"an4_{part}.fileids", f"an4_{part}.transcription"):
            lines = (corpora / "an4/etc" / name).read_text().splitlines(keepends=True)
            (lists / name).write_text("".join(lines[::step]))
    monkeypatch.setenv("ASR_CORPORA", str(tmp_path))
