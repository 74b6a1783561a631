"""The Deck page's heading, and its ways to teach: the shipped lectures, worksheets and own decks."""

import html
from functools import partial

import streamlit as st

from gcn_core.export.course.page import export_course
from gcn_core.state.lectures import COURSE_NAME, LECTURES, SHIPPED_DECKS, load_lecture
from gcn_core.text.translation import _
from gcn_ui import bridge, controls
from gcn_ui.panels import worksheets
from gcn_ui.session import Session


def show_heading() -> None:
    """Say what the page is for, in the style of a view's heading."""
    title = _("Teach with a ready-made lecture, a worksheet, or slides of your own")
    st.html(f'<header class="gcn-heading"><h1>{html.escape(title)}</h1></header>')


def show_ways_to_teach(session: Session) -> None:
    """Draw a card for each way. They stand where the scenes of a deck would."""
    lectures, worksheet, own_deck = st.columns([0.4, 0.3, 0.3], gap="xsmall", border=True)
    with lectures:
        _show_card_title(_("Present a lecture"))
        show_lectures(session)
    with worksheet:
        _show_card_title(_("Hand out a worksheet"))
        st.markdown(
            _(
                "A worksheet has problems on a small graph to solve by hand, with worked solutions. Each "
                "student can get a different variant, and check the answers in this app."
            )
        )
        show_worksheet_menu(session)
    with own_deck:
        _show_card_title(_("Make your own slides"))
        st.markdown(
            _(
                "A deck is a list of scenes, and a scene is any view of this app with its settings. On any "
                "page, choose **Share → Add to my deck**. Then come back here to add text and questions, "
                "and to present the deck or export it as PowerPoint, Beamer or a web page."
            )
        )


def _show_card_title(title: str) -> None:
    st.markdown(f"**{title}**")


def show_lectures(session: Session) -> None:
    """Draw a button that presents each shipped lecture, and one for the course."""
    labels = {}
    for number, (name, title) in enumerate(LECTURES.items(), 1):
        labels[name] = _("Lecture {number}: {title}", number=number, title=_(title))
    labels[COURSE_NAME] = _("Course for self-study: {title}", title=_(SHIPPED_DECKS[COURSE_NAME]))
    with st.container(gap="xsmall"):
        for name, label in labels.items():
            controls.button(label, partial(session.tab_state.present, name), icon=":material/play_arrow:")
        controls.button(
            _("The course as one file"),
            partial(_export_course, session),
            once="export-course",
            icon=":material/download:",
            help=_(
                "A web page for students without Python. It marks answers offline, on a laptop or a tablet."
            ),
        )
    st.caption(_("To change one of these, or export it as slides, choose a copy of it under **Open**."))


def _export_course(session: Session) -> None:
    bridge.start_export(session, export_course(load_lecture(COURSE_NAME), COURSE_NAME), COURSE_NAME)


def show_worksheet_menu(session: Session) -> None:
    """Draw the menu that makes a worksheet."""
    with st.popover(_("Worksheet")):
        worksheets.show_form(session)
