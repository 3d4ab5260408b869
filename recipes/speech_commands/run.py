"""One-word commands from many microphones, with no lexicon."""

import asr
from asr.corpus import read_corpus
from asr.corpus.download import SOURCES, fetch
from asr.evaluation import evaluate
from asr.report.error_table import Row, backend_option, show_errors, size_option, timed
from asr.report.experiment import Experiment, recipe


@recipe("speech_commands")
@backend_option()
@size_option
def main(experiment: Experiment, backends: tuple[str, ...], large: bool | None) -> None:
    """One-word commands from Speech Commands."""
    training, test = (read_corpus(fetch("speech-commands") / part) for part in ("train", "test"))
    experiment.say(f"""
        {SOURCES["speech-commands"].credit}: {len(training)} clips to train, and {len(test)} from
        other speakers to test.""")
    rows = []
    for backend in backends:
        path = experiment.folder / f"{backend}.model"
        recognizer, seconds = timed(
            asr.train, training, backend, large=large, seed=experiment.seed, output=path
        )
        rows.append(Row("commands", backend, evaluate(recognizer, test).score, seconds))
    show_errors(experiment, rows)


if __name__ == "__main__":
    main()
