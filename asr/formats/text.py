"""What all text formats share: turning bytes into lines, and the one spelling of a word."""

import codecs
import os
import re
import unicodedata
from os import PathLike
from pathlib import Path

from asr.errors import InputError
from asr.formats.code_pages import is_western, likelier_code_page

StrPath = str | PathLike[str]

PEEK = 1 << 14  # bytes

# In order of preference. UTF-16 and UTF-32 are tried only after a byte-order mark.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
# Nearly any bytes are valid Windows-1252, but other scripts come out as a jumble of accents.
_MOST_CHAOS = 0.6
_JSGF_HEADER = re.compile(rb"\s*#JSGF[ \t]+[\w.]+[ \t]+([\w-]+)", re.IGNORECASE)
# `str.upper` would write these as I, SS and iota, and so merge them with other letters.
_NOT_MERGED = re.compile("[^ıß\u0345]+")


def read_text(path: StrPath) -> str:
    """The file's text, without a byte-order mark and with `\\n` line ends."""
    return decode_text(read_bytes(path), path)


def read_bytes(path: StrPath) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(path, error.strerror or "cannot be read") from None


def decode_text(data: bytes, source: StrPath) -> str:
    text, suspect = _decode(data)
    if text is None or suspect or "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1 if text and "\0" in text else None
        cause = "is not text in UTF-8, UTF-16 or Windows-1252"
        cause = f"seems to be in {suspect}" if suspect and not line else cause
        raise InputError(source, f"{cause}; save it as UTF-8", line)
    return text


def peek_text(path: StrPath) -> str:
    """A file's first lines, to tell its format. Empty if it is not a readable file of text."""
    if not os.path.isfile(path):  # looking into a pipe would use it up
        return ""
    try:
        with open(path, "rb") as file:
            head = file.read(PEEK)
    except OSError:
        return ""
    if len(head) == PEEK:  # the last line is cut short, perhaps within a character
        end = max(head.rfind(b"\n"), head.rfind(b"\r"))
        end = end if end > 0 else head.rfind(b" ")
        head = head[: end - end % 4 if b"\0" in head else end]
    text = _decode(head)[0]
    return "" if text is None or "\0" in text else text


def numbered_lines(path: StrPath) -> list[tuple[int, str]]:
    """The stripped lines that are not blank, each with its line number."""
    stripped = (line.strip() for line in read_text(path).split("\n"))
    return [(number, line) for number, line in enumerate(stripped, 1) if line]


def canonical(word: str) -> str:
    """Upper case with composed accents, so that every file spells a word alike.

    Words that differ in lower case stay apart: Maße is MAẞE, and Turkish kır is KıR. İ is the
    capital of i, so I is that of ı in a word that has İ, or ı and other small letters.
    """
    if word.isascii():
        return word.upper()
    word = unicodedata.normalize("NFC", word.replace("’", "'"))
    if "İ" in word or "ı" in word:
        word = re.sub(r"\S+", lambda found: _with_turkish_i(found[0]), word)
    upper = _NOT_MERGED.sub(lambda run: run[0].upper(), unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", upper.replace("ß", "ẞ").replace("I\u0307", "I"))


def _with_turkish_i(word: str) -> str:
    is_turkish = "İ" in word or ("ı" in word and any(c.islower() for c in word.replace("ı", "")))
    return word.replace("I", "ı") if is_turkish else word


def _decode(data: bytes) -> tuple[str | None, str | None]:
    """The text, or None if no encoding fits, and a likelier encoding if this one looks wrong."""
    from charset_normalizer import from_bytes

    encodings = _declared_encodings(data) or _ENCODINGS
    # With a threshold, the library would refuse valid UTF-8 that looks odd, such as IPA.
    matches = from_bytes(data, cp_isolation=encodings, threshold=1e9, preemptive_behaviour=False)
    order = [codecs.lookup(name) for name in (*encodings, "utf_8")]
    match = min(matches, key=lambda m: order.index(codecs.lookup(m.encoding)), default=None)
    if match is None:
        return None, None
    if "\r" in (text := str(match)):
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if encodings is not _ENCODINGS or match.encoding != "cp1252":
        return text, None
    is_jumbled = match.chaos > _MOST_CHAOS and not is_western(text)
    return text, likelier_code_page(text) or ("a non-Western code page" if is_jumbled else None)


def _declared_encodings(data: bytes) -> list[str]:
    """A JSGF header may name an encoding. Editors save as UTF-8 and leave the header as it was."""
    if not (header := _JSGF_HEADER.match(data)):
        return []
    name = header[1].decode().lower()
    try:
        name = codecs.lookup("iso2022_jp" if name == "jis" else name).name
    except LookupError:
        return []
    if name.startswith(("utf", "ascii")):
        return []
    return [name, "utf_8"] if data.isascii() else ["utf_8", name]
