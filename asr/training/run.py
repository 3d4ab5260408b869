"""A whole training run: check the paths, train on whatever the data is, save."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from threadpoolctl import threadpool_limits

from asr.acoustic import DEFAULT_BACKEND, backend_class
from asr.corpus import Utterance
from asr.corpus.inputs import Frames, Input, Source, files_behind, gather, of_kind
from asr.corpus.references import check_transcripts, with_spelling
from asr.errors import AsrError
from asr.formats.lexicon import Lexicon, read_lexicon
from asr.formats.output import check_output
from asr.formats.text import StrPath
from asr.models.file import save_model
from asr.models.model import Model
from asr.training.from_audio import train_from_audio
from asr.training.from_table import train_from_table
from asr.training.plan import Plan
from asr.training.stages import discard_stages

__all__ = ["Plan", "run_training"]

WHAT_DATA_IS = "training needs audio with transcripts, or a labelled frame table"
NO_TRANSCRIPTS = (
    "these recordings have no transcripts; give a folder with one subfolder a word, "
    "recordings with .txt files beside them, or a manifest with the columns path and text"
)
MOST_UNSPOKEN_WORDS = 5_000


def run_training(
    sources: Sequence[Source], lexicon: StrPath | None, plan: Plan, large: bool | None = None
) -> Model:
    if isinstance(plan.backend, str):
        if plan.options.covariance == "full" and not backend_class(plan.backend).has_covariances:
            logging.getLogger("asr").warning("%s has no covariances to make full", plan.backend)
    elif plan.output:
        raise AsrError("a model with a scorer of your own cannot be saved; leave out `output`")
    if plan.deltas not in (None, 0, 1, 2) or plan.options.covariance not in ("diag", "full"):
        raise AsrError("deltas are 0, 1 or 2, and a covariance is diag or full")
    items = gather(sources)
    if plan.output:
        check_output(plan.output, files_behind([*sources, *filter(None, [lexicon])], items))
    plan = replace(plan, lexicon=read_lexicon(lexicon) if lexicon else None)
    plan = replace(plan, large=_is_large(large, plan, items))
    with threadpool_limits(1):  # the matrices are small; cores are shared out above BLAS
        if items and isinstance(items[0], Frames):
            model = train_from_table(of_kind(items, Frames, WHAT_DATA_IS), plan)
        else:
            utterances = of_kind(items, Utterance, WHAT_DATA_IS)
            check_transcripts(utterances)
            utterances = with_spelling(utterances, plan.lexicon or ())
            if all(utterance.words is None for utterance in utterances):
                raise AsrError(NO_TRANSCRIPTS)
            _check_words(utterances, plan.lexicon)
            lexicon_in_use = plan.lexicon and _of_usable_size(plan.lexicon, utterances)
            model = train_from_audio(utterances, replace(plan, lexicon=lexicon_in_use))
    if plan.output:
        save_model(model, plan.output)
        discard_stages(plan.output)
    return model


def _is_large(large: bool | None, plan: Plan, items: Sequence[Input]) -> bool:
    """Unless the user has chosen, the default backend reads audio through the encoder."""
    wants_spectra = plan.deltas is not None or plan.from_scratch
    has_tables = any(isinstance(item, Frames) for item in items)
    if large is None:
        return plan.backend == DEFAULT_BACKEND and not (wants_spectra or has_tables)
    if large and wants_spectra:
        raise AsrError(
            "a large model builds on the encoder; it neither reads deltas nor starts from scratch"
        )
    if large and has_tables:
        raise AsrError("a large model learns from audio, not from a frame table")
    return large


def _check_words(utterances: Sequence[Utterance], lexicon: Lexicon | None) -> None:
    words = {word for utterance in utterances for word in utterance.words or ()}
    if not words:
        raise AsrError("training needs transcripts, and none of these recordings has one")
    if lexicon and (missing := words - lexicon.keys()):
        raise AsrError(f"words that the lexicon lacks: {' '.join(sorted(missing))}")


def _of_usable_size(lexicon: Lexicon, utterances: Sequence[Utterance]) -> Lexicon:
    """A whole language's dictionary would bury the words that matter under look-alikes."""
    spoken = {word for utterance in utterances for word in utterance.words or ()}
    if len(lexicon.keys() - spoken) <= MOST_UNSPOKEN_WORDS or spoken - lexicon.keys():
        return lexicon
    logging.getLogger("asr").warning(
        "of the lexicon's %d words, kept the %d in the transcripts; to recognize others too, "
        "give a lexicon with at most %d more",
        *(len(lexicon), len(spoken), MOST_UNSPOKEN_WORDS),
    )
    return {word: entries for word, entries in lexicon.items() if word in spoken}
