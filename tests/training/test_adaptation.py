from pathlib import Path

import numpy as np
import pytest

import asr
from asr.frontend.audio import read_audio

OLD_LARGE = Path(__file__).parents[1] / "models/format-3/large.model"


def test_the_built_in_model_keeps_its_open_vocabulary(cli, decoded):
    cli("adapt commands -o new.model")
    Path("four.txt").write_text("go\nno\nstop\nyes\n")
    before, after = (decoded(f"commands-test -g four.txt {m}") for m in ("", "-m new.model"))
    assert [result["text"] for result in after] == [
        Path(r["id"]).parent.name.upper() for r in after
    ]
    assert sum(result["cost"] for result in after) < sum(result["cost"] for result in before)
    assert [r["text"] for r in decoded("samples -m new.model")] == [
        r["text"] for r in decoded("samples")
    ]


def test_decoding_adapts_to_its_own_results(decoded):
    plain, adapted = decoded("samples"), decoded("samples --adapt")
    assert [result["text"] for result in adapted] == [result["text"] for result in plain]
    assert sum(result["cost"] for result in adapted) < sum(result["cost"] for result in plain)


@pytest.mark.parametrize("kind", ["format 3", "encoder"])
def test_a_large_model_adapts_aligns_and_is_saved(trained, workspace, kind):
    recognizer = asr.Recognizer.load(OLD_LARGE if kind == "format 3" else trained("mlp"))
    recognizer.adapt("commands-test").save("new.model")
    adapted = asr.Recognizer.load("new.model")
    before, after = (own.decode_all("commands-test") for own in (recognizer, adapted))
    assert [result.text for result in after] == [Path(r.id).parent.name.upper() for r in after]
    assert sum(result.cost for result in after) < sum(result.cost for result in before)
    go, yes = (read_audio(f"commands-test/{w}/{w}-1.wav", 8000)[0] for w in ("go", "yes"))
    first, second = adapted.align(np.concatenate([go, yes]), "go yes", 8000).words
    assert first.start < first.end <= len(go) / 8000 + 0.05 <= second.start + 0.1
