"""The session of one browser tab: its `TabState`, and what is in transit between that and the page."""

import secrets
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from cachetools import LRUCache

from gcn_core.errors import ExplorerError
from gcn_core.export.slides.thumbnails import Thumbnails
from gcn_core.lessons.catalogue import Settings, cached_view, view_key
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.runtime.jobs import Job
from gcn_core.state.runs import TrainingManager
from gcn_core.state.scene_editor import SceneEditor
from gcn_core.state.scene_figures import FigureChoice
from gcn_core.state.tab_state import TabState
from gcn_core.state.talk import Talk
from gcn_core.text.languages import ENGLISH, use_language
from gcn_ui.library_routes import OPEN_LIBRARIES
from gcn_ui.long_poll import POLL_STATES, PollState
from gcn_ui.neighbours import Offer

#: A tab's jobs go on for this long after its connection drops, in case it comes back.
DISCONNECT_GRACE_SECONDS = 120
_MAX_LISTINGS = 16
_SESSIONS_BY_TOKEN: WeakValueDictionary[str, "Session"] = WeakValueDictionary()


def _new_secret() -> str:
    return secrets.token_hex(16)


@dataclass
class Session:
    """Everything that the server keeps for one browser tab between runs of a page."""

    #: A new token tells the browser that the server has forgotten it. After a reload, the browser shows
    #: the old token to get its `TabState` back.
    token: str = field(default_factory=_new_secret)
    tab_state: TabState = field(default_factory=TabState)

    #: The code of the tab's language. `shell.run` puts it into effect.
    language: str = ENGLISH.code
    #: True if the user chose the language, and False if it follows the browser.
    chose_language: bool = False

    #: True once the browser's hello message has said where this tab was before.
    has_received_hello: bool = False
    #: The query of an address that cannot be opened until the hello has arrived.
    deferred_query: Mapping[str, str] | None = None
    #: The page that the browser must be sent to.
    destination: str | None = None
    #: How often the browser has been sent to another page, and how many of those times it has confirmed.
    page_switches: int = 0
    confirmed_page_switches: int = 0
    #: The number of the last message from the browser that has been acted on.
    last_acknowledged: int = 0
    #: How many of the user's actions have succeeded. When this changes, the browser takes down its errors.
    successful_actions: int = 0
    #: Notices, files and thumbnails for the browser, by id. Each stays until the browser confirms it.
    outgoing: dict[str, dict[str, Any]] = field(default_factory=dict)

    #: The view that is on screen, which is what an export shows.
    view: View = field(default_factory=View)
    #: The key of the view that was built last, and that view.
    _last_built: tuple[object, View] | None = None
    #: What the page is waiting for, and the secret with which the browser asks about it.
    poll: PollState = field(default_factory=PollState)
    poll_secret: str = ""
    #: The neighbours of the view, which the browser may fetch ahead.
    offer: Offer | None = None

    #: Maps a setting's name to the key of its control and the last known value of that control.
    bound_controls: dict[str, tuple[str, Any]] = field(default_factory=dict)
    #: Maps the key of any other field to its last known value and the function that takes a new value.
    watched_fields: dict[str, tuple[Any, Callable[[Any], object]]] = field(default_factory=dict)
    #: Maps a group of fields to the content that they show and the version in their keys.
    field_versions: dict[str, tuple[object, str]] = field(default_factory=dict)
    #: The actions of clicked buttons. They run after the input from fields and the canvas has been applied.
    pending_actions: list[Callable[[], object]] = field(default_factory=list)
    #: True if the user has just chosen the graph, which allows its data set to be downloaded.
    chose_graph: bool = False

    thumbnails: Thumbnails = field(default_factory=Thumbnails)
    #: The searches for the figures that the deck editor offers, by the key of a scene's thumbnail.
    figure_listings: LRUCache[str, Job[FigureChoice]] = field(default_factory=lambda: LRUCache(_MAX_LISTINGS))
    #: This secret is part of the address from which the tab downloads its library.
    backup_secret: str = field(default_factory=_new_secret)
    _pause_timer: threading.Timer | None = None

    def __post_init__(self) -> None:
        _SESSIONS_BY_TOKEN[self.token] = self
        OPEN_LIBRARIES[self.backup_secret] = self.tab_state.library

    @property
    def editor(self) -> SceneEditor:
        """The editor that holds the tab's page, settings and graph."""
        return self.tab_state.editor

    @property
    def runs(self) -> TrainingManager:
        """The tab's training runs."""
        return self.tab_state.runs

    @property
    def talk(self) -> Talk | None:
        """The talk or course that is being presented, if there is one."""
        return self.tab_state.talk

    @property
    def is_projected(self) -> bool:
        """True during a talk, unless the lecturer has switched the controls on."""
        return self.talk is not None and not st.session_state.get("talk-controls")

    def restart_poll(self) -> None:
        """Replace what the last run was waiting for.

        Whichever page is open, it runs again when one of the tab's jobs ends, to show that job's result.
        """
        POLL_STATES.pop(self.poll_secret, None)
        self.poll_secret = _new_secret()
        self.poll = PollState()
        POLL_STATES[self.poll_secret] = self.poll
        jobs = self.tab_state.busy_jobs()
        if jobs:
            self.poll.rerun_conditions.append(lambda: not all(job.busy for job in jobs))

    def choose_language(self, code: str) -> None:
        """Change the tab's language, and drop everything that was worded in the old one."""
        old_prefix = self.menu_key("")
        self.language = code
        self.chose_language = True
        with use_language(code):
            self.tab_state.retranslate()
        self._last_built = None
        self.thumbnails.stop()
        # Every menu gets a new key, because a browser reports a choice by its label.
        self.bound_controls = {}
        self.field_versions = {}
        for key in map(str, list(st.session_state)):
            if key.startswith(old_prefix):
                name = key.removeprefix(old_prefix)
                st.session_state[self.menu_key(name)] = st.session_state[key]

    def menu_key(self, name: str) -> str:
        """Return the key for a menu whose choice is kept only in ``st.session_state``.

        The key changes with the language, and `choose_language` carries the choice over to the new key.
        """
        return f"menu-{self.language}:{name}"

    def query(self) -> str:
        """Return the query for the address bar. A chosen language is part of it, and so outlasts a reload."""
        query = self.tab_state.query()
        if not self.chose_language:
            return query
        language = f"lang={self.language}"
        return f"{query}&{language}" if query else language

    def send(self, **item: Any) -> None:
        """Queue a notice, a file or a thumbnail for the browser, where ``bridge.js`` receives it."""
        self.outgoing[secrets.token_hex(6)] = item

    def warn(self, problem: object) -> None:
        """Show a warning about the user's saved work, which stays until the user closes it."""
        self.send(notice=str(problem), persistent=True)

    def show_error(self, error: object) -> None:
        """Show why something has failed, until the user's next action succeeds or the page changes."""
        self.send(notice=str(error), persistent=True, is_error=True)

    def attempt(self, action: Callable[[], object], is_user_action: bool = True) -> None:
        """Run an action, and show any `ExplorerError`. If it opens another page, send the browser there.

        An action that the user did not ask for, such as the browser's hello, leaves earlier errors on screen.
        """
        page_before = self.editor.page
        try:
            action()
        except ExplorerError as error:
            self.show_error(error)
        else:
            if is_user_action:
                self.successful_actions += 1
        if self.editor.page != page_before:
            self.destination = self.editor.page

    def field_version(self, group: str, shown: object, typed: bool = False) -> str:
        """Return a suffix for the keys of a group of fields, which changes when their content does.

        A field with a new key is a new field, so it shows the new content, and a late report from the old
        field is ignored.

        Parameters
        ----------
        group
            Any name for the group.
        shown
            The content that the fields show.
        typed
            True if the content changed because the user typed in these fields. The version then stays.
        """
        last_shown, version = self.field_versions.get(group, (None, ""))
        is_unchanged = typed or last_shown == shown
        if not is_unchanged:
            version = secrets.token_hex(4)
        self.field_versions[group] = shown, version
        return version

    def is_current_version(self, group: str, shown: object, version: str) -> bool:
        """Return whether the fields with this version still show this content."""
        return self.field_versions.get(group) == (shown, version)

    def change_settings(self, changes: Mapping[str, Any]) -> None:
        """Change settings, or show why they cannot be changed."""
        self.attempt(lambda: self.editor.change(changes))

    def context(self) -> ViewContext[Settings]:
        """Return the current view's context. If the graph is unavailable, say why and rerun with another."""
        try:
            return self.editor.context()
        except ExplorerError as error:
            self.show_error(error)
            if self.editor.settings.communities:
                self.editor.change({"communities": False})
            else:
                self.editor.change({"graph": "karate"})
            st.rerun()

    def build_view(self, context: ViewContext[Settings]) -> View:
        """Return the current page's view, building it only if it differs from the last one."""
        key = view_key(self.editor.page, context)
        if self._last_built is not None:
            last_key, last_view = self._last_built
            if last_key == key:
                return last_view
        view = cached_view(self.editor.page, context)
        self._last_built = key, view
        return view

    def connect(self) -> None:
        """Keep the tab's jobs running, now that it is connected again."""
        if self._pause_timer is not None:
            self._pause_timer.cancel()

    def disconnect(self) -> None:
        """Pause the tab's jobs unless it connects again soon."""
        # The tab state is looked up when the timer fires, because `take_over` may swap it before then.
        self._pause_timer = threading.Timer(DISCONNECT_GRACE_SECONDS, lambda: self.tab_state.pause())
        self._pause_timer.daemon = True
        self._pause_timer.start()

    def take_over(self, token: str) -> int | None:
        """Take over the `TabState` of the session that this tab had before a reload.

        Returns
        -------
        int or None
            The number of the last message that the old session acted on, or None if there is no such
            session or it belongs to another user.
        """
        old = _SESSIONS_BY_TOKEN.get(token)
        if old is None or old is self or not old.has_received_hello:
            return None
        old.tab_state.refresh()  # A guest who has since shown the key is now the owner.
        if old.tab_state.library.user != self.tab_state.library.user:
            return None
        old.connect()
        self.tab_state.pause()
        self.tab_state, old.tab_state = old.tab_state, self.tab_state
        old.has_received_hello = False
        OPEN_LIBRARIES[self.backup_secret] = self.tab_state.library
        self.tab_state.retranslate()
        # The reloaded page has forgotten the frames that the user moved to since the last request.
        self.editor.request_frame()
        return old.last_acknowledged


def current_session() -> Session:
    """Return the session of the tab whose page is running."""
    return st.session_state["session"]
