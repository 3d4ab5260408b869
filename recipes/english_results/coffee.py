"""Spoken coffee orders: how many are understood, beside PocketSphinx, and what is turned away."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from asr import Recognizer, Result
from asr.corpus import Utterance
from asr.corpus.inputs import Sound
from asr.formats.output import write_text
from recipes.english_results.sounds import Row, corpus, in_noise, kitchen, out_of, sounds_of

LEVELS = {"clean": None, "at 15 dB": 15, "at 6 dB": 6}

Slots = Mapping[str, str]


class Orders:
    def __init__(self, recognizer: Recognizer, rng: np.random.Generator) -> None:
        utterances, self.slots = zip(*read_orders(), strict=True)
        clean, self.grammar = sounds_of(utterances), corpus("coffee") / "coffee.jsgf"
        self.recognizer = recognizer.with_grammar(self.grammar)
        self.sounds = {name: in_noise(clean, kitchen(), db, rng) for name, db in LEVELS.items()}
        self.results = {
            name: self.recognizer.decode_all(own, reject=False) for name, own in self.sounds.items()
        }

    def right(self, level: str) -> list[bool]:
        return [*map(self._has_slots, (r.text for r in self.results[level]), self.slots)]

    def errors(self, with_peer: bool) -> Iterator[Row]:
        for level, sounds in self.sounds.items():
            theirs = ""
            if with_peer:
                texts = pocketsphinx_texts(self.grammar, sounds)
                wrong = [*map(self._has_slots, texts, self.slots)].count(False)
                theirs = f"PocketSphinx {out_of(wrong, len(sounds))}"
            yield (
                f"Coffee orders, {level}",
                out_of(self.right(level).count(False), len(sounds)),
                theirs,
            )

    def understood(self) -> Iterator[Row]:
        for level, results in self.results.items():
            both = zip(self.right(level), map(self._is_accepted, results), strict=True)
            right, wrong = (np.array([*both]) == [[[True, True]], [[False, True]]]).all(2).sum(1)
            note = f"{wrong} more accepted with a wrong slot"
            yield f"Coffee orders understood, {level}", out_of(right, len(results)), note

    def without_their_drink(self, folder: Path) -> Row:
        drinks, accepted = sorted({slots["coffeeDrink"] for slots in self.slots}), 0
        for drink in drinks:
            others = " | ".join(other for other in drinks if other != drink)
            text = re.sub("<drink> =.*", f"<drink> = {others};", self.grammar.read_text("utf-8"))
            write_text(path := folder / "fewer-drinks.jsgf", text)
            pairs = zip(self.sounds["clean"], self.slots, strict=True)
            own = [sound for sound, slots in pairs if slots["coffeeDrink"] == drink]
            results = self.recognizer.with_grammar(path).decode_all(own)
            accepted += sum(result.status == "ok" for result in results)
        return (
            "Orders accepted without their drink in the grammar",
            out_of(accepted, len(self.slots)),
            "",
        )

    def _is_accepted(self, result: Result) -> bool:
        return result.confidence >= self.recognizer.model.calibration.threshold

    def _has_slots(self, text: str, slots: Slots) -> bool:
        return has_slots(self.recognizer, text, slots)


def read_orders() -> list[tuple[Utterance, Slots]]:
    folder = corpus("coffee")
    with open(folder / "slots.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [(Utterance(row["path"], str(folder / row.pop("path"))), _filled(row)) for row in rows]


def has_slots(recognizer: Recognizer, text: str, slots: Slots) -> bool:
    """An order is wrong if any slot is wrong or missing."""
    assert recognizer.decoder.answers
    heard = recognizer.decoder.answers.meaning(text.upper().split()).slots
    return all(name in heard and heard[name].value == v.upper() for name, v in slots.items())


def pocketsphinx_texts(grammar: Path, sounds: Sequence[Sound]) -> Iterator[str]:
    """Without its second pass, which is slow with a grammar and adds errors."""
    from pocketsphinx import Decoder

    decoder = Decoder(jsgf=str(grammar), bestpath=False, loglevel="FATAL")
    for sound in sounds:
        decoder.start_utt()
        decoder.process_raw((sound.samples * 32_767).astype(np.int16).tobytes(), full_utt=True)
        decoder.end_utt()
        yield decoder.hyp().hypstr if decoder.hyp() else ""


def _filled(row: Slots) -> Slots:
    return {name: value for name, value in row.items() if value}
