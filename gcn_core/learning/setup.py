"""What to train and how, and the named recipes. This module does not import torch, so menus open quickly."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.learning.models import ALL_MODELS, Model
from gcn_core.learning.sampling_rules import (
    DEFAULT_BATCH_SIZE,
    MAX_LENGTHENED_STEPS,
    MIN_EPOCHS,
    USER_MODEL_PROBLEM,
    fan_out_problem,
    format_fan_out,
    is_count,
    model_sampling_problem,
    parse_fan_out,
)
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import REMEDIES, Remedy
from gcn_core.text.translation import N_, _, join_with_commas, ngettext, unknown_choice_error

MAX_LAYERS = 64
#: The range of Node2Vec's p and q.
MIN_WALK_BIAS = 0.01
MAX_WALK_BIAS = 100.0
DEFAULT_RECIPE = "tutorial"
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
    """Return the entry of `ALL_MODELS` with this id. A user's module gets one that claims nothing."""
    if not is_user_model(model):
        return ALL_MODELS[model]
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


def sampling_problem(model: str, remedy: str = "none") -> str:
    """Return why this model cannot be trained on sampled neighbours, or an empty string if it can."""
    if is_user_model(model):
        return _(USER_MODEL_PROBLEM)
    return model_sampling_problem(ALL_MODELS[model], REMEDIES[remedy])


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
    #: In label propagation, the share of a node's labels that comes from Â Y, and not from its own label.
    alpha: float = 0.9
    #: Node2Vec's return parameter and in-out parameter.
    p: float = 1.0
    q: float = 1.0
    #: The most neighbours that a node samples, for each layer. The first is for the hop next to the batch,
    #: and so to the last layer. Without any, each step trains on the whole graph.
    fan_out: tuple[int, ...] = ()
    #: With a fan-out, the number of training nodes in each step.
    batch_size: int = DEFAULT_BATCH_SIZE
    #: With a fan-out, `lengthened` raises the steps to this many passes over the training nodes.
    min_epochs: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "fan_out", parse_fan_out(self.fan_out))  # JSON has only lists.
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
            "0 < alpha < 1": 0 < self.alpha < 1,
            f"{MIN_WALK_BIAS:g} ≤ p, q ≤ {MAX_WALK_BIAS:g}": all(
                MIN_WALK_BIAS <= bias <= MAX_WALK_BIAS for bias in (self.p, self.q)
            ),
            "batch_size ∈ {1, 2, 3, …}": is_count(self.batch_size),
        }
        for rule, holds in ranges.items():
            if not holds:
                raise ExplorerError(
                    _("Cannot train with these settings. It must hold that {rule}.", rule=rule)
                )
        problem = remedy_problem(self.model, self.remedy)
        if self.fan_out and not problem:
            problem = sampling_problem(self.model, self.remedy) or fan_out_problem(self.fan_out, self.layers)
        if problem:
            raise ExplorerError(problem)

    def _valid_models(self) -> Collection[str]:
        return ALL_MODELS

    @property
    def architecture(self) -> Model:
        """The entry of `ALL_MODELS` that `model` names."""
        return architecture_of(self.model)

    @property
    def has_network(self) -> bool:
        """Whether the model has layers that read the features. Label propagation and Node2Vec do not."""
        return self.architecture.has_network

    @property
    def effective_remedy(self) -> Remedy:
        """The remedy that is applied: the chosen one, or else the model's own."""
        if self.remedy == "none":
            return REMEDIES[self.architecture.own_remedy]
        return REMEDIES[self.remedy]

    def resolved(self) -> "Setup":
        """Return a copy with the model's own choices filled in, and the settings that it ignores reset."""
        model = self.architecture
        return replace(
            self,
            norm=model.norm or self.norm,
            self_loops=self.self_loops if model.self_loops is None else model.self_loops,
            remedy=self.remedy if self.remedy in model.remedies else "none",
            **self._unused_defaults(),
        )

    def steps_per_epoch(self, n_train: int) -> int:
        """Return how many steps it takes to use each of so many training items once."""
        return math.ceil(n_train / self.batch_size) if self.fan_out else 1

    def lengthened(self, n_train: int) -> "Setup":
        """Return a copy with the number of steps that it takes for so many training items. Runs hold that."""
        if not self.min_epochs:
            return self
        needed = min(self.min_epochs * self.steps_per_epoch(n_train), MAX_LENGTHENED_STEPS)
        return replace(self, steps=max(self.steps, needed), min_epochs=0)

    def _unused_defaults(self) -> dict[str, Any]:
        """Return the settings that have no effect on the model, with the values of its own recipe."""
        defaults = BASELINE_RECIPES.get(self.model, RECIPES[DEFAULT_RECIPE])
        return {name: getattr(defaults, name) for name in self.architecture.unused_settings}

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
        for name, default in self._unused_defaults().items():
            if getattr(self, name) != default:
                title = _(self.architecture.title)
                notices.append(
                    _("The setting “{setting}” has no effect on {model}.", setting=name, model=title)
                )
        return notices

    @property
    def reuse_problem(self) -> str:
        """Why the trained model cannot be run on a changed graph. It is empty if it can."""
        if self.has_network:
            return ""
        if self.model == "node2vec":
            return _(
                "Node2Vec learns an embedding for each node, and no rule for making one. So it has nothing "
                "for a new node or a changed edge, and must be trained again. Choose a GNN, such as the GCN."
            )
        return _(
            "Label propagation has no weights to use again: on a changed graph it must spread the labels "
            "anew. Choose a GNN, such as the GCN."
        )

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
        if self.architecture.is_linear:
            return [n_features] + [n_classes] * self.layers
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
        if self.layers != 2 and self.architecture.is_linear:
            parts.append(f"K = {self.layers}")
        elif self.layers != 2:
            parts.append(ngettext("{n} layer", "{n} layers", self.layers))
        if self.resolved().remedy != "none":
            parts.append(_(self.effective_remedy.title))
        if self.pooling:
            parts.append(_(POOLINGS[self.pooling]))
        if self.fan_out:
            parts.append(_("fan-out {value}", value=format_fan_out(self.fan_out)))
        return join_with_commas(parts)


_KIPF = Setup(
    inner_decay=0, dropout=0.5, steps=200, stopping="mean", normalise_features=True, plain_glorot=True
)
#: Each baseline brings its own recipe. The first two were chosen by the mean validation accuracy on Cora,
#: CiteSeer and PubMed, among values of α that leave the karate club's training nodes their own classes.
#: SGC's is that of its paper, with the weight decay that validates best on Cora.
BASELINE_RECIPES = {
    "label-propagation": Setup("label-propagation", steps=50),
    "node2vec": Setup("node2vec", hidden=64, learning_rate=0.03, steps=100),
    "sgc": Setup(
        "sgc",
        activation="none",
        learning_rate=0.2,
        weight_decay=1.5e-5,
        inner_decay=1.5e-5,
        steps=100,
        normalise_features=True,
    ),
}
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
    "sgc": BASELINE_RECIPES["sgc"],
}
#: The other tasks have one recipe each.
TASK_RECIPES = {
    # This is Kipf and Welling's graph auto-encoder.
    "links": Setup(hidden=32, weight_decay=0, inner_decay=0, steps=200, plain_glorot=True),
    # The last step counts: a validation fold of 19 molecules is too small to choose one.
    "molecules": Setup("gin", layers=3, hidden=32, weight_decay=0, inner_decay=0, steps=150, pooling="sum"),
}


def make_setup(recipe: str = DEFAULT_RECIPE, **changes: Any) -> Setup:
    """Return a recipe with some of its settings changed. A value of None leaves its setting as it is.

    A baseline's own recipe takes the place of the default one, and it cannot be given another. With a
    fan-out, the recipe's steps are only the least that are taken, unless the steps are given.
    """
    if recipe not in RECIPES:
        raise unknown_choice_error("recipe", recipe, RECIPES)
    given = {name: value for name, value in changes.items() if value is not None}
    if parse_fan_out(given.get("fan_out", ())):
        given.setdefault("min_epochs", 0 if "steps" in given else MIN_EPOCHS)
    elif "batch_size" in given:
        raise ExplorerError(
            _("A batch size applies only to sampled neighbours. Give a fan-out too, such as 10,10.")
        )
    own_recipe = BASELINE_RECIPES.get(given.get("model", ""))
    if own_recipe is None:
        return replace(RECIPES[recipe], **given)
    if recipe not in (DEFAULT_RECIPE, own_recipe.model):
        raise ExplorerError(
            _(
                "{model} has settings of its own, so the recipe “{recipe}” does not apply. Leave the recipe "
                "out.",
                model=_(own_recipe.architecture.title),
                recipe=recipe,
            )
        )
    return replace(own_recipe, **given)
