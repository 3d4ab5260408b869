"""The front end that is a pretrained network: Whisper's encoder, run by onnxruntime."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from asr.batches import split, windows
from asr.frontend.mels import HOP, RATE, band_edges, mel_powers, scaled_logs
from asr.frontend.spectra import TELEPHONE_RATE

# The network's outputs, and how many spectra make a frame of each. The last is trained to tell
# English phones apart; the blocks below it keep more of the sound, such as its tone.
OUTPUTS = {"block1": 4, "block2": 4, "block3": 4, "block4": 4, "phones": 2}
COARSEST = 4
# In frames of 40 ms. The network has learned from ten seconds at most.
WINDOW, MARGIN = 200, 20
LEVEL_SECONDS = 40  # a longer recording has its level set window by window
QUIET = 1e-5  # of the greatest power: the most that is taken for a background


@dataclass(frozen=True, eq=False)
class EncoderFrontEnd:
    network: np.ndarray  # the bytes of an ONNX model
    outputs: Sequence[str] = ("phones",)  # side by side, at the frame rate of the coarsest
    highest_hertz: int = RATE // 2  # a scorer that learned from narrow-band audio hears no more
    # If given, frames are centred, projected on fewer directions, and made equally long.
    centre: np.ndarray | None = None
    projection: np.ndarray | None = None
    fewest_frames: int = 0  # of 40 ms; a shorter recording is heard with silence around it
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
        return self.stack * HOP / RATE

    @property
    def description(self) -> str:
        return f"audio, through the encoder ({', '.join(self.outputs)})"

    @property
    def stack(self) -> int:
        """This many spectra make one frame for the scorer."""
        return max(OUTPUTS[name] for name in self.outputs)

    @property
    def band_edges(self) -> np.ndarray:
        return band_edges()

    def extract(self, inputs: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        return self.features(*self.spectra(inputs))

    def spectra(self, recordings: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Mel power spectra, every 10 ms, and their lengths."""
        return _joined([mel_powers(samples) for samples in recordings])

    def features(self, frames: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Features and their lengths, from `spectra`."""
        heard = band_edges()[1:-1] < self.highest_hertz
        # One at a time: 8-bit activations share a scale, so a batch would change its members.
        return _joined([self._encode(heard * powers) for powers in split(frames, lengths)])

    def project(self, frames: np.ndarray) -> np.ndarray:
        if self.projection is None:
            return frames
        return equally_long((frames - self.centre) @ self.projection)

    def example(self) -> np.ndarray:
        return np.zeros(1, np.float32)

    def _encode(self, powers: np.ndarray) -> np.ndarray:
        coarse = -(-len(powers) // COARSEST)
        if coarse <= WINDOW + 2 * MARGIN:
            pad = COARSEST * max((self.fewest_frames - coarse + 1) // 2, 0)
            features = self._run(scaled_logs(in_quiet(powers, pad)))[pad // self.stack :]
        else:
            whole = scaled_logs(powers) if len(powers) * HOP <= LEVEL_SECONDS * RATE else None
            rows, sizes, kept = windows(np.array([coarse]), WINDOW, MARGIN)
            parts = []
            for own, inner in zip(split(rows, sizes), split(kept, sizes), strict=True):
                part = slice(COARSEST * own[0], COARSEST * (own[-1] + 1))
                mels = scaled_logs(powers[part]) if whole is None else whole[part]
                parts.append(self._run(mels)[inner.repeat(COARSEST // self.stack)])
            features = np.concatenate(parts)
        return features[: -(-len(powers) // self.stack)]

    def _run(self, mels: np.ndarray) -> np.ndarray:
        found = self._session.run(self.outputs, {"mels": mels})
        return self.project(
            np.hstack([part.reshape(len(mels) // self.stack, -1) for part in found])
        )

    @cached_property
    def _session(self) -> Any:
        # By default, onnxruntime keeps an id for the machine and reports its use to Microsoft.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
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


def in_quiet(powers: np.ndarray, count: int) -> np.ndarray:
    """With so many spectra of its own background on each side. Real silence is never zero."""
    if not count:
        return powers
    quiet = np.tile(np.minimum(powers.min(axis=0), QUIET * powers.max()), (count, 1))
    return np.vstack([quiet, powers, quiet])


def equally_long(points: np.ndarray) -> np.ndarray:
    return points / np.sqrt(np.square(points).mean(axis=1, keepdims=True) + 1e-12)


def _joined(parts: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate(parts), np.array([len(part) for part in parts])
