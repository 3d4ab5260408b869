"""Training the phone network with PyTorch. A stopped run goes on from its last checkpoint."""

import logging
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import ctc_loss, max_pool1d, mse_loss, nll_loss, one_hot

from recipes.english_model.batches import Batch, Batches
from recipes.english_model.labels import PHONES
from recipes.english_model.network import PhoneNetwork

RATE_OF_BLOCKS, RATE_OF_TOP, WARM_UP = 9e-5, 8e-4, 200
WEIGHTS = 0.3, 1.0, 1.0  # of the losses on the phone under way, the spikes and the teacher's frames
REACH, OUT_OF_REACH = 1, 4.0  # a spike more frames than this from its phone costs so much more
CHECKPOINT_STEPS = 250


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


def losses_of(network: PhoneNetwork, batch: Batch) -> Tensor:
    device = network.positions.device
    mels, labels, tokens, counts, taught, targets = (torch.as_tensor(x).to(device) for x in batch)
    with torch.autocast(device.type, torch.bfloat16):
        phones, spikes, imitation = network(mels)
    imitation = imitation.flatten(0, 1)
    return torch.stack(
        [
            nll_loss(phones.transpose(1, 2), labels),
            spike_loss(spikes, labels, tokens, counts),
            mse_loss(imitation[taught], targets, reduction="sum") / imitation.numel(),
        ]
    )


def train(network: PhoneNetwork, batches: Batches, steps: int, checkpoint: Path) -> None:
    device, first = "cuda" if torch.cuda.is_available() else "cpu", 0
    network.to(device)
    blocks = set(network.blocks.parameters())
    top = [p for p in network.parameters() if p.requires_grad and p not in blocks]
    groups = [{"params": [*network.blocks.parameters()]}, {"params": top}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    if checkpoint.exists():
        first, weights, moments = torch.load(checkpoint, device)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    loader = torch.utils.data.DataLoader(
        cast(torch.utils.data.Dataset, batches),
        None,
        sampler=range(first, steps),
        num_workers=1,
        prefetch_factor=8,
    )
    recent = []
    for step, batch in enumerate(loader, first + 1):
        share = min(step / WARM_UP, 1, (1 - step / steps) / 0.7 + 0.01)
        for group, rate in zip(optimiser.param_groups, (RATE_OF_BLOCKS, RATE_OF_TOP), strict=True):
            group["lr"] = share * rate
        losses = losses_of(network, batch)
        optimiser.zero_grad()
        (losses @ losses.new_tensor(WEIGHTS)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        recent.append(losses.tolist())
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save((step, network.state_dict(), optimiser.state_dict()), partial)
            partial.replace(checkpoint)
            message = "step %d of %d: losses of %.3f on phones, %.3f on spikes, %.3f on the teacher"
            logging.getLogger("asr").warning(message, step, steps, *np.mean(recent, axis=0))
            recent = []
    network.cpu().eval()
