"""The matrices of one training step, and the stages in which they are computed, with their PyTorch code.

Each matrix is called a block, and is known by its key in `BLOCKS`.
"""

from dataclasses import dataclass
from typing import Literal

from gcn_core.text.translation import N_


@dataclass(frozen=True)
class BlockSpec:
    """How a block is labelled, and what its rows and columns stand for."""

    symbol: str
    #: A word or two that stands above the symbol.
    caption: str
    #: Each of these two is "node", "feature", "unit" or "class", or "one" for a single row or column.
    rows: str
    columns: str


#: A key that starts with d is a gradient, and `new0` and `new1` are the weights after the update.
BLOCKS = {
    "a": BlockSpec("Â", N_("adjacency"), "node", "node"),
    "x": BlockSpec("X", N_("features"), "node", "feature"),
    "ax": BlockSpec("ÂX", N_("aggregated"), "node", "feature"),
    "z0": BlockSpec("Z⁰", "ÂX·W⁰", "node", "unit"),
    "h": BlockSpec("H", "ReLU", "node", "unit"),
    "ah": BlockSpec("ÂH", N_("aggregated"), "node", "unit"),
    "z1": BlockSpec("Z¹", "ÂH·W¹", "node", "class"),
    "p": BlockSpec("P", "softmax", "node", "class"),
    "y": BlockSpec("Y", N_("label"), "node", "one"),
    "losses": BlockSpec("L", N_("loss"), "node", "one"),
    "w0": BlockSpec("W⁰", N_("weights"), "feature", "unit"),
    "dw0": BlockSpec("∂W⁰", N_("gradient"), "feature", "unit"),
    "dz0": BlockSpec("∂Z⁰", N_("gradient"), "node", "unit"),
    "dh": BlockSpec("∂H", N_("gradient"), "node", "unit"),
    "w1": BlockSpec("W¹", N_("weights"), "unit", "class"),
    "dw1": BlockSpec("∂W¹", N_("gradient"), "unit", "class"),
    "dz1": BlockSpec("∂Z¹", N_("gradient"), "node", "class"),
    "rate": BlockSpec("η", N_("rate"), "one", "one"),
    "new0": BlockSpec("W⁰", N_("after"), "feature", "unit"),
    "new1": BlockSpec("W¹", N_("after"), "unit", "class"),
}


@dataclass(frozen=True)
class Stage:
    """One frame of the training step's animation."""

    title: str
    #: Stages of the same chapter share a button in the player.
    chapter: str
    #: The blocks that it computes. The first is also shown on the nodes, if its rows are nodes.
    makes: tuple[str, ...]
    code: str
    #: What moves over the edges: messages go along them, and gradients go against them.
    sends: Literal["messages", "gradients"] | None = None


_FORWARD = N_("Forward")
_BACKWARD = N_("Backward")
STAGES = (
    Stage(N_("Input"), "", ("x", "a", "y", "w0", "w1", "rate"), "W0.requires_grad_()\nW1.requires_grad_()"),
    Stage(N_("Aggregate"), _FORWARD, ("ax",), "AX = A_hat @ X", sends="messages"),
    Stage(N_("Transform"), _FORWARD, ("z0",), "Z0 = AX @ W0"),
    Stage("ReLU", _FORWARD, ("h",), "H = torch.relu(Z0)"),
    Stage(N_("Aggregate again"), _FORWARD, ("ah",), "AH = A_hat @ H", sends="messages"),
    Stage(N_("Logits"), _FORWARD, ("z1",), "Z1 = AH @ W1"),
    Stage(N_("Softmax"), _FORWARD, ("p",), "P = Z1.softmax(dim=1)"),
    Stage(N_("Loss"), _FORWARD, ("losses",), "L = torch.nn.functional.cross_entropy(Z1[train], y[train])"),
    Stage(N_("Output error"), _BACKWARD, ("dz1",), "(dZ1,) = torch.autograd.grad(L, Z1, retain_graph=True)"),
    Stage("∂W¹", _BACKWARD, ("dw1",), "dW1 = AH.T @ dZ1  # W1.grad, after L.backward()"),
    Stage(N_("Back through Â"), _BACKWARD, ("dh",), "dH = A_hat.T @ dZ1 @ W1.T", sends="gradients"),
    Stage(N_("Back through ReLU"), _BACKWARD, ("dz0",), "dZ0 = dH * (Z0 > 0)"),
    Stage("∂W⁰", _BACKWARD, ("dw0",), "dW0 = AX.T @ dZ0  # W0.grad, after L.backward()"),
    Stage(
        N_("Update"),
        N_("Update"),
        ("new0", "new1"),
        "L.backward()\ntorch.optim.SGD([W0, W1], lr=rate).step()",
    ),
)
#: For each block, the number of the stage that computes it. The inputs have the number 0.
STAGE_OF_BLOCK = {block: number for number, stage in enumerate(STAGES) for block in stage.makes}
LAST_FORWARD_STAGE = STAGE_OF_BLOCK["losses"]
UPDATE_STAGE = len(STAGES) - 1
#: The Run button plays a frame after each of these numbers of further steps.
RUN_STEPS = (1, 2, 3, 5, 8, 12, 17, 23, 30, 40, 50)
RUN_CODE = """optimiser = torch.optim.SGD([W0, W1], lr=rate)
for _ in range(50):
    optimiser.zero_grad()
    Z1 = A_hat @ torch.relu(A_hat @ X @ W0) @ W1
    torch.nn.functional.cross_entropy(Z1[train], y[train]).backward()
    optimiser.step()"""
