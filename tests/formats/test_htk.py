import random
import struct

import numpy as np
import pytest

from asr.errors import InputError
from asr.formats.htk import is_htk, read_htk

FEATURES = np.random.default_rng(0).normal(0, 10, (9, 3)).astype(np.float32)
MFCC = 6


def plain(features=FEATURES, kind=MFCC):
    return struct.pack(">iihH", len(features), 100_000, 12, kind) + features.astype(">f4").tobytes()


def compressed():
    high, low = FEATURES.max(axis=0), FEATURES.min(axis=0)
    scale, offset = 2 * 32767 / (high - low), (high + low) * 32767 / (high - low)
    header = struct.pack(">iihH6f", 9 + 4, 100_000, 6, MFCC | 0o12000, *scale, *offset)
    return header + np.round(FEATURES * scale - offset).astype(">i2").tobytes() + b"ck"


@pytest.mark.parametrize(
    ("data", "tolerance"), [(plain(), 0), (compressed(), 1e-3)], ids=["plain", "C_K"]
)
def test_features_are_read(tmp_path, data, tolerance):
    (tmp_path / "a").write_bytes(data)
    assert is_htk(tmp_path / "a")
    np.testing.assert_allclose(read_htk(tmp_path / "a"), FEATURES, atol=tolerance, strict=True)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (plain()[:-4], "promises 120"),
        (plain(kind=0), "waveform"),
        (plain(FEATURES * np.nan), "NaN"),
        (plain(FEATURES[:0]), "no whole frames"),
        (b"0 0 A 1.5 2.5 3.5\n", "not an HTK"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named(tmp_path, data, cause):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_htk(tmp_path / "a")


def test_damage_never_causes_a_crash(tmp_path):
    chance = random.Random(0)
    for _ in range(500):
        data = bytearray(chance.choice([plain(), compressed()]))
        data[chance.randrange(36)] = chance.choice([0, 1, 4, 16, 127, 255])
        (tmp_path / "a").write_bytes(data)
        try:
            features = read_htk(tmp_path / "a")
        except InputError:
            continue
        assert features.ndim == 2 and np.isfinite(features).all()


def test_only_htks_own_file_is_taken_for_one(toolkit_files):
    [path] = filter(is_htk, toolkit_files.rglob("*"))
    assert path.name == "test.wav.fea_htk.1"
    assert read_htk(path).shape == (142, 39)
    assert read_htk(path)[0, 0] == struct.unpack(">f", path.read_bytes()[12:16])[0]
