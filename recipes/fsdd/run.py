"""Isolated digits: known speakers, a new speaker, three examples of each word, and unseen words."""

from collections.abc import Sequence
from pathlib import Path

import click

import asr
from asr.corpus import Utterance, read_corpus
from asr.corpus.download import SOURCES, fetch
from asr.evaluation import evaluate
from asr.formats.lexicon import format_lexicon
from asr.formats.output import write_text
from asr.models.digits import digit_lexicon
from asr.report.accuracy import Score, ScoredSentence
from asr.report.error_table import Row, backend_option, show_errors, size_option, timed
from asr.report.experiment import Experiment, recipe

TASKS = ("official", "new-speaker", "three-examples", "eight-digits")
UNSEEN = (("EIGHT",), ("NINE",))  # in eight-digits

Fold = tuple[list[Utterance], list[Utterance]]  # to train, and to test


def folds(corpus: Sequence[Utterance], task: str) -> dict[str, Fold]:
    """By the name of the fold's model."""

    def takes(numbers: range, speakers: set[str | None]) -> list[Utterance]:
        own = (u for u in corpus if u.speaker in speakers)
        return [u for u in own if int(Path(u.path).stem.split("_")[2]) in numbers]

    everyone = {utterance.speaker for utterance in corpus}
    if task == "official":
        return {task: (takes(range(5, 50), everyone), takes(range(5), everyone))}
    if task == "eight-digits":
        training = [u for u in takes(range(5, 50), everyone) if u.words not in UNSEEN]
        return {task: (training, [u for u in takes(range(5), everyone) if u.words not in UNSEEN])}
    return {
        f"{task}-{one}": (takes(range(50), everyone - {one}), takes(range(50), {one}))
        if task == "new-speaker"
        else (takes(range(5, 8), {one}), takes(range(10, 50), {one}))
        for one in sorted(everyone, key=str)
    }


def write_ten_digits(path: Path) -> Path:
    """The digit lexicon without OH, which nobody says here."""
    write_text(path, format_lexicon({w: own for w, own in digit_lexicon().items() if w != "OH"}))
    return path


@recipe("fsdd")
@backend_option()
@size_option
@click.option("--lexicon", is_flag=True, help="Phones of the ten digits, in place of whole words.")
@click.option(
    "--task", "tasks", type=click.Choice(TASKS), multiple=True, default=TASKS, help="Repeatable."
)
def main(
    experiment: Experiment,
    backends: tuple[str, ...],
    large: bool | None,
    tasks: tuple[str, ...],
    lexicon: bool,
) -> None:
    """Isolated digits from the Free Spoken Digit Dataset."""
    corpus, rows = read_corpus(fetch("fsdd") / "recordings"), []
    phones = write_ten_digits(experiment.folder / "digits.dict") if lexicon else None
    experiment.say(f"{SOURCES['fsdd'].credit}. Training times are for all of a task's models.")
    for task in tasks:
        for backend in backends:
            sentences: list[ScoredSentence] = []
            total, accepted = 0.0, 0
            for name, (training, test) in folds(corpus, task).items():
                path = experiment.folder / f"{name}-{backend}.model"
                click.echo(f"Training {path}", err=True)
                recognizer, seconds = timed(
                    asr.train,
                    training,
                    backend,
                    lexicon=phones,
                    large=large,
                    seed=experiment.seed,
                    output=path,
                )
                sentences += evaluate(recognizer, test).score.results
                accepted += sum(
                    r.text.split() == [*(u.words or ())]
                    for r, u in zip(recognizer.decode_all(test), test, strict=True)
                )
                total += seconds
            score = Score(tuple(sentences))
            more: dict[str, float | None] = {
                "right_but_rejected": 1 - accepted / (score.words - score.errors)
            }
            if task == "eight-digits":
                others = recognizer.decode_all([u for u in corpus if u.words in UNSEEN])
                more["others_accepted"] = sum(r.status == "ok" for r in others) / len(others)
            rows.append(Row(task, backend, score, total, more))
    show_errors(experiment, rows)


if __name__ == "__main__":
    main()
