"""Alignments from transcripts alone: a flat start, then Viterbi training of single Gaussians."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from asr.acoustic.densities import DensityScorer, smoothing_for
from asr.formats.lexicon import SILENCE, Lexicon
from asr.frontend.spectra import SpectralFrontEnd
from asr.graph.compiled import Graph
from asr.graph.compose import Composer
from asr.graph.topology import Topology, chain
from asr.learn.mixture import Statistics, maximise
from asr.parallel import Workers
from asr.progress import progress
from asr.search.engine import relative, search_each
from asr.search.paths import NO_LABEL
from asr.training.alignment.units import loud_frames
from asr.training.recordings import Recording, features_of, in_shards

STATES = 3
PHONE_PASSES, CONTEXT_PASSES = 5, 3
BORROWED_FRAMES = 10  # each state starts with this many frames of its more general state


@dataclass(frozen=True, eq=False)
class Shard:
    features: np.ndarray
    lengths: np.ndarray
    graphs: list[Graph]


def align_from_scratch(
    recordings: Sequence[Recording],
    lexicon: Lexicon,
    units: Sequence[str],
    phones_of: Mapping[str, str],
    front_end: SpectralFrontEnd,
    workers: Workers,
) -> list[np.ndarray]:
    """For each frame, `STATES × unit + state`; NO_LABEL throughout where the words do not fit."""
    labels = [f"{unit} {state}" for unit in units for state in range(STATES)]
    topology = {unit: chain(labels[STATES * n :][:STATES], 0.7) for n, unit in enumerate(units)}
    composer = Composer(labels, Topology.of_phones(topology), lexicon)
    graphs = {words: composer.for_sentence(words) for words in {r.words for r in recordings}}
    # Like transcripts share a graph, and like lengths end together: both speed up the search.
    ordered = sorted(recordings, key=lambda r: (len(r.words), r.words[:1], len(r.spectra), r.id))
    shards = [
        Shard(*features_of(part, front_end), [graphs[recording.words] for recording in part])
        for part in in_shards(ordered)
    ]
    unit_ids = {unit: number for number, unit in enumerate(units)}
    paths = [np.concatenate([_even(r, lexicon, unit_ids) for r in p]) for p in in_shards(ordered)]
    statistics = [
        _count(s.features, path, len(labels)) for s, path in zip(shards, paths, strict=True)
    ]

    phones = np.unique([phones_of[unit] for unit in units], return_inverse=True)[1]
    phone_states = (STATES * phones[:, None] + np.arange(STATES)).ravel()
    for number in progress(range(PHONE_PASSES + CONTEXT_PASSES), "Aligning"):
        total = sum(statistics[1:], statistics[0])
        tying = phone_states if number < PHONE_PASSES else np.arange(len(labels))
        scorer = _estimate(total, tying, phone_states)
        paths, statistics = map(
            list, zip(*workers.map(partial(_realign, scorer, tying), shards), strict=True)
        )
    ends = np.cumsum([len(recording.spectra) for recording in ordered])
    aligned = dict(zip(ordered, np.split(np.concatenate(paths), ends[:-1]), strict=True))
    return [aligned[recording] for recording in recordings]


def _even(recording: Recording, lexicon: Lexicon, unit_ids: Mapping[str, int]) -> np.ndarray:
    """The first guess: the loud frames are shared out evenly, and the others are silence."""
    units = [unit_ids[unit] for word in recording.words for unit in lexicon[word][0].phones]
    states = (STATES * np.array(units, int)[:, None] + np.arange(STATES)).ravel()
    loud = loud_frames(recording) & bool(units)
    path = STATES * unit_ids[SILENCE] + np.arange(len(loud)) % STATES
    path[loud] = states[len(states) * np.arange(loud.sum()) // max(loud.sum(), 1)]
    return path


def _count(features: np.ndarray, path: np.ndarray, size: int) -> Statistics:
    """Statistics with one row a label."""
    order = np.argsort(path, kind="stable")[np.count_nonzero(path == NO_LABEL) :]
    counts = np.bincount(path[order], minlength=size)
    sums, squares = np.zeros((2, size, features.shape[1]))
    for label, points in enumerate(np.split(features[order], np.cumsum(counts)[:-1])):
        if len(points):
            sums[label], squares[label] = points.sum(axis=0), np.einsum("nd,nd->d", points, points)
    return Statistics(counts.astype(float), sums, squares)


def _estimate(total: Statistics, tying: np.ndarray, phone_states: np.ndarray) -> DensityScorer:
    """A Gaussian for each group of tied labels. Rare ones lean on their phone, and that on all."""
    rows = np.column_stack([total.counts, total.sums, total.squares])
    everything = rows.sum(axis=0) / max(total.counts.sum(), 1)
    everything[0] = 1
    of_phones, tied = (
        np.zeros((groups.max() + 1, rows.shape[1])) for groups in (phone_states, tying)
    )
    np.add.at(of_phones, phone_states, rows)
    of_phones += everything
    np.add.at(tied, tying, rows)
    tied[tying] += (BORROWED_FRAMES * of_phones / of_phones[:, :1])[phone_states]
    mean, square = np.split(everything[1:], 2)
    smoothing = smoothing_for(np.maximum(square - mean**2, 1e-4))
    sums, squares = np.hsplit(tied[:, 1:], 2)
    gaussians = maximise(Statistics(tied[:, 0], sums, squares), smoothing)
    arrays = (np.ones(len(tied)), gaussians.means, gaussians.covariances)
    origin = np.zeros(len(mean), np.float32)
    return DensityScorer([""] * len(tied), origin, *(a[None].astype(np.float32) for a in arrays))


def _realign(
    scorer: DensityScorer, tying: np.ndarray, shard: Shard
) -> tuple[np.ndarray, Statistics]:
    costs, _ = relative(scorer.batch_costs(shard.features, shard.lengths))
    path = search_each(shard.graphs, costs, shard.lengths, tying).labels
    return path, _count(shard.features, path, len(tying))
