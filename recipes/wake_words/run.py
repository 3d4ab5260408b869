"""Measures spotting at its default thresholds: misses in noise, and false alarms in audiobooks."""

from collections.abc import Iterator, Sequence
from functools import partial

import click
import numpy as np

from asr import Recognizer
from asr.corpus import Utterance, read_corpus
from asr.corpus.inputs import Sound
from asr.frontend.audio import audio_info
from asr.parallel import Workers, shards_of
from asr.pipeline.spotting.spotter import Hit, Spotter
from asr.progress import progress
from asr.report.experiment import Experiment, recipe
from recipes.english_model.corpora import librispeech
from recipes.english_results.sounds import corpus, in_noise, kitchen, out_of, sounds_of

PHRASES = ("ALEXA", "COMPUTER", "SMART MIRROR")
LEVELS = {"clean": None, "at 10 dB": 10}


@recipe("wake_words")
@click.option("-m", "--model", help="Default: the built-in model.")
@click.option("--every", default=1, help="Take every Nth sentence of test-clean; 0 takes none.")
def main(experiment: Experiment, model: str | None, every: int) -> None:
    """Wake words: misses and false alarms."""
    spotter, clips = Recognizer.load(model).spotter(PHRASES), read_corpus(corpus("wake-words"))
    said, sounds = np.array([" ".join(clip.words or ()) for clip in clips]), sounds_of(clips)
    columns = {}
    for name, decibels in LEVELS.items():
        heard = _hits(spotter, in_noise(sounds, kitchen(), decibels, experiment.rng(0)))
        missed = np.array(
            [own not in [h.keyword for h in hits] for own, hits in zip(said, heard, strict=True)]
        )
        groups = [*(missed[said == phrase] for phrase in PHRASES), missed]
        columns[f"missed, {name}"] = [out_of(int(own.sum()), len(own)) for own in groups]
    alarms = []
    if every:
        sentences = librispeech("test-clean")[::every]
        for sentence, hits in zip(sentences, _hits(spotter, sentences), strict=True):
            text = " ".join(sentence.words or ())
            alarms += [
                (hit, sentence.id, text) for hit in hits if f" {hit.keyword} " not in f" {text} "
            ]
        counts = [sum(hit.keyword == phrase for hit, _, _ in alarms) for phrase in PHRASES]
        hours = sum(audio_info(sentence.path).seconds for sentence in sentences) / 3600
        columns[f"false alarms in {hours:.1f} h"] = [*map(str, counts), str(len(alarms))]
    experiment.results.update(columns)
    experiment.table(["phrase", *columns], zip([*PHRASES, "all"], *columns.values(), strict=True))
    if alarms:
        rows = [(hit.keyword, hit.confidence, name, hit.start, text) for hit, name, text in alarms]
        experiment.table(["false alarm", "confidence", "sentence", "second", "text"], rows)


def _hits(spotter: Spotter, items: Sequence[Utterance | Sound]) -> Iterator[list[Hit]]:
    shards = shards_of(items)
    for found in progress(
        Workers(None).map(partial(_spot, spotter), shards), "Spotting", len(shards)
    ):
        yield from found


def _spot(spotter: Spotter, items: Sequence[Utterance | Sound]) -> list[list[Hit]]:
    return [list(spotter.hits(item)) for item in items]


if __name__ == "__main__":
    main()
