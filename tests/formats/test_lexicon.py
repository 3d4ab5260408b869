import random
import unicodedata
from pathlib import Path

import pytest

from asr.errors import InputError
from asr.formats.lexicon import Pronunciation, canonical_phones, format_lexicon, read_lexicon
from asr.formats.words import split_words

DIGITS = Path(__file__).parents[2] / "lexicon" / "digits.dict"
CLEAN = "ONE W AH N\nZERO Z IH R OW\nZERO Z IY R OW\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "words.dict"
        path.write_bytes(text.encode())
        return read_lexicon(path)

    return read


def spelled(lexicon):
    return {word: [" ".join(p.phones) for p in entries] for word, entries in lexicon.items()}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        ";;; CMUdict\nONE  W AH1 N\nZERO  Z IH1 R OW0\nZERO(1)  Z IY1 R OW0\n",
        "one W AH1 N # a number\nzero Z IH1 R OW0\nzero(2) Z IY1 R OW0\nzero(3) Z IY2 R OW1\n",
        "## Sphinx\n<s> SIL\n</s> SIL\n<sil> SIL\n++UM++ +UM+\n" + CLEAN,
        "!SIL sil\n<UNK> spn\n[noise] nsn\n" + CLEAN.lower(),
        "SENT-END [] sil\nONE [1] w ah n sp\nONE w ah n sil\nZERO z ih r ow sp\nZERO z iy r ow\n",
        "one 1 W AH N\nzero 1 Z IH R OW\nzero 1 Z IY R OW\n",
        "one\t1.0\t0.2\t1.1\t0.9\tW AH1 N\nzero\tZ IH1 R OW0\nzero\tZ IY1 R OW0\n",
        "\ufeff" + CLEAN.replace("\n", " \r\n\r\n"),
        CLEAN.replace(" ", "\t"),
        "#my own words\n; and more\n// and more\n" + CLEAN,
        "My words;\n;\nWord;Pronunciation\nONE;W AH N\nZERO;Z IH R OW\nZERO;Z IY R OW\n",
        'word,phones\n"ONE","W AH N"\nZERO, Z IH R OW\nZERO,Z,IY,R,OW\n,\n',
        "Notes,Word,Phones,By\nok,one,W AH N,\n,zero,Z IH R OW,me\n,zero,Z IY R OW\nTotal,3",
        "word\tpronunciation\talternative\tcount\none\tW AH N\t\t7\nzero\tZ IH R OW\tZ IY R OW\t2",
        "word;IPA;ARPAbet\none;wʌn;W AH N\nzero;zɪɹoʊ;Z IH R OW\nzero;ziɹoʊ;Z IY R OW",
        "word,phone1,phone2,phone3,phone4\none,W,AH,N,\nzero,Z,IH,R,OW\nzero,Z,IY,R,OW",
        '"ONE"\t"W AH N"\n"ZERO"\t"Z IH R OW"\n"ZERO"\t"Z IY R OW"\n',
    ],
)
def test_every_spelling_gives_the_same_lexicon(read, text):
    assert read(text) == {
        "ONE": (Pronunciation(("W", "AH", "N")),),
        "ZERO": (Pronunciation(("Z", "IH", "R", "OW")), Pronunciation(("Z", "IY", "R", "OW"))),
    }


@pytest.mark.parametrize("row", ["A 0.25 EY", "A\t.25\tEY", "A;0,25;EY", 'A,"0,25",EY'])
def test_probability(read, row):
    assert read(row) == {"A": (Pronunciation(("EY",), 0.25),)}


def test_words_that_look_like_syntax(read):
    text = "#HASH HH AE SH\n;SEMI S AE\n\"QUOTE S\n!POINT S\n\\'EM S\n,COMMA S\nSASH S AE SH HH\n"
    assert list(read(text)) == ["#HASH", ";SEMI", '"QUOTE', "!POINT", "'EM", ",COMMA", "SASH"]


def test_accents_are_composed(read):
    assert list(read(unicodedata.normalize("NFD", "café K AE F EY"))) == ["CAFÉ"]


def test_other_alphabets_keep_their_distinctions(read):
    sampa = read("see s i\nshe S i\noeuf 9 f\n")
    assert spelled(sampa) == {"SEE": ["s I"], "SHE": ["S I"], "OEUF": ["9 F"]}
    pinyin = read("猫 m ao1\n毛 m ao2\n妈 m a1\n马 m a3\n米 m i3\n")
    assert (spelled(pinyin)["猫"], spelled(pinyin)["毛"]) == (["M AO1"], ["M AO2"])


def test_frame_labels_get_the_lexicon_spelling():
    labels = ["ah0", "AH1", "Ah", "n", "sil", "h#", "pau", "sp", "e"]
    expected = ["AH", "AH", "AH", "N", "SIL", "SIL", "SIL", "SIL", "E"]
    assert canonical_phones([*labels, "iy"]) == dict(
        zip([*labels, "iy"], [*expected, "IY"], strict=True)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ONE W AH N\nTWO\n", ":2: TWO has no phones"),
        ("ONE 0.5\n", ":1: ONE has no phones"),
        ("ONE 1.0 W AH N\nTWO -0.7 T UW\n", ":2: a probability"),
        ("ONE\tW AH N\nnew york\tN UW\nTWO\tT UW\n", ":2: 'new york' is several words"),
        ("My digit lexicon\n" + CLEAN, ":1: DIGIT is not a phone"),
        ("ONE,W AH N,\nTWO,T UW,check this\n", ":2: 'check this' is in a column that has no name"),
        ("ONE\tW AH N\nA\tEY\tok\n", ":2: 'ok' is in a column"),
        ("ONE\tW AH N\t12\n", ":1: '12' is in a column"),
        ("ONE W AH N 0.5\n", ":1: 0.5 is not a phone"),
        ("word phones notes\nONE W AH N ok\n", ":1: it is not clear"),
        ("word,prob,phones\nONE,n/a,W AH N\n", ":2: 'n/a' is not a probability"),
        (";;; nothing\n<s> SIL\n", "has no words"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("seed", range(20))
def test_round_trip(read, seed):
    rng = random.Random(seed)
    phones = rng.choice([["AH", "N", "SH", "IY"], ["s", "S", "9", "I"], ["ONE", "TWO"]])
    lexicon = {"ALL": (Pronunciation(tuple(phones)),)}
    for word in rng.sample(["A", "DON'T", "ÉTÉ", "7", "X-RAY", "猫"], 4):
        ways = {tuple(rng.choices(phones, k=rng.randint(1, 4))) for _ in range(2)}
        lexicon[word] = tuple(
            Pronunciation(way, rng.random() if seed % 2 else 1.0) for way in sorted(ways)
        )
    assert read(format_lexicon(lexicon)) == lexicon


def test_real_dictionaries(corpora, toolkit_files):
    an4 = spelled(read_lexicon(corpora / "an4/etc/an4.dic"))
    assert len(an4) == 101
    for word, ways in spelled(read_lexicon(DIGITS)).items():
        assert set(ways) <= set(an4[word])
    assert spelled(read_lexicon(toolkit_files / "pocketsphinx/turtle.dic"))["A"] == ["AH", "EY"]


def test_the_digits_need_only_the_labels_of_the_isolated_word_table(corpora):
    rows = (corpora / "isoword/train.ascii").read_text().splitlines()
    digits = read_lexicon(DIGITS)
    assert len(digits) == 11
    assert len(digits["ZERO"]) == 2
    needed = {phone for ways in digits.values() for way in ways for phone in way.phones}
    assert needed <= {row.split()[2] for row in rows}


def test_words_with_dots_are_spelled_as_in_transcripts(read):
    text = "Dr. D AA K\na.m. EY EH M\nu.s Y UW EH S\nweb.de W EH B\nA AH\nA. EY\n.DOT D AA T\n"
    assert list(read(text)) == [*split_words("Dr. a.m., U.S. web.de a."), "A.", ".DOT"]


def test_a_dictionary_in_latin_1(tmp_path):
    text = ";;; # A notice, (c) 1993\n" + "ABLE  EY1 B AH0 L\n" * 900 + "DÉJÀ  D EY2 JH AA1\n"
    (tmp_path / "d").write_bytes(text.encode("latin-1"))
    assert list(read_lexicon(tmp_path / "d")) == ["ABLE", "DÉJÀ"]
