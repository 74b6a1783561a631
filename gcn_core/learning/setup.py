"""What to train and how, and the named recipes. This module does not import torch, so menus open quickly."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.learning.models import MODELS, Model
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import REMEDIES, Remedy
from gcn_core.text.translation import N_, _, join_with_commas, ngettext, unknown_choice_error

MAX_LAYERS = 64
#: The id of a user's own module is this prefix and its name. Links and decks hold no more of it than that.
USER_MODEL_PREFIX = "custom:"
MAX_MODEL_NAME_LENGTH = 60
STOPPING_RULES = (
    # Take all steps, and keep the last.
    "never",
    # Kipf's rule: stop when the validation loss plus the weight decay exceeds its mean of the last 10 steps.
    "mean",
    # Stop after 100 steps without a lower validation loss, and keep the step with the lowest.
    "patience",
    # GAT's rule: stop after 100 steps without a record in loss or accuracy. Keep the last record in both.
    "both",
    # Take all steps, and keep the one with the highest validation accuracy.
    "best",
)
ACTIVATIONS = {"relu": "ReLU", "tanh": "tanh", "elu": "ELU", "none": N_("None")}
POOLINGS = {"sum": N_("sum pooling"), "mean": N_("mean pooling")}


def is_user_model(model: str | None) -> bool:
    """Return whether this is the id of a user's own module, such as ``custom:Net``."""
    if model is None or not model.startswith(USER_MODEL_PREFIX):
        return False
    name = model.removeprefix(USER_MODEL_PREFIX)
    return name.isidentifier() and len(name) <= MAX_MODEL_NAME_LENGTH


def architecture_of(model: str) -> Model:
    """Return the entry of `MODELS` with this id. A user's module gets one that claims nothing about it."""
    if not is_user_model(model):
        return MODELS[model]
    title = _("{name} (custom)", name=model.removeprefix(USER_MODEL_PREFIX))
    # It is given the bare edge list, so the normalisation and the self-loops are not the user's to choose.
    return Model(title, formula="", norm="sym", self_loops=True, remedies=("none",), nodes_only=True)


def remedy_problem(model: str, remedy: str) -> str:
    """Return why this model cannot be trained with this remedy, or an empty string if it can."""
    architecture = architecture_of(model)
    if remedy in (*architecture.remedies, architecture.own_remedy):
        return ""
    names = {"model": _(architecture.title), "remedy": _(REMEDIES[remedy].title)}
    others = [name for name in architecture.remedies if name != "none"]
    if not others:
        return _("{model} does not take the remedy “{remedy}”, and no other can be added to it.", **names)
    return _(
        "{model} does not take the remedy “{remedy}”. Choose from {all}.",
        all=join_with_commas(others),
        **names,
    )


@dataclass(frozen=True)
class Setup:
    """Everything that decides a run, apart from the graph and the seed. The defaults are the tutorial's."""

    model: str = "gcn"
    norm: str = "sym"
    self_loops: bool = True
    remedy: str = "none"
    layers: int = 2
    hidden: int = 16
    activation: str = "relu"
    learning_rate: float = 0.01
    #: The weight decay of the layer that reads the features, and of a dense output layer if there is one.
    weight_decay: float = 5e-4
    #: The weight decay of all other layers.
    inner_decay: float = 5e-4
    dropout: float = 0.0
    steps: int = 101
    stopping: str = "never"
    #: Whether to scale each row of X to sum to 1.
    normalise_features: bool = False
    #: Whether to use Glorot weights and no bias, in place of the model's usual initialisation.
    plain_glorot: bool = False
    #: Whether to end in a layer of width 2 and a dense classifier, so that the embedding can be drawn.
    bottleneck: bool = False
    #: How the rows of a whole graph's nodes become one for a dense classifier. It is empty for no pooling.
    pooling: str = ""

    def __post_init__(self) -> None:
        choices_by_field: dict[str, Collection[str]] = {
            "model": self._valid_models(),
            "norm": NORMALISATIONS,
            "remedy": REMEDIES,
            "stopping": STOPPING_RULES,
            "activation": ACTIVATIONS,
            "pooling": ("", *POOLINGS),
        }
        for name, choices in choices_by_field.items():
            value = getattr(self, name)
            if value not in choices:
                raise unknown_choice_error(name, value, choices)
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
        problem = remedy_problem(self.model, self.remedy)
        if problem:
            raise ExplorerError(problem)

    def _valid_models(self) -> Collection[str]:
        return MODELS

    @property
    def architecture(self) -> Model:
        """The entry of `MODELS` that `model` names."""
        return architecture_of(self.model)

    @property
    def effective_remedy(self) -> Remedy:
        """The remedy that is applied: the chosen one, or else the model's own."""
        if self.remedy == "none":
            return REMEDIES[self.architecture.own_remedy]
        return REMEDIES[self.remedy]

    def resolved(self) -> "Setup":
        """Return a copy in which the choices that the model makes for itself are filled in."""
        model = self.architecture
        return replace(
            self,
            norm=model.norm or self.norm,
            self_loops=self.self_loops if model.self_loops is None else model.self_loops,
            remedy=self.remedy if self.remedy in model.remedies else "none",
        )

    @property
    def notices(self) -> list[str]:
        """Sentences about the choices that have no effect."""
        notices = []
        remedy = self.effective_remedy
        if self.layers + self.has_head < remedy.min_layers:
            notices.append(
                _(
                    "The remedy “{remedy}” changes nothing below {n} layers.",
                    remedy=_(remedy.title),
                    n=remedy.min_layers,
                )
            )
        resolved = self.resolved()
        overrides_norm = self.norm not in ("sym", resolved.norm)
        overrides_self_loops = resolved.self_loops and not self.self_loops
        if overrides_norm or overrides_self_loops:
            notices.append(
                _(
                    "{model} has its own way to weigh neighbours, so the chosen one is not used.",
                    model=_(self.architecture.title),
                )
            )
        return notices

    @property
    def has_stem(self) -> bool:
        """Whether dense layers stand before and after the graph layers, which then all have one width."""
        return self.effective_remedy is REMEDIES["initial"]

    @property
    def has_head(self) -> bool:
        """Whether a dense classifier follows the graph layers."""
        return self.bottleneck or self._ends_wide

    @property
    def _ends_wide(self) -> bool:
        """Whether the last graph layer has the hidden width."""
        return self.has_stem or self.remedy == "jumping" or bool(self.pooling)

    def widths(self, n_features: int, n_classes: int) -> list[int]:
        """Return the width of each graph layer's input, followed by that of the last one's output."""
        first = self.hidden if self.has_stem else n_features
        between = [self.hidden] * (self.layers - 1)
        if self._ends_wide:
            last = self.hidden
        elif self.bottleneck:
            last = 2
        else:
            last = n_classes
        return [first, *between, last]

    @property
    def title(self) -> str:
        """The name of the model, with the choices that differ from the usual ones."""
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
    # These values were chosen by validation accuracy on Cora. Stopping by the validation loss would end deep
    # models too soon.
    "deep": Setup(hidden=32, learning_rate=0.005, inner_decay=0, dropout=0.5, steps=400, stopping="best"),
    "gcnii": replace(
        _KIPF,
        model="gcnii",
        layers=16,
        hidden=64,
        dropout=0.6,
        inner_decay=0.01,
        steps=1500,
        stopping="patience",
        plain_glorot=False,
    ),
    "gat": replace(
        _KIPF,
        model="gat",
        hidden=64,
        activation="elu",
        learning_rate=0.005,
        inner_decay=5e-4,
        dropout=0.6,
        steps=1000,
        stopping="both",
        plain_glorot=False,
    ),
    "karate": Setup(
        layers=3, hidden=4, activation="tanh", weight_decay=0, inner_decay=0, steps=300, bottleneck=True
    ),
}
#: The other tasks have one recipe each.
TASK_RECIPES = {
    # This is Kipf and Welling's graph auto-encoder.
    "links": Setup(hidden=32, weight_decay=0, inner_decay=0, steps=200, plain_glorot=True),
    # The last step counts: a validation fold of 19 molecules is too small to choose one.
    "molecules": Setup("gin", layers=3, hidden=32, weight_decay=0, inner_decay=0, steps=150, pooling="sum"),
}


def make_setup(recipe: str = "tutorial", **changes: Any) -> Setup:
    """Return a recipe with some of its settings changed. A value of None leaves its setting as it is."""
    if recipe not in RECIPES:
        raise unknown_choice_error("recipe", recipe, RECIPES)
    given = {name: value for name, value in changes.items() if value is not None}
    return replace(RECIPES[recipe], **given)
