import gzip
import itertools
import math
import random
from pathlib import Path

import pytest

from asr.errors import AsrError, InputError
from asr.formats.arpa import format_arpa
from asr.formats.lexicon import read_lexicon
from asr.formats.symbols import read_symbols
from asr.graph.binary import to_fst
from asr.graph.compiled import Graph
from asr.graph.grammar import build_grammar, grammar_words
from asr.graph.ngram import estimate_bigram
from asr.graph.openfst import format_fst, symbol_ids
from tests.graph.acceptors import sentences

LEXICON = Path(__file__).parents[2] / "lexicon"
ABC = ["A", "B", "C"]
BIGRAM = format_arpa(estimate_bigram([["A", "B"], ["C"]], ABC))
LONGEST = 4


@pytest.fixture
def build(tmp_path):
    def build(text, words=ABC):
        (tmp_path / "g").write_text(text, encoding="utf-8")
        return build_grammar(tmp_path / "g", words)

    return build


def costs(probabilities):
    return pytest.approx({text: -math.log(p) for text, p in probabilities.items()}, abs=1e-5)


def test_one_word_and_word_loop():
    assert sentences(build_grammar("one-word", ABC)) == costs(dict.fromkeys(ABC, 1 / 3))
    loop = {" ".join(s): 3**-n for n in (1, 2, 3, 4) for s in itertools.product(ABC, repeat=n)}
    assert sentences(build_grammar("word-loop", ABC)) == costs(loop)
    assert build_grammar("word-loop", ABC).tags(["A"]) == ()


def test_the_digit_grammar_is_the_word_loop_with_tags():
    words = list(read_lexicon(LEXICON / "digits.dict"))
    grammar = build_grammar(LEXICON / "digits.jsgf", words)
    loop = build_grammar("word-loop", words)
    assert sentences(grammar, 2) == pytest.approx(sentences(loop, 2))
    assert grammar.tags(["NINE", "OH", "ZERO", "TWO"]) == ("9", "0", "0", "2")


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("public <r> = /3/ a | /1/ b | /0/ c;", {"A": 0.75, "B": 0.25}),
        ("public <r> = /3f/ a | b;", {"A": 0.75, "B": 0.25}),
        ("public <r> = a; public <s> = b [c];", {"A": 0.5, "B": 0.5, "B C": 0.5}),
        ('public <r> = "a b" <NULL> | c <VOID>;', {"A B": 0.5}),
        ("public <r> = a b <r> <NULL> | c;", {"C": 0.5, "A B C": 0.25}),
        ("public <r> = a <s>; <s> = b [<r>];", {"A B": 1, "A B A B": 1}),
        ("grammar x.y; public <r> = <y.s> <x.y.s>; <s> = a;", {"A A": 1}),
        ("public <r> = <r> | a;", {"A": 0.5}),
    ],
)
def test_jsgf_sentences_and_costs(build, rules, expected):
    assert sentences(build(rules)) == costs(expected)


def joined(first, second):
    result = {}
    for (a, x), (b, y) in itertools.product(first.items(), second.items()):
        if len(a + b) <= LONGEST:
            result[a + b] = min(x + y, result.get(a + b, math.inf))
    return result


def either(first, second):
    return {s: min(first.get(s, math.inf), second.get(s, math.inf)) for s in first | second}


def random_expansion(rng, depth, rules):
    """JSGF text, and by brute force the cost of each short sentence in it."""
    if depth == 0:
        leaves = [(w, {(w,): 0}) for w in ABC] * 3 + [("<NULL>", {(): 0}), ("<VOID>", {})]
        return rng.choice(leaves + rules * 4)
    (a, first), (b, second) = (random_expansion(rng, rng.randrange(depth), rules) for _ in "ab")
    repeated = first
    for _ in range(LONGEST):
        repeated = either(repeated, joined(repeated, first))
    weighted = either(joined({(): math.log(4)}, first), joined({(): math.log(4 / 3)}, second))
    return rng.choice(
        [(f"({a} {b})", joined(first, second)), (f"(/1/ {a} | /3/ {b})", weighted)] * 2
        + [(f"[{a}]", either(first, {(): 0})), (f"{a}*", either(repeated, {(): 0}))]
        + [(f"{a}+", repeated), (f"{a} {{tag}}", first)]
    )


@pytest.mark.parametrize("seed", range(150))
def test_random_jsgf_against_brute_force(build, seed):
    rng = random.Random(seed)
    text, rules = "", []
    for name in ("<p>", "<q>"):
        body, language = random_expansion(rng, 3, rules)
        text += f"{name} = {body};\n"
        rules.append((name, language))
    (again, loop), (last, end) = (random_expansion(rng, 3, rules) for _ in "ab")
    text += f"public <r> = {again} <r> | {last} | c c c c c;"
    expected = {}
    for _ in range(LONGEST + 1):
        expected = joined({(): math.log(3)}, either(joined(loop, expected), end))
    expected = {" ".join(sentence): cost for sentence, cost in expected.items()}
    assert sentences(build(text)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("rules", "sentence", "tags"),
    [
        ("public <r> = (a {1} <s> {3}) {4} {5}; <s> = b {2};", "A B", "12345"),
        ("public <r> = <s> {1} | c <s> {2}; <s> = a;", "C A", "2"),
        ("public <r> = (a {1} | b {2})* {3};", "B A B", "2123"),
        ("public <r> = a [b] {1} <NULL> {2};", "A", "12"),
        ("public <r> = /1/ a {1} | /9/ a {2};", "A", "2"),
        ("public <r> = <s> {3}; <s> = a <s> {1} | b {2};", "A A B", "1123"),
        ("public <r> = (<NULL> {1})* a {2};", "A", "2"),
        ("public <r> = a {1};", "B", ""),
        ("public <r> = [a] {1};", "NOT-A-WORD", ""),
    ],
)
def test_tags(build, rules, sentence, tags):
    assert build(rules).tags(sentence.split()) == tuple(tags)


def test_imports(build, tmp_path):
    (tmp_path / "com").mkdir()
    (tmp_path / "com/one.gram").write_text("grammar com.one; public <x> = <y>; <y> = a;")
    (tmp_path / "two.jsgf").write_text("import <com.one.x>; public <y> = b <x>; public <z> = c;")
    (tmp_path / "three.gram").write_text("public <z> =\nmissing;")
    for text in (
        "import <com.one.x>; import <two.*>; public <r> = <x> <y>;",
        "import <com.one.*>; public <r> = <one.x> <two.y>;",
    ):
        assert list(sentences(build(text))) == ["A B A"]
    for text, message in {
        "import <com.one.y>; public <r> = <y>;": "<y> is not public",
        "import <two.*>; import <three.*>; public <r> = <z>;": "several grammars",
        "import <four.*>; public <r> = <z>;": "cannot find the grammar four",
        "import <../two.*>; public <r> = <z>;": "an import looks like",
        "public <r> = <three.z>;": "three.gram:2: words that the lexicon lacks: MISSING",
    }.items():
        with pytest.raises(InputError, match=message):
            build(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("public <r> = c |\na <r> b;", ":2: <r> uses itself"),
        ("public <r> = a <s> b;\n<s> = c | <r>;", ":2: <r> uses itself"),
        ("public <r> = c |\n<r> b;", ":2: <r> uses itself"),
        ("public <r> = (a <r>)*;", ":1: <r> uses itself"),
        ("public <r> = a <r>;", "allows no sentence"),
        ("public <r> = <VOID>;", "allows no sentence"),
        ("<r> = a;", "no public rule"),
        ("public <r> =\n<s>;", ":2: <s> is not defined"),
        ("public <r> = a\ny x y;", ":2: words that the lexicon lacks: X Y"),
        ("0 1 a\n1 2 y\n1 2 x\n2", ":2: words that the lexicon lacks: X Y"),
        ("0 0 a -1\n0", "cycle"),
        ("a\nyes\nno\n", ":2: words that the lexicon lacks: NO YES"),
        (BIGRAM.replace("</s>", "<unk>"), "no sentence can end"),
    ],
)
def test_faults_are_named(build, text, message):
    with pytest.raises(InputError, match=message):
        build(text)


def test_limits(build):
    doubling = "".join(f"<r{n}> = <r{n + 1}> <r{n + 1}>;" for n in range(60))
    with pytest.raises(InputError, match="over 500,000 parts"):
        build(f"public {doubling} <r60> = a;")
    with pytest.raises(InputError, match="more than 1,000 deep"):
        build(f"public <r> = {'[' * 5000}a{']' * 5000};")
    with pytest.raises(InputError, match="more than 2,000,000 arcs"):
        build(f"public <r> = ({'[a] ' * 2000})*;")
    assert set(sentences(build(f"public <r> = {'[' * 900}a{']' * 900};"))) == {"", "A"}


def test_a_state_machine_written_as_rules_does_not_explode(build):
    rules = "".join(f"<r{n}> = a <r{n + 1}> | b <r{n + 1}> | c <r0>;" for n in range(100))
    assert len(build(f"public {rules} <r100> = <NULL>;").acceptor.finals) == 101


def test_att_text_loses_its_epsilon_cycles(build):
    grammar = build("0 1 <eps> 1\n1 0 <eps>\n1 2 a 0.5\n2 3 <eps> -2\n3\n")
    assert sentences(grammar) == {"A": -0.5}


def test_back_off_epsilons_are_not_multiplied_out(build):
    words = [f"W{n}" for n in range(1, 301)]
    rows = [f"0 {n} W{n}\n{n} 0 <eps> 1\n{n} {n} W{n}\n" for n in range(1, 301)]
    fst = build("".join(rows) + "0\n", words).acceptor
    assert len(fst.costs) == 900


def test_an_ngram_model_drops_missing_words_and_says_so(caplog):
    grammar = build_grammar("bigram", ["B", "OTHER"], bigram=BIGRAM)
    assert set(sentences(grammar, 2)) == {"", "B", "B B"}
    assert "2 word(s) that the lexicon lacks: A C" in caplog.text
    with pytest.raises(AsrError, match="none of its words"):
        build_grammar("bigram", ["OTHER"], bigram=BIGRAM)


def test_a_grammar_that_is_not_there():
    with pytest.raises(AsrError, match="no bigram"):
        build_grammar("bigram", ABC)
    with pytest.raises(AsrError, match="one-word, word-loop, bigram or a file"):
        build_grammar("wordloop", ABC)


def test_gzip(tmp_path):
    path = tmp_path / "lm.GZ"
    path.write_bytes(gzip.compress(BIGRAM.replace("\n", "\r\n").encode()))
    plain = build_grammar("bigram", ABC, bigram=BIGRAM)
    assert format_fst(build_grammar(path, ABC).fst, ABC) == format_fst(plain.fst, ABC)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="not gzipped"):
        build_grammar(path, ABC)


def test_every_real_grammar_compiles(corpora, toolkit_files):
    paths = [*toolkit_files.glob("*/*.gram"), *toolkit_files.glob("*/*.arpa*")]
    paths += [corpora / "cards/cards.gram", corpora / "an4/etc/an4.lm"]
    assert len(paths) >= 11
    for path in paths:
        words = grammar_words(path)
        used = set(build_grammar(path, words).acceptor.labels) - {0}
        assert len(used) == len(words), path


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("corpora/cards/cards.gram", ["cards.cards"]),
        ("formats/pocketsphinx/goforward.gram", ["goforward.move", "goforward.move2"]),
        ("formats/pocketsphinx/right_recursion_53.gram", ["testGrammar.phrases"]),
        ("formats/pocketsphinx/polite.gram", ["polite.allPolite"]),
    ],
)
def test_pocketsphinx_allows_the_same_sentences(corpora, toolkit_files, tmp_path, name, rules):
    pocketsphinx, pynini = map(pytest.importorskip, ["pocketsphinx", "pynini"])
    path = corpora / name[8:] if name.startswith("corpora") else toolkit_files.parent / name
    words = grammar_words(path)
    ids = symbol_ids(words)
    theirs = pynini.Fst()
    for rule in rules:
        jsgf = pocketsphinx.Jsgf(str(path))
        fsg = jsgf.build_fsg(jsgf.get_rule(rule), pocketsphinx.LogMath(), 1.0)
        fsg.writefile(str(tmp_path / "fsg"))
        rows = [row.split() for row in (tmp_path / "fsg").read_text().splitlines()]
        ends = {row[0]: int(row[1]) for row in rows if row[0].endswith("_STATE")}
        arcs = [
            (int(row[1]), int(row[2]), *[ids[row[4].upper()] if row[4:] else 0] * 2, 0)
            for row in rows
            if row[0] == "TRANSITION"
        ]
        fst = to_fst(Graph.of_arcs(arcs, {ends["FINAL_STATE"]: 0}))
        theirs.union(fst.set_start(ends["START_STATE"]))
    ours = pynini.arcmap(build_grammar(path, words).fst, map_type="rmweight")
    assert pynini.equivalent(*(pynini.determinize(fst.rmepsilon()) for fst in (ours, theirs)))


@pytest.mark.parametrize(
    ("sample", "read"),
    [
        ('#JSGF V1.0;\ngrammar g;\nimport <h.*>;\npublic <r> = /2/ a* {t} | ["b c"] <r>;', None),
        ("0 1 a 0.5\n1 0 <eps> 1\n1 2 b -1\n2 0.25\n", None),
        (BIGRAM, None),
        ("a(2) 0.5 EY1 # x\nb\t[B]\tb iy sp\n<s> SIL\n", read_lexicon),
        ("<eps> 0\nA 1\nB 2\n", read_symbols),
    ],
    ids=["jsgf", "att", "arpa", "lexicon", "symbols"],
)
def test_damaged_files_are_read_or_refused(tmp_path, sample, read):
    rng = random.Random(0)
    pieces = [*'\n\t ;,|*+<>()[]{}"/\\#=-.019aé²٣\0', "nan", "1e999", "9" * 5000, "<s>", "<r>", ""]
    outcomes = set()
    for _ in range(400):
        text = sample
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 0, 1, 5]) :]
        (tmp_path / "f").write_text(text, encoding="utf-8")
        try:
            read(tmp_path / "f") if read else build_grammar(tmp_path / "f", ABC)
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
