"""A finding about a model, and its words: the layer, the measured evidence, and what to try."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from gcn_core.text.notation import format_decimal, format_percent, shorten
from gcn_core.text.translation import N_, _, join_sentences

_MAX_NAME_LENGTH = 60
#: The numbers of these names are written as percentages.
_SHARES = ("share", "true_share", "mlp", "own", "smoothed")


class _Wording(NamedTuple):
    kind: str
    evidence: str
    advice: str


_STOP_THE_NOISE = N_(
    "F.dropout needs training=self.training, eval() does not reach layers in a plain list, and a layer that "
    "is built in forward has new weights each time."
)
_GRADIENT_VANISHES = N_(
    "The gradient vanishes on its way back: its norm is {later_gradient} at the output of “{later}”, but "
    "only {gradient} at that of “{layer}”."
)
_WORDINGS = {
    "unregistered": _Wording(
        "unregistered-parameters",
        N_(
            "The output depends on weights that model.parameters() lacks, so no optimiser will train them: "
            "{n:,} in all, starting with those of “{layer}”."
        ),
        N_(
            "Create every layer in __init__, and keep lists of layers in nn.ModuleList. Assign "
            "nn.Parameter(…) as it is, since any arithmetic on it gives a plain tensor. A matrix that is "
            "meant to stay fixed goes into register_buffer."
        ),
    ),
    "random": _Wording(
        "random-in-eval",
        N_(
            "Two passes in evaluation mode give scores that differ by up to {difference}. The difference "
            "arises in or just before “{layer}”."
        ),
        _STOP_THE_NOISE,
    ),
    "random_after": _Wording(
        "random-in-eval",
        N_(
            "Two passes in evaluation mode give scores that differ by up to {difference}. The difference "
            "arises after “{layer}”."
        ),
        _STOP_THE_NOISE,
    ),
    "softmax": _Wording(
        "softmax-output",
        N_(
            "The output after “{layer}” is probabilities: no entry is negative, and every row sums to 1. "
            "cross_entropy would apply softmax again, and could then not fall below {loss}."
        ),
        N_("Return the scores without the softmax, or return log_softmax and use nll_loss."),
    ),
    "features_not_finite": _Wording(
        "exploding-values",
        N_("The features that enter “{layer}” hold NaN or infinity, which spreads to every neighbour."),
        N_("Fill in the missing values, and look for a division by 0 where the features are normalised."),
    ),
    "values_not_finite": _Wording(
        "exploding-values",
        N_("The values stop being finite at “{layer}”. Nodes with NaN or infinity there: {n:,}."),
        N_(
            "Look there and just before it for a division by a degree of 0, or a logarithm or a root of a "
            "negative number. If training did it, lower the learning rate."
        ),
    ),
    "gradient_not_finite": _Wording(
        "exploding-values",
        N_(
            "The values are finite, but the gradient at “{layer}” is NaN or infinite, so one step would "
            "ruin the weights."
        ),
        N_(
            "Look there and just after it for a root, a logarithm or a division at 0, and add a small "
            "number to its argument."
        ),
    ),
    "features_large": _Wording(
        "exploding-values",
        N_("The features have a typical size of {features}, and the values at “{layer}” one of {size}."),
        N_("Standardise each feature to a mean of 0 and a standard deviation of 1."),
    ),
    "growth": _Wording(
        "exploding-values",
        N_(
            "The values explode: their typical size grows from {features} in the features to {size} at "
            "“{layer}”."
        ),
        N_(
            "Normalise the sum over the neighbours, as the GCN's Â or a mean does. Keep the layers' default "
            "initialisation, or add a normalisation layer. If training did it, lower the learning rate."
        ),
    ),
    "no_gradient": _Wording(
        "vanishing-gradients",
        N_("No gradient reaches “{layer}”, so its weights can never learn."),
        N_("Look after it for detach(), .data, torch.no_grad() or a result that is not used."),
    ),
    "vanishing": _Wording(
        "vanishing-gradients",
        _GRADIENT_VANISHES,
        N_(
            "Try fewer layers, or residual connections with a normalisation layer. Prefer ReLU to a "
            "sigmoid, and keep the layers' default initialisation."
        ),
    ),
    "vanishing_in_few": _Wording(
        "vanishing-gradients",
        _GRADIENT_VANISHES,
        N_(
            "With so few layers, either the weights are tiny or an activation is saturated. Keep the "
            "layers' default initialisation, and lower the weight decay or the learning rate."
        ),
    ),
    "smoothing": _Wording(
        "over-smoothing",
        N_(
            "From “{layer}” on, the nodes' embeddings point almost the same way, which is over-smoothing. "
            "Their angular spread falls from {start} in the features to {spread} at the end."
        ),
        N_(
            "Aggregate fewer times, or let the early embeddings through: add the first to each layer as "
            "GCNII and APPNP do, or join all layers by jumping knowledge."
        ),
    ),
    "features_all_0": _Wording(
        "dead-units",
        N_("The features that enter “{layer}” are all 0."),
        N_("If the graph has no features, give each node a row of the identity matrix."),
    ),
    "dead": _Wording(
        "dead-units",
        N_(
            "Of the {n:,} units that enter “{layer}”, {dead:,} are 0 for every node. Such dead units pass "
            "nothing on, and get no gradient."
        ),
        N_(
            "Start the weights at random and the biases at 0, lower the learning rate, or use LeakyReLU in "
            "the place of ReLU."
        ),
    ),
    "edges_ignored": _Wording(
        "edges-ignored",
        N_(
            "The output after “{layer}” is the same without the graph's edges, {n:,} in all, so the model "
            "works as an MLP."
        ),
        N_("Aggregate over edge_index in at least one layer, and check that its result is used."),
    ),
    "no_edges": _Wording(
        "edges-ignored",
        N_("No edge joins two nodes, so the output after “{layer}” is that of an MLP."),
        N_("Check how edge_index was built."),
    ),
    "one_class": _Wording(
        "one-class",
        N_(
            "Nearly every node gets the same prediction: {share} of them are given the class “{name}” by "
            "“{layer}”. Of the labelled nodes, {true_share} have that class."
        ),
        N_(
            "Fix any other finding first. If the classes are uneven, weight them in the loss. Otherwise "
            "check the last layer's bias, the learning rate, and whether the features and edges say "
            "anything about the class."
        ),
    ),
    "graph_hurts": _Wording(
        "graph-hurts",
        N_(
            "The edges hurt. On the validation nodes a small MLP without the graph scores {mlp}, and this "
            "model, which aggregates from “{layer}” on, {own}. Averaging the features over the neighbours "
            "takes the MLP down to {smoothed}."
        ),
        N_("Keep a node's own features apart from its neighbours', as GraphSAGE does."),
    ),
    "graph_misused": _Wording(
        "graph-hurts",
        N_(
            "On the validation nodes a small MLP without the graph scores {mlp}, and this model, which "
            "aggregates from “{layer}” on, only {own}. The graph is not to blame: with its features "
            "averaged over the neighbours, the MLP scores {smoothed}."
        ),
        N_(
            "Check that the messages follow the right edges and are normalised, and try fewer layers or "
            "more dropout."
        ),
    ),
}


@dataclass(frozen=True, repr=False)
class Finding:
    """One thing that is wrong with a model.

    Attributes
    ----------
    cause
        The key of its wording. Several causes may share a `kind`.
    layer
        The name of the layer at which it shows.
    numbers
        The measurements, by the names that its sentence gives them.
    """

    cause: str
    layer: str
    numbers: Mapping[str, Any]

    @classmethod
    def of(cls, cause: str, layer: str, **numbers: Any) -> "Finding":
        """Return a finding with these measurements."""
        return cls(cause, layer, numbers)

    @property
    def kind(self) -> str:
        """Its public name, such as "over-smoothing"."""
        return _WORDINGS[self.cause].kind

    @property
    def evidence(self) -> str:
        """What was measured, and where."""
        holes = {name: _format(name, value) for name, value in {"layer": self.layer, **self.numbers}.items()}
        return _(_WORDINGS[self.cause].evidence, **holes)

    @property
    def text(self) -> str:
        """The evidence, and what to try."""
        return join_sentences(self.evidence, _(_WORDINGS[self.cause].advice))

    def __repr__(self) -> str:
        return f"Finding({self.kind!r}, layer={self.layer!r})"


def _format(name: str, value: Any) -> Any:
    if isinstance(value, str):
        return shorten(value, _MAX_NAME_LENGTH)
    if name in _SHARES:
        return format_percent(value)
    return value if isinstance(value, int) else format_decimal(value, digits=2)
