"""Spoken digits by ten GMM-HMMs, and by each backend of the finite-state recognizer."""

import time
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from hmmlearn.hmm import GMMHMM
from word_hmms import COMPONENTS, STATES, fit_hmm, mfccs, packed

import asr
from asr.acoustic import BACKENDS
from asr.corpus import Utterance, read_corpus
from asr.corpus.download import fetch
from asr.errors import InputError
from asr.progress import progress
from asr.report.experiment import Experiment, recipe

DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
TEST_TAKES = 5  # takes 0 to 4 are the corpus's own test set


@recipe("spoken_mnist")
@click.option("--speaker", default="jackson", help="Whose recordings to use.")
@click.option(
    "--backend",
    "backends",
    type=click.Choice(list(BACKENDS)),
    multiple=True,
    help="Compare with this backend only; may be repeated.",
)
@click.option("--quick", is_flag=True, help="Train briefly, on eight takes of each digit.")
def main(experiment: Experiment, speaker: str, backends: tuple[str, ...], quick: bool) -> None:
    """Spoken MNIST."""
    training, test = split(fetch("fsdd"), speaker.lower(), takes=8 if quick else 45)
    experiment.results |= {"speaker": speaker, "training": len(training), "test": len(test)}

    experiment.heading("Ten GMM-HMMs")
    features = {u.id: mfccs(u.path) for u in training + test}

    def of(digit: str, utterances: list[Utterance]) -> list[np.ndarray]:
        return [features[u.id] for u in utterances if u.words == (digit,)]

    limit, start = 3 if quick else 60, time.process_time()
    models = [fit_hmm(of(d, training), limit, experiment.seed) for d in progress(DIGITS, "HMMs")]
    seconds = time.process_time() - start
    steps = experiment.results["iterations"] = [model.monitor_.iter for model in models]
    experiment.say(f"""
        The recordings are {speaker.title()}'s, from the Free Spoken Digit Dataset (Zohar Jackson
        and contributors, CC BY-SA 4.0): {len(training)} to train and {len(test)} to test. Each
        digit's HMM has {STATES} states of {COMPONENTS} diagonal Gaussians over 20 MFCCs. EM stops
        when it gains less than 0.001 nats a frame, or after {limit} iterations; it took from
        {min(steps)} to {max(steps)}.""")

    tests = [of(digit, test) for digit in DIGITS]
    show_likelihoods(experiment, models, tests)
    correct = show_confusions(experiment, models, tests)

    experiment.heading("The finite-state recognizer on the same split")
    found = {
        name: try_backend(name, training, test, experiment.seed) for name in backends or BACKENDS
    }
    experiment.results["backends"] = found
    rows = {"ten GMMHMMs, as above": {"correct": correct, "seconds": seconds}, **found}
    experiment.table(
        ["model", f"right of {len(test)}", "CPU seconds to train"],
        [[name, row["correct"], f"{row['seconds']:.1f}"] for name, row in rows.items()],
    )
    experiment.say(f"""
        Each backend trains on the same recordings, with the recognizer's own features, and is
        searched through duration ∘ pronunciation ∘ grammar. One utterance is {1 / len(test):.0%}
        of this test, so a difference of one or two says little.""")


def split(folder: Path, speaker: str, takes: int) -> tuple[list[Utterance], list[Utterance]]:
    """The speaker's training and test utterances, with `takes` of each digit to train on."""
    corpus = read_corpus(folder / "recordings")
    own = [(int(Path(u.path).stem.split("_")[-1]), u) for u in corpus if u.speaker == speaker]
    if not own:
        speakers = ", ".join(sorted({str(u.speaker) for u in corpus}))
        raise InputError(folder, f"has no speaker {speaker!r}; choose one of {speakers}")
    training = [u for take, u in own if TEST_TAKES <= take < TEST_TAKES + takes]
    return training, [u for take, u in own if take < TEST_TAKES]


def show_likelihoods(
    experiment: Experiment, models: Sequence[GMMHMM], tests: Sequence[list[np.ndarray]]
) -> None:
    experiment.heading("Log likelihoods")
    table = np.array([[model.score(*packed(group)) for model in models] for group in tests])
    winners = table.argmax(axis=1)
    experiment.results["log_likelihoods"] = table
    experiment.say(f"""
        A row is one digit's test utterances, scored together. The HMM with the largest number is
        the right one for {(winners == np.arange(10)).sum()} of the 10 digits.""")
    experiment.table(
        ["spoken", *(f"HMM {digit}" for digit in range(10)), "largest"],
        [[digit, *(f"{x:.0f}" for x in row), winners[digit]] for digit, row in enumerate(table)],
    )


def show_confusions(
    experiment: Experiment, models: Sequence[GMMHMM], tests: Sequence[list[np.ndarray]]
) -> int:
    experiment.heading("Single utterances")
    counts = np.zeros((10, 10), int)  # by prediction, then by truth
    for truth, group in enumerate(tests):
        for frames in group:
            counts[np.argmax([model.score(frames) for model in models]), truth] += 1
    correct = int(counts.trace())
    experiment.results |= {"confusions": counts, "correct": correct}
    experiment.say(f"Scored one at a time, {correct} of the {counts.sum()} utterances are right.")
    with experiment.figure("confusions", "The confusion matrix", (5.8, 4.8)) as figure:
        axes = figure.subplots()
        figure.colorbar(axes.imshow(counts, vmin=0), label="utterances")
        for row, column in np.argwhere(counts):
            count = counts[row, column]
            colour = "black" if count > counts.max() / 2 else "white"
            axes.text(column, row, str(count), ha="center", va="center", color=colour)
        axes.set(xlabel="true digit", ylabel="predicted digit", xticks=range(10), yticks=range(10))
    return correct


def try_backend(
    name: str, training: list[Utterance], test: list[Utterance], seed: int
) -> dict[str, float]:
    start = time.process_time()
    recognizer = asr.train(training, backend=name, seed=seed, jobs=1)
    seconds = time.process_time() - start
    results = recognizer.decode_all(test, reject=False)
    right = [(r.text.upper(),) == u.words for r, u in zip(results, test, strict=True)]
    return {"correct": sum(right), "seconds": seconds}


if __name__ == "__main__":
    main()
