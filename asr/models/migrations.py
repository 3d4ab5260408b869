"""Bringing the document of an older model file up to the present format, a step at a time."""

from statistics import fmean
from typing import Any

import numpy as np

from asr.formats.lexicon import GARBAGE
from asr.graph.topology import State, Topology
from asr.models.model import Calibration

Document = dict[str, Any]  # with the file's arrays in their places
ROUNDED_RUN = 128  # weights that shared a step
UNUSED = 1e-29  # a lighter component only filled up the arrays


def migrate(document: Document) -> None:
    for version, step in ((1, _from_1), (3, _from_3)):  # format 3 only added to format 2
        if document["format"] <= version:
            step(document)


def _from_1(document: Document) -> None:
    """Its confidences gave no weight to the odds of garbage."""
    document["calibration"]["weights"].append(0.0)


def _from_3(document: Document) -> None:
    front_end, has_garbage = document["front_end"], GARBAGE in document["scorer"]["labels"]
    if "rate" in front_end:
        front_end.update(name="spectra", narrow_band=has_garbage)
    else:
        front_end.update(name="table")

    if document["backend"] == "mlp":
        _split_networks(document)
    else:
        _add_projection(document["scorer"])

    # Its lexicon was in units. Phones give the same units again, and can be changed by a user.
    units = {unit: tuple(State(*s) for s in own) for unit, own in document["topology"].items()}
    topology = Topology(units, document.pop("phones"))
    for entries in document["lexicon"].values():
        for entry in entries:
            phones = [topology.phones[unit] for unit in entry[0]]
            if list(topology.spell(phones)) == entry[0]:
                entry[0] = phones
    document.update(topology={"units": units, "phones": topology.phones}, english=False)

    # It weighed only the first kinds of evidence, and might add odds for particular words.
    old = document["calibration"]
    weights = [*old["weights"], *Calibration.word_weights[len(old["weights"]) :]]
    weights[0] += fmean(old.get("word_odds", {}).values() or [0.0])
    # Its threshold was for the mean of a sentence's words, which is higher than their product.
    highest = 1.0 if document["grammar"] == "one-word" else Calibration.threshold
    document["calibration"] = {
        "scale": old["scale"],
        "word_weights": weights,
        "threshold": min(old["threshold"], highest),
    }


def _split_networks(document: Document) -> None:
    """Its `mlp` was a transformer if it had blocks, and might hold its weights as whole steps."""
    scorer = document["scorer"]
    if (steps := scorer.pop("steps", None)) is not None:
        scorer["weights"] = (
            np.repeat(steps, ROUNDED_RUN)[: len(scorer["weights"])] * scorer["weights"]
        )
    if blocks := scorer.pop("blocks", 0):
        del scorer["contexts"], scorer["filters"]
        document["backend"], scorer["blocks"] = "transformer", blocks


def _add_projection(scorer: Document) -> None:
    """The other backends read single frames, and all of a scorer's mixtures had one size."""
    scale = scorer.pop("scale", np.ones_like(scorer["centre"]))
    scorer.update(offsets=[0], projection=np.diag(scale))
    if "weights" in scorer:
        used = scorer["weights"].T > UNUSED
        for name in ("weights", "means", "covariances"):
            scorer[name] = scorer[name].swapaxes(0, 1)[used]
        labels = len(used)
        scorer.update(sizes=used.sum(axis=1), general=np.arange(labels), shares=np.zeros(labels))
