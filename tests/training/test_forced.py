import numpy as np

from asr.formats.lexicon import SILENCE, Pronunciation
from asr.graph.compose import Composer
from asr.graph.topology import Topology, chain
from asr.learn.mixture import Mixture
from asr.learn.mixture_set import MixtureSet
from asr.search.paths import NO_LABEL
from asr.training.alignment.forced import forced_labels


def test_the_labels_that_made_the_frames_are_found_without_scoring_others():
    rng, labels = np.random.default_rng(0), [SILENCE, *"ABCDEFG"]
    lexicon = {word: (Pronunciation(tuple(word)),) for word in ("AB", "GC", "FEG")}
    composer = Composer(labels, Topology.of_phones({n: chain([n]) for n in labels}), lexicon)
    sentences = [("AB",)] * 25 + [("FEG", "AB"), (), ("GC",), ("FEG",)]
    truths = [
        np.repeat([0, *map(labels.index, "".join(words)), 0], rng.integers(2, 6))
        for words in sentences
    ]
    truths[-1] = truths[-1][:2]  # too short for its word
    means, truth = 9 * np.eye(8), np.concatenate(truths)
    points = means[truth] + rng.normal(size=(len(truth), 8))
    means[labels.index("D")] = np.nan  # in no transcript; scoring it would spoil every frame
    mixtures = MixtureSet(Mixture(np.ones(8), means, np.ones((8, 8))), np.ones(8, int))
    graphs = {words: composer.for_sentence(words) for words in sentences}
    lengths = np.array([len(own) for own in truths])
    found = forced_labels(mixtures, points, lengths, [graphs[words] for words in sentences])
    np.testing.assert_array_equal(found, [*truth[:-2], NO_LABEL, NO_LABEL])
