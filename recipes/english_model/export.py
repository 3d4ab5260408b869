"""The trained network as an ONNX graph with 8-bit weights, and its last layer as the scorer."""

from itertools import count
from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper, load_from_string, numpy_helper
from torch import nn

from asr.frontend.encoder import OUTPUTS
from asr.frontend.mels import BANDS
from recipes.english_model.network import HEAD_WIDTH, TOP_WIDTH, WIDTH, PhoneNetwork

LARGEST_WEIGHT = 63  # without VNNI, x86 adds two products in 16 bits, which 127 would overflow
FUSED = "com.microsoft"  # onnxruntime's own operators, so that it need not fuse them at each start


def to_onnx(network: PhoneNetwork) -> np.ndarray:
    """The bytes of a model from one utterance's mels (T, BANDS) to the encoder's OUTPUTS."""
    g = _Builder()
    x = g.gelu(g.dense(network.conv1, g.spliced("mels")))
    x = g.gelu(g.dense(network.conv2, g.spliced(x, stride=2)))
    positions = g.constant(network.positions.detach().numpy().astype(np.float16))
    positions = g.op("Slice", positions, g.ints(0), g.op("Shape", x, end=1))
    fine = g.block(network.blocks[0], g.op("Add", x, g.op("Cast", positions, to=TensorProto.FLOAT)))
    x = g.op("ReduceMean", g.op("Reshape", fine, g.ints(-1, 2, WIDTH)), axes=[1], keepdims=0)
    outputs = [x]
    for block in network.blocks[1:]:
        outputs.append(x := g.block(block, x))
    x = g.op(
        "Reshape", g.dense(network.coarse, g.norm(network.coarse_norm, x)), g.ints(-1, TOP_WIDTH)
    )
    x = g.gelu(g.op("Add", x, g.dense(network.fine, g.norm(network.fine_norm, fine))))
    x = g.op("Add", x, g.gelu(g.dense(network.smooth, g.spliced(x))))
    outputs.append(g.norm(network.top_norm, x))
    g.nodes += [
        helper.make_node("Identity", [a], [b]) for a, b in zip(outputs, OUTPUTS, strict=True)
    ]
    graph = helper.make_graph(
        g.nodes,
        "encoder",
        [helper.make_tensor_value_info("mels", TensorProto.FLOAT, [None, BANDS])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]) for name in OUTPUTS],
        g.constants,
    )
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    model = helper.make_model(graph, opset_imports=versions, ir_version=8)
    return np.frombuffer(model.SerializeToString(), np.uint8)


def load_onnx(network: PhoneNetwork, exported: np.ndarray) -> None:
    """Takes back the weights that `to_onnx` wrote, as they were rounded."""
    graph = load_from_string(exported.tobytes()).graph
    stored = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    layers = [network.conv1, network.conv2]
    for b in network.blocks:
        layers += [b.self_attn_layer_norm, b.qkv, b.out_proj, b.final_layer_norm, b.fc1, b.fc2]
    layers += [network.coarse_norm, network.coarse, network.fine_norm, network.fine]
    nodes = [n for n in graph.node if n.op_type in ("DynamicQuantizeMatMul", "LayerNormalization")]
    for layer, node in zip([*layers, network.smooth, network.top_norm], nodes, strict=True):
        weights, *steps, bias = (stored[name] for name in node.input[1:] if name)
        layer.load_state_dict(
            {"weight": (weights * steps[0]).T if steps else weights, "bias": bias}
        )


class _Builder:
    """Each method adds nodes, and returns the name of their output."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.names = (f"t{number}" for number in count())

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [name := next(self.names)], **attributes))
        return name

    def constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, name := next(self.names)))
        return name

    def ints(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, domain=FUSED)

    def norm(self, layer: nn.LayerNorm, x: str) -> str:
        gain, bias = (self.constant(part.detach().numpy()) for part in (layer.weight, layer.bias))
        return self.op("LayerNormalization", x, gain, bias)

    def dense(self, layer: nn.Linear, x: str) -> str:
        weights, bias = layer.weight.detach().numpy().T, layer.bias.detach().numpy()
        steps = np.abs(weights).max(axis=0) / LARGEST_WEIGHT
        inputs = map(self.constant, (np.rint(weights / steps).astype(np.int8), steps))
        return self.op("DynamicQuantizeMatMul", x, *inputs, "", self.constant(bias), domain=FUSED)

    def spliced(self, x: str, stride: int = 1) -> str:
        padded = self.op("Pad", x, self.ints(1, 0, 1, 0))
        taps = [
            self.op("Slice", padded, *map(self.ints, (first, end, 0, stride)))
            for first, end in ((0, -2), (1, -1), (2, 2**31))
        ]
        return self.op("Concat", *taps, axis=1)

    def block(self, block: Any, x: str) -> str:
        packed = self.dense(block.qkv, self.norm(block.self_attn_layer_norm, x))
        parts = [next(self.names) for _ in range(3)]
        packed = self.op("Unsqueeze", packed, self.ints(0))
        self.nodes.append(helper.make_node("Split", [packed], parts, axis=2))
        attended = self.op(
            "MultiHeadAttention", *parts, num_heads=WIDTH // HEAD_WIDTH, domain=FUSED
        )
        x = self.op(
            "Add", x, self.dense(block.out_proj, self.op("Squeeze", attended, self.ints(0)))
        )
        inner = self.gelu(self.dense(block.fc1, self.norm(block.final_layer_norm, x)))
        return self.op("Add", x, self.dense(block.fc2, inner))
