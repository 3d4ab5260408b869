"""Pronouncing and aligning English, by command and in Python, up to ten times the usual size."""

import random
import zipfile
from collections.abc import Iterator

import soundfile

from asr import Recognizer
from asr.corpus import Utterance, read_corpus
from asr.pronunciation.dictionary import CMUDICT
from asr.pronunciation.pronouncer import Pronouncer
from asr.report.error_table import timed
from benchmarks.applications import long_recording
from benchmarks.bench import ASR, Bench, Row, figure, out_of
from benchmarks.scale import made_up_words
from recipes.english_results.sounds import corpus

WORDS = (1, 100, 1_000)
MINUTES = (6, 60)  # an hour is the limit
TIMES = "seconds: command, Python; the command's peak MB"


def pronounce(bench: Bench) -> Iterator[Row]:
    with zipfile.ZipFile(CMUDICT) as pages:
        lines = "".join(pages.read(name).decode() for name in pages.namelist()).splitlines()
    listed = [word for line in lines if (word := line.partition("\t")[0]).isalpha()]
    kinds = {
        "from the dictionary": random.Random(0).sample(listed, sum(WORDS) + 1),
        "made up": [word.upper() for word in made_up_words(sum(WORDS) + 1)],
    }
    look_up = Pronouncer([], True).lexicon_and_guesses
    for kind, waiting in kinds.items():
        look_up([waiting.pop()])  # so that loading is not counted
        for count in (max(round(size * bench.share), 1) for size in WORDS):
            words = [waiting.pop() for _ in range(count)]
            [run], seconds = bench.in_turn([*ASR, "pronounce", *words]), timed(look_up, words)[1]
            job = f"Pronounce {count:,} word{'s' * (count > 1)}, {kind}"
            yield figure(job, TIMES, f"{run.seconds:.2f}, {seconds:.3f}; {run.megabytes:.0f}")


def long_alignment(bench: Bench) -> Iterator[Row]:
    """Read sentences, joined into one recording with one transcript."""
    path, folder, model = bench.work / "long.wav", bench.work / "aligned", bench.model("built-in")
    sentences, recognizer = read_corpus(corpus("librispeech-sample")), Recognizer.load(model)
    for minutes in MINUTES:
        events = long_recording(path, sentences, 60 * minutes * bench.share, (0.05, 0.4))
        words = tuple(word for event in events for word in event.words)
        data = bench.manifest("long", [Utterance("long", str(path), words)])
        align = [*ASR, "align", "-m", model, data, "-o", folder, "--format", "ctm", "--force"]
        run = bench.run(align, check=False)
        alignment, seconds = timed(recognizer.align, path, " ".join(words))
        owners = (event for event in events for _ in event.words)
        placed = sum(
            event.start <= (word.start + word.end) / 2 <= event.end
            for event, word in zip(owners, alignment.words, strict=False)
        )
        job = f"Align {soundfile.info(path).duration / 60:.1f} minutes of read speech"
        yield figure(job, TIMES, f"{run.seconds:.1f}, {seconds:.1f}; {run.megabytes:.0f}")
        yield figure(job, "words centred within their own sentence", out_of(placed, len(words)))
        yield figure(job, "the transcript fits", alignment.problem or "yes")
