"""Cutting small sets with no speaker in common out of the Speech Commands archive."""

import hashlib
import io
import re
import tarfile
from pathlib import Path

from asr.corpus.names import DIGITS

COMMANDS = ("zero", "one", "five", "eight", "up", "down", "left", "right", "go")
NOISE_EVERY = 6  # seconds from one noise clip to the next

_CLIP = re.compile(r"(?:\./)?([a-z]+)/(([0-9a-f]{8})_nohash_\d+)\.wav")
_NOISE = re.compile(r"(?:\./)?_background_noise_/(\w+)\.wav")


def unpack(archive: Path, folder: Path) -> None:
    """Only names that match the patterns above are written, so none leads out of `folder`."""
    import soundfile

    with tarfile.open(archive, "r|gz") as tar:
        for member in tar:
            if not member.isfile() or (file := tar.extractfile(member)) is None:
                continue
            clips = {}
            if (clip := _CLIP.fullmatch(member.name)) and (part := subset(clip[1], clip[3])):
                samples, rate = soundfile.read(io.BytesIO(file.read()), dtype="int16")
                clips[f"{part}/{clip[1]}/{clip[2]}.flac"] = samples
            elif noise := _NOISE.fullmatch(member.name):
                samples, rate = soundfile.read(io.BytesIO(file.read()), dtype="int16")
                for second in range(0, len(samples) // rate, NOISE_EVERY):
                    clips[f"noise/{noise[1]}_{second:02}.flac"] = samples[second * rate :][:rate]
            elif member.name in ("LICENSE", "./LICENSE"):
                (folder / "LICENSE").write_bytes(file.read())
            for name, samples in clips.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                soundfile.write(folder / name, samples, rate)


def subset(word: str, speaker: str) -> str | None:
    """The set that a clip goes to. Speaker ids are random, so a range of them is a fair sample."""
    # The corpus's own split: under 10% is for validation, and from 10% to 20% for testing.
    share = int(hashlib.sha1(speaker.encode()).hexdigest(), 16) % 2**27 / (2**27 - 1)
    if share < 0.1:
        return "test" if word in COMMANDS and speaker < "40" else None
    if share < 0.2:
        return None if speaker >= "10" else "digits" if word.upper() in DIGITS else "other-words"
    return "train" if word in COMMANDS and speaker < "24" else None
