from asr.formats.ctm import format_ctm


def test_a_line_has_start_duration_and_any_confidence():
    spans = [("ONE", 0.1, 0.4504, 0.98765), ("TWO", 0.4504, 0.9008, None)]
    assert format_ctm("a", spans) == "a 1 0.100 0.350 ONE 0.988\na 1 0.450 0.451 TWO\n"


def test_an_id_stays_one_field_and_its_own():
    ids = ["my take.wav", "my%20take.wav", ";;a", "é\n"]
    written = [format_ctm(name, [("A", 0, 1, None)]).split()[0] for name in ids]
    assert written == ["my%20take.wav", "my%2520take.wav", "%3B;a", "é%0A"]
