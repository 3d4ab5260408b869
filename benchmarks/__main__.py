"""`python -m benchmarks`: runs the chosen benchmarks, and prints Markdown tables."""

import compileall
import os
import platform
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from threadpoolctl import threadpool_limits

import asr
from asr.acoustic import BACKENDS, DEFAULT_BACKEND
from benchmarks import applications, english, races, scale, voice, wide
from benchmarks.bench import MODELS, Absent, Bench, Row

GROUPS: dict[str, list[Callable[[Bench], Iterator[Row]]]] = {
    "races": [
        races.decode_coffee,
        races.decode_one_order,
        races.decode_fsdd,
        races.decode_fsdd_ten_times,
        races.decode_an4,
        races.decode_an4_small,
        races.decode_one_file,
        races.train_fsdd,
        races.search_alone,
    ],
    "training": [scale.train_an4, scale.train_an4_ten_times, scale.train_many_words],
    "scale": [
        scale.two_jobs,
        scale.many_files,
        scale.large_graph,
        scale.beam_errors,
        wide.arc_files,
    ],
    "applications": [
        applications.rejection_fsdd,
        applications.long_decoding,
        applications.streaming,
        applications.one_clip,
    ],
    "english": [english.pronounce, english.long_alignment, applications.coffee_streams],
    "voice": [voice.spot_stream, voice.serve_streams],
    "wide": [wide.wide],
}
SINGLES = {job.__name__.replace("_", "-"): job for jobs in GROUPS.values() for job in jobs}
CHOICES = GROUPS | {name: [job] for name, job in SINGLES.items()}
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(context_settings={"show_default": True}, epilog=f"Names: {', '.join(CHOICES)}")
@click.argument("names", metavar="[NAME]...", nargs=-1, type=click.Choice(list(CHOICES)))
@click.option(
    "--model",
    "models",
    type=(click.Choice(MODELS), click.Path(exists=True, dir_okay=False, path_type=Path)),
    multiple=True,
    metavar="NAME FILE",
    help=f"A ready-made model, instead of training one: {', '.join(MODELS)}.",
)
@click.option(
    "--backend",
    type=click.Choice(list(BACKENDS)),
    default=DEFAULT_BACKEND,
    help="For the models that are trained, except fsdd-mog.",
)
@click.option("--kaldi", type=FOLDER, envvar="KALDI_BIN", help="Kaldi's programs, if not on PATH.")
@click.option("--kaldi-models", type=FOLDER, envvar="KALDI_MODELS", help="Has fsdd-mono, an4-tri.")
@click.option("--repeats", type=click.IntRange(1), default=3, help="The quickest run counts.")
@click.option("--share", type=click.FloatRange(0.01, 1), default=1.0, help="Of the data, to try.")
@click.option("--only", multiple=True, metavar="WORD", help="Of `wide`, the rows with this word.")
def main(names: tuple[str, ...], models: tuple[tuple[str, Path], ...], **settings: Any) -> None:
    """Time fsm-asr and its peers. With no NAME, everything runs."""
    compileall.compile_dir(Path(asr.__file__).parent, quiet=2)
    jobs = dict.fromkeys(job for name in names or GROUPS for job in CHOICES[name])
    click.echo(f"{_processor()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    headings: list[str] = []
    failed = False
    with TemporaryDirectory() as work, threadpool_limits(1):
        bench = Bench(Path(work), dict(models), **settings)
        for name, job in ((name, job) for name, job in SINGLES.items() if job in jobs):
            try:
                for row in job(bench):
                    if headings != (headings := list(row)):
                        click.echo(f"\n| {' | '.join(row)} |\n|{'---|' * len(row)}")
                    click.echo(f"| {' | '.join(row.values())} |")
            except Absent as reason:
                click.echo(f"Skipped {name}: {reason}", err=True)
            except asr.AsrError as error:
                click.echo(f"Failed {name}: {error}", err=True)
                failed = True
    sys.exit(int(failed))


def _processor() -> str:
    facts = Path("/proc/cpuinfo").read_text().splitlines() if sys.platform == "linux" else []
    names = (line.partition(":")[2].strip() for line in facts if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


if __name__ == "__main__":
    main()
