"""Gaussian mixtures on Peterson and Barney's vowel formants."""

from pathlib import Path

import click
import numpy as np
from drawing import draw_mixture, draw_phoneme
from formants import Vowels, read_vowels
from matplotlib.colors import ListedColormap
from models import (
    FOLDS,
    ITERATIONS,
    Model,
    Pair,
    classification_matrix,
    classify,
    diagonal,
    random_start,
)
from singularity import compare_cures, show_singularity

from asr.corpus.download import fetch
from asr.report.experiment import Experiment, recipe

SIZES = 3, 6
GRID = 300  # points along each side

Runs = dict[int, list[list[Model]]]  # by K, then by start, then by phoneme


@recipe("vowels")
@click.option(
    "--data",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="PB_data.npy, PB_data.mat or a CSV table, in place of the download.",
)
@click.option("--quick", is_flag=True, help="Fewer random starts.")
def main(experiment: Experiment, data: Path | None, quick: bool) -> None:
    """Vowels as mixtures of Gaussians."""
    vowels = read_vowels(data or fetch("peterson-barney") / "PB_data.npy")
    pair = Pair(vowels.formants, vowels.phonemes, vowels.speakers).rows(vowels.phonemes <= 2)
    starts = range(2 if quick else 10)
    runs = {k: [pair.train(diagonal, k, experiment.rng(n)) for n in starts] for k in SIZES}

    show_formants(experiment, vowels)
    if data is None:
        experiment.say("The measurements are those of Peterson and Barney (1952).")
    show_mixtures(experiment, pair, runs)
    show_errors(experiment, pair, runs)
    show_grid(experiment, pair, runs)
    show_singularity(experiment, pair)
    compare_cures(experiment, pair, starts=1 if quick else 3)


def likeliest(runs: list[list[Model]]) -> list[Model]:
    """For each phoneme, the start that fits its training points best."""
    return [max(models, key=lambda m: m.history[-1]) for models in zip(*runs, strict=True)]


def show_formants(experiment: Experiment, vowels: Vowels) -> None:
    experiment.heading("Task 1. F1 against F2")
    experiment.results["rows"] = len(vowels.formants)
    experiment.quote(draw_phoneme)
    with experiment.figure("formants", f"All {len(vowels.formants)} vowels", (7.5, 6)) as figure:
        axes = figure.subplots()
        for phoneme in np.unique(vowels.phonemes):
            draw_phoneme(axes, vowels.formants[vowels.phonemes == phoneme], phoneme)
        figure.legend(title="phoneme", loc="outside right upper", markerscale=2)


def show_mixtures(experiment: Experiment, pair: Pair, runs: Runs) -> None:
    experiment.heading("Task 2. Mixtures for phonemes 1 and 2")
    experiment.quote(random_start, diagonal)
    found, rows = {}, []
    for k in SIZES:
        for phoneme, best in enumerate(likeliest(runs[k]), 1):
            name, mixture = f"phoneme{phoneme}_k{k}", best.mixture
            experiment.save_arrays(name, mu=mixture.means, s=best.matrices, p=mixture.weights)
            ends = found[name] = [models[phoneme - 1].history[-1] for models in runs[k]]
            distinct = 1 + (np.diff(np.sort(ends)) > 0.1).sum()
            rows.append(
                [phoneme, k, f"{min(ends):.1f}", f"{max(ends):.1f}", distinct, f"{name}.npz"]
            )
        draw_starts(experiment, pair, k, runs[k])
    experiment.results["log_likelihoods"] = found
    experiment.table(["phoneme", "K", "worst log L", "best log L", "different ends", "saved"], rows)
    experiment.say(f"""
        Each mixture had {len(runs[3])} random starts of {ITERATIONS} iterations. EM only climbs to
        the nearest maximum of the likelihood L, so starts can end differently; those more than 0.1
        apart in log L are counted. The best one is saved as `mu` (K, 2), `s` (K, 2, 2) and `p`.""")


def draw_starts(experiment: Experiment, pair: Pair, k: int, runs: list[list[Model]]) -> None:
    caption = f"K = {k}. Ellipses lie at two standard deviations, thicker for a greater weight"
    with experiment.figure(f"mixtures_k{k}", caption, (10, 6)) as figure:
        for phoneme, panels in enumerate(figure.subplots(2, 3, sharex=True, sharey=True), 1):
            ranked = sorted((models[phoneme - 1] for models in runs), key=lambda m: m.history[-1])
            shown = {"best": ranked[-1], "median": ranked[len(ranked) // 2], "worst": ranked[0]}
            for axes, (rank, model) in zip(panels, shown.items(), strict=True):
                draw_phoneme(axes, pair.of(phoneme), phoneme)
                draw_mixture(axes, model.in_f1_f2())
                title = f"phoneme {phoneme}, {rank} start: log L = {model.history[-1]:.1f}"
                axes.set_title(title, fontsize=9)
                axes.label_outer()


def show_errors(experiment: Experiment, pair: Pair, runs: Runs) -> None:
    experiment.heading("Task 3. The maximum-likelihood classifier")
    experiment.quote(classify)
    found, rows = {}, []
    for k in SIZES:
        saved = pair.error(likeliest(runs[k]))
        training = np.array([pair.error(models) for models in runs[k]])
        held_out = np.array(
            [pair.held_out_error(diagonal, k, experiment.rng(n)) for n in range(len(runs[k]))]
        )
        found[k] = {"saved": saved, "training": training.mean(), "held_out": held_out.mean()}
        spans = (f"{e.mean():.1%} ({e.min():.1%} to {e.max():.1%})" for e in (training, held_out))
        rows.append([k, f"{saved:.1%}", *spans])
    experiment.results["errors"] = found
    header = ["K", "training points, saved models", "training points, all starts", "new speakers"]
    experiment.table(header, rows)
    small, large = found.values()
    experiment.say(f"""
        A point goes to the phoneme whose mixture gives it the greater density. On the
        {len(pair.points)} training points, going from K = 3 to K = 6 takes the mean error from
        {small["training"]:.1%} to {large["training"]:.1%}. Those points flatter a model, and more
        so the more parameters it has.""")
    if np.isnan(small["held_out"]):
        experiment.say("No speakers could be held out (nan): that takes a `speaker` column.")
        return
    verdict = (
        "help" if large["held_out"] < small["held_out"] - 1 / len(pair.points) else "do not help"
    )
    experiment.say(f"""
        With the speakers in {FOLDS} groups, each classified by models of the others, the error is
        {small["held_out"]:.1%} for K = 3 and {large["held_out"]:.1%} for K = 6. The extra
        components {verdict} with new speakers.""")


def show_grid(experiment: Experiment, pair: Pair, runs: Runs) -> None:
    experiment.heading("Task 4. The classification matrix")
    experiment.quote(classification_matrix)
    f1, f2 = np.linspace(pair.points.min(axis=0), pair.points.max(axis=0), GRID).T
    colours = ListedColormap(["#cfe2f3", "#fde3c8"])
    with experiment.figure("grid", "M for the saved models, under the data", (10, 4.6)) as figure:
        panels = figure.subplots(1, 2, sharey=True)
        for axes, k in zip(panels, SIZES, strict=True):
            matrix = classification_matrix(likeliest(runs[k]), f1, f2)
            experiment.save_arrays(f"grid_k{k}", M=matrix, f1=f1, f2=f2)
            mesh = axes.pcolormesh(f1, f2, matrix.T, cmap=colours, vmin=0.5, vmax=2.5)
            for phoneme in 1, 2:
                draw_phoneme(axes, pair.of(phoneme), phoneme)
            axes.set_title(f"K = {k}")
            axes.legend(title="phoneme", loc="lower right")
            axes.label_outer()
        figure.colorbar(mesh, ax=panels, ticks=[1, 2], label="M")
    experiment.say(f"""
        M is {GRID}×{GRID} and spans both phonemes' points. It is saved with its axes in
        `grid_k3.npz` and `grid_k6.npz`. Far from the data, the widest component wins.""")


if __name__ == "__main__":
    main()
