"""What surrounds every page: navigation, the common controls, and the bar of a talk."""

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.lessons.catalogue import PAGES
from gcn_core.paths import ASSETS, HOME
from gcn_core.text.translation import N_, _
from gcn_ui import bridge, controls, frame
from gcn_ui.panels import sidebar, talk
from gcn_ui.runs import Runs
from gcn_ui.session import Session, current

TITLES = {name: page.title for name, page in PAGES.items()} | {"deck": N_("Deck")}
_LOGO = (ASSETS / "logo.svg").read_text(encoding="utf-8")
_STYLE = (ASSETS / "style.css").read_text(encoding="utf-8")


def run() -> None:
    st.set_page_config(page_icon=_LOGO, layout="wide", initial_sidebar_state=272)
    pages = {
        name: st.Page(page_file(name), title=_(title), url_path=name, default=name == "home")
        for name, title in TITLES.items()
    }
    page = st.navigation(list(pages.values()), position="top")
    name = page.url_path or "home"
    st.set_page_config(page_title=f"{page.title} · GCN Explorer")
    if "session" not in st.session_state:
        st.session_state["session"] = _new_session(name)
    session = current()
    _while_connected(session.runs)

    controls.absorb(session)
    bridge.listen(session)
    if session.destination not in (None, name):
        session.turns += 1
        st.switch_page(pages[session.destination])
    # Until the browser has heard, each of its requests names the page before, and would turn back to it.
    if session.turns_heard == session.turns:
        session.destination = None
    session.bench.turn_to(name)

    st.html(f"<style>{_STYLE}</style>")
    st.logo(_LOGO)
    with st.container(key="unseen"):
        bridge.speak(session)
    with st.sidebar:
        sidebar.common_controls(session)
    with st.container():
        talk.bar(session)
    try:
        page.run()
    except ExplorerError as error:
        frame.problem(error)


def page_file(name: str) -> str:
    return str(HOME / "pages" / f"{name.replace('-', '_')}.py")


def _new_session(page: str) -> Session:
    session = Session()
    bridge.open_address(session, page, st.query_params.to_dict())
    return session


@st.cache_resource(scope="session", on_release=Runs.pause, show_spinner=False)
def _while_connected(_runs: Runs) -> Runs:
    """Streamlit releases this when the tab is closed, which stops its work."""
    return _runs
