import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import asr
from asr.acoustic import BACKENDS
from asr.errors import InputError
from asr.formats import bundle
from asr.models.file import load_model, save_model

pytestmark = pytest.mark.usefixtures("workspace")


def changed(change):
    document, arrays = bundle.read_bundle("commands.model")
    change(document, arrays)
    bundle.write_bundle("changed.model", document, arrays)
    return "changed.model"


@pytest.mark.parametrize("backend", BACKENDS)
def test_saving_and_loading_change_nothing(backend):
    if backend == "gmmhmm":
        pytest.importorskip("hmmlearn")
    Path("few.ascii").write_text("".join(Path("train.ascii").read_text().splitlines(True)[:450]))
    fresh = asr.train("few.ascii", backend, output="new.model")
    loaded = asr.Recognizer.load("new.model")
    assert loaded.decode_all("test.ascii") == fresh.decode_all("test.ascii")
    save_model(loaded.model, "again.model")
    assert Path("again.model").read_bytes() == Path("new.model").read_bytes()


def test_a_newer_format():
    with pytest.raises(InputError, match="upgrade"):
        load_model(changed(lambda document, _: document.update(format=99)))


@pytest.mark.parametrize(
    "change",
    [
        lambda document, _: document.pop("lexicon"),
        lambda document, _: document.update(backend="os"),
        lambda document, _: document.update(format="1"),
        lambda document, _: document.update(language_weight="high"),
        lambda document, _: document.update(card=[]),
        lambda document, _: document["topology"].update(phones={}),
        lambda document, _: document["calibration"].update(threshold=None),
        lambda document, _: document["front_end"].update(rate=10**9),
        lambda document, _: document["front_end"].update(deltas=10**9),
        lambda document, _: document["front_end"].update(deltas=1),
        lambda document, _: document["topology"]["units"].pop("GO.1"),
        lambda document, _: document["graph"].update(start=10**6),
        lambda _, arrays: arrays["graph/targets"].fill(-1),
        lambda _, arrays: arrays["graph/costs"].fill(np.nan),
        lambda _, arrays: arrays["scorer/means"].fill(np.nan),
        lambda _, arrays: arrays.pop("scorer/means"),
    ],
)
def test_parts_that_do_not_fit(change):
    with pytest.raises(InputError, match=r"changed.model: the model is damaged"):
        load_model(changed(change))


def test_random_damage_is_refused_or_harmless():
    whole, rng = Path("table.model").read_bytes(), np.random.default_rng(0)
    means, refused = load_model("table.model").scorer.means, 0
    for trial in range(300):
        content = bytearray(whole)
        at = -rng.integers(1, 700 if trial % 2 else len(whole))  # the ZIP directory is at the end
        content[at] ^= 1 << rng.integers(8)
        Path("damaged").write_bytes(content if trial % 10 else content[:at])
        try:
            np.testing.assert_array_equal(load_model("damaged").scorer.means, means)
        except InputError:
            refused += 1
    assert refused > 150


def test_no_code_is_run():
    class Trap:
        def __reduce__(self):
            return open, ("sprung", "w")

    Path("pickled").write_bytes(pickle.dumps(Trap()))
    with zipfile.ZipFile("commands.model", "a") as file, file.open("scorer/x.npy", "w") as member:
        np.save(member, np.array([Trap()]))
    for path in ("pickled", "commands.model"):
        with pytest.raises(InputError, match="not an fsm-asr model"):
            load_model(path)
    assert not Path("sprung").exists()


def test_an_oversized_model_is_refused_unread(monkeypatch):
    monkeypatch.setattr(bundle, "LARGEST_BYTES", 1000)
    with pytest.raises(InputError, match="the limit"):
        load_model("commands.model")


def test_an_array_that_claims_to_be_huge():
    header = io.BytesIO()
    description = {"descr": "<f8", "fortran_order": False, "shape": (10**15,)}
    np.lib.format.write_array_header_1_0(header, description)
    with zipfile.ZipFile("huge.model", "w") as file:
        file.writestr("model.json", json.dumps({"format": 1}))
        file.writestr("scorer/means.npy", header.getvalue())
    with pytest.raises(InputError, match="damaged"):
        load_model("huge.model")


@pytest.mark.parametrize("path", ["samples/three.wav", "samples", "nowhere"])
def test_what_is_no_model(cli, path):
    assert cli(f"info {path}", status=1).stderr.startswith(f"Error: {path}: ")


@pytest.mark.parametrize(
    ("version", "backend"),
    [
        *((1, backend) for backend in ("gaussian", "mog", "mlp", "vq", "gmmhmm")),
        (2, "mlp"),
        (3, "mlp"),
        (3, "large"),
        *((4, name) for name in ("mlp", "mog", "encoder")),
    ],
)
def test_a_model_saved_earlier_still_decodes_the_same(version, backend, workspace):
    """These files were saved once, from data/commands. Never save them again.

    Format 4's `encoder` has a toy network, which only puts four spectra side by side.
    """
    folder = Path(__file__).parent / f"format-{version}"
    results = asr.Recognizer.load(folder / f"{backend}.model").decode_all(
        "commands-test", reject=False
    )
    before = json.loads((folder / "results.json").read_text())[backend]
    assert [result.text for result in results] == [old["text"] for old in before]
    assert [r.cost for r in results] == pytest.approx([old["cost"] for old in before], rel=1e-3)
    # Format 4 changed what confidences weigh, so older ones are not the same.
    now, then = [r.confidence for r in results], [old["confidence"] for old in before]
    assert now == pytest.approx(then, abs=0.01) if version >= 4 else min(now) > 0.5
