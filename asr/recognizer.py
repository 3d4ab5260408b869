"""The Python face: `Recognizer.load(...).decode(...)`, and `train(...)`."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from asr.acoustic import DEFAULT_BACKEND
from asr.acoustic.scorer import Options
from asr.corpus.inputs import Frames, Input, Sound, Source, gather, of_kind
from asr.corpus.utterance import Utterance
from asr.errors import AsrError
from asr.formats.text import StrPath
from asr.models.file import load_model, save_model
from asr.models.model import Model
from asr.parallel import Workers, shards_of
from asr.pipeline.decoder import DecodeOptions, Decoder
from asr.pipeline.results import Result
from asr.pipeline.stream import Stream
from asr.pipeline.transcriber import Transcriber
from asr.progress import progress

if TYPE_CHECKING:
    from asr.pipeline.alignment import Alignment
    from asr.training.plan import Fit

Data = StrPath | Iterable[Source]


class Recognizer:
    """A model with a grammar, or with a `graph` folder as `asr graph` writes it."""

    def __init__(
        self,
        model: Model,
        grammar: StrPath | None = None,
        *,
        engine: str = "viterbi",
        graph: StrPath | None = None,
    ) -> None:
        if grammar and graph:
            raise AsrError("a graph folder has its own grammar; give one or the other")
        self.model = model
        self.decoder = (
            Decoder.of_folder(graph, model, engine) if graph else Decoder.of(model, grammar, engine)
        )
        self._patient = bool(graph) or grammar not in (None, "one-word", "word-loop", "bigram")

    @classmethod
    def load(
        cls,
        path: StrPath | None = None,
        grammar: StrPath | None = None,
        *,
        engine: str = "viterbi",
        graph: StrPath | None = None,
    ) -> "Recognizer":
        """Without a path, the built-in digit model."""
        return cls(load_model(path), grammar, engine=engine, graph=graph)

    def save(self, path: StrPath) -> None:
        save_model(self.model, path)

    def decode(
        self,
        source: Source | np.ndarray,
        rate: int | None = None,
        *,
        reject: bool = True,
        threshold: float | None = None,
        nbest: int = 0,
    ) -> Result:
        """One file, or an array of samples with their `rate`. Bad input raises `AsrError`."""
        items = gather([self._as_source(source, rate)])
        if len(items) != 1:
            raise AsrError(f"{source} holds {len(items)} utterances; use decode_all")
        [result] = self._decoder(DecodeOptions(reject, threshold, nbest))(items)
        if result.status == "error":
            raise AsrError(result.reason)
        return result

    def decode_all(
        self,
        data: Data,
        *,
        reject: bool = True,
        threshold: float | None = None,
        nbest: int = 0,
        adapt: bool = False,
        jobs: int | None = 1,
        scheduler: str | None = None,
    ) -> list[Result]:
        """A result for every utterance, in order; bad input gets the status `error`."""
        wanted, workers = DecodeOptions(reject, threshold, nbest), Workers(jobs, scheduler)
        return list(self.results(_inputs(data), wanted, workers, adapt))

    def results(
        self, items: Sequence[Input], wanted: DecodeOptions, workers: Workers, adapt: bool = False
    ) -> Iterator[Result]:
        """As `decode_all`, but each as soon as it is ready."""
        if adapt:
            yield from self._adapted_results(items, wanted, workers)
            return
        shards = shards_of(items)
        for results in progress(
            workers.map(self._decoder(wanted), shards), "Decoding", len(shards)
        ):
            yield from results

    def stream(self, rate: int, *, reject: bool = True, threshold: float | None = None) -> Stream:
        return self._decoder(DecodeOptions(reject, threshold)).stream(rate)

    def align(self, source: Source | np.ndarray, text: str, rate: int | None = None) -> "Alignment":
        """Word and phone times. If the text does not fit, the result's `problem` says why."""
        from asr.formats.transcripts import split_words
        from asr.pipeline.alignment import align_inputs

        items = gather([self._as_source(source, rate)])
        if len(items) != 1:
            raise AsrError(f"{source} holds {len(items)} utterances; align one at a time")
        [alignment] = align_inputs(self.model, [(items[0], split_words(text))])
        if not alignment.seconds:
            raise AsrError(alignment.problem)
        return alignment

    def adapt(self, data: Data, *, seed: int = 0) -> "Recognizer":
        """A recognizer with the same grammar, fitted to these transcribed recordings."""
        from copy import copy

        from asr.frontend.audio import audio_info
        from asr.pipeline.alignment import check_vocabulary
        from asr.pipeline.scoring import check_rate
        from asr.training.adaptation import adapt_model
        from asr.training.recordings import read_recordings

        utterances = of_kind(_inputs(data), Utterance, "adaptation needs audio with transcripts")
        check_vocabulary(self.model, [utterance.words or () for utterance in utterances])
        for path in {utterance.path for utterance in utterances}:
            check_rate(self.model, audio_info(path).rate, path)
        recordings = read_recordings(utterances, self.model.listener.rate, Workers())
        adapted = copy(self)
        adapted.model = adapt_model(
            self.model, recordings, Options(seed, threads=Workers(None).cores)
        )
        return adapted

    def _decoder(self, wanted: DecodeOptions) -> Transcriber:
        return Transcriber(self.model, self.decoder, wanted, self._patient)

    def _adapted_results(
        self, items: Sequence[Input], wanted: DecodeOptions, workers: Workers
    ) -> list[Result]:
        from asr.training.speaker_decoding import decode_speaker

        speakers = defaultdict(list)
        for at, item in enumerate(items):
            speakers[getattr(item, "speaker", None)].append(at)
        shards = [[items[at] for at in own] for own in speakers.values()]
        done = workers.map(partial(decode_speaker, self._decoder(wanted)), shards)
        results: dict[int, Result] = {}
        for found, own in zip(
            progress(done, "Adapting", len(shards)), speakers.values(), strict=True
        ):
            results.update(zip(own, found, strict=True))
        return [results[at] for at in range(len(items))]

    def _as_source(self, source: Source | np.ndarray, rate: int | None) -> Source:
        if not isinstance(source, np.ndarray | list):
            return source
        source = np.asarray(source)
        if rate is not None:
            return Sound("samples", source, rate)
        if source.ndim == 2 and len(source) and not hasattr(self.model.front_end, "rate"):
            return Frames("frames", source)
        raise AsrError("samples need their rate: decode(samples, 16000)")


def train(
    data: Data,
    backend: "str | Fit" = DEFAULT_BACKEND,
    *,
    lexicon: StrPath | None = None,
    deltas: int | None = None,
    covariance: str = "diag",
    fixed_durations: bool = False,
    from_scratch: bool = False,
    large: bool = False,
    seed: int = 0,
    output: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Recognizer:
    """From a labelled frame table, or from audio with transcripts.

    `backend` is a name, or a function from `LabelledFrames` to a scorer of your own. With
    `output`, the model is saved there, and a run that was stopped goes on where it was.
    """
    from asr.training.run import Plan, run_training

    workers = Workers(jobs, scheduler)
    options = Options(seed, covariance, workers.cores)
    plan = Plan(backend, None, deltas, options, fixed_durations, workers, output, from_scratch)
    sources = [data] if isinstance(data, str | os.PathLike) else list(data)
    return Recognizer(run_training(sources, lexicon, plan, large))


def _inputs(data: Data) -> list[Input]:
    return gather([data] if isinstance(data, str | os.PathLike) else data)
