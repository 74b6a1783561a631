"""The conversation with the browser: its messages, its address bar and what it notes of its place.

Messages are numbered and are sent again until acknowledged, so none is lost or acted on twice when reruns
overtake each other.
"""

import base64
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.export.charts import ChartRequest, export_chart, export_gif, file_suffix
from gcn_core.export.decks import SLIDE_WRITERS
from gcn_core.export.slides import web
from gcn_core.export.slides.plan import view_slide
from gcn_core.export.tasks import ExportTask, slugify, start_export_job
from gcn_core.lessons.catalogue import view_title
from gcn_core.lessons.common.view import Chart
from gcn_core.state.talk import Talk
from gcn_core.text.languages import current_language
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.components import mount
from gcn_ui.session import Session, current_session

Message = Mapping[str, Any]


def listen(session: Session) -> None:
    for message in st.session_state.get("bridge", {}).get("outbox") or ():
        if message["token"] == session.token and message["number"] > session.last_acknowledged:
            for received in message["received"]:
                session.outgoing.pop(received, None)
            session.attempt(partial(_HANDLERS[message["kind"]], session, message))
            # Only now, so that an export which a click has interrupted is made in the next run.
            session.last_acknowledged, session.turns_heard = message["number"], message["turns"]


def news(session: Session) -> dict[str, Any]:
    """What the browser is to show and to save as files, and whether the library has changed."""
    tab_state = session.tab_state
    tab_state.save_results()
    if (job := tab_state.export_job) is not None and job.done:
        tab_state.export_job = None
        if job.error:
            session.warn(job.error)
        elif job.latest and job.latest.files:
            send_file(session, *next(iter(job.latest.files.items())))
            tab_state.library.problems += filter(None, [job.latest.notice])
    while tab_state.editor.notices:
        session.send(notice=tab_state.editor.notices.pop(0))
    while tab_state.library.problems:
        session.warn(tab_state.library.problems.pop(0))
    return {
        "items": dict(session.outgoing),
        "saves": tab_state.library.save_count,
        "failure": tab_state.library.failure,
    }


def speak(session: Session) -> dict[str, Any]:
    """Returns the `news` that it has told. A stroke is acknowledged only after its change is saved."""
    tab_state, said = session.tab_state, news(session)
    data = {
        "token": session.token,
        "acknowledged": session.last_acknowledged,
        "turns": session.turns,
        "page": tab_state.editor.page,  # Streamlit clears the address at a new page, so it must be written again
        "query": session.query() if session.greeted else None,
        "memory": tab_state.snapshot() if session.greeted else None,
        "talk": _prompter(tab_state.talk),
        "language": current_language.get().script_data,
    }
    mount("bridge", data | said, on_outbox_change=_nothing)
    return said


def _prompter(talk: Talk | None) -> dict[str, Any] | None:
    """For the clicker, and for the window of notes."""
    if talk is None:
        return None
    scenes, scene = talk.deck.scenes, talk.scene
    ahead = [_("Next: {title}", title=each.title) for each in scenes[talk.index + 1 : talk.index + 2]]
    heading = f"{talk.index + 1} / {len(scenes)} · {scene.title}"
    return {
        "scene": talk.index + 1,
        "asks": talk.is_question_open,
        "lines": [heading, scene.question, scene.notes, *ahead],
    }


def send_file(
    session: Session, filename: str, content: bytes | str, render: str = "", copy: bool = False
) -> None:
    """With ``render``, the content is a figure or a slide that the browser makes a picture of."""
    data = content.encode() if isinstance(content, str) else content
    session.send(filename=filename, content=base64.b64encode(data).decode(), render=render, copy=copy)


def start_export(session: Session, making: ExportTask, name: str) -> None:
    """In the background. Several files arrive as a ZIP of this name, on whichever page is open then."""
    if session.tab_state.export_job is not None:
        session.send(notice=_("Another export is under way. Wait for it, or cancel it."))
        return
    session.tab_state.export_job = start_export_job(making, name)
    session.send(notice=_("You can go on working while the file is made."))


def download_button(label: str, make: Callable[[], bytes | str], filename: str, **more: Any) -> None:
    """Streamlit's own loses its file if the page runs again between the click and the download."""
    session = current_session()
    controls.button(label, lambda: send_file(session, filename, make()), f"save-{slugify(label)}", **more)


def _hello(session: Session, message: Message) -> None:
    """A page's first word to a session, which says where this tab was. Any import is over by now."""
    page, opened, before = session.editor.page, session.editor.location(), message["before"]
    heard = session.inherit(before["token"])
    tab_state, unopened = session.tab_state, session.unopened
    session.greeted, session.unopened = True, None
    tab_state.refresh()
    if heard is None and message["returning"]:
        tab_state.restore_snapshot(message["memory"])
    elif heard is None and message["memory"]:
        tab_state.decks.choose(message["memory"]["deck"])
    if heard is not None or message["returning"]:
        for each in before["strokes"]:
            if each["number"] > (heard or 0):
                session.attempt(partial(tab_state.editor.apply_stroke, each["stroke"]))
    if message["returning"]:
        return
    if unopened is not None:
        tab_state.open_address(page, unopened)
    elif heard is not None:
        tab_state.show(opened)
    tab_state.recognise_link()


def _entry(session: Session, message: Message) -> None:
    """A slip of the keys loses nothing, so its notice goes by itself."""
    try:
        session.editor.edit_cell(message)
    except ExplorerError as error:
        session.send(notice=str(error))


def _export(session: Session, message: Message) -> None:
    """Without a chart's name, the whole view as a slide."""
    page, context, kind = session.editor.page, session.editor.context(), message["format"]
    view = session.poll.feed.view() if session.poll.feed else session.view
    states, named = message["states"], message["chart"]
    charts = {chart.name: chart for chart in view.charts}
    if not charts or charts.keys() != states.keys():
        raise ExplorerError(_("That figure is no longer on screen."))

    def request(chart: Chart, size: str) -> ChartRequest:
        state = states[chart.name]
        frame = min(state["frame"], max(chart.n_frames - 1, 0))
        return ChartRequest(
            kind, size, frame, state["ranges"], tuple(state["hidden"]), tuple(state.get("selected", ()))
        )

    parts = [] if page == "experiments" else [context.graph.name, context.settings.norm]
    name = slugify(" ".join([*(part[:20] for part in parts), named or "slide"]))
    if named:
        chart = charts[named]
        wanted, filename = request(chart, message["size"]), name + file_suffix(chart, kind)
        if kind == "gif":
            return start_export(session, export_gif(chart, wanted, filename), name)
        render = kind * (kind in ("png", "svg"))
        return send_file(session, filename, export_chart(chart, wanted), render, message["copy"])
    title = session.talk.scene.title if session.talk else view_title(page, context.settings)
    requests = {chart.name: replace(request(chart, "paper"), format="png") for chart in view.charts}
    slide = view_slide(title, view.for_projector(context.settings.figures), requests)
    if kind == "png":
        return send_file(session, f"{name}.png", web.slide_json(slide), "slide", message["copy"])
    return start_export(session, SLIDE_WRITERS[kind](title, [slide]), name)


def _card(session: Session, message: Message) -> None:
    """A thumbnail was clicked, or dropped on another. Where the scenes have changed since, that is let go."""
    decks = session.tab_state.decks
    if session.field_versions.get("scenes") == ((decks.entry_id, decks.deck.scenes), message["version"]):
        decks.select(message["index"])
        if message["to"] != message["index"]:
            decks.move(message["index"], message["to"])


def _nothing(*_: object) -> None:
    """For a message that only acknowledges."""


_HANDLERS: dict[str, Callable[[Session, Message], None]] = {
    "hello": _hello,
    "pick": lambda session, message: session.tab_state.handle_click(message["changes"]),
    "frame": lambda session, message: session.editor.change(message["changes"], cue=False),
    "stroke": lambda session, message: session.editor.apply_stroke(message["stroke"]),
    "entry": _entry,
    "export": _export,
    "card": _card,
    "advance": lambda session, message: session.tab_state.advance(message["by"]),
    "received": _nothing,
}
