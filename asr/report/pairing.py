"""Which hypothesis goes with which reference: by id, by time, or by the order of the lines."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import unquote

from asr.corpus.ids import match_ids
from asr.errors import InputError
from asr.formats.alternations import Tokens, respelled
from asr.formats.entries import Entry, Timed
from asr.formats.text import StrPath, canonical
from asr.formats.transcripts import TranscriptFile
from asr.formats.trn import without_score
from asr.formats.words import split_words
from asr.report.accuracy import Score, score_sentence
from asr.report.sclite import into_chunks, into_segments

MANY_LINES = 20  # if this many lines all begin differently, they begin with ids
# Ids are tried in each of these spellings in turn. CTM escapes spaces, and sclite ignores case.
_SPELLINGS: list[Callable[[str], str]] = [str, unquote, lambda name: unquote(name).casefold()]
_CHANNELS = {"a": "1", "b": "2"}


def has_no_ids(ref: TranscriptFile, hyp: TranscriptFile) -> bool:
    """Whether both files hold a sentence a line, since nothing speaks for ids in either."""
    if ref.form != "lines" or hyp.form != "lines" or not any(ref.lines):
        return False
    said, heard = ([line.split()[0] for line in f.lines if line.split()] for f in (ref, hyp))
    are_distinct = len(set(said)) == len(said) and len(set(heard)) == len(heard)
    has_words = any(len(line.split()) > 1 for line in ref.lines)
    begin_alike = said == heard and len(said) < MANY_LINES
    is_in_step = begin_alike or len(ref.lines) == len(hyp.lines) > len(heard)
    return not (are_distinct and has_words and heard and set(heard) <= set(said) and not is_in_step)


def score_by_line(ref: TranscriptFile, hyp: TranscriptFile) -> Score:
    """A blank line is an empty sentence, if the files have as many lines only that way."""
    refs, hyps = (
        list[Tokens](map(split_words, file.lines)) or [entry.tokens for entry in file.entries]
        for file in (ref, hyp)
    )
    while len(refs) != len(hyps) and not (longer := max(refs, hyps, key=len))[-1]:
        longer.pop()
    if len(refs) != len(hyps):
        refs, hyps = [*filter(None, refs)], [*filter(None, hyps)]
    if len(refs) != len(hyps):
        cause = f"has {len(hyps)} sentences, and {ref.path} has {len(refs)}"
        raise InputError(hyp.path, f"{cause}; without ids, they must match line for line")
    pairs = enumerate(zip(refs, hyps, strict=True), 1)
    return Score(tuple(score_sentence(f"line {n}", None, *pair) for n, pair in pairs if any(pair)))


def score_by_id(
    ref: TranscriptFile,
    hyp: TranscriptFile,
    speakers: Mapping[str, str | None] = {},
    paths: Mapping[str, str] = {},
) -> Score:
    """`speakers` and `paths` are for a reference that is a corpus."""
    refs, hyps = ref.by_id(), hyp.by_id()
    if ref.form == "mlf":
        refs = _with_patterns_matched(refs, hyps)
    if ref.form == hyp.form == "labels":  # one utterance each
        ids = dict(zip(refs, hyps, strict=True))
    else:
        ids = _matched(refs, hyps, hyp.path, paths)
    missing = [name for name in refs if name not in ids]
    taken = set(ids.values())
    extra = [name for name in hyps if name not in taken]
    _check_tabs(ref.path, (refs[name] for name in missing), extra)
    _check_tabs(hyp.path, (hyps[name] for name in extra), missing)
    _check_shared(ref, hyp, refs, hyps, ids)
    heard = {name: hyps[theirs].tokens for name, theirs in ids.items()}
    results = (
        score_sentence(name, speakers.get(name), entry.tokens, heard.get(name, ()))
        for name, entry in refs.items()
    )
    return Score(tuple(results), tuple(missing), tuple(extra))


def score_by_time(ref: TranscriptFile, hyp: TranscriptFile) -> Score:
    """A CTM file against an STM or CTM file, as `sclite -D` scores it."""
    ids = _matched(ref.channels, hyp.channels, hyp.path)
    _check_shared(ref, hyp, ref.channels, hyp.channels, ids)
    heard: dict[tuple[str, str], list[Timed]] = {}
    for name, channels in hyp.channels.items():
        heard |= {(name, channel): words for channel, words in channels.items()}
    results, missing = {}, []
    for name, channels in ref.channels.items():
        theirs = hyp.channels.get(ids.get(name, ""), {})
        for channel, parts in channels.items():
            words = heard.pop((ids.get(name, ""), _same_channel(channel, theirs, channels)), [])
            missing += [] if words else [f"{name} {channel}"]
            for said, found in _sentences(parts, words, ref.form == "stm"):
                timed = said or found
                label = f"{name} {channel} {timed[0].start:g}-{timed[-1].end:g}"
                label += f" (line {timed[0].line})" if label in results else ""
                sides = _tokens(said), _tokens(found)
                results[label] = score_sentence(label, timed[0].speaker, *sides, as_sclite=True)
    return Score(tuple(results.values()), tuple(missing), tuple(map(" ".join, heard)))


def _sentences(
    parts: list[Timed], words: list[Timed], are_segments: bool
) -> Iterator[tuple[Sequence[Timed], Sequence[Timed]]]:
    if not are_segments:
        return into_chunks(parts, words)
    pairs = zip(parts, into_segments(parts, words), strict=True)
    return (([segment], own) for segment, own in pairs if segment.tokens is not None)


def _tokens(parts: Sequence[Timed]) -> Tokens:
    tokens = tuple(token for part in parts for token in part.tokens or ())
    return respelled(tokens, _as_sclite_reads)


@lru_cache(maxsize=1 << 16)
def _as_sclite_reads(word: str) -> tuple[str]:
    """Only letter case, and the tags in `word;tag`, make no difference."""
    return (canonical(re.split(r"(?<=[^\\]);", word)[0].replace("\\;", ";")),)


def _same_channel(channel: str, theirs: Iterable[str], ours: Iterable[str]) -> str:
    """A and 1 are both the first channel, unless the reference uses both names."""
    aliases = {alias: number for alias, number in _CHANNELS.items() if number not in ours}
    aliases = aliases if channel.lower() in _CHANNELS else _CHANNELS
    wanted = aliases.get(channel.lower(), channel.lower())
    alike = [name for name in theirs if aliases.get(name.lower(), name.lower()) == wanted]
    return channel if channel in alike or not alike else alike[0]


def _matched(
    refs: Iterable[str], hyps: Collection[str], source: StrPath, paths: Mapping[str, str] = {}
) -> dict[str, str]:
    """For each reference that has one, the id of its hypothesis."""
    ids: dict[str, str] = {}
    for spell in _SPELLINGS:
        taken = set(ids.values())
        ours = {spell(name): name for name in refs if name not in ids}
        theirs = {spell(name): name for name in hyps if name not in taken}
        ids |= {ours[a]: theirs[b] for b, a in match_ids(theirs, ours, source, paths).items()}
        if len(ids) == len(hyps):
            return ids
    unscored = {without_score(name): name for name in hyps}
    if not ids and len(unscored) == len(hyps) and unscored.keys().isdisjoint(hyps):
        return {name: unscored[other] for name, other in _matched(refs, unscored, source).items()}
    return ids


def _with_patterns_matched(refs: dict[str, Entry], hyps: Iterable[str]) -> dict[str, Entry]:
    """In an MLF, a name with `*` or `?` is the transcript of every file that it matches."""
    patterns = [name for name in refs if re.search(r"[*?]", name)]
    found = {name: entry for name, entry in refs.items() if name not in patterns}
    unused = dict.fromkeys(patterns)
    for name in hyps if patterns else ():
        stem = name.rpartition("/")[2]
        matches = (p for p in patterns if fnmatchcase(stem, p) or fnmatchcase(name, p))
        if name not in found and (pattern := next(matches, None)):
            found[name] = refs[pattern]._replace(id=name)
            unused.pop(pattern, None)
    return found | {pattern: refs[pattern] for pattern in unused}


def _check_tabs(path: StrPath, unmatched: Iterable[Entry], others: Iterable[str]) -> None:
    """A tab among the words makes an id of all that stands before it."""
    others = set(others)
    for line, name, _ in unmatched:
        if (first := name.partition(" ")[0]) in others:
            cause = f"the id is read as {name!r}, and the other file has {first!r}"
            raise InputError(path, f"{cause}; put a tab after the id, and nowhere else", line)


def _check_shared(
    ref: TranscriptFile,
    hyp: TranscriptFile,
    refs: Mapping[str, object],
    hyps: Mapping[str, object],
    ids: Mapping[str, str],
) -> None:
    if refs and hyps and not ids:
        examples = f"its first is {next(iter(hyps))!r}, and the reference's is {next(iter(refs))!r}"
        advice = "; does each line begin with one?" if "lines" in (ref.form, hyp.form) else ""
        raise InputError(hyp.path, f"shares no id with {ref.path}: {examples}{advice}")
