import random

import pytest
from praatio import textgrid

from asr.corpus import read_corpus
from asr.corpus.inputs import gather
from asr.corpus.references import references
from asr.errors import InputError
from asr.formats.textgrid import parse_textgrid


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ann").mkdir()
    (tmp_path / "ann/a.wav").touch()
    return tmp_path


def save(path, tiers, form="long_textgrid"):
    grid = textgrid.Textgrid(0, 9)
    grid.addTier(textgrid.PointTier("bell", [(1.0, "ding")], 0, 9))
    for name, intervals in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, 9))
    grid.save(str(path), form, includeBlankSpaces=True)


def parts(folder):
    return [(" ".join(u.words), u.speaker, u.start, u.end) for u in read_corpus(folder)]


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_what_praatio_writes_is_read_back(tmp_path, form):
    labels = ['say "no"', "item [2]: 3 ! x", "two\nlines", "<absent>", "é"]
    intervals = [(at + 2e-5, at + 0.5, label) for at, label in enumerate(labels)]
    save(tmp_path / "t", {"a 1": intervals}, form)
    [tier] = parse_textgrid((tmp_path / "t").read_text(encoding="utf-8"), "t")
    assert (tier.name, [each for each in tier.intervals if each.text]) == ("a 1", intervals)


def test_a_damaged_textgrid_is_read_or_refused(folder):
    path, rng = folder / "ann/a.TextGrid", random.Random(0)
    save(path, {"x": [(1, 2, "a b")], "y": [(3, 4, "c")]}, "short_textgrid")
    whole, refused = path.read_text(), 0
    for _ in range(300):
        at = rng.randrange(len(whole))
        path.write_text(
            whole[:at] + rng.choice(["", '"', "-", ".", "e999", " 1 "]) + whole[at + 1 :]
        )
        try:
            assert all(u.end is None or u.start < u.end for u in read_corpus(folder))
        except InputError:
            refused += 1
    assert 0 < refused < 300


WORDS = [(1, 2, "go"), (2, 3, "on"), (3, 4, "sp"), (5, 6, "now")]
PHONES = [(1, 1.5, "G"), (1.5, 2, "OW")]


@pytest.mark.parametrize(
    ("tiers", "expected"),
    [
        ({"phones": PHONES, "words": WORDS}, [("GO ON NOW", "ann", 0, None)]),
        (
            {"Mary": WORDS, "notes": [(1, 6, "loud")]},
            [("GO ON", "ann", 1, 3), ("NOW", "ann", 5, 6)],
        ),
        ({"sentence": [(1, 6, "Go on.")], "x": PHONES}, [("GO ON", "ann", 1, 6)]),
        (
            {"A": [(4, 6, "and you")], "B": [(1, 4.5, "I see")]},
            [("I SEE", "B", 1, 4.5), ("AND YOU", "A", 4, 6)],
        ),
    ],
)
def test_which_tiers_hold_the_words(folder, tiers, expected):
    path = folder / "ann/a.TextGrid"
    save(path, tiers)
    path.write_text(path.read_text(), encoding="utf-16")  # as Praat does for text beyond ASCII
    assert parts(folder) == expected


@pytest.mark.parametrize(
    ("tiers", "cause"),
    [({"phones": PHONES}, "no tier of words"), ({"en": WORDS, "de": WORDS}, "the same time")],
)
def test_tiers_in_doubt_are_refused(folder, tiers, cause):
    save(folder / "ann/a.TextGrid", tiers)
    with pytest.raises(InputError, match=cause):
        read_corpus(folder)


@pytest.mark.parametrize(
    "text",
    [
        "1.000000\t2.500000\tgo on\n\\\t100.0\t900.0\n3.0\t3.5\t\n4.000000\t5.000000\tnow\n",
        "1,0\t2,5\tGo on.\n4\t5\tNow\n",
        '"1e0";"2.5";"go on"\n"4";"5";"now"\n',
        "1.0 2.5 go on 0.9\n4.0 5.0 now -12.5\n",
        "start,end,label\n1.0,2.5,go on\n4.0,5.0,now\n",
        "0.0 1.0 sil\n1.0 2.0 go\n2.0 2.5 on\n2.5 4.0 sp\n4.0 5.0 now\n",
        "signal a\nnfields 1\n#\n1.0 121 pau\n2.0 121 go\n2.5 121 on\n4.0 121 pau\n5.0 121 now\n",
    ],
)
def test_timed_labels_pick_their_segments(folder, text):
    (folder / "ann/a.txt").write_text(text)
    assert parts(folder) == [("GO ON", "ann", 1, 2.5), ("NOW", "ann", 4, 5)]
    [whole] = gather([folder / "ann/a.wav"])
    assert (whole.words, whole.is_whole) == (("GO", "ON", "NOW"), True)


@pytest.mark.parametrize("text", ["n/a\t2.5\tgo\n3.0\t4.0\ton", "1.0\t2.5\tann\tgo"])
def test_a_faulty_label_is_named(folder, text):
    (folder / "ann/a.txt").write_text(text)
    with pytest.raises(InputError, match=r"a\.txt:1: expected"):
        read_corpus(folder)


@pytest.mark.parametrize("text", ["1 2 3", "7 8 GO", "3.5 4.5", "1\t2\t3"])
def test_spoken_numbers_are_not_times(folder, text):
    (folder / "ann/a.txt").write_text(text)
    assert parts(folder) == [(" ".join(text.split()), "ann", 0, None)]


def test_a_bad_transcript_stops_only_the_jobs_that_need_it(folder):
    for name, text in {"a.TextGrid": "nonsense", "b.wav": "", "b.lab": "yes"}.items():
        (folder / "ann" / name).write_text(text)
    bad, good = items = gather([folder])
    assert "a.TextGrid:1: is not a TextGrid" in str(bad.problem)
    assert references(items, skip_faulty=True) == {good.id: ("YES",)}
    with pytest.raises(InputError, match="not a TextGrid"):
        references(items)
