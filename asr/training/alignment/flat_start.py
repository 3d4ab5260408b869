"""Alignments from transcripts alone: a flat start, then Viterbi training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from asr.acoustic.frames import LabelledFrames
from asr.acoustic.mog import MogScorer
from asr.acoustic.scorer import Options
from asr.batches import starts_of
from asr.formats.lexicon import SILENCE, Lexicon
from asr.frontend.spectra import SpectralFrontEnd
from asr.graph.compiled import Graph
from asr.graph.compose import Composer
from asr.graph.topology import Topology, chain
from asr.learn.mixture import Smoothing, Statistics, maximise, sums_by_group
from asr.learn.mixture_set import MixtureSet
from asr.parallel import Workers
from asr.progress import progress
from asr.search.paths import NO_LABEL
from asr.training.alignment.forced import forced_labels
from asr.training.alignment.units import loud_frames
from asr.training.recordings import Recording, features_of, in_shards

STATES = 3
PHONE_PASSES, CONTEXT_PASSES, MIXTURE_PASSES = 5, 3, 5
BORROWED_FRAMES = 10  # each state starts with this many frames of its more general state
FEWEST_FRAMES = 30  # for a mixture of its own; the rarer states of a phone share one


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
    mixtures: bool = False,
) -> list[np.ndarray]:
    """For each frame, `STATES × unit + state`; NO_LABEL throughout where the words do not fit.

    The last passes use `mixtures`, unless the caller has a better scorer to realign with.
    """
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
    statistics = [_count(s.features, path) for s, path in zip(shards, paths, strict=True)]

    phones = np.unique([phones_of[unit] for unit in units], return_inverse=True)[1]
    phone_states = (STATES * phones[:, None] + np.arange(STATES)).ravel()
    for number in progress(range(PHONE_PASSES + CONTEXT_PASSES), "Aligning"):
        total = np.zeros((len(labels), statistics[0][1].shape[1]))
        for seen, rows in statistics:
            total[seen] += rows
        tying = phone_states if number < PHONE_PASSES else np.arange(len(labels))
        gaussians = _estimate(total, tying, phone_states)
        paths, statistics = map(
            list, zip(*workers.map(partial(_realign, gaussians), shards), strict=True)
        )
    for _ in progress(range(MIXTURE_PASSES * mixtures), "Realigning"):
        paths = _with_mixtures(shards, np.concatenate(paths), phone_states, workers)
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


def _count(features: np.ndarray, path: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The labels on the path, and for each a row: its frames' count, sums and sums of squares."""
    points = features[path != NO_LABEL]
    rows = np.column_stack([np.ones(len(points), points.dtype), points, points**2])
    return sums_by_group(rows, path[path != NO_LABEL])


def _estimate(rows: np.ndarray, tying: np.ndarray, phone_states: np.ndarray) -> MixtureSet:
    """A Gaussian a label, alike where tied. Rare ones lean on their phone, and that on all."""
    everything = rows.sum(axis=0) / max(rows[:, 0].sum(), 1)
    everything[0] = 1
    of_phones = sums_by_group(rows, phone_states)[1] + everything
    borrowed = BORROWED_FRAMES * of_phones / of_phones[:, :1]
    tied = sums_by_group(rows, tying)[1][tying] + borrowed[phone_states]
    mean, square = np.split(everything[1:], 2)
    # Half of the variance of all frames is usual within one label.
    variance = np.maximum(square - mean**2, 1e-4)
    smoothing = Smoothing(floor=0.01 * variance, prior=0.5 * variance, prior_count=10)
    sums, squares = np.hsplit(tied[:, 1:], 2)
    gaussians = maximise(Statistics(tied[:, 0], sums, squares), smoothing)
    return MixtureSet(replace(gaussians, weights=np.ones(len(tied))), np.ones(len(tied), int))


def _realign(
    gaussians: MixtureSet, shard: Shard
) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
    path = forced_labels(gaussians, shard.features, shard.lengths, shard.graphs)
    return path, _count(shard.features, path)


def _with_mixtures(
    shards: Sequence[Shard], path: np.ndarray, phone_states: np.ndarray, workers: Workers
) -> list[np.ndarray]:
    """New paths, from a `mog` scorer that is fitted to the old ones."""
    lengths, fits = np.concatenate([shard.lengths for shard in shards]), path != NO_LABEL
    if not fits.any():
        return [path]
    count = len(phone_states)
    common = np.bincount(path[fits], minlength=count) >= FEWEST_FRAMES
    groups = np.where(common, np.arange(count), count + phone_states)
    tied, tying = np.unique(groups, return_inverse=True)
    features = np.concatenate([shard.features for shard in shards])[fits]
    data = LabelledFrames(
        [""] * len(tied), features, tying[path[fits]], lengths[fits[starts_of(lengths)]]
    )
    return list(workers.map(partial(_align, MogScorer.fit(data, Options()), tying), shards))


def _align(scorer: MogScorer, tying: np.ndarray, shard: Shard) -> np.ndarray:
    points = scorer.project(shard.features, shard.lengths)
    return forced_labels(scorer.mixtures.take(tying), points, shard.lengths, shard.graphs)
