"""Runs each page's `sh` and `python` blocks in order. An `output` block is what one printed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from asr.cli import asr

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    page
    for pattern in ("README.md", "docs/*.md", "*/README.md", "recipes/*/README.md")
    for page in ROOT.glob(pattern)
    if not page.parent.name.startswith(".") or page.parent == ROOT
)
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
RUNNERS = {"sh": ["bash", "-eo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def each(pages):
    pages = list(dict.fromkeys(pages))
    return pytest.mark.parametrize("page", pages, ids=[str(p.relative_to(ROOT)) for p in pages])


@each(page for page in PAGES if any(kind in RUNNERS for kind, _ in blocks(page)))
def test_the_examples_run(page, tmp_path):
    scripts = "".join(code for kind, code in blocks(page) if kind == "sh")
    for program in {"bash", *re.findall(r"(?:^|\| )(fst[a-z]+|dot|sox) ", scripts, re.M)}:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    for folder in ("data", "lexicon"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    printed = ""
    for kind, code in blocks(page):
        if kind == "output":
            assert [*map(str.split, printed.splitlines())] == [*map(str.split, code.splitlines())]
        elif kind in RUNNERS:
            done = subprocess.run(
                [*RUNNERS[kind], code],
                cwd=tmp_path,
                env=os.environ | {"PATH": path},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
            )
            assert done.returncode == 0, f"{code}\n{done.stderr}"
            printed = done.stdout


@each(PAGES)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_index_lists_every_page():
    index = prose(ROOT / "docs/README.md")
    names = {page.name for page in (ROOT / "docs").glob("*.md")} - {"README.md"}
    assert {name for name in names if f"({name})" not in index} == set()


def test_every_command_and_option_is_described():
    page, context = prose(ROOT / "docs/command-line.md"), click.Context(asr)
    for name in asr.list_commands(context):
        assert f"`asr {name}" in page
        for option in asr.get_command(context, name).params:
            if isinstance(option, click.Option):
                names = option.opts + option.secondary_opts
                assert any(re.search(rf"[` ]{o}\b", page) for o in names), names
