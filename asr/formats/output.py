"""Writing files so that a failure never damages what was there."""

import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from asr.errors import InputError
from asr.formats.text import StrPath

LONGEST_NAME = 200  # bytes; file systems allow 255, and a suffix must fit too


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` only once it is complete."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or device has no old content
            with open(path, "wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
        _tidy_once(target.parent)
        try:
            with open(partial, "wb") as file:
                _lock(file)
                yield file
            if target.exists():
                partial.chmod(target.stat().st_mode)
            os.replace(partial, target)
        finally:
            partial.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}") from None


def write_text(path: StrPath, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())


def check_output(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Fail now, before any long work, if `path` cannot be written or is one of the inputs."""
    target = Path(path)
    if target.is_dir():
        raise InputError(path, "is a folder; name a file to write")
    if target.exists():
        if any(os.path.exists(source) and target.samefile(source) for source in inputs):
            raise InputError(path, "is also an input; choose another name for the output")
        if not target.is_file():
            return
    make_folder(target.parent)


def make_folder(path: StrPath) -> Path:
    """Create an output folder, and make sure that files can be put into it."""
    import tempfile

    try:
        Path(path).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
        _remove_abandoned(Path(path))
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}") from None
    return Path(path)


def prepare_folder(
    path: StrPath, ids: Iterable[str], suffix: str, inputs: Iterable[StrPath] = ()
) -> None:
    """Make a folder for one file an id, none of which may be one of the inputs."""
    prepare_files(path, (file_for_id(path, name, suffix) for name in ids), inputs)


def prepare_files(folder: StrPath, targets: Iterable[Path], inputs: Iterable[StrPath] = ()) -> None:
    """Make the folder for these files, none of which may be one of the inputs."""
    make_folder(folder)
    if existing := {os.path.realpath(target) for target in targets if os.path.lexists(target)}:
        for source in inputs:
            if os.path.realpath(source) in existing:
                raise InputError(source, "is also an input; choose another folder for the output")


def file_for_id(folder: StrPath, utterance_id: str, suffix: str) -> Path:
    """A file directly in `folder`. Ids are percent-encoded, so none escapes or collides."""
    name = "".join(
        c if c.isalnum() else quote(c, safe=" +,=@", errors="surrogateescape") for c in utterance_id
    )
    if name.startswith("."):
        name = "%2E" + name[1:]
    if len(name.encode()) > LONGEST_NAME:
        import hashlib

        name = f"{hashlib.sha256(name.encode()).hexdigest()[:16]}-{name[-40:]}"
    return Path(folder) / (name + suffix)


def _remove_abandoned(folder: Path) -> None:
    """A process that is killed while it writes cannot remove its own partial file."""
    names: list[str] = []
    with suppress(OSError):
        names = os.listdir(folder)
    for name in names:
        if found := re.fullmatch(r"\..+\.(\d{1,9})\.partial", name):
            with suppress(OSError):
                if _is_abandoned(folder / name, int(found[1])):
                    (folder / name).unlink()


_tidy_once = lru_cache(maxsize=256)(_remove_abandoned)


def _is_abandoned(partial: Path, writer: int) -> bool:
    if not partial.is_file():
        return False
    if sys.platform == "win32":  # there, a file that is still open cannot be removed
        return time.time() - partial.stat().st_mtime > 60
    with suppress(ProcessLookupError):
        os.kill(writer, 0)  # only asks whether it runs
        return False
    with open(partial, "rb") as file:  # the writer may be in another container or machine
        return _lock(file, shared=True)


def _lock(file: BinaryIO, shared: bool = False) -> bool:
    """Until the file is closed. False if another process holds it, or there are no locks."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            return True
    return False
