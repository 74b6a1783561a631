"""What a check of a layer finds, as records with their numbers. This module does not import torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from gcn_core.graphs.graph import Array
from gcn_core.learning.layer_check.graphs import SmallGraph

if TYPE_CHECKING:
    from gcn_core.learning.user_models.user_errors import SourceLine


class Cause(Enum):
    """A mistake as precisely as it can be measured. Each has its own sentence, and some share a kind."""

    SUMS = auto()
    OTHER_NORMALISATION = auto()
    OTHER_POWERS = auto()
    NO_LOOPS = auto()
    DEGREES_WITHOUT_LOOPS = auto()
    LOOPS_AFTER_NORMALISING = auto()
    LOOPS_NOT_NORMALISED = auto()
    LOOPS_TWICE = auto()
    LOOPS_TWICE_IN_DEGREES = auto()
    EDGES_TWICE = auto()
    REVERSED_EDGES = auto()
    KEEPS_ONE_MESSAGE = auto()
    KEEPS_OWN_MESSAGE = auto()
    ACTIVATION_FIRST = auto()
    ACTIVATION_BEFORE_WEIGHTS = auto()
    CONSTANT_FACTOR = auto()
    WRONG_BIAS = auto()
    WRONG_EDGE_WEIGHTS = auto()
    EDGES_IGNORED = auto()
    NEIGHBOURS_IGNORED = auto()
    FEATURES_IGNORED = auto()
    NOT_FINITE = auto()
    ISOLATED_NOT_FINITE = auto()
    ISOLATED_WRONG = auto()
    NODE_ORDER = auto()
    EDGE_ORDER = auto()
    NO_PARAMETERS = auto()
    NOT_A_PARAMETER = auto()
    DETACHED = auto()
    INPUT_DETACHED = auto()
    WEIGHTS_MADE_ANEW = auto()
    UNINITIALISED = auto()
    RANDOM_IN_EVAL = auto()
    SECOND_CALL_DIFFERS = auto()
    WRONG_SHAPE = auto()
    RAISES = auto()
    RAISES_WHEN_BUILT = auto()
    RAISES_IN_BACKWARD = auto()
    RAISES_ON_ISOLATED = auto()
    UNKNOWN = auto()


_CAUSES_BY_KIND = {
    "not-normalised": [Cause.SUMS],
    "other-normalisation": [Cause.OTHER_NORMALISATION],
    "wrong-degree-power": [Cause.OTHER_POWERS],
    "no-self-loops": [Cause.NO_LOOPS],
    "degrees-without-loops": [Cause.DEGREES_WITHOUT_LOOPS, Cause.LOOPS_AFTER_NORMALISING],
    "wrong-self-loops": [Cause.LOOPS_NOT_NORMALISED, Cause.LOOPS_TWICE, Cause.LOOPS_TWICE_IN_DEGREES],
    "edges-doubled": [Cause.EDGES_TWICE],
    "reversed-edges": [Cause.REVERSED_EDGES],
    "messages-overwritten": [Cause.KEEPS_ONE_MESSAGE, Cause.KEEPS_OWN_MESSAGE],
    "activation-too-early": [Cause.ACTIVATION_FIRST, Cause.ACTIVATION_BEFORE_WEIGHTS],
    "constant-factor": [Cause.CONSTANT_FACTOR],
    "wrong-bias": [Cause.WRONG_BIAS],
    "wrong-edge-weights": [Cause.WRONG_EDGE_WEIGHTS],
    "edges-ignored": [Cause.EDGES_IGNORED],
    "neighbours-ignored": [Cause.NEIGHBOURS_IGNORED],
    "features-ignored": [Cause.FEATURES_IGNORED],
    "not-finite": [Cause.NOT_FINITE],
    "nan-on-isolated-node": [Cause.ISOLATED_NOT_FINITE],
    "wrong-on-isolated-node": [Cause.ISOLATED_WRONG],
    "depends-on-node-order": [Cause.NODE_ORDER],
    "depends-on-edge-order": [Cause.EDGE_ORDER],
    "no-gradient": [
        Cause.NO_PARAMETERS,
        Cause.NOT_A_PARAMETER,
        Cause.DETACHED,
        Cause.INPUT_DETACHED,
        Cause.WEIGHTS_MADE_ANEW,
    ],
    "uninitialised-weights": [Cause.UNINITIALISED],
    "random-in-eval": [Cause.RANDOM_IN_EVAL],
    "second-call-differs": [Cause.SECOND_CALL_DIFFERS],
    "wrong-shape": [Cause.WRONG_SHAPE],
    "exception": [Cause.RAISES, Cause.RAISES_WHEN_BUILT, Cause.RAISES_IN_BACKWARD, Cause.RAISES_ON_ISOLATED],
    "wrong-output": [Cause.UNKNOWN],
}
#: The public name of each cause.
KINDS = {cause: kind for kind, causes in _CAUSES_BY_KIND.items() for cause in causes}


class Remark(Enum):
    """Something that is worth knowing about a layer, and is no mistake."""

    NEEDS_NORMALISED_MATRIX = auto()
    BIAS_BEFORE_AGGREGATION = auto()
    SEVERAL_MATRICES = auto()
    UNUSED_PARAMETER = auto()
    IGNORES_DIRECTION = auto()
    UNDIRECTED_ONLY = auto()
    TRANSPOSES_MATRIX = auto()
    IGNORES_EDGE_WEIGHTS = auto()
    CALL_GUESSED = auto()


@dataclass(frozen=True, eq=False)
class Example:
    """The smallest graph on which a mistake shows, with one number for each node.

    Attributes
    ----------
    graph
        The graph, as the layer was given it.
    features
        The first column of X. The others are 0.
    propagated
        Â times ``features``.
    expected, actual
        The first column of the output of a right layer and of the user's, with W = ``weight`` × I.
    wrong_nodes
        The nodes at which those two differ.
    bias
        The value of the bias.
    is_plain
        Whether ``expected`` is ``propagated`` plus the bias. If not, the layer's activation has changed it.
    weight
        The value on the diagonal of W.
    """

    graph: SmallGraph
    features: Array
    propagated: Array
    expected: Array
    actual: Array
    wrong_nodes: Array
    bias: float
    is_plain: bool
    weight: float


@dataclass(frozen=True)
class Mistake:
    """One mistake. ``details`` has the names and numbers that its sentence mentions."""

    cause: Cause
    details: Mapping[str, object] = field(default_factory=dict)
    example: Example | None = None
    line: "SourceLine | None" = None

    @property
    def kind(self) -> str:
        """The public name of the mistake, such as "no-self-loops"."""
        return KINDS[self.cause]


@dataclass(frozen=True)
class Note:
    """One remark. ``details`` has the names that its sentence mentions."""

    remark: Remark
    details: Mapping[str, object] = field(default_factory=dict)


Observation = Mistake | Note


@dataclass(frozen=True)
class Verdict:
    """All that was found about the layer of this name, and how it was called: ``layer(x, edge_index)``."""

    mistakes: tuple[Mistake, ...]
    notes: tuple[Note, ...]
    call: str
    name: str = ""
