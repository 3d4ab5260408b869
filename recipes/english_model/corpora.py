"""The speech and noise that the model learns from, and where each corpus is at home."""

import os
import zlib
from dataclasses import replace
from pathlib import Path

from asr.corpus import Utterance, read_corpus
from asr.corpus.download import cache_folder, fetch

OPENSLR = "https://www.openslr.org/resources"
# For each folder of ASR_CORPORA: the archive to download without it, and the part that we use.
HOMES = {
    "librispeech-train-clean-5": (f"{OPENSLR}/31/train-clean-5.tar.gz", "*/train-clean-5"),
    "librispeech-dev-clean": (f"{OPENSLR}/12/dev-clean.tar.gz", "*/dev-clean"),
    "librispeech-dev-other": (f"{OPENSLR}/12/dev-other.tar.gz", "*/dev-other"),
    "librispeech-test-other": (f"{OPENSLR}/12/test-other.tar.gz", "*/test-other"),
    "librispeech-test-clean": (f"{OPENSLR}/12/test-clean.tar.gz", "*/test-clean"),
    "speechocean762": (f"{OPENSLR}/101/speechocean762.tar.gz", "speechocean762"),
    "esc-10": ("https://github.com/karolpiczak/ESC-10/archive/553c8f1743.tar.gz", "*"),
    "ambiences": (
        "https://github.com/rafaelmardojai/blanket/archive/8b1c27aedd.tar.gz",
        "*/data/resources/sounds",
    ),
}
AUDIOBOOKS = ("train-clean-5", "dev-clean", "dev-other", "test-other")  # test-clean is for tests
DEV_OTHER_SPEAKERS = "116 700 1255 1585 1630 1650 1651 1686 1701 2506 3660 3663"
# The rest of these two collections is share-alike, or under a sampling licence.
AMBIENCES = "birds boat city coffee-shop fireplace rain storm summer-night train waves wind"
RESTRICTED_SOUNDS = ("1-40730-A", "2-96460-A")
HELD_OUT_ONE_IN = 14  # speakers, who calibrate the confidences


def corpus_folder(name: str) -> Path:
    if (own := os.environ.get("ASR_CORPORA")) and (Path(own) / name).is_dir():
        return Path(own) / name
    import pooch

    url, part = HOMES[name]
    unpack = pooch.Untar(extract_dir=name)
    pooch.retrieve(url, None, f"{name}.tar.gz", cache_folder(), unpack, progressbar=True)
    return next(path for path in (cache_folder() / name).glob(part) if path.is_dir())


def real_speech() -> dict[str, list[Utterance]]:
    """By kind. It holds no test set, and none of FSDD."""
    an4 = read_corpus(fetch("an4") / "etc" / "an4_train.fileids")
    commands = read_corpus(fetch("speech-commands") / "train")
    return {
        "audiobooks": [u for name in AUDIOBOOKS for u in librispeech(name)],
        "learners": speechocean(),
        "spelling": an4,
        "commands": [replace(u, speaker=Path(u.path).name[:8]) for u in commands],
    }


def librispeech(part: str) -> list[Utterance]:
    utterances = []
    for file in sorted(corpus_folder(f"librispeech-{part}").rglob("*.trans.txt")):
        for name, *words in map(str.split, file.read_text("utf-8").splitlines()):
            path = str(file.with_name(f"{name}.flac"))
            utterances.append(Utterance(name, path, tuple(words), name.split("-")[0]))
    wanted = DEV_OTHER_SPEAKERS.split() if part == "dev-other" else None
    return [u for u in utterances if os.path.exists(u.path) and (not wanted or u.speaker in wanted)]


def speechocean() -> list[Utterance]:
    folder, utterances = corpus_folder("speechocean762"), []
    for part in ("train", "test"):
        lines = (folder / part / "wav.scp").read_text("utf-8").splitlines()
        paths = {name: folder / path for name, path in map(str.split, lines)}
        for name, *words in map(
            str.split, (folder / part / "text").read_text("utf-8").splitlines()
        ):
            path = paths[name]
            utterances.append(Utterance(name, str(path), tuple(words), path.parent.name))
    return utterances


def noise_files() -> dict[str, list[Path]]:
    """Of Speech Commands' noise, every other clip is kept for testing."""
    sounds = sorted(corpus_folder("esc-10").glob("*/*.ogg"))
    return {
        "sounds": [path for path in sounds if path.stem not in RESTRICTED_SOUNDS],
        "ambiences": [corpus_folder("ambiences") / f"{name}.ogg" for name in AMBIENCES.split()],
        "rooms": [Path(u.path) for u in read_corpus(fetch("speech-commands") / "noise")[::2]],
    }


def is_held_out(speaker: str) -> bool:
    return zlib.crc32(speaker.encode()) % HELD_OUT_ONE_IN == 0
