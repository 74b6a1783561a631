"""The message channel between a session and its browser tab. The browser's end is ``assets/js/bridge.js``.

The browser numbers its messages and sends them again until they are acknowledged, so none is lost or acted
on twice when reruns overtake each other. Python answers with notices, files, the query for the address bar,
and a snapshot from which the tab can find its place again.
"""

import base64
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.export.charts import ChartRequest, export_chart, export_gif, export_pdf, file_suffix
from gcn_core.export.decks import SLIDE_WRITERS
from gcn_core.export.slides import web
from gcn_core.export.slides.plan import view_slide
from gcn_core.export.tasks import ExportTask, slugify, start_export_job
from gcn_core.lessons.catalogue import PAGES, Settings, view_needs, view_title
from gcn_core.lessons.common.chart_states import hidden_entries
from gcn_core.lessons.common.view import Chart, View
from gcn_core.state.scenes import TEXT_PAGE
from gcn_core.state.talk import Talk
from gcn_core.text.languages import current_language
from gcn_core.text.markdown import parse_markdown
from gcn_core.text.translation import _
from gcn_ui import controls, training_downloads
from gcn_ui.components import mount
from gcn_ui.session import Session, current_session

Message = Mapping[str, Any]

#: For these formats Python describes the figure, and the browser renders the image.
_BROWSER_RENDERED_FORMATS = ("png", "svg")
#: These formats take seconds, because Python starts a browser to draw them.
_BACKGROUND_EXPORTS = {"gif": export_gif, "pdf": export_pdf}
#: An exported file's name has at most this many characters of the graph's name.
_MAX_NAME_LENGTH = 20
#: The browser sends these kinds of message by itself.
_AUTOMATIC_MESSAGES = ("hello", "frame", "zoom", "received")


def handle_messages(session: Session) -> None:
    """Act on each new message from the browser, in order."""
    outbox = st.session_state.get("bridge", {}).get("outbox") or ()
    for message in outbox:
        if message["token"] != session.token or message["number"] <= session.last_acknowledged:
            continue
        for item_id in message["received"]:
            session.outgoing.pop(item_id, None)
        handler = _HANDLERS[message["kind"]]
        is_user_action = message["kind"] not in _AUTOMATIC_MESSAGES
        session.attempt(partial(handler, session, message), is_user_action)
        # The message is acknowledged last, so that if a click interrupts an export, the next run makes it.
        session.last_acknowledged = message["number"]
        session.confirmed_page_switches = message["page_switches"]


def collect_updates(session: Session) -> dict[str, Any]:
    """Save any new results, and return the items for the browser together with the library's status."""
    tab_state = session.tab_state
    tab_state.save_results()
    _send_finished_export(session)
    while tab_state.editor.notices:
        session.send(notice=tab_state.editor.notices.pop(0))
    while tab_state.errors:
        session.show_error(tab_state.errors.pop(0))
    while tab_state.library.problems:
        session.warn(tab_state.library.problems.pop(0))
    return {
        "items": dict(session.outgoing),
        "save_count": tab_state.library.save_count,
        "failure": tab_state.library.failure,
    }


def send_state(session: Session) -> dict[str, Any]:
    """Send the session's state to the browser, and return the result of `collect_updates` that it included.

    Saving comes first, so the browser sees a stroke acknowledged only after its change has been saved.
    """
    updates = collect_updates(session)
    state = {
        "token": session.token,
        "acknowledged": session.last_acknowledged,
        "page_switches": session.page_switches,
        "successful_actions": session.successful_actions,
        # Streamlit clears the query on a new page. This entry then changes, so the script writes it again.
        "page": session.editor.page,
        "query": session.query() if session.has_received_hello else None,
        "snapshot": session.tab_state.snapshot() if session.has_received_hello else None,
        "talk": _describe_talk(session.talk),
        "language": current_language.get().script_data,
    }
    # The callback has nothing to do, but Streamlit needs one before the script may set `outbox`.
    mount("bridge", state | updates, on_outbox_change=_do_nothing)
    return updates


def send_file(
    session: Session, filename: str, content: bytes | str, render: str = "", copy: bool = False
) -> None:
    """Have the browser download a file.

    Parameters
    ----------
    render
        If this is "png" or "svg", ``content`` describes a figure, and if it is "slide", a whole slide. The
        browser then renders the image itself.
    copy
        If True, the image goes to the clipboard instead of a file.
    """
    data = content.encode() if isinstance(content, str) else content
    session.send(filename=filename, content=base64.b64encode(data).decode(), render=render, copy=copy)


def start_export(session: Session, task: ExportTask, name: str) -> None:
    """Start an export in the background. Its file is downloaded on whichever page is open when it ends.

    Several files arrive as one ZIP file, which is called ``name``.
    """
    if session.tab_state.export_job is not None:
        session.send(notice=_("Another export is under way. Wait for it, or cancel it."))
        return
    session.tab_state.export_job = start_export_job(task, name)
    session.send(notice=_("You can go on working while the file is made."))


def download_button(label: str, make: Callable[[], bytes | str], filename: str, **options: Any) -> None:
    """Show a button that calls ``make`` and downloads the result. ``options`` go to `controls.button`.

    ``st.download_button`` would lose its file if the page ran again between the click and the download.
    """
    session = current_session()

    def download() -> None:
        send_file(session, filename, make())

    controls.button(label, download, once=f"save-{slugify(label)}", **options)


def _send_finished_export(session: Session) -> None:
    tab_state = session.tab_state
    job = tab_state.export_job
    if job is None or not job.done:
        return
    tab_state.export_job = None
    if job.error:
        session.show_error(job.error)
    elif job.latest and job.latest.files:
        filename, content = next(iter(job.latest.files.items()))
        send_file(session, filename, content)
        if job.latest.notice:
            session.show_error(job.latest.notice)


def _describe_talk(talk: Talk | None) -> dict[str, Any] | None:
    """Return what the browser needs for a presenter's clicker and for the window of notes."""
    if talk is None:
        return None
    scenes = talk.deck.scenes
    scene_number = talk.index + 1
    heading = f"{scene_number} / {len(scenes)} · {talk.scene.title}"
    lines = [heading, parse_markdown(talk.scene.question).text, talk.scene.notes]
    if scene_number < len(scenes):
        next_scene = scenes[talk.index + 1]
        lines.append(_("Next: {title}", title=next_scene.title))
    return {"scene": scene_number, "is_question_open": talk.is_question_open, "lines": lines}


def _handle_hello(session: Session, message: Message) -> None:
    """Restore the tab from the first message that a page sends to a session.

    The import from the browser's old storage has finished by now. The message has these entries:

    ``previous``
        The token of the tab's previous session, and the strokes that it may not have received.
    ``snapshot``
        The tab's last snapshot, if it has one.
    ``is_returning``
        True if the tab is to go back to where it was, and False if it has opened a new address.
    """
    requested_page = session.editor.page
    requested_location = session.editor.location()
    deferred_query = session.deferred_query
    snapshot = message["snapshot"]
    is_returning = message["is_returning"]

    last_applied = session.take_over(message["previous"]["token"])
    took_over = last_applied is not None
    session.has_received_hello = True
    session.deferred_query = None
    tab_state = session.tab_state
    tab_state.refresh()

    if not took_over:
        if is_returning:
            tab_state.restore_snapshot(snapshot)
        elif snapshot:
            tab_state.decks.choose(snapshot["deck"])
    if took_over or is_returning:
        _apply_missed_strokes(session, message["previous"]["strokes"], last_applied or 0)
    if is_returning:
        return
    if deferred_query is not None:
        tab_state.open_address(requested_page, deferred_query)
    elif took_over:
        tab_state.show(requested_location)
    tab_state.recognise_link()


def _apply_missed_strokes(session: Session, messages: list[Message], last_applied: int) -> None:
    for message in messages:
        if message["number"] > last_applied:
            session.attempt(partial(session.editor.apply_stroke, message["stroke"]))


def _handle_click(session: Session, message: Message) -> None:
    """Apply the settings that a click on a figure has chosen."""
    session.tab_state.handle_click(message["changes"])


def _handle_frame(session: Session, message: Message) -> None:
    """Record the frame at which an animation stopped. The browser shows it already, so it needs no cue."""
    session.editor.change(message["changes"], cue=False)


def _handle_legend(session: Session, message: Message) -> None:
    """Record which traces of a chart are switched off in its legend."""
    chart = _changed_chart(session, message)
    if chart is not None:
        session.editor.set_chart_state(
            chart.name, {"hidden": hidden_entries(chart.figure, message["hidden"])}
        )


def _handle_zoom(session: Session, message: Message) -> None:
    """Record the ends of a chart's zoomed axes."""
    chart = _changed_chart(session, message)
    if chart is not None:
        zoom = {axis: tuple(ends) for axis, ends in message["ranges"].items()}
        session.editor.set_chart_state(chart.name, {"zoom": zoom})


def _changed_chart(session: Session, message: Message) -> Chart | None:
    """Return the chart that a message names, or None if it is no longer on screen."""
    return next((chart for chart in session.view.charts if chart.name == message["chart"]), None)


def _handle_stroke(session: Session, message: Message) -> None:
    """Apply one edit from the drawing canvas."""
    session.editor.apply_stroke(message["stroke"])


def _handle_cell_edit(session: Session, message: Message) -> None:
    """Apply what was typed over a cell of a matrix."""
    try:
        session.editor.edit_cell(message)
    except ExplorerError as error:
        # A typing mistake loses nothing, so this notice disappears by itself.
        session.send(notice=str(error), is_error=True)


def _handle_advance(session: Session, message: Message) -> None:
    """Move a talk forwards or back, at a key press."""
    session.tab_state.advance(message["by"])


def _handle_navigate(session: Session, message: Message) -> None:
    """Follow the browser's Back or Forward into, through or out of a talk."""
    previous_page = message.get("previous_page")
    if session.talk is None and previous_page:
        # Streamlit may have changed the page already, but the talk must end on the one that the user left.
        session.editor.open_page(previous_page)
    page = message["path"] if message["path"] in (*PAGES, TEXT_PAGE) else "home"
    session.tab_state.revisit_address(page, dict(parse_qsl(message["query"])))
    session.destination = session.editor.page


def _handle_scene_card(session: Session, message: Message) -> None:
    """Select a scene whose card was clicked, and move it if the card was dropped on another."""
    decks = session.tab_state.decks
    current_scenes = decks.entry_id, decks.deck.scenes
    if not session.is_current_version("scenes", current_scenes, message["version"]):
        return  # The scenes have changed since the browser drew the cards.
    decks.select(message["index"])
    if message["to"] != message["index"]:
        decks.move(message["index"], message["to"])


def _handle_export(session: Session, message: Message) -> None:
    """Export the chart that the message names, or the whole view as a slide if it names none."""
    context = session.editor.context()
    view = session.poll.feed.view() if session.poll.feed else session.view
    charts = {chart.name: chart for chart in view.charts}
    if not charts or charts.keys() != message["states"].keys():
        raise ExplorerError(_("That figure is no longer on screen."))

    name_parts = []
    if not view_needs(session.editor.page, context.settings).experiment:
        name_parts = [context.graph.name[:_MAX_NAME_LENGTH], context.settings.norm]
    name_parts.append(message["chart"] or "slide")
    name = slugify(" ".join(name_parts))
    if message["chart"]:
        _export_one_chart(session, message, charts[message["chart"]], name)
    else:
        _export_slide(session, message, view, context.settings, name)


def _handle_download(session: Session, message: Message) -> None:
    """Send the file of the training on view that was chosen in the Export menu."""
    filename = message["filename"]
    send_file(session, filename, training_downloads.make_file(session, filename))


def _export_one_chart(session: Session, message: Message, chart: Chart, name: str) -> None:
    file_format = message["format"]
    request = _chart_request(message, chart, message["size"])
    filename = name + file_suffix(chart, file_format)
    if file_format in _BACKGROUND_EXPORTS:
        start_export(session, _BACKGROUND_EXPORTS[file_format](chart, request, filename), name)
        return
    render = file_format if file_format in _BROWSER_RENDERED_FORMATS else ""
    send_file(session, filename, export_chart(chart, request), render=render, copy=message["copy"])


def _export_slide(session: Session, message: Message, view: View, settings: Settings, name: str) -> None:
    title = session.talk.scene.title if session.talk else view_title(session.editor.page, settings)
    requests = {}
    for chart in view.charts:
        request = _chart_request(message, chart, size="paper")
        requests[chart.name] = replace(request, format="png")
    slide = view_slide(title, view.for_projector(settings.figures), requests)
    if message["format"] == "png":
        send_file(session, f"{name}.png", web.slide_json(slide), render="slide", copy=message["copy"])
        return
    write_slides = SLIDE_WRITERS[message["format"]]
    start_export(session, write_slides(title, [slide]), name)


def _chart_request(message: Message, chart: Chart, size: str) -> ChartRequest:
    """Return a request for a chart as it is on screen: at the same frame and zoom, with the same traces."""
    state = message["states"][chart.name]
    last_frame = max(chart.n_frames - 1, 0)
    frame = min(state["frame"], last_frame)
    hidden = tuple(state["hidden"])
    selected = tuple(state.get("selected", ()))
    return ChartRequest(message["format"], size, frame, state["ranges"], hidden, selected)


def _do_nothing(*_arguments: object) -> None:
    pass


_HANDLERS: dict[str, Callable[[Session, Message], None]] = {
    "hello": _handle_hello,
    "click": _handle_click,
    "frame": _handle_frame,
    "legend": _handle_legend,
    "zoom": _handle_zoom,
    "stroke": _handle_stroke,
    "cell_edit": _handle_cell_edit,
    "advance": _handle_advance,
    "navigate": _handle_navigate,
    "scene_card": _handle_scene_card,
    "export": _handle_export,
    "download": _handle_download,
    # This message only confirms the items that the browser has received, and makes the page run again.
    "received": _do_nothing,
}
