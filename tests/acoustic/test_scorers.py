"""What every scorer promises."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.naive_bayes import GaussianNB

from asr import AsrError
from asr.acoustic import BACKENDS, backend_class
from asr.acoustic.classifier import ClassifierScorer
from asr.acoustic.frames import LabelledFrames
from asr.acoustic.scorer import Options, score_batch

LABELS, WIDTH, RUN = ["A", "B", "C"], 4, 20
MEANS = 4.0 * np.eye(3, WIDTH)
KINDS = [*BACKENDS, "classifier", "gaussian full", "mog full", "gmmhmm full"]
every_kind = pytest.mark.parametrize("kind", KINDS)


def frames(seed=0, utterances=12):
    rng = np.random.default_rng(seed)
    targets = np.concatenate([rng.permutation(3).repeat(RUN) for _ in range(utterances)])
    features = (MEANS[targets] + rng.normal(size=(len(targets), WIDTH))).astype(np.float32)
    return LabelledFrames(LABELS, features, targets, np.full(utterances, 3 * RUN))


def fit(kind, data):
    name, _, covariance = kind.partition(" ")
    if name == "classifier":
        return ClassifierScorer.fit(GaussianNB(), data)
    return backend_class(name).fit(data, Options(covariance=covariance or "diag"))


@cache
def fitted(kind):
    return fit(kind, frames())


def accuracy(scorer, data):
    best = score_batch(scorer, data.features, data.lengths).argmin(axis=1)
    return np.mean(
        [scorer.labels[b][0] == LABELS[t] for b, t in zip(best, data.targets, strict=True)]
    )


@every_kind
@pytest.mark.parametrize("length", [1, 2, 300])
def test_a_finite_cost_for_each_frame_and_label(kind, length):
    costs = fitted(kind).costs(frames(1).features[:length])
    assert costs.shape == (length, len(fitted(kind).labels))
    assert np.isfinite(costs).all()


@every_kind
def test_the_true_label_is_cheapest(kind):
    assert accuracy(fitted(kind), frames(1)) > 0.9


@every_kind
def test_the_same_seed_gives_the_same_scorer(kind):
    features = frames(1).features
    np.testing.assert_array_equal(fit(kind, frames()).costs(features), fitted(kind).costs(features))


@every_kind
@pytest.mark.parametrize("value", [0.0, -1e4, 1e9])
def test_frames_far_from_the_training_data(kind, value):
    assert np.isfinite(fitted(kind).costs(np.full((5, WIDTH), value, np.float32))).all()


@every_kind
def test_an_utterance_does_not_depend_on_its_batch(kind):
    scorer, lengths = fitted(kind), np.array([1, 700, 3, 2, 494])
    features = frames(1, 20).features
    alone = [scorer.costs(part) for part in np.split(features, np.cumsum(lengths)[:-1])]
    together = score_batch(scorer, features, lengths)
    np.testing.assert_allclose(together, np.concatenate(alone), rtol=1e-4, atol=1e-3)


@every_kind
def test_awkward_training_data(kind):
    """A constant feature, two equal ones, and labels with one point, two frames and none."""
    data = frames()
    features, targets = np.column_stack([data.features, data.features[:, 0]]), data.targets.copy()
    features[:, 3], features[targets == 2], targets[:2] = 7, [0, 0, 4, 7, 0], 3
    rare = LABELS[data.targets[0]] + "2"  # its two frames are of that sound
    data = LabelledFrames([*LABELS, rare, "E"], features, targets, data.lengths)
    scorer = fit(kind, data)
    assert np.isfinite(scorer.costs(np.vstack([features, features + 1]))).all()
    assert accuracy(scorer, replace(data, targets=frames().targets)) > 0.85


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "classifier"])
def test_training_on_digital_silence(kind):
    data = frames(utterances=2)
    scorer = fit(kind, replace(data, features=np.zeros_like(data.features)))
    assert np.isfinite(scorer.costs(data.features)).all()


@pytest.mark.parametrize("kind", ["gaussian", "gaussian full", "mog", "gmmhmm"])
def test_the_order_of_training_utterances_does_not_matter(kind):
    data, rows = frames(), np.arange(12 * 3 * RUN).reshape(12, -1)[::-1].ravel()
    backwards = fit(kind, replace(data, features=data.features[rows], targets=data.targets[rows]))
    expected = fitted(kind).costs(data.features)
    np.testing.assert_allclose(backwards.costs(data.features), expected, rtol=0.01, atol=0.01)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind[0] == "g" or "mog" in kind])
def test_density_costs_are_scipys_negative_log_likelihoods(kind):
    scorer, points = fitted(kind), frames(1).features[:100]
    projected = scorer.project(points, np.array([100]))
    owners = np.arange(len(scorer.labels)).repeat(scorer.sizes)
    for label, costs in enumerate(scorer.costs(points).T):
        parts = [
            np.log(scorer.weights[k])
            + multivariate_normal(scorer.means[k], scorer.covariances[k]).logpdf(projected)
            for k in np.flatnonzero(owners == label)
        ]
        np.testing.assert_allclose(costs, -logsumexp(parts, axis=0), rtol=1e-4, atol=1e-3)
    np.testing.assert_allclose(np.bincount(owners, scorer.weights), 1, rtol=1e-5)


def test_a_full_gaussian_has_the_moments_of_its_projected_frames():
    data = frames(utterances=500)
    scorer = fit("gaussian full", data)
    for label in range(3):
        points = scorer.project(data.features, data.lengths)[data.targets == label]
        np.testing.assert_allclose(scorer.means[label], points.mean(axis=0), atol=1e-3)
        np.testing.assert_allclose(scorer.covariances[label], np.cov(points.T), atol=0.07)


def test_codeword_probabilities_sum_to_one():
    scorer = fitted("vq")
    width = scorer.codebook.shape[1]
    plain = replace(scorer, centre=np.zeros(width), offsets=[0], projection=np.eye(width))
    np.testing.assert_allclose(np.exp(-plain.costs(scorer.codebook)).sum(axis=0), 1, rtol=1e-4)


@pytest.mark.parametrize("kind", ["mog", "gmmhmm", "vq"])
def test_a_rare_label_leans_on_its_general_one(kind):
    """D was heard once, where it sounded like B; in general it is an A."""
    data = frames()
    targets = data.targets.copy()
    targets[np.flatnonzero(targets == 1)[:RUN]] = 3
    alone = replace(data, labels=[*LABELS, "D"], targets=targets)
    unseen = frames(1)

    def cost_of_a(data):
        scorer = fit(kind, data)
        own = [label[0] == "D" for label in scorer.labels]
        costs = score_batch(scorer, unseen.features, unseen.lengths)[unseen.targets == 0]
        return (costs[:, own].min(axis=1) - costs.min(axis=1)).mean()

    assert cost_of_a(replace(alone, backoff=np.array([0, 1, 2, 0]))) < 0.5 < 2 < cost_of_a(alone)


@pytest.mark.parametrize("kind", ["mlp", "classifier"])
def test_scaled_likelihoods_times_priors_are_posteriors(kind):
    scorer = fitted(kind)
    np.testing.assert_allclose(scorer.priors, 1 / 3, atol=0.05)
    np.testing.assert_allclose(np.exp(-scorer.costs(frames(1).features)) @ scorer.priors, 1, 1e-3)


@pytest.mark.parametrize("kind", ["gaussian", "mog full", "vq"])
def test_adaptation_lowers_the_cost_of_the_new_speaker(kind):
    data, unseen = (replace(d, features=d.features + 1.5) for d in (frames(2, 3), frames(3)))

    def cost(scorer):
        return scorer.costs(unseen.features)[np.arange(len(unseen.targets)), unseen.targets].mean()

    assert cost(fitted(kind).adapted(data, Options())) < cost(fitted(kind)) - 0.3


@pytest.mark.parametrize(
    ("costs", "message"), [(np.zeros((5, 2)), "shape"), (np.full((5, 3), np.nan), "NaN")]
)
def test_a_faulty_scorer_is_told_so(costs, message):
    faulty = type("Faulty", (), {"labels": LABELS, "costs": lambda self, features: costs})()
    with pytest.raises(AsrError, match=message):
        score_batch(faulty, np.zeros((5, WIDTH)), np.array([5]))
