"""What a question and its answer key are. ``marking.py`` judges the replies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph, short_name
from gcn_core.lessons.common.context import ViewContext
from gcn_core.text.translation import _

#: A question that is worked by hand takes graphs of up to this many nodes.
MAX_NODES_BY_HAND = 15
#: A node's name is shortened to this length in a question's text.
MAX_NAME_LENGTH = 12


@dataclass(frozen=True)
class QuestionContext:
    """What a question is asked about.

    Attributes
    ----------
    before, after
        The step before and after its answer is revealed. Their settings name the nodes that it is about.
    initial_graph
        The graph before the student edited it.
    """

    before: ViewContext[Any]
    after: ViewContext[Any]
    initial_graph: Graph

    @property
    def graph(self) -> Graph:
        """The graph as it is now, with the student's edits."""
        return self.after.graph

    def node_name(self, node: int) -> str:
        """Return a node's name, shortened to fit into a sentence."""
        return short_name(self.graph, node, MAX_NAME_LENGTH)

    def require_small_graph(self) -> None:
        """Raise `ExplorerError` unless the graph has edges and is small enough to work with by hand."""
        if not self.graph.n_edges or self.graph.n_nodes > MAX_NODES_BY_HAND:
            raise ExplorerError(
                _(
                    "This question needs a graph with some edges and at most {most} nodes.",
                    most=MAX_NODES_BY_HAND,
                )
            )


class Mistake(NamedTuple):
    """The answer that a common mistake leads to, and the hint for a student who gives it."""

    answer: Any
    hint: str


class SolutionStep(NamedTuple):
    """One step of a worked solution. Either part may be empty."""

    text: str
    latex: str


@dataclass(frozen=True)
class AnswerKey:
    """All that is needed to mark a reply.

    Attributes
    ----------
    answers
        Every right answer.
    explanation
        How the answer comes about. It is shown once the answer is known.
    hint
        The feedback on a wrong reply that matches none of the mistakes.
    mistakes
        The common mistakes. The first one that matches a reply gives the hint.
    steps
        A worked solution, if the question has one.
    """

    answers: Sequence[Any]
    explanation: str
    hint: str = ""
    mistakes: Sequence[Mistake] = ()
    steps: Sequence[SolutionStep] = ()


@dataclass(frozen=True)
class Question:
    """A question about one graph.

    Attributes
    ----------
    kind
        What it is answered with: a number, a matrix, one node or several, a prediction, or an edit.
    prompt
        The text of the question.
    solve
        Computes the answer key. It is called only when the key is needed, since it may train a model.
    options
        The labels of a prediction's choices, of the nodes or of a matrix's rows, by their name in the key.
    edit_outcome
        For an edit: what the student has done so far, as the key names it. It is empty while that is nothing.
    stroke
        For an edit: a right one, as the canvas would send it.
    prompt_without_canvas
        For an edit: the text of the question where edges are chosen by their two nodes, if that differs.
    focus
        The settings that point at the answer.
    given
        The numbers that the question starts from, as LaTeX.
    block_starts
        For matrices that stand one under another: the row at which each starts, by its name.
    """

    kind: Literal["number", "matrix", "node", "nodes", "prediction", "edit"]
    prompt: str
    solve: Callable[[], AnswerKey]
    options: Mapping[str, str] = field(default_factory=dict)
    edit_outcome: str = ""
    stroke: Mapping[str, Any] = field(default_factory=dict)
    focus: Mapping[str, Any] = field(default_factory=dict)
    given: str = ""
    block_starts: Mapping[str, int] = field(default_factory=dict)
    prompt_without_canvas: str = ""
