import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from asr.report.accuracy import score
from asr.report.html import Clip, write_html

MARKUP = "\"'><U>&AMP;</SCRIPT>{{7}}%S"
# Runs in the browser once the page has loaded, and leaves what it saw in the title.
PROBE = """<script>onload = () => document.title = JSON.stringify({
  injected: document.querySelectorAll("u").length,
  heard: document.querySelector("#wrong ins").textContent,
  picture: document.querySelector("img").naturalWidth > 0,
  seconds: document.querySelector("audio").duration,
  fits: document.documentElement.scrollWidth <= innerWidth,
})</script>"""


@pytest.fixture
def page(tmp_path):
    return tmp_path / "report.html"


def write_with_markup_everywhere(page):
    refs, speakers = {MARKUP: ["ONE"]}, {MARKUP: MARKUP}
    wrong = score(refs, {MARKUP: [MARKUP], MARKUP + "2": []}, speakers=speakers)
    spans = [(MARKUP, 0.1, 0.4, 0.5)]
    clip = Clip(np.sin(np.arange(4000)), 8000, spans, spans)
    write_html(page, {MARKUP: wrong, "good": score(refs, refs, speakers=speakers)}, lambda _: clip)
    return page.read_text("utf-8")


def test_the_page_is_self_contained_and_text_stays_text(page):
    text = write_with_markup_everywhere(page)
    assert "<U>" not in text and "&lt;U&gt;" in text
    assert re.findall(r'(?:src|href)="([^:"]*)', text) == ["data", "data"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_shows_the_picture_and_loads_the_sound(page, tmp_path):
    page.write_text(write_with_markup_everywhere(page) + PROBE, "utf-8")
    options = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    options += " disable-component-update disable-sync window-size=500,900 dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options += " no-sandbox"  # Chromium does not start as root without it
    command = ["chromium", *(f"--{option}" for option in options.split())]
    command += [f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*)</title>", shown)[1]))
    assert seen == {"injected": 0, "heard": MARKUP, "picture": True, "seconds": 0.5, "fits": True}


def test_every_wrong_sentence_is_listed_and_only_the_worst_are_listened_to(page):
    refs = {f"id{n}": [f"W{n}"] * (2 if n % 200 == 0 else 1) for n in range(1200)}
    asked = []
    write_html(page, {"m": score(refs, {}, speakers={name: name for name in refs})}, asked.append)
    text = page.read_text("utf-8")
    assert asked == [f"id{n}" for n in range(0, 1200, 200)]
    assert sorted(re.findall("<li><code>(.*?)<", text)) == sorted(refs)
    assert text.count('<th scope="row"') == 22


@pytest.mark.parametrize("refs", [{}, {"a": []}, {"\udce9": ["ONE"]}])
def test_a_test_without_errors_has_a_page(page, refs):
    write_html(page, {"m": score(refs, refs, speakers=dict.fromkeys(refs, "\udce9"))})
    assert "every sentence is right" in page.read_text("utf-8")
