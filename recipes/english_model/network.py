"""The first blocks of Whisper base's encoder, under two outputs for every 20 ms.

One output says which phone is under way, which gives good times. The other is trained with CTC, on
every other frame. It has one spike for each phone, so a word costs evidence however short it is.
"""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import gelu, pad

from asr.frontend.mels import BANDS
from recipes.english_model.labels import PHONES

WIDTH, HEAD_WIDTH, BLOCKS, TOP_WIDTH, TEACHER_WIDTH = 512, 64, 4, 256, 256
LONGEST_FRAMES = 600


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.self_attn_layer_norm, self.final_layer_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.out_proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.fc1, self.fc2 = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        heads = self.qkv(self.self_attn_layer_norm(x)).unflatten(2, (3, -1, HEAD_WIDTH))
        queries, keys, values = heads.permute(2, 0, 3, 1, 4)
        # On a CPU, this trains twice as fast as PyTorch's fused attention.
        attended = (queries * HEAD_WIDTH**-0.5 @ keys.transpose(2, 3)).softmax(3) @ values
        x = x + self.out_proj(attended.transpose(1, 2).flatten(2))
        return x + self.fc2(gelu(self.fc1(self.final_layer_norm(x))))


class WhisperBlocks(nn.Module):
    """Filters over time are matrices over spliced frames, which run in 8 bits too."""

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        self.conv1, self.conv2 = nn.Linear(3 * BANDS, width), nn.Linear(3 * width, width)
        self.positions = nn.Parameter(torch.zeros(LONGEST_FRAMES, width))
        self.blocks = nn.ModuleList(Block(width) for _ in range(blocks))
        for fixed in (self.conv1, self.conv2, self.positions):
            fixed.requires_grad_(False)

    def embedded(self, mels: Tensor) -> Tensor:
        x = gelu(self.conv2(spliced(gelu(self.conv1(spliced(mels))), stride=2)))
        return x + self.positions[: x.shape[1]].to(x.dtype)

    def load_whisper(self, name: str) -> None:
        stored = load_file(hf_hub_download(name, "model.safetensors"))
        stored = {name.removeprefix("model.encoder."): value for name, value in stored.items()}
        weights = {"positions": stored["embed_positions.weight"][:LONGEST_FRAMES]}
        for name in ("conv1", "conv2"):
            weights[f"{name}.weight"] = stored[f"{name}.weight"].transpose(1, 2).flatten(1)
            weights[f"{name}.bias"] = stored[f"{name}.bias"]
        for number in range(len(self.blocks)):
            prefix = f"layers.{number}."
            own = {
                name.removeprefix(prefix).removeprefix("self_attn."): value
                for name, value in stored.items()
                if name.startswith(prefix)
            }
            own["k_proj.bias"] = torch.zeros_like(own["q_proj.bias"])
            for kind in ("weight", "bias"):
                own[f"qkv.{kind}"] = torch.cat([own.pop(f"{part}_proj.{kind}") for part in "qkv"])
            weights |= {f"blocks.{number}.{name}": value for name, value in own.items()}
        self.load_state_dict(self.state_dict() | weights)


class PhoneNetwork(WhisperBlocks):
    def __init__(self) -> None:
        super().__init__(WIDTH, BLOCKS)
        self.coarse_norm, self.fine_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.coarse, self.fine = nn.Linear(WIDTH, 2 * TOP_WIDTH), nn.Linear(WIDTH, TOP_WIDTH)
        self.smooth, self.top_norm = nn.Linear(3 * TOP_WIDTH, TOP_WIDTH), nn.LayerNorm(TOP_WIDTH)
        self.outputs = nn.Linear(TOP_WIDTH, 2 * len(PHONES))
        self.imitation = nn.Linear(WIDTH, TEACHER_WIDTH)  # for training only
        nn.init.zeros_(self.imitation.weight)

    def forward(self, mels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Log posteriors of the phones and of their spikes, where 0 is the blank; and for every
        40 ms, a guess at the teacher's frame."""
        x = fine = self.blocks[0](self.embedded(mels))
        x = (x[:, 0::2] + x[:, 1::2]) / 2  # the rest runs twice as fast, on frames of 40 ms
        for block in self.blocks[1:]:
            x = block(x)
        coarse = self.coarse_norm(x)
        x = self.coarse(coarse).reshape(len(x), -1, TOP_WIDTH)
        x = gelu(x + self.fine(self.fine_norm(fine)))
        x = self.top_norm(x + gelu(self.smooth(spliced(x))))
        phones, spikes = self.outputs(x).float().chunk(2, dim=2)
        return phones.log_softmax(2), spikes.log_softmax(2), self.imitation(coarse).float()


def spliced(x: Tensor, stride: int = 1) -> Tensor:
    """Each frame between its two neighbours."""
    x = pad(x, (0, 0, 1, 1))
    return torch.cat([x[:, :-2:stride], x[:, 1:-1:stride], x[:, 2::stride]], dim=2)
