import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from threadpoolctl import threadpool_limits

import asr
from asr.cli import asr as command_line
from asr.formats.frame_table import Sentence, write_table
from asr.models.digits import digit_lexicon

ROOT = Path(__file__).parents[1]
COMMANDS_LEXICON = "GO G OW\nNO N OW\nSTOP S T AA P\nYES Y EH S\n"


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A shell ignores it for a background job, and the tests' own processes would inherit that."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """As the command line has it. With more, sums are rounded differently in the last digit."""
    with threadpool_limits(1):
        yield


def _outside_data(folder):
    if folder is None or not folder.is_dir():
        pytest.skip("set ASR_CORPORA to run the tests on real data")
    return folder


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora that ASR_CORPORA names."""
    named = os.environ.get("ASR_CORPORA")
    return _outside_data(Path(named).resolve() if named else None)


@pytest.fixture(scope="session")
def toolkit_files(corpora):
    """Other toolkits' public test files, in `formats/` beside the corpora."""
    return _outside_data(corpora.parent / "formats")


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """From a backend's name to the file of its model of `data/commands`, trained once."""
    folder = tmp_path_factory.mktemp("models")

    @cache
    def model(backend):
        asr.train(ROOT / "data/commands", backend, output=folder / backend, jobs=1)
        return folder / backend

    return model


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    """A folder with made-up digits, in which each phone is a cloud of points, and their model.

    `train.ascii` is labelled, `test.ascii` is not, and `test.ref` has its eleven words.
    """
    folder, rng, lexicon = (
        tmp_path_factory.mktemp("tables"),
        np.random.default_rng(0),
        digit_lexicon(),
    )
    phones = sorted({p for entries in lexicon.values() for e in entries for p in e.phones})
    means = {phone: 2 * rng.normal(size=13) for phone in [*phones, "SIL"]}

    def sentence(number, word, labelled):
        spoken = ["SIL", *lexicon[word][number % len(lexicon[word])].phones, "SIL"]
        labels = np.repeat(spoken, rng.integers(5, 10, len(spoken))).tolist()
        frames = [means[label] for label in labels] + rng.normal(size=(len(labels), 13))
        return Sentence(str(number), frames.round(3), labels if labelled else ["_"] * len(labels))

    words = list(lexicon)
    write_table(folder / "train.ascii", (sentence(*each, True) for each in enumerate(words * 6)))
    write_table(folder / "test.ascii", (sentence(*each, False) for each in enumerate(words)))
    (folder / "test.ref").write_text("".join(f"{n}\t{word}\n" for n, word in enumerate(words)))
    asr.train(folder / "train.ascii", "gaussian", output=folder / "table.model", jobs=1)
    return folder


@pytest.fixture
def workspace(tmp_path, monkeypatch, trained, tables):
    """The working folder: copies of `data/` and the tables, `commands.model` and its lexicon."""
    shutil.copytree(ROOT / "data", tmp_path, dirs_exist_ok=True)
    shutil.copytree(tables, tmp_path, dirs_exist_ok=True)
    shutil.copy(trained("gaussian"), tmp_path / "commands.model")
    (tmp_path / "commands.dict").write_text(COMMANDS_LEXICON)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(workspace):
    """Runs `asr` in this process, and checks its exit status."""

    def run(line, *more, status=0, stdin=None):
        arguments = [*shlex.split(line), *map(str, more)]
        result = CliRunner().invoke(command_line, arguments, stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def decoded(cli):
    """The JSON results of `asr decode`."""

    def run(line, *more, status=0):
        output = cli(f"decode --format json {line}", *more, status=status).stdout
        return [json.loads(row) for row in output.splitlines()]

    return run


@pytest.fixture
def spawn(workspace):
    """Starts `asr` as a real process, after some Python of the test's own."""
    started = []

    def start(line, prelude="", root=ROOT, **options):
        code = f"{prelude}\nfrom asr.cli import main\nmain()"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-c", code, *shlex.split(line)]
        environment = os.environ | {"PYTHONPATH": str(root)}
        started.append(subprocess.Popen(command, env=environment, **pipes | options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
