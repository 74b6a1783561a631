"""What a question is. ``marking.py`` judges the replies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph, short_name
from gcn_core.lessons.common.context import ViewContext
from gcn_core.text.translation import _

#: A question that is worked by hand takes graphs of up to so many nodes.
MAX_NODES_BY_HAND = 15


@dataclass(frozen=True)
class QuestionContext:
    """A step before and after its answer, with the nodes that it is about, and its graph before any edit."""

    before: ViewContext[Any]
    after: ViewContext[Any]
    start: Graph

    @property
    def graph(self) -> Graph:
        return self.after.graph

    def name(self, node: int) -> str:
        return short_name(self.graph, node, 12)

    def by_hand(self) -> None:
        if not self.graph.n_edges or self.graph.n_nodes > MAX_NODES_BY_HAND:
            raise ExplorerError(
                _(
                    "This question needs a graph with some edges and at most {most} nodes.",
                    most=MAX_NODES_BY_HAND,
                )
            )


@dataclass(frozen=True)
class AnswerKey:
    """Every right answer, with the working; and the answers that usual mistakes lead to, with their hints.

    ``steps`` are a worked solution: each is plain text, and then LaTeX. Either may be empty.
    """

    answers: Sequence[Any]
    explanation: str
    hint: str = ""
    mistakes: Sequence[tuple[Any, str]] = ()
    steps: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Question:
    """It is answered with a number, a matrix, one node or several, a prediction, or an edit of the graph.

    Attributes:
        solve: Called only when there is an answer to judge, since it may have a model to train.
        options: A prediction's choices, the nodes or a matrix's rows, by what stands for them in the key.
        done: For an edit: what has been done so far, as in the key. Empty while that is nothing.
        stroke: For an edit: one that is right, as the canvas would send it.
        focus: The settings that point at the answer.
        given: The numbers that it starts from, as LaTeX.
        blocks: For matrices that stand one under another: each one's name, and the row at which it starts.
    """

    kind: Literal["number", "matrix", "node", "nodes", "prediction", "edit"]
    prompt: str
    solve: Callable[[], AnswerKey]
    options: Mapping[str, str] = field(default_factory=dict)
    done: str = ""
    stroke: Mapping[str, Any] = field(default_factory=dict)
    focus: Mapping[str, Any] = field(default_factory=dict)
    given: str = ""
    blocks: Mapping[str, int] = field(default_factory=dict)
