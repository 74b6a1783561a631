"""All that one browser tab has: its settings, its graph, its deck and its runs."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.lessons.catalogue import Settings, build_view, view_key
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.common.view import View
from gcn_core.state.presenting import Talk
from gcn_core.state.scenes import Deck, Scene, write_deck
from gcn_core.state.workbench import Workbench
from gcn_ui.runs import Runs


@dataclass
class Session:
    #: Tells the browser that the server has forgotten it, after a restart.
    token: str = field(default_factory=lambda: secrets.token_hex(6))
    bench: Workbench = field(default_factory=Workbench)
    runs: Runs = field(default_factory=Runs)
    deck: Deck = field(default_factory=Deck)
    #: The deck before its last change, and None if it has had none.
    earlier_deck: Deck | None = None
    deck_file: str = ""
    talk: Talk | None = None
    #: The scene to go back to after the talk.
    before_talk: Scene | None = None
    #: The page that the browser must be sent to.
    destination: str | None = None
    #: How often it has been sent to a page, and how many of those times it is known to have heard of.
    turns: int = 0
    turns_heard: int = 0
    #: What is on screen, for export.
    view: View = field(default_factory=View)
    #: The view that was last built, and its key. It holds words, so it is this tab's and in no shared cache.
    _built: tuple[object, View] | None = None
    #: Setting → the key of its control, and the value that the control was last known to have.
    controls: dict[str, tuple[str, Any]] = field(default_factory=dict)
    #: Whether the user has just chosen the graph, which allows a download.
    chose_graph: bool = False
    #: The number of the last message from the browser that has been acted on.
    heard: int = 0
    #: Notices and files for the browser, by their ids, until it says that it has them.
    outgoing: dict[str, dict[str, Any]] = field(default_factory=dict)

    def send(self, **item: Any) -> None:
        self.outgoing[secrets.token_hex(6)] = item

    def warn(self, problem: object) -> None:
        self.send(notice=str(problem), lasting=True)

    def change(self, changes: Mapping[str, Any]) -> None:
        try:
            self.bench.change(changes)
        except ExplorerError as error:
            self.warn(error)

    def subject(self) -> Subject[Settings]:
        """If the chosen graph cannot be had, says why and falls back to one that can."""
        try:
            return self.bench.subject()
        except ExplorerError as error:
            self.warn(error)
            self.bench.change(
                {"communities": False} if self.bench.settings.communities else {"graph": "karate"}
            )
            st.rerun()

    def build(self, subject: Subject[Settings]) -> View:
        key = view_key(self.bench.page, subject)
        if self._built is None or self._built[0] != key:
            self._built = key, build_view(self.bench.page, subject)
        return self._built[1]

    def show(self, scene: Scene) -> None:
        self.bench.adopt(scene)
        self.destination = scene.page
        # Where the training itself is the answer to a question, it waits.
        self.runs.autoplay = self.talk is not None and (bool(scene.reveal) or not self.talk.asks)

    def set_deck(self, deck: Deck, done: str = "") -> None:
        """A deck that could not be saved is refused."""
        try:
            self.deck_file = write_deck(deck)
        except ExplorerError as error:
            self.warn(error)
            return
        self.earlier_deck, self.deck = self.deck, deck
        if done:
            self.send(notice=done)

    def present(self, talk: Talk) -> None:
        self.before_talk = self.before_talk or self.bench.scene()
        self.talk = talk
        self.runs.forget()
        self.show(talk.scene)

    def advance(self, by: int) -> None:
        """A reveal keeps what the lecturer has changed in the scene."""
        if self.talk is None or (talk := self.talk.moved(by)) == self.talk:
            return
        if talk.index == self.talk.index and talk.revealed:
            self.talk, self.runs.autoplay = talk, True
            self.change(talk.scene.reveal)
        else:
            self.present(talk)

    def end_talk(self) -> None:
        before, self.talk, self.before_talk = self.before_talk, None, None
        if before is not None:
            self.show(before)


def current() -> Session:
    return st.session_state["session"]
