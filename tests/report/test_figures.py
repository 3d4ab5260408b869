import numpy as np
import pytest

from asr.errors import InputError
from asr.report.figures import cost_matrix_figure, draw_cost_matrix


def utterance(count):
    random = np.random.default_rng(0)
    costs, best = random.gamma(3, 5, (30, count)), np.repeat(random.choice(count, 6), 5)
    costs[4, 2] = np.inf
    return costs, [f"${n}^$" for n in range(count)], best, [("$x^$", 0.05, 0.2, None)], 0.01


@pytest.mark.parametrize("count", [21, 500])
def test_the_path_runs_along_its_labels_rows(count):
    _, labels, best, _, _ = arguments = utterance(count)
    axes = cost_matrix_figure(*arguments).axes[0]
    names = [tick.get_text() for tick in axes.get_yticklabels()]
    assert len(names) <= 21
    assert [names[row] for row in axes.lines[0].get_ydata()[::2]] == [labels[n] for n in best]


def test_the_suffix_chooses_the_format_and_names_are_not_formulas(tmp_path):
    draw_cost_matrix(tmp_path / "a.PNG", *utterance(21))
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="must end in"):
        draw_cost_matrix(tmp_path / "a.txt", *utterance(21))
