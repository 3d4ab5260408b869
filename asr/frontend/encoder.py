"""The front end that is a pretrained network: Whisper's encoder, run by onnxruntime."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from asr.batches import split, windows
from asr.frontend.mels import HOP, RATE, log_mels
from asr.frontend.spectra import TELEPHONE_RATE

# The network's outputs, and how many spectra make a frame of each. The last is trained to tell
# English phones apart; the blocks below it keep more of the sound, such as its tone.
OUTPUTS = {"block1": 4, "block2": 4, "block3": 4, "block4": 4, "phones": 2}
COARSEST = 4
# In frames of 40 ms. The network has learned from ten seconds at most.
WINDOW, MARGIN = 200, 20
LEVEL_SECONDS = 40  # a longer recording has its level set window by window


@dataclass(frozen=True, eq=False)
class EncoderFrontEnd:
    network: np.ndarray  # the bytes of an ONNX model
    outputs: Sequence[str] = ("phones",)  # side by side, at the frame rate of the finest
    name: ClassVar[str] = "encoder"
    whole_seconds: ClassVar[float] = 2.5
    rate = RATE
    deltas = 0
    lowest_rate = TELEPHONE_RATE

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A worker starts an onnxruntime session of its own."""
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @property
    def frame_seconds(self) -> float:
        return self._step * HOP / RATE

    @property
    def description(self) -> str:
        return f"audio, through the encoder ({', '.join(self.outputs)})"

    def extract(self, inputs: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        # One at a time: 8-bit activations share a scale, so a batch would change its members.
        parts = [self._encode(samples) for samples in inputs]
        return np.concatenate(parts), np.array([len(part) for part in parts])

    def example(self) -> np.ndarray:
        return np.zeros(1, np.float32)

    def _encode(self, samples: np.ndarray) -> np.ndarray:
        size = COARSEST * HOP
        coarse = max(-(-len(samples) // size), 1)
        if coarse <= WINDOW + 2 * MARGIN:
            features = self._run(log_mels(samples))
        else:
            whole = log_mels(samples) if len(samples) <= LEVEL_SECONDS * RATE else None
            rows, sizes, kept = windows(np.array([coarse]), WINDOW, MARGIN)
            parts = []
            for own, inner in zip(split(rows, sizes), split(kept, sizes), strict=True):
                first, end = own[0], own[-1] + 1
                if whole is None:
                    mels = log_mels(samples[size * first : size * end])
                else:
                    mels = whole[COARSEST * first : COARSEST * end]
                parts.append(self._run(mels)[inner.repeat(COARSEST // self._step)])
            features = np.concatenate(parts)
        return features[: max(-(-len(samples) // (self._step * HOP)), 1)]

    def _run(self, mels: np.ndarray) -> np.ndarray:
        found = self._session.run(self.outputs, {"mels": mels})
        copies = (OUTPUTS[name] // self._step for name in self.outputs)
        return np.hstack([part.repeat(n, axis=0) for part, n in zip(found, copies, strict=True)])

    @property
    def _step(self) -> int:
        return min(OUTPUTS[name] for name in self.outputs)

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Cores are shared out among utterances. Without threads, a process may also fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern, options.log_severity_level = False, 4
        try:
            return onnxruntime.InferenceSession(
                self.network.tobytes(), options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors have no base class of their own
            raise ValueError(f"its encoder cannot be loaded: {error}") from None
