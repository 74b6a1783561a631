"""Every kind of question that a scene can set."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.lessons.home.settings import ROUNDS
from gcn_core.lessons.matrices.settings import PASSES
from gcn_core.lessons.model.stages import STAGE_OF_BLOCK
from gcn_core.lessons.questions import layers, learning, limits, structure, worked_problems
from gcn_core.lessons.questions.question import Question, QuestionContext
from gcn_core.text.translation import N_, _


@dataclass(frozen=True)
class TaskSpec:
    """A question, with the view that goes with it.

    Attributes:
        where: Its page and view.
        figures: Those that are shown and, past a →, those that the answer brings.
        before: The settings that keep the answer out of the picture.
        after: What the answer makes of them. Of those that it leaves out, the scene's own come back.
        carried: Whether the student is offered to put a graph of their choice in the step's place.
    """

    title: str
    ask: Callable[[QuestionContext], Question]
    where: str
    figures: str
    before: Mapping[str, Any] = field(default_factory=dict)
    after: Mapping[str, Any] = field(default_factory=dict)
    accepts_other_graph: bool = True


_GRAPH, _TRAIN, _MODEL = "graph/network", "train/live", "model/step"
_OPERATOR = "matrices/operator", "network → network a-hat"
_LAYER = "matrices/layer", "network → network aggregate", {"node": ""}
#: Under sum, the picture gives no weight away.
_UNWEIGHED = {"norm": "sum", "node": "", "sender": ""}
_P, _LOSS, _BACK = ({"phase": STAGE_OF_BLOCK[block]} for block in ("p", "losses", "dh"))

TASKS = {
    "hub": TaskSpec(
        N_("Click the node with the most neighbours"), structure.hub, "matrices/operator", "network"
    ),
    "join": TaskSpec(N_("Draw the edge for an entry of A"), structure.join, _GRAPH, "network adjacency"),
    "cut": TaskSpec(N_("Remove the edge that stops the mixing"), structure.cut, _GRAPH, "network"),
    "products": TaskSpec(N_("Count the entries of Â"), structure.products, *_OPERATOR),
    "reach": TaskSpec(
        N_("Count a node's receptive field"),
        structure.reach,
        "message-passing/reach",
        "receptive-field → receptive-field tree",
        {"hop": 1},
        {"hop": 2},
    ),
    "mean-degree": TaskSpec(
        N_("Find the mean degree"),
        structure.mean_degree,
        _GRAPH,
        "network degrees",
        accepts_other_graph=False,
    ),
    "entry": TaskSpec(N_("Type an entry of Â"), layers.entry, *_OPERATOR, _UNWEIGHED),
    "gather": TaskSpec(N_("Type what a node gathers"), layers.gather, *_LAYER),
    "changes": TaskSpec(N_("Click the node that changes most"), layers.changes, *_LAYER),
    "loudest": TaskSpec(N_("Click the neighbour that counts most"), layers.loudest, *_OPERATOR, _UNWEIGHED),
    "output": TaskSpec(
        N_("Apply W and ReLU"),
        layers.output,
        "message-passing/steps",
        "steps inputs",
        {"stage": 2},
        {"stage": 3},
    ),
    "growth": TaskSpec(
        N_("Predict whether values explode"),
        layers.growth,
        "matrices/derive",
        "network a-hat → a-hat measurements",
        {"five": False},
        {"five": False},
    ),
    "limit": TaskSpec(
        N_("Predict where mixing ends"),
        layers.limit,
        "home/home",
        "mixing",
        {"mixed": 0},
        {"mixed": len(ROUNDS) - 1},
    ),
    "energy": TaskSpec(
        N_("Find where the energy falls to a tenth"), layers.energy, "depth/watch", "layers", {"layer": 0}
    ),
    "surest": TaskSpec(
        N_("Click the node with the surest guess"), learning.surest, _MODEL, "forward", _P, _P
    ),
    "loss": TaskSpec(N_("Click the node with the largest loss"), learning.loss, _MODEL, "forward", _P, _LOSS),
    "gradient": TaskSpec(
        N_("Count the nodes that receive gradient"), learning.gradient, _MODEL, "model", _LOSS, _BACK
    ),
    "winner": TaskSpec(
        N_("Predict the best of three models"), learning.winner, _TRAIN, "training", accepts_other_graph=False
    ),
    "accuracy": TaskSpec(
        N_("Predict what the reveal does to accuracy"),
        learning.accuracy,
        _TRAIN,
        "training",
        accepts_other_graph=False,
    ),
    "response": TaskSpec(
        N_("Type what two layers do to a wave"),
        limits.response,
        "matrices/filters",
        "filtering",
        {"lens": "signal", "passes": 0},
        {"lens": "signal", "passes": PASSES.index(2)},
    ),
    "shuffle": TaskSpec(
        N_("Predict what a shuffle does"),
        limits.shuffle,
        "limits/shuffle",
        "network unshuffled → unshuffled shuffled",
    ),
    "apart": TaskSpec(
        N_("Predict whether two graphs can be told apart"),
        limits.apart,
        "limits/apart",
        "refinement",
        {"round": 0},
        {"round": None},
        accepts_other_graph=False,
    ),
    "links": TaskSpec(
        N_("Predict whether hidden edges are found"),
        learning.links,
        "train/links",
        "training",
        accepts_other_graph=False,
    ),
    "molecules": TaskSpec(
        N_("Predict whether molecules are classified"),
        learning.molecules,
        "train/molecules",
        "training",
        accepts_other_graph=False,
    ),
    "a-hat": TaskSpec(
        N_("Work out all of Â"), worked_problems.a_hat, *_OPERATOR, _UNWEIGHED, accepts_other_graph=False
    ),
    "layer": TaskSpec(
        N_("Work out a whole layer"),
        worked_problems.layer,
        "matrices/layer",
        "network → transform",
        {"node": ""},
        accepts_other_graph=False,
    ),
    "field": TaskSpec(
        N_("Name a node's receptive field"),
        worked_problems.field,
        "message-passing/reach",
        "receptive-field → receptive-field tree",
        {"hop": 0},
        {"hop": 2},
        accepts_other_graph=False,
    ),
    "limit-value": TaskSpec(
        N_("Work out where mixing ends"),
        worked_problems.limit,
        "home/home",
        "mixing",
        {"mixed": 0},
        {"mixed": len(ROUNDS) - 1},
        accepts_other_graph=False,
    ),
    "descent": TaskSpec(
        N_("Work out one gradient step"),
        worked_problems.descent,
        _MODEL,
        "model",
        {"phase": 0},
        {"phase": STAGE_OF_BLOCK["new0"]},
        accepts_other_graph=False,
    ),
}


def ask_question(task: str, case: QuestionContext) -> Question:
    """Raises ``ExplorerError``, saying why, on a graph of which it cannot be asked."""
    if not case.start.n_nodes or not case.graph.n_nodes:
        raise ExplorerError(_("This question needs a graph with some edges."))
    return TASKS[task].ask(case)
