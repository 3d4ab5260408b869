"""The `asr` command. Each subcommand is the module of its name, imported when it is needed."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from asr.errors import AsrError, OptionError

COMMANDS = (
    "train decode score evaluate features arcs graph draw pronounce align adapt listen spot serve "
    "corpus info"
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS.split()

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"asr.cli.{name}"), name) if name in COMMANDS.split() else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()  # now, while click can still end quietly on a closed pipe
        except OptionError as error:
            raise click.ClickException(f"{error} (--{error.option})") from None
        except AsrError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("out of memory") from None
        except BrokenPipeError:
            raise
        except OSError as error:
            sys.stdout = io.StringIO()  # or the exit would try to flush again
            raise click.ClickException(f"{error.filename or 'output'}: {error.strerror}") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fsm-asr")
def asr() -> None:
    """A finite-state speech recognizer: English from a grammar, any language from recordings."""


def main() -> None:
    # Cores are shared out by --jobs. BLAS reads these once, when numpy is imported, and they
    # would override the user's OMP_NUM_THREADS.
    if "OMP_NUM_THREADS" not in os.environ:
        for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
            os.environ.setdefault(name, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    gc.set_threshold(100_000)  # imports and results make many objects, and hardly any cycles
    _keep_freed_memory()
    try:
        asr(prog_name="asr")
    finally:
        gc.freeze()  # no need to search the heap for cycles on the way out


def _keep_freed_memory() -> None:
    """By default glibc gives each large array's pages back, and must fault them in again."""
    if sys.platform == "linux":
        from ctypes import CDLL

        trim_threshold, mmap_threshold = -1, -3
        if mallopt := getattr(CDLL(None), "mallopt", None):
            mallopt(mmap_threshold, 2**25)
            mallopt(trim_threshold, 2**27)
