"""What surrounds every page: input handling, navigation, the common controls, and the bar of a talk."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gcn_core.errors import ExplorerError
from gcn_core.export.slides.talk_view import text_share
from gcn_core.learning.user_models.model_files import refresh_model_files
from gcn_core.lessons.catalogue import PAGES, view_spec
from gcn_core.lessons.common.view import View
from gcn_core.paths import APP_ROOT, ASSETS
from gcn_core.runtime import scheduler
from gcn_core.state.course import Course
from gcn_core.state.library import Library
from gcn_core.state.scenes import TEXT_PAGE
from gcn_core.state.tab_state import TabState, needs_library_graph
from gcn_core.storage.identity import OWNER
from gcn_core.text.languages import ENGLISH, match_language, use_language
from gcn_core.text.translation import N_, _
from gcn_ui import access, bridge, controls, frame, heading, progress
from gcn_ui.components import streamlit_style_sections, style_sheet
from gcn_ui.panels import backup, classroom, course, deck_editor, job_progress, language, sidebar, talk
from gcn_ui.session import Session, current_session

#: The navigation: each group has its pages' ids and titles. The pages of the first stand in the bar itself.
NAVIGATION = {
    "": {"home": N_("Home"), "graph": N_("Your graph"), "deck": N_("Teach")},
    N_("Learn how it works"): {
        "matrices": N_("Matrices and normalisation"),
        "message-passing": N_("Message passing"),
        "model": N_("Model and backpropagation"),
        "depth": N_("Depth and over-smoothing"),
        "limits": N_("Limits of message passing"),
    },
    N_("Train and compare"): {"train": N_("Train a model"), "experiments": N_("Experiments")},
}
PAGE_TITLES = {name: title for group in NAVIGATION.values() for name, title in group.items()}
_LOGO = (ASSETS / "logo.svg").read_text(encoding="utf-8")
_SIDEBAR_PIXELS = 272


def run() -> None:
    """Apply the user's input, and then draw the current page with everything around it."""
    st.set_page_config(page_icon=_LOGO, layout="wide", initial_sidebar_state=_SIDEBAR_PIXELS)
    is_new_session = "session" not in st.session_state
    if is_new_session:
        st.session_state["session"] = _new_session()
    session = current_session()
    # Each run has a thread of its own, which must be told whom it works for.
    scheduler.current_user.set(session.token)
    progress_place = progress.reserve_panel()
    _track_connection(session)
    refresh_model_files()

    with use_language(session.language):
        controls.apply_user_input(session)
    # The language is read again, because that input may have come from the language switch.
    with use_language(session.language):
        _run_page(session, is_new_session, progress_place)


def page_file(name: str) -> str:
    """Return the path of a page's script."""
    filename = name.replace("-", "_") + ".py"
    return str(APP_ROOT / "pages" / filename)


def _new_session() -> Session:
    chosen_language = match_language(st.query_params.get("lang"))
    code = chosen_language or match_language(st.context.locale) or ENGLISH.code
    with use_language(code):
        tab_state = TabState(Library.from_cookies(st.context.cookies))
        if access.WRONG_KEY_PARAMETER in st.query_params and tab_state.library.user != OWNER:
            tab_state.errors.append(
                _("That key is wrong, so you are a guest. Use the address that the app printed.")
            )
    return Session(tab_state=tab_state, language=code, chose_language=chosen_language is not None)


@st.cache_resource(scope="session", on_release=Session.disconnect, show_spinner=False)
def _track_connection(_session: Session) -> Session:
    """Mark the session as connected. Streamlit releases the result when the tab closes or disconnects."""
    _session.connect()
    return _session


def _run_page(session: Session, is_new_session: bool, progress_place: DeltaGenerator) -> None:
    pages = {
        name: st.Page(page_file(name), title=_(title), url_path=name, default=name == "home")
        for name, title in PAGE_TITLES.items()
    }
    groups = {_(title): [pages[name] for name in names] for title, names in NAVIGATION.items()}
    page = st.navigation(groups, position="top")
    page_name = page.url_path or "home"
    st.set_page_config(page_title=f"{page.title} · GCN Explorer")
    if is_new_session:
        _open_address(session, page_name)
    _apply_actions(session)
    destination = _page_to_switch_to(session, page_name)
    if destination is not None:
        session.page_switches += 1
        st.switch_page(pages[destination])
    _stay_on_page(session, page_name)

    _show_styles(session)
    st.logo(_LOGO)
    with st.container(key="hidden-components"):
        session.tab_state.save_results()
        session.restart_poll()
        sent_updates = bridge.send_state(session)
        poll_container = st.container()
    if session.deferred_query is not None:
        return

    _show_surroundings(session)
    page_container = _lay_out_page(session, page_name)
    with page_container, st.container(key="page"):
        with progress.show_progress(progress_place, partial(_describe_work, session)):
            try:
                page.run()
            except ExplorerError as error:
                frame.show_problem(error)
        heading.show(session.editor, View())  # If the page has drawn no view, its heading is still to come.
    # There may be more to tell by now, for example if a training run ended while the page waited for it.
    if bridge.collect_updates(session) != sent_updates:
        st.rerun()
    with poll_container:
        job_progress.mount_long_poll(session)


def _describe_work(session: Session) -> str:
    """Say what the page is computing."""
    page = session.editor.page
    title = view_spec(page, session.editor.settings).title if page in PAGES else PAGE_TITLES[page]
    return _("Computing “{title}”", title=_(title))


def _open_address(session: Session, page_name: str) -> None:
    """Open the address of a new tab. One that may need the library waits for the browser's hello."""
    query = st.query_params.to_dict()
    session.editor.open_page(page_name)
    if page_name == "deck" or "present" in query or needs_library_graph(query):
        session.deferred_query = query
    else:
        session.tab_state.open_address(page_name, query)


def _apply_actions(session: Session) -> None:
    """Act on the browser's messages, and then on the buttons that were clicked."""
    bridge.handle_messages(session)
    while session.pending_actions:
        session.attempt(session.pending_actions.pop(0))
    # Other tabs' changes are taken in last, so that the actions applied to what the user saw.
    session.tab_state.refresh()


def _page_to_switch_to(session: Session, requested_page: str) -> str | None:
    """Return the page that the browser must go to in place of the one that it asked for, if any."""
    is_leaving_talk = session.talk is not None and requested_page != session.editor.page
    if is_leaving_talk and session.destination is None:
        session.destination = session.editor.page
    if session.destination == requested_page:
        return None
    return session.destination


def _stay_on_page(session: Session, page_name: str) -> None:
    # Until the browser has confirmed a switch, its requests name the previous page and would go back there.
    if session.confirmed_page_switches == session.page_switches:
        session.destination = None
    session.editor.open_page(page_name)
    shows_deck_editor = page_name == TEXT_PAGE and session.talk is None
    if not shows_deck_editor:
        session.thumbnails.stop()


def _show_styles(session: Session) -> None:
    sections = streamlit_style_sections()
    styles = [
        sections["always"],
        style_sheet("style.css"),
        language.translation_style(),
        progress.busy_label_style(),
    ]
    if session.talk is not None:
        styles.append(sections["talk"])
    if session.is_projected:
        styles.append(sections["projected"])
    st.html(f"<style>{''.join(styles)}</style>")


def _show_surroundings(session: Session) -> None:
    """Show the header's controls, the sidebar, and the bars above the page."""
    with st.container(key="header", horizontal=True, gap="xsmall", vertical_alignment="center"):
        if session.talk is None:
            classroom.show_join_menu(session)
            language.show_switch(session)
            job_progress.show_export_bar(session)
    with st.sidebar:
        sidebar.show_common_controls(session)
    with st.container():
        backup.show_unsaved_warning(session)
        talk.show_bar(session)
        deck_editor.show_revision_bar(session)


def _lay_out_page(session: Session, page_name: str) -> DeltaGenerator:
    """Return the container for the page. If a talk's scene has text, show that in a column beside it."""
    container = st.container(gap="xxsmall")
    current_talk = session.talk
    if current_talk is None or not talk.has_text_column(current_talk) or page_name == TEXT_PAGE:
        return container
    share = text_share(current_talk.scene)
    text_column, page_column = container.columns((share, 1 - share), gap="small")
    with text_column, st.container(key="step", gap="xsmall"):
        if isinstance(current_talk, Course):
            course.show_step(session, current_talk)
        else:
            talk.show_text(current_talk)
    return page_column
