"""Task 5: full covariances on [F1, F2, F1 + F2]."""

from dataclasses import replace
from typing import Any

import numpy as np
from drawing import draw_mixture, draw_phoneme
from models import ITERATIONS, Pair, diagonal, prior, projection, random_start, ridge

from asr.learn.mixture import run_em
from asr.report.experiment import Experiment

K = 3
CURES = ridge, prior, projection, diagonal


def with_sum(formants: np.ndarray) -> np.ndarray:
    return np.column_stack([formants, formants[:, 0] + formants[:, 1]])


def plain_em(points: np.ndarray, rng: np.random.Generator) -> tuple[list[np.ndarray], bool]:
    """The covariances at the start and after each iteration, and whether EM broke down."""
    mixture = random_start(points, K, rng, full=True)
    covariances = [mixture.covariances]
    try:
        for _ in range(ITERATIONS):
            mixture, _ = run_em(mixture, points, 1)
            covariances.append(mixture.covariances)
    except np.linalg.LinAlgError:
        return covariances, True
    return covariances, False


def rank(covariance: np.ndarray) -> int:
    """Directions with less than a billionth of the greatest variance are rounding error."""
    return int(np.linalg.matrix_rank(covariance, rtol=1e-9))


def show_singularity(experiment: Experiment, pair: Pair) -> None:
    experiment.heading("Task 5. A singular covariance")
    experiment.quote(with_sum, plain_em)
    points = with_sum(pair.of(1))
    steps, broke = plain_em(points, experiment.rng())
    shown = {"the data": np.cov(points.T), "each component at the start": steps[0][0]}
    shown |= {f"component {n} after one iteration": s for n, s in enumerate(steps[1], 1)}
    found: dict[str, dict[str, Any]] = {
        name: {
            "rank": rank(s),
            "determinant": np.linalg.det(s),
            "eigenvalues": np.linalg.eigvalsh(s),
        }
        for name, s in shown.items()
    }
    experiment.results["singularity"] = {"broke": broke, "iterations": len(steps) - 1, **found}
    rows = []
    for name, row in found.items():
        eigenvalues = ", ".join(f"{value:.2g}" for value in row["eigenvalues"])
        rows.append([name, row["rank"], f"{row['determinant']:.2g}", eigenvalues])
    header = ["covariance of phoneme 1", "rank", "determinant (Hz⁶)", "eigenvalues (Hz²)"]
    experiment.table(header, rows)
    outcome = (
        f"EM stopped after iteration {len(steps) - 1}, on a covariance that it could not factorise"
        if broke
        else "EM went on only because rounding errors happened to be positive"
    )
    experiment.say(f"""
        {outcome}. The third column is the sum of the others, so every point lies in one plane, and
        nothing varies along its normal (1, 1, -1). Any weighted covariance of the points then has
        rank 2 at most. Its determinant is 0, apart from rounding, and it has no inverse; the
        density needs both.""")
    with experiment.figure("plane", "Phoneme 1 in three dimensions", (10, 4.6)) as figure:
        space, edge = figure.add_subplot(121, projection="3d"), figure.add_subplot(122)
        f1, f2 = np.meshgrid(*np.linspace(points.min(axis=0), points.max(axis=0), 2).T[:2])
        space.plot_surface(f1, f2, f1 + f2, color="grey", alpha=0.15)
        space.scatter(*points.T, s=8)
        space.set_xlabel("F1 (Hz)", labelpad=8)
        space.set_ylabel("F2 (Hz)", labelpad=12)
        space.set_zlabel("F1 + F2 (Hz)", labelpad=12)
        space.set_title("The points lie in a plane")
        space.set_box_aspect(None, zoom=0.85)
        space.locator_params(nbins=4)
        edge.scatter(points @ [1, 1, 2] / 6**0.5, points @ [1, 1, -1] / 3**0.5, s=8)
        edge.set(title="The plane seen edge on", ylim=(-100, 100))
        edge.set(xlabel="along the plane (Hz)", ylabel="along the normal (1, 1, -1) (Hz)")


def compare_cures(experiment: Experiment, pair: Pair, starts: int) -> None:
    experiment.heading("Task 5. Cures")
    experiment.quote(*CURES)
    pair = replace(pair, points=with_sum(pair.points))
    found, rows = {}, []
    with experiment.figure("cures", "Each cure's mixtures, seen in F1 and F2", (12, 4)) as figure:
        for axes, cure in zip(figure.subplots(1, 4, sharex=True, sharey=True), CURES, strict=True):
            runs = [pair.train(cure, K, experiment.rng(start)) for start in range(starts)]
            held_out = [pair.held_out_error(cure, K, experiment.rng(n)) for n in range(starts)]
            fits = [
                model.in_f1_f2().log_likelihood(pair.of(phoneme)[:, :2]).mean()
                for models in runs
                for phoneme, model in enumerate(models, 1)
            ]
            row = found[cure.__name__] = {
                "least_eigenvalue": min(
                    np.linalg.eigvalsh(m.matrices).min() for r in runs for m in r
                ),
                "log_likelihood": np.mean(fits),
                "training_error": np.mean([pair.error(models) for models in runs]),
                "held_out_error": np.mean(held_out),
            }
            rows.append([cure.__name__, *map(format, row.values(), [".0f", ".3f", ".1%", ".1%"])])
            for phoneme, model in enumerate(runs[0], 1):
                draw_phoneme(axes, pair.of(phoneme), phoneme)
                draw_mixture(axes, model.in_f1_f2())
            axes.set_title(cure.__name__)
            axes.label_outer()
        axes.legend(title="phoneme")
    experiment.results["cures"] = found
    header = [
        "least eigenvalue (Hz²)",
        "log likelihood a point",
        "training error",
        "held-out error",
    ]
    experiment.table(["cure", *header], rows)
    closest = max(found, key=lambda name: found[name]["log_likelihood"])
    experiment.say(f"""
        These are means over {starts} start(s) with K = {K}. The log likelihood is that of F1 and F2
        alone, since densities in two and in three dimensions cannot be compared; by it,
        `{closest}` fits best. The ridge and the prior give the plane a thickness, which has to be
        chosen. The prior's is thinner for a heavier component, which can then swallow the others.
        Diagonal covariances cannot express the dependence, so they count the same evidence
        twice. Projection removes the cause, as the third column tells nothing new. One point is
        {1 / len(pair.points):.1%} of error, so small differences here mean little.""")
