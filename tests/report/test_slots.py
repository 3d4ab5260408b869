import pytest

from asr.report.slots import expected_values, measure_understanding, mistakes


@pytest.mark.parametrize(
    ("cell", "value", "same"),
    [
        ("25.0", 25, True),
        ("0,5", 0.5, True),
        ("1,800", 1800, True),
        ("771", "0771", True),
        ("7:30:00", "07:30", True),
        ("Light  roast", "LIGHT ROAST", True),
        ("TRUE", True, True),
        ("", None, True),
        ("", 0, False),
        ("25", 2.5, False),
        ("12345678901234567890", "12345678901234567891", False),
        ("latte", None, False),
    ],
)
def test_values_compare_as_people_mean_them(cell, value, same):
    assert (not mistakes("a", {"x": cell}, {"x": value})) == same


def test_columns_are_matched_to_slots():
    columns = {"coffeedrink": "latte", "slotduration": "60", "notes": "loud"}
    found = expected_values(columns, ["coffeeDrink", "duration", "size"])
    assert found == {"coffeeDrink": "latte", "duration": "60"}


def test_an_utterance_is_understood_only_if_all_of_it_is():
    expected = {name: {"intent": "dim", "level": "5", "room": ""} for name in "abcd"}
    right = {"intent": "dim", "level": 5}
    found = measure_understanding(
        expected, {"a": right, "b": right | {"room": "hall"}, "c": right | {"level": 6}}
    )
    assert (found.accuracy, found.intent_accuracy) == (0.25, 0.75)
    assert found.slot_accuracy == {"level": 0.5, "room": 0.75}
    assert "b: room is nothing, and 'hall' was heard" in found.as_text()
