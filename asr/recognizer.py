"""The Python face: `Recognizer.load(...).decode(...)`, and `train(...)`."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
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
from asr.models.vocabulary import Vocabulary
from asr.parallel import Workers
from asr.pipeline.decoder import Decoder
from asr.pipeline.endpointing import Endpointing
from asr.pipeline.options import DecodeOptions
from asr.pipeline.results import Result
from asr.pipeline.transcriber import Transcriber
from asr.progress import progress

if TYPE_CHECKING:
    from asr.graph.grammar import Lists
    from asr.pipeline.alignment import Alignment
    from asr.pipeline.spotting.spotter import Hit, Spotter
    from asr.pipeline.spotting.wake import WakeStream
    from asr.pipeline.stream import Stream
    from asr.training.plan import Fit

Data = StrPath | Iterable[Source]


class Recognizer:
    """A model with a grammar, or with a `graph` folder as `asr graph` writes it."""

    def __init__(
        self,
        model: Model,
        grammar: StrPath | None = None,
        *,
        lexicon: StrPath | None = None,
        lists: "Lists | None" = None,
        engine: str = "viterbi",
        graph: StrPath | None = None,
    ) -> None:
        if graph and (grammar or lexicon or lists):
            raise AsrError("a graph folder has its own grammar and lexicon; give one or the other")
        self.vocabulary, self.grammar = Vocabulary.of(model, lexicon), grammar
        self._lists = dict(lists or {})
        self.decoder = (
            Decoder.of_folder(graph, model, engine)
            if graph
            else Decoder.of(self.vocabulary, grammar, engine, lists)
        )

    @classmethod
    def load(
        cls,
        path: StrPath | None = None,
        grammar: StrPath | None = None,
        *,
        lexicon: StrPath | None = None,
        lists: "Lists | None" = None,
        engine: str = "viterbi",
        graph: StrPath | None = None,
    ) -> "Recognizer":
        """Without a path, the built-in English model."""
        model = load_model(path)
        return cls(model, grammar, lexicon=lexicon, lists=lists, engine=engine, graph=graph)

    @property
    def model(self) -> Model:
        return self.vocabulary.model

    def with_grammar(
        self, grammar: StrPath | None, *, lists: "Lists | None" = None
    ) -> "Recognizer":
        """Another recognizer, which shares this one's model and lexicon."""
        other = copy(self)
        other.grammar, other._lists = grammar, dict(lists or {})
        other.decoder = Decoder.of(self.vocabulary, grammar, self.decoder.engine.name, lists)
        return other

    def with_lists(self, lists: "Lists") -> "Recognizer":
        """Another recognizer of the same grammar, in which these lists have other phrases."""
        return self.with_grammar(self.grammar, lists=self._lists | dict(lists))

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
        item = self._one_input(source, rate, "use decode_all")
        [result] = self._transcriber(DecodeOptions(reject, threshold, nbest))([item])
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
        options, workers = DecodeOptions(reject, threshold, nbest), Workers(jobs, scheduler)
        return list(self.results(_inputs(data), options, workers, adapt))

    def results(
        self, items: Sequence[Input], options: DecodeOptions, workers: Workers, adapt: bool = False
    ) -> Iterator[Result]:
        """As `decode_all`, but each as soon as it is ready."""
        if adapt:
            yield from self._adapted_results(items, options, workers)
        else:
            yield from workers.results(self._transcriber(options), items, "Decoding")

    def stream(
        self,
        rate: int,
        *,
        reject: bool = True,
        threshold: float | None = None,
        pause: float = Endpointing.pause,
        wait: float = Endpointing.wait,
        timeout: float | None = None,
        wake: str | Iterable[str] | None = None,
        sensitivity: float = 0.5,
    ) -> "Stream | WakeStream":
        """A `pause` ends a complete sentence, and the longer `wait` one that is not.

        With `wake`, a command counts only after that phrase, or after one of those phrases.
        """
        from asr.pipeline.stream import Stream

        stream = partial(Stream, self.model, self.decoder, rate, DecodeOptions(reject, threshold))
        if wake is None:
            return stream(Endpointing(pause, wait, timeout))
        from asr.pipeline.spotting.wake import TIMEOUT_SECONDS, WakeStream

        endpointing = Endpointing(pause, wait, TIMEOUT_SECONDS if timeout is None else timeout)
        spotting = self.spotter(wake, sensitivity=sensitivity).stream(rate)
        return WakeStream(spotting, partial(stream, endpointing))

    def spotter(self, phrases: str | Iterable[str], *, sensitivity: float = 0.5) -> "Spotter":
        """Finds these phrases in running speech. The grammar plays no part."""
        from asr.pipeline.spotting.spotter import Spotter

        return Spotter(self.vocabulary, phrases, sensitivity)

    def spot(
        self,
        source: Source | np.ndarray,
        phrases: str | Iterable[str],
        rate: int | None = None,
        *,
        sensitivity: float = 0.5,
    ) -> "list[Hit]":
        """In one file of any length, or in an array of samples with their `rate`."""
        item = self._one_input(source, rate, "spot in one at a time")
        return list(self.spotter(phrases, sensitivity=sensitivity).hits(item))

    def align(self, source: Source | np.ndarray, text: str, rate: int | None = None) -> "Alignment":
        """Word and phone times. If the text does not fit, the result's `problem` says why."""
        from asr.formats.words import split_words
        from asr.pipeline.alignment import align_inputs

        item = self._one_input(source, rate, "align one at a time")
        [alignment] = align_inputs(self.vocabulary, [(item, split_words(text))])
        if not alignment.seconds:
            raise AsrError(alignment.problem)
        return alignment

    def adapt(self, data: Data, *, seed: int = 0) -> "Recognizer":
        """A recognizer with the same grammar, fitted to these transcribed recordings."""
        from asr.corpus.references import check_transcripts
        from asr.frontend.audio import audio_info
        from asr.pipeline.scoring import check_rate
        from asr.training.adaptation import adapt_model
        from asr.training.recordings import audio_front_end, read_recordings

        utterances = of_kind(_inputs(data), Utterance, "adaptation needs audio with transcripts")
        check_transcripts(utterances)
        self.vocabulary.check(word for utterance in utterances for word in utterance.words or ())
        for path in {utterance.path for utterance in utterances}:
            check_rate(self.model, audio_info(path).rate, path)
        recordings = read_recordings(utterances, audio_front_end(self.model), Workers())
        model = adapt_model(self.vocabulary, recordings, Options(seed, threads=Workers(None).cores))
        adapted = copy(self)
        adapted.vocabulary = replace(self.vocabulary, model=model)
        return adapted

    def _transcriber(self, options: DecodeOptions) -> Transcriber:
        return Transcriber(self.model, self.decoder, options)

    def _adapted_results(
        self, items: Sequence[Input], options: DecodeOptions, workers: Workers
    ) -> list[Result]:
        from asr.training.speaker_decoding import decode_speaker

        speakers = defaultdict(list)
        for at, item in enumerate(items):
            speakers[getattr(item, "speaker", None)].append(at)
        shards = [[items[at] for at in own] for own in speakers.values()]
        job = partial(decode_speaker, self.vocabulary, self._transcriber(options))
        done = progress(workers.map(job, shards), "Adapting", len(shards))
        results: dict[int, Result] = {}
        for found, own in zip(done, speakers.values(), strict=True):
            results.update(zip(own, found, strict=True))
        return [results[at] for at in range(len(items))]

    def _one_input(self, source: Source | np.ndarray, rate: int | None, remedy: str) -> Input:
        if isinstance(source, str | os.PathLike | Input):
            if len(items := gather([source])) != 1:
                raise AsrError(f"{source} holds {len(items)} utterances; {remedy}")
            return items[0]
        if rate is not None:
            return Sound("samples", source, rate)
        if self.model.front_end.rate is None and np.ndim(source) == 2 and len(source):
            return Frames("frames", np.asarray(source))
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
    large: bool | None = None,
    seed: int = 0,
    output: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Recognizer:
    """From a labelled frame table, or from audio with transcripts.

    `backend` is a name, or a function from `LabelledFrames` to a scorer of your own. With
    `output`, the model is saved there, and a run that was stopped goes on where it was. `large`
    says whether the scorer reads the encoder's frames; by default `mlp` does, on audio.
    """
    from asr.training.run import Plan, run_training

    workers = Workers(jobs, scheduler)
    options = Options(seed, covariance, workers.cores)
    plan = Plan(backend, None, deltas, options, fixed_durations, workers, output, from_scratch)
    sources = [data] if isinstance(data, str | os.PathLike) else list(data)
    return Recognizer(run_training(sources, lexicon, plan, large))


def _inputs(data: Data) -> list[Input]:
    return gather([data] if isinstance(data, str | os.PathLike) else data)
