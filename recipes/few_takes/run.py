"""Commands from a few takes, and then from strangers, who also say other words."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click

import asr
from asr.corpus import Utterance, read_corpus
from asr.evaluation import evaluate
from asr.report.error_table import Row, backend_option, show_errors, size_option, timed
from asr.report.experiment import Experiment, recipe

SIZES = {"3x2": (3, 2), "1x3": (1, 3)}  # speakers, and takes of each word from each


def few_takes(corpus: Sequence[Utterance], speakers: slice, takes: int) -> list[Utterance]:
    """The first takes of some speakers, whose names begin those of the files."""
    own = defaultdict(list)
    for utterance in sorted(corpus, key=lambda utterance: utterance.path):
        own[Path(utterance.path).name.split("_")[0], utterance.words].append(utterance)
    chosen = sorted({speaker for speaker, _ in own})[speakers]
    return [u for (speaker, _), each in own.items() if speaker in chosen for u in each[:takes]]


@recipe("few_takes")
@click.argument("corpora", nargs=-1, required=True, type=Path)
@backend_option()
@size_option
def main(
    experiment: Experiment, corpora: tuple[Path, ...], backends: tuple[str, ...], large: bool | None
) -> None:
    """Commands in any language from a few takes.

    Each corpus has the folders train, test and other-words, with a folder for each word.
    """
    rows = []
    for corpus in corpora:
        takes, test, others = (read_corpus(corpus / p) for p in ("train", "test", "other-words"))
        for size, (speakers, count) in SIZES.items():
            for backend in backends:
                training = few_takes(takes, slice(speakers), count)
                model, seconds = timed(
                    asr.train, training, backend, large=large, seed=experiment.seed
                )
                pairs = zip(model.decode_all(test), test, strict=True)
                right = sum(tuple(result.text.split()) == u.words for result, u in pairs)
                accepted = sum(result.status == "ok" for result in model.decode_all(others))
                more: dict[str, float | None] = {
                    "accepted_and_right": right / len(test),
                    "others_accepted": accepted / len(others),
                }
                rows.append(
                    Row(
                        f"{corpus.name} {size}", backend, evaluate(model, test).score, seconds, more
                    )
                )
    show_errors(experiment, rows)


if __name__ == "__main__":
    main()
