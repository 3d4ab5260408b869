"""Makes the small synthetic recordings in `data/`.

python -m recipes.starters.samples data
"""

import argparse
import random
from pathlib import Path

import soundfile
import soxr

from asr.formats.output import make_folder, write_text
from recipes.english_model.synthesizers import RATE, SEED, Voice, read_aloud

SAMPLE_VOICE = "ljspeech"
COMMAND_VOICE = "john"  # ljspeech blurs a lone "go"
SAMPLES = [["seven"], ["three"], ["four one five"], ["nine two six", "zero eight"]]
COMMANDS = ["yes", "no", "stop", "go"]
COMMAND_RATE = 8000
WAKE_AND_COMMAND = ["computer", "set a timer for twenty five minutes"]

# The warp and the stretch of each take. The test takes lie between the training takes.
TAKES = {
    "commands": [(0.94, 0.9), (0.96, 1.1), (0.99, 0.95), (1.01, 1.05), (1.04, 0.85), (1.06, 1.0)],
    "commands-test": [(0.98, 1.0), (1.02, 0.9)],
}


def write_samples(folder: Path, rng: random.Random) -> None:
    for phrases in SAMPLES:
        words = " ".join(phrases).split()
        path = make_folder(folder) / f"{'-'.join(words)}.wav"
        audio = read_aloud(Voice("piper", SAMPLE_VOICE), phrases, 1.15, rng)
        soundfile.write(path, audio, RATE)
        write_text(path.with_suffix(".txt"), " ".join(words).upper() + "\n")


def write_commands(folder: Path, takes: list[tuple[float, float]], rng: random.Random) -> None:
    for word in COMMANDS:
        for number, (warp, stretch) in enumerate(takes, 1):
            audio = read_aloud(Voice("piper", COMMAND_VOICE, warp), [word], stretch, rng)
            path = make_folder(folder / word) / f"{word}-{number}.wav"
            soundfile.write(path, soxr.resample(audio, RATE, COMMAND_RATE), COMMAND_RATE)


def write_wake_word(folder: Path) -> None:
    audio = read_aloud(Voice("piper", SAMPLE_VOICE), WAKE_AND_COMMAND, 1.0, random.Random(SEED))
    soundfile.write(make_folder(folder) / "timer.wav", audio, RATE)


def write_data(folder: Path) -> None:
    rng = random.Random(SEED)
    write_samples(folder / "samples", rng)
    for name, takes in TAKES.items():
        write_commands(folder / name, takes, rng)
    write_wake_word(folder / "voice")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Synthesize the sample recordings.")
    parser.add_argument("folder", type=Path)
    write_data(parser.parse_args().folder)
