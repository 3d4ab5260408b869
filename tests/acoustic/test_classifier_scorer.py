import pytest

from asr.acoustic.classifier import ClassifierScorer
from asr.errors import AsrError


def test_a_classifier_without_probabilities_is_refused_before_it_is_fitted():
    svm = pytest.importorskip("sklearn.svm")
    with pytest.raises(AsrError, match=r"LinearSVC needs.*predict_proba"):
        ClassifierScorer.fit(svm.LinearSVC(), None)
