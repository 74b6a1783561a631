"""Problem sheets and their worked solutions, as web pages or LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote, urlsplit

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.export.making import Making, Progress
from gcn_core.export.templates import filled
from gcn_core.export.tex import document
from gcn_core.export.typesetting import typeset
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import Array, Graph
from gcn_core.state import worksheets
from gcn_core.text.notation import decimal, ems, shortened
from gcn_core.text.translation import _, paragraph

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
) -> Making:
    """``address`` is the app's, for the links."""
    if urlsplit(address).scheme not in ("http", "https") or not urlsplit(address).netloc:
        raise ExplorerError(_("The app's address must be like http://127.0.0.1:8501."))
    base, files, formula = quote(address.rstrip("/"), ":/[]"), {}, cache(typeset)
    for notice in worksheets.notices(drawing.graph) if drawing else ():
        yield Progress(0, notice=notice)
    for number, seed in enumerate(seeds):
        yield Progress(
            number / len(seeds), _("Writing sheet {number} of {all}", number=number + 1, all=len(seeds))
        )
        deck = worksheets.named(name := worksheets.name_of(seed, drawing))
        subject, problems = deck.scenes[0].subject(), []
        for place, scene in enumerate(deck.scenes, 1):
            question, link = scene.posed(), f"{base}/?present={name}&scene={place}"
            problems.append(
                _Problem(scene.title, question.prompt, question.given, link, question.solve().steps)
            )
        for solved in (False, True):
            stem = f"worksheet-{seed}{'-solutions' * solved}"
            values = {
                "title": _("{title}: solutions", title=deck.title) if solved else deck.title,
                "lead": _lead(subject.graph),
                "check": _("Check your answer"),
                "solution": _("Solution."),
                "picture": _picture(subject.graph, subject.placement.points),
                "problems": problems,
                "solved": solved,
                "spells_links": drawing is None,
            }
            if kind == "html":
                files[f"{stem}.html"] = filled("worksheet.html", **values, typeset=formula).encode()
            else:
                made, notice = document("worksheet.tex", f"{stem}.tex", **values)
                files |= made
                if notice and not (number or solved):
                    yield Progress(0, notice=notice)
    return files


def _lead(graph: Graph) -> str:
    def edge(sender: int, receiver: int, weight: float) -> str:
        ends = (" → " if graph.directed else " – ").join(
            shortened(graph.ids[end], 12) for end in (sender, receiver)
        )
        return f"{ends} ({decimal(weight)})" if graph.weighted else ends

    return paragraph(
        _(
            "All problems are about this graph. Its edges: {edges}.",
            edges=", ".join(map(edge, *graph.edge_list())),
        ),
        _("A is its adjacency matrix, and D̃ has the row sums of Ã on its diagonal. Give exact answers."),
    )


def _picture(graph: Graph, points: Array) -> dict[str, object]:
    """In millimetres, y downwards. A node is an ellipse round its name, and an edge ends at its rim."""
    names = [shortened(name, 12) for name in graph.ids]
    radii = np.array([[max(3.2, 1.7 * ems(name) + 1.2), 3.2] for name in names])
    room = _ROOM * (1, 1 if graph.n_nodes <= 8 else 1.8)
    scale = min(*(room / np.maximum(np.ptp(points, axis=0), 1)), 0.2 * radii.max() / 3.2)
    margin = radii.max(axis=0) + np.array([1, 7 if graph.n_self_loops else 1])
    places = (points - points.min(axis=0)) * scale + margin

    def rim(node: int, other: int) -> list[float]:
        way = places[other] - places[node]
        return (places[node] + way / (np.linalg.norm(way / radii[node]) or 1)).round(2).tolist()

    edges, loops = [], []
    for sender, receiver, weight in zip(*graph.edge_list(), strict=True):
        label = decimal(weight) if graph.weighted else ""
        if sender == receiver:
            loops.append({"at": (places[sender] - (0, 5)).round(2).tolist(), "label": label})
        else:
            start, end, share = rim(sender, receiver), rim(receiver, sender), 0.65 if graph.directed else 0.5
            at = (np.array(start) * (1 - share) + np.array(end) * share).round(2).tolist()
            edges.append({"start": start, "end": end, "at": at, "label": label})
    nodes = zip(names, places.round(2).tolist(), radii.round(2).tolist(), strict=True)
    size = (places.max(axis=0) + radii.max(axis=0) + 1).round(1).tolist()
    return {"size": size, "nodes": list(nodes), "edges": edges, "loops": loops, "directed": graph.directed}
