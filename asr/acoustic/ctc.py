"""The built-in model's scorer: two softmax layers over the encoder's frames, multiplied.

One gives the phone under way, which places its edges well. The other was trained with CTC, and
has one spike for each phone and blanks elsewhere, so that no word is heard without evidence.
The label `AA` is a spike within that phone, and `AA_` is a blank within it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asr.acoustic.scorer import StoredScorer
from asr.learn.losses import log_softmax

HESITATION = "UM"


@dataclass(frozen=True, eq=False)
class CtcScorer(StoredScorer):
    """Each layer has a column for silence or the blank, and then one for each phone."""

    weights: np.ndarray  # (D, 2 layers × columns)
    bias: np.ndarray
    phone_weight: float  # of the first layer against the second; it repeats itself in every frame
    blank_cost: float  # makes up for the spikes that noise hides
    hesitation_columns: Sequence[int]  # the phones of "uh", "um" and "er"

    @staticmethod
    def labels_for(silence: str, phones: Sequence[str]) -> list[str]:
        return [silence, *(f"{phone}_" for phone in phones), *phones, HESITATION]

    def batch_costs(self, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        outputs = (features @ self.weights + self.bias).reshape(2 * len(features), -1)
        phones, spikes = np.hsplit(-log_softmax(outputs).reshape(len(features), -1), 2)
        phones = self.phone_weight * phones
        blanks, spiking = phones + (spikes[:, :1] + self.blank_cost), phones + spikes
        own = self.hesitation_columns
        hesitation = np.minimum(blanks[:, own], spiking[:, own]).min(axis=1, keepdims=True)
        return np.hstack([blanks, spiking[:, 1:], hesitation])
