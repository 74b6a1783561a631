"""What to train and how: the recipes by name. Imports no torch, so menus are quick."""

from dataclasses import dataclass, replace
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.learning.models import MODELS, Model
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import REMEDIES, Remedy
from gcn_core.text.translation import N_, _, join_with_commas, ngettext, unknown_choice_error

MAX_LAYERS = 64
STOPPING_RULES = (
    "never",
    "mean",  # Kipf's: when validation loss plus weight decay exceeds its mean of the last 10 steps
    "patience",  # after 100 steps without a lower validation loss, keeping the lowest
    "both",  # GAT's: after 100 steps without a record in loss or accuracy, keeping the last record in both
    "best",  # never, but keeping the step of highest validation accuracy
)
ACTIVATIONS = {"relu": "ReLU", "tanh": "tanh", "elu": "ELU", "none": N_("None")}
POOLINGS = {"sum": N_("sum pooling"), "mean": N_("mean pooling")}


def remedy_problem(model: str, remedy: str) -> str:
    """Why this model cannot be trained with this remedy, or nothing if it can."""
    kind = MODELS[model]
    if remedy in (*kind.remedies, kind.own_remedy):
        return ""
    names = {"model": _(kind.title), "remedy": _(REMEDIES[remedy].title)}
    others = [name for name in kind.remedies if name != "none"]
    if not others:
        return _("{model} does not take the remedy “{remedy}”, and no other can be added to it.", **names)
    return _(
        "{model} does not take the remedy “{remedy}”. Choose from {all}.",
        all=join_with_commas(others),
        **names,
    )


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
    #: For whole graphs: how their nodes' rows become one, before a dense classifier.
    pooling: str = ""

    def __post_init__(self) -> None:
        tables: dict[str, Any] = {"model": MODELS, "norm": NORMALISATIONS, "remedy": REMEDIES}
        tables |= {"stopping": STOPPING_RULES, "activation": ACTIVATIONS, "pooling": ("", *POOLINGS)}
        for name, table in tables.items():
            if getattr(self, name) not in table:
                raise unknown_choice_error(name, getattr(self, name), table)
        ranges = {
            f"1 ≤ layers ≤ {MAX_LAYERS}": 1 <= self.layers <= MAX_LAYERS,
            "hidden ≥ 1, steps ≥ 1": self.hidden >= 1 and self.steps >= 1,
            "0 ≤ dropout < 1": 0 <= self.dropout < 1,
            "learning_rate > 0": self.learning_rate > 0,
            "weight_decay ≥ 0": self.weight_decay >= 0 and self.inner_decay >= 0,
        }
        for rule, holds in ranges.items():
            if not holds:
                raise ExplorerError(
                    _("Cannot train with these settings. It must hold that {rule}.", rule=rule)
                )
        if problem := remedy_problem(self.model, self.remedy):
            raise ExplorerError(problem)

    @property
    def architecture(self) -> Model:
        return MODELS[self.model]

    @property
    def effective_remedy(self) -> Remedy:
        """The remedy at work: the chosen one, or the model's own."""
        return REMEDIES[self.architecture.own_remedy if self.remedy == "none" else self.remedy]

    def resolved(self) -> "Setup":
        """The same, with the choices that this model makes for itself filled in."""
        return replace(
            self,
            norm=self.architecture.norm or self.norm,
            self_loops=self.self_loops
            if self.architecture.self_loops is None
            else self.architecture.self_loops,
            remedy=self.remedy if self.remedy in self.architecture.remedies else "none",
        )

    @property
    def notices(self) -> list[str]:
        """What was asked for and has no effect."""
        names, said = {"model": _(self.architecture.title), "remedy": _(self.effective_remedy.title)}, []
        if self.layers + self.has_head < self.effective_remedy.min_layers:
            said.append(
                _(
                    "The remedy “{remedy}” changes nothing below {n} layers.",
                    n=self.effective_remedy.min_layers,
                    **names,
                )
            )
        made = self.resolved()
        if (self.norm not in ("sym", made.norm)) or (made.self_loops and not self.self_loops):
            said.append(
                _("{model} has its own way to weigh neighbours, so the chosen one is not used.", **names)
            )
        return said

    @property
    def has_stem(self) -> bool:
        """Whether dense layers stand before and after the graph layers, which then all have one width."""
        return self.effective_remedy is REMEDIES["initial"]

    @property
    def has_head(self) -> bool:
        return self.bottleneck or self._ends_wide

    @property
    def _ends_wide(self) -> bool:
        return self.has_stem or self.remedy == "jumping" or bool(self.pooling)

    def widths(self, n_features: int, n_classes: int) -> list[int]:
        """Of what enters each graph layer, and of what leaves the last."""
        last = self.hidden if self._ends_wide else 2 if self.has_head else n_classes
        return [self.hidden if self.has_stem else n_features, *[self.hidden] * (self.layers - 1), last]

    @property
    def title(self) -> str:
        parts = [_(self.architecture.title)]
        if self.architecture.norm is None and self.norm != "sym":
            parts.append(self.norm)
        if self.architecture.self_loops is None and not self.self_loops:
            parts.append(_("no loops"))
        if self.layers != 2:
            parts.append(ngettext("{n} layer", "{n} layers", self.layers))
        if self.resolved().remedy != "none":
            parts.append(_(self.effective_remedy.title))
        if self.pooling:
            parts.append(_(POOLINGS[self.pooling]))
        return join_with_commas(parts)


_KIPF = Setup(
    inner_decay=0, dropout=0.5, steps=200, stopping="mean", normalise_features=True, plain_glorot=True
)
RECIPES = {
    "tutorial": Setup(),
    "kipf": _KIPF,
    # Chosen by validation accuracy on Cora. Stopping by validation loss ends deep models too soon.
    "deep": Setup(hidden=32, learning_rate=0.005, inner_decay=0, dropout=0.5, steps=400, stopping="best"),
    "gcnii": replace(
        _KIPF, model="gcnii", layers=16, hidden=64, dropout=0.6, inner_decay=0.01, steps=1500,
        stopping="patience", plain_glorot=False,
    ),
    "gat": replace(
        _KIPF, model="gat", hidden=64, activation="elu", learning_rate=0.005, inner_decay=5e-4, dropout=0.6,
        steps=1000, stopping="both", plain_glorot=False,
    ),
    "karate": Setup(
        layers=3, hidden=4, activation="tanh", weight_decay=0, inner_decay=0, steps=300, bottleneck=True
    ),
}  # fmt: skip
#: The other tasks have one recipe each.
TASK_RECIPES = {
    # Kipf and Welling's graph auto-encoder.
    "links": Setup(hidden=32, weight_decay=0, inner_decay=0, steps=200, plain_glorot=True),
    # The last step counts: a validation fold of 19 molecules is too small to choose one.
    "molecules": Setup("gin", layers=3, hidden=32, weight_decay=0, inner_decay=0, steps=150, pooling="sum"),
}


def make_setup(recipe: str = "tutorial", **changes: Any) -> Setup:
    """A recipe with some of its settings changed. A change of None is no change."""
    if recipe not in RECIPES:
        raise unknown_choice_error("recipe", recipe, RECIPES)
    return replace(RECIPES[recipe], **{key: value for key, value in changes.items() if value is not None})
