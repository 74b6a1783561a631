"""What the pages share: the row of views with Share, and the formula and figures under it."""

from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gcn_core.export.charts import FORMATS, available_formats
from gcn_core.export.decks import SLIDE_FORMATS
from gcn_core.figures.theme import DARK
from gcn_core.lessons.catalogue import PAGES, Settings, view_name, view_title
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.titles import figure_title
from gcn_core.lessons.common.view import View
from gcn_core.state.deck_files import write_deck
from gcn_core.state.links import link_query
from gcn_core.state.scenes import Deck, Scene
from gcn_core.text.languages import current_language
from gcn_core.text.translation import _, pgettext
from gcn_ui import bridge, controls
from gcn_ui.addresses import address_for_links
from gcn_ui.components import mount
from gcn_ui.session import Session, current_session

#: The smallest type of a talk, in pixels: for a projector, and beside the text of a course.
_BACK_ROW, _BESIDE_TEXT = 16, 13


def begin() -> tuple[Session, ViewContext[Settings], str, DeltaGenerator]:
    """The session, its graph, the chosen view's name, and room beside the views for the page's buttons."""
    session = current_session()
    page, context = session.editor.page, session.context()
    name = view_name(page, context.settings)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="hide-in-talk-views"):
        with st.container(key="views", width="content"):
            titles = {view: spec.title for view, spec in PAGES[page].views.items()}
            if len(titles) > 1:
                controls.segments("view", _("View"), titles, name, label_visibility="collapsed")
        room = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content")
        if session.talk is None and name != "load":
            st.space("stretch")
            with st.popover(pgettext("button: a link to this view", "Share")):
                _share(session, view_title(page, context.settings))
    return session, context, name, room


def show(context: ViewContext[Settings], canvas: dict[str, Any] | None = None) -> None:
    """The current view. ``canvas`` takes the place of its first figure."""
    draw(current_session().build_view(context), context, canvas)


def draw(view: View, context: ViewContext[Settings], canvas: dict[str, Any] | None = None) -> None:
    session = current_session()
    talk, main = session.talk, view.for_projector(context.settings.figures if session.is_projected else ())
    view = main if session.is_projected else view
    scene = talk.scene if talk is not None and session.is_projected else Scene()
    is_told = bool(scene.text or scene.task)
    # A task's words stand in place of captions and notes, but no text can say how a training has gone.
    reports = not scene.task or session.editor.page in ("train", "experiments")
    session.view, (cue, cued) = view, session.editor.frame_request
    with st.container(key="formula"):
        if view.formula:
            equations(view.formula)
    rows = [
        [
            {
                "name": chart.name,
                "title": figure_title(chart.name),
                "json": chart.json,
                "width": chart.width,
                "height": chart.height,
                "caption": chart.caption if reports else "",
                "formats": {kind: FORMATS[kind][0] for kind in available_formats(chart)},
                "setting": chart.frame_setting,
                "cue": f"{session.token} {cue}",
                "frame": chart.frame_index(cued),
            }
            for chart in row
        ]
        for row in view.rows
    ]
    if canvas is not None and rows[0][0]["name"] == "network":
        rows[0][0] |= {"canvas": canvas, "json": ""}
    data = {
        "rows": rows,
        "main_row_count": len(main.rows),
        "notes": view.notes if reports or not view.rows else [],
        "footnotes": view.footnotes,
        "warning": context.note,
        "slide": {"name": "", "title": _("The whole view, as a slide"), "formats": SLIDE_FORMATS},
        "dark_colours": DARK,
        "language": current_language.get().script_data,
        "secret": session.poll_secret if session.poll.feed else "",
        "scope": f"{context.graph.fingerprint} {session.editor.page} {context.settings.view}",
        "scene": talk.index + 1 if talk else 0,
        "min_font_size": 0 if not session.is_projected else _BESIDE_TEXT if is_told else _BACK_ROW,
    }
    mount("view", data)
    if view.listings:
        left, right = st.columns(2)
        for number, (title, source) in enumerate(view.listings.items()):
            (right if number else left).code(f"# {title}\n{source}")


def equations(formula: str, roomy: bool = False) -> None:
    """Each is a group, so that a narrow window breaks the line between equations and not inside one."""
    groups = r"\qquad\allowbreak".join(f"{{{each}}}" for each in formula.split(r"\qquad"))
    st.latex(r"\def\arraystretch{1.4}" * roomy + groups)  # for matrices of fractions


def show_problem(error: object, key: str = "problem") -> None:
    """As plain text: a message may quote a file, and Markdown would act on that."""
    with st.container(key=key):
        st.text(str(error))


def _share(session: Session, title: str) -> None:
    scene = replace(session.editor.scene(), title=title)
    query = link_query(scene)
    with st.container(key="shared", width=380):
        st.text(session.tab_state.describe_sharing(as_file=query is None))
    if query is None:
        bridge.download_button(_("Scene as a file"), lambda: write_deck(Deck(title, (scene,))), "scene.json")
    else:
        st.code(f"{address_for_links()}{scene.page}?{query}".rstrip("?"), language=None, width=380)

    controls.button(_("Add to my deck"), lambda: session.tab_state.add_to_deck(title), once="add-scene")
    decks = session.tab_state.decks
    # A deck that this tab has not opened has no selected scene, and is not read just for this button.
    if (
        decks.repository.is_loaded(decks.entry_id)
        and decks.deck.scenes
        and session.tab_state.revision is None
    ):
        controls.button(
            _("Replace scene {number}", number=decks.selected + 1),
            session.tab_state.replace_scene,
            once="replace-scene",
            help=_("The scene that is selected on the Deck page gets this picture, and keeps its words."),
        )
