import pickle
import random

import pytest

from asr.formats.lexicon import Pronunciation
from asr.formats.text import canonical
from asr.pronunciation import pronouncer
from asr.pronunciation.pronouncer import LONGEST_WORD, Pronouncer
from asr.pronunciation.readings import MOST_READINGS

ENGLISH = Pronouncer([], english=True)
PHONES = (
    "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W "
    "Y Z ZH"
)


def lexicon(**words):
    return {word: (Pronunciation(tuple(phones.split())),) for word, phones in words.items()}


def ways(word, source=ENGLISH):
    return [" ".join(entry.phones) for entry in source.lexicon([word])[word]]


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("70", "S EH V AH N T IY"),
        ("50%", "F IH F T IY P ER S EH N T"),
        ("80S", "EY T IY Z"),
        ("TV", "T IY V IY"),
        ("WI-FI", "W AY F AY"),
        ("FOUR-ONE", "F AO R W AH N"),
        ("DR.", "D AA K T ER"),
        ("AVE.", "AE V AH N UW"),
        ("ZOË'S", "Z OW IY Z"),
        ("MP3", "EH M P IY TH R IY"),
        ("A4", "EY F AO R"),
        ("R2D2'S", "AA R T UW D IY T UW Z"),
        ("&", "AE N D"),
        ("7A.M.", "S EH V AH N EY EH M"),
        ("VIII", "DH IY EY T TH"),
        ("USBS", "Y UW EH S B IY Z"),
        ("KUMQUAT'S", "K AH M K W AA T S"),
        ("QUICHES", "K IY SH IH Z"),
        ("GB", "JH IY B IY"),
    ],
)
def test_words_as_people_type_them_need_no_guess(word, phones):
    assert phones in ways(word)
    assert ENGLISH.lexicon_and_guesses([word])[1] == []


def test_a_short_unknown_word_may_be_said_as_a_word_or_as_letters():
    assert {"Z AO R B", "Z IY OW AA R B IY"} <= set(ways("ZORB"))
    assert ways("RGB") == ["AA R JH IY B IY"]


def test_earlier_lexicons_win_and_words_keep_their_order():
    users, models = lexicon(GO="G UW"), lexicon(GO="G AA", STOP="S T AO P")
    found = Pronouncer([users, models], english=True).lexicon(["STOP", "ЖУК", "CAT", "GO", "STOP"])
    assert list(found.items()) == list(lexicon(STOP="S T AO P", CAT="K AE T", GO="G UW").items())


def test_a_lexicon_applies_to_the_parts_of_a_word():
    own = Pronouncer([lexicon(Z="Z EH D", THREE="T R IY", ZOË="Z OW", ЖУК="ZH UW K")], english=True)
    assert ways("Z3", own) == ["Z EH D T R IY"]
    assert ways("A4", Pronouncer([lexicon(A="AH")], english=True)) == ["EY F AO R"]
    assert ways("ZOË'S", own) == ["Z OW Z"]
    assert ways("ZOË-ЖУК", own) == ["Z OW ZH UW K"]


def test_a_model_of_another_language_has_only_its_lexicons():
    own = pickle.loads(pickle.dumps(Pronouncer([lexicon(JA="J A")], english=False)))
    assert own.lexicon(["CAT", "JA", "7", "JA-JA"]) == lexicon(JA="J A")
    assert "no pronunciation for CAT, 7;" in own.refusal(["CAT", "7"])


def test_guesses_are_said_once(caplog, monkeypatch):
    monkeypatch.setattr(pronouncer, "_announced", set())
    for _ in range(2):
        Pronouncer([], english=True).lexicon(["KITCHEN", "KITCHN", "7-BLIMPLE"])
    (message,) = caplog.messages
    assert "guessed: KITCHN (K IH CH" in message
    assert "7-BLIMPLE" in message
    assert "KITCHEN" not in message


def test_a_refusal_names_each_word_with_its_cause():
    words = ["СВЕТ", "灯", "<UNK>", "A" * (LONGEST_WORD + 1)]
    assert ENGLISH.lexicon(words) == {}
    script, marks, length = ENGLISH.refusal(words).split(". ")
    assert "СВЕТ, 灯" in script
    assert "train" in script
    assert "<UNK>" in marks
    assert f"at most {LONGEST_WORD}" in length


def test_any_text_gives_a_few_pronunciations_in_english_phones_or_none():
    rng = random.Random(0)
    pieces = [*"0011259AXSIÉßŉЖ٣²½.,:/-'’$%°&# \t", "TH", "'S", "KG", "CAT", "000", "9" * 16]
    words = [canonical("".join(rng.choices(pieces, k=rng.randint(1, 6)))) for _ in range(2000)]
    found, _ = ENGLISH.lexicon_and_guesses(words)
    assert len(found) > 1000
    assert all(0 < len(entries) <= MOST_READINGS for entries in found.values())
    spoken = [entry.phones for entries in found.values() for entry in entries]
    assert all(spoken)
    assert {phone for phones in spoken for phone in phones} <= set(PHONES.split())
