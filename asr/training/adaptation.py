"""Fitting a trained model to one speaker or room."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asr.acoustic.scorer import Backend, Options
from asr.errors import AsrError
from asr.frontend.features import AudioFrontEnd
from asr.model import Model
from asr.search.engine import search_each
from asr.search.paths import NO_LABEL
from asr.training.from_audio import labelled_frames
from asr.training.recordings import Recording, in_shards, usual_spectrum
from asr.training.tuning import Trial


def adapt_model(model: Model, recordings: Sequence[Recording], options: Options) -> Model:
    """The recordings' words may be true transcripts, or what the model itself has heard."""
    if not isinstance(scorer := model.scorer, Backend):
        raise AsrError("a scorer of your own cannot be adapted")
    model = replace(
        model, front_end=_with_channel(model.listener, recordings), compiled=model.graph
    )
    aligned = [pair for shard in in_shards(recordings) for pair in _aligned(model, shard)]
    if not aligned:
        raise AsrError("every recording is too short for its words")
    own, targets = zip(*aligned, strict=True)
    data = labelled_frames(own, targets, list(model.scorer.labels), None, model.listener)
    card = model.card | {"adapted on utterances": len(own)}
    return replace(model, scorer=scorer.adapted(data, options), card=card)


def _with_channel(front_end: AudioFrontEnd, recordings: Sequence[Recording]) -> AudioFrontEnd:
    """Several utterances tell the microphone and voice from the words better than one does."""
    difference = np.subtract(usual_spectrum(recordings), front_end.usual_spectrum)
    words = sum(len(recording.words) for recording in recordings)
    channel = (difference - difference.mean()) * words / (words + 3)
    return replace(front_end, channel=tuple(channel.round(3).tolist()))


def _aligned(model: Model, recordings: Sequence[Recording]) -> list[tuple[Recording, np.ndarray]]:
    """With a label for every 10 ms."""
    trial, composer = Trial(model, recordings), model.composer()
    paths = search_each([*map(composer.for_sentence, trial.truths)], trial.costs, trial.lengths)
    return [
        (recording, labels.repeat(model.listener.stack)[: len(recording.spectra)])
        for recording, labels in zip(
            recordings, np.split(paths.labels, np.cumsum(trial.lengths)[:-1]), strict=True
        )
        if labels[0] != NO_LABEL
    ]
