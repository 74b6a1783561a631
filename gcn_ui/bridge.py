"""The conversation with the browser: its messages, its address bar and what it keeps for the user.

Messages are numbered and are sent again until acknowledged, so none is lost or acted on twice when reruns
overtake each other.
"""

import base64
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.export.charts import Request, ending_of, export_chart
from gcn_core.export.decks import slug
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import Graph
from gcn_core.state.lectures import LECTURES, lecture
from gcn_core.state.presenting import Talk
from gcn_core.state.scenes import Scene, link_query, pack, read_deck, read_link, unpack
from gcn_core.text.translation import _
from gcn_ui.components import mount
from gcn_ui.session import Session

Message = Mapping[str, Any]


def listen(session: Session) -> None:
    for message in st.session_state.get("bridge", {}).get("outbox") or ():
        if message["token"] == session.token and message["number"] > session.heard:
            session.heard, session.turns_heard = message["number"], message["turns"]
            for received in message["received"]:
                session.outgoing.pop(received, None)
            try:
                _HANDLERS[message["kind"]](session, message)
            except ExplorerError as error:
                session.warn(error)


def speak(session: Session) -> None:
    scene, talk = session.bench.scene(), session.talk
    query = link_query(scene)
    if query is None:
        query = link_query(replace(scene, own=None, positions=None)) or ""
    if talk is not None:
        query = f"present={talk.name}&scene={talk.index + 1}"
    data = {"token": session.token, "heard": session.heard, "query": query, "turns": session.turns}
    data["page"] = scene.page  # Streamlit clears the address at a new page, so it must be written again
    mount("bridge", data | {"items": session.outgoing}, on_outbox_change=_nothing)
    mount("storage", {"token": session.token} | _to_keep(session))


def open_address(session: Session, page: str, query: Mapping[str, str]) -> None:
    scene, problems = read_link(page, query)
    session.bench.adopt(scene)
    for problem in problems:
        session.warn(problem)
    _resume_talk(session, query)


def deliver(session: Session, filename: str, content: bytes, render: str = "") -> None:
    """With ``render``, the content is a figure that the browser makes a picture of."""
    session.send(filename=filename, content=base64.b64encode(content).decode(), render=render)


def is_kept(graph: Graph) -> bool:
    """A browser keeps about 5 MB for a site."""
    return graph.adjacency.nnz + graph.inputs.nnz <= 300_000


def _resume_talk(session: Session, query: Mapping[str, str]) -> None:
    name, number = query.get("present", ""), query.get("scene", "")
    deck = lecture(name) if name in LECTURES else session.deck
    if name and deck.scenes and session.talk is None:
        numbers = {str(i + 1): i for i in range(len(deck.scenes))}
        session.before_talk = Scene()
        session.present(Talk(name if name in LECTURES else "deck", deck, numbers.get(number, 0)))


def _to_keep(session: Session) -> dict[str, str]:
    """Only what the user has changed in this tab, so that a second tab overwrites nothing by being opened."""
    kept, bench = {}, session.bench
    if bench.kept and is_kept(bench.kept.graph):
        kept["drawing"] = pack(bench.kept.graph, bench.kept.positions)
    if session.earlier_deck is not None:
        kept["deck"] = session.deck_file
    return kept


def _hello(session: Session, message: Message) -> None:
    """What the browser had kept. After a restart, also the address that it was showing."""
    query = dict(parse_qsl(message["query"].removeprefix("?")))
    if message["reconnected"] and session.talk is None:
        open_address(session, session.bench.page, query)
    try:
        if message["deck"] and session.earlier_deck is None:
            session.deck = read_deck(message["deck"].encode())
            _resume_talk(session, query)
    finally:
        graph, positions = unpack(message["drawing"]) if message["drawing"] else (None, None)
        if graph is not None:
            session.bench.restore(Drawing(graph, positions))


def _pick(session: Session, message: Message) -> None:
    """On the Matrices page, a second click on the same thing lets go of it."""
    bench = session.bench
    again = bench.page == "matrices" and bench.settings.changed(message["changes"]) == bench.settings
    bench.change({"node": "", "sender": "", "column": None} if again else message["changes"])


def _export(session: Session, message: Message) -> None:
    chart = next((chart for chart in session.view.charts if chart.name == message["chart"]), None)
    if chart is None:
        raise ExplorerError(_("That figure is no longer on screen."))
    frame = min(message["frame"], max(chart.n_frames - 1, 0))
    request = Request(
        message["format"],
        message["size"],
        frame,
        message["ranges"],
        tuple(message["hidden"]),
        tuple(message.get("selected", ())),
    )
    subject = session.bench.subject()
    parts = [] if session.bench.page == "experiments" else [subject.graph.name, subject.settings.norm]
    filename = slug(" ".join([*(part[:20] for part in parts), chart.name])) + ending_of(chart, request.format)
    deliver(
        session, filename, export_chart(chart, request), request.format * (request.format in ("png", "svg"))
    )


def _nothing(*_: object) -> None:
    """For a message that only acknowledges."""


_HANDLERS: dict[str, Callable[[Session, Message], None]] = {
    "hello": _hello,
    "pick": _pick,
    "frame": lambda session, message: session.bench.change(message["changes"], cue=False),
    "stroke": lambda session, message: session.bench.stroke(message["stroke"]),
    "export": _export,
    "advance": lambda session, message: session.advance(message["by"]),
    "received": _nothing,
}
