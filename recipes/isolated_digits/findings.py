"""The methods compared and their mistakes explained. Every claim is computed from the run."""

from collections import Counter
from collections.abc import Iterable, Sequence

from systems import System, Table, frame_phones

from asr.report.accuracy import compare
from asr.report.experiment import Experiment
from asr.report.text import percent

MOST_CONFUSIONS = 3


def summary(systems: Sequence[System], name: str) -> str:
    ranked = _ranked(systems, name)
    counts = _listed(f"{system.scores[name].errors} with `{system.backend}`" for system in ranked)
    return f"The errors in the {ranked[0].scores[name].words} words of `{name}` are {counts}."


def compare_methods(experiment: Experiment, systems: Sequence[System], name: str) -> None:
    best, *others = ranked = _ranked(systems, name)
    low, high = map(percent, best.scores[name].interval)
    experiment.say(
        f"No method makes fewer errors on `{name}` than `{best.backend}`. With "
        f"{best.scores[name].words} words, its true error rate may be from {low} to {high}."
    )
    if others:
        tests = {other.backend: compare(best.scores[name], other.scores[name]) for other in others}
        experiment.results["comparisons"] = {key: test._asdict() for key, test in tests.items()}
        experiment.say(
            "A paired test looks only at the sentences that one method gets right and the other "
            "wrong. Its p-value is the chance of so uneven a split between equally good methods."
        )
        experiment.table(
            [f"{best.backend} against", f"only {best.backend} right", "only the other right", "p"],
            [[key, wins, losses, f"{p:.2g}"] for key, (wins, losses, p) in tests.items()],
        )
        beaten = [f"`{key}`" for key, test in tests.items() if test.significant]
        level = [f"`{key}`" for key, test in tests.items() if not test.significant]
        if beaten:
            experiment.say(f"At the 5% level, `{best.backend}` is better than {_listed(beaten)}.")
        if level:
            rivals = _listed(level, "or")
            experiment.say(f"At the 5% level, `{best.backend}` cannot be told from {rivals}.")
    _relate_frames_to_words(experiment, ranked, name)


def _relate_frames_to_words(experiment: Experiment, ranked: Sequence[System], name: str) -> None:
    experiment.results["frame_accuracy"] = {one.backend: one.frame_accuracy for one in ranked}
    experiment.say(
        "A frame is right when its cheapest label belongs to its phone. The test frames have no "
        "labels, so this shows how closely each method fits the training frames."
    )
    experiment.table(
        ["method", "training frames right", "test words right"],
        [
            [one.backend, percent(one.frame_accuracy), percent(one.scores[name].word_accuracy)]
            for one in ranked
        ],
    )
    loosest, closest = (pick(ranked, key=lambda one: one.frame_accuracy) for pick in (min, max))
    if (words := loosest.scores[name].word_accuracy) > loosest.frame_accuracy:
        experiment.say(
            f"`{loosest.backend}` gets only {percent(loosest.frame_accuracy)} of frames right, yet "
            f"{percent(words)} of words. A path adds up the costs of all its frames and must spell "
            f"one of {len(loosest.model.words)} words, so scattered wrong frames are outvoted."
        )
    if closest is loosest:
        return
    if gap := closest.scores[name].errors - ranked[0].scores[name].errors:
        experiment.say(
            f"`{closest.backend}` fits the training frames most closely, but has "
            f"{_count(gap, 'error')} more than `{ranked[0].backend}`. A closer fit to the training "
            "table does not by itself give more right words in other recordings."
        )
    else:
        experiment.say(
            f"`{closest.backend}` fits the training frames most closely, and no method has fewer "
            "test errors, so its closer fit has not cost it words in other recordings."
        )


def explain_mistakes(
    experiment: Experiment, systems: Sequence[System], training: Table, name: str
) -> None:
    mistakes = [(system, wrong) for system in systems for wrong in system.scores[name].wrong]
    if not mistakes:
        experiment.say(f"There are no mistakes on `{name}`.")
        return
    misses = Counter(wrong.id for _, wrong in mistakes)
    if len(systems) > 1:
        shared, lone = (list(misses.values()).count(n) for n in (len(systems), 1))
        experiment.say(
            f"The {_count(len(mistakes), 'mistake')} on `{name}` fall on "
            f"{_count(len(misses), 'sentence')}. Every method misses {shared} of those, and just "
            f"one method misses {lone}. A mistake that all share points to the recording or the "
            "features; one that is not shared, to the method."
        )
    seconds = sum(
        list(system.rankings[name, wrong.id])[1:2] == [" ".join(wrong.reference)]
        for system, wrong in mistakes
    )
    experiment.say(
        f"In {seconds} of {_count(len(mistakes), 'mistake')}, the right word came second."
    )
    frames, lexicon = Counter(frame_phones(training.sentences)), systems[0].model.lexicon
    phones = {word: dict.fromkeys(ways[0].phones) for word, ways in lexicon.items()}
    confusions = Counter(pair for _, wrong in mistakes for pair in wrong.mistakes)
    for (said, heard), times in confusions.most_common(MOST_CONFUSIONS):
        if said in phones and heard in phones:
            sentences = {wrong.id for _, wrong in mistakes if (said, heard) in wrong.mistakes}
            experiment.say(
                f"- **{said} heard as {heard}**: {_count(times, 'time')}, in "
                f"{_count(len(sentences), 'sentence')}. "
                + _contrast([*phones[said]], [*phones[heard]], frames)
            )


def list_mistakes(experiment: Experiment, systems: Sequence[System]) -> None:
    rows = []
    for system in systems:
        for name, score in system.scores.items():
            for wrong in score.wrong:
                said, costs = " ".join(wrong.reference), system.rankings[name, wrong.id]
                place = ["", ""]
                if said in costs:
                    place = [
                        f"{[*costs].index(said) + 1}",
                        f"{costs[said] - min(costs.values()):.1f}",
                    ]
                rows.append(
                    [name, system.backend, wrong.id, said, " ".join(wrong.hypothesis), *place]
                )
    if rows:
        header = ["test", "method", "sentence", "said", "heard", "right word's rank", "extra cost"]
        experiment.table(header, rows)


def _contrast(said: list[str], heard: list[str], frames: Counter[str]) -> str:
    """What two words' phones have in common, and how much training the rest had."""
    if not (shared := [phone for phone in said if phone in heard]):
        likeness = "The words share no phone, so the lexicon does not explain it."
    else:
        likeness = f"Both words have {_listed(shared)}, which leaves less to tell them apart."
    if not (own := [phone for phone in said if phone not in heard]):
        return likeness
    rarest = min(own, key=frames.__getitem__)
    fewer = sum(count < frames[rarest] for count in frames.values())
    return (
        f"{likeness} Of the phones that were missed, {rarest} has the least training: "
        f"{frames[rarest]:,} frames, where {fewer} of the {len(frames)} phones have fewer."
    )


def _ranked(systems: Sequence[System], name: str) -> list[System]:
    return sorted(systems, key=lambda system: system.scores[name].errors)


def _listed(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)
