"""Recognizing audio as it arrives.

The voice detector finds where speech begins, and it or the scorer where speech pauses. At each
pause the utterance so far is decoded as a file would be. Its sentence is complete if the search
finds the same words when it is free to stop anywhere in the grammar.
"""

import time
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from asr.frontend.activity import LOOK_AHEAD, MARGIN_SECONDS, VoiceDetector
from asr.frontend.pcm import MonoChunks
from asr.frontend.samples import resample
from asr.graph.transducer import OTHER_SPEECH
from asr.models.model import Model
from asr.pipeline.audio_buffer import AudioBuffer, steps
from asr.pipeline.decoder import Decoder
from asr.pipeline.endpointing import (
    LONGEST_SECONDS,
    Endpointing,
    cut_between,
    end_of_speech,
    part_of,
)
from asr.pipeline.options import DecodeOptions
from asr.pipeline.rejection import judged
from asr.pipeline.results import Result
from asr.pipeline.scoring import Scored, check_rate

LONGEST_SENTENCE_SECONDS = 120  # an unfinished sentence may go on for so long
HOPELESS = 0.01  # speech that begins no sentence with more confidence than this is not waited on
CONTEXT_SECONDS = 1.5  # what the scorer gets to find a pause, and before a cut between words
ONSET_SECONDS = 0.2  # that the scorer may need to tell a word's beginning from noise
# Other people's talk leaves no pause, so the search also looks for the end: this often, and less
# often as the utterance grows, which keeps the work in proportion to the audio.
LOOK_SECONDS, LOOK_GROWTH = 0.6, 0.25
PARTIAL_SHARE = 0.1  # of a core, that partial results may take
_UNJUDGED = DecodeOptions(reject=False)


class Stream:
    """Results are numbered from 0, and their times count from the start of the stream."""

    def __init__(
        self,
        model: Model,
        decoder: Decoder,
        rate: int,
        options: DecodeOptions,
        endpointing: Endpointing,
    ) -> None:
        check_rate(model, rate, "the stream")
        self.model, self.decoder, self.rate = model, decoder, int(rate)
        self._threshold = options.least_confidence(decoder.calibration)
        self._pause = steps(endpointing.pause)
        self._wait = max(steps(endpointing.wait), self._pause)
        self._timeout = steps(endpointing.timeout) if endpointing.timeout else np.inf
        self._reset()

    def _reset(self) -> None:
        self._detector, self._mono, self._count = VoiceDetector(self.rate), MonoChunks(), 0
        self._audio = AudioBuffer(self.rate, self._detector.step)
        # All times are in the detector's steps.
        self._now = self._ended = self._last_event = self._onset = 0
        self._detected = self._heard = 0  # the end of speech, by the detector and by the scorer
        self._under_way, self._start, self._context = False, 0, 0
        self._partial: Result | None = None
        self._next_check = self._next_look = self._next_cut = self._next_partial = 0
        self._paused_at, self._give_up = 0, self._wait

    def feed(self, chunk: bytes | ArrayLike) -> list[Result]:
        """Takes samples, or 16-bit little-endian mono PCM. Returns the utterances that ended."""
        samples, finals = self._mono(chunk), list[Result]()
        for at in range(0, len(samples), 10 * self.rate):
            self._audio.append(block := samples[at : at + 10 * self.rate])
            finals += filter(None, map(self._advance, self._detector.feed(block)))
            self._audio.forget(self._needed())
        return finals

    def partial(self) -> Result | None:
        """The best guess at the utterance under way; None between utterances."""
        if not self._under_way:
            return None
        if self._now >= self._next_partial:
            began = time.thread_time()
            self._partial = self._decode(self.decoder.of_prefixes, self._utterance())
            self._next_partial = self._now + steps((time.thread_time() - began) / PARTIAL_SHARE)
        return self._partial

    def finish(self) -> list[Result]:
        """Ends the stream, and with it any utterance under way. It may then be fed afresh."""
        finals = [*filter(None, map(self._advance, self._detector.finish()))]
        if self._under_way:
            self._now += LOOK_AHEAD
            finals += filter(None, [self._look(last=True)])
        self._reset()
        return finals

    def _advance(self, is_speech: bool) -> Result | None:
        self._now += 1
        if is_speech:
            self._onset = self._onset if self._detected == self._now - 1 else self._now
            self._detected = self._now
        if not self._under_way:
            if self._now - self._last_event >= self._timeout:
                return self._final(Result("", "no-input"))
            if is_speech:
                self._begin(max(self._now - 1 - steps(MARGIN_SECONDS), self._ended))
            return None
        if self._now >= self._next_cut:
            return self._cut()
        resumes = is_speech and self._onset <= self._heard + self._pause
        if self._now < self._next_check or (
            resumes and self._now - self._onset < steps(ONSET_SECONDS)
        ):
            return None
        if self._now < self._next_look and self._now + LOOK_AHEAD - self._detected < self._pause:
            self._check_for_pause()
        is_due = self._now >= self._next_look and self._quiet < self._pause
        result = self._look() if is_due or self._quiet >= self._awaited else None
        self._next_check = self._now + min(max(self._awaited - self._quiet, 2), self._pause)
        return result

    def _begin(self, start: int, context: int = 0) -> None:
        self._under_way, self._start, self._context = True, start, context
        self._heard, self._paused_at, self._next_partial = self._now, 0, 0
        self._next_check = self._now + self._pause
        self._next_look = self._now + 2 * steps(LOOK_SECONDS)
        self._next_cut = start + steps(LONGEST_SECONDS)

    @property
    def _quiet(self) -> int:
        """The steps since speech ended, by whichever heard its end first."""
        return max(self._now + LOOK_AHEAD - self._detected, self._now - self._heard)

    @property
    def _awaited(self) -> int:
        """The silence that calls for a search: a pause, unless this one has had its search."""
        return self._give_up if self._now - self._quiet < self._paused_at else self._pause

    def _check_for_pause(self) -> None:
        first = max(self._now - steps(CONTEXT_SECONDS), self._start)
        self._listen(first, self._score(first))

    def _listen(self, first: int, scored: Scored) -> None:
        if end := end_of_speech(self.decoder, scored.costs):
            self._heard = first + steps(end)

    def _look(self, last: bool = False) -> Result | None:
        """Ends the utterance if its sentence is complete, or if this is its `last` chance."""
        scored = self._utterance()
        self._listen(self._start, scored)
        interval = max(steps(LOOK_SECONDS), round(LOOK_GROWTH * (self._now - self._start)))
        self._next_look, paused = self._now + interval, last or self._quiet >= self._pause
        beginning = self._decode(self.decoder.of_prefixes, scored)
        after = self._now - self._audio.step_at(beginning.words[-1].end) if beginning.words else 0
        if not paused and (after < 2 * self._pause or OTHER_SPEECH in self.decoder.words):
            return None  # what follows the last word may belong to the sentence
        if not beginning.words and self._likely(beginning):  # a noise, and no speech at all
            self._end()
            return None
        result = self._decode(self.decoder, scored)
        agreed = paused and result.text == beginning.text
        complete = bool(result.words) and (agreed or self._likely(result))
        if complete and result.confidence >= self._threshold:
            return self._final(result)
        if not paused:
            return None
        hopeless = complete or (self._threshold and beginning.confidence < HOPELESS)
        self._give_up = min(2 * self._pause, self._wait) if hopeless else self._wait
        self._paused_at = self._now
        return self._final(result) if last or self._quiet >= self._give_up else None

    def _likely(self, result: Result) -> bool:
        return result.confidence >= self.decoder.calibration.threshold

    def _cut(self) -> Result | None:
        """Ends an overlong utterance between two of its words, and begins the next there."""
        scored, (start, end) = self._utterance(), map(self._audio.seconds, (self._start, self._now))
        beginning = self._decode(self.decoder.of_prefixes, scored)
        if (cut := cut_between(self.decoder, beginning.words, start, end)) is None:
            if beginning.confidence < HOPELESS or end - start >= LONGEST_SENTENCE_SECONDS:
                return self._final(self._decode(self.decoder, scored))
            self._next_cut += steps(LONGEST_SECONDS)
            return None
        before = part_of(scored, 0, cut - start, self.decoder.frame_seconds)
        result = self._final(self._decode(self.decoder, before))
        self._begin(self._audio.step_at(cut), steps(CONTEXT_SECONDS))
        return result

    def _final(self, result: Result) -> Result:
        if result.status == "no-path":  # a sound too short for a sentence is no failure here
            result = Result("", "rejected")
        self._end()
        self._last_event, self._count = self._now, self._count + 1
        return replace(judged(result, self._threshold), id=str(self._count - 1))

    def _end(self) -> None:
        """Some of the pause leads in to the next utterance."""
        self._under_way, self._ended = False, self._now - min(self._quiet, self._pause) // 2

    def _utterance(self) -> Scored:
        scored, lead = self._score(self._start - self._context), self._audio.seconds(self._context)
        return part_of(scored, lead, scored.seconds[0], self.decoder.frame_seconds)

    def _score(self, start: int) -> Scored:
        samples = self._audio.between(start, self._now + LOOK_AHEAD)
        return self.decoder.score(self.model, [resample(samples, self.rate, self.model.rate)])

    def _decode(self, decoder: Decoder, scored: Scored) -> Result:
        [result] = decoder.results([str(self._count)], scored, _UNJUDGED)
        return result.retimed(lambda seconds: seconds + self._audio.seconds(self._start))

    def _needed(self) -> int:
        """No utterance can include earlier audio any more."""
        return self._start - self._context if self._under_way else self._now - steps(MARGIN_SECONDS)
