"""What was done, and how to do it again. The sizes are read from the trained models."""

import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Any

from systems import System, Table, frame_phones

from asr.report.experiment import Experiment


def describe_data(experiment: Experiment, training: Table, tests: Sequence[Table]) -> None:
    frames = Counter(frame_phones(training.sentences))
    (commonest, most), *_, (rarest, least) = frames.most_common()
    sizes = ", ".join(f"`{test.path.stem}` has {len(test.sentences)} sentences" for test in tests)
    experiment.say(
        f"The training table has {len(training.sentences)} sentences, with {frames.total():,} "
        f"frames of {training.sentences[0].features.shape[1]} coefficients. Its {len(frames)} "
        f"phones range from {most:,} frames of {commonest} to {least:,} of {rarest}. Of the test "
        f"tables, {sizes}. They are used only for testing."
    )


def describe_methods(experiment: Experiment, systems: Sequence[System]) -> None:
    experiment.say(
        "Each method gives a cost for every frame X and label Q. All see the same features: the "
        "coefficients with their first and second differences over time. All but the network "
        "then splice each frame with four neighbours, and project it by linear discriminant "
        "analysis onto the directions that best tell the phones apart."
    )
    for system in systems:
        experiment.say(f"**`{system.backend}`.** {_method(system.backend, system.model.scorer)}")


def _method(backend: str, scorer: Any) -> str:
    if backend == "gaussian":
        return (
            "One Gaussian with a diagonal covariance for each phone, from the mean and variance of "
            "its frames. Variances are smoothed towards the usual ones, which protects rare "
            "phones. The cost is -log P(X|Q). It cannot represent a phone that has several sounds."
        )
    if backend == "mog":
        return (
            f"A mixture of {_components(scorer)} diagonal Gaussians for each phone, as its frames "
            "allow. It starts as one Gaussian, and is grown by splitting components and "
            "running EM. The cost is -log P(X|Q). Components can cover different voices, or the "
            "start and end of a phone, but in no order."
        )
    if backend == "gmmhmm":
        return (
            f"A left-to-right HMM of {scorer.self_loops.shape[1]} states for each phone, with "
            f"{_components(scorer)} diagonal Gaussians a state, fitted by hmmlearn's Baum-Welch to "
            f"that phone's segments. Its {len(scorer.labels)} states are the labels, and the cost "
            "is -log P(X|Q). The duration transducer makes a path take a phone's states in order."
        )
    if backend == "vq":
        return (
            f"K-means finds {len(scorer.codebook)} codewords, and each frame becomes its nearest "
            "one. The cost is -log P(codeword|Q), from counts. A codeword that a phone never had "
            "borrows counts from similar ones. Where a frame lies within its cell is lost."
        )
    reach = sum(max(context) - min(context) for context in scorer.contexts) + 1
    return (
        f"A time-delay neural network with {len(scorer.contexts)} hidden layers of {scorer.width} "
        f"units and {scorer.weights.size:,} weights, which sees {reach} frames at once. It is "
        "trained by backpropagation to give P(Q|X). The cost is -log (P(Q|X) / P(Q)): dividing by "
        "the prior gives a scaled likelihood, so common phones are not favoured."
    )


def _components(scorer: Any) -> str:
    return " to ".join(map(str, sorted({scorer.sizes.min(), scorer.sizes.max()})))


def give_instructions(experiment: Experiment, backend: str, training: Table, test: Table) -> None:
    train, table = (shlex.quote(str(one.path.resolve())) for one in (training, test))
    experiment.say(
        f"""
        Install the package with `pip install .` in its folder. These commands train one method,
        write an arc file for each test sentence and the transducers, and recognize the arc files.
        For other data, put in other tables of `sent# frame# label C0 C1 .. C12`.

        ```sh
        asr train {train} --backend {backend} --seed {experiment.seed} -o digits.model
        asr arcs {table} -m digits.model -o arcs
        asr graph -m digits.model -o graph
        asr decode arcs --graph graph --engine openfst --no-reject
        ```

        OpenFst's own programs, the successors of AT&T's, find the same word in one sentence:

        ```sh
        fstcompile --isymbols=graph/phones.syms --osymbols=graph/words.syms graph/recognizer.txt |
          fstarcsort > recognizer.fst
        fstcompile --acceptor --isymbols=arcs/phones.syms arcs/{test.sentences[0].id}.arcs |
          fstcompose - recognizer.fst | fstshortestpath | fstproject --project_type=output |
          fstrmepsilon | fsttopsort | fstprint --acceptor --isymbols=graph/words.syms
        ```

        `python recipes/isolated_digits/run.py --train TABLE --test TABLE` makes this whole folder.
        """
    )
    experiment.table(
        ["file", "what it is"],
        [
            ["METHOD.model", "The trained acoustic model"],
            ["METHOD/TEST-arcs/N.arcs", "Sentence N, with an arc for each frame and label"],
            ["METHOD/graph/duration.txt, pronunciation.txt, grammar.txt", "The three transducers"],
            ["METHOD/graph/recognizer.txt", "Their composition"],
            ["METHOD/graph/phones.syms, words.syms", "Their symbols"],
        ],
    )
