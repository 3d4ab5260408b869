"""The built-in model's scorer: two softmax layers over the encoder's frames, multiplied.

One gives the phone under way, which places its edges well. The other was trained with CTC, and
has one spike for each phone and blanks elsewhere, so that no word is heard without evidence.
The label `AA` is a spike within that phone, and `AA_` is a blank within it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from asr.acoustic.scorer import Options, StoredScorer
from asr.batches import positions
from asr.learn.losses import log_softmax

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames

HESITATION = "UM"


@dataclass(frozen=True, eq=False)
class CtcScorer(StoredScorer):
    """Each layer has a column for silence or the blank, and then one for each phone."""

    weights: np.ndarray  # (D, 2 layers × columns)
    bias: np.ndarray
    phone_weight: float  # of the first layer against the second; it repeats itself in every frame
    hesitation_columns: Sequence[int]  # the phones of "uh", "um" and "er"

    @staticmethod
    def labels_for(silence: str, phones: Sequence[str]) -> list[str]:
        return [silence, *(f"{phone}_" for phone in phones), *phones, HESITATION]

    def batch_costs(self, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        outputs = (features @ self.weights + self.bias).reshape(2 * len(features), -1)
        phones, ctc = np.hsplit(-log_softmax(outputs).reshape(len(features), -1), 2)
        blanks, spikes = (self.phone_weight * phones + own for own in self._ctc_costs(ctc, lengths))
        own = self.hesitation_columns
        hesitation = np.minimum(blanks[:, own], spikes[:, own]).min(axis=1, keepdims=True)
        return np.hstack([blanks, spikes[:, 1:], hesitation])

    def _ctc_costs(self, ctc: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of a blank within each phone, and of its spike.

        CTC was trained on every other frame. Between two of them, a phone that spikes in both
        goes on spiking, since CTC counts it once; all else is blank.
        """
        blanks, spikes = np.repeat(ctc[:, :1], ctc.shape[1], axis=1), ctc.copy()
        between = np.flatnonzero(positions(lengths) % 2)
        is_last = np.isin(between + 1, np.cumsum(lengths))
        both = np.maximum(ctc[between - 1], ctc[np.where(is_last, between - 1, between + 1)])
        spikes[between], blanks[between] = both, -np.log(1e-6 - np.expm1(-both))
        blanks[between, 0] = 0
        return blanks, spikes

    def adapted(self, data: "LabelledFrames", options: Options) -> Self:
        from asr.acoustic.output_layer import adapted_layer
        from asr.learn.network import Dense

        columns, heard = len(self.bias) // 2, data.targets != self.labels.index(HESITATION)
        labels = data.targets[heard]
        spikes = np.where(labels >= columns, labels - columns + 1, 0)
        targets = np.column_stack([np.where(spikes, spikes, labels), spikes])
        layer = Dense(self.weights, self.bias)
        layer = adapted_layer(layer, data.features[heard], targets, options.seed)
        return replace(self, weights=layer.weights, bias=layer.bias)
