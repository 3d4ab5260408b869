"""`asr align`"""

import sys
from collections.abc import Iterator

import click

from asr.cli import options


@click.command()
@click.argument("data", nargs=-1, required=True)
@options.model
@options.lexicon
@options.output("DIR", "The folder for NAME.TextGrid, or for words.ctm and phones.ctm.")
@options.ref
@options.form("textgrid", "ctm")
@click.option("--force", is_flag=True, help="Also write those whose transcript seems not to fit.")
@options.jobs
@options.scheduler
def align(
    data: tuple[str, ...],
    model: str | None,
    lexicon: str | None,
    output: str,
    ref: str | None,
    form: str,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Find the times of a transcript's words and phones."""
    from functools import partial

    from asr.cli.printing import complain
    from asr.corpus.inputs import files_behind, gather
    from asr.corpus.mirror import mirrored_paths
    from asr.corpus.references import references
    from asr.formats.ctm import format_ctm
    from asr.formats.output import file_for_id, make_folder, prepare_files, write_text
    from asr.formats.textgrid import write_textgrid
    from asr.models.file import load_model
    from asr.models.vocabulary import Vocabulary
    from asr.parallel import Workers
    from asr.pipeline.alignment import Alignment, align_inputs
    from asr.pipeline.segments import by_recording, recording_file, recording_id

    vocabulary, items = Vocabulary.of(load_model(model), lexicon), gather(data)
    truths = references(items, ref, skip_faulty=True)
    pairs = [(item, truths[item.id]) for item in items if item.id in truths]
    # Unknown words are guessed here, so that each worker need not guess them again.
    vocabulary.lexicon(word for _, words in pairs for word in words)
    files = {recording_id(item): recording_file(item) for item in items}
    paths = mirrored_paths(files, data, output, ".TextGrid")
    if form == "ctm":
        paths = {tier: file_for_id(output, tier, ".ctm") for tier in ("words", "phones")}
    prepare_files(output, paths.values(), files_behind([*data, model, ref, lexicon], items))
    failures = [
        (i.id, str(getattr(i, "problem", None) or "it has no transcript"))
        for i in items
        if i.id not in truths
    ]
    lines: dict[str, list[str]] = {"words": [], "phones": []}
    aligned = Workers(jobs, scheduler).results(partial(align_inputs, vocabulary), pairs, "Aligning")

    def fitting() -> Iterator[Alignment]:
        for found in aligned:
            if found.problem:
                prefix = "the transcript does not fit: " if found.seconds else ""
                failures.append((found.id, prefix + found.problem))
            if found.labels is not None and (force or not found.problem):
                yield found

    for name, tiers, seconds in by_recording(items, fitting()):
        if form == "ctm":
            for tier, spans in tiers.items():
                lines[tier.rpartition(" ")[2]].append(format_ctm(name, spans))
        else:
            make_folder(paths[name].parent)
            write_textgrid(paths[name], tiers, seconds)
    for tier, text in lines.items():
        if text:
            write_text(paths[tier], "".join(text))
    for failure in failures:
        complain(*failure)
    sys.exit(int(bool(failures)))
