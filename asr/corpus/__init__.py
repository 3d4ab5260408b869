"""Utterances from folders, manifests and other toolkits' layouts."""

from asr.corpus.layouts import is_corpus, read_corpus, source_files
from asr.corpus.utterance import Utterance

__all__ = ["Utterance", "is_corpus", "read_corpus", "source_files"]
