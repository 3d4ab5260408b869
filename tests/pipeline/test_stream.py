"""Live audio and long recordings."""

import json
import tracemalloc
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import soundfile

import asr
from asr.frontend import activity

RATE, SAMPLES = 16_000, Path(__file__).parents[2] / "data/samples"
NAMES = ["seven", "four-one-five", "three", "nine-two-six-zero-eight"]
TEXTS = [name.replace("-", " ").upper() for name in NAMES]


def hiss(seconds):
    return (10 * np.random.default_rng(0).normal(size=round(RATE * seconds))).astype(np.int16)


def spoken(names, pause):
    clips = [soundfile.read(SAMPLES / f"{name}.wav", dtype="int16")[0] for name in names]
    return np.concatenate([*(part for clip in clips for part in (hiss(pause), clip)), hiss(pause)])


def listen(recognizer, content, size):
    stream = recognizer.stream(RATE)
    chunks = (content[at : at + size] for at in range(0, len(content), size))
    return [result for chunk in chunks for result in stream.feed(chunk)] + stream.finish()


@pytest.fixture(scope="module")
def recognizer():
    return asr.Recognizer.load()


@pytest.fixture(scope="module")
def talk():
    return spoken(NAMES, 1.0)


@pytest.fixture(scope="module")
def tight(recognizer):
    """Each sample from its first word to its last."""
    clips = {name: spoken([name], 0) for name in NAMES}
    words = {name: recognizer.decode(clip, RATE).words for name, clip in clips.items()}
    return {
        name: clips[name][round(RATE * own[0].start) : round(RATE * own[-1].end)]
        for name, own in words.items()
    }


@pytest.fixture
def fooled_detector(monkeypatch):
    """As in a clatter of dishes, it takes everything for speech."""
    monkeypatch.setattr(activity, "SPEECH_FROM", -1)
    monkeypatch.setattr(activity, "SPEECH_UNTIL", -1)


def with_rule(recognizer, folder, rule):
    (folder / "g").write_text(f"#JSGF V1.0; grammar g; public <s> = {rule};")
    return recognizer.with_grammar(folder / "g")


def test_chunk_size_never_changes_the_result(recognizer, talk):
    whole = listen(recognizer, talk, len(talk))
    assert [(result.id, result.text) for result in whole] == list(zip("0123", TEXTS, strict=True))
    for content, size in ((talk, 37), (talk / 2**15, 4000), (talk.tobytes(), 333)):
        assert listen(recognizer, content, size) == whole


def test_times_are_those_of_decoding_the_file(recognizer, talk):
    live = [word for result in listen(recognizer, talk, 800) for word in result.words]
    for ours, theirs in zip(live, recognizer.decode(talk, RATE).words, strict=True):
        assert ours[:3] == pytest.approx(theirs[:3], abs=0.15)


def test_results_come_soon_after_the_speech_ends(recognizer, talk):
    stream, delays, guesses = recognizer.stream(RATE), [], set()
    for at in range(0, len(talk), 160):
        now = (at + 160) / RATE
        delays += [now - result.words[-1].end for result in stream.feed(talk[at : at + 160])]
        if at % 3200 == 0:
            guesses.add(guess.text if (guess := stream.partial()) else None)
    assert len(delays) == 4
    assert max(delays) <= 0.6
    assert {None, "FOUR", "NINE TWO"} <= guesses


@pytest.mark.parametrize("reject", [True, False])
def test_noise_that_passes_for_speech_delays_nothing(recognizer, fooled_detector, reject):
    stream, sound, texts = recognizer.stream(RATE, reject=reject), spoken(NAMES, 3.0), []
    for at in range(0, len(sound), 160):
        for result in stream.feed(sound[at : at + 160]):
            texts.append(result.text)
            assert (at + 160) / RATE - result.words[-1].end <= 0.5
    assert texts + stream.finish() == TEXTS


@pytest.mark.parametrize("lead", [0.5, 0.74, 0.98])
def test_a_complete_sentence_may_go_on(recognizer, tight, tmp_path, lead):
    """The S of SEVEN sounds like noise until its vowel comes."""
    own = with_rule(recognizer, tmp_path, "four one five [seven [three]]")
    parts = [hiss(lead), tight[NAMES[1]], hiss(0.3), tight["seven"], hiss(0.3), tight["three"]]
    results = listen(own, np.concatenate([*parts, hiss(1)]), 800)
    assert [result.text for result in results] == ["FOUR ONE FIVE SEVEN THREE"]


def test_noise_that_passes_for_speech_does_not_hold_off_the_timeout(recognizer, fooled_detector):
    results = recognizer.stream(RATE, timeout=2).feed(hiss(3))
    assert [result.status for result in results] == ["no-input"]


def test_other_speech_at_the_end_of_a_sentence_is_heard_out(recognizer, tight, tmp_path):
    own = with_rule(recognizer, tmp_path, "four one five <GARBAGE>")
    sound = np.concatenate([hiss(0.5), tight[NAMES[1]], *[tight[NAMES[3]]] * 3, hiss(1)])
    assert [result.text for result in listen(own, sound, 800)] == ["FOUR ONE FIVE"]


def test_finishing_ends_the_utterance_under_way(recognizer):
    stream = recognizer.stream(RATE)
    assert stream.feed(spoken(["seven"], 0)) == []
    assert [result.text for result in stream.finish()] == ["SEVEN"]
    assert stream.finish() == []


def test_finishing_resets_everything(recognizer, talk):
    stream = recognizer.stream(RATE)
    first = stream.feed(talk.tobytes() + b"\1") + stream.finish()
    assert stream.feed(talk.tolist()) + stream.finish() == first


@pytest.mark.parametrize("chunk", ["text", None, [[[1]]], [float("nan")]])
def test_what_is_no_audio_raises(recognizer, chunk):
    with pytest.raises(asr.AsrError):
        recognizer.stream(RATE).feed(chunk)


@pytest.mark.parametrize("settings", [{"pause": 0}, {"wait": 99}, {"timeout": -1}, {"pause": "1"}])
def test_unusable_settings_raise(recognizer, settings):
    with pytest.raises(asr.AsrError, match="seconds"):
        recognizer.stream(RATE, **settings)


def test_the_pause_the_wait_and_the_timeout_can_be_set(recognizer, tmp_path):
    def heard(recognizer, **settings):
        stream, sound = recognizer.stream(RATE, **settings), spoken(NAMES[::2], 1.0)
        return [
            r.text or r.status for r in stream.feed(np.append(sound, hiss(3))) + stream.finish()
        ]

    (tmp_path / "g").write_text("seven three")
    assert heard(recognizer) == ["SEVEN", "THREE"]
    assert heard(recognizer, pause=2) == ["SEVEN THREE"]
    assert heard(recognizer, timeout=3) == ["SEVEN", "THREE", "no-input"]
    assert heard(recognizer.with_grammar(tmp_path / "g")) == ["SEVEN THREE"]
    assert heard(recognizer.with_grammar(tmp_path / "g"), wait=0.5) == ["rejected"] * 2


def test_a_stream_in_loud_noise_hears_every_utterance(recognizer, talk):
    noise = np.random.default_rng(0).normal(0, talk[abs(talk) > 100].std() / 10**0.25, len(talk))
    results = listen(recognizer, (talk + noise) / 2**15, 800)
    assert [result.text for result in results] == TEXTS


def test_the_length_of_a_recording_does_not_change_its_words(recognizer, talk):
    noise, results = np.random.default_rng(0).normal(0, 500, 70 * RATE), []
    noise[5 * RATE :][: len(talk)] += talk
    for seconds in (20, 29, 31, 70):
        results.append(recognizer.decode(noise[: seconds * RATE] / 2**15, RATE))
    assert results[0].text == " ".join(TEXTS)
    assert all(result == results[1] for result in results[2:])
    assert {result.text for result in results} == {results[0].text}
    assert results[0].words[0].start == pytest.approx(6.2, abs=0.2)


def test_utterances_far_apart_keep_their_own_costs_and_confidences(recognizer):
    result = recognizer.with_grammar("one-word").decode(spoken(NAMES[:3], 3), RATE)
    assert [part.text for part in result.utterances] == ["SEVEN", "THREE"] == result.text.split()
    assert result.cost == pytest.approx(sum(part.cost for part in result.utterances), abs=0.01)
    assert result.confidence <= min(part.confidence for part in result.utterances)


def test_silence_and_empty_chunks_give_nothing(recognizer):
    stream = recognizer.stream(RATE)
    for chunk in (b"", np.empty(0), np.zeros(3 * RATE), b"\0"):
        assert stream.feed(chunk) == []
    assert stream.finish() == []
    assert not any(result.words for result in listen(recognizer, hiss(5), 800))


def test_the_quiet_after_an_utterance_is_no_second_one(recognizer):
    """A room that grows quieter must not make the end of the last utterance seem loud."""
    stream = recognizer.stream(RATE, reject=False)
    sound = np.concatenate([spoken(["seven"], 0.3), hiss(0.2), hiss(3) // 8])
    assert [result.text for result in stream.feed(sound) + stream.finish()] == ["SEVEN"]


def test_a_bang_does_not_hide_the_quiet_words_after_it(recognizer):
    bang = 3000 * hiss(0.05).astype(float) / 4
    sound = np.concatenate([hiss(1) / 10, bang, spoken(["seven"], 0.6) / 10]) / 2**15
    assert [r.text for r in listen(recognizer, sound, 800) if r.words] == ["SEVEN"]


def test_times_are_plain_numbers(recognizer, talk):
    words = [word for result in listen(recognizer, talk, 800) for word in result.words]
    assert {type(time) for word in words for time in (word.start, word.end)} == {float}


def test_a_pause_within_a_sentence_of_the_grammar_is_waited_out(tmp_path):
    (tmp_path / "g").write_text("#JSGF V1.0; grammar g; public <pin> = seven three;")
    results = listen(asr.Recognizer.load(None, tmp_path / "g"), spoken(NAMES[::2], 0.4), 800)
    assert [result.text for result in results] == ["SEVEN THREE"]


def test_a_long_file_gives_timed_words_in_memory_that_does_not_grow(recognizer, talk, tmp_path):
    peaks = []
    for repeats in (3, 9):
        soundfile.write(tmp_path / "long.flac", np.tile(talk, repeats), RATE)
        tracemalloc.start()
        result = recognizer.decode(tmp_path / "long.flac")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert result.text == " ".join(TEXTS * repeats)
        rounds = [int(word.start * RATE / len(talk)) for word in result.words]
        assert rounds == [*np.arange(10 * repeats) // 10]
    assert peaks[1] < 1.3 * peaks[0]


def test_long_speech_without_pauses(recognizer):
    result = recognizer.decode(spoken(["four-one-five"] * 24, 0), RATE)
    assert result.text == " ".join(["FOUR ONE FIVE"] * 24)


@pytest.mark.parametrize("first", [0, 2])
def test_speech_that_never_pauses_is_cut_between_words(recognizer, tight, first):
    order = [*range(first, 4), *[0, 1, 2, 3] * 9]
    result = recognizer.decode(np.concatenate([tight[NAMES[n]] for n in order]), RATE, reject=False)
    assert result.text == " ".join(TEXTS[n] for n in order)
    assert len(result.utterances) > 1
    assert all(a.end <= b.start for a, b in pairwise(result.words))


@pytest.mark.parametrize("rule", ["(four one five)+", "four one five " * 36])
def test_only_whole_sentences_are_cut_off(recognizer, tight, tmp_path, rule):
    sound = np.tile(tight["four-one-five"], 36)
    assert len(sound) > 32 * RATE
    result = with_rule(recognizer, tmp_path, rule).decode(sound, RATE)
    assert result.text == " ".join(["FOUR ONE FIVE"] * 36)


@pytest.mark.parametrize("repeats", [1, 2, 14])
def test_a_recording_of_any_length_keeps_what_follows_a_pause(recognizer, tight, tmp_path, repeats):
    own = with_rule(recognizer, tmp_path, "four one five [seven]")
    sentence = np.concatenate([hiss(1.2), tight["four-one-five"], hiss(0.7), tight["seven"]])
    result = own.decode(np.append(np.tile(sentence, repeats), hiss(1)), RATE)
    assert result.text == " ".join(["FOUR ONE FIVE SEVEN"] * repeats)


def test_a_word_too_many_after_a_pause_is_still_rejected(recognizer, tmp_path):
    own = with_rule(recognizer, tmp_path, "four one five")
    assert own.decode(spoken(["four-one-five", "seven"], 1.0), RATE).status == "rejected"


def test_listening_to_standard_input(cli, talk):
    lines = cli("listen -", stdin=talk.tobytes()).stdout.splitlines()
    assert lines == [f"{number}\t{text}" for number, text in enumerate(TEXTS)]
    stop = soundfile.read("commands-test/stop/stop-1.wav", dtype="int16")[0].tobytes()
    line = "listen - -m commands.model --rate 8000 --format json"
    assert json.loads(cli(line, stdin=stop).stdout)["text"] == "STOP"
    assert cli("listen -", stdin=b"").stdout == ""
