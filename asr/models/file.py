"""Saving and loading models. docs/formats.md describes the file."""

import os
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from asr.acoustic import BACKENDS, backend_class
from asr.acoustic.scorer import Backend, Scorer, score_batch
from asr.errors import AsrError, InputError
from asr.formats.bundle import read_bundle, write_bundle
from asr.formats.frame_table import MOST_COEFFICIENTS
from asr.formats.lexicon import Pronunciation
from asr.formats.text import StrPath
from asr.frontend.spectra import BANDS, SpectralFrontEnd, TableFrontEnd
from asr.graph.compiled import Graph
from asr.graph.topology import State
from asr.models.model import Model
from asr.search.confidence import Calibration

FORMAT_VERSION = 3
BUILT_IN_MODEL = os.path.join(os.path.dirname(__file__), "digits.model")
_AS_THEY_ARE = ("phones", "grammar", "language_weight", "word_penalty", "bigram", "card")


def starter_path(rate: int) -> str:
    """The packaged network that training at this sample rate builds on."""
    return os.path.join(os.path.dirname(__file__), f"starter-{rate // 1000}k.model")


def backend_name(scorer: Scorer) -> str | None:
    """None for a scorer that is not in the registry."""
    return next((name for name, title in BACKENDS.items() if type(scorer).__name__ == title), None)


def save_model(model: Model, path: StrPath) -> None:
    backend = backend_name(model.scorer)
    if backend is None or not isinstance(model.scorer, Backend):
        raise AsrError("a model with a scorer of your own cannot be saved; write arc files instead")
    document = {
        "format": FORMAT_VERSION,
        "backend": backend,
        "front_end": asdict(model.front_end),
        "topology": model.topology,
        "lexicon": model.lexicon,
        "calibration": asdict(model.calibration),
        **{name: getattr(model, name) for name in _AS_THEY_ARE},
    }
    arrays: dict[str, np.ndarray] = {}
    for part, value in (("scorer", model.scorer), ("graph", model.graph)):
        values = {field.name: getattr(value, field.name) for field in fields(value)}
        arrays |= {f"{part}/{k}": v for k, v in values.items() if isinstance(v, np.ndarray)}
        document[part] = {k: v for k, v in values.items() if not isinstance(v, np.ndarray)}
    write_bundle(path, document, arrays)


def load_model(path: StrPath | None = None) -> Model:
    """Without a path, the built-in digit model."""
    path = BUILT_IN_MODEL if path is None else path
    document, arrays = read_bundle(path)
    try:
        if (version := document["format"]) > FORMAT_VERSION:
            cause = f"has format {version}, and this fsm-asr reads up to {FORMAT_VERSION}"
            raise InputError(path, f"{cause}; upgrade fsm-asr")
        if version == 1:  # its confidences gave no weight to the odds of garbage
            document["calibration"]["weights"].append(0.0)
        model = _assemble(document, arrays)
        _check(model)
    except InputError:
        raise
    except (AsrError, LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(path, f"the model is damaged ({type(error).__name__}: {error})") from None
    return model


def _assemble(document: dict[str, Any], arrays: dict[str, np.ndarray]) -> Model:
    for name, array in arrays.items():
        part, field = name.split("/")
        document[part][field] = array
    settings = document["front_end"]
    return Model(
        front_end=(SpectralFrontEnd if "rate" in settings else TableFrontEnd)(**settings),
        scorer=backend_class(document["backend"])(**document["scorer"]),
        topology={u: tuple(map(State._make, own)) for u, own in document["topology"].items()},
        lexicon={
            word: tuple(Pronunciation(tuple(units), chance) for units, chance in entries)
            for word, entries in document["lexicon"].items()
        },
        calibration=Calibration(**document["calibration"]),
        compiled=Graph(**document["graph"]),
        **{name: document[name] for name in _AS_THEY_ARE},
    )


def _check(model: Model) -> None:
    """The parts must fit each other, so that a fault shows now and not in the middle of a job."""
    for part, is_sound in (
        ("front end", _front_end_is_sound),
        ("lexicon", _units_are_sound),
        ("graph", _graph_is_sound),
        ("scorer", _scorer_is_sound),
        ("tuning", _tuning_is_sound),
    ):
        if not is_sound(model):
            raise ValueError(f"its {part} does not fit the rest")


def _front_end_is_sound(model: Model) -> bool:
    own = model.front_end
    if isinstance(own, TableFrontEnd):
        ranges = [(own.width, 1, MOST_COEFFICIENTS)]
    else:
        ranges = [(own.rate, 8_000, 192_000), (own.cepstra, 0, BANDS), (own.stack, 1, 100)]
    ranges.append((own.deltas, 0, 2))
    return all(isinstance(value, int) and low <= value <= high for value, low, high in ranges)


def _units_are_sound(model: Model) -> bool:
    units = {unit for entries in model.lexicon.values() for e in entries for unit in e.phones}
    labels = {state.label for states in model.topology.values() for state in states}
    return units <= {*model.topology} <= {*model.phones} and labels <= {*model.scorer.labels}


def _graph_is_sound(model: Model) -> bool:
    graph, states = model.graph, len(model.graph.finals)
    columns = (
        (graph.sources, states),
        (graph.targets, states),
        (graph.labels, len(model.scorer.labels) + 1),
        (graph.words, len(model.words) + 1),
    )
    return (
        0 <= graph.start < states
        and all((costs > -np.inf).all() for costs in (graph.costs, graph.finals))
        and all(c.shape == graph.costs.shape and ((c >= 0) & (c < n)).all() for c, n in columns)
    )


def _scorer_is_sound(model: Model) -> bool:
    front_end = model.front_end
    frame = np.ones((1, front_end.width if isinstance(front_end, TableFrontEnd) else BANDS), "f4")
    costs = score_batch(model.scorer, *front_end.features(frame, np.array([1])))
    return costs.shape == (1, len(model.scorer.labels)) and bool(np.isfinite(costs).all())


def _tuning_is_sound(model: Model) -> bool:
    own = model.calibration
    numbers = [model.language_weight, model.word_penalty, own.scale, own.threshold, *own.weights]
    numbers += own.word_odds.values()
    complete = len(own.weights) == len(Calibration.weights) and isinstance(model.card, dict)
    return complete and bool(np.isfinite(numbers).all())
