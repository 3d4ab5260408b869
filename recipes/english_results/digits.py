"""Digits and single words from strangers: errors, numbers of the wrong length, and streams."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from asr import Recognizer, Result
from asr.corpus import Utterance, read_corpus
from asr.corpus.download import fetch
from asr.formats.output import write_text
from asr.report.accuracy import count_errors
from recipes.english_results.sounds import (
    RATE,
    Row,
    accepted,
    as_stream,
    corpus,
    in_noise,
    kitchen,
    out_of,
    sounds_of,
)

TALKERS, PAUSE_SECONDS = 6, 1.0


def errors(recognizer: Recognizer, folder: Path) -> Iterator[Row]:
    digits, others = (read_corpus(fetch("speech-commands") / p) for p in ("digits", "other-words"))
    words = sorted({word for clip in digits + others for word in clip.words or ()})
    write_text(path := folder / "words.txt", "\n".join(words))
    an4 = read_corpus(fetch("an4") / "etc" / "an4_test.fileids")
    strings = [u for u in an4 if {*(u.words or ())} <= {*recognizer.model.words}]
    for name, own, test, oh in (
        (
            f"Speech Commands, {len(words)} words",
            recognizer.with_grammar(path),
            digits + others,
            "OH",
        ),
        ("Phone numbers, digit loop", recognizer, _phone_numbers(), "ZERO"),
        ("Speech Commands, single digits", recognizer, digits, "OH"),
        (f"AN4's {len(strings)} test strings of digits", recognizer, strings, "OH"),
    ):
        said, results = [u.words or () for u in test], own.decode_all(test, reject=False)
        wrong = sum(map(count_errors, said, (_digits(result, oh) for result in results)))
        yield name, out_of(wrong, sum(map(len, said))), ""


def single_words(recognizer: Recognizer) -> Iterator[Row]:
    """Every other clip of noise was trained on."""
    for name, part, step in (
        ("New speakers' digits accepted", "digits", 1),
        ("Other words accepted as digits", "other-words", 1),
        ("Noises accepted as digits", "noise", 2),
    ):
        clips = read_corpus(fetch("speech-commands") / part)[step - 1 :: step]
        yield name, accepted(recognizer.decode_all(clips)), ""


class Numbers:
    """Phone numbers of ten digits, under grammars of a fixed length."""

    def __init__(self, recognizer: Recognizer, folder: Path, rng: np.random.Generator) -> None:
        self.said = [list(u.words or ()) for u in _phone_numbers()]
        self.clean, self.of_length = sounds_of(_phone_numbers()), {}
        for length in (9, 10, 11):
            rule = (
                f"public <number> = {'<d> ' * length}; <d> = {' | '.join(recognizer.model.words)};"
            )
            write_text(path := folder / f"{length}-digits.jsgf", rule)
            self.of_length[length] = recognizer.with_grammar(path)
        talk = [sound.samples for sound in sounds_of(read_corpus(corpus("librispeech-sample")))]
        babble = sum(np.concatenate(talk[n::TALKERS])[: 20 * RATE] for n in range(TALKERS))
        noises = {
            "white noise": rng.standard_normal(20 * RATE),
            "babble": babble,
            "kitchen": kitchen(),
        }
        pause = round(PAUSE_SECONDS * RATE)
        padded = [sound._replace(samples=np.pad(sound.samples, pause)) for sound in self.clean]
        self.sounds = {"clean": self.clean} | {
            f"{name} at {decibels} dB": in_noise(padded, np.asarray(noise), decibels, rng)
            for name, noise in noises.items()
            for decibels in (20, 10)
        }

    @cached_property
    def results(self) -> dict[str, list[Result]]:
        return {
            name: self.of_length[10].decode_all(own, reject=False)
            for name, own in self.sounds.items()
        }

    def right(self, results: Sequence[Result]) -> list[bool]:
        return [_digits(r, "ZERO") == said for r, said in zip(results, self.said, strict=True)]

    def rows(self) -> Iterator[Row]:
        for length in (9, 11):
            results = self.of_length[length].decode_all(self.clean)
            yield f"Phone numbers accepted as {length} digits", accepted(results), ""
        for name, sounds in self.sounds.items():
            files = self.of_length[10].decode_all(sounds)
            live = [Result.of_utterances("", as_stream(self.of_length[10], s)) for s in sounds]
            right, wrong = sum(self.right(files)), sum(r.status == "ok" for r in files)
            note = f"as a stream {sum(self.right(live))}; {wrong - right} more accepted but wrong"
            yield f"Phone numbers accepted and right, {name}", out_of(right, len(sounds)), note


def _phone_numbers() -> list[Utterance]:
    return read_corpus(corpus("phone-numbers") / "manifest.tsv")


def _digits(result: Result, oh: str) -> list[str]:
    return [oh if word.word == "OH" else word.word for word in result.words]
