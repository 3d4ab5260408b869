import pytest

from asr.errors import InputError
from asr.formats.text import PEEK, canonical, peek_text, read_text

WESTERN = "été;Größe\ndon’t;niño\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252")]
    + [("\ufeff", name) for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le")],
)
def test_text_as_editors_save_it(tmp_path, mark, encoding, line_end):
    for text in WESTERN, WESTERN * 2000:
        (tmp_path / "t").write_bytes((mark + text).replace("\n", line_end).encode(encoding))
        assert read_text(tmp_path / "t") == text
        head = peek_text(tmp_path / "t")
        assert text.startswith(head) and min(len(text), PEEK // 5) <= len(head) <= PEEK


@pytest.mark.parametrize("text", ["", "é", "ɑːʃ ˈθɪŋ ǂ ʘ ¶§¤\n", "# coding: cp1252\nдом 猫", "Ã©"])
def test_utf8_is_never_taken_for_anything_else(tmp_path, text):
    (tmp_path / "t").write_bytes(text.encode())
    assert read_text(tmp_path / "t") == text


@pytest.mark.parametrize(
    "data", ["включи свет".encode("cp1251"), "打开电灯".encode("gbk"), b"a\0b", bytes(range(256))]
)
def test_other_code_pages_and_binary_data_are_refused(tmp_path, data):
    (tmp_path / "t").write_bytes(data)
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_text(tmp_path / "t")


@pytest.mark.parametrize(
    ("page", "text"),
    [("Windows-1254", text) for text in ("ışığı aç", "beş", "sıfır", "İki üç altı")]
    + [
        ("Windows-1250", text)
        for text in ("włącz", "pięć", "pět čtyři", "kettő öt", "četiri šest", "în bucătărie")
    ],
)
def test_neighbouring_code_pages_are_refused_by_name(tmp_path, page, text):
    (tmp_path / "t").write_bytes(f"path,text\na.wav,{text}\n".encode(page))
    with pytest.raises(InputError, match=f"{page}; save it as UTF-8"):
        read_text(tmp_path / "t")


@pytest.mark.parametrize(
    "text",
    [
        *("numéro", "à côté", "cœur", "não põe", "sì più", "¿qué año?", "tænd på køkkenet"),
        *("hyvää yötä", "één", "það er þú", "costs £5", "nº 2", "naïve “x” – 5 °C", "crème Müller"),
    ],
)
def test_short_western_files_are_read(tmp_path, text):
    (tmp_path / "t").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "t") == text


@pytest.mark.parametrize(
    ("declared", "saved", "word"),
    [
        ("ISO8859-1", "latin-1", "numéro"),
        ("ISO8859-5", "iso8859-5", "да"),
        ("windows-1254", "cp1254", "ağaç"),
        ("SJIS", "shift-jis", "はい"),
        ("JIS", "iso2022-jp", "はい"),
        ("GB2312", "gb2312", "开灯"),
        ("ISO8859-1", "utf-8", "numéro"),
        ("UTF-8", "cp1252", "numéro"),
        ("unheard-of", "utf-8", "да"),
        ("hex", "utf-8", "да"),
    ],
)
def test_a_jsgf_header_names_its_encoding(tmp_path, declared, saved, word):
    text = f"#JSGF V1.0 {declared} xx;\ngrammar g;\npublic <a> = {word};\n"
    (tmp_path / "t").write_bytes(text.encode(saved))
    assert read_text(tmp_path / "t") == text


def test_letter_case_joins_only_spellings_of_one_word():
    words = [
        ["kır", "Kır"],
        ["kir", "Kir", "KİR", "KIR"],
        ["iki", "İki", "İKİ", "I\u0307ki", "İki".lower()],
        ["ışık", "Işık"],
        ["kitabı", "KİTABI"],
        ["Maße", "maße", "MAẞE"],
        ["Masse", "MASSE"],
        ["οδός", "ΟΔΌΣ"],
        ["ﬁn", "fin"],
    ]
    spellings = [set(map(canonical, ways)) for ways in words]
    assert all(len(each) == 1 for each in spellings)
    distinct = set.union(*spellings)
    assert len(distinct) == len(words)
    assert set(map(canonical, distinct)) == distinct >= {"IKI", "MAẞE", "KıR"}
