"""Draws the controls that ``gcn_core/lessons/common/controls.py`` describes, and applies the user's input.

The session's settings are the source of truth, and the widgets follow them. Input is not taken through
Streamlit's callbacks, which are lost if a newer request interrupts them. Each run compares every widget with
the value that it was last known to have.
"""

import copy
import secrets
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, assert_never

import streamlit as st

from gcn_core.graphs.layout import MAX_EDITABLE_NODES
from gcn_core.lessons.common.controls import (
    MAX_MENU_NAME,
    Button,
    Caption,
    Control,
    MultiSelect,
    NodePicker,
    Number,
    Problem,
    Segments,
    Select,
    SettingControl,
    Slider,
    Text,
    Toggle,
)
from gcn_core.text.notation import shorten_all
from gcn_core.text.translation import _
from gcn_ui.session import Session, current_session


def apply_user_input(session: Session) -> None:
    """Apply what the user has done to the widgets since the last run."""
    _apply_watched_fields(session)
    _apply_bound_controls(session)


def _apply_watched_fields(session: Session) -> None:
    session.watched_fields = {
        key: watched for key, watched in session.watched_fields.items() if key in st.session_state
    }
    for key, (last_value, on_change) in session.watched_fields.items():
        value = st.session_state[key]
        if value != last_value:
            session.watched_fields[key] = copy.deepcopy(value), on_change
            session.attempt(partial(on_change, value))


def _apply_bound_controls(session: Session) -> None:
    changes = {}
    for setting, (key, last_value) in session.bound_controls.items():
        value = st.session_state.get(key, last_value)
        session.bound_controls[setting] = key, value
        if value != last_value:
            changes[setting] = value
    if "graph" in changes:
        session.chose_graph = True
        session.attempt(partial(session.editor.choose, changes.pop("graph")))
    if changes:
        session.change_settings(changes)


def watch_field(key: str, value: Any, on_change: Callable[[Any], object]) -> str:
    """Have ``on_change`` called with each new value of a widget that is not bound to a setting.

    ``value`` is the widget's first value. The result is ``key``, to pass on to the widget.
    """
    fields = current_session().watched_fields
    if key in fields:
        value = fields[key][0]
    fields[key] = value, on_change
    return key


def button(label: str, action: Callable[[], object], once: str = "", **options: Any) -> None:
    """Draw a button whose action runs after the fields and the canvas have delivered their input.

    With a key in ``once``, a double click counts as one click. ``options`` go to ``st.button``.
    """
    key = f"once-{once}" if once else None
    st.button(label, key, on_click=_defer(action), **options)


def submit_button(label: str, action: Callable[[], object]) -> None:
    """Draw a form's submit button, whose action is deferred like that of `button`."""
    st.form_submit_button(label, on_click=_defer(action), type="primary")


def _defer(action: Callable[[], object]) -> Callable[[], None]:
    return partial(current_session().pending_actions.append, action)


def draw(control: Control) -> None:
    """Draw one control in the current container."""
    match control:
        case Select():
            _draw_select(control)
        case Segments():
            _draw_segments(control)
        case Toggle():
            key, value = _bind(control)
            st.toggle(control.label, value, key, help=control.help)
        case Slider():
            key, value = _bind(control)
            low, high = _range_including(control, value)
            st.slider(control.label, low, high, value, control.step, key=key, help=control.help)
        case Number():
            _draw_number(control)
        case Text():
            key, value = _bind(control)
            st.text_input(control.label, value, control.max_length, key, help=control.help)
        case MultiSelect():
            _draw_multiselect(control)
        case NodePicker():
            _draw_node_picker(control)
        case Button():
            _draw_button(control)
        case Caption():
            st.caption(control.text, width="stretch" if control.full_width else "content")
        case Problem():
            st.text(control.text)
        case _:
            assert_never(control)


def _value_of(control: SettingControl) -> Any:
    if control.value is not None:
        return control.value
    value = getattr(current_session().editor.settings, control.setting)
    # Streamlit reports several choices as a list, which must compare equal to the value shown.
    return list(value) if isinstance(value, tuple) else value


def _bind(control: SettingControl, choices: object = None) -> tuple[str, Any]:
    """Register a control with the session, and return its widget's key and value.

    The key is new if the ``choices`` have changed, or the setting has changed by other means. Streamlit then
    makes a new widget, and ignores a late report from the old one.
    """
    bound_controls = current_session().bound_controls
    value = _value_of(control)
    prefix = f"{control.setting}-{abs(hash(choices))}-"
    key, last_value = bound_controls.get(control.setting, ("", None))
    if not key.startswith(prefix) or last_value != value:
        key = prefix + secrets.token_hex(4)
        bound_controls[control.setting] = key, value
    return key, value


def _range_including(control: Slider | Number, value: Any) -> tuple[Any, Any]:
    """Widen the control's range to a value that a link has brought, which Streamlit would refuse."""
    return min(control.low, value), max(control.high, value)


def _translate_titles(choices: Mapping[Any, Any]) -> dict[Any, str]:
    titles = {}
    for value, entry in choices.items():
        title = entry if isinstance(entry, str) else entry.title
        titles[value] = _(title)
    return titles


def _draw_select(control: Select) -> None:
    titles = _translate_titles(control.choices) if control.translate else control.choices
    key, value = _bind(control, choices=tuple(titles.items()))
    values = list(titles)
    st.selectbox(
        control.label,
        values,
        index=values.index(value),
        format_func=titles.__getitem__,
        key=key,
        help=control.help,
        accept_new_options=control.accepts_new,
    )


def _draw_segments(control: Segments) -> None:
    key, value = _bind(control)
    st.segmented_control(
        control.label,
        list(control.choices),
        default=value,
        required=True,
        format_func=_translate_titles(control.choices).__getitem__,
        key=key,
        help=control.help,
        label_visibility="visible" if control.show_label else "collapsed",
        width="stretch" if control.full_width else "content",
    )


def _draw_number(control: Number) -> None:
    key, value = _bind(control)
    low, high = _range_including(control, value)
    st.number_input(
        control.label, low, high, value, control.step, format=control.format, key=key, help=control.help
    )


def _draw_multiselect(control: MultiSelect) -> None:
    key, value = _bind(control, choices=tuple(control.choices.items()))
    st.multiselect(
        control.label,
        list(control.choices),
        value,
        format_func=control.choices.__getitem__,
        key=key,
        help=control.help,
        max_selections=control.max_selections,
        placeholder=_("None"),
    )


def _draw_node_picker(control: NodePicker) -> None:
    graph = control.graph
    name = _value_of(control)
    is_known = not name or name in graph.ids
    if graph.n_nodes <= MAX_EDITABLE_NODES:
        titles = {"": _("Automatic")} | dict(
            zip(graph.ids, shorten_all(graph.ids, MAX_MENU_NAME), strict=True)
        )
        value = name if is_known else ""
        _draw_select(
            Select(control.setting, control.label, titles, help=control.help, value=value, translate=False)
        )
        return
    key, value = _bind(control)
    st.text_input(control.label, value, key=key, help=control.help, placeholder=_("Type a node's name"))
    if not is_known:
        st.text(_("No node has that name. One is called {example}.", example=graph.ids[0]))


def _draw_button(control: Button) -> None:
    st.button(
        control.label,
        help=control.help,
        on_click=current_session().change_settings,
        args=(control.changes,),
        type="primary" if control.primary else "secondary",
        disabled=control.disabled,
    )
