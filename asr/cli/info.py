"""`asr info`"""

import json

import click

from asr.cli import options

MOST_WORDS_SHOWN = 200


@click.command()
@click.argument("model", required=False)
@options.form("text", "json")
def info(model: str | None, form: str) -> None:
    """Say what a model is and what it was trained on."""
    from asr.acoustic import scorer_name
    from asr.models.file import load_model

    loaded = load_model(model)
    front_end, words = loaded.front_end, loaded.words
    facts = {
        "format": loaded.format,
        "backend": scorer_name(loaded.scorer),
        "input": front_end.description,
        "deltas": front_end.deltas,
        "seconds a frame": round(front_end.frame_seconds, 3),
        "labels": len(loaded.scorer.labels),
        "words": words,
        "other words": "any English" if loaded.english else "only from a lexicon",
        "grammar": loaded.grammar,
        "graph": f"{len(loaded.graph.finals)} states, {len(loaded.graph.sources)} arcs",
        "language weight": loaded.language_weight,
        "word penalty": loaded.word_penalty,
        "rejection threshold": loaded.calibration.threshold,
        **loaded.card,
    }
    if form == "json":
        click.echo(json.dumps(facts, ensure_ascii=False))
        return
    facts["words"] = f"{len(words)}: {' '.join(words[:MOST_WORDS_SHOWN])}" + " …" * (
        len(words) > MOST_WORDS_SHOWN
    )
    for name, value in facts.items():
        click.echo(f"{name:<20} {value}")
