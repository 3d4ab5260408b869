"""The signs that the names of files and folders are not the words that were said."""

import os
import re
from collections import Counter
from collections.abc import Sequence

from asr.corpus.names import DIGITS, FSDD_NAME
from asr.corpus.people import is_person
from asr.corpus.walk import Contents, File
from asr.errors import InputError
from asr.formats.text import peek_text

_SPLIT = re.compile(
    r"(.*[-_ ])?(train(ing)?|test(ing)?|dev(el(opment)?)?|val(id(ation|ated)?)?|eval(uation)?)"
    r"([-_ ]?(sets?|data|clean|other|audio|wavs?|\d+))*",
    re.IGNORECASE,
)
_CONTAINER = re.compile(
    r"((raw|my|all)[-_ ]?)?(wave?s?|audios?|clips?|recordings?|data(set)?|corpus|flac|mp3s?|ogg|"
    r"sph|sounds|samples|files|speech|utterances|segments|speakers|raw|(fe)?male|(wo)?men)"
    r"([-_ ]?(files|data|\d+k?(hz)?))*",
    re.IGNORECASE,
)
_NUMBERED = re.compile(
    r"(speaker|spkr?|subject|session|user|person|participant|actor|voice|batch|part|take|chapter|"
    r"fold|set|day|id|rec|s)[-_ ]?\d+|"
    r"[a-z]{1,3}[-_]?\d{2,}|0\d+|\d{4,}|\d+([-_.]\d+)+|[\da-f-]{8,}\d",
    re.IGNORECASE,
)
_COMMON_WORDS = {*DIGITS, "YES", "NO", "UP", "DOWN", "LEFT", "RIGHT", "ON", "OFF", "STOP", "GO"}
_TRANSCRIPT_NAME = re.compile(
    r".*\.(trn|stm|ctm|mlf|srt|vtt|eaf|cha|trs|textgrid|lab|wrd|phn|transcription|trans\.\w+)"
    r"|((.*[-_.])?(transcript\w*|prompts?|sentences)([-_].*)?|text)(\.(txt|[ct]sv|jsonl?|xlsx?))?",
    re.IGNORECASE,
)
_NUMBER_OR_CHECKSUM = re.compile(r"[\W\d]+|[\da-f]{32,}")
_LISTS = ("", ".txt", ".tsv", ".csv", ".json", ".jsonl", ".xml", ".data", ".ref", ".list")
_REMEDY = "put a .txt file beside each recording, or give a manifest with `path` and `text`"


def has_fsdd_names(recordings: Sequence[File]) -> bool:
    """`yes/1_ann_2.wav` beside `no/1_ann_2.wav` is not FSDD: there, the folders are the words."""
    if len({recording.folders for recording in recordings}) == 1:
        agreeing = sum(bool(FSDD_NAME.fullmatch(recording.name)) for recording in recordings)
    else:
        agreeing = sum(map(_folder_agrees, recordings))
    return 2 * agreeing > len(recordings)


def about_folders(root: str, recordings: Sequence[File]) -> InputError | None:
    """Why the subfolders' names may not be words. TRAIN among other words is one, though."""
    names = list(dict.fromkeys(each.folders[0] for each in recordings if each.folders))
    splits = list(filter(_SPLIT.fullmatch, names))
    parts = splits + list(filter(_CONTAINER.fullmatch, names))
    numbered = list(filter(_NUMBERED.fullmatch, names))
    people = list(filter(is_person, names))
    in_files = {(each.folders, _common_word(each.name)) for each in recordings}
    variety = Counter(folders for folders, word in in_files if word)
    mixed = ["/".join(folders) for folders, count in variety.items() if count > 1]
    if len(splits) > 1 or 2 * len(parts) >= len(names):
        cause = f"its subfolders ({', '.join(parts[:3])}) are parts of a corpus, and not words"
    elif 2 * len(numbered) > len(names):
        cause = f"its subfolders ({', '.join(numbered[:3])}) look like ids, and not like words"
    elif 2 * len(mixed) > len(names) and not any(map(_common_word, names)):
        cause = f"there are several words in the files' names under {mixed[0]}, as for a speaker"
    elif 2 * len(people) > len(names):
        cause = f"its subfolders ({', '.join(people[:3])}) could be speakers as well as words"
    else:
        return None
    return InputError(root, f"has no transcripts: {cause}; {_REMEDY}")


def unread_transcript(contents: Contents, read: set[str]) -> InputError | None:
    """A file that seems to say what the recordings say, and so rules out guessing from names."""
    stems = {os.path.splitext(recording.name)[0] for recording in contents.recordings}
    for file in contents.others:
        stem, suffix = os.path.splitext(file.name)
        if file.path not in read and (
            _TRANSCRIPT_NAME.fullmatch(file.name)
            or (suffix.lower() in _LISTS and (stem in stems or _describes(file.path, stems)))
        ):
            cause = "looks like transcripts, but is not in a layout that is read with its folder"
            remedy = "name it as the corpus or as the reference, or move it away"
            return InputError(file.path, f"{cause}; {remedy}")
    return None


def _folder_agrees(recording: File) -> bool:
    name = FSDD_NAME.fullmatch(recording.name)
    if name is None or len(recording.folders) != 1:
        return name is not None
    folder, (digit, speaker) = recording.folders[0], name.groups()
    is_label = folder.upper() in (digit, DIGITS[int(digit)], speaker.upper())
    return is_label or bool(_SPLIT.match(folder) or _CONTAINER.match(folder))


def _common_word(name: str) -> str | None:
    return next((w for w in re.findall(r"[^\W\d_]+", name.upper()) if w in _COMMON_WORDS), None)


def _describes(path: str, stems: set[str]) -> bool:
    """Whether most lines name a recording and have words too, unlike a bare list of paths."""
    lines = [line for line in peek_text(path).split("\n") if line.strip()]
    described = 0
    for line in lines:
        fields = re.findall(r'[^\s,;|"()]+', line)
        rest = [f for f in fields if os.path.splitext(re.split(r"[/\\]", f)[-1])[0] not in stems]
        has_words = any(not _NUMBER_OR_CHECKSUM.fullmatch(field) for field in rest)
        described += len(rest) < len(fields) and has_words
    return described > 0 and 2 * described >= len(lines)
