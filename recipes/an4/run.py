"""Connected speech: a word loop, a bigram, and the bigram with adaptation to each speaker."""

import asr
from asr.corpus import read_corpus
from asr.corpus.download import SOURCES, fetch
from asr.evaluation import evaluate
from asr.report.error_table import Row, backend_option, show_errors, size_option, timed
from asr.report.experiment import Experiment, recipe

# The grammar, and whether to adapt.
TASKS = {
    "word-loop": ("word-loop", False),
    "bigram": ("bigram", False),
    "adapted": ("bigram", True),
}


@recipe("an4")
@backend_option()
@size_option
def main(experiment: Experiment, backends: tuple[str, ...], large: bool | None) -> None:
    """Connected letters, digits and commands from AN4."""
    lists, rows = fetch("an4") / "etc", []
    training, test = (read_corpus(lists / f"an4_{part}.fileids") for part in ("train", "test"))
    experiment.say(f"{SOURCES['an4'].credit}. A backend's three rows come from one model.")
    for backend in backends:
        trained, seconds = timed(
            asr.train,
            training,
            backend,
            lexicon=lists / "an4.dic",
            large=large,
            seed=experiment.seed,
            output=experiment.folder / f"{backend}.model",
        )
        for task, (grammar, adapt) in TASKS.items():
            found = evaluate(asr.Recognizer(trained.model, grammar), test, adapt=adapt)
            more = {"calibration_error": found.rejection.calibration_error}
            rows.append(Row(task, backend, found.score, seconds, more))
    show_errors(experiment, rows)


if __name__ == "__main__":
    main()
