import pickle

import pytest

from asr.errors import AsrError, InputError
from asr.graph.grammar import OTHER_SPEECH, read_grammar
from tests.graph.acceptors import sentences, slots

HOME = """public <light> = turn (on {power=1} | off {power=0}) [the] (<room> [lamp]) {where=};
public <call> = call <contact> {who=} [now] {when=};
<room> = (kitchen | living room) {room=};
<contact> = nobody;"""


def test_intent_tags_and_slots_with_their_words(grammar_of):
    grammar = pickle.loads(pickle.dumps(grammar_of(HOME)))
    intent, tags, found = grammar.meaning(["TURN", "OFF", "THE", "LIVING", "ROOM", "LAMP"])
    assert (intent, tags) == ("light", ("power=0", "room=", "where="))
    assert found == {
        "power": ("0", 1, 2),
        "room": ("LIVING ROOM", 3, 5),
        "where": ("LIVING ROOM LAMP", 3, 6),
    }
    assert grammar.meaning(["CALL", "NOBODY"]) == (
        "call",
        ("who=", "when="),
        {"who": ("NOBODY", 1, 2)},
    )
    assert grammar.meaning(["CALL"]) == (None, (), {})


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        ("public <r> = a <s> {x=} c; <s> = b [<s>];", "a b b b c", {"x": "B B B"}),
        ("public <r> = (a | b) {x=}+;", "a b", {"x": "B"}),
        ("public <r> = a <NULL> { x = Left Side };", "a", {"x": "Left Side"}),
        ("public <r> = a {$=1} {1=2} {=};", "a", {}),
        ("public <r> = ((a {+2} b {+1}) {*10} c {+0.5}) {:number} {x=};", "a b c", {"x": 30.5}),
        ("public <r> = (a {+2} b {+1}) {x=};", "a b", {"x": "A B"}),
    ],
)
def test_slots(grammar_of, rules, text, expected):
    assert slots(grammar_of(rules), text) == expected


def test_arithmetic_tags_stay_tags_unless_they_make_a_value(grammar_of):
    grammar = grammar_of("public <r> = up {+1} twice {*2} (by {+3} {t}) {:number};")
    assert grammar.tags(["UP", "TWICE", "BY"]) == ("+1", "*2", "t")


def test_a_slot_that_would_lose_words_is_refused(grammar_of):
    with pytest.raises(InputError, match=":2: a slot cannot hold <r>"):
        grammar_of("public <r> = (a\n[<r>]) {x=};")


def test_other_speech(grammar_of):
    grammar = grammar_of("public <r> = <GARBAGE> (note <GARBAGE>) {x=};")
    other = OTHER_SPEECH
    assert set(sentences(grammar)) == {
        "NOTE",
        f"{other} NOTE",
        f"NOTE {other}",
        f"{other} NOTE {other}",
    }
    assert grammar.meaning([other, "NOTE", other]).slots == {"x": ("NOTE", 1, 3)}
    assert grammar_of("public <r> = <GARBAGE>; <GARBAGE> = bin;").words == ["BIN"]


def test_a_list_replaces_a_rule(grammar_of):
    grammar = grammar_of(HOME, contact=iter(["Dr. Zoë O'Neil", "Dr. Zoë", "mom", "Mom", " "]))
    calls = {text: cost for text, cost in sentences(grammar).items() if text.startswith("CALL")}
    assert set(calls) == {
        "CALL DR ZOË O'NEIL",
        "CALL DR ZOË",
        "CALL DR ZOË NOW",
        "CALL MOM",
        "CALL MOM NOW",
    }
    assert list(calls.values()) == pytest.approx([1.79176] * 5, abs=1e-4)  # 1/2 of 1/3
    assert slots(grammar, "call dr zoë now") == {"who": "Dr. Zoë", "when": "NOW"}
    valued = grammar_of("public <r> = <undefined> {x=};", undefined={"a b": [1, 2], "c": 0})
    assert [slots(valued, "a b"), slots(valued, "c")] == [{"x": [1, 2]}, {"x": 0}]
    assert "CALL" not in " ".join(sentences(grammar_of(HOME, contact=[])))


@pytest.mark.parametrize(
    ("text", "lists", "message"),
    [
        (HOME, {"contacts": ["a"]}, "uses no rule <contacts>"),
        (HOME, {"contact": "mom"}, "the list 'contact' must be"),
        (HOME, {"contact": [7]}, "the list 'contact' must be"),
        ("public <r> = <s>;", {"s": []}, "an empty list"),
        ("yes\nno", {"s": ["a"]}, "only JSGF"),
    ],
)
def test_faulty_lists(grammar_of, text, lists, message):
    with pytest.raises(AsrError, match=message):
        grammar_of(text, **lists)


def test_unknown_words_are_refused_in_the_callers_words(tmp_path):
    (tmp_path / "g").write_text(HOME)
    source = read_grammar(tmp_path / "g", lists={"contact": ["Xy Zw"]})
    with pytest.raises(InputError, match=r"g:2: no XY\+ZW"):
        source.build(source.words[:-2], refusal=lambda missing: f"no {'+'.join(missing)}")
