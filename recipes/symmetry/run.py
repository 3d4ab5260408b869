"""Which way is an array mirrored? Hand-weighted and learned ReLU networks."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[2]))  # for recipes/classifier.py

import click
import mirrors
import numpy as np
from detectors import StandardQuadrants, ablate, by_hand, learn, votes
from mirrors import Layout, copied, examples, mirrored

from asr.learn.network import Layer, Network
from asr.report.experiment import Experiment, recipe
from recipes.classifier import Examples, accuracy, relu_layers

ALPHAS = np.geomspace(0.003, 10, 22)
RELIABLE = 0.95
HIDDEN = 64


@dataclass(frozen=True)
class Bench:
    """Trains and tests on separate random streams, so every test array is new."""

    experiment: Experiment
    steps: int
    count: int

    def train(self, *layouts: Layout, size: int = 2, front: Sequence[Layer] = ()) -> Network:
        rng = self.experiment.rng(0)
        layers = [*front, *relu_layers([4 * size**2, HIDDEN, 1], rng)]
        return learn(layers, layouts, size, self.steps, rng)

    def draw(self, layout: Layout, size: int = 2, noise: float = 0.0, stream: int = 1) -> Examples:
        return examples([layout], size, self.count, self.experiment.rng(stream), noise)

    def compare(
        self, key: str, networks: dict[str, Network], layouts: dict[str, Layout]
    ) -> dict[str, dict[str, float]]:
        """Reports each network's accuracy on each layout."""
        tests = {name: self.draw(layout) for name, layout in layouts.items()}
        scores = {
            name: {test: accuracy(network, arrays) for test, arrays in tests.items()}
            for name, network in networks.items()
        }
        self.experiment.results[key] = scores
        rows = [[name, *(f"{x:.1%}" for x in row.values())] for name, row in scores.items()]
        self.experiment.table(["network", *layouts], rows)
        return scores


@recipe("symmetry")
@click.option("--quick", is_flag=True, help="Shorter training and smaller tests.")
def main(experiment: Experiment, quick: bool) -> None:
    """Mirrored and copied arrays."""
    bench = Bench(experiment, *((800, 2000) if quick else (4000, 20000)))
    show_arrays(experiment)
    check_by_hand(bench)
    network = bench.train(mirrored)
    learn_and_add_noise(bench, network)
    try_copies(bench, network)
    both = bench.train(mirrored, copied)
    try_other_layouts(bench, network, both)
    silence_units(bench, both)
    try_offset_and_scale(bench, network)


def show_arrays(experiment: Experiment) -> None:
    experiment.heading("The arrays")
    experiment.say("""
        The free values are uniform on [0, 1). Direction 0 repeats them from side to side, and 1
        from top to bottom. A network answers 0 with a positive output. Chance is 50%.""")
    with experiment.figure("arrays", "Examples of size 4", (10, 2.7)) as figure:
        calls = [(make, way) for make in (mirrors.rmirror, mirrors.cmirror) for way in (0, 1)]
        panels = figure.subplots(1, 4)
        for axes, (make, way) in zip(panels, calls, strict=True):
            image = axes.imshow(make(4, way, experiment.rng()), vmin=0, vmax=1)
            axes.set(title=f"{make.__name__}(4, {way})", xticks=[], yticks=[])
        figure.colorbar(image, ax=panels, label="value", shrink=0.8)


def check_by_hand(bench: Bench) -> None:
    experiment, network = bench.experiment, by_hand()
    experiment.heading("I.a. Weights set by hand")
    experiment.quote(by_hand)
    pairs = list(permutations(np.linspace(0, 1, 51), 2))
    grid = np.array([[u, u, v, v] for u, v in pairs] + [[u, v, u, v] for u, v in pairs])
    scores = experiment.results["by_hand"] = {
        "grid": accuracy(network, (grid, np.arange(len(grid)) < len(pairs), None)),
        "random": accuracy(network, bench.draw(mirrored, size=1)),
    }
    experiment.say(f"""
        For `[[u, u], [v, v]]` the output is 2|u - v|, and for `[[u, v], [u, v]]` it is -2|u - v|.
        So it is right unless u = v, when the array has both symmetries. It gets
        {scores["grid"]:.2%} of {len(grid)} arrays on a grid of u ≠ v, and {scores["random"]:.2%}
        of {bench.count} random ones.""")


def noise_limit(curve: Sequence[float], wanted: float) -> float | None:
    """The alpha at which the accuracy first drops below `wanted`, if that is within ALPHAS."""
    below = int(np.argmax(np.less(curve, wanted)))
    if below == 0:
        return None
    return float(np.interp(wanted, [curve[below], curve[below - 1]], ALPHAS[[below, below - 1]]))


def learn_and_add_noise(bench: Bench, network: Network) -> None:
    experiment = bench.experiment
    experiment.heading("I.b, I.c and II.a. Learned weights, and noise")
    networks = {
        "2×2 by hand": (by_hand(), 1),
        "2×2 learned": (bench.train(mirrored, size=1), 1),
        "4×4 learned": (network, 2),
    }
    found: dict[str, dict[str, Any]] = {}
    rows = []
    for name, (model, size) in networks.items():
        clean, *curve = (accuracy(model, bench.draw(mirrored, size, a)) for a in [0, *ALPHAS])
        limits = [noise_limit(curve, wanted) for wanted in (0.99, RELIABLE, 0.9)]
        found[name] = {"clean": clean, "curve": curve, "reliable_up_to": limits[1]}
        rows.append([name, f"{clean:.2%}", *("none" if x is None else f"{x:.2f}" for x in limits)])
    experiment.results |= {"alphas": ALPHAS, "noise": found}
    experiment.say(f"""
        A learned network has {HIDDEN} hidden ReLUs and is trained by backpropagation for
        {bench.steps} steps on noiseless arrays. Each test is {bench.count} new arrays, with
        alpha × uniform(0, 1) added to every value.""")
    experiment.table(["network", "no noise", "99% up to alpha", "95% up to", "90% up to"], rows)
    with experiment.figure("noise", "Accuracy against the noise level") as figure:
        axes = figure.subplots()
        for (name, result), style in zip(found.items(), ["o-", "x--", "s-"], strict=True):
            axes.semilogx(ALPHAS, np.multiply(100, result["curve"]), style, ms=4, label=name)
        axes.axhline(100 * RELIABLE, color="grey", linestyle=":", label=f"reliable: {RELIABLE:.0%}")
        axes.set(xlabel="noise level alpha", ylabel="accuracy (%)")
        axes.legend()
    experiment.say(f"""
        If reliable means {RELIABLE:.0%}, the hand-weighted network is reliable up to alpha =
        {rows[0][3]}, the learned one up to {rows[1][3]}, and the 4×4 one up to {rows[2][3]}. A 2×2
        array has a single difference, u - v, as evidence, and now and then it is smaller than any
        noise. A 4×4 array has four independent ones, which are seldom all small.""")


def try_copies(bench: Bench, network: Network) -> None:
    experiment = bench.experiment
    experiment.heading("II.b. The same network on copied arrays")
    found = experiment.results["copies"] = {}
    for name, layout in ("rmirror", mirrored), ("cmirror", copied):
        inputs, labels, _ = arrays = bench.draw(layout)
        cast = votes(network, inputs) * np.where(labels, 1, -1)[:, None]
        found[name] = {
            "accuracy": accuracy(network, arrays),
            "for": cast.clip(min=0).sum(axis=1).mean(),
            "against": -cast.clip(max=0).sum(axis=1).mean(),
        }
    experiment.table(
        ["arrays", "accuracy", "hidden units' mean vote for the truth", "and against it"],
        [
            [name, f"{row['accuracy']:.1%}", f"{row['for']:.1f}", f"{row['against']:.1f}"]
            for name, row in found.items()
        ],
    )
    works = "works" if found["cmirror"]["accuracy"] >= RELIABLE else "does not work"
    experiment.say(f"""
        It {works}. A hidden unit subtracts values from their mirror partners, and a difference is
        a vote against that direction of mirroring. In a mirrored array one direction has no
        differences. In a copied one, column 1 equals column 3 and not column 4, so both directions
        have differences and both draw votes.""")
    weights, _, output, _ = network.parameters
    strongest = np.argsort(-np.abs(output[:, 0]) * np.linalg.norm(weights, axis=0))[:8]
    caption = "The eight strongest hidden units: mirror partners get opposite weights"
    with experiment.figure("units", caption, (10, 1.9)) as figure:
        panels, peak = figure.subplots(1, 8), np.abs(weights).max()
        for axes, unit in zip(panels, strongest, strict=True):
            image = axes.imshow(weights[:, unit].reshape(4, 4), "RdBu_r", vmin=-peak, vmax=peak)
            axes.set(title=f"votes for {int(output[unit, 0] < 0)}", xticks=[], yticks=[])
        figure.colorbar(image, ax=panels, label="weight", shrink=0.7, aspect=10)


def try_other_layouts(bench: Bench, network: Network, both: Network) -> None:
    experiment = bench.experiment
    experiment.heading("II.c. Trained on both kinds")
    experiment.say("""
        A network that had learned two separate problems would know no third. So it is also tested
        on layouts that it never saw: *alternating* mirrored and copied rows; *doubled* columns,
        a a b b; and *balanced* rows, in which nothing repeats but the halves have equal sums.""")
    layouts = [mirrored, copied, mirrors.alternating, mirrors.doubled, mirrors.balanced]
    networks = {
        "trained on mirrored": network,
        "trained on both": both,
        "trained on doubled": bench.train(mirrors.doubled),
    }
    scores = bench.compare("layouts", networks, {layout.__name__: layout for layout in layouts})
    mixed = scores["trained on both"]
    if min(mixed["alternating"], mixed["balanced"]) < 0.9:
        verdict = "It has not found one rule for the two kinds, or the balanced rows would be easy"
    else:
        verdict = "It has found one rule for the two kinds: the halves of a row have equal sums"
    experiment.say(f"""
        Retraining gives {mixed["mirrored"]:.1%} on mirrored and {mixed["copied"]:.1%} on copied
        arrays, and {mixed["alternating"]:.1%} and {mixed["balanced"]:.1%} on the unseen alternating
        and balanced ones. {verdict}. A network that knew repetition as such would also get the
        doubled columns. This one gets {mixed["doubled"]:.1%} of them, and one trained on them gets
        {scores["trained on doubled"]["doubled"]:.1%}.""")


def silence_units(bench: Bench, both: Network) -> None:
    experiment, kinds = bench.experiment, {"mirrored": mirrored, "copied": copied}
    # Units are ranked on other arrays than those that then measure the damage.
    mirror_use, copy_use = (
        votes(both, bench.draw(layout, stream=2)[0]).std(axis=0) for layout in kinds.values()
    )
    alive = np.flatnonzero(mirror_use + copy_use > 0.01 * (mirror_use + copy_use).max())
    mirror_use, copy_use, curves = mirror_use[alive], copy_use[alive], {}
    for first, leaning in ("mirrored", copy_use - mirror_use), ("copied", mirror_use - copy_use):
        silenced = np.zeros((len(alive) + 1, HIDDEN))
        silenced[:, alive[leaning.argsort()]] = np.tri(len(alive) + 1, len(alive), -1)
        curves[first] = {
            kind: ablate(both, *bench.draw(layout)[:2], silenced) for kind, layout in kinds.items()
        }
    correlation = np.corrcoef(mirror_use, copy_use)[0, 1]
    gap = max(np.abs(pair["mirrored"] - pair["copied"]).max() for pair in curves.values())
    experiment.results["ablation"] = {"correlation": correlation, "widest_gap": gap, **curves}

    caption = f"Silencing the {len(alive)} hidden units that are in use, one after another"
    with experiment.figure("ablation", caption, (10, 4)) as figure:
        for axes, first in zip(figure.subplots(1, 2, sharey=True), curves, strict=True):
            for (kind, curve), style in zip(curves[first].items(), ["-", "--"], strict=True):
                axes.plot(100 * curve, style, label=f"{kind} arrays")
            axes.set_title(f"Units that lean most to {first} arrays go first")
            axes.set(xlabel="hidden units silenced", ylabel="accuracy (%)")
            axes.locator_params("x", integer=True)
            axes.legend()
    experiment.say(f"""
        Separate solutions would also live in separate hidden units, and silencing one group would
        leave one kind near 100% and the other near 50%. Here the widest gap is
        {100 * gap:.0f} points. How much a unit's vote varies on mirrored arrays and on copied ones
        has a correlation of {correlation:.2f} over the units: they are
        {"largely shared" if correlation > 0.7 else "largely specialised"}.""")


def try_offset_and_scale(bench: Bench, network: Network) -> None:
    experiment, shifted = bench.experiment, mirrors.rescaled(1, 3)
    experiment.heading("Extra credit. A random offset and scale")
    experiment.say("""
        The mirror image is now OFFSET + SCALE × the original. *Rescaled* arrays have offsets within
        ±1 and scales from 1/3 to 3. *Extreme* ones, never trained on, have ±20 and 1/30 to 30.
        *Decoys* are rescaled but not symmetric: whatever exceeds 50% there comes from seeing that
        the halves differ in level or contrast. The changed architecture puts a layer in front that
        gives each quadrant mean 0 and length 1.""")
    networks = {
        "old": network,
        "retrained": bench.train(shifted),
        "changed": bench.train(shifted, front=[StandardQuadrants()]),
    }
    layouts = {
        "plain": mirrored,
        "rescaled": shifted,
        "extreme": mirrors.rescaled(20, 30),
        "decoys": mirrors.rescaled(1, 3, decoy=True),
    }
    old, retrained, changed = bench.compare("offset_and_scale", networks, layouts).values()
    experiment.say(f"""
        The old network gets {old["rescaled"]:.1%}, which can be worse than chance: the offset
        makes mirror partners differ, and it takes that as a vote against the true direction.
        Retraining alone gives {retrained["rescaled"]:.1%}, but that network also
        gets {retrained["decoys"]:.1%} of the decoys, where the offset and scale are the only clue.
        An unknown offset cancels in a weighted sum. An unknown scale takes a division, which ReLUs
        only approximate. The new layer divides, and its network gets {changed["rescaled"]:.1%}, and
        {changed["decoys"]:.1%} of the decoys. So retraining is enough for a good score, and the new
        architecture is what makes the answer depend on the symmetry alone.""")


if __name__ == "__main__":
    main()
