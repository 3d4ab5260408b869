"""OpenFst symbol tables. In a list of names, `names[i]` has id i + 1, and id 0 is epsilon."""

from collections.abc import Sequence

from asr.errors import InputError
from asr.formats.table import parse_table
from asr.formats.text import StrPath, read_text

EPSILON = "<eps>"


def is_epsilon(name: str) -> bool:
    return name.lower() in (EPSILON, "<epsilon>", "ε")


def read_symbols(path: StrPath) -> list[str]:
    """The names in order of id, without epsilon. Gaps between ids are closed."""
    names: dict[int, str] = {}
    seen = set()
    for line, cells in parse_table(read_text(path)).rows:
        fields = " ".join(cells).split()
        if len(fields) != 2 or not (fields[1].isdecimal() and len(fields[1]) <= 18):
            if fields[0].startswith("#"):
                continue
            cause = f"expected a symbol and its number, not {' '.join(fields)[:40]!r}"
            raise InputError(path, cause, line)
        name, number = fields[0], int(fields[1])
        if name in seen or number in names:
            repeated = name if name in seen else f"the number {number}"
            raise InputError(path, f"{repeated} is listed twice", line)
        if number == 0 and not (is_epsilon(name) or name.lower() in ("-", "eps", "epsilon")):
            raise InputError(path, f"0 is kept for {EPSILON}; give {name} another number", line)
        if number != 0 and name == EPSILON:
            raise InputError(path, f"{EPSILON} must have the number 0", line)
        names[number] = name
        seen.add(name)
    names.pop(0, None)
    if not names:
        raise InputError(path, "has no symbols")
    return [names[number] for number in sorted(names)]


def format_symbols(names: Sequence[str]) -> str:
    return "".join(f"{name}\t{number}\n" for number, name in enumerate([EPSILON, *names]))
