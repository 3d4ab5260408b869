"""Where a recording's output goes: at the place that the recording has in its corpus."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from asr.formats.output import file_for_id
from asr.formats.text import StrPath


def mirrored_paths(
    files: Mapping[str, str | None], sources: Iterable[StrPath], folder: StrPath, suffix: str
) -> dict[str, Path]:
    """For each id, with the audio file that it is the whole of, if any: a path within `folder`.

    A recording of a source folder keeps its subfolders and its stem, and one that is named by
    itself keeps its stem. Any other, and any two that would collide, are named by their ids.
    """
    roots = [Path(os.path.abspath(source)) for source in sources]

    def mirrored(name: str, file: str | None) -> Path:
        path = Path(os.path.abspath(file or ""))
        if not (file and (root := next(filter(path.is_relative_to, roots), None))):
            return file_for_id(folder, name, suffix)
        inside = path.relative_to(root.parent if path == root else root)
        return Path(folder, inside).with_suffix(suffix)

    paths = {name: mirrored(name, file) for name, file in files.items()}
    uses = Counter(str(path).casefold() for path in paths.values())
    return {
        name: path if uses[str(path).casefold()] == 1 else file_for_id(folder, name, suffix)
        for name, path in paths.items()
    }
