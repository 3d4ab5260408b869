"""Concentric circles, by kernel PCA with a perceptron and by a 2-3-1 network."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click
import numpy as np
from circles import INNER, Fit, fit, make_circles, read_circles, spread
from kernel_pca import KernelPca

from asr.errors import InputError
from asr.report.experiment import Experiment, recipe

RATE, DEVIATION = 20.0, 1.0
RATES, DEVIATIONS = (0.01, 0.1, 1, 10, 100, 1000), (0, 0.01, 0.1, 1, 10)
RINGS = (False, "inner circle (0)", "C0", "o"), (True, "outer ring (1)", "C1", "^")


@dataclass(frozen=True)
class Method:
    name: str
    features: Callable[[np.ndarray], np.ndarray]
    hidden: tuple[int, ...]


@dataclass(frozen=True)
class Problem:
    points: np.ndarray
    labels: np.ndarray
    steps: int

    def solve(
        self,
        method: Method,
        rng: np.random.Generator,
        rate: float = RATE,
        deviation: float = DEVIATION,
    ) -> Fit:
        inputs = method.features(self.points)
        return fit(
            inputs,
            self.labels,
            method.hidden,
            rng,
            rate=rate,
            deviation=deviation,
            steps=self.steps,
        )

    def scatter(self, axes: Any, coordinates: np.ndarray, symbol: str) -> None:
        for label, name, colour, marker in RINGS:
            ring = coordinates[self.labels == label].T
            axes.scatter(*ring, s=14, c=colour, marker=marker, label=name)
        names = "xyz"[: coordinates.shape[1]]
        axes.set(**{f"{axis}label": f"${symbol}_{n}$" for n, axis in enumerate(names, 1)})


@recipe("concentric")
@click.option(
    "--data",
    type=click.Path(exists=True, dir_okay=False),
    help="A .mat file with the variable X, in place of generated circles.",
)
@click.option(
    "--inner",
    type=click.IntRange(1),
    default=INNER,
    help="How many of that file's points, from the first, are the inner circle.",
)
@click.option("--centred", is_flag=True, help="Centre the points in the kernel's feature space.")
@click.option("--quick", is_flag=True, help="Fewer steps, and one start for each setting.")
def main(experiment: Experiment, data: str | None, inner: int, centred: bool, quick: bool) -> None:
    """Concentric circles: kernel PCA and a neural network."""
    if data is None and inner != INNER:
        raise click.UsageError("--inner describes a file; name one with --data")
    points = read_circles(data) if data else make_circles(experiment.rng())
    if data and inner >= len(points):
        raise InputError(data, f"has {len(points)} points, so --inner {inner} leaves no outer ring")
    problem = Problem(points, np.arange(len(points)) >= inner, 600 if quick else 2000)
    pca = KernelPca.fit(points, 3, width=0.7 * spread(points), centred=centred)
    methods = [Method("perceptron", pca.transform, ()), Method("network", np.asarray, (3,))]

    show_features(experiment, problem, pca)
    show_training(experiment, problem, methods)
    show_sensitivity(experiment, problem, methods, starts=1 if quick else 3)


def show_features(experiment: Experiment, problem: Problem, pca: KernelPca) -> None:
    experiment.heading("Kernel PCA")
    features = pca.transform(problem.points)
    centred = pca.kernel_means is not None
    experiment.save_arrays("features", X=problem.points.T, Z=features.T, t=problem.labels * 1)
    experiment.results["kernel_pca"] = {
        "shape": features.T.shape,
        "width": pca.width,
        "centred": centred,
        "eigenvalues": pca.eigenvalues,
    }
    experiment.say(f"""
        X is 2×{len(features)}: {(~problem.labels).sum()} inner points, then {problem.labels.sum()}
        outer ones. The kernel is exp(-|x - y|² / σ²) with σ = {pca.width:.3g},
        {"centred" if centred else "not centred"} in feature space. Its three largest eigenvalues
        are {", ".join(f"{value:.1f}" for value in pca.eigenvalues)}. Projecting on their
        eigenvectors gives Z, 3×{len(features)}, which is saved in `features.npz`.""")
    with experiment.figure("features", "The points and their features", (10, 4.6)) as figure:
        plane, space = figure.add_subplot(121), figure.add_subplot(122, projection="3d")
        problem.scatter(plane, problem.points, "x")
        plane.set(title="The points X", aspect="equal")
        problem.scatter(space, features, "z")
        space.set_title("The kernel PCA features Z")
        space.view_init(18, -75)
        space.locator_params(nbins=4)
        figure.legend(*plane.get_legend_handles_labels(), loc="outside lower center", ncols=2)


def show_training(experiment: Experiment, problem: Problem, methods: list[Method]) -> None:
    experiment.heading("A perceptron on Z, and a 2-3-1 network on X")
    total = len(problem.points)
    fits = {m.name: [problem.solve(m, experiment.rng(n)) for n in range(10)] for m in methods}
    experiment.say(f"""
        All units are logistic, and backpropagation minimises Σ ½(y - t)². Each run is
        {problem.steps} steps of gradient descent, at the rate {RATE:g} on the mean over the points,
        from Gaussian weights of standard deviation {DEVIATION:g}. There are ten random starts.""")
    rows = []
    for name, runs in fits.items():
        correct = [run.correct for run in runs]
        best = min(runs, key=lambda run: run.losses[-1])
        experiment.results[name] = {"correct": correct, "parameters": best.network.parameters}
        rows.append([name, correct.count(total), min(correct), f"{best.losses[-1]:.3f}"])
    header = ["model", f"starts with {total} of {total} right", "fewest right", "lowest error"]
    experiment.table(header, rows)

    with experiment.figure("losses", "The error while training, for ten starts", (10, 4)) as figure:
        for axes, (name, runs) in zip(
            figure.subplots(1, 2, sharey=True), fits.items(), strict=True
        ):
            for run in runs:
                axes.loglog(np.arange(problem.steps) + 1, run.losses, "C0", alpha=0.6, linewidth=1)
            axes.set(title=name, xlabel="step", ylabel="Σ ½(y - t)²")

    caption = "The output of the best start, with the decision boundary y = 0.5 in black"
    with experiment.figure("boundaries", caption, (10, 4.8)) as figure:
        panels = figure.subplots(1, 2)
        for axes, method in zip(panels, methods, strict=True):
            best = min(fits[method.name], key=lambda run: run.losses[-1])
            shades = draw_boundary(axes, problem, method, best)
        figure.colorbar(shades, ax=panels, label="output y", shrink=0.8)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    experiment.say("""
        The perceptron can only cut Z with a plane, so the curve comes from the kernel. The network
        bends the space itself: each hidden unit draws one line, and three are the fewest that
        enclose a region. The weights of the best starts are in `results.json`.""")


def draw_boundary(axes: Any, problem: Problem, method: Method, run: Fit) -> Any:
    margin = 0.15 * spread(problem.points)
    sides = np.linspace(problem.points.min(0) - margin, problem.points.max(0) + margin, 100)
    grid = np.stack(np.meshgrid(*sides.T))
    outputs = run.network.predict(method.features(grid.reshape(2, -1).T)).reshape(100, 100)
    shades = axes.contourf(*grid, outputs, np.linspace(0, 1, 11), cmap="coolwarm", alpha=0.35)
    axes.contour(*grid, outputs, [0.5], colors="black")
    problem.scatter(axes, problem.points, "x")
    axes.set(title=f"{method.name}: {run.correct} of {len(problem.points)} right", aspect="equal")
    return shades


def show_sensitivity(
    experiment: Experiment, problem: Problem, methods: list[Method], starts: int
) -> None:
    experiment.heading("Learning rate and initialisation")
    total, grids = len(problem.points), {}
    for method in methods:
        correct = [
            problem.solve(method, experiment.rng(start), rate, deviation).correct
            for deviation in DEVIATIONS
            for rate in RATES
            for start in range(starts)
        ]
        grids[method.name] = np.reshape(correct, (len(DEVIATIONS), len(RATES), starts)).mean(axis=2)
    experiment.results["sensitivity"] = {"rates": RATES, "deviations": DEVIATIONS, **grids}

    caption = f"Points right out of {total}, averaged over {starts} start(s)"
    with experiment.figure("sensitivity", caption, (10, 4)) as figure:
        for axes, (name, grid) in zip(figure.subplots(1, 2), grids.items(), strict=True):
            axes.imshow(grid, cmap="YlGn", vmin=total / 2, vmax=1.3 * total, origin="lower")
            for (row, column), value in np.ndenumerate(grid):
                axes.text(column, row, f"{np.floor(value):.0f}", ha="center", va="center")
            axes.set_xticks(range(len(RATES)), map(str, RATES))
            axes.set_yticks(range(len(DEVIATIONS)), map(str, DEVIATIONS))
            axes.set(title=name, xlabel="learning rate", ylabel="deviation of the first weights")
    solved = {name: (grid == total).sum() for name, grid in grids.items()}
    experiment.say(f"""
        Of the {len(RATES) * len(DEVIATIONS)} settings, {solved["perceptron"]} get every point right
        from every start for the perceptron, and {solved["network"]} for the network. A low rate
        does not arrive in time. A high rate or large weights saturate the logistic units, where
        the gradient of the squared error vanishes. Hidden units that start equal stay equal, so
        from zero weights the network gets at most {grids["network"][0].max():.0f} right, and from
        tiny ones it is slow to part them.""")


if __name__ == "__main__":
    main()
