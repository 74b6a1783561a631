"""What to train and how: the models and recipes by name. Imports no torch, so menus are quick."""

from dataclasses import dataclass, replace
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import REMEDIES

MAX_LAYERS = 64
ATTENTION_HEADS = 8


@dataclass(frozen=True)
class ModelKind:
    title: str
    formula: str
    #: The normalisation that the model always uses; None where the user's choice counts.
    norm: str | None = None
    #: Likewise for self-loops.
    self_loops: bool | None = None
    #: How many hops one layer reaches.
    reach: int = 1
    takes_remedies: bool = True


MODELS = {
    "mlp": ModelKind("MLP", r"\sigma(H W)", "sum", True, reach=0, takes_remedies=False),
    "gnn": ModelKind("Sum-GNN", r"\sigma(\tilde A H W)", "sum"),
    "gcn": ModelKind("GCN", r"\sigma(\hat A H W)"),
    "gat": ModelKind("GAT", r"\sigma(\alpha(H)\, H W)", "sum", takes_remedies=False),
    "sage": ModelKind("GraphSAGE", r"\sigma(H W_0 + D^{-1} A H W_1)", "row", False),
    "gcnii": ModelKind(
        "GCNII",
        r"\sigma\big((0.9\,\hat A H + 0.1\,H^{(0)})((1-\beta_k) I + \beta_k W)\big)",
        takes_remedies=False,
    ),
    # The other propagation rules of Kipf and Welling's Table 3, with S = D^-½ A D^-½.
    "chebyshev3": ModelKind(
        "Chebyshev, K = 3", r"\sigma(\sum_{k=0}^{3} T_k(\tilde L) H W_k)", "sym", False, 3, False
    ),
    "chebyshev2": ModelKind(
        "Chebyshev, K = 2", r"\sigma(\sum_{k=0}^{2} T_k(\tilde L) H W_k)", "sym", False, 2, False
    ),
    "first-order": ModelKind("First order", r"\sigma(H W_0 + S H W_1)", "sym", False),
    "single": ModelKind("Single parameter", r"\sigma((I + S) H W)", "sym", False),
}

STOPPING = {
    "never": "Take every step",
    "mean": "When validation loss exceeds its mean of the last 10 steps",
    "patience": "After 100 steps without a better validation loss, keeping the best",
}
ACTIVATIONS = {"relu": "ReLU", "tanh": "tanh", "elu": "ELU", "none": "None"}


@dataclass(frozen=True)
class Setup:
    """Everything that decides a run but the graph and the seed. The defaults are the `tutorial` recipe."""

    model: str = "gcn"
    norm: str = "sym"
    self_loops: bool = True
    remedy: str = "none"
    layers: int = 2
    hidden: int = 16
    activation: str = "relu"
    learning_rate: float = 0.01
    #: Weight decay of the layer that reads the features, and of a dense output layer if there is one.
    weight_decay: float = 5e-4
    #: Weight decay of all other layers.
    inner_decay: float = 5e-4
    dropout: float = 0.0
    steps: int = 101
    stopping: str = "never"
    #: Scale each row of X to sum to 1.
    normalise_features: bool = False
    #: Glorot weights and no bias for every model, not each model's usual start.
    plain_glorot: bool = False
    #: End in a layer of width 2 and a dense classifier, so that the embedding can be drawn as it is.
    bottleneck: bool = False

    def __post_init__(self) -> None:
        tables: dict[str, Any] = {"model": MODELS, "norm": NORMALISATIONS, "remedy": REMEDIES}
        for name, table in (tables | {"stopping": STOPPING, "activation": ACTIVATIONS}).items():
            if getattr(self, name) not in table:
                raise ExplorerError(
                    f"Unknown {name} {getattr(self, name)!r}. Choose from {', '.join(table)}."
                )
        ranges = {
            f"layers must be from 1 to {MAX_LAYERS}": 1 <= self.layers <= MAX_LAYERS,
            "hidden and steps must be at least 1": self.hidden >= 1 and self.steps >= 1,
            "dropout must be from 0 to below 1": 0 <= self.dropout < 1,
            "learning_rate must be above 0": self.learning_rate > 0,
            "weight decay cannot be negative": self.weight_decay >= 0 and self.inner_decay >= 0,
        }
        for rule, holds in ranges.items():
            if not holds:
                raise ExplorerError(f"Cannot train with these settings: {rule}.")

    def resolved(self) -> "Setup":
        """The same, with the choices that this model makes for itself filled in."""
        kind = MODELS[self.model]
        return replace(
            self,
            norm=kind.norm or self.norm,
            self_loops=self.self_loops if kind.self_loops is None else kind.self_loops,
            remedy=self.remedy if kind.takes_remedies else "none",
        )

    @property
    def has_stem(self) -> bool:
        """Whether dense layers stand before and after the graph layers, which then all have one width."""
        return self.model == "gcnii" or self.remedy == "initial"

    @property
    def has_head(self) -> bool:
        return self.has_stem or self.bottleneck or self.remedy == "jumping"

    @property
    def title(self) -> str:
        kind, parts = MODELS[self.model], []
        if kind.norm is None and self.norm != "sym":
            parts.append(self.norm)
        if kind.self_loops is None and not self.self_loops:
            parts.append("no loops")
        if self.layers != 2:
            parts.append(f"{self.layers} layer{'s' * (self.layers > 1)}")
        if kind.takes_remedies and self.remedy != "none":
            parts.append(REMEDIES[self.remedy].title)
        return ", ".join([kind.title, *parts])


_KIPF = Setup(
    inner_decay=0, dropout=0.5, steps=200, stopping="mean", normalise_features=True, plain_glorot=True
)
RECIPES = {
    "tutorial": Setup(),
    "kipf": _KIPF,
    # Chosen by validation accuracy on Cora at 8 layers. Stopping by validation loss ends deep models too
    # soon.
    "deep": Setup(hidden=32, learning_rate=0.005, inner_decay=0, dropout=0.5, steps=400),
    "gcnii": replace(
        _KIPF, model="gcnii", layers=16, hidden=64, dropout=0.6, inner_decay=0.01, steps=1500,
        stopping="patience", plain_glorot=False,
    ),
    "gat": replace(
        _KIPF, model="gat", hidden=64, activation="elu", learning_rate=0.005, inner_decay=5e-4, dropout=0.6,
        steps=1000, stopping="patience", plain_glorot=False,
    ),
    "karate": Setup(
        layers=3, hidden=4, activation="tanh", weight_decay=0, inner_decay=0, steps=300, bottleneck=True
    ),
}  # fmt: skip


def make_setup(recipe: str = "tutorial", **changes: Any) -> Setup:
    """A recipe with some of its settings changed. A change of None is no change."""
    if recipe not in RECIPES:
        raise ExplorerError(f"Unknown recipe {recipe!r}. Choose from {', '.join(RECIPES)}.")
    return replace(RECIPES[recipe], **{key: value for key, value in changes.items() if value is not None})
