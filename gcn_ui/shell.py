"""What surrounds every page: navigation, the common controls, and the bar of a talk."""

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.lessons.catalogue import PAGES
from gcn_core.paths import APP_ROOT, ASSETS
from gcn_core.state.course import Course
from gcn_core.state.library import Library
from gcn_core.state.scenes import TEXT_PAGE
from gcn_core.state.tab_state import TabState, needs_library_graph
from gcn_core.storage.identity import OWNER
from gcn_core.text.languages import ENGLISH, match_language, use_language
from gcn_core.text.translation import N_, _
from gcn_ui import access, bridge, controls, frame, progress
from gcn_ui.panels import backup, classroom, course, deck_editor, job_progress, language, sidebar, talk
from gcn_ui.session import Session, current_session

PAGE_TITLES = {name: page.title for name, page in PAGES.items()} | {"deck": N_("Deck")}
_LOGO = (ASSETS / "logo.svg").read_text(encoding="utf-8")
_STYLE = (ASSETS / "style.css").read_text(encoding="utf-8")


def run() -> None:
    st.set_page_config(page_icon=_LOGO, layout="wide", initial_sidebar_state=272)
    is_new = "session" not in st.session_state
    session = st.session_state["session"] = _new_session() if is_new else current_session()
    session.attend()
    progress.reserve()
    _while_connected(session)
    controls.apply_user_input(session)
    pages = {
        name: st.Page(page_file(name), title=_(title), url_path=name, default=name == "home")
        for name, title in PAGE_TITLES.items()
    }
    page = st.navigation(list(pages.values()), position="top")
    name = page.url_path or "home"
    st.set_page_config(page_title=f"{page.title} · GCN Explorer")
    if is_new:
        _open_address(session, name)

    bridge.listen(session)
    while session.pending_actions:
        session.attempt(session.pending_actions.pop(0))
    session.tab_state.refresh()  # only now, so that the user's actions have met what they saw
    if session.talk is not None and session.destination is None and name != session.editor.page:
        session.destination = session.editor.page
        session.send(notice=_("The talk stays where it is. Use its own Back and End."))
    if session.destination not in (None, name):
        session.turns += 1
        st.switch_page(pages[session.destination])
    # Until the browser has heard, each of its requests names the page before, and would turn back to it.
    if session.turns_heard == session.turns:
        session.destination = None
    session.editor.open_page(name)
    if name != TEXT_PAGE or session.talk is not None:
        session.thumbnails.stop()

    st.html(f"<style>{_STYLE}{language.streamlit_style()}{progress.working_style()}</style>")
    st.logo(_LOGO)
    with st.container(key="unseen"):
        session.tab_state.save_results()
        session.watch_anew()
        said = bridge.speak(session)
        listener = st.container()
    if session.unopened is not None:
        return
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
    stage, now = st.container(gap="xxsmall"), session.talk
    if now is not None and talk.has_text_column(now) and name != TEXT_PAGE:
        words, stage = stage.columns([0.32, 0.68], gap="small")
        with words, st.container(key="step", gap="xsmall"):
            course.show_step(session, now) if isinstance(now, Course) else talk.show_text(now)
    with stage, st.container(key="page"), progress.shown():
        try:
            page.run()
        except ExplorerError as error:
            frame.show_problem(error)
    if bridge.news(session) != said:  # such as a run that has ended while the page waited for it
        st.rerun()
    with listener:
        job_progress.mount_long_poll(session)


def page_file(name: str) -> str:
    return str(APP_ROOT / "pages" / f"{name.replace('-', '_')}.py")


def _new_session() -> Session:
    asked = match_language(st.query_params.get("lang"))
    code = asked or match_language(st.context.locale) or ENGLISH.code
    with use_language(code):
        tab_state = TabState(Library.from_cookies(st.context.cookies))
        if access.WRONG_KEY in st.query_params and tab_state.library.user != OWNER:
            tab_state.library.problems.append(
                _("That key is wrong, so you are a guest. Use the address that the app printed.")
            )
    return Session(tab_state=tab_state, language=code, chose_language=bool(asked))


def _open_address(session: Session, page: str) -> None:
    query = st.query_params.to_dict()
    session.editor.open_page(page)
    if page == "deck" or "present" in query or needs_library_graph(query):
        session.unopened = query
    else:
        session.tab_state.open_address(page, query)


@st.cache_resource(scope="session", on_release=Session.disconnect, show_spinner=False)
def _while_connected(_session: Session) -> Session:
    """Streamlit releases this when the tab is closed or its connection drops."""
    _session.connect()
    return _session
