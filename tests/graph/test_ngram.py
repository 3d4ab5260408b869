import itertools
import math
import random
import subprocess
import sys

import pytest

from asr.formats.arpa import format_arpa, parse_arpa
from asr.formats.symbols import format_symbols
from asr.graph.binary import to_graph
from asr.graph.ngram import acceptor, estimate_bigram
from tests.graph.acceptors import cost_of

WORDS = ["A", "B", "C", "UNSEEN"]
NUMBERS = [str(number) for number in range(10_000)]


def graph_cost(graph, labels):
    return cost_of(graph, NUMBERS, [NUMBERS[label - 1] for label in labels])


def model_cost(model, sentence, order):
    padded = ["<s>", *sentence, "</s>"]
    return -math.log(10) * sum(
        model.log10(padded[i], padded[max(0, i - order + 1) : i]) for i in range(1, len(padded))
    )


def random_bigram(seed):
    rng = random.Random(seed)
    return estimate_bigram([rng.choices("ABC", k=rng.randint(1, 4)) for _ in range(seed)], WORDS)


def test_kneser_ney_by_hand():
    model = estimate_bigram([["A", "B"], ["A"]], ["A", "B"])
    unigram = (1 + 1) / (4 + 3)  # B follows one word; there are four pairs and three outcomes
    assert 10 ** model.log10("B", ["A"]) == pytest.approx(0.25 / 2 + 0.75 * unigram)
    assert 10 ** model.log10("B", ["<s>"]) == pytest.approx(0.75 / 2 * unigram)


@pytest.mark.parametrize("seed", range(12))
def test_every_word_is_possible_and_probabilities_add_up(seed):
    model = parse_arpa(format_arpa(random_bigram(seed)))
    for history in ["<s>", *WORDS]:
        shares = [10 ** model.log10(word, [history]) for word in [*WORDS, "</s>"]]
        assert min(shares) > 1e-4
        assert sum(shares) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("seed", range(0, 12, 2))
def test_the_acceptor_of_an_interpolated_bigram_is_exact(seed):
    model = random_bigram(seed)
    fst = acceptor(model, WORDS)
    for labels in (s for n in range(4) for s in itertools.product([1, 2, 3, 4], repeat=n)):
        expected = model_cost(model, [WORDS[label - 1] for label in labels], 2)
        assert graph_cost(fst, labels) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["input", "missing_backoffs", "unused_backoffs"])
def test_pruned_models_keep_their_probabilities(toolkit_files, name):
    model = parse_arpa((toolkit_files / f"kaldi/{name}.arpa").read_text())
    order = max(map(len, model.probabilities))
    fst = acceptor(model, ["A", "B"])
    for labels in (s for n in range(5) for s in itertools.product([1, 2], repeat=n)):
        expected = model_cost(model, ["AB"[label - 1] for label in labels], order)
        assert graph_cost(fst, labels) <= expected + 1e-4
    assert graph_cost(fst, [1, 2]) == pytest.approx(model_cost(model, "AB", order))


def test_a_real_trigram_costs_what_kaldi_says(toolkit_files, tmp_path):
    _, pynini = map(pytest.importorskip, ["kaldilm", "pynini"])
    path = toolkit_files / "mfa/test_lm.arpa"
    model = parse_arpa(path.read_text())
    words = model.words
    names = [*map(str.lower, words), "<unk>", "#0", "<s>", "</s>"]
    (tmp_path / "words").write_text(format_symbols(names))
    options = [f"--read-symbol-table={tmp_path / 'words'}", "--disambig-symbol=#0"]
    command = [sys.executable, "-m", "kaldilm", *options, path, tmp_path / "G.fst"]
    subprocess.run(command, check=True, capture_output=True)
    kaldi = pynini.Fst.read(str(tmp_path / "G.fst")).set_input_symbols(None)
    kaldi = to_graph(kaldi.set_output_symbols(None).project("output"))
    ours = acceptor(model, words)
    ids = {word: number for number, word in enumerate(words, 1)}
    rng = random.Random(0)
    ngrams = list(model.probabilities)
    for _ in range(50):
        labels = [ids[word] for ngram in rng.sample(ngrams, 3) for word in ngram if word in ids]
        assert graph_cost(ours, labels) == pytest.approx(graph_cost(kaldi, labels), abs=1e-3)


def test_a_large_bigram_has_one_arc_an_ngram():
    rng = random.Random(0)
    words = [f"W{number}" for number in range(5000)]
    model = estimate_bigram([rng.choices(words, k=8) for _ in range(2000)], words)
    fst = acceptor(model, words)
    assert len(fst.costs) <= len(model.probabilities) + len(words)
