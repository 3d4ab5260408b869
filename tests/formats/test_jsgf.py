import pytest

from asr.errors import InputError
from asr.formats.expansions import Reference, Series, Tagged, Word
from asr.formats.jsgf import parse_jsgf


def body(text):
    return parse_jsgf(text, "g").rules["r"].body


def test_header_imports_and_comments():
    text = "#JSGF V1.0 UTF-8 en;\n/** a\n*/ grammar a.b; // c\nimport <x.*>;\npublic <r> = <x.y>;"
    file = parse_jsgf(text, "g")
    assert (file.name, file.imports) == ("a.b", [Reference("x.*", 4)])
    assert file.rules["r"].public
    assert file.rules["r"].body == Reference("x.y", 5)


def test_keywords_are_ordinary_words_inside_a_rule():
    words = ("PUBLIC", "GRAMMAR", "IMPORT", "DON'T")
    assert body("<r> = public grammar import don't;") == Series(tuple(Word(w, 1) for w in words))


def test_quotes_and_escapes():
    assert body(r'<r> = "a|b \"c";') == Series((Word("A|B", 1), Word('"C', 1)))
    assert body(r"<r> = a { x\} // {y}; };") == Tagged(Word("A", 1), "x} // {y};")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<r> = a\n<s> = b;", "g:2: unexpected `=`"),
        ("\n<r> = a", "g:2: the file ends"),
        ("<r> = (a | b;", "g:1: unexpected `;`"),
        ("<r> = a | | b;", "g:1: unexpected `\\|`"),
        ('<r> = "a;', 'g:1: this `"` is not closed'),
        ("<r> = a {t;", "g:1: this `{` is not closed"),
        ("<r> = a;\n/* b", "g:2: this `/` is not closed"),
        ("\n<r> = /-1/ a | /2/ b;", "g:2: the weight /-1/"),
        ("<r> = /nan/ a;", "g:1: the weight"),
        ("<r> = a;\n<r> = b;", "g:2: <r> is defined twice"),
        ("<NULL> = a;", "g:1: <NULL> is built in"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_jsgf(text, "g")
