"""One of hmmlearn's GMMHMMs for each digit, on librosa's MFCCs."""

from collections.abc import Sequence

import numpy as np
from hmmlearn.hmm import GMMHMM
from threadpoolctl import threadpool_limits

from asr.errors import AsrError
from asr.frontend.audio import read_audio

try:
    import librosa
except ImportError:
    raise SystemExit("This recipe needs librosa: pip install 'fsm-asr[recipes]'") from None

RATE = 8000
STATES, COMPONENTS = 5, 2


def mfccs(path: str) -> np.ndarray:
    """(T, 20), from 32 ms windows every 10 ms; the defaults would leave a digit about 7 frames."""
    samples, _ = read_audio(path, RATE)
    return librosa.feature.mfcc(
        y=samples, sr=RATE, n_mfcc=20, n_fft=256, hop_length=80, n_mels=40
    ).T


def packed(utterances: Sequence[np.ndarray]) -> tuple[np.ndarray, list[int]]:
    """The concatenation and the lengths, as `fit` and `score` take them."""
    return np.vstack(utterances), [len(frames) for frames in utterances]


def fit_hmm(utterances: Sequence[np.ndarray], iterations: int, seed: int) -> GMMHMM:
    frames, lengths = packed(utterances)
    model = GMMHMM(
        STATES,
        COMPONENTS,
        n_iter=iterations,
        tol=1e-3 * len(frames),
        random_state=seed,
        # hmmlearn has no variance floor while it trains; this prior acts as one.
        covars_prior=-1,
        covars_weight=0.01,
    )
    np.random.seed(seed)  # hmmlearn fills tiny clusters from numpy's global generator
    with threadpool_limits(1):
        model.fit(frames, lengths)
    if not np.isfinite(model.monitor_.history[-1]):  # which hmmlearn reports as convergence
        raise AsrError("an HMM's training broke down; try another --seed")
    return model
