"""One browser tab's connection: its desk, and what is under way between it and the page."""

import secrets
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.export.slides.thumbnails import Thumbnails
from gcn_core.lessons.catalogue import Settings, cached_view, view_key
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.runtime import scheduler
from gcn_core.state.runs import TrainingManager
from gcn_core.state.scene_editor import SceneEditor
from gcn_core.state.tab_state import TabState
from gcn_core.state.talk import Talk
from gcn_core.text.languages import ENGLISH, current_language, load_language
from gcn_ui.library_routes import OPEN_LIBRARIES
from gcn_ui.long_poll import WATCHES, PollState

#: Seconds for which a tab's work goes on without it, in case it comes back.
DISCONNECT_GRACE_SECONDS = 120
_SESSIONS: WeakValueDictionary[str, "Session"] = WeakValueDictionary()


@dataclass
class Session:
    #: Tells the browser that the server has forgotten it. After a reload it is the claim to the desk.
    token: str = field(default_factory=lambda: secrets.token_hex(16))
    tab_state: TabState = field(default_factory=TabState)
    #: The language in use, and whether the user has chosen it in place of the browser's.
    language: str = ENGLISH.code
    chose_language: bool = False
    #: Whether that has changed in this run.
    language_changed: bool = False
    #: Whether the browser has said where this tab was.
    greeted: bool = False
    #: An address that cannot be opened before that.
    unopened: Mapping[str, str] | None = None
    #: The page that the browser must be sent to.
    destination: str | None = None
    #: How often it has been sent to a page, and how many of those times it is known to have heard of.
    turns: int = 0
    turns_heard: int = 0
    #: What is on screen, for export.
    view: View = field(default_factory=View)
    #: What the page is waiting for, and the secret by which it asks.
    poll: PollState = field(default_factory=PollState)
    poll_secret: str = ""
    #: The view that was last built, and its key.
    _built: tuple[object, View] | None = None
    #: Setting → the key of its control, and the value that the control was last known to have.
    bound_controls: dict[str, tuple[str, Any]] = field(default_factory=dict)
    #: The key of any other field → the value that it was last known to have, and what takes a new one.
    watched_fields: dict[str, tuple[Any, Callable[[Any], object]]] = field(default_factory=dict)
    #: A group of text fields → what they show, and the mark in their keys.
    field_versions: dict[str, tuple[object, str]] = field(default_factory=dict)
    #: What buttons have asked for. It is done once the fields and the canvas have been heard.
    pending_actions: list[Callable[[], object]] = field(default_factory=list)
    #: Whether the user has just chosen the graph, which allows a download.
    chose_graph: bool = False
    #: The number of the last message from the browser that has been acted on.
    last_acknowledged: int = 0
    #: Notices and files for the browser, by their ids, until it says that it has them.
    outgoing: dict[str, dict[str, Any]] = field(default_factory=dict)
    thumbnails: Thumbnails = field(default_factory=Thumbnails)
    #: In the address from which this tab downloads its library.
    backup_secret: str = field(default_factory=lambda: secrets.token_hex(16))
    _absence: threading.Timer | None = None

    def __post_init__(self) -> None:
        _SESSIONS[self.token] = self
        OPEN_LIBRARIES[self.backup_secret] = self.tab_state.library

    @property
    def editor(self) -> SceneEditor:
        return self.tab_state.editor

    @property
    def runs(self) -> TrainingManager:
        return self.tab_state.runs

    @property
    def talk(self) -> Talk | None:
        return self.tab_state.talk

    @property
    def is_projected(self) -> bool:
        """In a talk, until the lecturer asks for the controls."""
        return self.talk is not None and not st.session_state.get("talk-controls")

    def attend(self) -> None:
        """Each run has a thread of its own, which must be told whom it works for, and in which language."""
        scheduler.current_user.set(self.token)
        current_language.set(load_language(self.language))

    def watch_anew(self) -> None:
        """Whichever page is open, it runs again when a job is through, to bring what that has found."""
        WATCHES.pop(self.poll_secret, None)
        self.poll_secret = secrets.token_hex(16)
        self.poll = WATCHES[self.poll_secret] = PollState()
        if jobs := self.tab_state.busy_jobs():
            self.poll.rerun_conditions.append(lambda: not all(job.busy for job in jobs))

    def choose_language(self, code: str) -> None:
        """Controls are made anew, since a browser reports a choice by its label."""
        self.language, self.chose_language = code, True
        self.attend()
        self.tab_state.retranslate()
        self.bound_controls, self.field_versions, self._built, self.language_changed = {}, {}, None, True
        self.thumbnails.stop()

    def query(self) -> str:
        """A chosen language stays in the address, and so with the tab."""
        return "&".join(filter(None, [self.tab_state.query(), f"lang={self.language}" * self.chose_language]))

    def send(self, **item: Any) -> None:
        self.outgoing[secrets.token_hex(6)] = item

    def warn(self, problem: object) -> None:
        self.send(notice=str(problem), lasting=True)

    def attempt(self, action: Callable[[], object]) -> None:
        """A refusal is shown to the user. If the action leads to another page, the browser follows."""
        page = self.editor.page
        try:
            action()
        except ExplorerError as error:
            self.warn(error)
        if self.editor.page != page:
            self.destination = self.editor.page

    def field_version(self, group: str, shown: object, typed: bool = False) -> str:
        """For the keys of some fields. It stays while the user types there, and is new at other changes."""
        known, mark = self.field_versions.get(group, (None, ""))
        self.field_versions[group] = shown, mark if typed or known == shown else secrets.token_hex(4)
        return self.field_versions[group][1]

    def change_settings(self, changes: Mapping[str, Any]) -> None:
        self.attempt(lambda: self.editor.change(changes))

    def context(self) -> ViewContext[Settings]:
        """If the chosen graph cannot be had, says why and falls back to one that can."""
        try:
            return self.editor.context()
        except ExplorerError as error:
            self.warn(error)
            self.editor.change(
                {"communities": False} if self.editor.settings.communities else {"graph": "karate"}
            )
            st.rerun()

    def build_view(self, context: ViewContext[Settings]) -> View:
        key = view_key(self.editor.page, context)
        if self._built is None or self._built[0] != key:
            self._built = key, cached_view(self.editor.page, context)
        return self._built[1]

    def connect(self) -> None:
        if self._absence is not None:
            self._absence.cancel()

    def disconnect(self) -> None:
        self._absence = threading.Timer(DISCONNECT_GRACE_SECONDS, lambda: self.tab_state.pause())
        self._absence.daemon = True
        self._absence.start()

    def inherit(self, token: str) -> int | None:
        """Take over the desk of this tab's last session. Returns the last message that it had heard."""
        if (old := _SESSIONS.get(token)) is None or not old.greeted or old is self:
            return None
        old.tab_state.refresh()  # a guest who has shown the key since is the owner now
        if old.tab_state.library.user != self.tab_state.library.user:
            return None
        old.connect()
        self.tab_state.pause()
        self.tab_state, old.tab_state, old.greeted = old.tab_state, self.tab_state, False
        OPEN_LIBRARIES[self.backup_secret] = self.tab_state.library
        self.tab_state.retranslate()
        return old.last_acknowledged


def current_session() -> Session:
    return st.session_state["session"]
