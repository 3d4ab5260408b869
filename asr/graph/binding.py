"""The one place that imports OpenFst: through pynini, or kaldifst where pynini has no wheel."""

from pathlib import Path
from typing import Any, Literal, TypeAlias

from asr.errors import AsrError

try:
    import pynini
except ImportError:
    pynini = None
    try:
        import kaldifst
    except ImportError:
        raise AsrError("building a graph needs OpenFst; run `pip install kaldifst`") from None

Fst: TypeAlias = Any  # a pynini.Fst or a kaldifst.StdVectorFst
DELTA = 1e-6  # costs that are closer than this count as equal


def from_bytes(data: bytes) -> Fst:
    if pynini:
        return pynini.Fst.read_from_string(data)
    with _scratch() as folder:  # kaldifst reads and writes only files
        Path(folder, "fst").write_bytes(data)
        return kaldifst.StdVectorFst.read(f"{folder}/fst")


def to_bytes(fst: Fst) -> bytes:
    if pynini:
        return fst.write_to_string()
    with _scratch() as folder:
        if not fst.write(f"{folder}/fst"):
            raise AsrError(f"cannot write a graph in {folder}; is the disk full?")
        return Path(folder, "fst").read_bytes()


def num_states(fst: Fst) -> int:
    return fst.num_states() if pynini else fst.num_states


def start(fst: Fst) -> int:
    return fst.start() if pynini else fst.start


def arcsort(fst: Fst, side: Literal["ilabel", "olabel"] = "ilabel") -> Fst:
    """Sorts in place, and returns its argument, as `connect`, `rmepsilon` and `minimize` do."""
    fst.arcsort(side) if pynini else kaldifst.arcsort(fst, side)
    return fst


def connect(fst: Fst) -> Fst:
    fst.connect() if pynini else kaldifst.connect(fst)
    return fst


def rmepsilon(fst: Fst) -> Fst:
    fst.rmepsilon(delta=DELTA) if pynini else kaldifst.rmepsilon(fst, delta=DELTA)
    return fst


def minimize(fst: Fst) -> Fst:
    """Of a deterministic acceptor."""
    fst.minimize(delta=DELTA) if pynini else kaldifst.minimize(fst, delta=DELTA)
    return fst


def compose(first: Fst, second: Fst, *, trim: bool = True) -> Fst:
    """`first` must be sorted by output label, or `second` by input label. Both is quickest."""
    if pynini:
        return pynini.compose(first, second, connect=trim)
    side = "left" if first.is_olabel_sorted else "right"  # kaldifst sorts this one if it must
    return kaldifst.compose(first, second, match_side=side, connect=trim)


def shortest_path(fst: Fst) -> Fst:
    return pynini.shortestpath(fst) if pynini else kaldifst.shortest_path(fst)


def _scratch() -> Any:
    from tempfile import TemporaryDirectory

    return TemporaryDirectory()
