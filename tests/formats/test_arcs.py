import shutil
import subprocess

import numpy as np
import pytest

from asr.errors import AsrError, InputError
from asr.formats.arcs import is_arc_file, read_arcs, write_arcs

CLEAN = "0 1 A 1.5\n0 1 B 0\n1 2 A -3\n1 2 B inf\n2\n"
COSTS = [[1.5, 0], [-3, np.inf]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "one.arcs"


def test_the_file_is_exactly_the_assignments(path):
    write_arcs(path, ["A", "B"], np.array(COSTS))
    assert path.read_bytes() == CLEAN.encode()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "Sentence 0\nfrom;to;label;cost\n" + CLEAN.replace(" ", ";").replace(".", ","),
        CLEAN.replace(" ", ",").replace("\n2", "\n2,,,"),
        "2\n1 2 A -3\n0 1 B 0\n0 1 A 1.5\n",
        "0\t1\tA\t1.5\n0\t1\tB\n1\t2\tA\t-4\n1\t2\tB\tInfinity\n2\t1\n",
        "0 1 A A 1.5\n0 1 B B\n1 2 A A -3\n2\n",
        "1 2 A 1.5\n1 2 B 0\n2 3 A -3\n3\n",
        "0 1 A 7\n" + CLEAN + "0 1 A 9\n",
    ],
)
def test_other_programs_files_give_the_same_costs(path, text):
    path.write_bytes(text.encode())
    labels, costs = read_arcs(path)
    assert is_arc_file(path)
    assert (labels, costs.tolist()) == (["A", "B"], COSTS)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("0 1 A 1\n\n1 2 A x\n2\n", 3, "'x' is not a number"),
        ("0 1 A 1\n\n1 2 A nan\n2\n", 3, "NaN"),
        ("0 1 A -inf\n1\n", 1, "minus infinity"),
        ("0\t1\tA\t\n1\n", 1, "cost is empty"),
        ("0 1 A 1\n1 3 A 1\n3\n", 2, "from 1 to 3"),
        ("0 1 A 1\n1 2 A 1\n1\n", 2, "past the final state"),
        ("0 1 A 1\n1 2 A 1\n", 2, "cut short"),
        ("0 1 A 1\n1\n0 1 A 1\n1\n", 4, "second final state"),
        ("0 1 A B 1\n1\n", 1, "expected"),
        ("0 1 A 1\n1 nan\n", 2, "not finite"),
        ("0 1 A 1\n2 3 A 1\n3\n", None, "no arc leaves state 1"),
        ("0 1 A 1\n999999999999\n", None, "no arc leaves state 1"),
        ("", None, "no arcs"),
    ],
)
def test_a_fault_is_named_with_its_line(path, text, line, cause):
    path.write_text(text)
    with pytest.raises(InputError, match=cause) as raised:
        read_arcs(path)
    assert raised.value.line == line


def test_a_small_file_cannot_ask_for_a_huge_matrix(path):
    path.write_text("".join(f"{t} {t + 1} L{t} 1\n" for t in range(20_000)) + "20000\n")
    with pytest.raises(InputError, match="limit"):
        read_arcs(path)


def test_one_faulty_arc_does_not_hide_the_format(path):
    path.write_text(CLEAN.replace("1 2 B", "1 5 B"))
    assert is_arc_file(path)


@pytest.mark.parametrize("shape", [(1, 1), (60, 21), (300, 250)])
def test_costs_are_read_back_exactly_in_any_line_order(path, shape):
    random = np.random.default_rng(0)
    costs = (random.normal(size=shape) * 10.0 ** random.integers(-9, 9, shape)).astype(np.float32)
    labels = [f"é%s#{n}" for n in range(shape[1])]
    write_arcs(path, labels, costs)
    assert read_arcs(path)[0] == labels
    np.testing.assert_array_equal(read_arcs(path)[1], costs, strict=True)
    path.write_text("\n".join(random.permutation(path.read_text("utf-8").splitlines())), "utf-8")
    order, shuffled = read_arcs(path)
    np.testing.assert_array_equal(shuffled[:, [order.index(label) for label in labels]], costs)


@pytest.mark.parametrize(("label", "cost"), [("A B", 1), ("A", np.nan), ("A", -np.inf)])
def test_what_openfst_would_misread_is_not_written(path, label, cost):
    with pytest.raises(AsrError):
        write_arcs(path, [label], np.array([[cost]]))


@pytest.mark.skipif(not shutil.which("fstcompile"), reason="needs fstcompile")
def test_openfst_compiles_our_file_and_we_read_what_it_prints(path, tmp_path):
    costs = np.array([*COSTS, [1e-7, 2e12]], np.float32)
    write_arcs(path, ["A", "B"], costs)
    (tmp_path / "syms").write_text("<eps> 0\nA 1\nB 2\n")
    options = ["--acceptor", f"--isymbols={tmp_path / 'syms'}"]
    compiled = subprocess.check_output(["fstcompile", *options, path])
    path.write_bytes(subprocess.check_output(["fstprint", *options], input=compiled))
    np.testing.assert_allclose(read_arcs(path)[1], costs, rtol=1e-6)
