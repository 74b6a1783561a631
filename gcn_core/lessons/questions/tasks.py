"""Every kind of question that a scene can set."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.lessons.home.settings import ROUNDS
from gcn_core.lessons.matrices.settings import PASSES
from gcn_core.lessons.model.stages import STAGE_OF_BLOCK
from gcn_core.lessons.questions import by_hand, layers, learning, limits, structure
from gcn_core.lessons.questions.question import Question, QuestionContext
from gcn_core.text.translation import N_, _


@dataclass(frozen=True)
class Task:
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
    carried: bool = True


_GRAPH, _TRAIN, _MODEL = "graph/network", "train/live", "model/step"
_OPERATOR = "matrices/operator", "network → network a-hat"
_LAYER = "matrices/layer", "network → network aggregate", {"node": ""}
#: Under sum, the picture gives no weight away.
_UNWEIGHED = {"norm": "sum", "node": "", "sender": ""}
_P, _LOSS, _BACK = ({"phase": STAGE_OF_BLOCK[block]} for block in ("p", "losses", "dh"))

TASKS = {
    "hub": Task(N_("Click the node with the most neighbours"), structure.hub, "matrices/operator", "network"),
    "join": Task(N_("Draw the edge for an entry of A"), structure.join, _GRAPH, "network adjacency"),
    "cut": Task(N_("Remove the edge that stops the mixing"), structure.cut, _GRAPH, "network"),
    "products": Task(N_("Count the entries of Â"), structure.products, *_OPERATOR),
    "reach": Task(
        N_("Count a node's receptive field"),
        structure.reach,
        "message-passing/reach",
        "receptive-field → receptive-field tree",
        {"hop": 1},
        {"hop": 2},
    ),
    "mean-degree": Task(
        N_("Find the mean degree"), structure.mean_degree, _GRAPH, "network degrees", carried=False
    ),
    "entry": Task(N_("Type an entry of Â"), layers.entry, *_OPERATOR, _UNWEIGHED),
    "gather": Task(N_("Type what a node gathers"), layers.gather, *_LAYER),
    "changes": Task(N_("Click the node that changes most"), layers.changes, *_LAYER),
    "loudest": Task(N_("Click the neighbour that counts most"), layers.loudest, *_OPERATOR, _UNWEIGHED),
    "output": Task(
        N_("Apply W and ReLU"),
        layers.output,
        "message-passing/steps",
        "steps inputs",
        {"stage": 2},
        {"stage": 3},
    ),
    "growth": Task(
        N_("Predict whether values explode"),
        layers.growth,
        "matrices/derive",
        "network a-hat → a-hat measurements",
        {"five": False},
        {"five": False},
    ),
    "limit": Task(
        N_("Predict where mixing ends"),
        layers.limit,
        "home/home",
        "mixing",
        {"mixed": 0},
        {"mixed": len(ROUNDS) - 1},
    ),
    "energy": Task(
        N_("Find where the energy falls to a tenth"), layers.energy, "depth/watch", "layers", {"layer": 0}
    ),
    "surest": Task(N_("Click the node with the surest guess"), learning.surest, _MODEL, "forward", _P, _P),
    "loss": Task(N_("Click the node with the largest loss"), learning.loss, _MODEL, "forward", _P, _LOSS),
    "gradient": Task(
        N_("Count the nodes that receive gradient"), learning.gradient, _MODEL, "model", _LOSS, _BACK
    ),
    "winner": Task(
        N_("Predict the best of three models"), learning.winner, _TRAIN, "training", carried=False
    ),
    "accuracy": Task(
        N_("Predict what the reveal does to accuracy"), learning.accuracy, _TRAIN, "training", carried=False
    ),
    "response": Task(
        N_("Type what two layers do to a wave"),
        limits.response,
        "matrices/filters",
        "filtering",
        {"lens": "signal", "passes": 0},
        {"lens": "signal", "passes": PASSES.index(2)},
    ),
    "shuffle": Task(
        N_("Predict what a shuffle does"),
        limits.shuffle,
        "limits/shuffle",
        "network unshuffled → unshuffled shuffled",
    ),
    "apart": Task(
        N_("Predict whether two graphs can be told apart"),
        limits.apart,
        "limits/apart",
        "refinement",
        {"round": 0},
        {"round": None},
        carried=False,
    ),
    "links": Task(
        N_("Predict whether hidden edges are found"), learning.links, "train/links", "training", carried=False
    ),
    "molecules": Task(
        N_("Predict whether molecules are classified"),
        learning.molecules,
        "train/molecules",
        "training",
        carried=False,
    ),
    "a-hat": Task(N_("Work out all of Â"), by_hand.a_hat, *_OPERATOR, _UNWEIGHED, carried=False),
    "layer": Task(
        N_("Work out a whole layer"),
        by_hand.layer,
        "matrices/layer",
        "network → transform",
        {"node": ""},
        carried=False,
    ),
    "field": Task(
        N_("Name a node's receptive field"),
        by_hand.field,
        "message-passing/reach",
        "receptive-field → receptive-field tree",
        {"hop": 0},
        {"hop": 2},
        carried=False,
    ),
    "limit-value": Task(
        N_("Work out where mixing ends"),
        by_hand.limit,
        "home/home",
        "mixing",
        {"mixed": 0},
        {"mixed": len(ROUNDS) - 1},
        carried=False,
    ),
    "descent": Task(
        N_("Work out one gradient step"),
        by_hand.descent,
        _MODEL,
        "model",
        {"phase": 0},
        {"phase": STAGE_OF_BLOCK["new0"]},
        carried=False,
    ),
}


def ask(task: str, case: QuestionContext) -> Question:
    """Raises ``ExplorerError``, saying why, on a graph of which it cannot be asked."""
    if not case.start.n_nodes or not case.graph.n_nodes:
        raise ExplorerError(_("This question needs a graph with some edges."))
    return TASKS[task].ask(case)
