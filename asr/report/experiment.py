"""What the recipes share: their command line, and a folder with results, report and figures.

@recipe("tones")
@click.option("--count", default=3, help="How many tones.")
def main(experiment: Experiment, count: int) -> None:
    '''Shown by --help; the first line is the report's title.'''
    experiment.results["count"] = count
    experiment.heading("Tones")
    experiment.say(f"There were {count}.")
    with experiment.figure("tones", "The tones") as figure:
        figure.subplots().plot(range(count))
"""

import functools
import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from asr.errors import AsrError
from asr.formats.output import atomic_write, make_folder, write_text
from asr.formats.text import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARKUP = re.compile(r"[\\`*|<\[]")


class Experiment:
    """Gathers `results.json` and a Markdown `report.md`; `finish` writes them."""

    def __init__(self, folder: StrPath, title: str, seed: int = 0) -> None:
        self.folder, self.seed = make_folder(folder), seed
        self.results: dict[str, Any] = {"seed": seed}
        self._blocks = [f"# {title}"]

    def rng(self, *stream: int) -> np.random.Generator:
        """The same numbers for the same seed and `stream`, whatever was drawn before."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=stream))

    def heading(self, text: str) -> None:
        """Starts a section, and shows on standard error how far the run has come."""
        click.echo(text, err=True)
        self._blocks.append(f"## {text}")

    def say(self, markdown: str) -> None:
        self._blocks.append(inspect.cleandoc(markdown))

    def table(self, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
        """Cells are plain text, never markup."""
        lines = [header, ["---"] * len(header), *rows]
        self._blocks.append("\n".join(f"| {' | '.join(map(_plain, line))} |" for line in lines))

    def quote(self, *functions: Callable[..., object]) -> None:
        """Puts the functions' source into the report."""
        source = "\n\n".join(map(inspect.getsource, functions))
        self._blocks.append(f"```python\n{source}```")

    @contextmanager
    def figure(
        self, name: str, caption: str, size: tuple[float, float] = (7, 4.5)
    ) -> Iterator["Figure"]:
        """An empty figure, `size` in inches, saved as `name`.png and shown in the report."""
        from matplotlib.figure import Figure

        figure = Figure(size, dpi=110, layout="constrained")
        yield figure
        with atomic_write(self.folder / f"{name}.png") as file:
            figure.savefig(file, format="png")
        self._blocks.append(f"![{_plain(caption)}]({name}.png)\n\n*{_plain(caption)}*")

    def save_arrays(self, name: str, **arrays: np.ndarray) -> None:
        """Writes `name`.npz."""
        with atomic_write(self.folder / f"{name}.npz") as file:
            np.savez(file, **arrays)  # type: ignore[arg-type]

    def finish(self) -> Path:
        """Writes the results and the report, and returns the report's path."""
        results = json.dumps(self.results, default=lambda array: array.tolist())
        # JSON has no NaN or infinity, so they become null.
        strict = json.loads(results, parse_constant=lambda _: None)
        write_text(self.folder / "results.json", json.dumps(strict, indent=1) + "\n")
        write_text(self.folder / "report.md", "\n\n".join(self._blocks) + "\n")
        return self.folder / "report.md"


def recipe(name: str) -> Callable[[Callable[..., None]], click.Command]:
    """Makes `main(experiment, **options)` a command with --output and --seed."""

    def decorate(main: Callable[..., None]) -> click.Command:
        title = inspect.cleandoc(main.__doc__ or name).split("\n")[0].rstrip(".")

        @click.command(name, context_settings={"show_default": True})
        @click.option(
            "--output",
            "-o",
            metavar="DIR",
            default=f"output/{name}",
            help="The folder for the report, results and figures.",
        )
        @click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="The random seed.")
        @functools.wraps(main)
        def command(output: str, seed: int, **options: object) -> None:
            try:
                experiment = Experiment(output, title, seed)
                main(experiment, **options)
                click.echo(experiment.finish())
            except AsrError as error:
                raise click.ClickException(str(error)) from None

        return command

    return decorate


def _plain(cell: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(cell).split()))
