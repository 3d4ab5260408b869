"""Utterances from folders, manifests and other toolkits' layouts."""

from asr.corpus.layouts import find_layout, is_corpus, read_corpus, source_files
from asr.corpus.utterance import Utterance

__all__ = ["Utterance", "find_layout", "is_corpus", "read_corpus", "source_files"]
