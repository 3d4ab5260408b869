import numpy as np
import pytest

from asr.errors import AsrError, InputError
from asr.formats.arcs import is_arc_file
from asr.formats.frame_table import Sentence, is_table, read_table, write_table

CLEAN = "7 0 h# 0.5 -1.25\n7 1 ah1 1250.5 3\n9 0 _ 2 1e-3\n"
TABS, COMMAS, SEMICOLONS = (CLEAN.replace(" ", separator) for separator in "\t,;")
SAVED = {
    "clean": CLEAN,
    "tabs": TABS,
    "commas": COMMAS,
    "commas and spaces": CLEAN.replace(" ", ", "),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "tabs and decimal commas": TABS.replace(".", ","),
    "quoted": "".join('"' + line.replace(" ", '","') + '"\n' for line in CLEAN.splitlines()),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "padded": "\n  " + CLEAN.replace(" ", "   ").replace("\n", " \n\n").rstrip(),
    "header": "sent# frame# label C0 C1\n" + CLEAN,
    "numbered header": "sent,frame,label,0,1\n" + COMMAS,
    "title and empty rows": "Homework 3;;;;\n;;;;\nsent;frame;label;a;b\n" + SEMICOLONS + ";;;;\n",
    "comments": "# 1 2 3\n" + CLEAN.replace("\n9", "\n# next\n9"),
    "counts as floats": CLEAN.replace("7 0", "7.0 0.0").replace("9 0", "9.0 0.0"),
    "typeset minus": CLEAN.replace("-1", "−1"),
    "frames from one": CLEAN.replace("7 1", "7 2").replace(" 0 ", " 1 "),
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table").write_bytes(text.encode())
        return tmp_path / "table"

    return save


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_sentences(saved, form):
    path = saved(SAVED[form])
    assert is_table(path) and not is_arc_file(path)
    first, second = read_table(path)
    assert (first.id, first.labels, second.id, second.labels) == ("7", ("h#", "ah1"), "9", ("_",))
    assert first.features.tolist() == [[0.5, -1.25], [1250.5, 3]]
    assert second.features.tolist() == [[2, np.float32(0.001)]]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("title\n\n0 0 A 1 2\n0 1 A 1\n", 4, "line 3 has 5 fields"),
        ("0 0 A 1 2\n\n0 1 A 1 x\n", 3, "'x' is not a number"),
        ("O 0 A 1 2\n0 1 A 1 2\n", 1, "not a sentence number"),
        ("0 0 A 1 2\n0 one A 1 2\n", 2, "not a frame number"),
        ("0 0 A 1 2\n0 1 A nan 2\n", 2, "NaN"),
        ("0 0 A 1 2\n0 1 A 1e99 2\n", 2, "too large"),
        ("0 0 A 1 2\n\n0 2 A 1 2\n", 3, "where frame 1 should be"),
        ("0 0 A 1 2\n1 1 A 1 2\n", 2, "where frame 0 should be"),
        ("0 0 A 1 2\n1 0 A 1 2\n0 0 A 1 2\n", 3, "occurs twice"),
        ("0 0 1.5 1 2\n", 1, "label is missing"),
        ("0,0,,1.5,2\n", 1, "label is missing"),
        ("0\t0\tA\t1,234\t2\n", 1, "decimal point"),
        ("0 0 A\n", 1, "too few fields"),
        ("0 0 A" + " 1" * 5000, 1, "limit is 4096"),
        ("sent frame label C0\n", None, "no frames"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named_with_its_line(saved, text, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read_table(saved(text))
    assert raised.value.line == line


@pytest.mark.parametrize(
    "text", ["", "id,take,path,text\n1,2,a.wav,7\n", "0 ONE\n1 TWO\n", "0 1 A 0.5\n1 2 A 0.5\n2\n"]
)
def test_other_files_are_not_tables(saved, text):
    assert not is_table(saved(text))


@pytest.mark.parametrize("width", [1, 2, 13, 39, 4096])
def test_what_is_written_is_read_back_exactly(tmp_path, width):
    random = np.random.default_rng(width)
    sentences = []
    for number in range(7, 12):
        frames = random.integers(1, 6)
        values = random.normal(size=(frames, width)) * 10.0 ** random.integers(-20, 20)
        labels = tuple(random.choice(["SIL", "h#", "É", "%s", "12", '"a'], frames).tolist())
        sentences.append(Sentence(str(number), values.astype(np.float32), labels))
    write_table(tmp_path / "table", iter(sentences))
    assert is_table(tmp_path / "table")
    for written, read in zip(sentences, read_table(tmp_path / "table"), strict=True):
        assert (read.id, read.labels) == (written.id, written.labels)
        np.testing.assert_array_equal(read.features, written.features, strict=True)


@pytest.mark.parametrize(("name", "label"), [("a.wav", "A"), ("0", "A B")])
def test_a_table_that_could_not_be_read_back_is_not_written(saved, name, label):
    path = saved(CLEAN)
    with pytest.raises(AsrError):
        write_table(path, [Sentence(name, np.ones((1, 2)), (label,))])
    assert path.read_text() == CLEAN


def test_a_real_table_matches_a_plain_reading(corpora):
    path = corpora / "isoword" / "train.ascii"
    sentences, rows = read_table(path), [line.split() for line in path.read_text().splitlines()]
    assert len(sentences) == 600
    assert [label for s in sentences for label in s.labels] == [row[2] for row in rows]
    expected = np.array([row[3:] for row in rows], np.float32)
    np.testing.assert_array_equal(np.vstack([s.features for s in sentences]), expected)
