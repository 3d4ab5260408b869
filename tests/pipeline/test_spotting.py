import itertools
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

import asr
from asr.pipeline.spotting import phrases as search
from asr.pipeline.spotting.regressors import regressors
from asr.pipeline.spotting.windows import Window, Windows

DATA, RATE = Path(__file__).parents[2] / "data", 16000
TIMER = soundfile.read(DATA / "voice/timer.wav", dtype="float32")[0]
DIGITS = soundfile.read(DATA / "samples/nine-two-six-zero-eight.wav", dtype="float32")[0]
COMMAND = "SET A TIMER FOR TWENTY FIVE MINUTES"


def hiss(seconds):
    return np.random.default_rng(0).normal(0, 2e-4, int(seconds * RATE)).astype(np.float32)


def fed(stream, samples, size=1600):
    chunks = (samples[at : at + size] for at in range(0, len(samples), size))
    return [found for chunk in chunks for found in stream.feed(chunk)] + stream.finish()


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    grammar = tmp_path_factory.mktemp("spotting") / "timer.jsgf"
    grammar.write_text(
        "import <numbers.*>; public <timer> = set a timer for <number:1..99> {n=} minutes;"
    )
    return asr.Recognizer.load(grammar=grammar)


@pytest.fixture(scope="module")
def words(english):
    return english.align(TIMER, f"computer {COMMAND}", RATE).words


@pytest.fixture(scope="module")
def parts(words):
    """The wake word and the command, each without the pause between them."""
    return TIMER[: int(words[0].end * RATE)], TIMER[int(words[1].start * RATE) :]


def test_phrases_are_found_where_alignment_puts_them(english, words):
    hits = english.spot(TIMER, ["Computer!", "twenty  five minutes", "open the window"], RATE)
    assert [hit.keyword for hit in hits] == ["Computer!", "twenty five minutes"]
    expected = [words[0].start, words[0].end, words[5].start, words[7].end]
    assert [time for hit in hits for time in hit[1:3]] == pytest.approx(expected, abs=0.15)
    assert all(0.5 < hit.confidence <= 1 for hit in hits)


@pytest.mark.parametrize("word", ["yes", "no", "go", "stop"])
def test_other_speech_leaves_the_word_before_it_its_end(english, word, tmp_path):
    (tmp_path / "g").write_text(f"public <a> = {word} {{said=}} <GARBAGE>;")
    samples = soxr.resample(soundfile.read(DATA / f"commands-test/{word}/{word}-1.wav")[0], 1, 2)
    samples = np.concatenate([samples, hiss(0.5), DIGITS])
    end = english.align(samples, f"{word} nine two six zero eight", RATE).words[0].end
    slot = english.with_grammar(tmp_path / "g").decode(samples, RATE).slots["said"]
    [hit] = english.spot(samples, word, RATE)
    assert [slot.end, hit.end] == pytest.approx([end, end], abs=0.041)


def test_phrases_that_share_words_are_told_apart(english):
    phrases = ["twenty five seconds", "twenty five minutes", "forty five minutes"]
    assert [hit.keyword for hit in english.spot(TIMER, phrases, RATE)] == [phrases[1]]


@pytest.mark.parametrize("rate", [8000, 22050])
def test_chunk_size_never_changes_the_hits(english, rate):
    samples = soxr.resample(
        np.concatenate([DIGITS, TIMER, hiss(1.5), TIMER[: RATE * 2]]), RATE, rate
    )
    pcm, stream = (samples * 2**15).astype("<i2"), english.spotter("computer").stream(rate)
    whole = fed(stream, pcm, len(pcm))
    assert len(whole) == 2
    assert fed(stream, pcm, 331) == fed(stream, pcm.tobytes(), 4097) == whole


@pytest.mark.parametrize("lead", [0, 0.1, 0.2, 0.3])
def test_a_hit_comes_within_half_a_second(english, lead):
    samples = np.concatenate([DIGITS[int(lead * RATE) :], TIMER])
    stream = english.spotter("computer").stream(RATE)
    delays = [
        (at + 320) / RATE - hit.end
        for at in range(0, len(samples), 320)
        for hit in stream.feed(samples[at : at + 320])
    ]
    assert len(delays) == 1 and 0 < delays[0] < 0.5


def test_a_phrase_at_the_very_end_is_found(english, parts):
    assert len(english.spot(parts[0], "computer", RATE)) == 1
    assert english.spot(np.empty(0), "computer", RATE) == []


def test_only_speech_is_scored():
    windows = Windows(RATE, 2.0)
    samples = np.concatenate([hiss(20), TIMER, hiss(20)])
    found = [*windows.feed(samples), *windows.finish()]
    assert 19.5 < found[0].start < found[-1].start + found[-1].seconds < 21 + len(TIMER) / RATE
    for window in found:
        assert np.array_equal(
            window.samples, samples[round(window.start * RATE) :][: len(window.samples)]
        )


def test_memory_does_not_grow_with_the_recording(english, tmp_path):
    soundfile.write(path := tmp_path / "long.wav", np.concatenate([hiss(600), TIMER]), RATE)
    english.spot(TIMER, "computer", RATE)
    tracemalloc.start()
    [hit] = english.spot(path, "computer")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 600 < hit.start < 601 and peak < 600 * RATE * 4 / 2


def test_a_short_phrase_gets_a_warning_and_sensitivity_moves_it(english, caplog):
    english.spotter(["computer", "hey smart mirror"])
    assert not caplog.text
    rates = []
    for sensitivity in (0.5, 0.8):
        english.spotter("go", sensitivity=sensitivity)
        rates.append(float(caplog.messages[-1].split("about ")[1].split()[0]))
    assert "'go' is too short" in caplog.text and rates[0] < rates[1]


def test_a_higher_sensitivity_finds_more_of_what_is_said_or_nearly_said(english):
    near = ["computer", "commuter", "a time", "plenty", "any five", "minute", "fine minutes", "for"]
    few, usual, many = (
        {phrase for phrase in near if english.spot(TIMER, phrase, RATE, sensitivity=sensitivity)}
        for sensitivity in (0, 0.5, 1)
    )
    assert few <= usual <= many and few != many


@pytest.mark.parametrize(
    ("phrases", "options", "message"),
    [
        ([], {}, "from 1 to"),
        (["..."], {}, "one or more words"),
        (7, {}, "one or more words"),
        ("computer " * 12, {}, "spot a part of it"),
        ("computer", {"sensitivity": 2}, "between 0 and 1"),
    ],
)
def test_what_cannot_be_spotted(english, phrases, options, message):
    with pytest.raises(asr.AsrError, match=message):
        english.spotter(phrases, **options)


@pytest.mark.parametrize("seed", range(10))
def test_the_bound_is_that_of_brute_force(english, seed):
    phrases, labels = search.Phrases(english.vocabulary, [["GO"]]), english.model.scorer.labels
    costs = np.random.default_rng(seed).uniform(0, 5, (6, len(labels)))
    chain = [labels.index(label) for label in ("G", "G_", "OW", "OW_")]
    best = min(costs[t, chain].sum() for t in itertools.combinations_with_replacement(range(6), 4))
    limit = 4 * search.MOST_SHORTFALL / english.model.calibration.scale
    both = np.stack([costs * limit / best * change for change in (0.99, 1.01)], axis=-1)
    assert phrases.possible(both).tolist() == [True, False]


@pytest.mark.parametrize("is_first", [False, True])
def test_the_regressors_of_a_made_up_window(english, is_first):
    labels = english.model.scorer.labels
    silence = english.model.topology.silence
    path = [silence] * 3 + ["G", "G_", "OW_", "OW", "OW_", "OW_"] + ["S_"] * 3 + [silence] * 30
    columns = np.array([labels.index(label) for label in path])
    costs = np.full((len(path), len(labels)), 50.0)
    costs[np.arange(len(path)), columns] = 0
    costs[3, [labels.index("G"), labels.index("K")]] = np.log(3), 0  # G has a quarter of its spike
    found = search.Candidate(0, 0, slice(3, 9), costs, columns, None)
    row = regressors(found, Window(None, 0, 0.84, is_first, False), 7.0, 0.02)
    doubt, entropy = np.log(4), -np.dot([0.25, 0.75], np.log([0.25, 0.75]))
    fit = [doubt / 2, doubt, doubt / 4, doubt / 2, doubt, doubt / 2, np.log(3) / 2, entropy / 6]
    before = [1] * 5 if is_first else [3 / 6, 3 / 6, 3 / 25, 3 / 25, 3 / 25]
    after = [3 / 6, 3 / 6, 22 / 25, 22 / 25, 1]
    assert row == pytest.approx([7, *fit, np.log(0.5), 0, *before, *after], abs=1e-4)


@pytest.mark.parametrize(
    "phrase", ["twenty five seconds", "set a timer for tomorrow", "goodbye computer"]
)
def test_a_phrase_is_not_heard_in_a_part_of_itself(english, phrase):
    assert english.spot(TIMER, phrase, RATE) == []


def test_a_model_of_your_own(trained):
    own = asr.Recognizer.load(trained("mlp"))
    said = ["yes", "stop", "no", "go", "stop"]
    clips = [soundfile.read(DATA / f"commands-test/{word}/{word}-1.wav")[0] for word in said]
    edges = np.cumsum([len(clip) for clip in clips]) / 8000
    hits = own.spot(np.concatenate(clips), "stop", 8000)
    assert [np.searchsorted(edges, (hit.start + hit.end) / 2) for hit in hits] == [1, 4]
    with pytest.raises(asr.AsrError, match="COMPUTER"):
        own.spotter("computer")


@pytest.mark.parametrize("pause", [0, 0.3, 1.5, 4])
def test_a_command_follows_the_wake_word_with_any_pause(english, parts, words, pause):
    wake, command = parts
    samples = np.concatenate([command, hiss(1), wake, hiss(pause), command, hiss(1), command])
    stream = english.stream(RATE, wake="computer")
    [result] = fed(stream, samples)
    assert (result.id, result.text, result.slots["n"].value) == ("0", COMMAND, 25)
    shift = (len(command) + len(wake)) / RATE + 1 + pause - words[1].start
    assert result.slots["n"].start == pytest.approx(words[5].start + shift, abs=0.1)
    assert fed(stream, samples, 777) == fed(stream, samples, len(samples)) == [result]


def test_the_wait_for_a_command_ends(english, parts):
    stream = english.stream(RATE, wake="computer", timeout=2)
    assert stream.feed(np.concatenate([parts[0], hiss(1)])) == []
    assert stream.awake.keyword == "computer"
    results = fed(stream, np.concatenate([hiss(3), parts[1], hiss(1), parts[0], DIGITS]))
    assert [(r.id, r.status) for r in results] == [("0", "no-input"), ("1", "rejected")]
    assert stream.awake is stream.partial() is None


def test_the_phrase_may_be_repeated_or_be_in_the_command(english, parts):
    again = np.concatenate([parts[0], hiss(0.3), TIMER, hiss(7)])
    assert [r.text for r in fed(english.stream(RATE, wake="computer"), again)] == [COMMAND]
    stream = english.stream(RATE, wake=["computer", "set a timer"])
    assert [r.text for r in fed(stream, np.concatenate([TIMER, hiss(7)]))] == [COMMAND]
