"""The package as people get it: installed outside the checkout, from a wheel or from git.

Its dependencies are those of the running Python, so only the build backend is downloaded.
"""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of what a build reads."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("asr", "lexicon"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "LICENSE-Apache-2.0", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, source)
    [path] = folder.glob("fsm_asr-*.whl")
    return path


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, source, tmp_path_factory):
    """Runs the installed `asr` in an empty folder."""
    if request.param == "wheel":
        origin = request.getfixturevalue("wheel")
    elif not shutil.which("git"):
        pytest.skip("git is not installed")
    else:
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init"], ["add", "."], ["-c", "commit.gpgsign=false", "commit", "-m", "All"]):
            run(*git, *step)
        origin = f"git+{source.as_uri()}"
    site, work = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("work")
    run(*PIP, "install", "--no-deps", "--no-compile", "--target", site, origin)
    options = {"cwd": work, "env": os.environ | {"PYTHONPATH": str(site)}}
    imported = run(sys.executable, "-c", "import asr; print(asr.__file__)", **options)
    assert Path(imported.strip()).is_relative_to(site)
    return lambda *arguments: run(site / "bin" / "asr", *arguments, **options)


def test_the_wheel_has_the_package_data(wheel):
    with zipfile.ZipFile(wheel) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    assert {"asr/py.typed", "asr/lexicon/digits.dict", "asr/report/page/report.html"} <= {*sizes}
    assert {"asr/models/english.model", "asr/models/NOTICE", "asr/frontend/activity.npy"} <= {
        *sizes
    }
    assert any(name.endswith("LICENSE-Apache-2.0") for name in sizes)
    assert wheel.stat().st_size < 30_000_000


def test_it_recognizes_a_sample(installed):
    assert installed("decode", ROOT / "data/samples/four-one-five.wav").endswith(
        "\tFOUR ONE FIVE\n"
    )


def test_it_recognizes_a_real_recording(installed, corpora):
    assert installed("decode", corpora / "fsdd/recordings/7_jackson_0.wav").endswith("\tSEVEN\n")


def test_it_trains_on_a_table_with_the_packaged_lexicon(installed, corpora):
    installed("train", corpora / "isoword/train.ascii", "-o", "m", "--backend", "gaussian")
    heard = installed("decode", "-m", "m", corpora / "isoword/test.ascii").split()[1::2]
    said = (corpora / "isoword/test.ref").read_text().split()[1::2]
    assert sum(a == b for a, b in zip(heard, said, strict=True)) >= 21
