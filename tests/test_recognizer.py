"""The Python interface."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

import asr
from asr.formats.frame_table import read_table

pytestmark = pytest.mark.usefixtures("workspace")


def test_files_and_arrays_of_every_usual_kind():
    recognizer, path = asr.Recognizer.load(), "samples/seven.wav"
    x, rate = soundfile.read(path)
    arrays = [
        x,
        np.stack([x, x]),
        np.stack([x, x], 1),
        (128 + 127 * x).astype(np.uint8),
        x.tolist(),
    ]
    arrays += [soundfile.read(path, dtype=kind)[0] for kind in ("float32", "int16", "int32")]
    assert {recognizer.decode(array, rate).text for array in arrays} == {"SEVEN"}
    assert recognizer.decode(Path(path)).text == "SEVEN"
    assert recognizer.decode(x, float(rate)).text == "SEVEN"
    assert recognizer.decode(x[:0], rate).status == "rejected"


def test_an_array_of_features():
    recognizer, frames = asr.Recognizer.load("table.model"), read_table("test.ascii")[2].features
    assert recognizer.decode(frames).text == "THREE"
    with pytest.raises(asr.AsrError, match="NaN"):
        recognizer.decode(frames * np.nan)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([np.zeros(8000)], "need their rate"),
        ([np.zeros(8000), 0], "too low"),
        ([np.full(8000, np.nan), 8000], "NaN"),
        ([np.zeros((2, 2, 2)), 8000], "shape"),
        (["gone.wav"], "gone.wav"),
        (["samples"], "decode_all"),
    ],
)
def test_bad_input_raises(arguments, message):
    with pytest.raises(asr.AsrError, match=message):
        asr.Recognizer.load().decode(*arguments)


def test_decode_all_keeps_going():
    results = asr.Recognizer.load().decode_all(Path(p) for p in ("gone.wav", "samples/three.wav"))
    assert [(result.status, result.text) for result in results] == [("error", ""), ("ok", "THREE")]
    assert asr.Recognizer.load().decode_all([]) == []


def test_adapting_leaves_the_original_alone():
    recognizer, clip = (
        asr.Recognizer.load("commands.model", "word-loop"),
        "commands-test/go/go-1.wav",
    )
    before = recognizer.decode(clip)
    assert recognizer.adapt("commands-test").decode(clip).cost < before.cost
    assert recognizer.decode(clip) == before


@pytest.mark.parametrize("options", [{"backend": "hmm"}, {"deltas": 3}, {"covariance": "tied"}])
def test_unknown_settings(options):
    with pytest.raises(asr.AsrError):
        asr.train("commands", **options)
