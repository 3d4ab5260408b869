"""Fitting a trained model to one speaker or room."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asr.acoustic.scorer import Options, StoredScorer
from asr.errors import AsrError
from asr.formats.lexicon import GARBAGE
from asr.frontend import AudioFrontEnd
from asr.frontend.spectra import SpectralFrontEnd
from asr.models.model import Model
from asr.models.vocabulary import Vocabulary
from asr.search.paths import NO_LABEL
from asr.training.alignment.realignment import aligned_labels
from asr.training.augmentation.distortion import AugmentationConfig
from asr.training.recordings import Recording, audio_front_end, usual_spectrum
from asr.training.spectral_corpus import labelled_frames


def adapt_model(vocabulary: Vocabulary, recordings: Sequence[Recording], options: Options) -> Model:
    """The recordings' words may be true transcripts, or what the model itself has heard."""
    model = vocabulary.model
    if not isinstance(scorer := model.scorer, StoredScorer):
        raise AsrError("a scorer of your own cannot be adapted")
    model = replace(
        model, front_end=_with_channel(audio_front_end(model), recordings), compiled=model.graph
    )
    pairs = zip(
        recordings, aligned_labels(replace(vocabulary, model=model), recordings), strict=True
    )
    aligned = [(recording, labels) for recording, labels in pairs if labels[0] != NO_LABEL]
    if not aligned:
        raise AsrError("every recording is too short for its words")
    own, targets = zip(*aligned, strict=True)
    labels = list(scorer.labels)
    augmentation = AugmentationConfig() if GARBAGE in labels else None
    data = labelled_frames(own, targets, labels, None, audio_front_end(model), augmentation)
    card = model.card | {"adapted on utterances": len(own)}
    return replace(model, scorer=scorer.adapted(data, options), card=card)


def _with_channel(front_end: AudioFrontEnd, recordings: Sequence[Recording]) -> AudioFrontEnd:
    """Several utterances tell the microphone and voice from the words better than one does."""
    if not isinstance(front_end, SpectralFrontEnd):
        return front_end
    difference = np.subtract(usual_spectrum(recordings), front_end.usual_spectrum)
    words = sum(len(recording.words) for recording in recordings)
    channel = (difference - difference.mean()) * words / (words + 3)
    return replace(front_end, channel=tuple(channel.round(3).tolist()))
