"""A training corpus in memory: each utterance's mel spectra, words and speaker."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from asr.corpus import Utterance
from asr.corpus.audio import read_utterance
from asr.errors import AsrError, InputError
from asr.frontend import AudioFrontEnd
from asr.frontend.audio import audio_info
from asr.frontend.spectra import log_spectra
from asr.models.model import Model
from asr.parallel import Workers, shards_of
from asr.progress import progress

LONGEST_SECONDS = 600
SHARD_FRAMES = 25_000
MOST_LISTED = 20
MANY_SPEAKERS = 10


@dataclass(frozen=True, eq=False)
class Recording:
    id: str
    spectra: np.ndarray  # (T, bands) power, every 10 ms
    words: tuple[str, ...]
    speaker: str | None


def audio_front_end(model: Model) -> AudioFrontEnd:
    if not isinstance(model.front_end, AudioFrontEnd):
        raise AsrError("this job needs a model that was trained on audio")
    return model.front_end


def refuse(problems: Sequence[object], what: str) -> None:
    """Raises one error that lists the problems, if there are any."""
    if problems:
        more = [f"and {len(problems) - MOST_LISTED} more; `asr corpus check` lists them all"]
        lines = [*map(str, problems[:MOST_LISTED]), *more[: len(problems) > MOST_LISTED]]
        raise AsrError("\n  ".join([f"{what}:", *lines]))


def common_rate(utterances: Sequence[Utterance]) -> int:
    """16 kHz if every recording has that band, else 8 kHz."""
    rates, problems = [], []
    for path in dict.fromkeys(utterance.path for utterance in utterances):
        try:
            rates.append(audio_info(path).rate)
            if rates[-1] < 8_000:
                raise InputError(path, f"{rates[-1]} Hz is too low a rate; 8000 Hz is the least")
        except InputError as error:
            problems.append(error)
    refuse(problems, "some recordings cannot be used")
    return 16_000 if min(rates) >= 16_000 else 8_000


def read_recordings(
    utterances: Sequence[Utterance], front_end: AudioFrontEnd, workers: Workers
) -> list[Recording]:
    untranscribed = [utterance.id for utterance in utterances if utterance.words is None]
    refuse(untranscribed, "these recordings have no transcript")
    shards = shards_of(utterances)
    done = progress(workers.map(partial(_read, front_end), shards), "Reading audio", len(shards))
    read = [item for shard in done for item in shard]
    refuse(
        [item for item in read if isinstance(item, InputError)], "some recordings cannot be used"
    )
    return [item for item in read if isinstance(item, Recording)]


def _read(
    front_end: AudioFrontEnd, utterances: Sequence[Utterance]
) -> list[Recording | InputError]:
    read = list[Recording | InputError]()
    for u in utterances:
        try:
            samples, _ = read_utterance(u, front_end.rate, LONGEST_SECONDS)
            read.append(Recording(u.id, front_end.spectra([samples])[0], u.words or (), u.speaker))
        except InputError as error:
            read.append(error)
    return read


def packed(recordings: Sequence[Recording]) -> tuple[np.ndarray, np.ndarray]:
    spectra = [recording.spectra for recording in recordings]
    return np.concatenate(spectra), np.array([len(part) for part in spectra])


def in_shards(recordings: Sequence[Recording]) -> list[Sequence[Recording]]:
    ends = np.cumsum([len(recording.spectra) for recording in recordings])
    bounds = [0, *(np.flatnonzero(np.diff(ends // SHARD_FRAMES)) + 1), len(recordings)]
    return [recordings[part] for part in map(slice, bounds, bounds[1:])]


def features_of(
    recordings: Sequence[Recording], front_end: AudioFrontEnd
) -> tuple[np.ndarray, np.ndarray]:
    parts = [front_end.features(*packed(shard)) for shard in in_shards(recordings)]
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def usual_spectrum(recordings: Sequence[Recording]) -> tuple[float, ...]:
    means = np.concatenate([log_spectra(*packed(shard))[1] for shard in in_shards(recordings)])
    return tuple(means.mean(axis=0, dtype=float).round(3).tolist())


def have_few_speakers(recordings: Sequence[Recording]) -> bool:
    return len({recording.speaker for recording in recordings}) < MANY_SPEAKERS


def are_single_words(recordings: Sequence[Recording]) -> bool:
    return all(len(recording.words) <= 1 for recording in recordings)
