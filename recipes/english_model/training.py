"""Training the phone network with PyTorch. A stopped run goes on from its last checkpoint."""

import logging
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import ctc_loss, max_pool1d, nll_loss, one_hot

from asr.frontend.mels import BANDS, RATE, log_mels
from recipes.english_model.examples import Examples
from recipes.english_model.labels import PHONES
from recipes.english_model.network import PhoneNetwork, pretrained

BATCH_SECONDS = 32
SECONDS, SHARES = (0.64, 1.04, 1.6, 2.8, 4.4, 6.4, 10.4), (0.05, 0.14, 0.15, 0.22, 0.22, 0.15, 0.07)
RATE_OF_BLOCKS, RATE_OF_TOP, WARM_UP = 9e-5, 8e-4, 200
PHONE_WEIGHT = 0.3  # of the loss on the phone under way, against that on the spikes
REACH, OUT_OF_REACH = 1, 4.0  # a spike more frames than this from its phone costs so much more
CHECKPOINT_STEPS = 250


class Batches(torch.utils.data.Dataset):
    """A step's examples are equally long, and depend only on the seed and the step."""

    def __init__(self, examples: Examples, seed: int) -> None:
        self.examples, self.seed = examples, seed

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        rng = np.random.default_rng([self.seed, step])
        seconds = rng.choice(SECONDS, p=SHARES)
        mels, labels, tokens, count = [], [], [], round(100 * seconds)
        for _ in range(round(BATCH_SECONDS / seconds)):
            tempo = np.exp(rng.uniform(-0.25, 0.25)) if rng.random() < 0.4 else 1
            example = self.examples.draw(round(seconds * tempo * 25) * RATE // 25, rng)
            spectra = log_mels(example.samples)
            mels.append(_masked(spectra[np.arange(count) * len(spectra) // count], rng))
            labels.append(example.frame_labels(count // 2))
            tokens.append(example.phones[:, 0])
        arrays = np.stack(mels), np.stack(labels), np.concatenate(tokens), [*map(len, tokens)]
        return tuple(map(torch.as_tensor, arrays))  # type: ignore[return-value]


def _masked(spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """SpecAugment, kept light since the noise hides much already."""
    for _ in range(rng.integers(3)):
        bands = slice(low := rng.integers(BANDS), low + rng.integers(10))
        spectra[:, bands] = spectra[:, bands].mean() if bands.stop > low else 0
    for _ in range(rng.poisson(len(spectra) / 400)):
        spectra[rng.integers(len(spectra)) :][: rng.integers(6)] = spectra.mean(axis=0)
    return spectra


def spike_loss(spikes: Tensor, labels: Tensor, tokens: Tensor, counts: Tensor) -> Tensor:
    """CTC on every other frame, with each spike drawn into its own phone."""
    present = one_hot(labels, len(PHONES)).float().transpose(1, 2)
    near = max_pool1d(present, 2 * REACH + 1, 1, REACH).transpose(1, 2)
    near[:, :, 0] = 1
    scores = (spikes - OUT_OF_REACH * (1 - near))[:, ::2].transpose(0, 1)
    frames = torch.full_like(counts, len(scores))
    losses = ctc_loss(scores, tokens, frames, counts, reduction="none", zero_infinity=True)
    # PyTorch's gradient is that for scores which sum to one. This term takes the excess away.
    excess = scores.exp().sum(dim=(0, 2)) * (losses > 0)
    return (losses - excess + excess.detach()).sum() / labels.numel()


def train_network(examples: Examples, steps: int, seed: int, checkpoint: Path) -> PhoneNetwork:
    torch.manual_seed(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network, first = pretrained().to(device), 0
    blocks = set(network.blocks.parameters())
    top = [p for p in network.parameters() if p.requires_grad and p not in blocks]
    groups = [{"params": [*network.blocks.parameters()]}, {"params": top}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    if checkpoint.exists():
        first, weights, moments = torch.load(checkpoint, device)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    batches = torch.utils.data.DataLoader(
        Batches(examples, seed), None, sampler=range(first, steps), num_workers=1, prefetch_factor=8
    )
    recent = []
    for step, batch in enumerate(batches, first + 1):
        mels, labels, tokens, counts = (part.to(device) for part in batch)
        share = min(step / WARM_UP, 1, (1 - step / steps) / 0.7 + 0.01)
        for group, rate in zip(optimiser.param_groups, (RATE_OF_BLOCKS, RATE_OF_TOP), strict=True):
            group["lr"] = share * rate
        with torch.autocast(device, torch.bfloat16):
            phones, spikes = network(mels)
        losses = (
            nll_loss(phones.transpose(1, 2), labels),
            spike_loss(spikes, labels, tokens, counts),
        )
        optimiser.zero_grad()
        (PHONE_WEIGHT * losses[0] + losses[1]).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        recent.append([loss.item() for loss in losses])
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save((step, network.state_dict(), optimiser.state_dict()), partial)
            partial.replace(checkpoint)
            message = "step %d of %d: losses of %.3f on phones and %.3f on spikes"
            logging.getLogger("asr").warning(message, step, steps, *np.mean(recent, axis=0))
            recent = []
    return network.cpu().eval()
