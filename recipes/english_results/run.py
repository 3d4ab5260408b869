"""Measures the built-in model, with no training."""

from collections.abc import Iterable

import click

from asr import Recognizer
from asr.report.experiment import Experiment, recipe
from asr.report.rejection import calibration_error
from recipes.english_results import digits, sentences
from recipes.english_results.coffee import Orders
from recipes.english_results.sounds import Row


@recipe("english_results")
@click.option("-m", "--model", help="Default: the built-in model.")
@click.option("--peer/--no-peer", default=True, help="Decode the orders with PocketSphinx too.")
@click.option("--every", default=1, help="Take every Nth sentence of test-clean; 0 takes none.")
def main(experiment: Experiment, model: str | None, peer: bool, every: int) -> None:
    """The built-in model on coffee orders, digits and read sentences."""
    recognizer, folder = Recognizer.load(model), experiment.folder

    def show(*groups: Iterable[Row]) -> None:
        rows = [row for group in groups for row in group]
        experiment.results.update({name: [figure, note] for name, figure, note in rows})
        experiment.table(["test", "fsm-asr", "note"], rows)

    experiment.heading("Errors, with rejection off")
    orders = Orders(recognizer, experiment.rng(0))
    show(orders.errors(peer), digits.errors(recognizer, folder))

    experiment.heading("Saying no")
    numbers = digits.Numbers(recognizer, folder, experiment.rng(1))
    outcomes = [
        (result.confidence, right)
        for results, rights in (
            *((own, orders.right(level)) for level, own in orders.results.items()),
            *((own, numbers.right(own)) for own in numbers.results.values()),
        )
        for result, right in zip(results, rights, strict=True)
    ]
    error = f"{calibration_error(outcomes):.3f}"
    grammars = {"the coffee grammar": orders.recognizer, "the digit loop": recognizer}
    show(
        orders.understood(),
        [orders.without_their_drink(folder)],
        numbers.rows(),
        [("Calibration error on those orders and numbers", error, f"{len(outcomes)} utterances")],
        digits.single_words(recognizer),
        sentences.false_accepts(grammars, every) if every else [],
    )

    experiment.heading("Alignment")
    show(sentences.word_starts(recognizer))


if __name__ == "__main__":
    main()
