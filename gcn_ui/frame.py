"""What the lessons' pages share: the row of views with Share, and the formula and figures under it."""

from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gcn_core.export.decks import SLIDE_FORMATS
from gcn_core.export.slides.talk_view import fit_to_talk
from gcn_core.figures.theme import DARK
from gcn_core.lessons.catalogue import PAGES, Settings, view_name, view_spec, view_title
from gcn_core.lessons.common.charts import NETWORK_CHART
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Segments
from gcn_core.lessons.common.view import View
from gcn_core.state.deck_files import write_deck
from gcn_core.state.links import link_query
from gcn_core.state.open_question import before_answer, task_replaces_captions
from gcn_core.state.scenes import Deck, Scene
from gcn_core.text.languages import current_language
from gcn_core.text.translation import _, pgettext
from gcn_ui import bridge, controls, heading, neighbours, training_downloads
from gcn_ui.addresses import address_for_links
from gcn_ui.components import mount
from gcn_ui.presentation import Presentation, breakable_latex
from gcn_ui.session import Session, current_session
from gcn_ui.streamlit_internals import katex_script

#: The smallest type in a talk's figures, in pixels: on a projector, and in an exercise at a desk.
_MIN_FONT_SIZE_PROJECTED = 16
_MIN_FONT_SIZE_IN_EXERCISE = 13
_SHARE_MENU_WIDTH = 380


def show_header(session: Session, context: ViewContext[Settings]) -> DeltaGenerator:
    """Draw the row of views and Share, over the heading. Return the container between them, for a toolbar."""
    page = session.editor.page
    settings = context.settings
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="hide-in-talk-views"):
        with st.container(key="views", width="content"):
            titles = {name: spec.title for name, spec in PAGES[page].views.items()}
            if len(titles) > 1:
                chosen = view_name(page, settings)
                controls.draw(Segments("view", _("View"), titles, value=chosen, show_label=False))
        toolbar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content")
        if session.talk is None and view_spec(page, settings).can_share:
            st.space("stretch")
            with st.popover(pgettext("button: a link to this view", "Share")):
                _show_share_menu(session, view_title(page, settings))
    heading.reserve_place()
    return toolbar


def show_current_view(context: ViewContext[Settings], canvas: dict[str, Any] | None = None) -> None:
    """Build and draw the chosen view. With ``canvas``, a drawing canvas takes the place of its network."""
    show_view(current_session().build_view(context), context, canvas)


def show_view(view: View, context: ViewContext[Settings], canvas: dict[str, Any] | None = None) -> None:
    """Draw a view: its heading, formula, figures and notes (through ``view.js``), and its listings."""
    session = current_session()
    asking_scene = _asking_scene(session)
    if asking_scene is not None:
        view = before_answer(view, asking_scene)
    # With the controls on, the other figures appear, unless they may hold the answer.
    holds_figures_back = asking_scene is not None and not asking_scene.task and bool(context.settings.figures)
    is_cropped = session.is_projected or holds_figures_back
    if is_cropped:
        view = view.for_projector(context.settings.figures)
    session.view = view
    projected_scene = _projected_scene(session)
    if projected_scene is not None:
        view = fit_to_talk(view, projected_scene)

    request_number, frame_settings = session.editor.frame_request
    presentation = Presentation(
        page=session.editor.page,
        cue=f"{session.token} {request_number}",
        frame_settings=frame_settings,
        with_captions=_shows_captions(session),
        is_cropped=is_cropped,
    )
    data = presentation.describe(view, context.settings) | _describe_surroundings(session, context, view)
    if canvas is not None and view.rows[0][0].name == NETWORK_CHART:
        data["rows"][0][0] |= {"canvas": canvas, "json": ""}
    elif not is_cropped and asking_scene is None:
        data["offer"] = _offer_neighbours(session, context, view, presentation)
    heading.leave_to_view()
    mount("view", data)
    if view.listings:
        _show_listings(view.listings)


def _offer_neighbours(
    session: Session, context: ViewContext[Settings], view: View, presentation: Presentation
) -> dict[str, Any] | None:
    session.offer = neighbours.make_offer(context, view, presentation, session.offer)
    if session.offer is None:
        return None
    control_keys = {setting: key for setting, (key, _value) in session.bound_controls.items()}
    return neighbours.describe_offer(session.offer, context.settings, control_keys)


def _describe_surroundings(session: Session, context: ViewContext[Settings], view: View) -> dict[str, Any]:
    """Return what ``view.js`` needs besides the view. It is the same for the view's neighbours."""
    return {
        "answer_is_note": session.is_projected and (_shows_captions(session) or not view.rows),
        "warning": context.note,
        "slide": {"name": "", "title": _("The whole view, as a slide"), "formats": SLIDE_FORMATS},
        "downloads": training_downloads.menu_entries(session, context) if view.rows else [],
        "dark_colours": DARK,
        "katex_script": katex_script(),
        "language": current_language.get().script_data,
        "secret": session.poll_secret if session.poll.feed else "",
        "scope": f"{context.graph.fingerprint} {session.editor.page} {context.settings.view}",
        "scene": session.talk.index + 1 if session.talk else 0,
        "min_font_size": _min_font_size(session),
    }


def show_equations(formula: str, tall_rows: bool = False) -> None:
    """Draw LaTeX outside a view. ``tall_rows`` makes room for fractions in the rows of a matrix."""
    preamble = r"\def\arraystretch{1.4}" if tall_rows else ""
    st.latex(preamble + breakable_latex(formula))


def show_problem(error: object, key: str = "problem") -> None:
    """Draw an error as plain text, since it may quote a file, and Markdown would act on that."""
    with st.container(key=key):
        st.text(str(error))


def _projected_scene(session: Session) -> Scene | None:
    if session.talk is not None and session.is_projected:
        return session.talk.scene
    return None


def _asking_scene(session: Session) -> Scene | None:
    """Return the talk's scene if its question is open."""
    talk = session.talk
    return talk.scene if talk is not None and talk.is_question_open else None


def _shows_captions(session: Session) -> bool:
    """Return False if a course's task stands in place of the view's captions and notes."""
    scene = _projected_scene(session)
    return scene is None or not task_replaces_captions(scene)


def _min_font_size(session: Session) -> int:
    scene = _projected_scene(session)
    if scene is None:
        return 0
    if scene.task:
        return _MIN_FONT_SIZE_IN_EXERCISE
    return _MIN_FONT_SIZE_PROJECTED


def _show_listings(listings: dict[str, str]) -> None:
    """Draw the first listing on the left, and the others on the right."""
    left, right = st.columns(2)
    for number, (title, source) in enumerate(listings.items()):
        column = left if number == 0 else right
        column.code(f"# {title}\n{source}", wrap_lines=True)


def _show_share_menu(session: Session, title: str) -> None:
    tab_state = session.tab_state
    scene = replace(tab_state.scene_on_screen(), title=title)
    query = link_query(scene)
    with st.container(key="shared", width=_SHARE_MENU_WIDTH):
        st.text(tab_state.describe_sharing(as_file=query is None))
    if query is None:
        bridge.download_button(_("Scene as a file"), lambda: write_deck(Deck(title, (scene,))), "scene.json")
    else:
        link = f"{address_for_links()}{scene.page}?{query}".rstrip("?")
        st.code(link, language=None, width=_SHARE_MENU_WIDTH)

    controls.button(_("Add to my deck"), lambda: session.tab_state.add_to_deck(title), once="add-scene")
    decks = tab_state.decks
    # A deck that this tab has not opened has no selected scene, and is not read just for this button.
    has_selected_scene = decks.repository.is_loaded(decks.entry_id) and bool(decks.deck.scenes)
    if has_selected_scene and tab_state.revision is None:
        controls.button(
            _("Replace scene {number}", number=decks.selected + 1),
            tab_state.replace_scene,
            once="replace-scene",
            help=_("The scene that is selected on the Teach page gets this picture, and keeps its words."),
        )
