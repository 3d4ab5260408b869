"""Training the voice activity detector, on examples like those of the phone network."""

from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import binary_closing
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from asr.formats.output import atomic_write
from asr.frontend.activity import BANDS, CONTEXT, DILATIONS, LOOK_AHEAD, log_bands
from asr.frontend.mels import RATE
from asr.progress import progress
from recipes.english_model.examples import FRAME, Examples, through_microphone

WIDTH, FRAMES, EXAMPLES, STEPS, BATCH = 40, 200, 8_000, 5_000, 24
NOISE_SHARE = 0.25  # of the examples have no speech
SHORTEST_PAUSE = 7  # frames; a stop consonant is shorter
MISS_WEIGHT = 2.0  # lost speech costs a word, and false speech only some time


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = [BANDS, *[WIDTH] * (len(DILATIONS) - 1)]
        self.hidden = nn.ModuleList(nn.Linear(3 * width, WIDTH) for width in widths)
        self.output = nn.Linear(WIDTH, 1)

    def layers(self) -> list[tuple[Tensor, Tensor]]:
        """The first layer's filters sum to zero, so the level of the sound makes no difference."""
        (first, bias), *rest = ((layer.weight, layer.bias) for layer in [*self.hidden, self.output])
        return [((first - first.mean(dim=1, keepdim=True)) / 3, bias), *rest]

    def forward(self, bands: Tensor) -> Tensor:
        x = pad(bands.transpose(1, 2), (CONTEXT - LOOK_AHEAD, LOOK_AHEAD), "replicate").transpose(
            1, 2
        )
        *hidden, (weights, bias) = self.layers()
        for number, (gap, (taps, own_bias)) in enumerate(zip(DILATIONS, hidden, strict=True)):
            spliced = torch.cat([x[:, : -2 * gap], x[:, gap:-gap], x[:, 2 * gap :]], dim=2)
            y = (spliced @ taps.T + own_bias).relu()
            x = y + x[:, 2 * gap :] if number else y
        return (x @ weights.T + bias)[:, :, 0]


def train_detector(examples: Examples, seed: int, path: Path) -> None:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    drawn = [_example(examples, rng) for _ in progress(range(EXAMPLES), "Examples")]
    bands, speech = (torch.tensor(np.array(part, np.float32)) for part in zip(*drawn, strict=True))
    detector = Detector()
    optimiser = torch.optim.AdamW(detector.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, STEPS, pct_start=0.05)
    for _ in progress(range(STEPS), "Training the detector"):
        chosen = torch.randint(EXAMPLES, (BATCH,))
        odds, weight = detector(bands[chosen]), torch.tensor(MISS_WEIGHT)
        optimiser.zero_grad()
        binary_cross_entropy_with_logits(odds, speech[chosen], pos_weight=weight).backward()
        optimiser.step()
        schedule.step()
    with atomic_write(path) as file:
        for weights, bias in detector.layers():
            np.save(file, torch.vstack([weights.T, bias]).detach().numpy())


def _example(examples: Examples, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    size = (FRAMES + 1) * FRAME
    if rng.random() < NOISE_SHARE:
        samples = through_microphone(examples.noises.draw(size, rng)[1], rng)
        return log_bands(samples, RATE), np.zeros(FRAMES)
    example = examples.draw(size, rng)
    spoken = np.pad(example.frame_labels(FRAMES + 1)[:FRAMES] > 0, SHORTEST_PAUSE)
    speech = binary_closing(spoken, np.ones(SHORTEST_PAUSE))[SHORTEST_PAUSE:-SHORTEST_PAUSE]
    return log_bands(example.samples, RATE), speech
