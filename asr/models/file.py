"""Saving and loading models. docs/formats.md describes the file."""

import os
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from asr.acoustic import scorer_class, scorer_name
from asr.acoustic.scorer import score_batch
from asr.errors import AsrError, InputError
from asr.formats.bundle import read_bundle, write_bundle
from asr.formats.lexicon import Pronunciation
from asr.formats.text import StrPath
from asr.frontend import front_end_class
from asr.graph.compiled import Graph
from asr.graph.topology import State, Topology
from asr.models.model import FORMAT_VERSION, Calibration, Model

BUILT_IN_MODEL = os.path.join(os.path.dirname(__file__), "english.model")
_AS_THEY_ARE = ("grammar", "language_weight", "word_penalty", "bigram", "english", "card")


def starter_path(rate: int) -> str:
    """The packaged network that a small one at this sample rate builds on."""
    return os.path.join(os.path.dirname(__file__), f"starter-{rate // 1000}k.model")


def save_model(model: Model, path: StrPath) -> None:
    if (backend := scorer_name(model.scorer)) is None:
        raise AsrError("a model with a scorer of your own cannot be saved; write arc files instead")
    document = {
        "format": FORMAT_VERSION,
        "backend": backend,
        "lexicon": model.lexicon,
        "calibration": asdict(model.calibration),
        **{name: getattr(model, name) for name in _AS_THEY_ARE},
    }
    arrays: dict[str, np.ndarray] = {}
    for part in ("front_end", "scorer", "topology", "graph"):
        value = getattr(model, part)
        values = {field.name: getattr(value, field.name) for field in fields(value)}
        arrays |= {f"{part}/{k}": v for k, v in values.items() if isinstance(v, np.ndarray)}
        document[part] = {k: v for k, v in values.items() if not isinstance(v, np.ndarray)}
    document["front_end"]["name"] = model.front_end.name
    write_bundle(path, document, arrays)


def load_model(path: StrPath | None = None) -> Model:
    """Without a path, the built-in English model."""
    path = BUILT_IN_MODEL if path is None else path
    document, arrays = read_bundle(path)
    try:
        if (version := document["format"]) > FORMAT_VERSION:
            cause = f"has format {version}, and this fsm-asr reads up to {FORMAT_VERSION}"
            raise InputError(path, f"{cause}; upgrade fsm-asr")
        for name, array in arrays.items():
            part, field = name.split("/")
            document[part][field] = array
        if version < FORMAT_VERSION:
            from asr.models.migrations import migrate

            migrate(document)
        model = _assemble(document)
        _check(model)
    except InputError:
        raise
    except (AsrError, LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(path, f"the model is damaged ({type(error).__name__}: {error})") from None
    return model


def _assemble(document: dict[str, Any]) -> Model:
    front_end, topology = document["front_end"], document["topology"]
    units = {unit: tuple(State(*s) for s in own) for unit, own in topology["units"].items()}
    return Model(
        front_end=front_end_class(front_end.pop("name"))(**front_end),
        scorer=scorer_class(document["backend"])(**document["scorer"]),
        topology=Topology(**topology | {"units": units}),
        lexicon={
            word: tuple(Pronunciation(tuple(phones), chance) for phones, chance in entries)
            for word, entries in document["lexicon"].items()
        },
        calibration=Calibration(**document["calibration"]),
        compiled=Graph(**document["graph"]),
        **{name: document[name] for name in (*_AS_THEY_ARE, "format")},
    )


def _check(model: Model) -> None:
    """The parts must fit each other, so that a fault shows now and not in the middle of a job."""
    for part, is_sound in (
        ("lexicon", _units_are_sound),
        ("graph", _graph_is_sound),
        ("scorer", _scorer_is_sound),
        ("tuning", _tuning_is_sound),
    ):
        if not is_sound(model):
            raise ValueError(f"its {part} does not fit the rest")


def _units_are_sound(model: Model) -> bool:
    topology, entries = model.topology, [e for own in model.lexicon.values() for e in own]
    states = [state for own in topology.units.values() for state in own]
    return (
        {state.label for state in states} <= {*model.scorer.labels}
        and all(0 <= chance <= 1 for state in states for chance in state[1:])
        and topology.units.keys() <= topology.phones.keys()
        and all(e.phones and e.probability > 0 and not topology.lacking(e.phones) for e in entries)
    )


def _graph_is_sound(model: Model) -> bool:
    graph, states = model.graph, len(model.graph.finals)
    columns = (
        (graph.sources, states),
        (graph.targets, states),
        (graph.labels, len(model.scorer.labels) + 1),
        (graph.words, len(model.words) + 1),
        (np.full(graph.costs.shape, graph.start), states),
    )
    return (
        graph.costs.ndim == graph.finals.ndim == 1
        and all(c.dtype.kind == "f" and (c > -np.inf).all() for c in (graph.costs, graph.finals))
        and all(c.dtype.kind == "i" and c.shape == graph.costs.shape for c, _ in columns)
        and all(((c >= 0) & (c < n)).all() for c, n in columns)
    )


def _scorer_is_sound(model: Model) -> bool:
    costs = score_batch(model.scorer, *model.front_end.extract([model.front_end.example()]))
    return costs.shape == (1, len(model.scorer.labels)) and bool(np.isfinite(costs).all())


def _tuning_is_sound(model: Model) -> bool:
    own = model.calibration
    numbers = [model.language_weight, model.word_penalty, own.scale, own.threshold]
    weights = [*own.word_weights, *own.utterance_weights]
    return (
        len(own.word_weights) == len(Calibration.word_weights)
        and len(own.utterance_weights) == len(Calibration.utterance_weights)
        and bool(np.isfinite([*numbers, *weights]).all())
        and all(isinstance(word, str) for word in own.weak_words)
        and own.scale > 0
        and isinstance(model.card, dict)
    )
