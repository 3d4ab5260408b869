import json
import random
import sys

import pytest

from asr.errors import InputError
from asr.graph.grammar import OTHER_SPEECH
from tests.graph.acceptors import accepts, random_sentences, sentences, slots

hassil = pytest.importorskip("hassil")

HOME = """
language: en
intents:
  Light:
    data:
      - sentences: ["<turn> ({name};on)", "dim [the] light[s] to {level}[%| percent]"]
        requires_context: {domain: light}
        slots: {level: 100}
  Find:
    data:
      - sentences: ["where is {name}'s ({@thing}|{1..2:count}( |-)way plug)", "play {song}"]
        excludes_context: {domain: light}
        lists: {thing: {values: [{in: "key[s]", out: k}]}}
      - sentences: ["(go|stay) home", "clean {floor}"]
        required_keywords: [go]
expansion_rules: {turn: "(turn|switch)"}
lists:
  level: {range: {from: 20, to: 21, multiplier: 0.5}}
  song: {wildcard: true}
"""
NAMES = {
    "Lamp - 1": {"out": 7, "context": {"domain": "light"}},
    "Bo": {"context": {"domain": "person"}},
}


def one(template):
    return json.dumps({"intents": {"I": {"data": [{"sentences": [template]}]}}})


def test_all_sentences_of_a_small_file(grammar_of, caplog):
    grammar = grammar_of(HOME, name=NAMES)
    expected = [
        f"{verb} {rest}" for verb in ("turn", "switch") for rest in ("lamp 1 on", "on lamp 1")
    ]
    expected += [
        f"dim {the}{light} to {level}{unit}"
        for the in ("", "the ")
        for light in ("light", "lights")
        for level in ("twenty", "twenty one")
        for unit in ("", " percent")
    ]
    expected += [
        f"where is bo's {what}" for what in ("key", "keys", "one way plug", "two way plug")
    ]
    expected += [f"play {OTHER_SPEECH}", "go home"]
    assert set(sentences(grammar, 8)) == set(map(str.upper, expected))
    assert slots(grammar, "turn on lamp 1") == {"name": 7, "level": 100}
    assert slots(grammar, "dim light to twenty one") == {"level": 10.5}
    assert slots(grammar, "where is bo's keys") == {"name": "Bo"}
    assert grammar.meaning(["PLAY", OTHER_SPEECH]) == ("Find", (), {"song": ("", 1, 2)})
    assert "not given: floor" in caplog.text
    assert "no text: song" in caplog.text


def test_english_templates_agree_with_hassil(grammar_of):
    document = pytest.importorskip("home_assistant_intents").get_intents("en")
    domains = ["light", "fan", "cover", "lock", "media_player", "climate", "todo", "person"]
    lists = {
        "name": {
            f"Zed {chr(65 + n)}{chr(65 + n)}": {"context": {"domain": d}}
            for n, d in enumerate(domains)
        },
        "area": ["Kitchen", "Living Room"],
        "floor": ["Upstairs"],
    }
    grammar = grammar_of(json.dumps(document), **lists)
    document["lists"] |= {name: {"values": lists[name]} for name in ("area", "floor")}
    document["lists"]["name"] = {
        "values": [{"in": n, "out": n} | v for n, v in lists["name"].items()]
    }
    intents, rng, seen = hassil.Intents.from_dict(document), random.Random(0), set()
    for words in random_sentences(grammar, rng, 300):
        text, (intent, _, ours) = (
            " ".join(words).replace(OTHER_SPEECH, "xyzzy"),
            grammar.meaning(words),
        )
        theirs = [
            (
                match.intent.name,
                {
                    name: "" if e.is_wildcard else e.value
                    for name, e in match.entities.items()
                    if e.value != "here"
                },
            )
            for match in hassil.recognize_all(text, intents, intent_context={"area": "here"})
        ]
        assert (intent, {name: slot.value for name, slot in ours.items()}) in theirs, text
        seen.add(intent)
    assert len(seen) > 20
    for text in [
        "please set the kitchen brightness to fifty percent",
        "cancel my timer",
        "open zed cc",
    ]:
        assert accepts(grammar, text), text
    assert not accepts(grammar, "unlock zed aa")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("intents:\n  A: [b\n  c: d", ":3: is not YAML"),
        ("data:\n  - sentences: [go]", "'intents' is missing"),
        ("intents: {A: {data: [{sentences: go}]}}", "not a list"),
        ("intents: {A: {data: [{sentences: [on]}]}}", "need quotes"),
        (one("turn (on"), "bracket"),
        (one("<verb> it"), "<verb> is not defined"),
        (one("{name}"), "allows no sentence"),
        (one("{0..99999999999:n}"), "over 20,000 numbers"),
        (one("".join(f"[{n}x]" for n in range(40))), "over 500,000 parts"),
        ("intents: {A: {data: [{sentences: [<r>]}]}}\nexpansion_rules: {r: a <r>}", "uses itself"),
    ],
)
def test_faults_are_named(grammar_of, text, message):
    with pytest.raises(InputError, match=message):
        grammar_of(text)


def test_a_date_stays_text(grammar_of):
    grammar = grammar_of("intents: {A: {data: [{sentences: [go], slots: {day: 2020-01-31}}]}}")
    assert slots(grammar, "go") == {"day": "2020-01-31"}


def test_a_list_that_nothing_uses(grammar_of):
    with pytest.raises(InputError, match=r"uses no list \{names\}"):
        grammar_of(one("call {name}"), names=["a"])


def test_without_hassil_the_remedy_is_named(grammar_of, monkeypatch):
    monkeypatch.setitem(sys.modules, "hassil", None)
    with pytest.raises(InputError, match=r"fsm-asr\[home-assistant\]"):
        grammar_of(HOME)
