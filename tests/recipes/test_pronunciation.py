import math
from collections import Counter, defaultdict

import numpy as np
import pytest

from asr.formats.lexicon import format_lexicon, read_lexicon
from asr.pronunciation.guesser import EDGE, Guesser
from asr.pronunciation.ngrams import COST_STEP, pack, unpack

ORDER = 4


@pytest.fixture(scope="module")
def lexicon(recipe):
    """A fortieth of CMUdict."""
    pytest.importorskip("pocketsphinx")
    lines = recipe.module("run").pocketsphinx_dictionary().read_text().split("\n")
    (path := recipe.output / "some.dict").write_text("\n".join(lines[::40]))
    return {word: entries for word, entries in read_lexicon(path).items() if word.isalpha()}


@pytest.fixture(scope="module")
def words(recipe, lexicon):
    aligned = recipe.module("alignment").align([(w, own[0].phones) for w, own in lexicon.items()])
    return [word[::-1] for word in aligned]


@pytest.fixture(scope="module")
def counts(recipe, words):
    return recipe.module("smoothing").count(words, ORDER)


def spelled_out(ngrams):
    """Each n-gram as a tuple of labels."""
    names = [()]
    for number in range(1, len(ngrams.costs)):
        history, suffix = ngrams.histories[number], ngrams.suffixes[number]
        names.append((*names[history], names[suffix][-1]) if history else (number - 1,))
    return names


def textbook(ngrams):
    """The cost of a label after any history, by the recursion that defines back-off."""
    numbers = {name: number for number, name in enumerate(spelled_out(ngrams))}

    def cost(history, label):
        if (*history, label) in numbers:
            return float(ngrams.costs[numbers[*history, label]])
        toll = ngrams.back_off_costs[numbers[history]] if history in numbers else 0
        return float(toll) + cost(history[1:], label)

    return cost


def test_alignment_keeps_the_letters_and_phones_and_pairs_them_sensibly(words, lexicon):
    sounds = defaultdict(Counter)
    for word in words:
        spelling = "".join(graphone.letter for graphone in word[::-1])
        assert sum((graphone.phones for graphone in word[::-1]), ()) == lexicon[spelling][0].phones
        for letter, phones in word:
            sounds[letter][phones] += 1
    commonest = {letter: sounds[letter].most_common(1)[0][0] for letter in "BXE"}
    assert commonest == {"B": ("B",), "X": ("K", "S"), "E": ()}


def test_counts_agree_with_counting_one_by_one(counts, words, recipe):
    ids = {graphone: label for label, graphone in enumerate(counts.graphones)}
    texts = [[ids[one] for one in (EDGE, *word, EDGE)] for word in words if set(word) <= set(ids)]
    expected = Counter(
        tuple(text[start : start + n])
        for text in texts
        for n in range(1, ORDER + 1)
        for start in range(len(text) - n + 1)
    )
    names = spelled_out(recipe.module("smoothing").smooth(counts, 1, -math.inf))
    assert dict(zip(names[1:], counts.uses[1:], strict=True)) == expected


@pytest.mark.parametrize("threshold", [0, 3])
def test_probabilities_sum_to_one_after_any_history(counts, recipe, threshold):
    ngrams = recipe.module("smoothing").smooth(counts, 1.15, threshold)
    cost, labels = textbook(ngrams), range(len(counts.graphones))
    for history in spelled_out(ngrams)[::37]:
        assert sum(math.exp(-cost(history, label)) for label in labels) == pytest.approx(1)


def test_packing_only_rounds_the_costs(counts, recipe):
    ngrams = recipe.module("smoothing").smooth(counts, 1.15, 1)
    for before, after in zip(ngrams, unpack(pack(ngrams)), strict=True):
        np.testing.assert_allclose(after, before, atol=COST_STEP / 2 + 1e-6)


def test_the_search_finds_openfsts_shortest_path(counts, recipe):
    pynini = pytest.importorskip("pynini")
    ngrams = unpack(pack(recipe.module("smoothing").smooth(counts, 1.15, 4)))
    guesser, cost = Guesser(counts.graphones, ngrams), textbook(ngrams)
    states = {name: state for state, name in enumerate(spelled_out(ngrams)) if len(name) < ORDER}
    model = pynini.Fst()  # with every back-off written out as an arc
    model.add_states(len(ngrams.costs))
    model.set_start(states[0,])
    for history, state in states.items():
        model.set_final(state, cost(history, 0))
        for label, graphone in enumerate(counts.graphones[1:], 1):
            target = (*history, label)
            while target not in states:
                target = target[1:]
            arc = pynini.Arc(ord(graphone.letter), label, cost(history, label), states[target])
            model.add_arc(state, arc)

    for spelling in ("A", "FLAXEN", "WHISTLE", "THOROUGH", "ZYGOTE", "BOOKKEEPER", "QUAINT"):
        best = pynini.shortestpath(pynini.accep(spelling[::-1]) @ model).paths()
        phones = sum((counts.graphones[label].phones for label in best.olabels()[::-1]), ())
        exact = guesser.shortest_paths(spelling, beam=math.inf, most=1000)
        assert exact[0][1] == dict(exact)[phones] == float(best.weight())
        assert guesser.shortest_paths(spelling)[0][1] == exact[0][1]


def test_the_recipe_learns_to_read_words_that_it_has_not_seen(recipe, lexicon):
    (path := recipe.output / "words.dict").write_text(format_lexicon(lexicon))
    figures = recipe.results("--dictionary", path, "--order", ORDER)["test"]
    assert 100 < figures["words"] < 200
    assert 5 < figures["phone errors, %"] < 20
