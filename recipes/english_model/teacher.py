"""What Whisper small hears in each phone of the clean speech, for the network to imitate.

A phone's name says little about it. The larger model's frames also tell how it was said, and they
carry some of what that model learned from far more voices than we have.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch

from asr.formats.output import atomic_write
from asr.frontend.encoder import equally_long
from asr.frontend.mels import HOP, log_mels
from asr.parallel import Workers
from asr.progress import progress
from recipes.english_model.labels import Clip
from recipes.english_model.network import LONGEST_FRAMES, TEACHER_WIDTH, WhisperBlocks

# Of its twelve blocks, the ninth tells phones apart best, by a linear probe on other corpora.
TEACHER, WIDTH, BLOCKS = "openai/whisper-small", 768, 9
FRAME, MARGIN = 2 * HOP, 12 * HOP
WINDOW = LONGEST_FRAMES * FRAME
SAMPLE = 100  # windows, that give the means and the principal directions
LARGEST = 4  # standard deviations; a few frames are far out, and hold no sound


def teacher_table(clips: Sequence[Clip], kept_in: Path, workers: Workers) -> np.ndarray:
    """(phones, 2, TEACHER_WIDTH): the frame in the middle of each half of every phone."""
    if not kept_in.exists():
        windows, times = _windows(clips)
        sample = np.stack([*workers.map(_frames, [*windows[:: -(-len(windows) // SAMPLE)]])])
        of_position = sample.mean(axis=0)
        variances, directions = np.linalg.eigh(np.cov(np.vstack(sample - of_position).T))
        whitening = np.float32(directions[:, -TEACHER_WIDTH:] / variances[-TEACHER_WIDTH:] ** 0.5)
        frames = np.empty((len(windows), LONGEST_FRAMES, TEACHER_WIDTH), np.float16)
        heard = progress(workers.map(_frames, [*windows]), "The teacher listens", len(windows))
        for at, own in enumerate(heard):
            frames[at] = ((own - of_position) @ whitening).clip(-LARGEST, LARGEST)
        places = (times @ [[0.75, 0.25], [0.25, 0.75]] // FRAME).astype(int)
        with atomic_write(kept_in) as file:
            np.save(file, frames.reshape(-1, TEACHER_WIDTH)[places])
    return np.load(kept_in)


@cache
def _network() -> WhisperBlocks:
    torch.set_num_threads(1)  # each core has a worker
    network = WhisperBlocks(WIDTH, BLOCKS)
    network.load_whisper(TEACHER)
    return network.to(torch.bfloat16).requires_grad_(False)


def _frames(window: np.ndarray) -> np.ndarray:
    """Less their mean, which is the voice and the room. Training changes both."""
    network, mels = _network(), log_mels(window / np.float32(2**15))
    x = network.embedded(torch.tensor(mels[None], dtype=torch.bfloat16))
    for block in network.blocks:
        x = block(x)
    frames = equally_long(x[0].float().numpy())
    return frames - frames.mean(axis=0)


def _windows(clips: Sequence[Clip]) -> tuple[np.ndarray, np.ndarray]:
    """The speech end to end, a speaker at a time, and each phone's start and end in it."""
    parts, times, at = [], {}, 0
    for number in sorted(range(len(clips)), key=lambda number: clips[number].speaker):
        samples, phones = clips[number].samples, clips[number].phones
        first = max(phones[0, 1] - MARGIN, 0)
        parts.append(samples[first : phones[-1, 2] + MARGIN])
        times[number], at = phones[:, 1:3] - first + at, at + len(parts[-1])
    speech = np.concatenate([*parts, np.zeros(WINDOW + -at % WINDOW, np.int16)])
    return speech.reshape(-1, WINDOW), np.vstack([times[number] for number in sorted(times)])
