"""Peterson and Barney's measurements, from the course's .npy or .mat file or from a CSV table."""

import io
import pickle
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from asr.errors import InputError
from asr.formats.table import heading, parse_table
from asr.formats.text import read_text

IPA = "iɪɛæʌɑɔʊuɝ"  # phonemes 1 to 10
SAMPA = ("i", "I", "E", "{", "V", "A", "O", "U", "u", "3'")
NUMBERS = {
    spelling: number
    for number, (ipa, sampa) in enumerate(zip(IPA, SAMPA, strict=True), 1)
    for spelling in (ipa, sampa, str(number), f"{number}.0")
}
LABEL_NAMES = ("phoneme_id", "phno", "vowel")
NEEDED = f"needs f1, f2 and one of {', '.join(LABEL_NAMES)}"
LOWEST, HIGHEST = 50, 10_000  # Hz
FEWEST_ROWS, MOST_ROWS, LARGEST_FILE = 20, 100_000, 16 << 20

Row = tuple[dict[str, str], int | None]  # fields by name, and the line if it is from a text file


@dataclass(frozen=True)
class Vowels:
    formants: np.ndarray  # (n, 2): F1 and F2 in Hz
    phonemes: np.ndarray  # (n,), from 1 to 10
    speakers: np.ndarray | None  # (n,), from 0


def read_vowels(path: Path) -> Vowels:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(path, f"is larger than {LARGEST_FILE >> 20} MB")
    binary = path.suffix.lower() in (".npy", ".mat")
    rows = _array_rows(path) if binary else _table_rows(path)
    measured = np.array([_measurement(path, *row) for row in rows]).reshape(-1, 3)
    phonemes = measured[:, 2].astype(int)
    if min((phonemes == 1).sum(), (phonemes == 2).sum()) < FEWEST_ROWS:
        raise InputError(path, f"needs {FEWEST_ROWS} rows each of phonemes 1 (i) and 2 (I)")

    places = np.arange(len(rows))
    if "speaker" in rows[0][0]:
        speakers = np.unique([fields["speaker"] for fields, _ in rows], return_inverse=True)[1]
    elif np.array_equal(phonemes, places % 20 // 2 + 1):
        speakers = places // 20  # the published order: each speaker says all ten vowels twice
    else:
        speakers = None
    return Vowels(measured[:, :2], phonemes, speakers)


def _measurement(path: Path, fields: dict[str, str], line: int | None) -> list[float]:
    values = []
    for name in "f1", "f2":
        try:
            values.append(float(fields[name].replace(",", ".")))
        except ValueError:
            values.append(np.nan)
        if not LOWEST <= values[-1] <= HIGHEST:
            wanted = f"from {LOWEST} to {HIGHEST} Hz, with no thousands separator"
            raise InputError(path, f"{name} is {fields[name][:40]!r}; it must be {wanted}", line)
    if fields.get("speaker") == "":
        raise InputError(path, "the speaker is missing", line)
    label = next(fields[name] for name in LABEL_NAMES if name in fields)
    if label not in NUMBERS:
        cause = f"{label[:40]!r} is no vowel; write 1 to 10, or one of {' '.join(SAMPA)}"
        raise InputError(path, cause, line)
    return [*values, NUMBERS[label]]


def _complete(names: list[str]) -> bool:
    found = set(map(heading, names))
    return found >= {"f1", "f2"} and not found.isdisjoint(map(heading, LABEL_NAMES))


def _table_rows(path: Path) -> list[Row]:
    table = parse_table(unicodedata.normalize("NFKC", read_text(path)), _complete)
    if table.header is None:
        raise InputError(path, f"has no header row; it {NEEDED}")
    spelled = {heading(name): name for name in LABEL_NAMES}
    names = [spelled.get(name, name) for name in table.header.cells]
    if any(names.count(name) > 1 for name in ("f1", "f2", "speaker", *LABEL_NAMES)):
        raise InputError(path, "two columns have the same name")
    rows: list[Row] = []
    for line, fields in table.rows:
        if len(fields) != len(names):
            raise InputError(path, f"has {len(fields)} fields, and the header {len(names)}", line)
        rows.append((dict(zip(names, fields, strict=True)), line))
        _check_count(path, len(rows))
    return rows


def _array_rows(path: Path) -> list[Row]:
    from scipy.io import loadmat

    try:
        variables = loadmat(path) if path.suffix.lower() == ".mat" else _unpickle(path.read_bytes())
        columns = {name.lower(): np.ravel(values) for name, values in variables.items()}
    except Exception as error:  # a damaged file can raise nearly anything
        raise InputError(path, f"cannot be read as named arrays: {error}") from None
    names = [name for name in ("f1", "f2", "speaker", *LABEL_NAMES) if name in columns]
    if not _complete(names):
        raise InputError(path, NEEDED)
    if len({len(columns[name]) for name in names}) > 1:
        raise InputError(path, f"{', '.join(names)} differ in length")
    _check_count(path, len(columns["f1"]))
    rows = zip(*(columns[name] for name in names), strict=True)
    return [(dict(zip(names, map(str, row), strict=True)), None) for row in rows]


def _check_count(path: Path, count: int) -> None:
    if count > MOST_ROWS:
        raise InputError(path, f"has more than {MOST_ROWS} rows")


class _Inert:
    """Stands in for numpy's arrays and dtypes, and only remembers what the pickle says."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def numbers(self) -> np.ndarray:
        *_, dtype, _, data = self.state
        return np.frombuffer(data, dtype.state[1] + dtype.arguments[0])  # refuses object arrays


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if module.split(".")[0] == "numpy" and name in ("_reconstruct", "ndarray", "dtype"):
            return _Inert
        raise pickle.UnpicklingError(f"it would run {module}.{name}")


def _unpickle(content: bytes) -> dict[str, np.ndarray]:
    """A dict of arrays as `np.save` writes it. Nothing that the file names is imported or run."""
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    if shape != () or dtype.kind != "O":
        raise ValueError("it holds one array")
    (variables,) = _Unpickler(file).load().state[-1]
    return {name: array.numbers() for name, array in variables.items()}
