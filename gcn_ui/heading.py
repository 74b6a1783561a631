"""The heading of a view: its question, the textbook's terms for it, and the answer.

The heading stands above the rest, but its answer is known only once the view is built. So its place is
reserved first, and it is drawn together with the figures.
"""

from contextvars import ContextVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gcn_core.lessons.catalogue import view_spec
from gcn_core.lessons.common.glossary import GLOSSARY, terms_in
from gcn_core.lessons.common.view import View
from gcn_core.text.translation import _
from gcn_ui.components import mount
from gcn_ui.session import Session

_place: ContextVar[DeltaGenerator | None] = ContextVar("heading", default=None)


def reserve_place() -> None:
    """Reserve the place on the page where `show` draws."""
    _place.set(st.container(key="hide-in-talk-heading"))


def show(session: Session, view: View) -> None:
    """Draw the heading of the current view, unless it has no place or has been drawn already."""
    place = _place.get()
    if place is None:
        return
    _place.set(None)
    settings = session.editor.settings
    topic = view_spec(session.editor.page, settings).topic_for(settings)
    question = _(topic.question)
    terms = terms_in(" ".join([question, *view.sentences]), first=topic.terms)
    data = {
        "question": question,
        "main_terms": " · ".join(GLOSSARY[key].title for key in topic.terms),
        "terms_hint": _("Terms in this view"),
        "terms": [(term.title, _(term.meaning)) for term in terms],
        "answer": view.answer,
    }
    with place:
        mount("heading", data)
