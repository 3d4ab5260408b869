"""A picture of search: an utterance's cost matrix with the best path through it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from asr.errors import InputError
from asr.formats.ctm import Span
from asr.formats.output import atomic_write
from asr.formats.text import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
ALL_ROWS = 66  # up to this many labels are all drawn
RIVALS = 12  # beyond that, the path's own labels and this many others
NAMED_ROWS = 100
NAMED_WORDS = 60
PATH_COLOUR = "#e4572e"


def draw_cost_matrix(
    path: StrPath,
    costs: np.ndarray,
    labels: Sequence[str],
    best_labels: np.ndarray,
    words: Sequence[Span],
    frame_seconds: float,
) -> None:
    """Draw `costs` (T, N) and the path `best_labels` (T,). The suffix chooses the format."""
    suffix = Path(path).suffix.lower().lstrip(".") or "png"
    if suffix not in FORMATS:
        raise InputError(path, "a picture's name must end in .png, .svg or .pdf")
    figure = cost_matrix_figure(costs, labels, best_labels, words, frame_seconds)
    with atomic_write(path) as file:
        figure.savefig(file, format=suffix, dpi=130)


def cost_matrix_figure(
    costs: np.ndarray,
    labels: Sequence[str],
    best_labels: np.ndarray,
    words: Sequence[Span],
    frame_seconds: float,
) -> "Figure":
    """The same picture as a matplotlib figure, for a notebook."""
    from matplotlib.figure import Figure

    best_labels = np.asarray(best_labels, int)
    excess = np.nan_to_num(costs - costs.min(axis=1, keepdims=True), nan=np.inf, posinf=np.inf)
    rows = _rows_to_draw(excess, best_labels)
    shown = excess[:, rows].T
    finite = shown[np.isfinite(shown)]
    palest = max(float(np.quantile(finite, 0.75)), 1.0) if finite.size else 1.0
    times = np.arange(len(costs) + 1) * frame_seconds

    size = np.clip(7 + len(costs) / 50, 9, 20), 2 + 0.15 * min(len(rows), NAMED_ROWS)
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(
        np.minimum(shown, palest),
        cmap="Blues_r",
        vmin=0,
        vmax=palest,
        aspect="auto",
        interpolation="nearest",
        extent=(0, times[-1], len(rows) - 0.5, -0.5),
    )
    figure.colorbar(image, label="cost above the frame's cheapest label", extend="max", aspect=35)
    if len(best_labels):
        place = np.zeros(len(labels), int)
        place[rows] = np.arange(len(rows))
        steps = np.repeat(times, 2)[1:-1], np.repeat(place[best_labels], 2)
        axes.plot(*steps, color="white", linewidth=3.6)
        axes.plot(*steps, color=PATH_COLOUR, linewidth=1.8, label="best path")
        figure.legend(loc="outside lower right", frameon=False)

    named = range(0, len(rows), -(-len(rows) // NAMED_ROWS))
    axes.set_yticks(named, [labels[rows[i]] for i in named], fontsize=8, parse_math=False)
    axes.set_xlabel("seconds")
    if len(rows) < len(labels):
        axes.set_ylabel(f"{len(rows)} of {len(labels)} labels: the path's, then its closest rivals")
    if len(words) <= NAMED_WORDS:
        for edge in {edge for _, start, end, _ in words for edge in (start, end)}:
            axes.axvline(edge, color="0.25", linewidth=0.7, linestyle="--")
        middles = [(start + end) / 2 for _, start, end, _ in words]
        top = axes.secondary_xaxis("top")
        slant = 60 if len(words) > 12 else 0
        names = [word[0] for word in words]
        top.set_xticks(middles, names, weight="bold", rotation=slant, parse_math=False)
        top.tick_params(length=0)
    axes.set_xlim(0, times[-1])
    return figure


def _rows_to_draw(excess: np.ndarray, best_labels: np.ndarray) -> list[int]:
    """Every label if they fit; else those on the path, in its order, and the closest others."""
    if excess.shape[1] <= ALL_ROWS:
        return list(range(excess.shape[1]))
    visited = dict.fromkeys(best_labels.tolist())
    closest = np.argsort(-np.exp(-excess).sum(axis=0), kind="stable").tolist()
    return [*visited, *[label for label in closest if label not in visited][:RIVALS]]
