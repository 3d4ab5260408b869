"""Fuzzing of the readers that share `columns`: a damaged file is read whole or refused."""

import random

import numpy as np
import pytest

from asr.errors import InputError
from asr.formats.arcs import is_arc_file, read_arcs
from asr.formats.frame_table import is_table, read_table

PIECES = [*' \t\n\r,;"#-+._019eA\0\x0c\x85\xa0²５', "", "nan", "inf", "1e99", "9" * 19, "3e38"]


def table_is_sound(path):
    sentences = read_table(path)
    return all(
        len(s.labels) == len(s.features) and np.isfinite(s.features).all() for s in sentences
    )


def arcs_are_sound(path):
    labels, costs = read_arcs(path)
    return costs.shape[1] == len(labels) and (costs > -np.inf).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "is_sound"),
    [
        ("s f l a b\n7 0 A 1.5 2\n7 1 B -3 4\n8 0 A 5 6\n", table_is_sound),
        ("7;0;A;0,5\n7;1;B;-3\n", table_is_sound),
        ("0 1 A 1.5\n0 1 B 2\n1 2 A -3\n2\n", arcs_are_sound),
        ("0 1 A A\n1 0.5\n", arcs_are_sound),
    ],
)
def test_damage_never_causes_a_crash(tmp_path, text, is_sound):
    chance, path, read = random.Random(0), tmp_path / "damaged", 0
    for _ in range(600):
        damaged = text
        for _ in range(chance.randint(1, 3)):
            at = chance.randint(0, len(damaged))
            damaged = damaged[:at] + chance.choice(PIECES) + damaged[at + chance.randint(0, 3) :]
        path.write_bytes(damaged.encode())
        assert not (is_table(path) and is_arc_file(path))
        try:
            assert is_sound(path), damaged
            read += 1
        except InputError:
            pass
    assert 0 < read < 600


def test_absent_and_binary_files_are_neither_format(tmp_path):
    (tmp_path / "binary").write_bytes(b"\xff\0\n0 1 A 0.5\n1\n")
    for path in tmp_path, tmp_path / "absent", tmp_path / "binary":
        assert not is_table(path) and not is_arc_file(path)
        for read in read_table, read_arcs:
            with pytest.raises(InputError):
                read(path)
