"""A step's question as data for the page: its words, its answer key, and any edits that answer it."""

from collections.abc import Mapping
from itertools import permutations
from typing import Any

from gcn_core.export.course.views import answered_view, open_view, with_clickable_nodes
from gcn_core.export.neighbours import PiecePool
from gcn_core.graphs.graph import Graph
from gcn_core.lessons.catalogue import build_view
from gcn_core.lessons.questions.marking import judge_reply
from gcn_core.lessons.questions.prepared_keys import Json, prepare_key
from gcn_core.lessons.questions.question import MAX_NODES_BY_HAND, Question, QuestionContext
from gcn_core.lessons.questions.tasks import ask_question
from gcn_core.state.course import with_stroke
from gcn_core.state.scenes import Scene
from gcn_core.text.translation import _

#: An edit is given by the names of the two nodes that the student clicks, in that order.
_Ends = tuple[str, str]
#: Up to this many edits of one step get a picture of the edited graph.
_MAX_DRAWN_EDITS = MAX_NODES_BY_HAND**2


def question_data(scene: Scene, question: Question, pool: PiecePool) -> Json:
    """Return the scene's question, with its formulas and pictures as pieces of the pool."""
    steps = question.solve().steps
    data = {
        "kind": question.kind,
        "prompt": question.prompt_without_canvas or question.prompt,
        "given": pool.add_equations(question.given),
        "options": list(question.options.items()),
        "key": prepare_key(question),
        "solution": [{"text": text, "equations": pool.add_equations(latex)} for text, latex in steps],
    }
    if question.kind == "edit":
        data |= _edit_data(scene, question, pool)
    return data


def _edit_data(scene: Scene, question: Question, pool: PiecePool) -> Json:
    """Return the verdict on each edit that the student can choose, in place of drawing it."""
    graph = scene.context().graph
    if question.stroke["do"] == "delete":
        candidates = _edges(graph)
        otherwise = _("No edge leads from the first of those nodes to the second.")
    else:
        candidates = _edges_to_try(graph, question)
        otherwise = _("That is not the edge that the question asks for.")

    edits = []
    for source, target in candidates:
        stroke = {**question.stroke, "source": source, "target": target}
        edit = _try_edit(scene, stroke, pool, is_drawn=len(candidates) <= _MAX_DRAWN_EDITS)
        edits.append(edit | {"ends": [source, target]})
        if not graph.directed:
            edits.append(edit | {"ends": [target, source]})
    options = [(name, name) for name in graph.ids]
    return {"options": options, "edits": edits, "otherwise": otherwise}


def _try_edit(scene: Scene, stroke: Mapping[str, Any], pool: PiecePool, is_drawn: bool) -> Json:
    """Return the verdict on one edit. A right one always has its picture."""
    edited = with_stroke(scene, stroke)
    before = edited.context()
    after = before.with_settings(**scene.reveal)
    question = ask_question(scene.task, QuestionContext(before, after, scene.context().graph))
    verdict = judge_reply(question, question.edit_outcome)
    edit: Json = {"isRight": verdict.is_right, "feedback": verdict.feedback}
    if verdict.is_right:
        view = answered_view(build_view(scene.page, after), after.settings)
        edit["view"] = pool.add_view(view, after.settings)
    elif is_drawn:
        view = open_view(build_view(scene.page, before), before.settings, scene)
        edit["view"] = pool.add_view(with_clickable_nodes(view), before.settings)
    return edit


def _edges(graph: Graph) -> list[_Ends]:
    """Return each edge between two different nodes once, from its sender to its receiver."""
    senders, receivers, _weights = graph.edge_list()
    return [(graph.ids[j], graph.ids[i]) for j, i in zip(senders, receivers, strict=True) if i != j]


def _edges_to_try(graph: Graph, question: Question) -> list[_Ends]:
    """Return the edges that a small graph lacks. For a larger one, only the right edge and its reverse."""
    nodes = graph.ids
    if graph.n_nodes > MAX_NODES_BY_HAND:
        nodes = (question.stroke["source"], question.stroke["target"])
    taken = set(_edges(graph))
    missing = []
    for source, target in permutations(nodes, 2):
        if (source, target) in taken or (not graph.directed and (target, source) in taken):
            continue
        missing.append((source, target))
        taken.add((source, target))
    return missing
