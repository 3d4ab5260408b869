import pytest

from asr.graph.grammar import read_grammar


@pytest.fixture
def grammar_of(tmp_path):
    """Builds a grammar from text, over its own words."""

    def build(text, **lists):
        (tmp_path / "g").write_text(text, encoding="utf-8")
        source = read_grammar(tmp_path / "g", lists=lists)
        return source.build(source.words)

    return build
