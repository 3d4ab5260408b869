"""Whisper's smallest encoder, rearranged to read our features. Its weights are downloaded."""

import numpy as np
from huggingface_hub import hf_hub_download
from librosa import mel_frequencies
from safetensors.numpy import load_file

from asr.acoustic.mlp import MlpScorer
from asr.frontend.spectra import BANDS, SpectralFrontEnd

REPOSITORY, RATE, BLOCKS = "openai/whisper-tiny", 16_000, 4
SCALE = 0.25 / np.log(10)  # Whisper reads a quarter of the power's decimal log
USUAL = np.linspace(0.35, -0.35, 80)  # about its mean in each band; our features are centred


def whisper_starter() -> MlpScorer:
    """It has no labels yet. It takes a step every 30 ms where Whisper takes one every 20."""
    stored = load_file(hf_hub_download(REPOSITORY, "model.safetensors"))

    def layer(name: str) -> list[np.ndarray]:
        """Weights with one column an output, and biases; keys have none."""
        weights = stored[f"model.encoder.{name}.weight"].T
        return [weights, stored.get(f"model.encoder.{name}.bias", np.zeros(weights.shape[-1]))]

    (filters, bias), stack = layer("conv1"), MlpScorer.defaults.stack
    arrays = [_spread() @ filters, bias + USUAL @ filters.sum(axis=0), *layer("conv2")]
    for block in (f"layers.{number}" for number in range(BLOCKS)):
        weights, biases = zip(*(layer(f"{block}.self_attn.{n}_proj") for n in "qkv"), strict=True)
        arrays += [*layer(f"{block}.self_attn_layer_norm"), np.hstack(weights), np.hstack(biases)]
        for name in ("self_attn.out_proj", "final_layer_norm", "fc1", "fc2"):
            arrays += layer(f"{block}.{name}")
    flat = np.concatenate([a.ravel() for a in [*arrays, *layer("layer_norm")]]).astype("f2")
    centre, scale = np.zeros(stack * BANDS, "f4"), np.full(stack * BANDS, SCALE, "f4")
    return MlpScorer([], centre, scale, (), len(bias), flat, np.zeros(0), 0, BLOCKS)


def _spread() -> np.ndarray:
    """Interpolates from our bands, one a row, to Whisper's."""
    ours, theirs = SpectralFrontEnd(RATE).band_edges, mel_frequencies(len(USUAL) + 2, fmax=RATE / 2)
    return np.array([np.interp(theirs[1:-1], ours[1:-1], band) for band in np.eye(BANDS)])
