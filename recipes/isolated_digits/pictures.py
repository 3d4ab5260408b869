"""The report's pictures: the transducers, one sentence's costs, and the confusions."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from systems import System, Table, write_graph

from asr.cli.draw import draw
from asr.formats.lexicon import SILENCE
from asr.graph.topology import Topology
from asr.report.confusion import confusion_matrix
from asr.report.experiment import Experiment

DRAWN_WORDS = ("TWO", "EIGHT")
TRANSDUCERS = {
    "duration": "**Duration** turns a run of one label into one phone. A phone's chain of states "
    "sets its shortest length, and the self-loops' chances are learned from the training table.",
    "pronunciation": "**Pronunciation** turns phones into words, with optional silence around "
    "them. A word is written on its first phone.",
    "grammar": "**Grammar** allows exactly one word, and gives every word the same cost.",
}


def show_transducers(experiment: Experiment, systems: Sequence[System]) -> None:
    """For two words only, since the whole machines are too tangled to read."""
    system = min(systems, key=lambda system: len(system.model.scorer.labels))
    lexicon = {word: system.model.lexicon[word] for word in DRAWN_WORDS}
    phones = {
        SILENCE,
        *(phone for ways in lexicon.values() for way in ways for phone in way.phones),
    }
    units = {phone: own for phone, own in system.model.topology.units.items() if phone in phones}
    form = "svg" if shutil.which("dot") else "dot"
    model = replace(system.model, lexicon=lexicon, topology=Topology.of_phones(units))
    write_graph(model, experiment.folder / "two-words", form)
    experiment.say(
        f"Here are the transducers of `{system.backend}`, for just {' and '.join(DRAWN_WORDS)}. "
        "An arc reads `input:output/cost`, and `<eps>` is nothing."
        + " Install Graphviz to have them drawn here."
        * (form == "dot")
    )
    for name, description in TRANSDUCERS.items():
        experiment.say(f"{description} [The whole one]({system.backend}/graph/{name}.txt).")
        experiment.say("!" * (form == "svg") + f"[The {name} transducer](two-words/{name}.{form})")


def show_costs(experiment: Experiment, systems: Sequence[System], test: Table) -> None:
    """Of the sentence on which the backends are most evenly divided."""
    name = test.path.stem
    misses = Counter(wrong.id for system in systems for wrong in system.scores[name].wrong)
    chosen = min(misses, key=lambda id: abs(misses[id] - len(systems) / 2), default=None)
    chosen = chosen or systems[0].scores[name].results[0].id
    experiment.say(
        f"Sentence {chosen} of `{name}` is {' '.join(test.truths[chosen])}. Each picture shows "
        "its costs: a column is a frame, a row is a label, and darker is cheaper. The line is the "
        "shortest path. Where it leaves the darkest cells, the transducers overrule the frames."
    )
    for system in systems:
        backend, picture = system.backend, f"costs-{system.backend}.png"
        model, output = experiment.folder / f"{backend}.model", experiment.folder / picture
        options = [f"--model={model}", f"--id={chosen}", f"--output={output}"]
        draw.main([*options, "--", str(test.path)], standalone_mode=False)
        [heard] = (s.hypothesis for s in system.scores[name].results if s.id == chosen)
        caption = f"`{backend}` hears {' '.join(heard) or 'nothing'}"
        experiment.say(f"![{caption}]({picture})\n\n*{caption}*")


def show_confusions(experiment: Experiment, systems: Sequence[System], name: str) -> None:
    columns = min(len(systems), 3)
    rows = -(-len(systems) // columns)
    caption = f"What was said and what was heard in {name}. Mistakes are red."
    with experiment.figure("confusions", caption, (4 * columns, 4 * rows)) as figure:
        for place, system in enumerate(systems, 1):
            score = system.scores[name]
            words, counts, _ = confusion_matrix(score)
            counts = counts[: len(words), : len(words)]
            right = np.eye(len(words), dtype=bool)
            axes = figure.add_subplot(rows, columns, place)
            shades = np.where(right, 0.4, -0.35 - 0.3 * counts / counts.max()) * (counts > 0)
            axes.imshow(np.ma.masked_equal(shades, 0), cmap="RdBu", vmin=-1.3, vmax=1.5)
            for (said, heard), count in np.ndenumerate(counts):
                if count:
                    axes.text(heard, said, str(count), ha="center", va="center", fontsize=8)
            axes.set_xticks(range(len(words)), words, rotation=90, fontsize=8, parse_math=False)
            axes.set_yticks(range(len(words)), words, fontsize=8, parse_math=False)
            title = f"{system.backend}: {score.errors} of {score.words} wrong"
            axes.set(title=title, xlabel="heard", ylabel="said")
