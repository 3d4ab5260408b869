"""Cuts the packaged sample of other words and noises out of the built-in model's corpora."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise
from typing import NamedTuple

import numpy as np
import soundfile

from asr.corpus import Utterance
from asr.formats.lexicon import SILENCE
from asr.formats.output import write_text
from asr.frontend.audio import audio_info, read_audio
from asr.models.digits import digit_lexicon
from asr.models.file import load_model
from asr.models.vocabulary import Vocabulary
from asr.pipeline.alignment import align_inputs
from asr.report.experiment import Experiment, recipe
from asr.training.augmentation.negatives import AUDIO, LABELS, RATE
from recipes.english_model.corpora import AUDIOBOOKS, librispeech, noise_files, speechocean

WORDS, WORDS_A_NOISE, NOISE_SECONDS = 600, 12, 0.8
LONGEST_SENTENCE, WORD_SECONDS = 7, (0.3, 0.9)
# A word that stands between pauses sounds most like a command.
LEAST_PAUSE, KEPT_PAUSE, FADE = 0.1, 0.08, 80
COMPRESSION = 0.93  # about 24 kbit/s


class Clip(NamedTuple):
    samples: np.ndarray
    word: str = ""
    phones: str = ""  # each with its length in hundredths of a second, such as `SIL:8 AY:31`


def words_of(
    utterances: Sequence[Utterance], taken: set[str], rng: random.Random
) -> Iterator[Clip]:
    """From each speaker in turn, a word that is not `taken` yet."""
    vocabulary, sentences = Vocabulary(load_model()), defaultdict(list)
    for utterance in rng.sample(utterances, len(utterances)):
        sentences[utterance.speaker].append(utterance)
    for own in cycle(sentences.values()):
        while own and audio_info(own[-1].path).seconds > LONGEST_SENTENCE:
            own.pop()
        if own and (clip := _loneliest_word(vocabulary, own.pop(), taken)):
            taken.add(clip.word)
            yield clip


def _loneliest_word(vocabulary: Vocabulary, utterance: Utterance, taken: set[str]) -> Clip | None:
    [alignment] = align_inputs(vocabulary, [(utterance, utterance.words or ())])
    words = alignment.words
    edges = [0, *(time for word in words for time in (word.start, word.end)), alignment.seconds]
    pauses = np.diff(edges)[::2].clip(0, LEAST_PAUSE)
    candidates = [
        (
            before + after,
            word.start - min(before, KEPT_PAUSE),
            word.end + min(after, KEPT_PAUSE),
            word.word,
        )
        for word, (before, after) in zip(words, pairwise(pauses), strict=True)
        if word.word not in taken and WORD_SECONDS[0] <= word.end - word.start <= WORD_SECONDS[1]
    ]
    if not candidates or max(candidates)[0] < LEAST_PAUSE:
        return None
    _, start, end, text = max(candidates)
    inner = [p for p in alignment.phones if start <= p.start and p.end <= end + 1e-6]
    times = np.round(100 * np.array([start, *(p.start for p in inner), inner[-1].end, end]))
    pairs = zip([SILENCE, *(p[0] for p in inner), SILENCE], np.diff(times), strict=True)
    samples = read_audio(utterance.path, RATE)[0][round(start * RATE) : round(end * RATE)]
    return Clip(samples, text, " ".join(f"{phone}:{count:.0f}" for phone, count in pairs if count))


def noises(rng: random.Random) -> Iterator[Clip]:
    """The loudest moment of a recording of each kind in turn."""
    kinds, size = noise_files(), round(NOISE_SECONDS * RATE)
    for kind in cycle(["sounds", "rooms", "sounds", "sounds", "ambiences"]):
        samples = read_audio(kinds[kind].pop(rng.randrange(len(kinds[kind]))), RATE)[0]
        start = np.clip(np.abs(samples).argmax() - size // 3, 0, len(samples) - size)
        yield Clip(samples[start : start + size])


def levelled(samples: np.ndarray) -> np.ndarray:
    steps = np.arange(len(samples))
    fades = np.minimum(np.minimum(steps, steps[::-1]) / FADE, 1)
    return 0.5 * fades * samples / (np.abs(samples).max() + 1e-9)


@recipe("negatives")
def main(experiment: Experiment) -> None:
    """Other words and noises, from which trained models learn what to reject.

    Copy the two files into asr/training/augmentation to ship them.
    """
    # Digits are left out, since a user may write them in ways that cannot be matched with these.
    rng, taken = (
        random.Random(experiment.seed),
        {*digit_lexicon(), "TO", "TOO", "FOR", "WON", "ATE"},
    )
    readers = words_of([u for name in AUDIOBOOKS for u in librispeech(name)], taken, rng)
    speech, noise = cycle([readers, words_of(speechocean(), taken, rng)]), noises(rng)
    clips = []
    for number in range(WORDS):  # mixed evenly, so that the beginning can stand for the whole
        clips += [next(next(speech)), *([next(noise)] if number % WORDS_A_NOISE == 0 else [])]
    audio = np.concatenate([levelled(clip.samples) for clip in clips])
    soundfile.write(
        experiment.folder / AUDIO.name,
        audio,
        RATE,
        "OPUS",
        None,
        "OGG",
        compression_level=COMPRESSION,
    )
    times = pairwise(np.cumsum([0, *(len(clip.samples) for clip in clips)]) / RATE)
    rows = (
        f"{a:.3f}\t{b:.3f}\t{c.word}\t{c.phones}\n" for (a, b), c in zip(times, clips, strict=True)
    )
    write_text(experiment.folder / LABELS.name, "".join(rows))
    counts = Counter("words" if clip.word else "noises" for clip in clips)
    experiment.results |= counts | {"seconds": round(len(audio) / RATE)}
    experiment.table(["clips", "count"], counts.items())


if __name__ == "__main__":
    main()
