"""Problem sheets and their worked solutions, as web pages or LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote, urlsplit

import numpy as np
from scipy.interpolate import BPoly

from gcn_core.errors import ExplorerError
from gcn_core.export.tasks import ExportProgress, ExportTask
from gcn_core.export.templates import render_template
from gcn_core.export.tex import latex_document
from gcn_core.export.typesetting import typeset
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import Array, Graph
from gcn_core.state import worksheets
from gcn_core.text.languages import ENGLISH, current_language
from gcn_core.text.notation import format_decimal, width_in_ems
from gcn_core.text.translation import _, join_sentences, join_with_commas, join_with_semicolons

#: The room for the graph, in millimetres.
_ROOM = np.array([130, 42])


@dataclass(frozen=True)
class _Problem:
    title: str
    prompt: str
    given: str
    link: str
    steps: Sequence[tuple[str, str]]


def export_worksheets(
    seeds: Sequence[int], kind: str, address: str, drawing: Drawing | None = None
) -> ExportTask:
    """``address`` is the app's, for the links."""
    if urlsplit(address).scheme not in ("http", "https") or not urlsplit(address).netloc:
        raise ExplorerError(_("The app's address must be like http://127.0.0.1:8501."))
    base, files, formula = quote(address.rstrip("/"), ":/[]"), {}, cache(typeset)
    in_language = "" if current_language.get() is ENGLISH else f"&lang={current_language.get().code}"
    for notice in worksheets.graph_notices(drawing.graph) if drawing else ():
        yield ExportProgress(0, notice=notice)
    for number, seed in enumerate(seeds):
        yield ExportProgress(
            number / len(seeds), _("Writing sheet {number} of {all}", number=number + 1, all=len(seeds))
        )
        deck = worksheets.build_worksheet(name := worksheets.worksheet_name(seed, drawing))
        context, problems = deck.scenes[0].context(), []
        for place, scene in enumerate(deck.scenes, 1):
            question, link = scene.task_question(), f"{base}/?present={name}&scene={place}{in_language}"
            problems.append(
                _Problem(scene.title, question.prompt, question.given, link, question.solve().steps)
            )
        for solved in (False, True):
            stem = f"worksheet-{seed}{'-solutions' * solved}"
            values = {
                "title": _("{title}: solutions", title=deck.title) if solved else deck.title,
                "lead": _lead(context.graph, drawing.graph.ids if drawing else context.graph.ids),
                "check": _("Check your answer"),
                "solution": _("Solution."),
                "picture": _picture(context.graph, context.placement.points),
                "problems": problems,
                "solved": solved,
                "spells_links": drawing is None,
            }
            if kind == "html":
                files[f"{stem}.html"] = render_template("worksheet.html", **values, typeset=formula).encode()
            else:
                made, notice = latex_document("worksheet.tex", f"{stem}.tex", **values)
                files |= made
                if notice and not (number or solved):
                    yield ExportProgress(0, notice=notice)
    return files


def _lead(graph: Graph, names: Sequence[str]) -> str:
    def edge(sender: int, receiver: int, weight: float) -> str:
        parts = [graph.ids[sender], "→" if graph.directed else "–", graph.ids[receiver]]
        return "\xa0".join(parts + [f"({format_decimal(weight)})"] * graph.weighted)

    key = join_with_semicolons(
        f"{short}\xa0=\xa0{name}" for short, name in zip(graph.ids, names, strict=True)
    )
    return join_sentences(
        _(
            "All problems are about this graph. Its edges: {edges}.",
            edges=join_with_commas(map(edge, *graph.edge_list())),
        ),
        _("The letters stand for the nodes' names: {key}.", key=key) if names != graph.ids else "",
        _("A is its adjacency matrix, and D̃ has the row sums of Ã on its diagonal. Give exact answers."),
    )


def _picture(graph: Graph, points: Array) -> dict[str, object]:
    """In millimetres, y downwards. A node is an ellipse round its name, and an edge ends at its rim."""
    radii = np.array([[max(3.2, 1.7 * width_in_ems(name) + 1.2), 3.2] for name in graph.ids])
    room = _ROOM * (1, 1 if graph.n_nodes <= 8 else 1.8)
    scale = min(*(room / np.maximum(np.ptp(points, axis=0), 1)), 0.2 * radii.max() / 3.2)
    margin = radii.max(axis=0) + np.array([1, 7 if graph.n_self_loops else 4])
    places = (points - points.min(axis=0)) * scale + margin
    size = (places.max(axis=0) + radii.max(axis=0) + (1, 4)).round(1).tolist()

    def rim(node: int, towards: Array) -> Array:
        way = towards - places[node]
        return places[node] + way / (np.linalg.norm(way / radii[node]) or 1)

    def curve(sender: int, receiver: int) -> Array:
        """A cubic's four points. It is straight, or bent just enough to pass the other nodes."""
        start, end = places[[sender, receiver]]
        aside = (end - start)[::-1] * (1, -1) / (np.linalg.norm(end - start) or 1)
        others = np.setdiff1d(range(graph.n_nodes), [sender, receiver])

        def bent(by: float) -> Array:
            first, second = (start + share * (end - start) + by * aside for share in (1 / 3, 2 / 3))
            first, second = np.clip([first, second], 0, size)
            ends = rim(sender, first), rim(receiver, second)
            return np.array([ends[0], first, second, ends[1]]) if by else np.linspace(*ends, 4)

        def hits(points: Array) -> int:
            gaps = (_along(points, np.linspace(0, 1, 40))[:, None] - places[others]) / (radii[others] + 0.6)
            return int((np.linalg.norm(gaps, axis=2) < 1).any(axis=0).sum())

        return min(map(bent, (0, 4, -4, 8, -8, 12, -12)), key=hits)

    edges, loops = [], []
    for sender, receiver, weight in zip(*graph.edge_list(), strict=True):
        label = format_decimal(weight) if graph.weighted else ""
        if sender == receiver:
            loops.append({"at": (places[sender] - (0, 5)).round(2).tolist(), "label": label})
        else:
            bends = curve(sender, receiver)
            [at] = _along(bends, np.array([0.65 if graph.directed else 0.5])).round(2).tolist()
            edges.append({"points": bends.round(2).tolist(), "at": at, "label": label})
    nodes = zip(graph.ids, places.round(2).tolist(), radii.round(2).tolist(), strict=True)
    return {"size": size, "nodes": list(nodes), "edges": edges, "loops": loops, "directed": graph.directed}


def _along(cubic: Array, shares: Array) -> Array:
    return BPoly(cubic[:, None], [0, 1])(shares)
