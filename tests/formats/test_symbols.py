import random

import pytest

from asr.errors import InputError
from asr.formats.symbols import format_symbols, read_symbols


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "s.syms").write_bytes(text.encode())
        return read_symbols(tmp_path / "s.syms")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "<eps> 0\nAH 1\nN 2\n",
        "\ufeff<EPS>\t0\r\n\r\nAH\t1\r\nN\t2",
        "# phones\nN 7\nAH 3\n- 0\n",
        "AH;1\n;\nN;2\n",
        '"<eps>","0"\n"AH","1"\n"N","2"\n',
    ],
)
def test_names_come_in_order_of_id(read, text):
    assert read(text) == ["AH", "N"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("AH 0\nN 1\n", ":1: 0 is kept"),
        ("AH 1\n<eps> 2\n", ":2: <eps> must"),
        ("AH 1\nN 1\n", ":2: the number 1 is listed twice"),
        ("AH 1\nAH 2\n", ":2: AH is listed twice"),
        ("AH 1\nN\n", ":2: expected a symbol"),
        ("<eps> 0\n", "no symbols"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("seed", range(20))
def test_round_trip(read, seed):
    rng = random.Random(seed)
    names = sorted({"".join(rng.choices("aÉ1#,;'_", k=rng.randint(1, 3))) for _ in range(30)})
    assert read(format_symbols(names)) == names
