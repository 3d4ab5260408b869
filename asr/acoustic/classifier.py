"""Any classifier with scikit-learn's `fit` and `predict_proba`, as a scorer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from asr.errors import AsrError

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames

LEAST_POSTERIOR = 1e-8


@dataclass(frozen=True, eq=False)
class ClassifierScorer:
    labels: Sequence[str]
    classifier: Any
    priors: np.ndarray

    @classmethod
    def fit(cls, classifier: Any, data: "LabelledFrames") -> Self:
        if not (hasattr(classifier, "fit") and hasattr(classifier, "predict_proba")):
            cause = f"{type(classifier).__name__} needs the methods fit and predict_proba"
            remedy = "scikit-learn's CalibratedClassifierCV gives probabilities to any classifier"
            raise AsrError(f"{cause}; {remedy}")
        sizes = np.array([len(rows) for rows in data.rows])
        classifier.fit(
            data.features[np.concatenate(data.rows)], np.arange(len(sizes)).repeat(sizes)
        )
        return cls(data.labels, classifier, np.maximum(sizes, 1) / sizes.sum())

    def costs(self, features: np.ndarray) -> np.ndarray:
        """The scaled likelihood, P(label | frame) / P(label)."""
        posteriors = np.zeros((len(features), len(self.labels)))
        posteriors[:, self.classifier.classes_] = self.classifier.predict_proba(features)
        return -np.log(np.maximum(posteriors, LEAST_POSTERIOR) / self.priors)
