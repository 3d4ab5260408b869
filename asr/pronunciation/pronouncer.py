"""The one place where a word gets its phones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from asr.formats.lexicon import Lexicon, Pronunciation
from asr.pronunciation.dictionary import Dictionary

_cmudict = cache(Dictionary)


@dataclass(frozen=True)
class Pronouncer:
    lexicons: Sequence[Lexicon]  # earlier ones win
    english: bool

    def lexicon(self, words: Iterable[str]) -> Lexicon:
        """The canonical words that can be pronounced, in their order. Others are left out."""
        return {word: found for word in words if (found := self._look_up(word))}

    def refusal(self, words: Iterable[str]) -> str:
        """The message for words that `lexicon` left out."""
        return f"the model cannot pronounce {' '.join(words)}; train a model on these words"

    def _look_up(self, word: str) -> tuple[Pronunciation, ...]:
        for lexicon in self.lexicons:
            if word in lexicon:
                return lexicon[word]
        return _cmudict().look_up(word) if self.english else ()
