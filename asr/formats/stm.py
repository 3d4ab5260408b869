"""NIST's STM format: a line `file channel speaker start end [<labels>] words` for each segment."""

import re

from asr.errors import InputError
from asr.formats.alternations import parse_alternations
from asr.formats.ctm import TIME
from asr.formats.entries import Channels, Lines, Timed
from asr.formats.text import StrPath

STM_LINE = re.compile(
    rf"(\S+)\s+(\S+)\s+(\S+)\s+(?P<times>({TIME})\s+({TIME}))(?:\s+<\S*>)?(?:\s+(.*))?"
)
_NOT_SCORED = re.compile("IGNORE_?TIME_?SEGMENT_?IN_?SCORING", re.IGNORECASE)


def parse_stm(lines: Lines, path: StrPath) -> Channels:
    files: Channels = {}
    for number, line in lines:
        if not (fields := STM_LINE.fullmatch(line.strip())):
            raise InputError(path, "expected STM: `file channel speaker start end words`", number)
        name, channel, speaker, _, start, end, text = fields.groups("")
        if float(end) < float(start):
            raise InputError(path, f"the segment ends at {end}, before it starts", number)
        tokens = None if _NOT_SCORED.search(text) else parse_alternations(text, path, number)
        segment = Timed(number, float(start), float(end), tokens, speaker=speaker)
        files.setdefault(name, {}).setdefault(channel, []).append(segment)
    for channels in files.values():
        for segments in channels.values():
            segments.sort(key=lambda segment: segment.start)
    return files
