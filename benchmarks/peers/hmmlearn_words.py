"""A GMM-HMM a word, with librosa and hmmlearn alone. Arguments: train|decode MANIFEST MODEL."""

import csv
import pickle
import sys
from pathlib import Path

import librosa
import numpy as np
from hmmlearn.hmm import GMMHMM

STATES, COMPONENTS, ITERATIONS = 5, 3, 15


def features(path: Path) -> np.ndarray:
    samples, rate = librosa.load(path, sr=None)
    mfccs = librosa.feature.mfcc(y=samples, sr=rate, n_mfcc=13, n_fft=256, hop_length=80, n_mels=40)
    slopes = [librosa.feature.delta(mfccs, width=5, order=order) for order in (1, 2)]
    return np.vstack([mfccs, *slopes]).T


def fit(utterances: list[np.ndarray]) -> GMMHMM:
    # The prior on the covariances stands in for a variance floor.
    model = GMMHMM(
        STATES, COMPONENTS, n_iter=ITERATIONS, random_state=0, covars_prior=-1, covars_weight=0.01
    )
    return model.fit(np.vstack(utterances), [len(frames) for frames in utterances])


step, manifest, saved = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
rows = list(csv.DictReader(manifest.read_text("utf-8-sig").splitlines(), delimiter="\t"))
data = [(row["id"], row["text"], features(manifest.parent / row["path"])) for row in rows]
if step == "train":
    np.random.seed(0)
    words = sorted({word for _, word, _ in data})
    models = {w: fit([frames for _, word, frames in data if word == w]) for w in words}
    saved.write_bytes(pickle.dumps(models))
else:
    models = pickle.loads(saved.read_bytes())
    for name, _, frames in data:
        print(name, max((model.score(frames), word) for word, model in models.items())[1])
