"""CMUdict, packed so that looking up a few words unpacks only a few pages of it.

The file is a ZIP of pages in alphabetical order, each named after its first word. A line of a page
is a word and then its pronunciations, with tabs between them.
"""

import io
import zipfile
from bisect import bisect_right
from pathlib import Path

from asr.formats.lexicon import Lexicon, Pronunciation
from asr.formats.output import atomic_write
from asr.formats.text import StrPath

CMUDICT = Path(__file__).parent / "english" / "cmudict.zip"
WORDS_A_PAGE = 500


class Dictionary:
    def __init__(self, path: Path = CMUDICT) -> None:
        # Forked workers would share an open file's position, so the pages stay in memory.
        self._archive = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
        self._first_words = self._archive.namelist()
        self._pages: dict[str, str] = {}

    def look_up(self, word: str) -> tuple[Pronunciation, ...]:
        """Nothing, if the word is not in the dictionary."""
        name = self._first_words[max(bisect_right(self._first_words, word) - 1, 0)]
        if name not in self._pages:
            self._pages[name] = "\n" + self._archive.read(name).decode()
        page = self._pages[name]
        start = page.find(f"\n{word}\t") + 1
        if not start or "\t" in word:
            return ()
        _, *pronunciations = page[start : page.index("\n", start)].split("\t")
        return tuple(Pronunciation(tuple(phones.split())) for phones in pronunciations)


def write_dictionary(path: StrPath, lexicon: Lexicon) -> None:
    """The same words give the same bytes. Probabilities are not kept."""
    words = sorted(lexicon)
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        for start in range(0, len(words), WORDS_A_PAGE):
            page = "".join(
                "\t".join([word, *(" ".join(entry.phones) for entry in lexicon[word])]) + "\n"
                for word in words[start : start + WORDS_A_PAGE]
            )
            archive.writestr(zipfile.ZipInfo(words[start]), page, zipfile.ZIP_DEFLATED, 9)
