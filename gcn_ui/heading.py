"""The heading of a view: its question, the textbook's terms for it, and the answer.

The heading stands above the rest, but its answer is known only once the view is built. So its place is
reserved first, and it is drawn together with the figures.
"""

from contextvars import ContextVar
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gcn_core.lessons.catalogue import Settings, view_spec
from gcn_core.lessons.common.glossary import GLOSSARY, terms_in
from gcn_core.lessons.common.view import View
from gcn_core.state.scene_editor import SceneEditor
from gcn_core.text.translation import _
from gcn_ui.components import mount

_place: ContextVar[DeltaGenerator | None] = ContextVar("heading", default=None)


def reserve_place() -> None:
    """Reserve the place on the page for the heading."""
    _place.set(st.container(key="hide-in-talk-heading"))


def show(editor: SceneEditor, view: View) -> None:
    """Draw the heading of a view that has no figures, unless it has no place or has been drawn already."""
    place = _take_place()
    if place is not None:
        with place:
            mount("heading", describe(editor.page, editor.settings, view))


def leave_to_view() -> None:
    """Put the heading on the page, for ``view.js`` to fill in together with the figures."""
    place = _take_place()
    if place is not None:
        with place:
            mount("heading", {})


def describe(page: str, settings: Settings, view: View) -> dict[str, Any]:
    """Return a view's heading in the form that ``heading.js`` takes."""
    topic = view_spec(page, settings).topic_for(settings)
    question = _(topic.question)
    terms = terms_in(" ".join([question, *view.sentences]), first=topic.terms)
    return {
        "question": question,
        "main_terms": " · ".join(GLOSSARY[key].title for key in topic.terms),
        "terms_hint": _("Terms in this view"),
        "terms": [(term.title, _(term.meaning)) for term in terms],
        "answer": view.answer,
    }


def _take_place() -> DeltaGenerator | None:
    place = _place.get()
    _place.set(None)
    return place
