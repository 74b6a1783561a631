"""Every task that a scene can set. A task is a kind of question, with the view that goes with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.lessons.home.settings import ROUNDS
from gcn_core.lessons.limits.settings import NO_SHORTCUT
from gcn_core.lessons.matrices.settings import PASSES
from gcn_core.lessons.model.stages import STAGE_OF_BLOCK
from gcn_core.lessons.questions import (
    layers,
    learning,
    limits,
    sampling,
    structure,
    trained_models,
    worked_problems,
)
from gcn_core.lessons.questions.question import Question, QuestionContext
from gcn_core.text.translation import N_, _


@dataclass(frozen=True, kw_only=True)
class TaskSpec:
    """A kind of question, and how a scene shows it before and after the answer.

    Attributes
    ----------
    title
        The task's name in the deck editor.
    ask
        Builds the question for a graph.
    page, view
        Where the question is shown.
    figures
        The figures that are shown while the question is open.
    answer_figures
        The figures that take their place with the answer. If there are none, the same figures stay.
    question_settings
        The settings that keep the answer out of the picture.
    answer_settings
        What the answer changes them to. For any that are left out, the scene's own values come back.
    accepts_other_graph
        Whether the student may put a graph of their choice in place of the step's.
    needs_layers
        Whether the student finds the answer by going through the layers, which must then not be held back.
    """

    title: str
    ask: Callable[[QuestionContext], Question]
    page: str
    view: str
    figures: tuple[str, ...]
    answer_figures: tuple[str, ...] = ()
    question_settings: Mapping[str, Any] = field(default_factory=dict)
    answer_settings: Mapping[str, Any] = field(default_factory=dict)
    accepts_other_graph: bool = True
    needs_layers: bool = False


#: Under "sum" and with nothing selected, the picture gives away no weight of Â.
_HIDE_WEIGHTS = {"norm": "sum", "node": "", "sender": ""}

#: Decks store these keys, so they must never change.
TASKS = {
    "hub": TaskSpec(
        title=N_("Click the node with the most neighbours"),
        ask=structure.ask_hub,
        page="matrices",
        view="operator",
        figures=("network",),
    ),
    "join": TaskSpec(
        title=N_("Draw the edge for an entry of A"),
        ask=structure.ask_join,
        page="graph",
        view="network",
        figures=("network", "adjacency"),
    ),
    "cut": TaskSpec(
        title=N_("Remove the edge that joins two parts"),
        ask=structure.ask_cut,
        page="graph",
        view="network",
        figures=("network",),
    ),
    "products": TaskSpec(
        title=N_("Count the non-zero entries of Â"),
        ask=structure.ask_nonzero_count,
        page="matrices",
        view="operator",
        figures=("network",),
        answer_figures=("network", "a-hat"),
    ),
    "reach": TaskSpec(
        title=N_("Count a node's receptive field"),
        ask=structure.ask_field_size,
        page="message-passing",
        view="reach",
        figures=("receptive-field",),
        answer_figures=("receptive-field", "tree"),
        question_settings={"hop": 1, "reach_mode": "field"},
        answer_settings={"hop": 2, "reach_mode": "field"},
    ),
    "tree-size": TaskSpec(
        title=N_("Bound the size of a sampled tree"),
        ask=sampling.ask_tree_size,
        page="message-passing",
        view="reach",
        figures=("sampled-tree",),
        answer_figures=("growth",),
        question_settings={"reach_mode": "sample"},
        answer_settings={"reach_mode": "growth"},
    ),
    "sample-factor": TaskSpec(
        title=N_("Rescale a sampled sum"),
        ask=sampling.ask_sampling_factor,
        page="message-passing",
        view="reach",
        figures=("sampled-tree",),
        answer_figures=("sampled-tree", "estimates"),
        question_settings={"reach_mode": "sample"},
        answer_settings={"reach_mode": "sample"},
    ),
    "mean-degree": TaskSpec(
        title=N_("Find the mean degree"),
        ask=structure.ask_mean_degree,
        page="graph",
        view="network",
        figures=("network", "degrees"),
        accepts_other_graph=False,
    ),
    "entry": TaskSpec(
        title=N_("Type an entry of Â"),
        ask=layers.ask_entry,
        page="matrices",
        view="operator",
        figures=("network",),
        answer_figures=("network", "a-hat"),
        question_settings=_HIDE_WEIGHTS,
    ),
    "gather": TaskSpec(
        title=N_("Compute one node's aggregation"),
        ask=layers.ask_gathered_value,
        page="matrices",
        view="layer",
        figures=("network",),
        answer_figures=("network", "aggregate"),
        question_settings={"node": ""},
    ),
    "changes": TaskSpec(
        title=N_("Click the node that changes most"),
        ask=layers.ask_largest_change,
        page="matrices",
        view="layer",
        figures=("network",),
        answer_figures=("network", "aggregate"),
        question_settings={"node": ""},
    ),
    "loudest": TaskSpec(
        title=N_("Click the neighbour that counts most"),
        ask=layers.ask_heaviest_neighbour,
        page="matrices",
        view="operator",
        figures=("network",),
        answer_figures=("network", "a-hat"),
        question_settings=_HIDE_WEIGHTS,
    ),
    "output": TaskSpec(
        title=N_("Apply W and ReLU"),
        ask=layers.ask_output_entry,
        page="message-passing",
        view="steps",
        figures=("steps", "inputs"),
        question_settings={"stage": 2},
        answer_settings={"stage": 3},
    ),
    "growth": TaskSpec(
        title=N_("Predict whether values explode"),
        ask=layers.ask_growth,
        page="matrices",
        view="derive",
        figures=("network", "a-hat"),
        answer_figures=("a-hat", "measurements"),
        question_settings={"five": False},
        answer_settings={"five": False},
    ),
    "limit": TaskSpec(
        title=N_("Predict the result of repeated averaging"),
        ask=layers.ask_mixing_outcome,
        page="home",
        view="home",
        figures=("mixing",),
        question_settings={"mixed": 0},
        answer_settings={"mixed": len(ROUNDS) - 1},
    ),
    "energy": TaskSpec(
        title=N_("Find where the Dirichlet energy falls to a tenth"),
        ask=layers.ask_smoothing_layer,
        page="depth",
        view="watch",
        figures=("layers",),
        question_settings={"layer": 0},
        needs_layers=True,
    ),
    "surest": TaskSpec(
        title=N_("Click the node with the most confident prediction"),
        ask=learning.ask_surest_node,
        page="model",
        view="step",
        figures=("forward",),
        question_settings={"phase": STAGE_OF_BLOCK["p"]},
        answer_settings={"phase": STAGE_OF_BLOCK["p"]},
    ),
    "loss": TaskSpec(
        title=N_("Click the node with the largest loss"),
        ask=learning.ask_largest_loss,
        page="model",
        view="step",
        figures=("forward",),
        question_settings={"phase": STAGE_OF_BLOCK["p"]},
        answer_settings={"phase": STAGE_OF_BLOCK["losses"]},
    ),
    "gradient": TaskSpec(
        title=N_("Count the nodes that receive a gradient"),
        ask=learning.ask_gradient_reach,
        page="model",
        view="step",
        figures=("model",),
        question_settings={"phase": STAGE_OF_BLOCK["losses"]},
        answer_settings={"phase": STAGE_OF_BLOCK["dh"]},
    ),
    "winner": TaskSpec(
        title=N_("Predict the best of three models"),
        ask=learning.ask_best_model,
        page="train",
        view="live",
        figures=("training",),
        accepts_other_graph=False,
    ),
    "accuracy": TaskSpec(
        title=N_("Predict how a change of model affects accuracy"),
        ask=learning.ask_accuracy_change,
        page="train",
        view="live",
        figures=("training",),
        accepts_other_graph=False,
    ),
    "response": TaskSpec(
        title=N_("Compute how two layers scale a frequency"),
        ask=limits.ask_filter_response,
        page="matrices",
        view="filters",
        figures=("filtering",),
        question_settings={"lens": "signal", "passes": 0},
        answer_settings={"lens": "signal", "passes": PASSES.index(2)},
    ),
    "shuffle": TaskSpec(
        title=N_("Predict what reordering the nodes does"),
        ask=limits.ask_shuffle_effect,
        page="limits",
        view="shuffle",
        figures=("network", "unshuffled"),
        answer_figures=("unshuffled", "shuffled"),
    ),
    "apart": TaskSpec(
        title=N_("Predict whether two graphs can be told apart"),
        ask=limits.ask_distinguishable,
        page="limits",
        view="apart",
        figures=("refinement",),
        question_settings={"round": 0},
        answer_settings={"round": None},
        accepts_other_graph=False,
    ),
    "influence": TaskSpec(
        title=N_("Compute a far node's influence"),
        ask=limits.ask_influence,
        page="limits",
        view="squash",
        figures=("influence",),
        question_settings=NO_SHORTCUT | {"squash_layers": 0},
        answer_settings=NO_SHORTCUT,
    ),
    "shortcut": TaskSpec(
        title=N_("Predict what a shortcut does to smoothing"),
        ask=limits.ask_shortcut_effect,
        page="limits",
        view="squash",
        figures=("influence",),
        answer_figures=("influence", "shortcut-table"),
        question_settings=NO_SHORTCUT,
    ),
    "links": TaskSpec(
        title=N_("Predict whether hidden edges are found"),
        ask=learning.ask_link_prediction,
        page="train",
        view="links",
        figures=("training",),
        accepts_other_graph=False,
    ),
    "molecules": TaskSpec(
        title=N_("Predict whether molecules are classified"),
        ask=learning.ask_molecule_classification,
        page="train",
        view="molecules",
        figures=("training",),
        accepts_other_graph=False,
    ),
    "strongest-edge": TaskSpec(
        title=N_("Predict which edge pushes a prediction most"),
        ask=trained_models.ask_strongest_edge,
        page="train",
        view="why",
        figures=("neighbourhood",),
        question_settings={"node_lens": "effects", "show_effects": False},
        answer_settings={"node_lens": "effects", "show_effects": True},
        accepts_other_graph=False,
    ),
    "attention": TaskSpec(
        title=N_("Predict what a GAT loses without its attention"),
        ask=trained_models.ask_attention_worth,
        page="train",
        view="why",
        figures=("neighbourhood",),
        answer_figures=("attention-shares",),
        question_settings={"node_lens": "attention"},
        answer_settings={"node_lens": "attention"},
        accepts_other_graph=False,
    ),
    "new-node": TaskSpec(
        title=N_("Predict whether its edges change a new node's class"),
        ask=trained_models.ask_new_node_class,
        page="train",
        view="why",
        figures=("new-node",),
        question_settings={"node_lens": "new", "new_edges": ()},
        answer_settings={"node_lens": "new"},
        accepts_other_graph=False,
    ),
    "a-hat": TaskSpec(
        title=N_("Work out all of Â"),
        ask=worked_problems.ask_a_hat,
        page="matrices",
        view="operator",
        figures=("network",),
        answer_figures=("network", "a-hat"),
        question_settings=_HIDE_WEIGHTS,
        accepts_other_graph=False,
    ),
    "layer": TaskSpec(
        title=N_("Work out a whole layer"),
        ask=worked_problems.ask_layer,
        page="matrices",
        view="layer",
        figures=("network",),
        answer_figures=("transform",),
        question_settings={"node": ""},
        accepts_other_graph=False,
    ),
    "field": TaskSpec(
        title=N_("Name a node's receptive field"),
        ask=worked_problems.ask_receptive_field,
        page="message-passing",
        view="reach",
        figures=("receptive-field",),
        answer_figures=("receptive-field", "tree"),
        question_settings={"hop": 0, "reach_mode": "field"},
        answer_settings={"hop": 2, "reach_mode": "field"},
        accepts_other_graph=False,
    ),
    "limit-value": TaskSpec(
        title=N_("Work out the limit of repeated averaging"),
        ask=worked_problems.ask_mixing_limit,
        page="home",
        view="home",
        figures=("mixing",),
        question_settings={"mixed": 0},
        answer_settings={"mixed": len(ROUNDS) - 1},
        accepts_other_graph=False,
    ),
    "descent": TaskSpec(
        title=N_("Work out one gradient step"),
        ask=worked_problems.ask_gradient_step,
        page="model",
        view="step",
        figures=("model",),
        question_settings={"phase": 0},
        answer_settings={"phase": STAGE_OF_BLOCK["new0"]},
        accepts_other_graph=False,
    ),
}


def ask_question(task: str, context: QuestionContext) -> Question:
    """Return a task's question, or raise `ExplorerError` with the reason if the graph does not suit it."""
    if not context.initial_graph.n_nodes or not context.graph.n_nodes:
        raise ExplorerError(_("This question needs a graph with some edges."))
    return TASKS[task].ask(context)
