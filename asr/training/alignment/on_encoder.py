"""Alignments from the encoder's frames, in the form that the flat start on MFCCs gives them."""

from collections.abc import Mapping, Sequence

import numpy as np

from asr.batches import positions, split
from asr.formats.lexicon import SILENCE, Lexicon
from asr.graph.compiled import Graph
from asr.graph.compose import Composer
from asr.graph.topology import Topology, chain
from asr.models.model import Model
from asr.search.engine import relative, search_each
from asr.search.paths import NO_LABEL
from asr.training.alignment.flat_start import STATES
from asr.training.recordings import Recording

PASSES, SHARPNESS = 3, 15.0  # the cost of a frame at right angles to its unit's mean
# Attention spreads a word's identity into the pauses around it, so means cannot find its edges.
# The built-in model does, and a frame on the wrong side of them costs this much.
EDGE_COST = 8.0
# It misses faint sounds at a word's edge, above all those that English lacks, so speech gets
# a margin of some frames.
SPEECH_COST, MARGIN = 0.3, 2
FLOOR_QUANTILE, ABOVE_FLOOR = 0.2, 5.0  # of power
SHARD = 100  # utterances


def speech_frames(built_in: Model, costs: np.ndarray, spectra: np.ndarray) -> np.ndarray:
    """Which frames of 40 ms are speech, by the built-in model's costs for every 20 ms."""
    speech = costs[:, built_in.silent].min(axis=1).reshape(-1, 2).mean(axis=1) > SPEECH_COST
    # It may hear speech in a steady noise, so some part of the spectrum must also stand out.
    parts = np.add.reduceat(spectra, np.arange(0, spectra.shape[1], 10), axis=1)
    parts = np.add.reduceat(parts, np.arange(0, len(parts), 4))
    loud = (parts > ABOVE_FLOOR * np.quantile(parts, FLOOR_QUANTILE, axis=0)).any(axis=1)
    speech = next((own for own in (speech & loud, speech, loud) if own.any()), ~speech)
    return np.convolve(speech, np.ones(2 * MARGIN + 1))[MARGIN:-MARGIN] > 0


def align_by_phones(
    built_in: Model,
    recordings: Sequence[Recording],
    costs: Sequence[np.ndarray],
    lexicon: Lexicon,
    units: Sequence[str],
    phones_of: Mapping[str, str],
) -> list[np.ndarray]:
    """For a lexicon in the built-in model's phones. `costs` are that model's."""
    states = {unit: built_in.topology.units[phones_of[unit]] for unit in units}
    states[SILENCE] = chain([SILENCE] * STATES)
    columns = np.array(
        [built_in.scorer.labels.index(s.label) for own in states.values() for s in own]
    )
    named = {
        unit: tuple(state._replace(label=f"{unit} {n}") for n, state in enumerate(own))
        for unit, own in states.items()
    }
    labels = [state.label for own in named.values() for state in own]
    graphs = _graphs(Composer(labels, Topology.of_phones(named), lexicon), recordings)
    return _every_spectrum(_search(graphs, costs, columns), recordings, 2)


def align_by_means(
    recordings: Sequence[Recording],
    features: Sequence[np.ndarray],
    speech: Sequence[np.ndarray],
    lexicon: Lexicon,
    units: Sequence[str],
    phones_of: Mapping[str, str],
) -> list[np.ndarray]:
    """Viterbi training of one mean direction for each phone, from an even share of the speech."""
    topology = Topology.of_phones({unit: chain([unit]) for unit in units})
    graphs = _graphs(Composer(units, topology, lexicon), recordings)
    phones = np.unique([phones_of[unit] for unit in units], return_inverse=True)[1]
    ids, paths = {unit: number for number, unit in enumerate(units)}, []
    for recording, spoken in zip(recordings, speech, strict=True):
        own = np.array([ids[u] for word in recording.words for u in lexicon[word][0].phones], int)
        paths.append(np.full(len(spoken), ids[SILENCE]))
        if len(own):
            paths[-1][spoken] = own[len(own) * np.arange(spoken.sum()) // max(spoken.sum(), 1)]
    for _ in range(PASSES):
        sums = np.zeros((phones.max() + 1, features[0].shape[1]), np.float32)
        for path, own in zip(paths, features, strict=True):
            for phone in np.unique(phones[path[path != NO_LABEL]]):
                sums[phone] += own[phones[path] == phone].sum(axis=0)
        means = (
            SHARPNESS
            * sums
            / (np.linalg.norm(sums, axis=1, keepdims=True) * sums.shape[1] ** 0.5 + 1e-9)
        )
        costs = [relative(-own @ means.T)[0] for own in features]
        for own, spoken in zip(costs, speech, strict=True):
            own[~spoken] = EDGE_COST
            own[:, phones[ids[SILENCE]]] = 2 * EDGE_COST * spoken
        paths = _search(graphs, costs, phones)
    return [in_states(path) for path in _every_spectrum(paths, recordings, 4)]


def _graphs(composer: Composer, recordings: Sequence[Recording]) -> list[Graph]:
    graphs = {words: composer.for_sentence(words) for words in {r.words for r in recordings}}
    return [graphs[recording.words] for recording in recordings]


def _search(
    graphs: list[Graph], costs: Sequence[np.ndarray], columns: np.ndarray
) -> list[np.ndarray]:
    paths = []
    for part in (slice(at, at + SHARD) for at in range(0, len(graphs), SHARD)):
        lengths = np.array([len(own) for own in costs[part]])
        paths += split(
            search_each(graphs[part], np.concatenate(costs[part]), lengths, columns).labels, lengths
        )
    return paths


def _every_spectrum(
    paths: Sequence[np.ndarray], recordings: Sequence[Recording], stack: int
) -> list[np.ndarray]:
    return [path.repeat(stack)[: len(r.spectra)] for path, r in zip(paths, recordings, strict=True)]


def in_states(path: np.ndarray) -> np.ndarray:
    """Each unit's frames, shared evenly among its states."""
    if path[0] == NO_LABEL:
        return path
    spans = np.diff([0, *np.flatnonzero(np.diff(path)) + 1, len(path)])
    return STATES * path + STATES * positions(spans) // spans.repeat(spans)
