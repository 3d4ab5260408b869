"""Public corpora, downloaded once to the user's cache and checked."""

import hashlib
import os
import shutil
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath

from asr.corpus import speech_commands
from asr.errors import AsrError
from asr.formats.output import make_folder

MOST_UNPACKED_BYTES = 2**30


@dataclass(frozen=True)
class Source:
    credit: str
    url: str
    unpack: Callable[[Path, Path], object]  # the download, and an empty folder to fill
    file_sha256: str | None = None
    # GitHub's archives are not byte-stable, so for those the WAV files inside are checked.
    wav_sha256: str | None = None


def unpack_github(archive: Path, folder: Path, keep: tuple[str, ...]) -> None:
    """Copy out the files and folders that `keep` names at the top of the repository."""
    with zipfile.ZipFile(archive) as zipped:
        if sum(member.file_size for member in zipped.infolist()) > MOST_UNPACKED_BYTES:
            raise ValueError("it unpacks to far more than the corpus's size")
        for member in zipped.infolist():
            name = PureWindowsPath(member.filename)  # which knows both separators, and drives
            if name.anchor or any(part == ".." or ":" in part for part in name.parts):
                raise ValueError(f"{member.filename!r} would be written outside its folder")
            inside = name.parts[1:]
            if inside and inside[0] in keep and not member.is_dir():
                target = folder.joinpath(*inside)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(zipped.read(member))


SOURCES = {
    "fsdd": Source(
        "Free Spoken Digit Dataset, by Zohar Jackson and contributors, CC BY-SA 4.0",
        "https://github.com/Jakobovski/free-spoken-digit-dataset/archive/"
        "26eb9aaf76e81b692f806f9140c2d2777410d7a1.zip",
        partial(unpack_github, keep=("recordings",)),
        wav_sha256="ddb17656a0bca4c5ddace082be188ca630516dc2ef1110afe3c4e9cc71173de4",
    ),
    "an4": Source(
        "AN4, by Carnegie Mellon University, under a BSD-style licence",
        "https://github.com/cmusphinx/an4/archive/b567d132f43304e70a2b2eca6077f22255311812.zip",
        partial(unpack_github, keep=("wav", "etc", "LICENSE")),
        wav_sha256="a8e835dd14159bb76244a07a830608e582896c5fc86cfe5f668f69478e6dcc77",
    ),
    "peterson-barney": Source(
        "Vowel formants measured by Peterson and Barney (1952)",
        "https://raw.githubusercontent.com/MichaelChiengSun/ECS708P_assgn2/"
        "3401b6f29bd6215509bce06dad1feba53446959d/assgn_2/data/PB_data.npy",
        lambda file, folder: shutil.copyfile(file, folder / "PB_data.npy"),
        file_sha256="0654e5e6dec79c18b7f964ffc830de7f804e79ad75699fcd33b41ab986307b89",
    ),
    "speech-commands": Source(
        "Speech Commands, by Pete Warden, CC BY 4.0",
        "https://storage.googleapis.com/download.tensorflow.org/data/speech_commands_v0.01.tar.gz",
        speech_commands.unpack,
        file_sha256="743935421bb51cccdb6bdd152e04c5c70274e935c82119ad7faeec31780d811d",
    ),
}


def fetch(name: str) -> Path:
    """The corpus's folder in ASR_CORPORA, or else in the cache, downloaded if need be."""
    if name not in SOURCES:
        raise AsrError(f"no corpus is called {name}; choose from {', '.join(SOURCES)}")
    if (own := os.environ.get("ASR_CORPORA")) and (Path(own) / name).is_dir():
        return Path(own) / name
    folder = cache_folder() / name
    if not folder.is_dir():
        _install(SOURCES[name], folder)
    return folder


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("fsm-asr") / "corpora"


def wav_sha256(folder: Path) -> str:
    """SHA-256 over all WAV files, concatenated in byte order of their paths."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.wav"), key=lambda path: os.fsencode(path.as_posix())):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _install(source: Source, folder: Path) -> None:
    """The folder appears only when it is whole and checked."""
    import pooch

    for left in folder.parent.glob(".partial-*"):  # by a download that was killed
        if time.time() - left.stat().st_mtime > 24 * 3600:
            shutil.rmtree(left, ignore_errors=True)
    log = pooch.get_logger()
    level = log.level
    print(f"Downloading {source.credit}", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=make_folder(folder.parent)) as work:
        unpacked = make_folder(Path(work) / folder.name)
        try:
            log.setLevel("WARNING")
            file = pooch.retrieve(
                source.url, source.file_sha256, "download", work, progressbar=sys.stderr.isatty()
            )
            source.unpack(Path(file), unpacked)
            if source.wav_sha256 and wav_sha256(unpacked) != source.wav_sha256:
                raise ValueError("its recordings do not have the expected SHA-256")
            if not folder.is_dir():  # another process may have been quicker
                unpacked.rename(folder)
        except (OSError, ValueError, zipfile.BadZipFile) as error:
            remedy = f"try again, or set ASR_CORPORA to a folder that holds {folder.name}/"
            raise AsrError(f"cannot fetch {source.url}: {error}\n{remedy}") from None
        finally:
            log.setLevel(level)
