import random
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from asr.errors import InputError
from asr.formats.symbols import format_symbols
from asr.graph.binary import to_fst, to_graph
from asr.graph.binding import from_bytes
from asr.graph.compiled import Graph
from asr.graph.cycles import check_no_negative_cycle
from asr.graph.openfst import format_fst, read_fst

PHONES, WORDS = ["AH", "s", "S"], ["ONE", "ÉTÉ"]


def random_fst(seed):
    rng = random.Random(seed)
    ends = [(s, s + 1) for s in range(4)] + [tuple(rng.choices(range(5), k=2)) for _ in range(8)]
    arcs = [(*pair, rng.randint(0, 3), rng.randint(0, 2), rng.random()) for pair in ends]
    return replace(Graph.of_arcs(arcs, {4: rng.random()}), start=rng.randrange(4))


def short_paths(graph):
    """Each path of up to five arcs, as its labels and its exact costs."""
    ways, paths = [(graph.start, ())], []
    for _ in range(6):
        paths += [
            (*way, graph.finals[state]) for state, way in ways if graph.finals[state] < np.inf
        ]
        ways = [
            (graph.targets[arc], (*way, graph.labels[arc], graph.words[arc], graph.costs[arc]))
            for state, way in ways
            for arc in np.flatnonzero(graph.sources == state)
        ]
    assert paths
    return sorted(paths)


@pytest.mark.parametrize("seed", range(20))
def test_round_trip(tmp_path, seed):
    graph = random_fst(seed)
    (tmp_path / "t").write_text(format_fst(graph, PHONES, WORDS), encoding="utf-8")
    assert short_paths(read_fst(tmp_path / "t", PHONES, WORDS)) == short_paths(graph)


@pytest.mark.skipif(not shutil.which("fstcompile"), reason="needs fstcompile")
@pytest.mark.parametrize("acceptor", [False, True])
def test_fstcompile_takes_our_text(tmp_path, acceptor):
    graph = random_fst(1)
    graph = replace(graph, words=graph.labels) if acceptor else graph
    (tmp_path / "in").write_text(format_symbols(PHONES), encoding="utf-8")
    (tmp_path / "out").write_text(format_symbols(WORDS), encoding="utf-8")
    command = ["fstcompile", "--isymbols=in", "--acceptor" if acceptor else "--osymbols=out"]
    text = format_fst(to_fst(graph), PHONES, None if acceptor else WORDS).encode()
    done = subprocess.run(command, input=text, cwd=tmp_path, capture_output=True, check=True)
    assert short_paths(to_graph(from_bytes(done.stdout))) == short_paths(graph)


def test_letter_case_counts_only_where_it_tells_names_apart(tmp_path):
    (tmp_path / "t").write_bytes(b"\xef\xbb\xbf0 1 ah\r\n0 1 s\r\n0 1 S\r\n1\r\n")
    assert list(read_fst(tmp_path / "t", PHONES).labels) == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 AH\n0 1 X\n0 1 Y\n1", ":2: unknown symbols: X Y"),
        ("0 1 AH\n2", "no path leads"),
        ("0 1 AH 1\n1 0 <eps> -1.5\n1", "cycle"),
        ("0 0 AH -1e-20\n0", "cycle"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "t").write_text(text)
    with pytest.raises(InputError, match=message):
        read_fst(tmp_path / "t", PHONES)


def test_negative_cycles_are_those_that_floyd_warshall_finds():
    rng = random.Random(0)
    verdicts = []
    for _ in range(400):
        arcs = [(*rng.choices(range(7), k=2), 1, 1, rng.randint(-3, 6)) for _ in range(12)]
        distance = np.full((7, 7), np.inf)
        for source, target, _, _, cost in arcs:
            distance[source, target] = min(cost, distance[source, target])
        for via in range(7):
            distance = np.minimum(distance, distance[:, [via]] + distance[[via]])
        try:
            check_no_negative_cycle(Graph.of_arcs(arcs, {0: 0}), "g")
            verdicts.append(False)
        except InputError:
            verdicts.append(True)
        assert verdicts[-1] == (distance.diagonal().min() < 0)
    assert 50 < sum(verdicts) < 350
