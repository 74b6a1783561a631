"""Controls that are bound to a setting. The session's settings are the truth, and the controls follow."""

import copy
import secrets
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import MAX_EDITABLE_NODES
from gcn_core.text.translation import _
from gcn_ui.session import Session, current_session

_AS_SET: Any = object()


def apply_user_input(session: Session) -> None:
    """Take over what the user has done to the controls since the last run."""
    session.language_changed = False
    session.watched_fields = {
        key: each for key, each in session.watched_fields.items() if key in st.session_state
    }
    for key, (known, take) in session.watched_fields.items():
        if (value := st.session_state[key]) != known:
            session.watched_fields[key] = copy.deepcopy(value), take
            session.attempt(partial(take, value))
    now = {
        name: (key, st.session_state.get(key, value)) for name, (key, value) in session.bound_controls.items()
    }
    changes = {name: value for name, (_, value) in now.items() if value != session.bound_controls[name][1]}
    session.bound_controls = now
    if "graph" in changes:
        session.chose_graph = True
        session.editor.choose(changes.pop("graph"))
    session.change_settings(changes)


def watch_field(key: str, value: Any, take: Callable[[Any], object]) -> str:
    """For a field that is no setting. Streamlit's own callback is dropped if a request interrupts it."""
    fields = current_session().watched_fields
    fields[key] = fields.get(key, (value,))[0], take
    return key


def keep_choice(key: str) -> str:
    """For a menu that keeps its key. The browser holds its choice by the label, which may have changed."""
    if current_session().language_changed and key in st.session_state:
        st.session_state[key] = st.session_state[key]
    return key


def _bind(name: str, shown: Any = _AS_SET, choices: object = None) -> tuple[str, Any]:
    """A setting that changed by other means gets a new control, so a late report from the old is ignored."""
    session = current_session()
    value = getattr(session.editor.settings, name) if shown is _AS_SET else shown
    key, known = session.bound_controls.get(name, ("", None))
    if not key.startswith(prefix := f"{name}-{abs(hash(choices))}-") or known != value:
        session.bound_controls[name] = (prefix + secrets.token_hex(4), value)
    return session.bound_controls[name][0], value


def _titles(table: Mapping[Any, Any]) -> dict[Any, str]:
    return {each: _(entry) if isinstance(entry, str) else _(entry.title) for each, entry in table.items()}


def select_plain(name: str, label: str, shown_as: Mapping[Any, str], shown: Any, **more: Any) -> None:
    """For labels that are the user's, or are translated already."""
    key, value = _bind(name, shown, tuple(shown_as.items()))
    st.selectbox(label, list(shown_as), list(shown_as).index(value), shown_as.__getitem__, key, **more)


def select(name: str, label: str, table: Mapping[Any, Any], shown: Any = _AS_SET, **more: Any) -> None:
    """The table's values are titles, or have one. They are translated here."""
    select_plain(name, label, _titles(table), shown, **more)


def segments(name: str, label: str, table: Mapping[Any, str], shown: Any = _AS_SET, **more: Any) -> None:
    key, value = _bind(name, shown)
    st.segmented_control(
        label,
        list(table),
        default=value,
        required=True,
        format_func=_titles(table).__getitem__,
        key=key,
        **more,
    )


def button(label: str, action: Callable[[], object], once: str = "", **more: Any) -> None:
    """With a key in ``once``, a double click is one click."""
    st.button(label, f"once-{once}" if once else None, on_click=_wish(action), **more)


def submit(label: str, action: Callable[[], object]) -> None:
    st.form_submit_button(label, on_click=_wish(action), type="primary")


def _wish(action: Callable[[], object]) -> Callable[[], None]:
    return partial(current_session().pending_actions.append, action)


def toggle(name: str, label: str, shown: Any = _AS_SET, **more: Any) -> None:
    key, value = _bind(name, shown)
    st.toggle(label, value, key, **more)


def slider(
    name: str, label: str, low: Any, high: Any, step: Any = 1, shown: Any = _AS_SET, **more: Any
) -> None:
    key, value = _bind(name, shown)
    st.slider(label, min(low, value), max(high, value), value, step, key=key, **more)


def number(
    name: str, label: str, low: Any, high: Any, step: Any = 1, shown: Any = _AS_SET, **more: Any
) -> None:
    key, value = _bind(name, shown)
    st.number_input(label, min(low, value), max(high, value), value, step, key=key, **more)


def layers(name: str, label: str, highest: int, most: int) -> None:
    key, value = _bind(name, list(getattr(current_session().editor.settings, name)))
    st.multiselect(label, range(highest + 1), value, key=key, max_selections=most)


def seed(name: str = "seed", label: str = "") -> None:
    number(name, label or _("Seed"), 0, 999_999, help=_("The same seed gives the same random numbers."))


def node(name: str, label: str, graph: Graph) -> None:
    """From a list, or in a large graph by typing its name."""
    chosen = getattr(current_session().editor.settings, name)
    known = not chosen or chosen in graph.ids
    if graph.n_nodes <= MAX_EDITABLE_NODES:
        names = {"": _("Automatic")} | {each: each for each in graph.ids}
        select_plain(name, label, names, chosen if known else "")
        return
    key, value = _bind(name)
    st.text_input(label, value, key=key, placeholder=_("A node's name"))
    if not known:
        st.caption(_("No node has that name."))
