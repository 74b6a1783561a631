"""The GAT layer: PyG's ``GATConv``, drawing on a run's own generator. In its own file as PyG loads slowly."""

from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv

from gcn_core.learning.fast.randomness import Randomness


class AttentionLayer(nn.Module):
    """Σⱼ α[i, j] hⱼ W + b for each head, side by side. Other seeds are further heads to ``GATConv``."""

    def __init__(self, size_in: int, size_out: int, heads: int, bias: bool, random: Randomness) -> None:
        super().__init__()
        width = size_out // heads
        self.weight = nn.Parameter(random.glorot(size_in, size_out))
        self.attend_sender = nn.Parameter(random.glorot(heads, width))
        self.attend_receiver = nn.Parameter(random.glorot(heads, width))
        self.bias = nn.Parameter(torch.zeros_like(self.weight[:, :1])) if bias else None
        self.random = random
        self.rate = 0.0

        self.conv = GATConv(1, width, len(self.weight) * heads, add_self_loops=False, bias=False)
        self.conv.lin = nn.Identity()  # H W is computed here, from sparse features
        del self.conv.att_src, self.conv.att_dst
        self.conv.register_edge_update_forward_hook(self._drop_attention)

    def forward(self, h: Any, edge_index: Tensor, dropout: float = 0.0) -> Tensor:
        messages = h @ self.weight
        seeds, nodes, _ = messages.shape
        self.rate = dropout
        self.conv.att_src = self.attend_sender.flatten(0, 1)[None]
        self.conv.att_dst = self.attend_receiver.flatten(0, 1)[None]
        output = self.conv(messages.transpose(0, 1).flatten(1), edge_index)
        output = output.view(nodes, seeds, -1).transpose(0, 1)
        return output if self.bias is None else output + self.bias

    def _drop_attention(self, conv: GATConv, inputs: Any, alpha: Tensor) -> Tensor:
        if not (self.rate and len(alpha)):
            return alpha
        by_seed = alpha.view(len(alpha), len(self.weight), -1).transpose(0, 1)
        return self.random.dropout(by_seed, self.rate).transpose(0, 1).flatten(1)
