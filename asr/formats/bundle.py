"""A ZIP file of one JSON document and named `.npy` arrays. Reading it runs no code."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from asr.errors import InputError
from asr.formats.output import atomic_write
from asr.formats.text import StrPath

DOCUMENT = "model.json"
LARGEST_BYTES = 2**30  # unpacked
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    KeyError,
    ValueError,
    EOFError,
    MemoryError,
    RuntimeError,
)


def write_bundle(path: StrPath, document: Any, arrays: Mapping[str, np.ndarray]) -> None:
    """The same content gives the same bytes."""
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as bundle:
        text = json.dumps(document, ensure_ascii=False)
        bundle.writestr(zipfile.ZipInfo(DOCUMENT), text, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            with bundle.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)


def read_bundle(path: StrPath) -> tuple[Any, dict[str, np.ndarray]]:
    try:
        with zipfile.ZipFile(path) as bundle:
            if sum(member.file_size for member in bundle.infolist()) > LARGEST_BYTES:
                raise InputError(path, f"unpacks to more than {LARGEST_BYTES:,} bytes, the limit")
            return json.loads(bundle.read(DOCUMENT)), {
                name.removesuffix(".npy"): _read_array(bundle, name)
                for name in bundle.namelist()
                if name.endswith(".npy")
            }
    except OSError as error:
        raise InputError(path, error.strerror or "cannot be read") from None
    except _DAMAGE as error:
        raise InputError(path, f"is not an fsm-asr model, or is damaged ({error})") from None


def _read_array(bundle: zipfile.ZipFile, name: str) -> np.ndarray:
    """Straight into the array, since a second copy of the encoder would slow every start."""
    with bundle.open(name) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        member.read()  # the checksum is tested at the member's end
    return array
